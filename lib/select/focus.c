#include "lib/select/focus.h"

#include "lib/model/derive.h"
#include "lib/select/flow.h"
#include "lib/select/paths.h"

struct Focus {
    Kind kind;
    CallGraph *calls; /* NULL if the run has recorded paths */
    bool *matches;    /* by component of `calls`; or by path, whether it passes through a match */
};

void focus_destroy(Focus *focus)
{
    if (!focus)
        return;
    call_graph_destroy(focus->calls);
    g_free(focus->matches);
    g_free(focus);
}

Focus *focus_create(View *view, Kind kind, GError **error)
{
    if (!paths_available(view->dataset)) {
        g_set_error(error, PROFKIT_ERROR, ERROR_NO_DATA,
                    "--focus follows call paths, and this run (%s) has none; --match filters by name",
                    view->run->format);
        return NULL;
    }
    g_autoptr(Focus) focus = g_new0(Focus, 1);
    focus->kind = kind;
    const bool recorded = dataset_has(view->dataset, KIND_PATH);
    if (recorded ? !dataset_summary(view->dataset, KIND_PATH, error)
                 : !(focus->calls = call_graph_create(view, error)))
        return NULL;

    const Id last_routine = catalog_last_routine(view->catalog),
             last_path = catalog_last_item(view->catalog, KIND_PATH);
    g_autofree bool *matching = g_new0(bool, (size_t)last_routine + 1);
    focus->matches = g_new0(bool, (size_t)(recorded ? last_path : last_routine) + 1);
    for (Id routine = 1; routine <= last_routine; routine++) {
        matching[routine] = routine_matches(catalog_routine(view->catalog, routine), view->selection->focus);
        if (!recorded)
            focus->matches[focus->calls->graph->component[routine]] |= matching[routine];
    }
    for (Id path = 1; recorded && path <= last_path; path++) {
        const ItemKey *key = &catalog_item(view->catalog, KIND_PATH, path)->key;
        focus->matches[path] = matching[key->routine] || focus->matches[key->parent];
    }
    return g_steal_pointer(&focus);
}

static bool rows_from_paths(View *view, const Focus *focus, int32_t rank, Rows *rows, GError **error)
{
    g_autoptr(Peer) peer = peer_create(view->catalog, rank);
    Rows *paths = &peer->rows[KIND_PATH];
    if (!dataset_rows(view->dataset, rank, KIND_PATH, paths, error))
        return false;
    size_t kept = 0;
    for (size_t i = 0; i < paths->count; i++) {
        if (focus->matches[paths->rows[i].item])
            paths->rows[kept++] = paths->rows[i];
    }
    paths->count = kept;
    peer->derive = focus->kind == KIND_ARC ? DERIVE_ARCS_FROM_PATHS : DERIVE_ROUTINES_FROM_PATHS;
    if (focus->kind != KIND_PATH && !derive_from_paths(peer, error))
        return false;
    const Rows spare = *rows;
    *rows = peer->rows[focus->kind];
    peer->rows[focus->kind] = spare;
    return true;
}

/* For each component: the fraction of its time that lies on a path through a match at or above it, and the
 * time that a path not yet through one finds at or below it. */
typedef struct {
    double through;
    double below;
} Reach;

static Reach *work_out_reach(const Focus *focus, const Flow *flow)
{
    const Graph *graph = focus->calls->graph;
    Reach *reach = g_new0(Reach, graph->vertices);
    for (uint32_t i = 0; i < graph->vertices; i++) {
        const uint32_t vertex = graph->by_component[i], own = graph->component[vertex];
        EDGES_FROM (edge, graph, vertex)
            reach[own].below +=
                flow->share[edge] * reach[graph->component[focus->calls->edges[edge].to]].below;
        if (focus->matches[own])
            reach[own].below = flow->component_total[own];
    }
    for (uint32_t i = graph->vertices; i-- > 0;) {
        const uint32_t vertex = graph->by_component[i], own = graph->component[vertex];
        if (focus->matches[own])
            reach[own].through = 1;
        EDGES_FROM (edge, graph, vertex)
            reach[graph->component[focus->calls->edges[edge].to]].through +=
                flow->share[edge] * reach[own].through;
    }
    return reach;
}

/* `inclusive` is the routine's total or the arc's children, which also gains the time found below. */
static bool scale_row(Row *row, double through, double below)
{
    for (Slot slot = 0; slot < MAX_SLOTS; slot++) {
        if (figure_known(row->figures[slot])) {
            row->figures[slot] = figure_round((double)row->figures[slot] * through +
                                              (slot == SLOT_TOTAL ? (1 - through) * below : 0));
        }
    }
    return through > 0 || below > 0;
}

static bool focus_estimated_row(const Focus *focus, const Flow *flow, const Reach *reach, Row *row)
{
    const CallGraph *calls = focus->calls;
    const uint32_t *component = calls->graph->component;
    if (focus->kind == KIND_ARC) {
        const Edge edge = calls->edges[row->item - 1];
        const double through = focus->matches[component[edge.to]] ? 1 : reach[component[edge.from]].through;
        return scale_row(row, through, flow->share[row->item - 1] * reach[component[edge.to]].below);
    }
    const Id routine = catalog_item(calls->catalog, KIND_ROUTINE, row->item)->key.routine;
    double below = 0;
    EDGES_FROM (edge, calls->graph, routine)
        below += flow->share[edge] * reach[component[calls->edges[edge].to]].below;
    return scale_row(row, reach[component[routine]].through, below);
}

bool focus_rows(View *view, int32_t rank, Rows *rows, void *context, GError **error)
{
    const Focus *focus = context;
    if (!focus->calls)
        return rows_from_paths(view, focus, rank, rows, error);
    g_autoptr(Flow) flow = flow_of_peer(view, focus->calls, rank, error);
    if (!flow || !dataset_rows(view->dataset, rank, focus->kind, rows, error))
        return false;
    g_autofree Reach *reach = work_out_reach(focus, flow);
    size_t kept = 0;
    for (size_t i = 0; i < rows->count; i++) {
        if (focus_estimated_row(focus, flow, reach, &rows->rows[i]))
            rows->rows[kept++] = rows->rows[i];
    }
    rows->count = kept;
    return true;
}
