#include "lib/select/paths.h"

#include "lib/select/focus.h"
#include "lib/select/path_search.h"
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

static bool estimate_for_peer(View *view, int32_t rank, Rows *rows, void *context, GError **error)
{
    const Estimate *estimate = context;
    g_autoptr(Flow) flow = flow_of_peer(view, estimate->calls, rank, error);
    if (flow)
        path_search_rows(estimate->search, flow, false, rows);
    return flow != NULL;
}

static size_t paths_wanted(const View *view, bool uncut)
{
    const Selection *selection = view->selection;
    const bool by_time =
        !selection->sort || strcmp(selection->sort, "self") == 0 || strcmp(selection->sort, "total") == 0;
    const bool first_few = !uncut && by_time && selection->items.rule == ITEMS_FIRST;
    return first_few ? (size_t)fmin(selection->items.amount, LIMIT_ESTIMATED_PATHS) : LIMIT_ESTIMATED_PATHS;
}

static bool rank_estimates(View *view, RankingSpec spec, Paths *paths, GError **error)
{
    g_autoptr(CallGraph) calls = call_graph_create(view, error);
    g_autoptr(Flow) flow = calls ? flow_of_selected_peers(view, calls, error) : NULL;
    if (!flow || !dataset_summary(view->dataset, KIND_PATH, error))
        return false;
    const Slot slot = sort_slot(view, KIND_PATH, SLOT_TOTAL) == SLOT_SELF ? SLOT_SELF : SLOT_TOTAL;
    g_autoptr(PathSearch) search =
        path_search_create(view, calls, flow, slot, paths_wanted(view, spec.uncut));

    g_auto(Rows) rows = {0};
    g_autoptr(Summary) pooled = summary_create(KIND_PATH);
    path_search_rows(search, flow, false, &rows);
    if (!summary_add_peer(pooled, 0, &rows, error))
        return false;
    Estimate estimate = {calls, search};
    spec.source = estimate_for_peer;
    spec.context = &estimate;
    spec.pooled = view->run->flags & RUN_SUMMARY_ONLY ? pooled : NULL;
    spec.unfiltered = true;
    paths->ranking = ranking_create(view, &spec, error);
    if (!paths->ranking)
        return false;
    g_ptr_array_add(paths->ranking->summaries, g_steal_pointer(&pooled));

    double unplaced = 0;
    for (uint32_t vertex = 0; vertex < calls->vertices; vertex++)
        unplaced += flow->self[vertex];
    for (size_t i = 0; i < rows.count; i++)
        unplaced -= (double)rows.rows[i].figures[SLOT_SELF];
    paths->capped = path_search_stopped_early(search);
    paths->unplaced = paths->capped ? figure_round(fmax(0, unplaced)) : 0;
    return true;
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
    spec.source = focus_rows;
    spec.context = focus;
    return focus ? ranking_create(view, &spec, error) : NULL;
}
