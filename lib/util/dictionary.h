/* Text to text, ordered by key. Both are copied. */
#pragma once

#include <glib.h>

typedef GTree Dictionary;

Dictionary *dictionary_create(void); /* released with g_tree_unref, or g_autoptr(GTree) */
void dictionary_set(Dictionary *dictionary, const char *key, const char *value);
const char *dictionary_get(Dictionary *dictionary, const char *key); /* NULL if absent */

#define DICTIONARY_EACH(node, dictionary) \
    for (GTreeNode * (node) = g_tree_node_first(dictionary); (node); (node) = g_tree_node_next(node))
