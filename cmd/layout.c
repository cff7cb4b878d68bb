#include "cmd/layout.h"

#include "lib/analysis/paths.h"
#include "lib/render/render.h"

/* Takes one peer's entries, from *next on, as its rows. */
static void take_rows(const Ranking *ranking, guint *next, int32_t rank, Rows *rows)
{
    for (; *next < ranking->entries->len && ranking_entry(ranking, *next)->peer == rank; ++*next) {
        const Entry *entry = ranking_entry(ranking, *next);
        Figure *figures = rows_add(rows, entry->item, (uint32_t)MAX(0, entry->thread));
        for (Metric metric = 0; metric < METRIC_COUNT; metric++)
            if (figure_known(entry->figures[metric]))
                figures[metric] = entry->figures[metric] / entry->divisor +
                                  (entry->figures[metric] % entry->divisor * 2 >= entry->divisor);
    }
}

static bool write_peers(View *view, const Layout *layout, const GPtrArray *rankings, LayoutPage page,
                        GString *out, GError **error)
{
    const bool pooled = view->selection->statistic != STATISTIC_PER_PEER;
    const GArray *peers = dataset_peers(view->dataset, error);
    if (!peers)
        return false;
    page.count = pooled ? 1 : view->peers;
    guint next[KIND_COUNT] = {0};
    for (guint i = 0; page.index < page.count; i++) {
        const PeerInfo *info = &g_array_index(peers, PeerInfo, i);
        if (!view_selects(view, info->rank))
            continue;
        g_autoptr(Peer) peer = peer_create(view->catalog, info->rank);
        for (guint j = 0; j < rankings->len; j++) {
            const Ranking *ranking = rankings->pdata[j];
            take_rows(ranking, &next[j], pooled ? NO_RANK : info->rank, &peer->rows[ranking->kind]);
            if (!rows_combine(&peer->rows[ranking->kind], error))
                return false;
        }
        page.peer = peer;
        if (!layout->write(&page, out, error))
            return false;
        page.index++;
    }
    return true;
}

bool lay_out_view(View *view, const Layout *layout, LayoutPage page, GString *out, GError **error)
{
    Selection selection = *view->selection; /* borrows its lists and patterns */
    if (!layout->pools_peers) {
        selection.statistic = STATISTIC_PER_PEER;
        selection.threads = selection.threads ? selection.threads : THREAD_VIEW_SPLIT;
    }
    g_autoptr(View) own = view_create(view->dataset, &selection, view->document, error);
    g_autoptr(GPtrArray) rankings = g_ptr_array_new_with_free_func((GDestroyNotify)ranking_destroy);
    for (Kind kind = 0; own && kind < KIND_COUNT; kind++) {
        if (!(layout->kinds >> kind & 1) || !dataset_has(view->dataset, kind))
            continue;
        const bool limited = kind == KIND_ROUTINE || kind == KIND_LOOP;
        const RankingSpec spec = {.kind = kind,
                                  .metric = kind == KIND_LOOP ? METRIC_TOTAL : METRIC_SELF,
                                  .whole_catalog = true,
                                  .uncut = !limited,
                                  .supporting = !limited};
        Ranking *ranking = kind == KIND_ROUTINE || kind == KIND_ARC ? rank_in_focus(own, spec, error)
                                                                    : ranking_create(own, &spec, error);
        if (!ranking)
            return false;
        g_ptr_array_add(rankings, ranking);
    }
    page.run = view->run;
    page.append_name = append_visible;
    return own && write_peers(own, layout, rankings, page, out, error);
}
