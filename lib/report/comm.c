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

static bool measures_time(const Ranking *ranking)
{
    return kind_info(ranking->kind)->is_time[ranking->measure];
}

void comm_add_columns(Table *table)
{
    static const Column columns[] = {
        {"percent", "%", COLUMN_SHARE, SHOW_ALWAYS},
        {"total", "total", COLUMN_TIME, SHOW_LONG},
        {"active", "active", COLUMN_TIME, SHOW_ALWAYS},
        {"active_percent", "active%", COLUMN_PERCENT, SHOW_LONG},
        {"idle", "idle", COLUMN_TIME, SHOW_ALWAYS},
        {"idle_percent", "idle%", COLUMN_PERCENT, SHOW_LONG},
        {"count", "count", COLUMN_COUNT, SHOW_ALWAYS},
        {"bytes", "bytes", COLUMN_COUNT, SHOW_ALWAYS},
    };
    table_add_columns(table, columns, G_N_ELEMENTS(columns));
}

void comm_put_figures(const Ranking *ranking, Table *table, const RankingEntry *entry)
{
    const Figure base = measures_time(ranking) ? entry->base : FIGURE_UNKNOWN;
    table_put(table, entry_percent(ranking, entry));
    table_put(table, entry_cell(entry, SLOT_COMM_TOTAL));
    table_put(table, entry_cell(entry, SLOT_ACTIVE));
    table_put(table, ratio_cell(entry->figures[SLOT_ACTIVE], base, 100));
    table_put(table, entry_cell(entry, SLOT_IDLE));
    table_put(table, ratio_cell(entry->figures[SLOT_IDLE], base, 100));
    table_put(table, entry_cell(entry, SLOT_CALLS));
    table_put(table, entry_cell(entry, SLOT_BYTES));
}
