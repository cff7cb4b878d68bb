/* CSV: each table under a line of its keys, with a blank line between tables. */
#include "lib/render/data.h"

#include <string.h>

static bool starts_like_formula(const char *text)
{
    const char first = text[strspn(text, " ")];
    return first != '\0' && strchr("=+-@", first);
}

static void append_text(GString *out, const char *text)
{
    g_autoptr(GString) field = g_string_new(NULL);
    append_visible(field, text);
    /* A spreadsheet runs a formula even in quotes; an apostrophe makes it text again. */
    if (starts_like_formula(field->str))
        g_string_prepend_c(field, '\'');
    if (strpbrk(field->str, "\",;")) {
        g_string_replace(field, "\"", "\"\"", 0);
        g_string_prepend_c(field, '"');
        g_string_append_c(field, '"');
    }
    g_string_append(out, field->str);
}

static void append_cell(GString *out, Cell cell)
{
    switch (cell.type) {
    case CELL_INTEGER:
        append_whole_count(out, cell.integer, false);
        break;
    case CELL_REAL:
        append_real(out, cell.real);
        break;
    case CELL_TEXT:
        append_text(out, cell.text);
        break;
    case CELL_FLAG:
        g_string_append(out, cell.integer ? "true" : "false");
        break;
    case CELL_LIST: {
        g_autofree char *joined = g_strjoinv(";", (char **)cell.list);
        append_text(out, joined);
        break;
    }
    case CELL_CONTAINED: /* data_cell gives a text for it */
    case CELL_TRACE:     /* only in columns for people */
        g_assert_not_reached();
    case CELL_UNKNOWN:
    case CELL_BLANK:
        break;
    }
}

static void write_keys(const GArray *columns, FILE *out)
{
    g_autoptr(GString) line = g_string_new(NULL);
    for (guint i = 0; i < columns->len; i++) {
        if (i > 0)
            g_string_append_c(line, ',');
        const DataColumn *column = &g_array_index(columns, DataColumn, i);
        g_autofree char *key =
            column->counter ? g_strconcat(column->counter, ".", column->key, NULL) : data_column_key(column);
        append_text(line, key);
    }
    fprintf(out, "%s\n", line->str);
}

static void write_table(const Document *document, const Table *table, const Style *style, FILE *out)
{
    g_autoptr(GArray) columns = data_columns(document, table);
    write_keys(columns, out);
    g_autoptr(GString) line = g_string_new(NULL);
    for (guint row = 0; row < table_rows(table) && !ferror(out); row++) {
        g_string_truncate(line, 0);
        for (guint i = 0; i < columns->len; i++) {
            if (i > 0)
                g_string_append_c(line, ',');
            append_cell(line, data_cell(table, row, &g_array_index(columns, DataColumn, i), style->names));
        }
        fprintf(out, "%s\n", line->str);
    }
}

void render_csv(const Document *document, const Style *style, FILE *out)
{
    bool first = true;
    for (guint i = 0; i < document->tables->len; i++) {
        const Table *table = document->tables->pdata[i];
        if (!table->key)
            continue;
        if (!first)
            fputc('\n', out);
        write_table(document, table, style, out);
        first = false;
    }
}
