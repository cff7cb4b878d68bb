#include "lib/render/cells.h"

#include "lib/util/digits.h"

#include <math.h>
#include <string.h>

enum { LONGEST_TAIL = 16 }; /* parts of a path */

GArray *data_columns(const Table *table)
{
    GArray *columns = g_array_new(FALSE, FALSE, sizeof(guint));
    for (guint i = 0; i < table->columns->len; i++) {
        if (table_column(table, i)->visibility <= SHOW_DATA)
            g_array_append_val(columns, i);
    }
    return columns;
}

bool column_is_text(const Column *column)
{
    return column->type == COLUMN_TEXT || column->type == COLUMN_NAME || column->type == COLUMN_PATH;
}

/* "a/b.c" for "a/b.c:12". */
static char *file_of_place(const char *place)
{
    const char *colon = strrchr(place, ':');
    const bool has_line = colon && !colon[1 + strspn(colon + 1, "0123456789")];
    return has_line ? g_strndup(place, (size_t)(colon - place)) : g_strdup(place);
}

static const char *tail_of(const char *path, guint parts)
{
    const char *at = path + strlen(path);
    while (at > path && (at[-1] != '/' || --parts))
        at--;
    return at;
}

/* Lengthens the tails until they differ. Gives what Display.tails holds. */
static GHashTable *find_tails(const Display *display)
{
    g_autoptr(GHashTable) files = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint shown = 0; shown < display->columns->len; shown++) {
        for (guint row = 0;
             display_column(display, shown)->type == COLUMN_PATH && row < table_rows(display->table); row++) {
            const Cell cell = table_cell(display->table, row, g_array_index(display->columns, guint, shown));
            if (cell.type == CELL_TEXT)
                g_hash_table_add(files, file_of_place(cell.text));
        }
    }
    GHashTable *tails = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint parts = 1; parts < LONGEST_TAIL; parts++) {
        g_autoptr(GHashTable) owners = g_hash_table_new(g_str_hash, g_str_equal);
        GHashTableIter paths;
        g_hash_table_iter_init(&paths, files);
        bool alike = false;
        for (gpointer path; g_hash_table_iter_next(&paths, &path, NULL);) {
            const char *tail = tail_of(path, parts), *rival = g_hash_table_lookup(owners, tail);
            g_hash_table_insert(owners, (gpointer)tail, path);
            if (!rival)
                continue;
            g_hash_table_insert(tails, g_strdup(path), GUINT_TO_POINTER(parts + 1));
            g_hash_table_insert(tails, g_strdup(rival), GUINT_TO_POINTER(parts + 1));
            alike = true;
        }
        if (!alike)
            break;
    }
    return tails;
}

static const char *shorten_path(const Display *display, const char *place)
{
    g_autofree char *file = g_hash_table_size(display->tails) ? file_of_place(place) : NULL;
    const guint parts = file ? GPOINTER_TO_UINT(g_hash_table_lookup(display->tails, file)) : 0;
    return tail_of(place, MAX(parts, 1));
}

Display display_make(const Document *document, const Table *table, const Style *style)
{
    Display display = {.table = table,
                       .style = style,
                       .columns = g_array_new(FALSE, FALSE, sizeof(guint)),
                       .fractional = g_new0(bool, table->columns->len + 1),
                       .unit = document->unit};
    double largest = 0;
    bool whole_times = true;
    for (guint i = 0; i < table->columns->len; i++) {
        const Column *column = table_column(table, i);
        if (column->visibility != SHOW_ALWAYS && column->visibility != SHOW_PEOPLE &&
            !(column->visibility == SHOW_LONG && style->long_listing))
            continue;
        bool known = table_rows(table) == 0;
        for (guint row = 0; row < table_rows(table) && !(known && column_is_text(column)); row++) {
            const Cell cell = table_cell(table, row, i);
            known |= cell.type > CELL_BLANK;
            display.fractional[i] |= cell.type == CELL_REAL;
            if (column->type == COLUMN_TIME && fabs(cell_number(cell)) > largest)
                largest = fabs(cell_number(cell));
        }
        if (known)
            g_array_append_val(display.columns, i);
        if (known && column->type == COLUMN_TIME) {
            display.has_amounts = true;
            whole_times &= !display.fractional[i];
        }
    }
    const AmountRange range = {
        .largest = largest, .resolution = document->resolution, .fractional = !whole_times};
    display.scale = scale_for_range(document->unit, style->time_unit, range);
    display.tails = find_tails(&display);
    return display;
}

void display_clear(Display *display)
{
    g_clear_pointer(&display->columns, g_array_unref);
    g_clear_pointer(&display->fractional, g_free);
    g_clear_pointer(&display->tails, g_hash_table_unref);
}

char *display_title(const Display *display)
{
    if (!display->table->title || !display->has_amounts)
        return g_strdup(display->table->title);
    return g_strdup_printf("%s [%s]", display->table->title, display->scale.name);
}

static void append_numeric(const Display *display, guint index, Cell cell, GString *out)
{
    const ColumnType type = table_column(display->table, index)->type;
    const double value = cell_number(cell);
    if (type == COLUMN_TIME) {
        append_scaled(out, value, display->scale);
    } else if (type == COLUMN_DURATION) {
        append_per_call(out, value, display->unit);
    } else if (type == COLUMN_SHARE || type == COLUMN_PERCENT) {
        append_number(out, value, 1);
    } else if (type == COLUMN_CHANGE) {
        append_signed_number(out, value, 1);
        g_string_append_c(out, '%');
    } else if (type == COLUMN_NUMBER) {
        append_number(out, value, 2);
    } else if (cell.type == CELL_INTEGER && cell.integer >= 0) {
        append_whole_count(out, (uint64_t)cell.integer, type == COLUMN_COUNT && display->fractional[index]);
    } else if (type == COLUMN_COUNT || cell.type == CELL_INTEGER) {
        append_average_count(out, value, type == COLUMN_COUNT && display->fractional[index]);
    } else {
        g_string_append_printf(out, "%.15g", value);
    }
}

size_t display_cell(const Display *display, guint row, guint shown, GString *out)
{
    const guint index = g_array_index(display->columns, guint, shown);
    const Cell cell = table_cell(display->table, row, index);
    const size_t start = out->len;
    switch (cell.type) {
    case CELL_BLANK:
        return 0;
    case CELL_UNKNOWN:
        return append_visible(out, display->style->filler ? display->style->filler : "--");
    case CELL_FLAG:
        return append_visible(out, cell.integer ? "yes" : "no");
    case CELL_LIST: {
        g_autofree char *joined = g_strjoinv(", ", (char **)cell.list);
        return append_visible(out, joined);
    }
    case CELL_TEXT: {
        const bool shortened =
            table_column(display->table, index)->type == COLUMN_PATH && !display->style->file_path;
        return append_visible(out, shortened ? shorten_path(display, cell.text) : cell.text);
    }
    default:
        append_numeric(display, index, cell, out);
        return out->len - start;
    }
}
