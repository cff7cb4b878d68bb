#include "lib/render/shown_names.h"

static void add_names_in_cell(GPtrArray *names, Cell cell)
{
    if (cell.type == CELL_TEXT)
        g_ptr_array_add(names, (gpointer)cell.text);
    if (cell.type == CELL_CONTAINED)
        g_ptr_array_add(names, (gpointer)cell.contained->with_host);
    if (cell.type != CELL_TRACE)
        return;
    for (uint32_t i = 0; i < cell.trace->count; i++)
        g_ptr_array_add(names, (gpointer)cell.trace->frames[i].name);
}

static void add_names_in_table(GPtrArray *names, const Table *table)
{
    for (guint column = 0; column < table->columns->len; column++) {
        if (table_column(table, column)->type != COLUMN_ROUTINE)
            continue;
        for (guint row = 0; row < table_rows(table); row++)
            add_names_in_cell(names, table_cell(table, row, column));
    }
}

static void add_names(GPtrArray *names, const Document *document, const Illustrations *illustrations)
{
    for (guint i = 0; i < document->tables->len; i++)
        add_names_in_table(names, document->tables->pdata[i]);
    if (illustrations->picture)
        picture_list_names(illustrations->picture, names);
    if (illustrations->heat_map)
        g_ptr_array_extend(names, illustrations->heat_map->row_labels, NULL, NULL);
    for (guint i = 0; illustrations->charts && i < illustrations->charts->len; i++) {
        const Chart *chart = illustrations->charts->pdata[i];
        if (chart->kind == CHART_HISTORY)
            g_ptr_array_add(names, chart->title);
    }
}

ShortNames *shown_names(const Document *document, const Illustrations *illustrations)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    add_names(names, document, illustrations);
    for (guint i = 0; illustrations->counters && i < illustrations->counters->len; i++) {
        const CounterPage *page = &g_array_index(illustrations->counters, CounterPage, i);
        if (page->document)
            add_names(names, page->document, &page->illustrations);
    }
    return short_names_create(names);
}
