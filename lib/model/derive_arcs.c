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
    Figure children;
    bool makes_calls;
    bool is_called;
} Vertex;

typedef struct {
    Catalog *catalog;
    const ArcGraph *graph;
    DenseRows *routines;
    DenseRows *arcs;
    const ArcComponents *membership;
    Component *components;
    Vertex *vertices;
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

/* A routine that has calls but no samples gets a row too. A component's outside calls include those from
 * inside, until set_recursive_calls_apart. */
static bool start_routines(const Propagation *work)
{
    const DenseRows routines = *work->routines;
    for (Id routine = 1; routine <= work->graph->last_vertex; routine++) {
        const Vertex *vertex = &work->vertices[routine];
        if (!dense_has(&routines, routine)) {
            if (!vertex->makes_calls && !vertex->is_called)
                continue;
            dense_column_set(dense_column(&routines, SLOT_SELF), routine, 0);
        }
        routines.figures[SLOT_CALLS][routine] = vertex->is_called ? vertex->calls : FIGURE_UNKNOWN;
        routines.figures[SLOT_SELF_CALLS][routine] = vertex->is_called ? 0 : FIGURE_UNKNOWN;
        Component *own = &work->components[work->membership->of_vertex[routine]];
        if (__builtin_add_overflow(own->outside_calls, vertex->calls, &own->outside_calls))
            return false;
        if (__builtin_add_overflow(own->self, routines.figures[SLOT_SELF][routine], &own->self))
            return false;
    }
    return true;
}

static void set_recursive_calls_apart(const Propagation *work)
{
    const GArray *cyclic_arcs = work->graph->cyclic_arcs;
    const uint32_t *component = work->membership->of_vertex;
    for (guint i = 0; i < cyclic_arcs->len; i++) {
        const Id arc = g_array_index(cyclic_arcs, Id, i);
        const Edge edge = work->graph->edges[arc];
        if (!dense_has(work->arcs, arc) || component[edge.from] != component[edge.to])
            continue;
        const Figure calls = work->arcs->figures[SLOT_CALLS][arc];
        work->components[component[edge.to]].outside_calls -= calls;
        if (edge.from == edge.to)
            work->routines->figures[SLOT_SELF_CALLS][edge.to] = calls;
        const Id caller = catalog_item(work->catalog, KIND_ROUTINE, edge.from)->key.routine;
        catalog_routine(work->catalog, caller)->flags |= ROUTINE_RECURSIVE;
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

static bool carry_to_callers(const Propagation *work)
{
    const uint32_t *component = work->membership->of_vertex;
    const Edge *edges = work->graph->edges;
    const DenseRows arcs = *work->arcs;
    Component *components = work->components;
    const Id *end = work->membership->callees_first + work->graph->last_arc + 1;
    for (const Id *next = work->membership->callees_first; next < end; next++) {
        const Id arc = *next;
        if (!dense_has(&arcs, arc))
            continue;
        Component *caller = &components[component[edges[arc].from]];
        const Component *callee = &components[component[edges[arc].to]];
        if (callee == caller) {
            arcs.figures[SLOT_SELF][arc] = FIGURE_UNKNOWN;
            arcs.figures[SLOT_CHILDREN][arc] = FIGURE_UNKNOWN;
            continue;
        }
        const Figure calls = arcs.figures[SLOT_CALLS][arc];
        const Figure self_share = share_of_time(callee->self, calls, callee->outside_calls);
        const Figure children_share = share_of_time(callee->children, calls, callee->outside_calls);
        arcs.figures[SLOT_SELF][arc] = self_share;
        arcs.figures[SLOT_CHILDREN][arc] = children_share;
        Figure share = 0;
        if (__builtin_add_overflow(self_share, children_share, &share))
            return false;
        if (__builtin_add_overflow(caller->children, share, &caller->children))
            return false;
        work->vertices[edges[arc].from].children += share; /* no more than its component's */
    }
    return true;
}

static bool finish_routines(const Propagation *work)
{
    const Figure *self = work->routines->figures[SLOT_SELF];
    Figure *total = work->routines->figures[SLOT_TOTAL];
    DenseWalk walk = dense_walk(work->routines);
    for (Id routine; dense_next(&walk, &routine);) {
        if (__builtin_add_overflow(self[routine], work->vertices[routine].children, &total[routine]))
            return false;
    }
    return true;
}

static void make_room(const ArcGraph *graph, DenseRows *routines, DenseRows *arcs)
{
    dense_reserve(routines, SLOT_SELF, graph->last_vertex);
    dense_reserve(routines, SLOT_TOTAL, graph->last_vertex);
    dense_reserve(routines, SLOT_CALLS, graph->last_vertex);
    dense_reserve(routines, SLOT_SELF_CALLS, graph->last_vertex);
    dense_reserve(arcs, SLOT_SELF, graph->last_arc);
    dense_reserve(arcs, SLOT_CHILDREN, graph->last_arc);
    dense_reserve(arcs, SLOT_CALLS, graph->last_arc);
}

static bool propagate(Catalog *catalog, DenseRows *routines, DenseRows *arcs)
{
    const ArcGraph *graph = catalog_arc_graph(catalog);
    make_room(graph, routines, arcs);
    g_autoptr(ArcComponents) split = arc_graph_split_cycles(graph, arcs);
    const ArcComponents *membership = split ? split : graph->components;
    g_autofree Component *components = g_new0(Component, membership->count);
    g_autofree Vertex *vertices = g_new0(Vertex, (size_t)graph->last_vertex + 1);
    const Propagation work = {.catalog = catalog,
                              .graph = graph,
                              .routines = routines,
                              .arcs = arcs,
                              .membership = membership,
                              .components = components,
                              .vertices = vertices};
    if (!count_calls(&work) || !start_routines(&work))
        return false;
    set_recursive_calls_apart(&work);
    return carry_to_callers(&work) && finish_routines(&work);
}

static void replace_rows(Rows *rows, const DenseRows *dense)
{
    rows->count = 0;
    rows_append_dense(rows, dense);
}

static bool propagate_along_rows(Peer *peer)
{
    g_auto(DenseRows) routines = {0};
    g_auto(DenseRows) arcs = {0};
    if (!rows_add_to_dense(&peer->rows[KIND_ROUTINE], SLOT_SELF, &routines))
        return false;
    if (!rows_add_to_dense(&peer->rows[KIND_ARC], SLOT_CALLS, &arcs))
        return false;
    if (!propagate(peer->catalog, &routines, &arcs))
        return false;
    replace_rows(&peer->rows[KIND_ROUTINE], &routines);
    replace_rows(&peer->rows[KIND_ARC], &arcs);
    return true;
}

bool derive_from_arcs(Peer *peer, GError **error)
{
    const bool fits = peer_is_dense(peer, KIND_ARC)
                          ? propagate(peer->catalog, &peer->dense[KIND_ROUTINE], &peer->dense[KIND_ARC])
                          : propagate_along_rows(peer);
    return fits ? true : fail_overflow(error);
}
