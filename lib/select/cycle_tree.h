/* A cycle of routines laid out as a tree, so that a call path can go through it. From the member entered, the
 * tree grows along the arcs with the most calls. */
#pragma once

#include "lib/select/flow.h"
#include "lib/util/tree.h"

typedef struct {
    Tree *shape;      /* its root is the member entered, and a node's number is above its parent's */
    GArray *vertices; /* uint32_t, by node */
} CycleTree;

CycleTree *cycle_tree_create(const CallGraph *calls, const Flow *flow, uint32_t entered);
void cycle_tree_destroy(CycleTree *tree);

static inline uint32_t cycle_tree_vertex(const CycleTree *tree, TreeNode node)
{
    return g_array_index(tree->vertices, uint32_t, node);
}

/* By node: the total time of its member and of all below it. The caller frees it. */
double *cycle_tree_totals(const CycleTree *tree, const Flow *flow);
