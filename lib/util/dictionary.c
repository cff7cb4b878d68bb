#include "lib/util/dictionary.h"

#include <string.h>

static int compare_keys(gconstpointer a, gconstpointer b, gpointer unused)
{
    (void)unused;
    return strcmp(a, b);
}

Dictionary *dictionary_create(void)
{
    return g_tree_new_full(compare_keys, NULL, g_free, g_free);
}

void dictionary_set(Dictionary *dictionary, const char *key, const char *value)
{
    g_tree_replace(dictionary, g_strdup(key), g_strdup(value));
}

const char *dictionary_get(Dictionary *dictionary, const char *key)
{
    return g_tree_lookup(dictionary, key);
}
