/* Within lib/render: which columns an audience sees, and how people read a cell. */
#pragma once

#include "lib/render/render.h"

/* The indexes (guint) of the columns of CSV and JSON. */
GArray *data_columns(const Table *table);

/* One table as people see it. */
typedef struct {
    const Table *table;
    const Style *style;
    GArray *columns;  /* indexes (guint) of those shown */
    bool *fractional; /* by column: some count in it is not whole */
    Unit unit;
    Scale scale;
    bool has_amounts;
    GHashTable *tails; /* path to how many of its parts are shown, where its name alone is another's too */
} Display;

Display display_make(const Document *document, const Table *table, const Style *style);
void display_clear(Display *display);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Display, display_clear)

static inline const Column *display_column(const Display *display, guint shown)
{
    return table_column(display->table, g_array_index(display->columns, guint, shown));
}

bool column_is_text(const Column *column);

/* "Routines (times in s)"; the caller frees it. NULL for a table without a title. */
char *display_title(const Display *display);

/* Appends the cell, made safe by append_visible, and gives the columns that it takes. */
size_t display_cell(const Display *display, guint row, guint shown, GString *out);
