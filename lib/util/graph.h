/* A directed graph in compressed rows, with its strongly connected components. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct {
    uint32_t from;
    uint32_t to;
} Edge;

typedef struct {
    uint32_t vertices;
    uint32_t *first_edge; /* vertex v's edges are edge_order[first_edge[v] .. first_edge[v + 1]) */
    uint32_t *edge_order; /* indexes into the caller's array of edges */
    uint32_t components;
    uint32_t *component;      /* of each vertex; an edge never leads to a higher component */
    uint32_t *component_size; /* two or more vertices make a cycle */
    uint32_t *by_component;   /* all vertices, by rising component: callees before their callers */
} Graph;

/* Vertices are 0 .. vertices - 1. */
Graph *graph_create(uint32_t vertices, const Edge *edges, size_t edge_count);
void graph_destroy(Graph *graph);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Graph, graph_destroy)

/* Runs the statement after it for each edge out of a vertex. */
#define EDGES_FROM(edge, graph, vertex)                                                                    \
    for (uint32_t edge##_at = (graph)->first_edge[vertex], (edge);                                         \
         edge##_at < (graph)->first_edge[(vertex) + 1] && ((edge) = (graph)->edge_order[edge##_at], true); \
         edge##_at++)
