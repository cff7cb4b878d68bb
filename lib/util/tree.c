#include "lib/util/tree.h"

Tree *tree_create(void)
{
    Tree *tree = g_new(Tree, 1);
    tree->links = g_array_new(FALSE, TRUE, sizeof(TreeLinks));
    tree_reset(tree);
    return tree;
}

void tree_destroy(Tree *tree)
{
    if (!tree)
        return;
    g_array_unref(tree->links);
    g_free(tree);
}

void tree_reset(Tree *tree)
{
    g_array_set_size(tree->links, 0);
    g_array_set_size(tree->links, 1);
}

void tree_prepend_child(Tree *tree, TreeNode parent, TreeNode child)
{
    const TreeNode highest = MAX(parent, child);
    if (highest >= tree->links->len)
        g_array_set_size(tree->links, highest + 1);
    TreeLinks *links = &g_array_index(tree->links, TreeLinks, 0);
    links[child].parent = parent;
    links[child].next_sibling = links[parent].first_child;
    links[parent].first_child = child;
}

TreeNode tree_next(const Tree *tree, TreeNode node)
{
    const TreeNode child = tree_links(tree, node)->first_child;
    return child ? child : tree_next_outside(tree, node);
}

TreeNode tree_next_outside(const Tree *tree, TreeNode node)
{
    while (node != TREE_ROOT && !tree_links(tree, node)->next_sibling)
        node = tree_links(tree, node)->parent;
    return tree_links(tree, node)->next_sibling;
}

bool tree_walk_next(TreeWalk *walk)
{
    const TreeLinks *links = tree_links(walk->tree, walk->node);
    if (!walk->leaving && links->first_child) {
        walk->node = links->first_child;
    } else if (!walk->leaving) {
        walk->leaving = true;
    } else if (links->next_sibling) {
        walk->node = links->next_sibling;
        walk->leaving = false;
    } else {
        walk->node = links->parent;
    }
    return walk->node != TREE_ROOT;
}
