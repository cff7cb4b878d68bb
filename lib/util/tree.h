/* The shape of a tree whose nodes are numbered from 0, the root. Its user keeps what belongs to each node in
 * an array of its own. Nothing here recurses, so a tree may be as deep as a file makes it. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

typedef uint32_t TreeNode;

/* The root is nobody's child or sibling, so its number also means "none". */
#define TREE_ROOT ((TreeNode)0)
#define NO_NODE ((TreeNode)0)

typedef struct {
    TreeNode parent;
    TreeNode first_child;
    TreeNode next_sibling;
} TreeLinks;

typedef struct {
    GArray *links; /* TreeLinks, by node */
} Tree;

Tree *tree_create(void); /* with the root alone */
void tree_destroy(Tree *tree);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Tree, tree_destroy)

/* Leaves the root alone again. */
void tree_reset(Tree *tree);

/* Makes `child` the first of the parent's children. A node is linked once, before or after its parent. */
void tree_prepend_child(Tree *tree, TreeNode parent, TreeNode child);

static inline const TreeLinks *tree_links(const Tree *tree, TreeNode node)
{
    return &g_array_index(tree->links, TreeLinks, node);
}

/* The node that follows in preorder; NO_NODE after the last. */
TreeNode tree_next(const Tree *tree, TreeNode node);

/* The same, but passing over the node's descendants. */
TreeNode tree_next_outside(const Tree *tree, TreeNode node);

/* A depth-first walk, which meets each node but the root twice. Start it as {.tree = tree}. */
typedef struct {
    const Tree *tree;
    TreeNode node;
    bool leaving; /* the node's descendants are done; if false, they are still to come */
} TreeWalk;

bool tree_walk_next(TreeWalk *walk); /* false at the end */
