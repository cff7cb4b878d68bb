#include "lib/select/paths.h"

#include "lib/select/focus.h"
#include "lib/select/path_search.h"
#include "lib/select/sort_order.h"
#include "lib/util/limits.h"

#include <math.h>

void paths_clear(Paths *paths)
{
    g_clear_pointer(&paths->ranking, ranking_destroy);
}

bool paths_available(const Dataset *dataset)
{
    return dataset_has(dataset, KIND_PATH) || dataset_has(dataset, KIND_ARC);
}

typedef struct {
    const CallGraph *calls;
    const PathSearch *search;
} Estimate;

/* A RowReader: one peer's figures on the paths that were chosen for all. */
static bool estimate_for_peer(View *view, int32_t rank, Rows *rows, void *context, GError **error)
{
    const Estimate *estimate = context;
    g_autoptr(Flow) flow = flow_of_peer(view, estimate->calls, rank, error);
    if (!flow)
        return false;
    path_search_rows(estimate->search, flow, rows);
    return true;
}

/* A PooledReader, for a run that has no peer's own figures. */
static Summary *estimate_for_all(View *view, void *context, GError **error)
{
    const Estimate *estimate = context;
    g_autoptr(Flow) flow = flow_of_selected_peers(view, estimate->calls, error);
    if (!flow)
        return NULL;
    g_auto(Rows) rows = {0};
    path_search_rows(estimate->search, flow, &rows);
    g_autoptr(Summary) summary = summary_create(KIND_PATH);
    if (!summary_add_peer(summary, 0, &rows, error))
        return NULL;
    return g_steal_pointer(&summary);
}

static size_t paths_wanted(const Selection *selection, bool uncut)
{
    const char *sort = selection->sort;
    const bool by_time = !sort || strcmp(sort, "self") == 0 || strcmp(sort, "total") == 0;
    if (uncut || !by_time || selection->items.rule != ITEMS_FIRST)
        return LIMIT_ESTIMATED_PATHS;
    return (size_t)fmin(selection->items.amount, LIMIT_ESTIMATED_PATHS);
}

static Figure time_on_other_paths(const CallGraph *calls, const Flow *flow, const Rows *found)
{
    double time = 0;
    for (uint32_t vertex = 0; vertex < calls->vertices; vertex++)
        time += flow->self[vertex];
    for (size_t i = 0; i < found->count; i++)
        time -= (double)found->rows[i].figures[SLOT_SELF];
    return figure_round(fmax(0, time));
}

static bool rank_estimates(View *view, RankingSpec spec, Paths *paths, GError **error)
{
    g_autoptr(CallGraph) calls = call_graph_create(view, error);
    if (!calls)
        return false;
    g_autoptr(Flow) flow = flow_of_selected_peers(view, calls, error);
    if (!flow)
        return false;
    /* The search adds paths to the catalog, which a later load of the kind would undo. */
    if (!dataset_summary(view->dataset, KIND_PATH, error))
        return false;
    const Slot slot = sort_slot(view, KIND_PATH, SLOT_TOTAL) == SLOT_SELF ? SLOT_SELF : SLOT_TOTAL;
    const size_t wanted = paths_wanted(view->selection, spec.uncut);
    g_autoptr(PathSearch) search = path_search_create(view, calls, flow, slot, wanted);

    g_auto(Rows) found = {0};
    path_search_rows(search, flow, &found);
    paths->heaviest_cycle = flow_heaviest_cycle(flow, calls);
    paths->capped = path_search_stopped_early(search);
    if (paths->capped)
        paths->unplaced = time_on_other_paths(calls, flow, &found);

    Estimate estimate = {.calls = calls, .search = search};
    spec.reader = estimate_for_peer;
    spec.context = &estimate;
    spec.pooled = view->run->flags & RUN_SUMMARY_ONLY ? estimate_for_all : NULL;
    spec.unfiltered = true; /* the search has applied the filters */
    paths->ranking = ranking_create(view, &spec, error);
    return paths->ranking != NULL;
}

bool paths_rank(View *view, bool uncut, Paths *paths, GError **error)
{
    const RankingSpec spec = {.kind = KIND_PATH, .slot = SLOT_TOTAL, .whole_catalog = true, .uncut = uncut};
    *paths = (Paths){.estimated = !dataset_has(view->dataset, KIND_PATH)};
    if (!paths_available(view->dataset)) {
        return fail(error, ERROR_NO_DATA, "this run (%s) does not say who calls whom; that comes from %s",
                    view->run->format, kind_info(KIND_ARC)->provided_by);
    }
    if (paths->estimated)
        return rank_estimates(view, spec, paths, error);
    paths->ranking = rank_in_focus(view, spec, error);
    return paths->ranking != NULL;
}

Ranking *rank_in_focus(View *view, RankingSpec spec, GError **error)
{
    if (!view->selection->focus)
        return ranking_create(view, &spec, error);
    g_autoptr(Focus) focus = focus_create(view, spec.kind, error);
    if (!focus)
        return NULL;
    spec.reader = focus_rows;
    spec.context = focus;
    return ranking_create(view, &spec, error);
}
