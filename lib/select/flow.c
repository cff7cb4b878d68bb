#include "lib/select/flow.h"

CallGraph *call_graph_create(View *view, GError **error)
{
    const Summary *arcs = view_summary(view, KIND_ARC, error);
    if (!arcs || !view_summary(view, KIND_ROUTINE, error))
        return NULL;
    CallGraph *calls = g_new(CallGraph, 1);
    calls->catalog = view->catalog;
    calls->vertices = catalog_last_routine(view->catalog) + 1;
    calls->edge_count = catalog_last_item(view->catalog, KIND_ARC);
    calls->edges = g_new0(Edge, (size_t)calls->edge_count + 1);
    for (Id arc = 1; arc <= calls->edge_count; arc++) {
        const ItemKey *key = &catalog_item(view->catalog, KIND_ARC, arc)->key;
        if (summary_tally(arcs, arc))
            calls->edges[arc - 1] = (Edge){key->parent, key->routine};
    }
    calls->graph = graph_create(calls->vertices, calls->edges, calls->edge_count);
    return calls;
}

void call_graph_destroy(CallGraph *calls)
{
    if (!calls)
        return;
    graph_destroy(calls->graph);
    g_free(calls->edges);
    g_free(calls);
}

static Flow *flow_create(const CallGraph *calls)
{
    Flow *flow = g_new(Flow, 1);
    *flow = (Flow){.self = g_new0(double, calls->vertices),
                   .total = g_new0(double, calls->vertices),
                   .inner_calls = g_new0(double, calls->vertices),
                   .ran = g_new0(bool, calls->vertices),
                   .calls = g_new0(double, (size_t)calls->edge_count + 1),
                   .share = g_new0(double, (size_t)calls->edge_count + 1),
                   .component_total = g_new0(double, calls->vertices),
                   .entered = g_new0(bool, calls->vertices)};
    return flow;
}

void flow_destroy(Flow *flow)
{
    if (!flow)
        return;
    g_free(flow->self);
    g_free(flow->total);
    g_free(flow->inner_calls);
    g_free(flow->ran);
    g_free(flow->calls);
    g_free(flow->share);
    g_free(flow->component_total);
    g_free(flow->entered);
    g_free(flow);
}

static void set_routine(Flow *flow, const CallGraph *calls, Id item, const Figure *figures)
{
    const Id routine = catalog_item(calls->catalog, KIND_ROUTINE, item)->key.routine;
    flow->self[routine] = (double)figure_or_zero(figures[SLOT_SELF]);
    flow->ran[routine] = true;
}

/* `share` holds the arc's time until finish() has seen all arcs. */
static void set_arc(Flow *flow, const CallGraph *calls, Id item, const Figure *figures)
{
    const Edge edge = calls->edges[item - 1];
    if (!edge.from)
        return;
    flow->calls[item - 1] = (double)figure_or_zero(figures[SLOT_CALLS]);
    flow->share[item - 1] =
        (double)figure_or_zero(figures[SLOT_SELF]) + (double)figure_or_zero(figures[SLOT_CHILDREN]);
    flow->ran[edge.from] = flow->ran[edge.to] = true;
}

static void share_out(Flow *flow, const CallGraph *calls, bool by_time)
{
    const uint32_t *component = calls->graph->component;
    g_autofree double *all_calls = g_new0(double, calls->vertices),
                      *all_time = g_new0(double, calls->vertices);
    for (uint32_t edge = 0; edge < calls->edge_count; edge++) {
        const uint32_t callee = calls->edges[edge].to;
        if (call_graph_leaves_cycle(calls, edge)) {
            all_calls[component[callee]] += flow->calls[edge];
            all_time[component[callee]] += flow->share[edge];
        } else {
            flow->inner_calls[callee] += flow->calls[edge];
        }
    }
    for (uint32_t edge = 0; edge < calls->edge_count; edge++) {
        const uint32_t callee = component[calls->edges[edge].to];
        flow->share[edge] = !call_graph_leaves_cycle(calls, edge) ? 0
                            : by_time && all_time[callee] > 0     ? flow->share[edge] / all_time[callee]
                            : all_calls[callee] > 0               ? flow->calls[edge] / all_calls[callee]
                                                                  : 0;
        flow->entered[callee] |= flow->share[edge] > 0;
    }
}

static void finish(Flow *flow, const CallGraph *calls, bool by_time)
{
    const Graph *graph = calls->graph;
    share_out(flow, calls, by_time);
    for (uint32_t i = 0; i < graph->vertices; i++) {
        const uint32_t vertex = graph->by_component[i];
        flow->total[vertex] = flow->self[vertex];
        /* Whole nanoseconds add up exactly, so the order of the edges cannot show. */
        EDGES_FROM (edge, graph, vertex)
            flow->total[vertex] += __builtin_rint(
                flow->share[edge] * flow->component_total[graph->component[calls->edges[edge].to]]);
        flow->component_total[graph->component[vertex]] += flow->total[vertex];
    }
}

Flow *flow_of_selected_peers(View *view, const CallGraph *calls, GError **error)
{
    const Summary *routines = view_summary(view, KIND_ROUTINE, error);
    const Summary *arcs = routines ? view_summary(view, KIND_ARC, error) : NULL;
    if (!arcs)
        return NULL;
    Flow *flow = flow_create(calls);
    for (Id item = 1; item <= summary_last_item(routines); item++) {
        if (summary_tally(routines, item))
            set_routine(flow, calls, item, summary_tally(routines, item)->sums);
    }
    for (Id item = 1; item <= summary_last_item(arcs); item++) {
        if (summary_tally(arcs, item))
            set_arc(flow, calls, item, summary_tally(arcs, item)->sums);
    }
    /* Pooled calls would mix peers on which a call costs differently; each arc's time was worked out per
     * peer. */
    finish(flow, calls, view->peers > 1);
    return flow;
}

Flow *flow_of_peer(View *view, const CallGraph *calls, int32_t rank, GError **error)
{
    g_auto(Rows) routines = {0};
    g_auto(Rows) arcs = {0};
    if (!view_rows(view, rank, KIND_ROUTINE, &routines, error) ||
        !view_rows(view, rank, KIND_ARC, &arcs, error))
        return NULL;
    Flow *flow = flow_create(calls);
    for (size_t i = 0; i < routines.count; i++)
        set_routine(flow, calls, routines.rows[i].item, routines.rows[i].figures);
    for (size_t i = 0; i < arcs.count; i++)
        set_arc(flow, calls, arcs.rows[i].item, arcs.rows[i].figures);
    finish(flow, calls, false);
    return flow;
}
