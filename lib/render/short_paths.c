#include "lib/render/short_paths.h"

#include <stdbool.h>
#include <string.h>

enum { MOST_PARTS = 16 };

struct ShortPaths {
    GHashTable *parts_needed; /* by file, for those that need more than their name */
};

static char *file_of_place(const char *place)
{
    const char *colon = strrchr(place, ':');
    if (colon && strspn(colon + 1, G_CSET_DIGITS) == strlen(colon + 1))
        return g_strndup(place, (size_t)(colon - place));
    return g_strdup(place);
}

static const char *last_parts(const char *path, guint parts)
{
    guint slashes = 0;
    for (const char *start = path + strlen(path); start > path; start--) {
        if (start[-1] == '/')
            slashes++;
        if (slashes == parts)
            return start;
    }
    return path;
}

/* Gives one more part to the files whose last `parts` are alike. False if there are none. */
static bool lengthen_alike(ShortPaths *paths, GHashTable *files, guint parts)
{
    g_autoptr(GHashTable) file_by_end = g_hash_table_new(g_str_hash, g_str_equal);
    bool found = false;
    GHashTableIter iterator;
    gpointer file = NULL;
    g_hash_table_iter_init(&iterator, files);
    while (g_hash_table_iter_next(&iterator, &file, NULL)) {
        const char *end = last_parts(file, parts);
        const char *alike = g_hash_table_lookup(file_by_end, end);
        if (!alike) {
            g_hash_table_insert(file_by_end, (gpointer)end, file);
            continue;
        }
        g_hash_table_insert(paths->parts_needed, g_strdup(file), GUINT_TO_POINTER(parts + 1));
        g_hash_table_insert(paths->parts_needed, g_strdup(alike), GUINT_TO_POINTER(parts + 1));
        found = true;
    }
    return found;
}

ShortPaths *short_paths_create(const GPtrArray *places)
{
    g_autoptr(GHashTable) files = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < places->len; i++)
        g_hash_table_add(files, file_of_place(places->pdata[i]));

    ShortPaths *paths = g_new(ShortPaths, 1);
    paths->parts_needed = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint parts = 1; parts < MOST_PARTS; parts++) {
        if (!lengthen_alike(paths, files, parts))
            break;
    }
    return paths;
}

void short_paths_destroy(ShortPaths *paths)
{
    if (!paths)
        return;
    g_hash_table_unref(paths->parts_needed);
    g_free(paths);
}

const char *short_paths_shorten(const ShortPaths *paths, const char *place)
{
    /* The usual case, which needs no copy. */
    if (g_hash_table_size(paths->parts_needed) == 0)
        return last_parts(place, 1);
    g_autofree char *file = file_of_place(place);
    gpointer parts = g_hash_table_lookup(paths->parts_needed, file);
    return last_parts(place, parts ? GPOINTER_TO_UINT(parts) : 1);
}
