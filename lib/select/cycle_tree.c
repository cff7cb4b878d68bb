/* Prim's algorithm for a spanning tree, with an arc's measured time as its weight, or else its calls. */
#include "lib/select/cycle_tree.h"

typedef struct {
    const CallGraph *calls;
    const Flow *flow;
    CycleTree *tree;
    GHashTable *node_of_vertex;
    GSequence *frontier; /* edges from the tree's members to others of the cycle, heaviest first */
} Builder;

static int compare_edges(gconstpointer left, gconstpointer right, gpointer context)
{
    const Builder *builder = context;
    const uint32_t a = GPOINTER_TO_UINT(left), b = GPOINTER_TO_UINT(right);
    const Flow *flow = builder->flow;
    if (flow->measured && flow->recorded_time[a] != flow->recorded_time[b])
        return COMPARE(flow->recorded_time[b], flow->recorded_time[a]);
    const int by_calls = COMPARE(flow->calls[b], flow->calls[a]);
    return by_calls ? by_calls : call_graph_compare_edges(builder->calls, a, b);
}

static bool is_in_tree(const Builder *builder, uint32_t vertex)
{
    return g_hash_table_contains(builder->node_of_vertex, GUINT_TO_POINTER(vertex));
}

static TreeNode add_member(Builder *builder, uint32_t vertex)
{
    const CallGraph *calls = builder->calls;
    const TreeNode node = builder->tree->vertices->len;
    g_array_append_val(builder->tree->vertices, vertex);
    g_hash_table_insert(builder->node_of_vertex, GUINT_TO_POINTER(vertex), GUINT_TO_POINTER(node));
    EDGES_FROM (edge, calls->graph, vertex) {
        if (!call_graph_leaves_cycle(calls, edge) && !is_in_tree(builder, calls->edges[edge].to))
            g_sequence_insert_sorted(builder->frontier, GUINT_TO_POINTER(edge), compare_edges, builder);
    }
    return node;
}

CycleTree *cycle_tree_create(const CallGraph *calls, const Flow *flow, uint32_t entered)
{
    CycleTree *tree = g_new(CycleTree, 1);
    *tree = (CycleTree){.shape = tree_create(), .vertices = g_array_new(FALSE, FALSE, sizeof(uint32_t))};
    g_autoptr(GHashTable) node_of_vertex = g_hash_table_new(NULL, NULL);
    g_autoptr(GSequence) frontier = g_sequence_new(NULL);
    Builder builder = {
        .calls = calls, .flow = flow, .tree = tree, .node_of_vertex = node_of_vertex, .frontier = frontier};

    add_member(&builder, entered);
    while (!g_sequence_is_empty(frontier)) {
        GSequenceIter *heaviest = g_sequence_get_begin_iter(frontier);
        const Edge edge = calls->edges[GPOINTER_TO_UINT(g_sequence_get(heaviest))];
        g_sequence_remove(heaviest);
        if (is_in_tree(&builder, edge.to))
            continue;
        const TreeNode parent =
            GPOINTER_TO_UINT(g_hash_table_lookup(node_of_vertex, GUINT_TO_POINTER(edge.from)));
        const TreeNode child = add_member(&builder, edge.to);
        tree_prepend_child(tree->shape, parent, child);
    }
    return tree;
}

void cycle_tree_destroy(CycleTree *tree)
{
    if (!tree)
        return;
    tree_destroy(tree->shape);
    g_array_unref(tree->vertices);
    g_free(tree);
}

double *cycle_tree_totals(const CycleTree *tree, const Flow *flow)
{
    double *totals = g_new0(double, tree->vertices->len);
    for (TreeNode node = tree->vertices->len; node-- > 0;) {
        totals[node] += flow->total[cycle_tree_vertex(tree, node)];
        if (node != TREE_ROOT)
            totals[tree_links(tree->shape, node)->parent] += totals[node];
    }
    return totals;
}
