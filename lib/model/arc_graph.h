/* The graph of all of a catalog's arcs. The peers of a run have nearly the same arcs, so it is searched once,
 * and for a peer that lacks an arc inside a cycle only those arcs are searched again. */
#pragma once

#include "lib/model/catalog.h"
#include "lib/util/graph.h"

/* An arc from one component to another. */
typedef struct {
    Id arc;
    Id caller; /* a vertex */
    uint32_t from;
    uint32_t to;
} Crossing;

/* The strongly connected components under some of the arcs. Vertices are numbered as the KIND_ROUTINE items,
 * and edges as the KIND_ARC items. */
typedef struct {
    uint32_t count;
    uint32_t *of_vertex;
    size_t crossing_count;
    Crossing *crossings; /* of those arcs, one into a component comes after all out of it */
} ArcComponents;

void arc_components_destroy(ArcComponents *components);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ArcComponents, arc_components_destroy)

typedef struct ArcGraph {
    Id last_vertex;
    Id last_arc;
    Edge *edges;
    Graph *graph;
    GArray *cyclic_arcs;       /* Id: those within one component */
    ArcComponents *components; /* under all arcs */
} ArcGraph;

/* Gives both ends of each arc an item, if they have none. */
ArcGraph *arc_graph_create(Catalog *catalog);

/* It never changes, and so may be used on any thread, and after the catalog has grown. */
ArcGraph *arc_graph_ref(ArcGraph *arcs);
void arc_graph_unref(ArcGraph *arcs);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ArcGraph, arc_graph_unref)

/* A cycle may fall apart for want of an arc, but none can grow. NULL if the graph's own components will do.
 */
ArcComponents *arc_graph_split_cycles(const ArcGraph *arcs, const bool *has_arc);
