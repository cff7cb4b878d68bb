#include "lib/import/hot_sources.h"

#include "lib/import/source_index.h"
#include "lib/source/path.h"
#include "lib/util/limits.h"
#include "lib/util/parallel.h"

#include <glib/gstdio.h>
#include <string.h>

/* They are read on all cores, and are in memory together. */
enum { FILES_AT_ONCE = 32 };

typedef struct {
    const char *path; /* as the run has it */
    Item *const *items;
    guint item_count;
    char *location; /* these two are NULL unless it is found */
    SourceText *text;
} HotFile;

typedef struct {
    Dataset *dataset;
    const SourcePlaces *places;
    SourceIndex *index; /* made when first needed */
} SourceSearch;

/* Another file of the run that a search of the folders would take to the same location with as much right. */
static const char *find_rival(SourceSearch *search, const char *path, const char *location)
{
    if (!search->places->folders || strcmp(path, location) == 0)
        return NULL;
    if (!search->index)
        search->index = source_index_create(search->dataset->catalog, true);
    const unsigned own_agreement = source_paths_agree(path, location);
    const GPtrArray *namesakes = source_index_namesakes(search->index, path);
    for (guint i = 0; i < namesakes->len; i++) {
        const char *other = namesakes->pdata[i];
        if (source_path_ends(other, path) || source_paths_agree(other, location) < own_agreement)
            continue;
        g_autofree char *other_location = source_locate(search->places, search->dataset->run, other);
        if (g_strcmp0(other_location, location) == 0)
            return other;
    }
    return NULL;
}

static void note_if_newer_than_program(Run *run, const char *location)
{
    const char *executable = dictionary_get(run->facts, FACT_EXECUTABLE);
    if (!executable || dictionary_get(run->notes, NOTE_NEWER_SOURCE))
        return;
    GStatBuf source;
    GStatBuf program;
    if (g_stat(location, &source) != 0 || g_stat(executable, &program) != 0)
        return;
    if (source.st_mtime > program.st_mtime) {
        run_note(run, NOTE_NEWER_SOURCE,
                 "%s is newer than the program; if it was edited, the text shown is not what ran.", location);
    }
}

/* NULL if the source is not found, or may be another's. */
static char *locate_source(SourceSearch *search, const char *path)
{
    Run *run = search->dataset->run;
    g_autofree char *location = source_locate(search->places, run, path);
    const char *rival = location ? find_rival(search, path, location) : NULL;
    if (!rival)
        return g_steal_pointer(&location);
    if (source_paths_agree(rival, location) == source_paths_agree(path, location)) {
        run_note(run, NOTE_AMBIGUOUS_SOURCE,
                 "%s is ambiguous: it could be %s or %s. Say which with --path-map OLD=NEW.", location, path,
                 rival);
    }
    return NULL;
}

static void read_source(void *files, guint index)
{
    HotFile *file = (HotFile *)files + index;
    file->text = source_text_read(file->location);
}

static void keep_lines(Dataset *dataset, const HotFile *file)
{
    const char *path = file->path;
    const SourceText *text = file->text;
    Item *const *items = file->items;
    const guint count = file->item_count;
    if (!text || run_source_changed(dataset->run, path, text))
        return;
    /* The time of a copy says nothing. */
    const bool is_where_compiled = strcmp(text->location, path) == 0;
    if (is_where_compiled && !dictionary_get(dataset->run->sources, path))
        note_if_newer_than_program(dataset->run, path);
    for (guint i = 0; i < count; i++) {
        if (source_lines_differ(items[i]->text, source_text_line(text, items[i]->key.line)))
            return; /* a listing brought the text that ran, and the file differs from that */
    }
    run_record_source(dataset->run, path, text);
    for (guint i = 0; i < count; i++) {
        Item *item = items[i];
        const char *line = source_text_line(text, item->key.line);
        if (!item->text)
            item->text = catalog_keep(dataset->catalog, line);
        if (!line && item->key.line) {
            run_note(dataset->run, NOTE_SHORT_SOURCE,
                     "%s has no line %u, so it is not the source that was compiled.", text->location,
                     item->key.line);
        }
    }
}

static void keep_lines_of_files(SourceSearch *search, HotFile *files, guint count)
{
    for (guint i = 0; i < count; i++)
        files[i].location = locate_source(search, files[i].path);
    parallel_each(count, read_source, files);
    for (guint i = 0; i < count; i++) {
        keep_lines(search->dataset, &files[i]);
        g_clear_pointer(&files[i].location, g_free);
        g_clear_pointer(&files[i].text, source_text_destroy);
    }
}

static int compare_files(gconstpointer left, gconstpointer right, gpointer catalog)
{
    const Item *a = *(Item *const *)left;
    const Item *b = *(Item *const *)right;
    return strcmp(catalog_text(catalog, a->key.file), catalog_text(catalog, b->key.file));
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

/* Of items that are sorted by file. */
static GArray *group_by_file(const Catalog *catalog, const GPtrArray *sorted)
{
    GArray *files = g_array_new(FALSE, FALSE, sizeof(HotFile));
    Item *const *items = (Item *const *)sorted->pdata;
    guint first = 0;
    while (first < sorted->len) {
        guint end = first + 1;
        while (end < sorted->len && items[end]->key.file == items[first]->key.file)
            end++;
        const HotFile file = {.path = catalog_text(catalog, items[first]->key.file),
                              .items = items + first,
                              .item_count = end - first};
        g_array_append_val(files, file);
        first = end;
    }
    return files;
}

void keep_hot_sources(Dataset *dataset, const SourcePlaces *places)
{
    g_autoptr(GPtrArray) hottest = g_ptr_array_new();
    for (guint number = 0; number < dataset_counter_count(dataset); number++) {
        const Dataset *counter = dataset_at(dataset, number);
        if (counter->summaries[KIND_LINE])
            add_hottest(counter, KIND_LINE, SLOT_SELF, hottest);
        if (counter->summaries[KIND_OWN_LINE])
            add_hottest(counter, KIND_OWN_LINE, SLOT_SELF, hottest);
    }
    add_hottest(dataset, KIND_LINE_COUNT, SLOT_CALLS, hottest);
    if (dataset->summaries[KIND_COMM_SITE])
        add_hottest(dataset, KIND_COMM_SITE, SLOT_COMM_TOTAL, hottest);
    g_ptr_array_sort_with_data(hottest, compare_files, dataset->catalog);

    SourceSearch search = {.dataset = dataset, .places = places};
    g_autoptr(GArray) files = group_by_file(dataset->catalog, hottest);
    for (guint first = 0; first < files->len; first += FILES_AT_ONCE) {
        const guint count = MIN(FILES_AT_ONCE, files->len - first);
        keep_lines_of_files(&search, &g_array_index(files, HotFile, first), count);
    }
    source_index_destroy(search.index);
}
