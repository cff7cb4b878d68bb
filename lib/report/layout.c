#include "lib/report/layout.h"

#include "lib/render/render.h"
#include "lib/select/paths.h"

/* Takes one peer's entries, from *next on, as its rows. */
static void take_rows(const Ranking *ranking, guint *next, int32_t rank, Rows *rows)
{
    for (; *next < ranking->entries->len && ranking_entry(ranking, *next)->peer == rank; ++*next) {
        const RankingEntry *entry = ranking_entry(ranking, *next);
        Figure *figures = rows_add(rows, entry->item, (uint32_t)MAX(0, entry->thread));
        for (Slot slot = 0; slot < MAX_SLOTS; slot++) {
            if (figure_known(entry->figures[slot])) {
                figures[slot] = entry->figures[slot] / entry->divisor +
                                (entry->figures[slot] % entry->divisor * 2 >= entry->divisor);
            }
        }
    }
}

/* One ranking for each kind, and how far each has been taken. */
typedef struct {
    Ranking *rankings[KIND_COUNT];
    guint next[KIND_COUNT];
} Supply;

static void supply_clear(Supply *supply)
{
    for (Kind kind = 0; kind < KIND_COUNT; kind++)
        ranking_destroy(supply->rankings[kind]);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Supply, supply_clear)

/* With `whole`, filters and --item are ignored. */
static bool supply_fill(Supply *supply, View *view, unsigned kinds, bool whole, GError **error)
{
    for (Kind kind = 0; kind < KIND_COUNT; kind++) {
        if (!(kinds >> kind & 1))
            continue;
        const bool limited = kind == KIND_ROUTINE || kind == KIND_LOOP;
        const RankingSpec spec = {.kind = kind,
                                  .slot = kind == KIND_LOOP ? SLOT_TOTAL : SLOT_SELF,
                                  .whole_catalog = true,
                                  .unfiltered = whole,
                                  .uncut = whole || !limited,
                                  .supporting = !limited};
        supply->rankings[kind] = kind == KIND_ROUTINE || kind == KIND_ARC
                                     ? rank_in_focus(view, spec, error)
                                     : ranking_create(view, &spec, error);
        if (!supply->rankings[kind])
            return false;
    }
    return true;
}

static Peer *supply_next(Supply *supply, const View *view, int32_t rank, GError **error)
{
    const bool pooled = view->selection->statistic != STATISTIC_PER_PEER;
    g_autoptr(Peer) peer = peer_create(view->catalog, rank);
    for (Kind kind = 0; kind < KIND_COUNT; kind++) {
        if (supply->rankings[kind]) {
            take_rows(supply->rankings[kind], &supply->next[kind], pooled ? NO_RANK : rank,
                      &peer->rows[kind]);
        }
        if (!rows_combine(&peer->rows[kind], error))
            return NULL;
    }
    return g_steal_pointer(&peer);
}

static bool write_peers(View *view, const Layout *layout, LayoutPage page, GString *out, GError **error)
{
    const Selection *selection = view->selection;
    const bool cut = selection_filters(selection) || selection->items.rule != ITEMS_ALL;
    g_auto(Supply) shown = {0}, all = {0};
    const GArray *peers = dataset_peers(view->dataset, error);
    if (!peers || !supply_fill(&shown, view, page.kinds, false, error) ||
        (cut && !supply_fill(&all, view, page.kinds, true, error)))
        return false;
    page.count = selection->statistic == STATISTIC_PER_PEER ? view->peers : 1;
    page.ranks = MAX(run_expected_peers(view->run),
                     peers->len ? g_array_index(peers, PeerInfo, peers->len - 1).rank + 1 : 0);
    for (guint i = 0; i < peers->len && page.index < page.count; i++) {
        const int32_t rank = g_array_index(peers, PeerInfo, i).rank;
        if (!view_selects(view, rank))
            continue;
        g_autoptr(Peer) peer = supply_next(&shown, view, rank, error);
        g_autoptr(Peer) whole = peer ? supply_next(&all, view, rank, error) : NULL;
        page.peer = peer;
        page.whole = cut ? whole : peer;
        if (!whole || !layout->write(&page, out, error))
            return false;
        page.index++;
    }
    return true;
}

/* The tools with a table for each peer have seconds and calls in every row. */
static void warn_of_stand_ins(const View *view)
{
    const Dataset *dataset = view->dataset;
    if (view->run->flags & RUN_NOT_TIME) {
        document_warn(view->document, "this run's figures are %s, not times; each is printed as a second",
                      unit_name(run_unit(view->run)));
    }
    if (dataset_has(dataset, KIND_ROUTINE) && !(dataset_knows(dataset, KIND_ROUTINE, SLOT_SELF) &&
                                                dataset_knows(dataset, KIND_ROUTINE, SLOT_TOTAL) &&
                                                dataset_knows(dataset, KIND_ROUTINE, SLOT_CALLS)))
        document_warn(view->document, "the layout cannot say that a figure is unknown, and has 0 for it");
}

bool lay_out_view(View *view, const Layout *layout, LayoutPage page, GString *out, GError **error)
{
    Selection selection = *view->selection; /* borrows its lists and patterns */
    for (Kind kind = 0; kind < KIND_COUNT; kind++)
        page.kinds |= layout->kinds & (unsigned)dataset_has(view->dataset, kind) << kind;
    if (!page.kinds)
        return view_require(view, KIND_ROUTINE, error);
    if (!layout->pools_peers) {
        selection.statistic = STATISTIC_PER_PEER;
        selection.threads = selection.threads ? selection.threads : THREAD_VIEW_SPLIT;
        warn_of_stand_ins(view);
    }
    g_autoptr(View) own = view_create(view->dataset, &selection, view->document, error);
    page.run = view->run;
    page.append_name = append_visible;
    return own && write_peers(own, layout, page, out, error);
}
