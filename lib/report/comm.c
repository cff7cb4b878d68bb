#include "lib/report/comm.h"

Ranking *comm_rank(View *view, Kind kind, GError **error)
{
    if (!view_require(view, kind, error))
        return NULL;
    const bool timed = dataset_knows(view->dataset, kind, SLOT_COMM_TOTAL);
    const RankingSpec spec = {
        .kind = kind, .slot = timed ? SLOT_COMM_TOTAL : SLOT_BYTES, .peers_apart = kind == KIND_COMM_PEER};
    return ranking_create(view, &spec, error);
}

/* Of the time in the slot that is the column's argument. */
static Cell print_time_percent(const CellSource *source)
{
    const RankedRow *row = source->row;
    if (!ranking_measures_time(row->ranking))
        return UNKNOWN_CELL;
    return ratio_cell(row->entry->figures[source->argument], row->entry->base, 100);
}

void comm_add_figures(Table *table)
{
    static const Column columns[] = {
        {"percent", "%", COLUMN_SHARE, SHOW_ALWAYS, print_percent},
        {"total", "total", COLUMN_TIME, SHOW_LONG, print_figure, .argument = SLOT_COMM_TOTAL},
        {"active", "active", COLUMN_TIME, SHOW_ALWAYS, print_figure, .argument = SLOT_ACTIVE},
        {"active_percent", "active%", COLUMN_PERCENT, SHOW_LONG, print_time_percent, .argument = SLOT_ACTIVE},
        {"idle", "idle", COLUMN_TIME, SHOW_ALWAYS, print_figure, .argument = SLOT_IDLE},
        {"idle_percent", "idle%", COLUMN_PERCENT, SHOW_LONG, print_time_percent, .argument = SLOT_IDLE},
        {"count", "count", COLUMN_COUNT, SHOW_ALWAYS, print_figure, .argument = SLOT_CALLS},
        {"bytes", "bytes", COLUMN_COUNT, SHOW_ALWAYS, print_figure, .argument = SLOT_BYTES},
    };
    table_add_columns(table, columns, G_N_ELEMENTS(columns));
}
