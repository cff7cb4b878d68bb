/* Inclusive times from self times and call counts, by the arithmetic of gprof (Graham, Kessler and McKusick,
 * 1982): a routine's time is shared among its callers in proportion to their calls, and a cycle is treated as
 * one routine. Each share is rounded to a nanosecond before it is added, so the order of arcs does not
 * matter. Arcs carry no thread, so everything here is on thread 0. */
#include "lib/model/derive.h"
#include "lib/util/graph.h"

typedef struct {
    Figure self;
    Figure children;
    Figure outside_calls;
} Component;

typedef struct {
    Peer *peer;
    uint32_t *row_of; /* routine to its row + 1 */
    Edge *edges;      /* between routine rows, one for each arc row */
} Propagation;

static uint32_t routine_row(Propagation *work, Id routine)
{
    if (!work->row_of[routine]) {
        peer_add(work->peer, KIND_ROUTINE, (ItemKey){.routine = routine}, 0)[SLOT_SELF] = 0;
        work->row_of[routine] = (uint32_t)work->peer->rows[KIND_ROUTINE].count;
    }
    return work->row_of[routine] - 1;
}

static bool count_calls(Propagation *work)
{
    const Rows *arcs = &work->peer->rows[KIND_ARC], *routines = &work->peer->rows[KIND_ROUTINE];
    const Catalog *catalog = work->peer->catalog;
    for (size_t i = 0; i < routines->count; i++) {
        work->row_of[catalog_item(catalog, KIND_ROUTINE, routines->rows[i].item)->key.routine] =
            (uint32_t)i + 1;
    }
    for (size_t i = 0; i < arcs->count; i++) {
        const ItemKey *key = &catalog_item(catalog, KIND_ARC, arcs->rows[i].item)->key;
        const Edge edge = work->edges[i] =
            (Edge){routine_row(work, key->parent), routine_row(work, key->routine)};
        const Figure calls = arcs->rows[i].figures[SLOT_CALLS];
        Figure *callee = routines->rows[edge.to].figures;
        if (!figure_add(&callee[SLOT_CALLS], calls) ||
            !figure_add(&callee[SLOT_SELF_CALLS], edge.from == edge.to ? calls : 0))
            return false;
    }
    return true;
}

static Figure share(Figure time, Figure calls, Figure all_calls)
{
    const double part = (double)time * (double)figure_or_zero(calls) / (double)MAX(all_calls, 1);
    return part < 0x1p50 ? (Figure)(part + 0.5)
           : calls == all_calls
               ? time
               : figure_round(part); /* NOLINT(bugprone-incorrect-roundings): never negative */
}

static bool carry_to_caller(const Propagation *work, const Graph *graph, Component *components,
                            uint32_t caller)
{
    Row *row = &work->peer->rows[KIND_ROUTINE].rows[caller];
    Component *own = &components[graph->component[caller]];
    bool recursive = false;
    Figure children = 0;
    for (uint32_t at = graph->first_edge[caller]; at < graph->first_edge[caller + 1]; at++) {
        Figure *arc = work->peer->rows[KIND_ARC].rows[graph->edge_order[at]].figures;
        const Component *callee = &components[graph->component[work->edges[graph->edge_order[at]].to]];
        if (callee == own) {
            recursive = true;
            continue;
        }
        arc[SLOT_SELF] = share(callee->self, arc[SLOT_CALLS], callee->outside_calls);
        arc[SLOT_CHILDREN] = share(callee->children, arc[SLOT_CALLS], callee->outside_calls);
        if (!figure_add(&children, arc[SLOT_SELF]) || !figure_add(&children, arc[SLOT_CHILDREN]))
            return false;
    }
    if (recursive) {
        const Catalog *catalog = work->peer->catalog;
        catalog_routine(catalog, catalog_item(catalog, KIND_ROUTINE, row->item)->key.routine)->flags |=
            ROUTINE_RECURSIVE;
    }
    row->figures[SLOT_TOTAL] = row->figures[SLOT_SELF];
    return figure_add(&row->figures[SLOT_TOTAL], children) && figure_add(&own->children, children) &&
           figure_add(&own->self, row->figures[SLOT_SELF]);
}

static bool propagate(const Propagation *work)
{
    const Rows *arcs = &work->peer->rows[KIND_ARC];
    g_autoptr(Graph) graph =
        graph_create((uint32_t)work->peer->rows[KIND_ROUTINE].count, work->edges, arcs->count);
    g_autofree Component *components = g_new0(Component, graph->components + 1);
    for (size_t i = 0; i < arcs->count; i++) {
        const uint32_t callee = graph->component[work->edges[i].to];
        if (callee != graph->component[work->edges[i].from] &&
            !figure_add(&components[callee].outside_calls, arcs->rows[i].figures[SLOT_CALLS]))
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
    g_autofree uint32_t *row_of = g_new0(uint32_t, (size_t)catalog_last_routine(peer->catalog) + 1);
    g_autofree Edge *edges = g_new(Edge, peer->rows[KIND_ARC].count + 1);
    Propagation work = {peer, row_of, edges};
    return (count_calls(&work) && propagate(&work)) || fail_overflow(error);
}
