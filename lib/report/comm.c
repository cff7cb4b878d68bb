#include "lib/report/comm.h"

#include "lib/model/statistics.h"

/* Calls are timed by the wall clock even in a sampled run, so they are no part of its sampled CPU time. */
static bool find_if_of_elapsed(View *view, bool *of_elapsed, GError **error)
{
    *of_elapsed = false;
    if (view->counter->method != METHOD_SAMPLING || view->selection->time_base != TIME_BASE_DEFAULT)
        return true;
    Figure elapsed = FIGURE_UNKNOWN;
    if (!view_statistic(view, STAT_ELAPSED, &elapsed, error))
        return false;
    *of_elapsed = figure_known(elapsed);
    return true;
}

Ranking *comm_rank(View *view, Kind kind, GError **error)
{
    if (!view_require(view, kind, error))
        return NULL;
    const bool timed = dataset_knows(view->dataset, kind, SLOT_COMM_TOTAL);
    RankingSpec spec = {
        .kind = kind, .slot = timed ? SLOT_COMM_TOTAL : SLOT_BYTES, .peers_apart = kind == KIND_COMM_PEER};
    if (!find_if_of_elapsed(view, &spec.of_elapsed, error))
        return NULL;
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

void comm_add_figures(Table *table, const Ranking *ranking)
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
    if (ranking->of_elapsed)
        table_remark(table, "Calls are timed, not sampled, so these percentages are of the elapsed time.");
}
