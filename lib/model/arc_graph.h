/* The graph of all of a catalog's arcs. The peers of a run have nearly the same arcs, so it is searched once,
 * and for each peer only the arcs inside its cycles are searched again. */
#pragma once

#include "lib/model/catalog.h"
#include "lib/model/dense.h"
#include "lib/util/graph.h"

/* Vertices are routine ids, and edges are numbered as the KIND_ARC items. */
typedef struct ArcGraph {
    Id last_routine;
    Id last_arc;
    Edge *edges;
    Graph *graph;
    GArray *cyclic_arcs; /* Id: those within one component */
} ArcGraph;

ArcGraph *arc_graph_create(const Catalog *catalog);
void arc_graph_destroy(ArcGraph *arcs);

/* The components under some of the arcs. A cycle may fall apart for want of an arc, but none can grow. */
typedef struct {
    uint32_t count;
    uint32_t *of_routine;
    uint32_t *callees_first; /* all vertices; none comes before a callee in another component */
} ArcComponents;

ArcComponents arc_graph_components(const ArcGraph *arcs, const DenseRows *present);
void arc_components_clear(ArcComponents *components);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ArcComponents, arc_components_clear)
