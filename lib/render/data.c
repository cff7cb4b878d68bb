/* CSV and JSON: the same columns, unrounded, for programs. */
#include "lib/render/cells.h"

#include <inttypes.h>
#include <string.h>

/* Fifteen digits give every nanosecond up to eleven days, without the noise of binary fractions.
 * Escaping all but ASCII keeps the C1 and bidirectional controls from a terminal. */
#define JSON_FLAGS (JSON_REAL_PRECISION(15) | JSON_ENCODE_ANY | JSON_ENSURE_ASCII)

static bool is_time(const Column *column)
{
    return column->type == COLUMN_TIME || column->type == COLUMN_DURATION;
}

static double data_number(const Document *document, const Column *column, Cell cell)
{
    return cell_number(cell) / (double)(is_time(column) ? unit_data_scale(document->unit) : 1);
}

json_t *cell_to_json(const Document *document, const Column *column, Cell cell)
{
    if (cell.type == CELL_INTEGER && (!is_time(column) || unit_data_scale(document->unit) == 1))
        return json_integer(cell.integer);
    if (cell.type == CELL_INTEGER || cell.type == CELL_REAL)
        return json_real(data_number(document, column, cell));
    if (cell.type == CELL_TEXT)
        return json_text(cell.text);
    if (cell.type == CELL_FLAG)
        return json_boolean(cell.integer);
    if (cell.type != CELL_LIST)
        return json_null();
    json_t *list = json_array();
    for (const char *const *text = cell.list; *text; text++) {
        json_array_append_new(list, column->type == COLUMN_COUNT
                                        ? json_integer(g_ascii_strtoll(*text, NULL, 10))
                                        : json_text(*text));
    }
    return list;
}

static void write_key(const char *key, bool first, FILE *out)
{
    json_auto_t *name = json_text(key);
    fputs(first ? "\n  " : ",\n  ", out);
    json_dumpf(name, out, JSON_FLAGS);
    fputs(": ", out);
}

/* Row by row, so that a large table is never a tree in memory. */
static void write_json_rows(const Document *document, const Table *table, FILE *out)
{
    g_autoptr(GArray) columns = data_columns(table);
    json_auto_t *object = json_object();
    fputc('[', out);
    for (guint row = 0; row < table_rows(table) && !ferror(out); row++) {
        for (guint i = 0; i < columns->len; i++) {
            const guint index = g_array_index(columns, guint, i);
            const Column *column = table_column(table, index);
            json_object_set_new(object, column->key,
                                cell_to_json(document, column, table_cell(table, row, index)));
        }
        fputs(row ? ",\n    " : "\n    ", out);
        json_dumpf(object, out, JSON_FLAGS);
    }
    fputs(table_rows(table) ? "\n  ]" : "]", out);
}

void render_json(const Document *document, const Style *style, FILE *out)
{
    (void)style;
    bool first = true;
    fputc('{', out);
    for (void *at = json_object_iter(document->properties); at;
         at = json_object_iter_next(document->properties, at)) {
        write_key(json_object_iter_key(at), first, out);
        json_dumpf(json_object_iter_value(at), out, JSON_FLAGS);
        first = false;
    }
    for (guint i = 0; i < document->tables->len; i++) {
        const Table *table = document->tables->pdata[i];
        if (!table->key)
            continue;
        write_key(table->key, first, out);
        write_json_rows(document, table, out);
        first = false;
    }
    fputs("\n}\n", out);
}

/* A spreadsheet runs text that starts like a formula, even in quotes; an apostrophe makes it text again. */
static void append_csv_text(GString *out, const char *text)
{
    g_autoptr(GString) field = g_string_new(NULL);
    append_visible(field, text);
    const char first = field->str[strspn(field->str, " ")];
    if (first && strchr("=+-@", first))
        g_string_prepend_c(field, '\'');
    const char *quote = strpbrk(field->str, "\",;") ? "\"" : "";
    if (*quote)
        g_string_replace(field, "\"", "\"\"", 0);
    g_string_append(g_string_append(g_string_append(out, quote), field->str), quote);
}

static void append_csv_cell(GString *out, const Document *document, const Column *column, Cell cell)
{
    if (cell.type == CELL_INTEGER && (!is_time(column) || unit_data_scale(document->unit) == 1)) {
        g_string_append_printf(out, "%" PRId64, cell.integer);
    } else if (cell.type == CELL_INTEGER || cell.type == CELL_REAL) {
        g_string_append_printf(out, "%.15g", data_number(document, column, cell));
    } else if (cell.type == CELL_TEXT) {
        append_csv_text(out, cell.text);
    } else if (cell.type == CELL_FLAG) {
        g_string_append(out, cell.integer ? "true" : "false");
    } else if (cell.type == CELL_LIST) {
        g_autofree char *joined = g_strjoinv(";", (char **)cell.list);
        append_csv_text(out, joined);
    }
}

static void write_csv_table(const Document *document, const Table *table, FILE *out)
{
    g_autoptr(GArray) columns = data_columns(table);
    g_autoptr(GString) line = g_string_new(NULL);
    for (guint row = 0; row <= table_rows(table) && !ferror(out); row++) {
        g_string_truncate(line, 0);
        for (guint i = 0; i < columns->len; i++) {
            const guint index = g_array_index(columns, guint, i);
            const Column *column = table_column(table, index);
            g_string_append(line, i ? "," : "");
            append_csv_cell(line, document, column,
                            row ? table_cell(table, row - 1, index) : text_cell(column->key));
        }
        fprintf(out, "%s\n", line->str);
    }
}

void render_csv(const Document *document, const Style *style, FILE *out)
{
    (void)style;
    bool first = true;
    for (guint i = 0; i < document->tables->len; i++) {
        const Table *table = document->tables->pdata[i];
        if (!table->key)
            continue;
        fputs(first ? "" : "\n", out);
        write_csv_table(document, table, out);
        first = false;
    }
}
