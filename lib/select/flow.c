#include "lib/select/flow.h"

#include "lib/select/further.h"

#include <math.h>

/* What the arcs into a routine divide its time by. */
typedef enum { SHARE_BY_CALLS, SHARE_BY_RECORDED_TIME } ShareRule;

static bool add_edges(CallGraph *calls, View *view, GError **error)
{
    const Summary *arcs = view_summary(view, KIND_ARC, error);
    if (!arcs)
        return false;
    for (Id arc = 1; arc <= calls->edge_count; arc++) {
        const ItemKey *key = &catalog_item(view->catalog, KIND_ARC, arc)->key;
        if (summary_tally(arcs, arc))
            calls->edges[edge_of_arc(arc)] = (Edge){.from = key->parent, .to = key->routine};
    }
    return true;
}

/* The figures of further counters flow on the same graph. */
static bool add_further_edges(CallGraph *calls, const View *view, GError **error)
{
    for (guint index = 0; index < further_count(view); index++) {
        for (FurtherPart part = 0; part < PART_COUNT; part++) {
            View *other = further_at(view, index)->views[part];
            if (other && !add_edges(calls, other, error))
                return false;
        }
    }
    return true;
}

CallGraph *call_graph_create(View *view, GError **error)
{
    /* These fill the catalog. */
    if (!view_summary(view, KIND_ARC, error))
        return NULL;
    if (!view_summary(view, KIND_ROUTINE, error))
        return NULL;

    g_autoptr(CallGraph) calls = g_new0(CallGraph, 1);
    calls->catalog = view->catalog;
    calls->vertices = catalog_last_routine(view->catalog) + 1;
    calls->edge_count = catalog_last_item(view->catalog, KIND_ARC);
    calls->edges = g_new0(Edge, (size_t)calls->edge_count + 1);
    if (!add_edges(calls, view, error))
        return NULL;
    if (!add_further_edges(calls, view, error))
        return NULL;
    calls->graph = graph_create(calls->vertices, calls->edges, calls->edge_count);
    return g_steal_pointer(&calls);
}

void call_graph_destroy(CallGraph *calls)
{
    if (!calls)
        return;
    graph_destroy(calls->graph);
    g_free(calls->edges);
    g_free(calls);
}

int call_graph_compare_vertices(const CallGraph *calls, uint32_t a, uint32_t b)
{
    return routine_compare(catalog_routine(calls->catalog, a), catalog_routine(calls->catalog, b));
}

int call_graph_compare_edges(const CallGraph *calls, uint32_t a, uint32_t b)
{
    const int by_callee = call_graph_compare_vertices(calls, calls->edges[a].to, calls->edges[b].to);
    if (by_callee)
        return by_callee;
    return call_graph_compare_vertices(calls, calls->edges[a].from, calls->edges[b].from);
}

static Flow *flow_create(const View *view, const CallGraph *calls)
{
    const size_t edges = (size_t)calls->edge_count + 1;
    Flow *flow = g_new(Flow, 1);
    *flow = (Flow){.measured = view->run->flags & RUN_MEASURED_ARCS,
                   .ran = g_new0(bool, calls->vertices),
                   .self = g_new0(double, calls->vertices),
                   .total = g_new0(double, calls->vertices),
                   .inner_calls = g_new0(double, calls->vertices),
                   .calls = g_new0(double, edges),
                   .uncounted = g_new0(bool, edges),
                   .calls_into = g_new0(double, calls->vertices),
                   .recorded_time = g_new0(double, edges),
                   .share = g_new0(double, edges),
                   .component_total = g_new0(double, calls->vertices),
                   .entered = g_new0(bool, calls->vertices)};
    return flow;
}

void flow_destroy(Flow *flow)
{
    if (!flow)
        return;
    g_free(flow->ran);
    g_free(flow->self);
    g_free(flow->total);
    g_free(flow->inner_calls);
    g_free(flow->calls);
    g_free(flow->uncounted);
    g_free(flow->calls_into);
    g_free(flow->recorded_time);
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

static void set_arc(Flow *flow, const CallGraph *calls, Id arc, const Figure *figures)
{
    const uint32_t edge = edge_of_arc(arc);
    const Edge ends = calls->edges[edge];
    if (ends.from == NO_ID)
        return;
    flow->uncounted[edge] = !figure_known(figures[SLOT_CALLS]);
    flow->calls[edge] = flow->uncounted[edge] ? 1 : (double)figures[SLOT_CALLS];
    flow->recorded_time[edge] =
        (double)figure_or_zero(figures[SLOT_SELF]) + (double)figure_or_zero(figures[SLOT_CHILDREN]);
    flow->ran[ends.from] = true;
    flow->ran[ends.to] = true;
}

static void work_out_shares(Flow *flow, const CallGraph *calls, ShareRule rule)
{
    double *calls_into = flow->calls_into;
    g_autofree double *time_into = g_new0(double, calls->vertices); /* by component */
    for (uint32_t edge = 0; edge < calls->edge_count; edge++) {
        if (call_graph_leaves_cycle(calls, edge)) {
            calls_into[callee_component(calls, edge)] += flow->calls[edge];
            time_into[callee_component(calls, edge)] += flow->recorded_time[edge];
        } else {
            flow->inner_calls[calls->edges[edge].to] += flow->calls[edge];
        }
    }
    for (uint32_t edge = 0; edge < calls->edge_count; edge++) {
        if (!call_graph_leaves_cycle(calls, edge))
            continue;
        const uint32_t callee = callee_component(calls, edge);
        if (rule == SHARE_BY_RECORDED_TIME && time_into[callee] > 0) {
            flow->share[edge] = flow->recorded_time[edge] / time_into[callee];
        } else if (calls_into[callee] > 0) {
            flow->share[edge] = flow->calls[edge] / calls_into[callee];
        }
        if (flow->share[edge] > 0)
            flow->entered[callee] = true;
    }
}

static void work_out_totals(Flow *flow, const CallGraph *calls)
{
    const Graph *graph = calls->graph;
    for (uint32_t i = 0; i < graph->vertices; i++) {
        const uint32_t vertex = graph->by_component[i];
        flow->total[vertex] = flow->self[vertex];
        EDGES_FROM (edge, graph, vertex) {
            /* Whole nanoseconds add up exactly, so the order of the edges cannot show. */
            const double callee_total = flow->component_total[callee_component(calls, edge)];
            flow->total[vertex] += rint(flow->share[edge] * callee_total);
        }
        flow->component_total[graph->component[vertex]] += flow->total[vertex];
    }
}

Flow *flow_of_selected_peers(View *view, const CallGraph *calls, GError **error)
{
    const Summary *routines = view_summary(view, KIND_ROUTINE, error);
    if (!routines)
        return NULL;
    const Summary *arcs = view_summary(view, KIND_ARC, error);
    if (!arcs)
        return NULL;
    Flow *flow = flow_create(view, calls);
    for (Id item = 1; item <= summary_last_item(routines); item++) {
        const Tally *tally = summary_tally(routines, item);
        if (tally)
            set_routine(flow, calls, item, tally->sums);
    }
    for (Id item = 1; item <= summary_last_item(arcs); item++) {
        const Tally *tally = summary_tally(arcs, item);
        if (tally)
            set_arc(flow, calls, item, tally->sums);
    }
    /* Pooled calls would mix peers on which a call costs differently; each arc's time was worked out per
     * peer. */
    const bool by_time = flow->measured || view->peers > 1;
    work_out_shares(flow, calls, by_time ? SHARE_BY_RECORDED_TIME : SHARE_BY_CALLS);
    work_out_totals(flow, calls);
    return flow;
}

Flow *flow_of_peer(View *view, const CallGraph *calls, int32_t rank, GError **error)
{
    g_auto(Rows) routines = {0};
    if (!view_rows(view, rank, KIND_ROUTINE, &routines, error))
        return NULL;
    g_auto(Rows) arcs = {0};
    if (!view_rows(view, rank, KIND_ARC, &arcs, error))
        return NULL;
    Flow *flow = flow_create(view, calls);
    for (size_t i = 0; i < routines.count; i++)
        set_routine(flow, calls, routines.rows[i].item, routines.rows[i].figures);
    for (size_t i = 0; i < arcs.count; i++)
        set_arc(flow, calls, arcs.rows[i].item, arcs.rows[i].figures);
    work_out_shares(flow, calls, flow->measured ? SHARE_BY_RECORDED_TIME : SHARE_BY_CALLS);
    work_out_totals(flow, calls);
    return flow;
}

CycleShare flow_heaviest_cycle(const Flow *flow, const CallGraph *calls)
{
    const Graph *graph = calls->graph;
    double whole = 0;
    for (uint32_t vertex = 0; vertex < calls->vertices; vertex++)
        whole += flow->self[vertex];
    CycleShare heaviest = {0};
    for (uint32_t component = 0; whole > 0 && component < graph->components; component++) {
        const double share = flow->component_total[component] / whole;
        if (graph->component_size[component] > 1 && share > heaviest.share)
            heaviest = (CycleShare){.members = graph->component_size[component], .share = share};
    }
    return heaviest;
}
