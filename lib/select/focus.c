#include "lib/select/focus.h"

#include "lib/model/derive.h"
#include "lib/select/flow.h"
#include "lib/select/paths.h"

struct Focus {
    Kind kind;
    bool *path_matches; /* by recorded path: whether it passes through a match. NULL if none were recorded */
    CallGraph *calls;   /* these two take its place then */
    bool *component_matches; /* whether the component holds a match */
};

void focus_destroy(Focus *focus)
{
    if (!focus)
        return;
    g_free(focus->path_matches);
    call_graph_destroy(focus->calls);
    g_free(focus->component_matches);
    g_free(focus);
}

/* By routine id. */
static bool *match_routines(const View *view)
{
    const Id last = catalog_last_routine(view->catalog);
    bool *matches = g_new0(bool, (size_t)last + 1);
    for (Id routine = 1; routine <= last; routine++)
        matches[routine] = routine_matches(catalog_routine(view->catalog, routine), view->selection->focus);
    return matches;
}

static bool match_paths(View *view, Focus *focus, GError **error)
{
    if (!dataset_summary(view->dataset, KIND_PATH, error))
        return false;
    g_autofree bool *matching_routines = match_routines(view);
    const Id last = catalog_last_item(view->catalog, KIND_PATH);
    focus->path_matches = g_new0(bool, (size_t)last + 1);
    for (Id path = 1; path <= last; path++) {
        const ItemKey *key = &catalog_item(view->catalog, KIND_PATH, path)->key;
        focus->path_matches[path] = matching_routines[key->routine] || focus->path_matches[key->parent];
    }
    return true;
}

static bool match_components(View *view, Focus *focus, GError **error)
{
    focus->calls = call_graph_create(view, error);
    if (!focus->calls)
        return false;
    const Graph *graph = focus->calls->graph;
    g_autofree bool *matching_routines = match_routines(view);
    focus->component_matches = g_new0(bool, graph->vertices);
    for (Id routine = 1; routine < graph->vertices; routine++) {
        if (matching_routines[routine])
            focus->component_matches[graph->component[routine]] = true;
    }
    return true;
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
    const bool matched = dataset_has(view->dataset, KIND_PATH) ? match_paths(view, focus, error)
                                                               : match_components(view, focus, error);
    return matched ? g_steal_pointer(&focus) : NULL;
}

/* ---- From recorded paths ---- */

static bool rows_from_paths(View *view, const Focus *focus, int32_t rank, Rows *rows, GError **error)
{
    g_autoptr(Peer) peer = peer_create(view->catalog, rank);
    Rows *paths = &peer->rows[KIND_PATH];
    if (!dataset_rows(view->dataset, rank, KIND_PATH, paths, error))
        return false;
    size_t kept = 0;
    for (size_t i = 0; i < paths->count; i++) {
        if (focus->path_matches[paths->rows[i].item])
            paths->rows[kept++] = paths->rows[i];
    }
    paths->count = kept;

    if (focus->kind != KIND_PATH) {
        peer->derive = focus->kind == KIND_ARC ? DERIVE_ARCS_FROM_PATHS : DERIVE_ROUTINES_FROM_PATHS;
        if (!derive_from_paths(peer, error))
            return false;
    }
    rows_clear(rows);
    *rows = peer->rows[focus->kind];
    peer->rows[focus->kind] = (Rows){0};
    return true;
}

/* ---- Estimated from arcs ---- */

/* How much of a component's time, or a row's, is in focus. */
typedef struct {
    double fraction;   /* that lies on a path through a match at or above it */
    double time_below; /* that a path not yet through a match finds at or below it */
} InFocus;

static void add_up_time_below(const Focus *focus, const Flow *flow, InFocus *components)
{
    const Graph *graph = focus->calls->graph;
    for (uint32_t i = 0; i < graph->vertices; i++) { /* callees first */
        const uint32_t vertex = graph->by_component[i];
        const uint32_t own = graph->component[vertex];
        EDGES_FROM (edge, graph, vertex) {
            const InFocus *callee = &components[callee_component(focus->calls, edge)];
            components[own].time_below += flow->share[edge] * callee->time_below;
        }
        if (focus->component_matches[own])
            components[own].time_below = flow->component_total[own];
    }
}

static void hand_down_fractions(const Focus *focus, const Flow *flow, InFocus *components)
{
    const Graph *graph = focus->calls->graph;
    for (uint32_t i = graph->vertices; i-- > 0;) { /* callers first */
        const uint32_t vertex = graph->by_component[i];
        const uint32_t own = graph->component[vertex];
        if (focus->component_matches[own])
            components[own].fraction = 1;
        EDGES_FROM (edge, graph, vertex) {
            InFocus *callee = &components[callee_component(focus->calls, edge)];
            callee->fraction += flow->share[edge] * components[own].fraction;
        }
    }
}

static InFocus arc_in_focus(const Focus *focus, const Flow *flow, const InFocus *components, Id arc)
{
    const uint32_t edge = edge_of_arc(arc);
    const uint32_t caller = caller_component(focus->calls, edge);
    const uint32_t callee = callee_component(focus->calls, edge);
    return (InFocus){.fraction = focus->component_matches[callee] ? 1 : components[caller].fraction,
                     .time_below = flow->share[edge] * components[callee].time_below};
}

static InFocus routine_in_focus(const Focus *focus, const Flow *flow, const InFocus *components, Id item)
{
    const CallGraph *calls = focus->calls;
    const Id routine = catalog_item(calls->catalog, KIND_ROUTINE, item)->key.routine;
    InFocus part = {.fraction = components[calls->graph->component[routine]].fraction};
    EDGES_FROM (edge, calls->graph, routine)
        part.time_below += flow->share[edge] * components[callee_component(calls, edge)].time_below;
    return part;
}

static void scale_row(Row *row, InFocus part)
{
    for (Slot slot = 0; slot < MAX_SLOTS; slot++) {
        if (!figure_known(row->figures[slot]))
            continue;
        double value = (double)row->figures[slot] * part.fraction;
        /* A routine's total, or in the same slot an arc's children, also has the matches below it. */
        if (slot == SLOT_TOTAL)
            value += (1 - part.fraction) * part.time_below;
        row->figures[slot] = figure_round(value);
    }
}

static bool rows_from_arcs(View *view, const Focus *focus, int32_t rank, Rows *rows, GError **error)
{
    g_autoptr(Flow) flow = flow_of_peer(view, focus->calls, rank, error);
    if (!flow)
        return false;
    if (!dataset_rows(view->dataset, rank, focus->kind, rows, error))
        return false;
    g_autofree InFocus *components = g_new0(InFocus, focus->calls->vertices);
    add_up_time_below(focus, flow, components);
    hand_down_fractions(focus, flow, components);

    size_t kept = 0;
    for (size_t i = 0; i < rows->count; i++) {
        Row row = rows->rows[i];
        const InFocus part = focus->kind == KIND_ARC ? arc_in_focus(focus, flow, components, row.item)
                                                     : routine_in_focus(focus, flow, components, row.item);
        if (part.fraction > 0 || part.time_below > 0) {
            scale_row(&row, part);
            rows->rows[kept++] = row;
        }
    }
    rows->count = kept;
    return true;
}

bool focus_rows(View *view, int32_t rank, Rows *rows, void *context, GError **error)
{
    const Focus *focus = context;
    if (focus->path_matches)
        return rows_from_paths(view, focus, rank, rows, error);
    return rows_from_arcs(view, focus, rank, rows, error);
}
