/* How time flows up a call graph whose source recorded arcs but no paths.
 *
 * The graph's shape is that of the selected peers together. A set of figures on it (those of all the peers,
 * or of one) gives each arc a share: the fraction of the callee's time, or of its cycle's, that the arc
 * carries. */
#pragma once

#include "lib/select/view.h"
#include "lib/util/graph.h"

/* Vertices are routine ids, and edge i is the arc item i + 1. */
typedef struct {
    const Catalog *catalog;
    uint32_t vertices;
    uint32_t edge_count;
    Edge *edges; /* an arc that no selected peer has leads from 0 to 0 */
    Graph *graph;
} CallGraph;

CallGraph *call_graph_create(View *view, GError **error);
void call_graph_destroy(CallGraph *calls);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(CallGraph, call_graph_destroy)

static inline bool call_graph_leaves_cycle(const CallGraph *calls, uint32_t edge)
{
    return calls->graph->component[calls->edges[edge].from] != calls->graph->component[calls->edges[edge].to];
}

typedef struct {
    double *self;        /* by vertex; these three are 0 for a routine that did not run */
    double *total;       /* self, and what its arcs out of its own cycle carry */
    double *inner_calls; /* the calls that it gets from itself or its cycle */
    bool *ran;
    double *calls; /* by edge */
    double *share; /* 0 within a cycle; the shares into a component add up to 1, or to 0 at a root */
    double *component_total; /* by component */
    bool *entered;           /* from outside */
} Flow;

Flow *flow_of_selected_peers(View *view, const CallGraph *calls, GError **error);
Flow *flow_of_peer(View *view, const CallGraph *calls, int32_t rank, GError **error);
void flow_destroy(Flow *flow);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Flow, flow_destroy)
