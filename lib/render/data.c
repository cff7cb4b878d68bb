#include "lib/render/data.h"

static bool is_in_data(const Column *column)
{
    return column->visibility != SHOW_PEOPLE;
}

static DataColumn data_column(const Document *document, const Table *table, guint index)
{
    const Column *column = table_column(table, index);
    return (DataColumn){
        .key = column->key,
        .counter = column->counter ? column->counter->name : NULL,
        .type = column->type,
        .index = index,
        .scale = unit_data_scale(column_unit(document, column)),
    };
}

static void add_short_columns(GArray *columns)
{
    const guint count = columns->len;
    for (guint i = 0; i < count; i++) {
        DataColumn column = g_array_index(columns, DataColumn, i);
        column.is_short = true;
        if (column.type == COLUMN_ROUTINE)
            g_array_append_val(columns, column);
    }
}

char *data_column_key(const DataColumn *column)
{
    return g_strconcat(column->is_short ? "short_" : "", column->key, NULL);
}

GArray *data_columns(const Document *document, const Table *table)
{
    GArray *columns = g_array_new(FALSE, FALSE, sizeof(DataColumn));
    g_autoptr(GArray) further = g_array_new(FALSE, FALSE, sizeof(DataColumn));
    for (guint index = 0; index < table->columns->len; index++) {
        if (!is_in_data(table_column(table, index)))
            continue;
        const DataColumn column = data_column(document, table, index);
        g_array_append_val(column.counter ? further : columns, column);
    }
    add_short_columns(columns);
    return g_array_append_vals(columns, further->data, further->len);
}

static Cell whole_cell(const Table *table, guint row, const DataColumn *column)
{
    const Cell cell = table_cell(table, row, column->index);
    if (cell.type == CELL_CONTAINED)
        return text_cell(column->is_short ? cell.contained->with_host : cell.contained->name);
    const bool is_number = cell.type == CELL_INTEGER || cell.type == CELL_REAL;
    if (!is_number || column->scale == 1)
        return cell;
    return real_cell(cell_number(cell) / (double)column->scale);
}

Cell data_cell(const Table *table, guint row, const DataColumn *column, const ShortNames *names)
{
    const Cell cell = whole_cell(table, row, column);
    return column->is_short && cell.type == CELL_TEXT ? text_cell(short_names_find(names, cell.text)) : cell;
}
