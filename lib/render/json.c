/* One JSON object: the document's properties, and then a list of rows under each table's key. */
#include "lib/render/data.h"

/* Escaping all but ASCII keeps the C1 and bidirectional controls from a terminal. */
#define JSON_FLAGS (JSON_REAL_PRECISION(DATA_DIGITS) | JSON_ENCODE_ANY | JSON_ENSURE_ASCII)

static json_t *list_to_json(const char *const *texts, ColumnType type)
{
    json_t *list = json_array();
    for (const char *const *text = texts; *text; text++) {
        if (type == COLUMN_COUNT) {
            json_array_append_new(list, json_integer(g_ascii_strtoll(*text, NULL, 10)));
        } else {
            json_array_append_new(list, json_text(*text));
        }
    }
    return list;
}

static json_t *cell_to_json(Cell cell, ColumnType type)
{
    switch (cell.type) {
    case CELL_INTEGER:
        return json_integer(cell.integer);
    case CELL_REAL:
        return json_real(cell.real);
    case CELL_TEXT:
        return json_text(cell.text);
    case CELL_FLAG:
        return json_boolean(cell.integer);
    case CELL_LIST:
        return list_to_json(cell.list, type);
    case CELL_UNKNOWN:
    case CELL_BLANK:
        break;
    }
    return json_null();
}

/* Row by row, so that a large table is never a tree in memory. */
static void write_rows(const Document *document, const Table *table, FILE *out)
{
    if (table_rows(table) == 0) {
        fputs("[]", out);
        return;
    }
    g_autoptr(GArray) columns = data_columns(document, table);
    json_auto_t *object = json_object();
    for (guint row = 0; row < table_rows(table) && !ferror(out); row++) {
        for (guint i = 0; i < columns->len; i++) {
            const DataColumn *column = &g_array_index(columns, DataColumn, i);
            const Cell cell = data_cell(table, row, column);
            json_object_set_new(object, column->key, cell_to_json(cell, column->type));
        }
        fputs(row == 0 ? "[\n    " : ",\n    ", out);
        json_dumpf(object, out, JSON_FLAGS);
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
    (void)style;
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
        write_rows(document, table, out);
        first = false;
    }
    fputs("\n}\n", out);
}
