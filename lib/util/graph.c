#include "lib/util/graph.h"

#define UNASSIGNED UINT32_MAX

/* Tarjan's algorithm (1972), with its recursion on the heap. */
typedef struct {
    uint32_t *discovered; /* by vertex: the order of discovery, from 1 */
    uint32_t *lowest;     /* by vertex: the earliest discovery that it reaches and that is still open */
    uint32_t *next_edge;  /* by vertex: how far through edge_order the search is */
    uint32_t *path;       /* the vertices from the start to the one being searched */
    uint32_t *open;       /* the vertices that are discovered but in no component yet */
    uint32_t path_length;
    uint32_t open_count;
    uint32_t discoveries;
    uint32_t closed_count;
} Search;

static void discover(const Graph *graph, Search *search, uint32_t vertex)
{
    search->discoveries++;
    search->discovered[vertex] = search->discoveries;
    search->lowest[vertex] = search->discoveries;
    search->next_edge[vertex] = graph->first_edge[vertex];
    search->path[search->path_length++] = vertex;
    search->open[search->open_count++] = vertex;
}

static void close_component(Graph *graph, Search *search, uint32_t root)
{
    uint32_t member;
    do {
        member = search->open[--search->open_count];
        graph->component[member] = graph->components;
        graph->component_size[graph->components]++;
        graph->by_component[search->closed_count++] = member;
    } while (member != root);
    graph->components++;
}

static void search_from(Graph *graph, const Edge *edges, Search *search, uint32_t start)
{
    discover(graph, search, start);
    while (search->path_length) {
        const uint32_t vertex = search->path[search->path_length - 1];
        if (search->next_edge[vertex] < graph->first_edge[vertex + 1]) {
            const uint32_t edge = graph->edge_order[search->next_edge[vertex]];
            const uint32_t target = edges[edge].to;
            search->next_edge[vertex]++;
            if (!search->discovered[target]) {
                discover(graph, search, target);
            } else if (graph->component[target] == UNASSIGNED) {
                search->lowest[vertex] = MIN(search->lowest[vertex], search->discovered[target]);
            }
            continue;
        }
        if (search->lowest[vertex] == search->discovered[vertex])
            close_component(graph, search, vertex);
        search->path_length--;
        if (search->path_length) {
            const uint32_t caller = search->path[search->path_length - 1];
            search->lowest[caller] = MIN(search->lowest[caller], search->lowest[vertex]);
        }
    }
}

/* A counting sort: first_edge holds the end of each vertex's edges, until placing them moves it back. */
static void index_edges(Graph *graph, const Edge *edges, size_t edge_count)
{
    for (size_t i = 0; i < edge_count; i++)
        graph->first_edge[edges[i].from]++;
    for (uint32_t vertex = 0; vertex < graph->vertices; vertex++)
        graph->first_edge[vertex + 1] += graph->first_edge[vertex];
    for (size_t i = edge_count; i-- > 0;) {
        const uint32_t place = --graph->first_edge[edges[i].from];
        graph->edge_order[place] = (uint32_t)i;
    }
}

Graph *graph_create(uint32_t vertices, const Edge *edges, size_t edge_count)
{
    const size_t size = (size_t)vertices + 1;
    Graph *graph = g_new(Graph, 1);
    *graph = (Graph){.vertices = vertices,
                     .first_edge = g_new0(uint32_t, size),
                     .edge_order = g_new(uint32_t, edge_count + 1),
                     .component = g_new(uint32_t, size),
                     .component_size = g_new0(uint32_t, size),
                     .by_component = g_new(uint32_t, size)};
    index_edges(graph, edges, edge_count);

    g_autofree uint32_t *scratch = g_new0(uint32_t, 5 * size);
    Search search = {.discovered = scratch,
                     .lowest = scratch + size,
                     .next_edge = scratch + 2 * size,
                     .path = scratch + 3 * size,
                     .open = scratch + 4 * size};
    for (uint32_t vertex = 0; vertex < vertices; vertex++)
        graph->component[vertex] = UNASSIGNED;
    for (uint32_t vertex = 0; vertex < vertices; vertex++) {
        if (!search.discovered[vertex])
            search_from(graph, edges, &search, vertex);
    }
    return graph;
}

void graph_destroy(Graph *graph)
{
    if (!graph)
        return;
    g_free(graph->first_edge);
    g_free(graph->edge_order);
    g_free(graph->component);
    g_free(graph->component_size);
    g_free(graph->by_component);
    g_free(graph);
}
