/* Inclusive times from self times and call counts, by the arithmetic of gprof (Graham, Kessler and McKusick,
 * 1982): a routine's time is shared among its callers in proportion to their calls, and a cycle is treated as
 * one routine. Each share is rounded to a nanosecond before it is added, so the order of arcs does not
 * matter. Arcs carry no thread, so everything here is on thread 0. The static functions that give a bool give
 * false when a sum overflows. */
#include "lib/model/derive.h"
#include "lib/util/graph.h"

/* A cycle, or a routine that is in none. */
typedef struct {
    Figure self;
    Figure children;
    Figure outside_calls; /* into it, from routines that are not its members */
} Component;

/* The graph's vertices are the peer's routine rows, and its edges the arc rows. */
typedef struct {
    Peer *peer;
    uint32_t *row_number; /* by routine, counting from 1; 0 if it has no row */
    Edge *edges;
} Propagation;

static Figure *routine_figures(const Propagation *work, uint32_t vertex)
{
    return work->peer->rows[KIND_ROUTINE].rows[vertex].figures;
}

static Figure *arc_figures(const Propagation *work, size_t edge)
{
    return work->peer->rows[KIND_ARC].rows[edge].figures;
}

static Id routine_of_vertex(const Propagation *work, uint32_t vertex)
{
    const Id item = work->peer->rows[KIND_ROUTINE].rows[vertex].item;
    return catalog_item(work->peer->catalog, KIND_ROUTINE, item)->key.routine;
}

/* Adds a row for a routine that has calls but no samples. */
static uint32_t vertex_of_routine(Propagation *work, Id routine)
{
    if (!work->row_number[routine]) {
        peer_add(work->peer, KIND_ROUTINE, (ItemKey){.routine = routine}, 0)[SLOT_SELF] = 0;
        work->row_number[routine] = (uint32_t)work->peer->rows[KIND_ROUTINE].count;
    }
    return work->row_number[routine] - 1;
}

static bool find_edges_and_count_calls(Propagation *work)
{
    for (uint32_t vertex = 0; vertex < work->peer->rows[KIND_ROUTINE].count; vertex++)
        work->row_number[routine_of_vertex(work, vertex)] = vertex + 1;

    const Rows *arcs = &work->peer->rows[KIND_ARC];
    for (size_t i = 0; i < arcs->count; i++) {
        const ItemKey *key = &catalog_item(work->peer->catalog, KIND_ARC, arcs->rows[i].item)->key;
        const uint32_t caller = vertex_of_routine(work, key->parent);
        const uint32_t callee = vertex_of_routine(work, key->routine);
        work->edges[i] = (Edge){.from = caller, .to = callee};

        const Figure calls = arcs->rows[i].figures[SLOT_CALLS];
        Figure *figures = routine_figures(work, callee);
        if (!figure_add(&figures[SLOT_CALLS], calls))
            return false;
        if (!figure_add(&figures[SLOT_SELF_CALLS], caller == callee ? calls : 0))
            return false;
    }
    return true;
}

static Figure share_of_time(Figure time, Figure calls, Figure all_calls)
{
    const double share = (double)time * (double)figure_or_zero(calls) / (double)MAX(all_calls, 1);
    if (share < 0x1p50)
        return (Figure)(share + 0.5); /* NOLINT(bugprone-incorrect-roundings): never negative */
    /* A double is not exact up here, and a lone caller must still get the whole. */
    return calls == all_calls ? time : figure_round(share);
}

/* The caller's callees outside its own component are complete. */
static bool carry_to_caller(const Propagation *work, const Graph *graph, Component *components,
                            uint32_t caller)
{
    Component *own = &components[graph->component[caller]];
    bool is_recursive = false;
    Figure children = 0;
    EDGES_FROM (edge, graph, caller) {
        const Component *callee = &components[graph->component[work->edges[edge].to]];
        if (callee == own) {
            is_recursive = true;
            continue;
        }
        Figure *arc = arc_figures(work, edge);
        arc[SLOT_SELF] = share_of_time(callee->self, arc[SLOT_CALLS], callee->outside_calls);
        arc[SLOT_CHILDREN] = share_of_time(callee->children, arc[SLOT_CALLS], callee->outside_calls);
        if (!figure_add(&children, arc[SLOT_SELF]))
            return false;
        if (!figure_add(&children, arc[SLOT_CHILDREN]))
            return false;
    }
    if (is_recursive)
        catalog_routine(work->peer->catalog, routine_of_vertex(work, caller))->flags |= ROUTINE_RECURSIVE;

    Figure *figures = routine_figures(work, caller);
    figures[SLOT_TOTAL] = figures[SLOT_SELF];
    if (!figure_add(&figures[SLOT_TOTAL], children))
        return false;
    if (!figure_add(&own->children, children))
        return false;
    return figure_add(&own->self, figures[SLOT_SELF]);
}

static bool propagate(const Propagation *work)
{
    const size_t edge_count = work->peer->rows[KIND_ARC].count;
    const uint32_t vertices = (uint32_t)work->peer->rows[KIND_ROUTINE].count;
    g_autoptr(Graph) graph = graph_create(vertices, work->edges, edge_count);
    g_autofree Component *components = g_new0(Component, graph->components + 1);
    for (size_t edge = 0; edge < edge_count; edge++) {
        const uint32_t caller = graph->component[work->edges[edge].from];
        const uint32_t callee = graph->component[work->edges[edge].to];
        if (callee == caller)
            continue;
        if (!figure_add(&components[callee].outside_calls, arc_figures(work, edge)[SLOT_CALLS]))
            return false;
    }
    for (uint32_t i = 0; i < graph->vertices; i++) {
        if (!carry_to_caller(work, graph, components, graph->by_component[i]))
            return false;
    }
    return true;
}

bool derive_from_arcs(Peer *peer, GError **error)
{
    g_autofree uint32_t *row_number = g_new0(uint32_t, (size_t)catalog_last_routine(peer->catalog) + 1);
    g_autofree Edge *edges = g_new0(Edge, peer->rows[KIND_ARC].count + 1);
    Propagation work = {.peer = peer, .row_number = row_number, .edges = edges};
    if (!find_edges_and_count_calls(&work))
        return fail_overflow(error);
    if (!propagate(&work))
        return fail_overflow(error);
    return true;
}
