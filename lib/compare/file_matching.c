#include "lib/compare/file_matching.h"

#include <string.h>

/* The last few parts of one or more paths. Endings form a tree: "util.c" is the parent of "lib/util.c". */
typedef struct PathEnding {
    const struct PathEnding *parent; /* NULL for a file's name */
    char *part;                      /* the one that it has more than its parent */
    guint paths;                     /* how many end so */
    Id path;                         /* one of them, as a shared text */
} PathEnding;

struct FileMatching {
    const Catalog *own;
    Catalog *shared;
    GHashTable *routine_files; /* this run's, which need not be among its texts */
    GHashTable *matches;       /* this run's path to the shared text */
    GHashTable *endings;       /* a set of PathEnding, of the shared paths that this run lacks */
    Id last_indexed;           /* the shared texts up to here are in `endings` */
};

static guint ending_hash(gconstpointer pointer)
{
    const PathEnding *ending = pointer;
    return g_direct_hash(ending->parent) ^ g_str_hash(ending->part);
}

static gboolean ending_equal(gconstpointer left, gconstpointer right)
{
    const PathEnding *a = left;
    const PathEnding *b = right;
    return a->parent == b->parent && strcmp(a->part, b->part) == 0;
}

static void ending_destroy(gpointer pointer)
{
    PathEnding *ending = pointer;
    g_free(ending->part);
    g_free(ending);
}

FileMatching *file_matching_create(const Catalog *own, Catalog *shared)
{
    FileMatching *matching = g_new(FileMatching, 1);
    *matching =
        (FileMatching){.own = own,
                       .shared = shared,
                       .routine_files = g_hash_table_new(g_str_hash, g_str_equal),
                       .matches = g_hash_table_new(g_str_hash, g_str_equal),
                       .endings = g_hash_table_new_full(ending_hash, ending_equal, ending_destroy, NULL)};
    for (Id id = 1; id <= catalog_last_routine(own); id++) {
        const char *file = catalog_routine(own, id)->file;
        if (file)
            g_hash_table_add(matching->routine_files, (gpointer)file);
    }
    return matching;
}

void file_matching_destroy(FileMatching *matching)
{
    if (!matching)
        return;
    g_hash_table_unref(matching->routine_files);
    g_hash_table_unref(matching->matches);
    g_hash_table_unref(matching->endings);
    g_free(matching);
}

static GStrv split_path(const char *path)
{
    return g_strsplit_set(path, "/\\", -1);
}

static PathEnding *find_ending(const FileMatching *matching, const PathEnding *parent, char *part)
{
    return g_hash_table_lookup(matching->endings, &(PathEnding){.parent = parent, .part = part});
}

static void index_path(FileMatching *matching, Id path)
{
    g_auto(GStrv) parts = split_path(catalog_text(matching->shared, path));
    const PathEnding *parent = NULL;
    for (guint left = g_strv_length(parts); left > 0; left--) {
        PathEnding *ending = find_ending(matching, parent, parts[left - 1]);
        if (!ending) {
            ending = g_new(PathEnding, 1);
            *ending = (PathEnding){.parent = parent, .part = g_strdup(parts[left - 1]), .path = path};
            g_hash_table_add(matching->endings, ending);
        }
        ending->paths++;
        parent = ending;
    }
}

static bool is_own_path(const FileMatching *matching, const char *path)
{
    return catalog_find_text(matching->own, path) || g_hash_table_contains(matching->routine_files, path);
}

static void index_new_paths(FileMatching *matching)
{
    const Id last = catalog_last_text(matching->shared);
    for (Id path = matching->last_indexed + 1; path <= last; path++) {
        if (!is_own_path(matching, catalog_text(matching->shared, path)))
            index_path(matching, path);
    }
    matching->last_indexed = last;
}

/* NO_ID unless exactly one other path shares most of this one's end. */
static Id find_moved_file(FileMatching *matching, const char *path)
{
    index_new_paths(matching);
    g_auto(GStrv) parts = split_path(path);
    const PathEnding *longest = NULL;
    for (guint left = g_strv_length(parts); left > 0; left--) {
        const PathEnding *longer = find_ending(matching, longest, parts[left - 1]);
        if (!longer)
            break;
        longest = longer;
    }
    return longest && longest->paths == 1 ? longest->path : NO_ID;
}

Id file_matching_find(FileMatching *matching, const char *path)
{
    if (!path)
        return NO_ID;
    Id file = GPOINTER_TO_UINT(g_hash_table_lookup(matching->matches, path));
    if (file)
        return file;

    file = catalog_find_text(matching->shared, path);
    if (!file)
        file = find_moved_file(matching, path);
    if (!file)
        file = catalog_add_text(matching->shared, path);
    g_hash_table_insert(matching->matches, (gpointer)path, GUINT_TO_POINTER(file));
    return file;
}
