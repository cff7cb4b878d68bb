/* A layout takes Peers, and a ranking gives entries. So each kind is ranked, and the entries are dealt back
 * out as rows, a peer at a time. */
#include "lib/report/layout.h"

#include "lib/document/divider.h"
#include "lib/select/paths.h"

typedef struct {
    Ranking *of_kind[KIND_COUNT]; /* NULL for a kind that the layout does not need */
    guint next_entry[KIND_COUNT];
} Rankings;

typedef enum { ROWS_SELECTED, ROWS_ALL } RowChoice; /* whether the filters and --item apply */

static void rankings_clear(Rankings *rankings)
{
    for (Kind kind = 0; kind < KIND_COUNT; kind++)
        ranking_destroy(rankings->of_kind[kind]);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Rankings, rankings_clear)

static Ranking *rank_kind(View *view, Kind kind, RowChoice choice, GError **error)
{
    const bool is_listed = kind == KIND_ROUTINE || kind == KIND_LOOP; /* other kinds only support these */
    const RankingSpec spec = {.kind = kind,
                              .slot = kind == KIND_LOOP ? SLOT_TOTAL : SLOT_SELF,
                              .whole_catalog = true,
                              .unfiltered = choice == ROWS_ALL,
                              .uncut = choice == ROWS_ALL || !is_listed,
                              .supporting = !is_listed};
    if (kind == KIND_ROUTINE || kind == KIND_ARC)
        return rank_in_focus(view, spec, error);
    return ranking_create(view, &spec, error);
}

static bool rank_kinds(Rankings *rankings, View *view, unsigned kinds, RowChoice choice, GError **error)
{
    for (Kind kind = 0; kind < KIND_COUNT; kind++) {
        if (!(kinds & KIND_BIT(kind)))
            continue;
        rankings->of_kind[kind] = rank_kind(view, kind, choice, error);
        if (!rankings->of_kind[kind])
            return false;
    }
    return true;
}

static void add_entry_as_row(const RankingEntry *entry, Rows *rows)
{
    const uint32_t thread = entry->thread == NO_THREAD ? 0 : (uint32_t)entry->thread;
    Figure *figures = rows_add(rows, entry->item, thread);
    for (Slot slot = 0; slot < MAX_SLOTS; slot++)
        figures[slot] = divide_rounded(entry->figures[slot], entry->divisor);
}

/* Peers are taken by rising rank. Pooled entries all go to the first. */
static Peer *take_peer(Rankings *rankings, const View *view, int32_t rank, GError **error)
{
    g_autoptr(Peer) peer = peer_create(view->catalog, rank);
    for (Kind kind = 0; kind < KIND_COUNT; kind++) {
        const Ranking *ranking = rankings->of_kind[kind];
        if (!ranking)
            continue;
        guint *next = &rankings->next_entry[kind];
        while (*next < ranking->entries->len) {
            const RankingEntry *entry = ranking_entry(ranking, *next);
            if (ranking->per_peer && entry->peer != rank)
                break;
            add_entry_as_row(entry, &peer->rows[kind]);
            (*next)++;
        }
        if (!rows_combine(&peer->rows[kind], error))
            return NULL;
    }
    return g_steal_pointer(&peer);
}

static bool count_ranks_of_job(const View *view, int32_t *ranks, GError **error)
{
    if (!run_check_has_peers(view->run, error))
        return false;
    const GArray *peers = dataset_peers(dataset_primary(view->dataset), error);
    if (!peers)
        return false;
    const int32_t last_rank = g_array_index(peers, PeerInfo, peers->len - 1).rank;
    *ranks = MAX(run_expected_peers(view->run), last_rank + 1);
    return true;
}

static bool write_peers(View *view, const Layout *layout, LayoutPage page, GString *out, GError **error)
{
    const Selection *selection = view->selection;
    const GArray *peers = view_peers(view, error);
    if (!peers)
        return false;
    g_auto(Rankings) selected = {0};
    if (!rank_kinds(&selected, view, page.kinds, ROWS_SELECTED, error))
        return false;
    const bool drops_rows = selection_filters(selection) || selection->items.rule != ITEMS_ALL;
    g_auto(Rankings) all = {0};
    if (drops_rows && !rank_kinds(&all, view, page.kinds, ROWS_ALL, error))
        return false;

    page.count = selection->statistic == STATISTIC_PER_PEER ? peers->len : 1;
    for (page.index = 0; page.index < page.count; page.index++) {
        const int32_t rank = g_array_index(peers, PeerInfo, page.index).rank;
        g_autoptr(Peer) peer = take_peer(&selected, view, rank, error);
        if (!peer)
            return false;
        g_autoptr(Peer) whole = take_peer(&all, view, rank, error);
        if (!whole)
            return false;
        page.peer = peer;
        page.whole = drops_rows ? whole : peer;
        if (!layout->write(&page, out, error))
            return false;
    }
    return true;
}

/* The tools with a table for each peer have seconds and calls in every row. */
static void warn_of_stand_ins(const View *view)
{
    const Dataset *dataset = view->dataset;
    if (!unit_is_time(view->counter->unit)) {
        document_warn(view->document, "this run's figures are %s, not times; each is printed as a second",
                      unit_name(view->counter->unit));
    }
    const bool knows_all = dataset_knows(dataset, KIND_ROUTINE, SLOT_SELF) &&
                           dataset_knows(dataset, KIND_ROUTINE, SLOT_TOTAL) &&
                           dataset_knows(dataset, KIND_ROUTINE, SLOT_CALLS);
    if (dataset_has(dataset, KIND_ROUTINE) && !knows_all)
        document_warn(view->document, "the layout cannot say that a figure is unknown, and has 0 for it");
}

bool lay_out_view(View *view, const Layout *layout, LayoutPage page, GString *out, GError **error)
{
    for (Kind kind = 0; kind < KIND_COUNT; kind++) {
        if (layout->kinds & KIND_BIT(kind) && dataset_has(view->dataset, kind))
            page.kinds |= KIND_BIT(kind);
    }
    if (!page.kinds)
        return view_require(view, KIND_ROUTINE, error);
    page.run = view->run;
    page.counter = view->counter;
    if (!count_ranks_of_job(view, &page.ranks, error))
        return false;

    Selection selection = *view->selection; /* borrows its lists and patterns */
    if (!layout->pools_peers) {
        selection.statistic = STATISTIC_PER_PEER;
        if (selection.threads == THREAD_VIEW_DEFAULT)
            selection.threads = THREAD_VIEW_SPLIT;
        warn_of_stand_ins(view);
    }
    if (view_estimates_totals(view)) /* another tool's table has no place for the remark */
        document_warn(view->document, "%s", view_estimate_remark(view));
    g_autoptr(View) layout_view = view_create(view->dataset, &selection, view->document, error);
    if (!layout_view)
        return false;
    return write_peers(layout_view, layout, page, out, error);
}
