/* Inclusive times from self times and call counts, by the arithmetic of gprof (Graham, Kessler and McKusick,
 * 1982): a routine's time is shared among its callers in proportion to their calls, and a cycle is treated as
 * one routine. Each share is rounded to a nanosecond before it is added, so the order of arcs does not
 * matter. Arcs carry no thread, so everything here is on thread 0. The static functions that give a bool give
 * false when a sum overflows. */
#include "lib/model/derive.h"

#include <string.h>

/* A cycle, or a routine that is in none. */
typedef struct {
    Figure self;
    Figure children;
    Figure outside_calls; /* into it, from routines that are not its members */
} Component;

typedef struct {
    const ArcGraph *graph;
    const ArcComponents *membership;
    DenseRows *routines;
    DenseRows *arcs;
    Component *components;
    bool *is_called; /* by vertex */
    bool *makes_calls;
    GArray *recursive;
} Propagation;

static bool count_calls(const Propagation *work)
{
    const Edge *edges = work->graph->edges;
    const Id last_arc = work->graph->last_arc;
    const bool *has_arc = work->arcs->present;
    const Figure *arc_calls = work->arcs->figures[SLOT_CALLS];
    Figure *routine_calls = work->routines->figures[SLOT_CALLS];
    bool *is_called = work->is_called;
    bool *makes_calls = work->makes_calls;
    memset(routine_calls, 0, ((size_t)work->graph->last_vertex + 1) * sizeof(Figure));
    for (size_t arc = 1; arc <= last_arc; arc++) {
        if (!has_arc[arc])
            continue;
        const Edge edge = edges[arc];
        makes_calls[edge.from] = true;
        is_called[edge.to] = true;
        if (__builtin_add_overflow(routine_calls[edge.to], arc_calls[arc], &routine_calls[edge.to]))
            return false;
    }
    return true;
}

/* A routine that has calls but no samples gets a row too. A component's outside calls include those from
 * inside, until set_recursive_calls_apart. */
static bool start_routines(const Propagation *work)
{
    const DenseRows routines = *work->routines;
    const uint32_t *component = work->membership->of_vertex;
    for (Id routine = 1; routine <= work->graph->last_vertex; routine++) {
        const bool is_called = work->is_called[routine];
        if (!routines.present[routine]) {
            if (!is_called && !work->makes_calls[routine])
                continue;
            routines.present[routine] = true;
            routines.figures[SLOT_SELF][routine] = 0;
        }
        Component *own = &work->components[component[routine]];
        const Figure self = routines.figures[SLOT_SELF][routine];
        const Figure calls = routines.figures[SLOT_CALLS][routine];
        if (__builtin_add_overflow(own->outside_calls, calls, &own->outside_calls))
            return false;
        if (__builtin_add_overflow(own->self, self, &own->self))
            return false;
        routines.figures[SLOT_TOTAL][routine] = self;
        routines.figures[SLOT_CALLS][routine] = is_called ? calls : FIGURE_UNKNOWN;
        routines.figures[SLOT_SELF_CALLS][routine] = is_called ? 0 : FIGURE_UNKNOWN;
    }
    return true;
}

/* An arc inside a component carries no time that could be told. */
static void set_recursive_calls_apart(const Propagation *work)
{
    const GArray *cyclic_arcs = work->graph->cyclic_arcs;
    const uint32_t *component = work->membership->of_vertex;
    const DenseRows *arcs = work->arcs;
    for (guint i = 0; i < cyclic_arcs->len; i++) {
        const Id arc = g_array_index(cyclic_arcs, Id, i);
        const Edge edge = work->graph->edges[arc];
        if (!arcs->present[arc] || component[edge.from] != component[edge.to])
            continue;
        const Figure calls = arcs->figures[SLOT_CALLS][arc];
        work->components[component[edge.to]].outside_calls -= calls;
        if (edge.from == edge.to)
            work->routines->figures[SLOT_SELF_CALLS][edge.to] = calls;
        arcs->figures[SLOT_SELF][arc] = FIGURE_UNKNOWN;
        arcs->figures[SLOT_CHILDREN][arc] = FIGURE_UNKNOWN;
        g_array_append_val(work->recursive, edge.from);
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

static __attribute__((noinline)) bool carry_to_callers(const Propagation *work)
{
    const DenseRows arcs = *work->arcs;
    Figure *totals = work->routines->figures[SLOT_TOTAL];
    Component *components = work->components;
    const Crossing *end = work->membership->crossings + work->membership->crossing_count;
    for (const Crossing *crossing = work->membership->crossings; crossing < end; crossing++) {
        const Id arc = crossing->arc;
        if (!arcs.present[arc])
            continue;
        const Component *callee = &components[crossing->to];
        const Figure calls = arcs.figures[SLOT_CALLS][arc];
        const Figure self_share = share_of_time(callee->self, calls, callee->outside_calls);
        const Figure children_share = share_of_time(callee->children, calls, callee->outside_calls);
        arcs.figures[SLOT_SELF][arc] = self_share;
        arcs.figures[SLOT_CHILDREN][arc] = children_share;
        Figure share = 0;
        if (__builtin_add_overflow(self_share, children_share, &share))
            return false;
        Component *caller = &components[crossing->from];
        if (__builtin_add_overflow(caller->children, share, &caller->children))
            return false;
        if (__builtin_add_overflow(totals[crossing->caller], share, &totals[crossing->caller]))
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

bool propagate_times(const ArcGraph *graph, DenseRows *routines, DenseRows *arcs, GArray *recursive)
{
    make_room(graph, routines, arcs);
    g_autoptr(ArcComponents) split = arc_graph_split_cycles(graph, arcs->present);
    const ArcComponents *membership = split ? split : graph->components;
    g_autofree Component *components = g_new0(Component, membership->count);
    g_autofree bool *is_called = g_new0(bool, (size_t)graph->last_vertex + 1);
    g_autofree bool *makes_calls = g_new0(bool, (size_t)graph->last_vertex + 1);
    const Propagation work = {.graph = graph,
                              .membership = membership,
                              .routines = routines,
                              .arcs = arcs,
                              .components = components,
                              .is_called = is_called,
                              .makes_calls = makes_calls,
                              .recursive = recursive};
    if (!count_calls(&work) || !start_routines(&work))
        return false;
    set_recursive_calls_apart(&work);
    return carry_to_callers(&work);
}

void mark_recursive_routines(Catalog *catalog, const GArray *recursive)
{
    for (guint i = 0; i < recursive->len; i++) {
        const Item *item = catalog_item(catalog, KIND_ROUTINE, g_array_index(recursive, Id, i));
        catalog_routine(catalog, item->key.routine)->flags |= ROUTINE_RECURSIVE;
    }
}

static bool propagate(Catalog *catalog, DenseRows *routines, DenseRows *arcs)
{
    g_autoptr(ArcGraph) graph = catalog_arc_graph(catalog);
    g_autoptr(GArray) recursive = g_array_new(FALSE, FALSE, sizeof(Id));
    if (!propagate_times(graph, routines, arcs, recursive))
        return false;
    mark_recursive_routines(catalog, recursive);
    return true;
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
    g_assert(!peer_is_dense(peer, KIND_ARC));
    return propagate_along_rows(peer) ? true : fail_overflow(error);
}
