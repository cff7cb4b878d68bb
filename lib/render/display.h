/* Within lib/render: a table as people see it, in text, Markdown or HTML. */
#pragma once

#include "lib/render/render.h"
#include "lib/render/short_paths.h"

#define USUAL_FILLER "--" /* in place of what is unknown */

typedef struct {
    const char *key;
    const char *heading;
    ColumnType type;
    guint index;     /* among the table's columns */
    bool is_text;    /* and so is aligned to the left */
    bool fractional; /* some number in it is not whole */
    double largest;  /* of their magnitudes */
    Unit unit;       /* these two are of a column of amounts */
    Scale scale;
} DisplayColumn;

typedef struct {
    const Table *table;
    const Style *style;
    DisplayColumn *columns; /* those that are shown */
    guint column_count;
    const char *scale_name; /* "ms"; NULL if no COLUMN_TIME of the document's own counter is shown */
    ShortPaths *paths;      /* NULL if they are shown whole */
    GPtrArray *texts;       /* the keys and headings that it made */
} Display;

Display display_make(const Document *document, const Table *table, const Style *style);
void display_clear(Display *display);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Display, display_clear)

/* "Routines [s]"; the caller frees it. NULL for a table without a title. */
char *display_title(const Display *display);

/* The heading of a further counter's column, with its unit unless it is a count. The caller frees it. */
char *further_heading(const Column *column, Scale scale);

/* Appends the cell, made safe by append_visible, and gives its width on a terminal. */
size_t display_append_cell(const Display *display, guint row, const DisplayColumn *column, GString *out);

/* The same for a cell that the caller has at hand. */
size_t display_append_value(const Display *display, Cell cell, const DisplayColumn *column, GString *out);

static inline bool display_is_last(const Display *display, const DisplayColumn *column)
{
    return column == &display->columns[display->column_count - 1];
}

static inline RowStyle display_row_style(const Display *display, guint row)
{
    return display->table->styles->data[row];
}

/* ROW_INDENTED moves only the last cell, which holds the name. */
static inline bool display_is_indented(const Display *display, guint row, const DisplayColumn *column)
{
    return display_is_last(display, column) && (display_row_style(display, row) & ROW_INDENTED);
}
