/* Inclusive times from self times and call counts, by the arithmetic of gprof (Graham, Kessler and McKusick,
 * 1982): a routine's time is shared among its callers in proportion to their calls, and a cycle is treated as
 * one routine. Each share is rounded to a nanosecond before it is added, so the order of arcs does not
 * matter. Arcs carry no thread, so everything here is on thread 0. The static functions that give a bool give
 * false when a sum overflows. */
#include "lib/model/arc_graph.h"
#include "lib/model/derive.h"

/* A cycle, or a routine that is in none. */
typedef struct {
    Figure self;
    Figure children;
    Figure outside_calls; /* into it, from routines that are not its members */
} Component;

typedef struct {
    Figure calls;
    uint32_t row_number; /* counting from 1; 0 if it has no row */
    bool makes_calls;
    bool is_called;
} Vertex;

typedef struct {
    Peer *peer;
    const ArcGraph *graph;
    DenseRows *arcs;
    ArcComponents membership;
    Component *components;
    Vertex *vertices; /* by routine */
} Propagation;

static bool count_calls(const Propagation *work)
{
    const Edge *edges = work->graph->edges;
    const Figure *calls = work->arcs->figures[SLOT_CALLS];
    Vertex *vertices = work->vertices;
    DenseWalk walk = dense_walk(work->arcs);
    for (Id arc; dense_next(&walk, &arc);) {
        Vertex *callee = &vertices[edges[arc].to];
        vertices[edges[arc].from].makes_calls = true;
        callee->is_called = true;
        if (__builtin_add_overflow(callee->calls, calls[arc], &callee->calls))
            return false;
    }
    return true;
}

static Figure *routine_figures(const Propagation *work, Id routine)
{
    return work->peer->rows[KIND_ROUTINE].rows[work->vertices[routine].row_number - 1].figures;
}

/* A routine that has calls but no samples gets a row too. */
static void find_or_add_rows(const Propagation *work)
{
    const Rows *rows = &work->peer->rows[KIND_ROUTINE];
    for (uint32_t row = 0; row < rows->count; row++) {
        const Id routine = catalog_item(work->peer->catalog, KIND_ROUTINE, rows->rows[row].item)->key.routine;
        work->vertices[routine].row_number = row + 1;
    }
    for (Id routine = 1; routine <= work->graph->last_routine; routine++) {
        Vertex *vertex = &work->vertices[routine];
        if (vertex->row_number || !(vertex->makes_calls || vertex->is_called))
            continue;
        peer_add(work->peer, KIND_ROUTINE, (ItemKey){.routine = routine}, 0)[SLOT_SELF] = 0;
        vertex->row_number = (uint32_t)rows->count;
    }
}

/* A component's outside calls include those from inside, until set_recursive_calls_apart. */
static bool give_calls_to_routines(const Propagation *work)
{
    for (Id routine = 1; routine <= work->graph->last_routine; routine++) {
        const Vertex *vertex = &work->vertices[routine];
        if (!vertex->is_called)
            continue;
        Figure *figures = routine_figures(work, routine);
        figures[SLOT_CALLS] = vertex->calls;
        figures[SLOT_SELF_CALLS] = 0;
        if (!figure_add(&work->components[work->membership.of_routine[routine]].outside_calls, vertex->calls))
            return false;
    }
    return true;
}

static void set_recursive_calls_apart(const Propagation *work)
{
    const GArray *cyclic_arcs = work->graph->cyclic_arcs;
    const uint32_t *component = work->membership.of_routine;
    for (guint i = 0; i < cyclic_arcs->len; i++) {
        const Id arc = g_array_index(cyclic_arcs, Id, i);
        const Edge edge = work->graph->edges[arc];
        if (!dense_has(work->arcs, arc) || component[edge.from] != component[edge.to])
            continue;
        const Figure calls = work->arcs->figures[SLOT_CALLS][arc];
        work->components[component[edge.to]].outside_calls -= calls;
        if (edge.from == edge.to)
            routine_figures(work, edge.to)[SLOT_SELF_CALLS] = calls;
        catalog_routine(work->peer->catalog, edge.from)->flags |= ROUTINE_RECURSIVE;
    }
}

static inline Figure share_of_time(Figure time, Figure calls, Figure all_calls)
{
    const double share = (double)time * (double)calls / (double)MAX(all_calls, 1);
    if (G_LIKELY(share < 0x1p50))
        return (Figure)(share + 0.5); /* NOLINT(bugprone-incorrect-roundings): never negative */
    /* A double is not exact up here, and a lone caller must still get the whole. */
    return calls == all_calls ? time : figure_round(share);
}

/* The caller's callees outside its own component are complete. */
static bool carry_to_caller(const Propagation *work, Id caller)
{
    const uint32_t *component = work->membership.of_routine;
    const Edge *edges = work->graph->edges;
    const DenseRows arcs = *work->arcs;
    Component *components = work->components;
    Component *own = &components[component[caller]];
    Figure children = 0;
    EDGES_FROM (arc, work->graph->graph, caller) {
        if (!dense_has(&arcs, arc))
            continue;
        const Component *callee = &components[component[edges[arc].to]];
        if (callee == own) {
            arcs.figures[SLOT_SELF][arc] = FIGURE_UNKNOWN;
            arcs.figures[SLOT_CHILDREN][arc] = FIGURE_UNKNOWN;
            continue;
        }
        const Figure calls = arcs.figures[SLOT_CALLS][arc];
        const Figure self_share = share_of_time(callee->self, calls, callee->outside_calls);
        const Figure children_share = share_of_time(callee->children, calls, callee->outside_calls);
        arcs.figures[SLOT_SELF][arc] = self_share;
        arcs.figures[SLOT_CHILDREN][arc] = children_share;
        if (__builtin_add_overflow(children, self_share, &children))
            return false;
        if (__builtin_add_overflow(children, children_share, &children))
            return false;
    }

    Figure *figures = routine_figures(work, caller);
    figures[SLOT_TOTAL] = figures[SLOT_SELF];
    if (!figure_add(&figures[SLOT_TOTAL], children))
        return false;
    if (!figure_add(&own->children, children))
        return false;
    return figure_add(&own->self, figures[SLOT_SELF]);
}

static bool propagate(Peer *peer, DenseRows *arcs)
{
    const ArcGraph *graph = catalog_arc_graph(peer->catalog);
    dense_reserve(arcs, SLOT_CALLS, graph->last_arc);
    dense_reserve(arcs, SLOT_SELF, graph->last_arc);
    dense_reserve(arcs, SLOT_CHILDREN, graph->last_arc);
    g_auto(ArcComponents) membership = arc_graph_components(graph, arcs);
    g_autofree Component *components = g_new0(Component, membership.count);
    g_autofree Vertex *vertices = g_new0(Vertex, (size_t)graph->last_routine + 1);
    const Propagation work = {.peer = peer,
                              .graph = graph,
                              .arcs = arcs,
                              .membership = membership,
                              .components = components,
                              .vertices = vertices};
    if (!count_calls(&work))
        return false;
    find_or_add_rows(&work);
    if (!give_calls_to_routines(&work))
        return false;
    set_recursive_calls_apart(&work);
    for (uint32_t i = 0; i <= graph->last_routine; i++) {
        const Id routine = membership.callees_first[i];
        if (vertices[routine].row_number && !carry_to_caller(&work, routine))
            return false;
    }
    return true;
}

static bool propagate_along_rows(Peer *peer)
{
    Rows *rows = &peer->rows[KIND_ARC];
    g_auto(DenseRows) arcs = {0};
    if (!rows_add_to_dense(rows, SLOT_CALLS, &arcs))
        return false;
    if (!propagate(peer, &arcs))
        return false;
    rows->count = 0;
    rows_append_dense(rows, &arcs);
    return true;
}

bool derive_from_arcs(Peer *peer, GError **error)
{
    const bool has_rows = peer->rows[KIND_ARC].count > 0;
    const bool fits = has_rows ? propagate_along_rows(peer) : propagate(peer, &peer->dense[KIND_ARC]);
    return fits ? true : fail_overflow(error);
}
