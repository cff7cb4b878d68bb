#include "lib/source/own_code.h"

#include <string.h>

bool source_is_own(const char *root, const char *file)
{
    static const char *const installed[] = {"/usr/", "/opt/", "/lib/", "/lib64/"};
    if (!file)
        return false;
    if (root && g_str_has_prefix(file, root) && file[strlen(root)] == '/')
        return true;
    for (size_t i = 0; i < G_N_ELEMENTS(installed); i++) {
        if (g_str_has_prefix(file, installed[i]))
            return false;
    }
    return !g_path_is_absolute(file) || !strstr(file, "/include/");
}

ItemKey own_line_in_chain(const Catalog *catalog, const char *root, Id chain)
{
    while (chain) {
        const ItemKey *key = &catalog_item(catalog, KIND_INLINED_LINE, chain)->key;
        if (key->line && source_is_own(root, catalog_text(catalog, key->file)))
            return (ItemKey){.routine = key->routine, .file = key->file, .line = key->line};
        chain = key->parent;
    }
    return (ItemKey){0};
}
