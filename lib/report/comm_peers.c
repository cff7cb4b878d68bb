/* Communication by pair of peers. */
#include "lib/report/comm.h"
#include "lib/report/comm_heat_map.h"

static Cell print_remote_peer(const CellSource *source)
{
    const RankedRow *row = source->row;
    const int64_t remote = row->item->key.number;
    return remote >= 0 ? integer_cell(remote) : UNKNOWN_CELL;
}

static bool shows_wait(const Ranking *ranking)
{
    for (guint i = 0; i < ranking->entries->len; i++) {
        const Item *item = entry_item(ranking, ranking_entry(ranking, i));
        if (event_of_comm_type(catalog_text(ranking->catalog, item->key.label)) == EVENT_WAIT)
            return true;
    }
    return false;
}

static bool run(View *view, GError **error)
{
    static const Column names[] = {
        {"remote_peer", "remote", COLUMN_ID, SHOW_ALWAYS, print_remote_peer},
        {"type", "type", COLUMN_TEXT, SHOW_ALWAYS, print_item_label},
    };
    g_autoptr(Ranking) ranking = comm_rank(view, KIND_COMM_PEER, error);
    if (!ranking)
        return false;
    Table *table = ranked_table_create(ranking, "comm_peers", "Communication by peer");
    table_add_columns(table, names, G_N_ELEMENTS(names));
    comm_add_figures(table, ranking);
    ranked_table_add_rows(table, ranking);
    ranked_table_finish(table, ranking, "row");
    if (shows_wait(ranking))
        table_remark(table, "A wait is time in calls that moved no message, such as MPI_Init or a probe.");
    if (!view->selection->on_terminal)
        return true;
    return add_comm_heat_map(view, error);
}

const Analysis comm_peers_analysis = {
    .option = "comm-peers",
    .summary = "communication by pair of peers, with a heat map on a terminal",
    .run = run,
};
