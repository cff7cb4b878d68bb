#include "lib/select/path_bounds.h"

#include <math.h>

/* For the paths that are focused, or for those that are not yet. */
typedef struct {
    double *of_component;
    GArray **sorted_edges; /* by vertex; made on first use */
} BoundSet;

struct PathBounds {
    const CallGraph *calls;
    const Flow *flow;
    bool *kept; /* these two by vertex */
    bool *matches_focus;
    BoundSet focused;
    BoundSet unfocused;
};

static const BoundSet *set_for(const PathBounds *bounds, bool focused)
{
    return focused ? &bounds->focused : &bounds->unfocused;
}

bool path_bounds_keeps(const PathBounds *bounds, uint32_t vertex)
{
    return bounds->kept[vertex];
}

bool path_bounds_focuses(const PathBounds *bounds, uint32_t vertex)
{
    return bounds->matches_focus[vertex];
}

double bound_at_vertex(const PathBounds *bounds, uint32_t vertex, bool focused)
{
    return set_for(bounds, focused)->of_component[bounds->calls->graph->component[vertex]];
}

double bound_along_edge(const PathBounds *bounds, uint32_t edge, bool focused)
{
    const Flow *flow = bounds->flow;
    const bool taken = flow->share[edge] > 0 || flow->calls[edge] > 0;
    if (!taken || !call_graph_leaves_cycle(bounds->calls, edge))
        return NO_SCORE;
    const double beyond = bound_at_vertex(bounds, bounds->calls->edges[edge].to, focused);
    return beyond == NO_SCORE ? NO_SCORE : flow->share[edge] * beyond;
}

/* The components that it calls have their bounds already. */
static void bound_component(PathBounds *bounds, uint32_t component, const uint32_t *members, Slot slot)
{
    const Graph *graph = bounds->calls->graph;
    const Flow *flow = bounds->flow;
    double if_focused = NO_SCORE;
    double if_unfocused = NO_SCORE;
    bool has_match = false;
    for (uint32_t i = 0; i < graph->component_size[component]; i++) {
        const uint32_t vertex = members[i];
        if (bounds->matches_focus[vertex])
            has_match = true;
        if (bounds->kept[vertex]) {
            const double own_score =
                slot == SLOT_SELF ? flow->self[vertex] : flow->component_total[component];
            if_focused = fmax(if_focused, own_score);
        }
        EDGES_FROM (edge, graph, vertex) {
            if_focused = fmax(if_focused, bound_along_edge(bounds, edge, true));
            if_unfocused = fmax(if_unfocused, bound_along_edge(bounds, edge, false));
        }
    }
    bounds->focused.of_component[component] = if_focused;
    bounds->unfocused.of_component[component] = has_match ? if_focused : if_unfocused;
}

static BoundSet bound_set_make(uint32_t vertices)
{
    return (BoundSet){.of_component = g_new0(double, vertices), .sorted_edges = g_new0(GArray *, vertices)};
}

static void bound_set_clear(BoundSet *set, uint32_t vertices)
{
    for (uint32_t vertex = 0; vertex < vertices; vertex++) {
        g_clear_pointer(&set->sorted_edges[vertex], g_array_unref);
    }
    g_free(set->sorted_edges);
    g_free(set->of_component);
}

PathBounds *path_bounds_create(const Selection *selection, const CallGraph *calls, const Flow *flow,
                               Slot slot)
{
    const Graph *graph = calls->graph;
    PathBounds *bounds = g_new(PathBounds, 1);
    *bounds = (PathBounds){.calls = calls,
                           .flow = flow,
                           .kept = g_new0(bool, calls->vertices),
                           .matches_focus = g_new0(bool, calls->vertices),
                           .focused = bound_set_make(calls->vertices),
                           .unfocused = bound_set_make(calls->vertices)};
    for (Id vertex = 1; vertex < calls->vertices; vertex++) {
        const Routine *routine = catalog_routine(calls->catalog, vertex);
        bounds->kept[vertex] = flow->ran[vertex] && selection_keeps(selection, routine, NULL);
        bounds->matches_focus[vertex] = selection->focus && routine_matches(routine, selection->focus);
    }
    const uint32_t *members = graph->by_component;
    for (uint32_t component = 0; component < graph->components; component++) {
        bound_component(bounds, component, members, slot);
        members += graph->component_size[component];
    }
    return bounds;
}

void path_bounds_destroy(PathBounds *bounds)
{
    if (!bounds)
        return;
    g_free(bounds->kept);
    g_free(bounds->matches_focus);
    bound_set_clear(&bounds->focused, bounds->calls->vertices);
    bound_set_clear(&bounds->unfocused, bounds->calls->vertices);
    g_free(bounds);
}

typedef struct {
    const PathBounds *bounds;
    bool focused;
} EdgeOrder;

static int compare_edges(gconstpointer left, gconstpointer right, gpointer context)
{
    const EdgeOrder *by = context;
    const PathBounds *bounds = by->bounds;
    const uint32_t a = *(const uint32_t *)left, b = *(const uint32_t *)right;
    int order = COMPARE(bound_along_edge(bounds, b, by->focused), bound_along_edge(bounds, a, by->focused));
    if (order == 0)
        order = COMPARE(bounds->flow->calls[b], bounds->flow->calls[a]);
    if (order == 0)
        order = call_graph_compare_edges(bounds->calls, a, b);
    return order;
}

const GArray *edges_by_bound(PathBounds *bounds, uint32_t vertex, bool focused)
{
    const BoundSet *set = set_for(bounds, focused);
    if (set->sorted_edges[vertex])
        return set->sorted_edges[vertex];
    GArray *edges = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    EDGES_FROM (edge, bounds->calls->graph, vertex) {
        if (bound_along_edge(bounds, edge, focused) != NO_SCORE)
            g_array_append_val(edges, edge);
    }
    EdgeOrder order = {.bounds = bounds, .focused = focused};
    g_array_sort_with_data(edges, compare_edges, &order);
    set->sorted_edges[vertex] = edges;
    return edges;
}
