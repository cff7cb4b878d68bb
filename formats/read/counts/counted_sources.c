#include "formats/read/counts/counted_sources.h"

#include "formats/read/counts/counted_routines.h"
#include "lib/source/path.h"

#include <stdlib.h>
#include <string.h>

/* A source that the unit has counts for. Its rows are found without the catalog's index, which would take
 * most of the time for a large tracefile. */
typedef struct {
    const char *path;   /* the catalog's */
    Id file;            /* the same, as a text */
    const char *format; /* of the file that first had counts for it */
    size_t first_row;   /* the rows of its first section lie together, by line */
    size_t row_count;
    GHashTable *later_rows; /* line to row index, for lines that only later sections have; may be NULL */
} Source;

/* What is carried from file to file, as the reading's unit_state. */
typedef struct {
    GHashTable *by_path;              /* owns the Sources */
    GHashTable *first_spellings;      /* a path without links to the first spelling of that file */
    GHashTable *by_stem;              /* to an array of Source */
    GHashTable *files_by_fingerprint; /* to the path of the first file that had it */
} Sources;

static void source_destroy(void *data)
{
    Source *source = data;
    g_clear_pointer(&source->later_rows, g_hash_table_unref);
    g_free(source);
}

static void sources_destroy(void *data)
{
    Sources *sources = data;
    g_hash_table_unref(sources->by_path);
    g_hash_table_unref(sources->first_spellings);
    g_hash_table_unref(sources->by_stem);
    g_hash_table_unref(sources->files_by_fingerprint);
    g_free(sources);
}

static Sources *sources_of(Reading *reading)
{
    if (reading->unit_state)
        return reading->unit_state;
    Sources *sources = g_new(Sources, 1);
    *sources = (Sources){
        .by_path = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, source_destroy),
        .first_spellings = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free),
        .by_stem = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_ptr_array_unref),
        .files_by_fingerprint = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, g_free),
    };
    reading->unit_state = sources;
    reading->destroy_unit_state = sources_destroy;
    return sources;
}

static Item *item_of_row(const Peer *peer, const Row *row)
{
    return catalog_item(peer->catalog, KIND_LINE_COUNT, row->item);
}

typedef struct {
    const Peer *peer;
    uint32_t line;
} WantedLine;

static int compare_with_row(const void *key, const void *row)
{
    const WantedLine *wanted = key;
    const uint32_t line = item_of_row(wanted->peer, row)->key.line;
    return COMPARE(wanted->line, line);
}

static Row *find_row(const Peer *peer, const Source *source, uint32_t line)
{
    if (source->row_count == 0)
        return NULL;
    Row *rows = peer->rows[KIND_LINE_COUNT].rows;
    const WantedLine wanted = {.peer = peer, .line = line};
    Row *row = bsearch(&wanted, rows + source->first_row, source->row_count, sizeof *rows, compare_with_row);
    if (row || !source->later_rows)
        return row;
    gpointer index = NULL;
    if (!g_hash_table_lookup_extended(source->later_rows, GUINT_TO_POINTER(line), NULL, &index))
        return NULL;
    return &rows[GPOINTER_TO_SIZE(index)];
}

static Row *append_row(Peer *peer, Source *source, const CountedLine *line)
{
    const Id item = catalog_last_item(peer->catalog, KIND_LINE_COUNT) + 1;
    catalog_resize_items(peer->catalog, KIND_LINE_COUNT, item);
    Rows *rows = &peer->rows[KIND_LINE_COUNT];
    const size_t index = rows->count;
    rows_add(rows, item, 0);
    if (source->row_count > 0) {
        if (!source->later_rows)
            source->later_rows = g_hash_table_new(NULL, NULL);
        g_hash_table_insert(source->later_rows, GUINT_TO_POINTER(line->line), GSIZE_TO_POINTER(index));
    }
    return &rows->rows[index];
}

static void add_line(Reading *reading, Peer *peer, Source *source, const CountedLine *line, Id routine)
{
    Row *row = find_row(peer, source, line->line);
    const bool is_new = row == NULL;
    Count sum = line->count;
    if (is_new) {
        row = append_row(peer, source, line);
    } else {
        count_add(reading, &sum, (Count){.value = row->figures[SLOT_CALLS]});
    }
    row->figures[SLOT_CALLS] = sum.value;

    Item *item = item_of_row(peer, row);
    item->key = (ItemKey){
        .routine = is_new ? routine : choose_line_owner(peer->catalog, item->key.routine, routine),
        .file = source->file,
        .line = line->line,
        .label = is_new ? line->blocks : NO_ID, /* one section's blocks do not explain a sum */
    };
    if (sum.approximate)
        item->flags |= ITEM_APPROXIMATE;
    if (!item->text)
        item->text = line->text;
}

static void add_rows(Reading *reading, Peer *peer, Source *source, const Section *section)
{
    g_auto(RoutineWalk) walk = add_counted_routines(reading, peer, section, source->path);
    const size_t first_new_row = peer->rows[KIND_LINE_COUNT].count;
    for (guint i = 0; i < section->lines->len; i++) {
        const CountedLine *line = &g_array_index(section->lines, CountedLine, i);
        add_line(reading, peer, source, line, routine_walk_to(&walk, line->line));
    }
    if (source->row_count == 0) {
        source->first_row = first_new_row;
        source->row_count = section->lines->len;
    }
}

/* The sources that may be the same file under another path. */
static GPtrArray *namesakes_of(Sources *sources, const char *path)
{
    g_autofree char *stem = source_stem(path);
    GPtrArray *namesakes = g_hash_table_lookup(sources->by_stem, stem);
    if (!namesakes) {
        namesakes = g_ptr_array_new();
        g_hash_table_insert(sources->by_stem, g_steal_pointer(&stem), namesakes);
    }
    return namesakes;
}

static const Source *find_in_other_format(Sources *sources, const char *path, const char *format)
{
    const GPtrArray *namesakes = namesakes_of(sources, path);
    for (guint i = 0; i < namesakes->len; i++) {
        const Source *source = namesakes->pdata[i];
        if (strcmp(source->format, format) != 0 && source_path_ends(source->path, path))
            return source;
    }
    return NULL;
}

static bool shows_other_text(const Section *section, const Peer *peer, const Source *source)
{
    for (guint i = 0; i < section->lines->len; i++) {
        const CountedLine *line = &g_array_index(section->lines, CountedLine, i);
        if (!line->text)
            continue;
        const Row *row = find_row(peer, source, line->line);
        const char *known_text = row ? item_of_row(peer, row)->text : NULL;
        if (known_text && strcmp(known_text, line->text) != 0)
            return true;
    }
    return false;
}

/* Sections with one path and different texts are of two versions of a source or, if the path is relative, of
 * two sources in different folders. */
static void tell_from_namesake(Reading *reading, const Peer *peer, Section *section)
{
    const Source *known = g_hash_table_lookup(sources_of(reading)->by_path, section->path);
    if (!known || !shows_other_text(section, peer, known))
        return;
    if (g_path_is_absolute(section->path)) {
        reading_note_once(reading, "two versions",
                          "another listing shows other text for %s; their counts were added all the same",
                          section->path);
        return;
    }
    g_autofree char *folder = g_path_get_dirname(reading->input->path);
    g_autofree char *relative = section->path;
    section->path = g_build_filename(folder, relative, NULL);
}

/* Units may include one header through different links. */
static void use_first_spelling(Sources *sources, Section *section)
{
    if (!g_path_is_absolute(section->path) || g_hash_table_contains(sources->by_path, section->path))
        return;
    g_autofree char *real_path = realpath(section->path, NULL);
    if (!real_path)
        return;
    const char *first = g_hash_table_lookup(sources->first_spellings, real_path);
    if (first) {
        g_free(section->path);
        section->path = g_strdup(first);
    } else {
        g_hash_table_insert(sources->first_spellings, g_steal_pointer(&real_path), g_strdup(section->path));
    }
}

static Source *find_or_add_source(Sources *sources, Catalog *catalog, const char *path, const char *format)
{
    Source *source = g_hash_table_lookup(sources->by_path, path);
    if (source)
        return source;
    const Id file = catalog_add_text(catalog, path);
    source = g_new(Source, 1);
    *source = (Source){.path = catalog_text(catalog, file), .file = file, .format = format};
    g_hash_table_insert(sources->by_path, (char *)source->path, source);
    g_ptr_array_add(namesakes_of(sources, path), source);
    return source;
}

bool add_counted_source(Reading *reading, Section *section, const char *format, Repeats repeats)
{
    Sources *sources = sources_of(reading);
    use_first_spelling(sources, section);
    /* A build folder often holds the same counts as a listing and as a tracefile. Both would double them. */
    const Source *other = find_in_other_format(sources, section->path, format);
    if (other) {
        reading_note_once(reading, "counts in two formats",
                          "%s has counts in %s format already, so those in %s format were left out. Sources "
                          "with counts in two formats are read from the first only",
                          other->path, other->format, format);
        return false;
    }
    Peer *peer = reading_peer(reading, NO_RANK);
    section_merge_repeats(section, repeats, reading);
    tell_from_namesake(reading, peer, section);
    Source *source = find_or_add_source(sources, reading->catalog, section->path, format);
    add_rows(reading, peer, source, section);
    return true;
}

const char *earlier_file_with_counts(Reading *reading, uint64_t fingerprint)
{
    GHashTable *files = sources_of(reading)->files_by_fingerprint;
    const char *earlier = g_hash_table_lookup(files, &fingerprint);
    if (!earlier) {
        g_hash_table_insert(files, g_memdup2(&fingerprint, sizeof fingerprint),
                            g_strdup(reading->input->path));
    }
    return earlier;
}
