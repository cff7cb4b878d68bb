/* How time flows up a call graph whose source recorded arcs but no paths.
 *
 * The graph's shape is that of the selected peers together. A set of figures on it (those of all the peers,
 * or of one) gives each arc a share: the fraction of the callee's time, or of its cycle's, that the arc
 * carries. A component of the graph is a cycle, or a routine that is in none. */
#pragma once

#include "lib/select/view.h"
#include "lib/util/graph.h"

/* Vertices are routine ids, and edges are arcs. */
typedef struct {
    const Catalog *catalog;
    uint32_t vertices;
    uint32_t edge_count;
    Edge *edges; /* an arc that no selected peer has leads from NO_ID to NO_ID */
    Graph *graph;
} CallGraph;

CallGraph *call_graph_create(View *view, GError **error);
void call_graph_destroy(CallGraph *calls);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(CallGraph, call_graph_destroy)

static inline uint32_t edge_of_arc(Id arc)
{
    return arc - 1;
}

static inline uint32_t caller_component(const CallGraph *calls, uint32_t edge)
{
    return calls->graph->component[calls->edges[edge].from];
}

static inline uint32_t callee_component(const CallGraph *calls, uint32_t edge)
{
    return calls->graph->component[calls->edges[edge].to];
}

static inline bool call_graph_leaves_cycle(const CallGraph *calls, uint32_t edge)
{
    return caller_component(calls, edge) != callee_component(calls, edge);
}

static inline bool call_graph_in_cycle(const CallGraph *calls, uint32_t vertex)
{
    return calls->graph->component_size[calls->graph->component[vertex]] > 1;
}

/* Orders that do not depend on ids, for ties: by name, and by the names of the callees and then the callers.
 */
int call_graph_compare_vertices(const CallGraph *calls, uint32_t a, uint32_t b);
int call_graph_compare_edges(const CallGraph *calls, uint32_t a, uint32_t b);

typedef struct {
    bool measured; /* the arcs' recorded times do not just follow from their calls */

    /* By vertex. The figures are 0 for a routine that did not run. */
    bool *ran;
    double *self;
    double *total;       /* self, and what its arcs out of its own cycle carry */
    double *inner_calls; /* the calls that it gets from itself or its cycle */

    /* By edge. */
    double *calls;
    bool *uncounted;       /* the run has no count for it, and `calls` holds 1 */
    double *recorded_time; /* the arc's self and children, as the run has them */
    double *share;         /* 0 within a cycle; the shares into a component add up to 1, or to 0 at a root */

    /* By component. */
    double *component_total;
    double *calls_into; /* from outside */
    bool *entered;
} Flow;

Flow *flow_of_selected_peers(View *view, const CallGraph *calls, GError **error);
Flow *flow_of_peer(View *view, const CallGraph *calls, int32_t rank, GError **error);
void flow_destroy(Flow *flow);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Flow, flow_destroy)

typedef struct {
    uint32_t members;
    double share; /* of all the time, with what its members call */
} CycleShare;

/* Zeroes if there is no cycle. */
CycleShare flow_heaviest_cycle(const Flow *flow, const CallGraph *calls);
