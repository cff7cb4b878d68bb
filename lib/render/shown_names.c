#include "lib/render/shown_names.h"

#include "lib/util/parallel.h"

static void add_names_in_cell(GPtrArray *names, Cell cell)
{
    if (cell.type == CELL_TEXT && name_may_be_shortened(cell.text))
        g_ptr_array_add(names, (gpointer)cell.text);
    if (cell.type == CELL_CONTAINED)
        g_ptr_array_add(names, (gpointer)cell.contained->with_host);
    if (cell.type != CELL_TRACE)
        return;
    for (uint32_t i = 0; i < cell.trace->count; i++)
        g_ptr_array_add(names, (gpointer)cell.trace->frames[i].name);
}

/* The order of the names does not matter, so each core adds those of its rows when it has them. */
typedef struct {
    const Table *table;
    guint column;
    GMutex lock;
    GPtrArray *names;
} ColumnNames;

static void add_names_in_rows(void *context, guint first, guint end)
{
    ColumnNames *whole = context;
    g_autoptr(GPtrArray) own = g_ptr_array_new();
    for (guint row = first; row < end; row++)
        add_names_in_cell(own, table_cell(whole->table, row, whole->column));
    g_autoptr(GMutexLocker) locked G_GNUC_UNUSED = g_mutex_locker_new(&whole->lock);
    g_ptr_array_extend(whole->names, own, NULL, NULL);
}

static void add_names_in_table(GPtrArray *names, const Table *table)
{
    ColumnNames whole = {.table = table, .names = names};
    g_mutex_init(&whole.lock);
    for (whole.column = 0; whole.column < table->columns->len; whole.column++) {
        if (table_column(table, whole.column)->type == COLUMN_ROUTINE)
            parallel_ranges(table_rows(table), add_names_in_rows, &whole);
    }
    g_mutex_clear(&whole.lock);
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
