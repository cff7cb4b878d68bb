#include "lib/model/arc_graph.h"

/* The components are those of `parts`, and `vertex_order` has callees first. */
static ArcComponents *components_create(const ArcGraph *arcs, const Graph *parts,
                                        const uint32_t *vertex_order)
{
    ArcComponents *components = g_new(ArcComponents, 1);
    *components =
        (ArcComponents){.count = parts->components,
                        .of_vertex = g_memdup2(parts->component, parts->vertices * sizeof(uint32_t)),
                        .crossings = g_new(Crossing, (size_t)arcs->last_arc + 1)};
    for (uint32_t i = 0; i < parts->vertices; i++) {
        const uint32_t caller = vertex_order[i];
        EDGES_FROM (arc, arcs->graph, caller) {
            const Crossing crossing = {.arc = arc,
                                       .caller = caller,
                                       .from = parts->component[caller],
                                       .to = parts->component[arcs->edges[arc].to]};
            if (crossing.from != crossing.to)
                components->crossings[components->crossing_count++] = crossing;
        }
    }
    return components;
}

void arc_components_destroy(ArcComponents *components)
{
    if (!components)
        return;
    g_free(components->of_vertex);
    g_free(components->crossings);
    g_free(components);
}

static Id vertex_of(Catalog *catalog, Id routine)
{
    return catalog_add_item(catalog, KIND_ROUTINE, (ItemKey){.routine = routine});
}

ArcGraph *arc_graph_create(Catalog *catalog)
{
    ArcGraph *arcs = g_atomic_rc_box_new(ArcGraph);
    arcs->last_arc = catalog_last_item(catalog, KIND_ARC);
    arcs->edges = g_new0(Edge, (size_t)arcs->last_arc + 1);
    for (Id arc = 1; arc <= arcs->last_arc; arc++) {
        const ItemKey *key = &catalog_item(catalog, KIND_ARC, arc)->key;
        arcs->edges[arc].from = vertex_of(catalog, key->parent);
        arcs->edges[arc].to = vertex_of(catalog, key->routine);
    }
    arcs->last_vertex = catalog_last_item(catalog, KIND_ROUTINE);
    arcs->graph = graph_create(arcs->last_vertex + 1, arcs->edges, (size_t)arcs->last_arc + 1);
    arcs->components = components_create(arcs, arcs->graph, arcs->graph->by_component);

    arcs->cyclic_arcs = g_array_new(FALSE, FALSE, sizeof(Id));
    const uint32_t *component = arcs->graph->component;
    for (Id arc = 1; arc <= arcs->last_arc; arc++) {
        const Edge edge = arcs->edges[arc];
        if (component[edge.from] == component[edge.to])
            g_array_append_val(arcs->cyclic_arcs, arc);
    }
    return arcs;
}

static void arc_graph_clear(void *pointer)
{
    ArcGraph *arcs = pointer;
    g_free(arcs->edges);
    graph_destroy(arcs->graph);
    g_array_unref(arcs->cyclic_arcs);
    arc_components_destroy(arcs->components);
}

ArcGraph *arc_graph_ref(ArcGraph *arcs)
{
    return g_atomic_rc_box_acquire(arcs);
}

void arc_graph_unref(ArcGraph *arcs)
{
    g_atomic_rc_box_release_full(arcs, arc_graph_clear);
}

static Graph *graph_of_cyclic_arcs(const ArcGraph *arcs, const bool *has_arc)
{
    g_autofree Edge *edges = g_new(Edge, arcs->cyclic_arcs->len + 1);
    size_t count = 0;
    for (guint i = 0; i < arcs->cyclic_arcs->len; i++) {
        const Id arc = g_array_index(arcs->cyclic_arcs, Id, i);
        if (has_arc[arc])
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

static bool has_whole_cycles(const ArcGraph *arcs, const bool *has_arc)
{
    for (guint i = 0; i < arcs->cyclic_arcs->len; i++) {
        const Id arc = g_array_index(arcs->cyclic_arcs, Id, i);
        if (!has_arc[arc] && arcs->edges[arc].from != arcs->edges[arc].to)
            return false;
    }
    return true;
}

ArcComponents *arc_graph_split_cycles(const ArcGraph *arcs, const bool *has_arc)
{
    if (has_whole_cycles(arcs, has_arc))
        return NULL;
    g_autoptr(Graph) parts = graph_of_cyclic_arcs(arcs, has_arc);
    g_autofree uint32_t *order = order_vertices(arcs->graph, parts);
    return components_create(arcs, parts, order);
}
