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
    Peer *peer;
    const ArcGraph *graph;
    DenseRows *arcs;
    ArcComponents membership;
    Component *components;
    uint32_t *row_number; /* by routine, counting from 1; 0 if it has no row */
} Propagation;

static void number_routine_rows(Propagation *work)
{
    const Rows *rows = &work->peer->rows[KIND_ROUTINE];
    for (uint32_t row = 0; row < rows->count; row++) {
        const Id routine = catalog_item(work->peer->catalog, KIND_ROUTINE, rows->rows[row].item)->key.routine;
        work->row_number[routine] = row + 1;
    }
}

/* Adds a row for a routine that has calls but no samples. The pointer lasts until the next is added. */
static inline Figure *routine_figures(Propagation *work, Id routine)
{
    const Rows *rows = &work->peer->rows[KIND_ROUTINE];
    if (!work->row_number[routine]) {
        peer_add(work->peer, KIND_ROUTINE, (ItemKey){.routine = routine}, 0)[SLOT_SELF] = 0;
        work->row_number[routine] = (uint32_t)rows->count;
    }
    return rows->rows[work->row_number[routine] - 1].figures;
}

static bool count_calls(Propagation *work)
{
    const uint32_t *component = work->membership.of_routine;
    DenseWalk walk = dense_walk(work->arcs);
    for (Id arc; dense_next(&walk, &arc);) {
        const Id caller = work->graph->edges[arc].from;
        const Id callee = work->graph->edges[arc].to;
        const Figure calls = work->arcs->figures[SLOT_CALLS][arc];
        routine_figures(work, caller);
        Figure *figures = routine_figures(work, callee);
        if (!figure_add(&figures[SLOT_CALLS], calls))
            return false;
        if (!figure_add(&figures[SLOT_SELF_CALLS], caller == callee ? calls : 0))
            return false;
        if (component[caller] == component[callee])
            continue;
        if (!figure_add(&work->components[component[callee]].outside_calls, calls))
            return false;
    }
    return true;
}

static inline Figure share_of_time(Figure time, Figure calls, Figure all_calls)
{
    const double share = (double)time * (double)calls / (double)MAX(all_calls, 1);
    if (share < 0x1p50)
        return (Figure)(share + 0.5); /* NOLINT(bugprone-incorrect-roundings): never negative */
    /* A double is not exact up here, and a lone caller must still get the whole. */
    return calls == all_calls ? time : figure_round(share);
}

/* The caller's callees outside its own component are complete. */
static bool carry_to_caller(Propagation *work, Id caller)
{
    const uint32_t *component = work->membership.of_routine;
    const Figure *calls = work->arcs->figures[SLOT_CALLS];
    Figure *self_share = work->arcs->figures[SLOT_SELF];
    Figure *children_share = work->arcs->figures[SLOT_CHILDREN];
    Component *own = &work->components[component[caller]];
    Figure children = 0;
    EDGES_FROM (arc, work->graph->graph, caller) {
        if (!dense_has(work->arcs, arc))
            continue;
        const Component *callee = &work->components[component[work->graph->edges[arc].to]];
        if (callee == own) {
            catalog_routine(work->peer->catalog, caller)->flags |= ROUTINE_RECURSIVE;
            self_share[arc] = FIGURE_UNKNOWN;
            children_share[arc] = FIGURE_UNKNOWN;
            continue;
        }
        self_share[arc] = share_of_time(callee->self, calls[arc], callee->outside_calls);
        children_share[arc] = share_of_time(callee->children, calls[arc], callee->outside_calls);
        if (__builtin_add_overflow(children, self_share[arc], &children))
            return false;
        if (__builtin_add_overflow(children, children_share[arc], &children))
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
    g_autofree uint32_t *row_number = g_new0(uint32_t, (size_t)graph->last_routine + 1);
    Propagation work = {.peer = peer,
                        .graph = graph,
                        .arcs = arcs,
                        .membership = membership,
                        .components = components,
                        .row_number = row_number};
    number_routine_rows(&work);
    if (!count_calls(&work))
        return false;
    for (uint32_t i = 0; i <= graph->last_routine; i++) {
        const Id routine = membership.callees_first[i];
        if (row_number[routine] && !carry_to_caller(&work, routine))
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
