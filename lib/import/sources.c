#include "lib/import/sources.h"

#include "lib/source/path.h"
#include "lib/util/limits.h"

#include <glib/gstdio.h>
#include <string.h>

static void list_source(GHashTable *by_stem, GHashTable *seen, const char *path)
{
    if (!path || !g_hash_table_add(seen, (gpointer)path))
        return;
    g_autofree char *stem = source_stem(path);
    GPtrArray *paths = g_hash_table_lookup(by_stem, stem);
    if (!paths)
        g_hash_table_insert(by_stem, g_steal_pointer(&stem), paths = g_ptr_array_new());
    g_ptr_array_add(paths, (gpointer)path);
}

GHashTable *sources_by_stem(const Dataset *dataset, bool counted_too)
{
    const Catalog *catalog = dataset->catalog;
    GHashTable *by_stem =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_ptr_array_unref);
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    for (Kind kind = KIND_LINE; kind <= (counted_too ? KIND_LINE_COUNT : KIND_LINE); kind++) {
        for (Id id = 1, previous = NO_ID; id <= catalog_last_item(catalog, kind); id++) {
            const Id file = catalog_item(catalog, kind, id)->key.file;
            if (file != previous)
                list_source(by_stem, seen, catalog_text(catalog, file));
            previous = file;
        }
    }
    for (Id id = 1; id <= catalog_last_item(catalog, KIND_ROUTINE); id++) {
        list_source(by_stem, seen,
                    catalog_routine(catalog, catalog_item(catalog, KIND_ROUTINE, id)->key.routine)->file);
    }
    return by_stem;
}

typedef struct {
    Dataset *dataset;
    const SourcePlaces *places;
    GHashTable *by_stem; /* made when first needed */
} Keeper;

/* Another file of the run that a search of the folders would take to the same place with as much right. */
static const char *rival_for(Keeper *keeper, const char *path, const char *location)
{
    if (!keeper->places->folders || strcmp(path, location) == 0)
        return NULL;
    if (!keeper->by_stem)
        keeper->by_stem = sources_by_stem(keeper->dataset, true);
    g_autofree char *stem = source_stem(path);
    const GPtrArray *namesakes = g_hash_table_lookup(keeper->by_stem, stem);
    for (guint i = 0; namesakes && i < namesakes->len; i++) {
        const char *other = namesakes->pdata[i];
        if (source_path_ends(other, path) ||
            source_paths_agree(other, location) < source_paths_agree(path, location))
            continue;
        g_autofree char *found = source_locate(keeper->places, keeper->dataset->run, other);
        if (g_strcmp0(found, location) == 0)
            return other;
    }
    return NULL;
}

static void note_if_newer(Run *run, const char *location)
{
    const char *executable = dictionary_get(run->facts, FACT_EXECUTABLE);
    GStatBuf source, program;
    if (executable && !dictionary_get(run->notes, "newer source") && g_stat(location, &source) == 0 &&
        g_stat(executable, &program) == 0 && source.st_mtime > program.st_mtime) {
        run_note(run, "newer source",
                 "%s is newer than the program; if it was edited, the text shown is not what ran.", location);
    }
}

static SourceText *read_source(Keeper *keeper, const char *path)
{
    Run *run = keeper->dataset->run;
    g_autofree char *location = source_locate(keeper->places, run, path);
    const char *rival = location ? rival_for(keeper, path, location) : NULL;
    if (rival && source_paths_agree(rival, location) == source_paths_agree(path, location)) {
        run_note(run, "ambiguous source",
                 "%s is ambiguous: it could be %s or %s. Say which with --path-map OLD=NEW.", location, path,
                 rival);
    }
    g_autoptr(SourceText) text = rival ? NULL : source_text_read(location);
    if (!text || run_source_changed(run, path, text))
        return NULL;
    if (strcmp(text->location, path) == 0 && !dictionary_get(run->sources, path))
        note_if_newer(run, path);
    return g_steal_pointer(&text);
}

static void keep_file(Keeper *keeper, Item *const *items, guint count)
{
    Catalog *catalog = keeper->dataset->catalog;
    const char *path = catalog_text(catalog, items[0]->key.file);
    g_autoptr(SourceText) text = read_source(keeper, path);
    if (!text)
        return;
    for (guint i = 0; i < count; i++) {
        if (source_lines_differ(items[i]->text, source_text_line(text, items[i]->key.line)))
            return; /* a listing brought the text that ran, and the file is no longer that */
    }
    run_record_source(keeper->dataset->run, path, text);
    for (guint i = 0; i < count; i++) {
        const char *line = source_text_line(text, items[i]->key.line);
        if (!items[i]->text)
            items[i]->text = catalog_keep(catalog, line);
        if (!line && items[i]->key.line) {
            run_note(keeper->dataset->run, "short source",
                     "%s has no line %u, so it is not the source that was compiled.", text->location,
                     items[i]->key.line);
        }
    }
}

static int compare_files(gconstpointer a, gconstpointer b, gpointer catalog)
{
    return strcmp(catalog_text(catalog, (*(Item *const *)a)->key.file),
                  catalog_text(catalog, (*(Item *const *)b)->key.file));
}

static void add_hottest(const Dataset *dataset, Kind kind, Slot slot, GPtrArray *items)
{
    g_autoptr(GArray) hottest =
        summary_heaviest(dataset->summaries[kind], dataset->catalog, kind, slot, LIMIT_KEPT_LINES);
    for (guint i = 0; i < hottest->len; i++) {
        Item *item = catalog_item(dataset->catalog, kind, g_array_index(hottest, Id, i));
        if (item->key.file)
            g_ptr_array_add(items, item);
    }
}

void keep_hot_sources(Dataset *dataset, const SourcePlaces *places)
{
    g_autoptr(GPtrArray) items = g_ptr_array_new();
    add_hottest(dataset, KIND_LINE, SLOT_SELF, items);
    add_hottest(dataset, KIND_LINE_COUNT, SLOT_CALLS, items);
    if (dataset->summaries[KIND_COMM_SITE])
        add_hottest(dataset, KIND_COMM_SITE, SLOT_COMM_TOTAL, items);
    g_ptr_array_sort_with_data(items, compare_files, dataset->catalog);
    Keeper keeper = {dataset, places, NULL};
    Item *const *sorted = (Item *const *)items->pdata;
    for (guint first = 0, end = 0; first < items->len; first = end) {
        while (end < items->len && sorted[end]->key.file == sorted[first]->key.file)
            end++;
        keep_file(&keeper, sorted + first, end - first);
    }
    g_clear_pointer(&keeper.by_stem, g_hash_table_unref);
}
