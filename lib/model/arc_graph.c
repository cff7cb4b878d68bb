#include "lib/model/arc_graph.h"

ArcGraph *arc_graph_create(const Catalog *catalog)
{
    ArcGraph *arcs = g_new(ArcGraph, 1);
    arcs->last_routine = catalog_last_routine(catalog);
    arcs->last_arc = catalog_last_item(catalog, KIND_ARC);
    arcs->edges = g_new0(Edge, (size_t)arcs->last_arc + 1);
    for (Id arc = 1; arc <= arcs->last_arc; arc++) {
        const ItemKey *key = &catalog_item(catalog, KIND_ARC, arc)->key;
        arcs->edges[arc] = (Edge){.from = key->parent, .to = key->routine};
    }
    arcs->graph = graph_create(arcs->last_routine + 1, arcs->edges, (size_t)arcs->last_arc + 1);

    arcs->cyclic_arcs = g_array_new(FALSE, FALSE, sizeof(Id));
    const uint32_t *component = arcs->graph->component;
    for (Id arc = 1; arc <= arcs->last_arc; arc++) {
        const Edge edge = arcs->edges[arc];
        if (component[edge.from] == component[edge.to])
            g_array_append_val(arcs->cyclic_arcs, arc);
    }
    return arcs;
}

void arc_graph_destroy(ArcGraph *arcs)
{
    if (!arcs)
        return;
    g_free(arcs->edges);
    graph_destroy(arcs->graph);
    g_array_unref(arcs->cyclic_arcs);
    g_free(arcs);
}

static Graph *graph_of_cyclic_arcs(const ArcGraph *arcs, const DenseRows *present)
{
    g_autofree Edge *edges = g_new(Edge, arcs->cyclic_arcs->len + 1);
    size_t count = 0;
    for (guint i = 0; i < arcs->cyclic_arcs->len; i++) {
        const Id arc = g_array_index(arcs->cyclic_arcs, Id, i);
        if (dense_has(present, arc))
            edges[count++] = arcs->edges[arc];
    }
    return graph_create(arcs->graph->vertices, edges, count);
}

/* By the components of the whole graph, and within each by those of its parts: a counting sort. */
static uint32_t *order_vertices(const Graph *whole, const Graph *parts)
{
    g_autofree uint32_t *next_place = g_new0(uint32_t, whole->components);
    for (uint32_t component = 1; component < whole->components; component++)
        next_place[component] = next_place[component - 1] + whole->component_size[component - 1];
    uint32_t *order = g_new(uint32_t, whole->vertices);
    for (uint32_t i = 0; i < parts->vertices; i++) {
        const uint32_t vertex = parts->by_component[i];
        const uint32_t place = next_place[whole->component[vertex]]++;
        order[place] = vertex;
    }
    return order;
}

ArcComponents arc_graph_components(const ArcGraph *arcs, const DenseRows *present)
{
    g_autoptr(Graph) parts = graph_of_cyclic_arcs(arcs, present);
    uint32_t *order = order_vertices(arcs->graph, parts);
    return (ArcComponents){
        .count = parts->components, .of_routine = g_steal_pointer(&parts->component), .callees_first = order};
}

void arc_components_clear(ArcComponents *components)
{
    g_free(components->of_routine);
    g_free(components->callees_first);
}
