#include "lib/import/source_index.h"

#include "lib/source/path.h"

struct SourceIndex {
    GHashTable *paths;   /* a set */
    GHashTable *by_stem; /* to an array of paths */
    GPtrArray *none;     /* empty */
};

static void add_path(SourceIndex *index, const char *path)
{
    if (!path)
        return;
    const bool is_new = g_hash_table_add(index->paths, (gpointer)path);
    if (!is_new)
        return;
    g_autofree char *stem = source_stem(path);
    GPtrArray *namesakes = g_hash_table_lookup(index->by_stem, stem);
    if (!namesakes) {
        namesakes = g_ptr_array_new();
        g_hash_table_insert(index->by_stem, g_steal_pointer(&stem), namesakes);
    }
    g_ptr_array_add(namesakes, (gpointer)path);
}

static void add_files_of_lines(SourceIndex *index, const Catalog *catalog, Kind kind)
{
    Id previous_file = NO_ID; /* a file's lines mostly lie together */
    for (Id item = 1; item <= catalog_last_item(catalog, kind); item++) {
        const Id file = catalog_item(catalog, kind, item)->key.file;
        if (file != previous_file)
            add_path(index, catalog_text(catalog, file));
        previous_file = file;
    }
}

SourceIndex *source_index_create(const Catalog *catalog, bool with_counted)
{
    SourceIndex *index = g_new(SourceIndex, 1);
    *index = (SourceIndex){
        .paths = g_hash_table_new(g_str_hash, g_str_equal),
        .by_stem = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_ptr_array_unref),
        .none = g_ptr_array_new(),
    };
    add_files_of_lines(index, catalog, KIND_LINE);
    if (with_counted)
        add_files_of_lines(index, catalog, KIND_LINE_COUNT);
    for (Id item = 1; item <= catalog_last_item(catalog, KIND_ROUTINE); item++) {
        const Id routine = catalog_item(catalog, KIND_ROUTINE, item)->key.routine;
        add_path(index, catalog_routine(catalog, routine)->file);
    }
    return index;
}

void source_index_destroy(SourceIndex *index)
{
    if (!index)
        return;
    g_hash_table_unref(index->paths);
    g_hash_table_unref(index->by_stem);
    g_ptr_array_unref(index->none);
    g_free(index);
}

const GPtrArray *source_index_namesakes(const SourceIndex *index, const char *path)
{
    g_autofree char *stem = source_stem(path);
    const GPtrArray *namesakes = g_hash_table_lookup(index->by_stem, stem);
    return namesakes ? namesakes : index->none;
}
