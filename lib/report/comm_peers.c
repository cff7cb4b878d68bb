/* Communication by pair of peers, and a map of who sends to whom. */
#include "lib/report/comm.h"

#include <math.h>
#include <string.h>

enum { MOST_BINS = 32, SHADES = 4, LABEL_EVERY = 4 };

/* Each bin is `width` neighbouring ranks. */
typedef struct {
    int64_t width, bins;
    double bytes[MOST_BINS][MOST_BINS]; /* by sender, then receiver */
    double most;
} HeatMap;

/* A message counts once: at its sender, or at its receiver where the sender's row names no one peer. */
static void add_to_map(HeatMap *map, int64_t rank, const char *type, int64_t remote, Figure bytes)
{
    const bool sent = g_str_has_suffix(type, "send");
    if (remote < 0 || bytes <= 0 || (!sent && !g_str_has_suffix(type, "_receive")))
        return;
    double *cell = &map->bytes[(sent ? rank : remote) / map->width][(sent ? remote : rank) / map->width];
    *cell += (double)bytes;
    map->most = fmax(map->most, *cell);
}

static bool fill_map(View *view, HeatMap *map, GError **error)
{
    const GArray *peers = dataset_peers(view->dataset, error);
    if (!peers)
        return false;
    int64_t last = g_array_index(peers, PeerInfo, peers->len - 1).rank;
    for (Id item = 1; item <= catalog_last_item(view->catalog, KIND_COMM_PEER); item++)
        last = MAX(last, catalog_item(view->catalog, KIND_COMM_PEER, item)->key.number);
    map->width = last / MOST_BINS + 1;
    map->bins = last / map->width + 1;
    g_auto(Rows) rows = {0};
    for (guint i = 0; i < peers->len; i++) {
        const int32_t rank = g_array_index(peers, PeerInfo, i).rank;
        if (!view_selects(view, rank))
            continue;
        if (!dataset_rows(view->dataset, rank, KIND_COMM_PEER, &rows, error))
            return false;
        for (const Row *row = rows.rows; row && row < rows.rows + rows.count; row++) {
            const ItemKey *key = &catalog_item(view->catalog, KIND_COMM_PEER, row->item)->key;
            if (key->label &&
                selection_keeps_item(view->selection, view->catalog, KIND_COMM_PEER, row->item)) {
                add_to_map(map, rank, catalog_text(view->catalog, key->label), key->number,
                           row->figures[SLOT_BYTES]);
            }
        }
    }
    return true;
}

static const char *receivers_heading(const HeatMap *map, Table *table)
{
    g_autoptr(GString) heading = g_string_new(NULL);
    const int step = map->bins < 10 ? 1 : LABEL_EVERY;
    for (int64_t bin = 0; bin < map->bins; bin += step)
        g_string_append_printf(heading, "%-*" G_GINT64_FORMAT, 2 * step, bin * map->width);
    return table_keep(table, "%s", g_strchomp(heading->str));
}

static bool add_heat_map(View *view, GError **error)
{
    static const char *const blocks[SHADES + 1] = {". ", "░░", "▒▒", "▓▓", "██"};
    static const char *const letters[SHADES + 1] = {". ", "--", "++", "**", "##"};
    const char *const *shades = view->selection->shows_blocks ? blocks : letters;
    g_autofree HeatMap *map = g_new0(HeatMap, 1);
    if (!fill_map(view, map, error))
        return false;
    if (map->most == 0)
        return true;
    Table *table = table_create(NULL, "Heat map of bytes, from each peer (rows) to each peer (columns)");
    g_ptr_array_add(view->document->tables, table);
    table_add_column(table, "sender", "from", COLUMN_ID, SHOW_PEOPLE);
    table_add_column(table, "receivers", receivers_heading(map, table), COLUMN_TEXT, SHOW_PEOPLE);
    for (int64_t sender = 0; sender < map->bins; sender++) {
        g_autoptr(GString) line = g_string_new(NULL);
        for (int64_t receiver = 0; receiver < map->bins; receiver++)
            g_string_append(line, shades[(int)ceil(map->bytes[sender][receiver] / map->most * SHADES)]);
        table_start_row(table, 0);
        table_put(table, integer_cell(sender * map->width));
        table_put(table, text_cell(table_keep(table, "%s", line->str)));
    }
    table_remark(table, "%s %s %s %s are up to 25, 50, 75 and 100%% of %.0f bytes.", shades[1], shades[2],
                 shades[3], shades[4], map->most);
    if (map->width > 1)
        table_remark(table, "A row or column stands for %" G_GINT64_FORMAT " peers.", map->width);
    return true;
}

static bool run(View *view, GError **error)
{
    g_autoptr(Ranking) ranking = comm_rank(view, KIND_COMM_PEER, error);
    if (!ranking)
        return false;
    Table *table = ranking_start_table(ranking, "comm_peers", "Communication by peer");
    table_add_column(table, "remote_peer", "remote", COLUMN_ID, SHOW_ALWAYS);
    table_add_column(table, "type", "type", COLUMN_TEXT, SHOW_ALWAYS);
    comm_add_columns(table);
    bool any_wait = false;
    for (guint i = 0; i < ranking->entries->len; i++) {
        const RankingEntry *entry = ranking_entry(ranking, i);
        const int64_t remote = entry_item(ranking, entry)->key.number;
        ranking_start_row(ranking, table, i, 0);
        table_put(table, remote >= 0 ? integer_cell(remote) : UNKNOWN_CELL);
        table_put(table, text_cell(comm_type(ranking, entry)));
        comm_put_figures(ranking, table, entry);
        any_wait |= event_of_comm_type(comm_type(ranking, entry)) == EVENT_WAIT;
    }
    ranking_finish_table(ranking, table, "row");
    if (any_wait)
        table_remark(table, "A wait is time in calls that moved no message, such as MPI_Init or a probe.");
    return !view->selection->on_terminal || add_heat_map(view, error);
}

const Analysis comm_peers_analysis = {
    "comm-peers", "communication by pair of peers, with a heat map on a terminal", run, false};
