/* One JSON object: the document's properties, and then a list of rows under each table's key. */
#include "lib/render/data.h"
#include "lib/util/digits.h"

/* Escaping all but ASCII keeps the C1 and bidirectional controls from a terminal. */
#define JSON_FLAGS (JSON_REAL_PRECISION(REAL_DIGITS) | JSON_ENCODE_ANY | JSON_ENSURE_ASCII)

static json_t *list_to_json(const char *const *texts, ColumnType type)
{
    json_t *list = json_array();
    for (const char *const *text = texts; *text; text++) {
        if (type == COLUMN_COUNT) {
            json_array_append_new(list, json_integer(g_ascii_strtoll(*text, NULL, 10)));
        } else if (type == COLUMN_NUMBER) {
            json_array_append_new(list, **text ? json_real(g_ascii_strtod(*text, NULL)) : json_null());
        } else {
            json_array_append_new(list, json_text(*text));
        }
    }
    return list;
}

static int append_chunk(const char *chunk, size_t size, void *out)
{
    string_put(out, chunk, size);
    return 0;
}

/* Takes the value. */
static void append_value(GString *out, json_t *value)
{
    json_dump_callback(value, append_chunk, out, JSON_FLAGS);
    json_decref(value);
}

/* With a point or an exponent, so that a reader with types takes it for a real. */
static void append_json_real(GString *out, double real)
{
    const size_t start = out->len;
    append_real(out, real);
    if (!strpbrk(out->str + start, ".e"))
        string_put(out, ".0", strlen(".0"));
}

/* Jansson spells the texts, which need escaping. It would take three times as long over the rest. */
static void append_cell(GString *out, Cell cell, ColumnType type)
{
    switch (cell.type) {
    case CELL_INTEGER:
        append_whole_count(out, cell.integer, false);
        break;
    case CELL_REAL:
        append_json_real(out, cell.real);
        break;
    case CELL_TEXT:
        append_value(out, json_text(cell.text));
        break;
    case CELL_FLAG:
        g_string_append(out, cell.integer ? "true" : "false");
        break;
    case CELL_LIST:
        append_value(out, list_to_json(cell.list, type));
        break;
    case CELL_CONTAINED: /* data_cell gives a text for it */
    case CELL_TRACE:     /* only in columns for people */
        g_assert_not_reached();
    case CELL_UNKNOWN:
    case CELL_BLANK:
        string_put(out, "null", strlen("null"));
        break;
    }
}

static void append_key(GString *out, const char *key)
{
    append_value(out, json_text(key));
    g_string_append(out, ": ");
}

/* Further counters' columns come last, each counter's together. `previous` is NULL for the first column. */
static char *spell_key(const DataColumn *column, const DataColumn *previous)
{
    GString *key = g_string_new(NULL);
    const char *open_counter = previous ? previous->counter : NULL;
    if (open_counter && open_counter != column->counter)
        g_string_append_c(key, '}');
    if (previous)
        g_string_append(key, ", ");
    if (column->counter && !open_counter)
        g_string_append(key, "\"counters\": {");
    if (column->counter != open_counter) {
        append_key(key, column->counter);
        g_string_append_c(key, '{');
    }
    g_autofree char *name = data_column_key(column);
    append_key(key, name);
    return g_string_free(key, FALSE);
}

/* What stands before each column's value in a row, and then what ends the row. */
static GStrv spell_keys(const GArray *columns)
{
    GStrv keys = g_new0(char *, columns->len + 2);
    const DataColumn *previous = NULL;
    for (guint i = 0; i < columns->len; i++) {
        const DataColumn *column = &g_array_index(columns, DataColumn, i);
        keys[i] = spell_key(column, previous);
        previous = column;
    }
    keys[columns->len] = g_strdup(previous && previous->counter ? "}}}" : "}");
    return keys;
}

/* Row by row, so that a large table is never a tree in memory. */
static void write_rows(const Document *document, const Table *table, const Style *style, FILE *out)
{
    if (table_rows(table) == 0) {
        fputs("[]", out);
        return;
    }
    g_autoptr(GArray) columns = data_columns(document, table);
    g_auto(GStrv) keys = spell_keys(columns);
    g_autoptr(GString) line = g_string_new(NULL);
    for (guint row = 0; row < table_rows(table) && !ferror(out); row++) {
        g_string_assign(line, row == 0 ? "[\n    {" : ",\n    {");
        for (guint i = 0; i < columns->len; i++) {
            const DataColumn *column = &g_array_index(columns, DataColumn, i);
            string_put(line, keys[i], strlen(keys[i]));
            append_cell(line, data_cell(table, row, column, style->names), column->type);
        }
        g_string_append(line, keys[columns->len]);
        fputs(line->str, out);
    }
    fputs("\n  ]", out);
}

static void write_key(const char *key, bool first, FILE *out)
{
    json_auto_t *name = json_text(key);
    fputs(first ? "\n  " : ",\n  ", out);
    json_dumpf(name, out, JSON_FLAGS);
    fputs(": ", out);
}

void render_json(const Document *document, const Style *style, FILE *out)
{
    bool first = true;
    fputc('{', out);
    const char *key = NULL;
    json_t *value = NULL;
    json_object_foreach (document->properties, key, value) {
        write_key(key, first, out);
        json_dumpf(value, out, JSON_FLAGS);
        first = false;
    }
    for (guint i = 0; i < document->tables->len; i++) {
        const Table *table = document->tables->pdata[i];
        if (!table->key)
            continue;
        write_key(table->key, first, out);
        write_rows(document, table, style, out);
        first = false;
    }
    fputs("\n}\n", out);
}
