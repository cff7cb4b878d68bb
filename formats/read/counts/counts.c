#include "formats/read/counts/counts.h"

#include "lib/source/path.h"

#include <string.h>

/* A source that the unit has counts for. Its rows are found without the catalog's index, which would take
 * most of the time for a large tracefile. */
typedef struct {
    const char *path;
    const char *format;
    Id file;
    size_t first_row; /* its first section's rows lie together, in order */
    size_t rows;
    GHashTable *later_rows; /* line to row index + 1, for lines that only later sections have */
} Source;

typedef struct {
    GHashTable *by_path;      /* owns the sources */
    GHashTable *by_stem;      /* to an array of sources */
    GHashTable *fingerprints; /* to the file that had it */
} Memory;

static void source_destroy(void *data)
{
    Source *source = data;
    g_clear_pointer(&source->later_rows, g_hash_table_unref);
    g_free(source);
}

static void memory_destroy(void *data)
{
    Memory *memory = data;
    g_hash_table_unref(memory->by_path);
    g_hash_table_unref(memory->by_stem);
    g_hash_table_unref(memory->fingerprints);
    g_free(memory);
}

static Memory *memory_of(Reading *reading)
{
    if (!reading->unit_state) {
        const Memory memory = {
            g_hash_table_new_full(g_str_hash, g_str_equal, NULL, source_destroy),
            g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_ptr_array_unref),
            g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, g_free)};
        reading->unit_state = g_memdup2(&memory, sizeof memory);
        reading->destroy_unit_state = memory_destroy;
    }
    return reading->unit_state;
}

typedef struct {
    char *path;
    GArray *lines;
    GArray *routines;
} HeldSection;

static void held_section_clear(void *data)
{
    HeldSection *held = data;
    g_free(held->path);
    g_array_unref(held->lines);
    g_array_unref(held->routines);
}

Section section_make(Reading *reading, const char *format, Repeats repeats)
{
    reading_peer(reading, NO_RANK);
    GArray *held = g_array_new(FALSE, FALSE, sizeof(HeldSection));
    g_array_set_clear_func(held, held_section_clear);
    return (Section){.reading = reading,
                     .held = held,
                     .format = format,
                     .repeats = repeats,
                     .lines = g_array_new(FALSE, FALSE, sizeof(CountedLine)),
                     .routines = g_array_new(FALSE, FALSE, sizeof(CountedRoutine)),
                     .names = g_string_chunk_new(4096)};
}

void section_clear(Section *section)
{
    g_free(section->path);
    g_array_unref(section->lines);
    g_array_unref(section->routines);
    g_array_unref(section->held);
    g_string_chunk_free(section->names);
}

/* NULL unless there is such a file beside the one being read. */
static char *find_beside(const Input *input, const char *path)
{
    g_autofree char *folder = g_path_get_dirname(input->path);
    g_autofree char *joined = g_build_filename(folder, path, NULL);
    return g_file_test(joined, G_FILE_TEST_IS_REGULAR) ? g_canonicalize_filename(joined, NULL) : NULL;
}

void section_begin(Section *section, const char *path, const char *folder)
{
    section_end(section);
    while (g_str_has_prefix(path, "./"))
        path += 2;
    if (g_path_is_absolute(path)) {
        section->path = g_canonicalize_filename(path, "/");
    } else if (folder && g_path_is_absolute(folder)) {
        section->path = g_canonicalize_filename(path, folder);
    } else {
        section->path = find_beside(section->reading->input, path);
    }
    if (!section->path)
        section->path = g_strdup(path);
}

void section_begin_unnamed(Section *section, const char *suffix, unsigned part)
{
    static const char *const endings[] = {"f", "F", "f90", "F90", "f95", "for", "c", "cc", "C", "cpp", "cxx"};
    const Input *input = section->reading->input;
    g_autoptr(GString) name = g_string_new(strcmp(input->path, "-") == 0 ? "stdin" : input_name(input));
    if (g_str_has_suffix(name->str, ".gz"))
        g_string_truncate(name, name->len - strlen(".gz"));
    if (g_str_has_suffix(name->str, suffix))
        g_string_truncate(name, name->len - strlen(suffix));
    if (part > 1) {
        g_string_append_printf(name, "#%u", part);
        reading_note_once(
            section->reading, "joined listings",
            "listings do not name their sources, so this one is called %s; name it with --path-map",
            name->str);
    }
    for (size_t i = 0; i < G_N_ELEMENTS(endings) && !strchr(name->str, '.'); i++) {
        g_autofree char *guess = g_strconcat(name->str, ".", endings[i], NULL);
        g_autofree char *found = find_beside(input, guess);
        if (found)
            g_string_assign(name, guess);
    }
    section_begin(section, name->str, NULL);
}

bool section_add_line(Section *section, int64_t line, Count count, const char *text, GError **error)
{
    if (line > UINT32_MAX) {
        return reading_fail(section->reading, error,
                            "no source has a line %" G_GINT64_FORMAT "; the file is damaged", line);
    }
    if (line < 1) {
        reading_note_once(section->reading, "line 0", "counts for lines below 1 were skipped");
        return true;
    }
    const CountedLine counted = {(uint32_t)line, 0, count, catalog_keep(section->reading->catalog, text)};
    g_array_append_val(section->lines, counted);
    return true;
}

static uint32_t line_or_unknown(int64_t line)
{
    return line > 0 && line <= UINT32_MAX ? (uint32_t)line : 0;
}

void section_add_routine(Section *section, const char *name, int64_t line, int64_t end_line, Count calls)
{
    const CountedRoutine routine = {g_string_chunk_insert(section->names, name), line_or_unknown(line),
                                    line_or_unknown(end_line), calls};
    if (*name)
        g_array_append_val(section->routines, routine);
}

static int compare_lines(gconstpointer left, gconstpointer right)
{
    const CountedLine *a = left, *b = right;
    return COMPARE(a->line, b->line);
}

/* The sort is stable. */
static void sort_lines(GArray *lines)
{
    for (guint i = 1; i < lines->len; i++) {
        if (g_array_index(lines, CountedLine, i).line <= g_array_index(lines, CountedLine, i - 1).line) {
            g_array_sort(lines, compare_lines);
            return;
        }
    }
}

static void add_count(Reading *reading, Count *sum, Count term)
{
    sum->approximate |= term.approximate;
    if (!figure_add(&sum->value, term.value))
        *sum = count_of_real(reading, 0x1p63);
}

static CountedLine largest_block(Catalog *catalog, const CountedLine *blocks, guint count)
{
    CountedLine line = blocks[0];
    g_autoptr(GString) listed = g_string_new(NULL);
    for (guint i = 0; i < count; i++) {
        line.count.value = MAX(line.count.value, blocks[i].count.value);
        g_string_append_printf(listed, "%s%" G_GINT64_FORMAT, i ? " " : "", blocks[i].count.value);
    }
    line.blocks = catalog_add_text(catalog, listed->str);
    return line;
}

/* Leaves each line once, in order. */
static void settle_repeats(Section *section)
{
    sort_lines(section->lines);
    CountedLine *lines = (CountedLine *)section->lines->data;
    guint kept = 0;
    for (guint first = 0, end = 0; first < section->lines->len; first = end) {
        CountedLine line = lines[first];
        for (end = first + 1; end < section->lines->len && lines[end].line == line.line; end++) {
            if (section->repeats == REPEATS_ADD)
                add_count(section->reading, &line.count, lines[end].count);
        }
        if (section->repeats == REPEATS_ARE_BLOCKS && end - first > 1)
            line = largest_block(section->reading->catalog, lines + first, end - first);
        lines[kept++] = line;
    }
    g_array_set_size(section->lines, kept);
}

static Item *item_of_row(const Peer *peer, const Row *row)
{
    return catalog_item(peer->catalog, KIND_LINE_COUNT, row->item);
}

static Row *find_row(const Peer *peer, const Source *source, uint32_t line)
{
    Row *rows = peer->rows[KIND_LINE_COUNT].rows;
    for (size_t low = source->first_row, high = low + source->rows; low < high;) {
        const size_t middle = low + (high - low) / 2;
        const uint32_t found = item_of_row(peer, &rows[middle])->key.line;
        if (found == line)
            return &rows[middle];
        if (found < line) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    const size_t later =
        source->later_rows ? GPOINTER_TO_SIZE(g_hash_table_lookup(source->later_rows, GUINT_TO_POINTER(line)))
                           : 0;
    return later ? &rows[later - 1] : NULL;
}

static Row *append_row(Peer *peer, Source *source, const CountedLine *line)
{
    Rows *rows = &peer->rows[KIND_LINE_COUNT];
    const Id id = catalog_last_item(peer->catalog, KIND_LINE_COUNT) + 1;
    catalog_resize_items(peer->catalog, KIND_LINE_COUNT, id);
    rows_add(rows, id, 0);
    if (source->rows) {
        if (!source->later_rows)
            source->later_rows = g_hash_table_new(NULL, NULL);
        g_hash_table_insert(source->later_rows, GUINT_TO_POINTER(line->line), GSIZE_TO_POINTER(rows->count));
    }
    return &rows->rows[rows->count - 1];
}

/* Walks down a source beside its routines, which are in order of their first lines. */
typedef struct {
    const GPtrArray *routines;
    guint next;
    GPtrArray *open; /* those that have begun, innermost last */
} RoutineWalk;

/* A routine whose end is not recorded lasts until the next, unless it is a lambda within another. */
static bool has_ended(const Routine *routine, uint32_t line)
{
    return routine->end_line ? routine->end_line < line
                             : routine->line < line && strstr(routine->name, "{lambda");
}

static Id routine_at(RoutineWalk *walk, uint32_t line)
{
    GPtrArray *open = walk->open;
    while (walk->next < walk->routines->len &&
           ((const Routine *)walk->routines->pdata[walk->next])->line <= line)
        g_ptr_array_add(open, walk->routines->pdata[walk->next++]);
    while (open->len && has_ended(open->pdata[open->len - 1], line))
        g_ptr_array_remove_index(open, open->len - 1);
    return open->len ? ((const Routine *)open->pdata[open->len - 1])->id : NO_ID;
}

/* A template's instances may come in several sections, in any order. */
static Id owner_among(const Catalog *catalog, Id earlier, Id later)
{
    if (!earlier || !later || earlier == later)
        return earlier ? earlier : later;
    const Routine *a = catalog_routine(catalog, earlier), *b = catalog_routine(catalog, later);
    return a->line == b->line && routine_compare(b, a) < 0 ? later : earlier;
}

static void add_lines(Section *section, Peer *peer, Source *source, const GPtrArray *routines)
{
    g_autoptr(GPtrArray) open = g_ptr_array_new();
    RoutineWalk walk = {routines, 0, open};
    if (!source->rows)
        source->first_row = peer->rows[KIND_LINE_COUNT].count;
    section->fingerprint += g_str_hash(source->path);
    for (guint i = 0; i < section->lines->len; i++) {
        const CountedLine *line = &g_array_index(section->lines, CountedLine, i);
        Row *known = find_row(peer, source, line->line);
        Row *row = known ? known : append_row(peer, source, line);
        Count sum = {row->figures[SLOT_CALLS], false};
        add_count(section->reading, &sum, line->count);
        row->figures[SLOT_CALLS] = sum.value;
        Item *item = item_of_row(peer, row);
        item->key =
            (ItemKey){.routine = owner_among(peer->catalog, item->key.routine, routine_at(&walk, line->line)),
                      .file = source->file,
                      .line = line->line,
                      .label = known ? NO_ID : line->blocks};
        item->flags |= sum.approximate ? ITEM_APPROXIMATE : 0;
        item->text = item->text ? item->text : line->text;
        section->fingerprint = (section->fingerprint * 0x100000001b3U + line->line) * 0x100000001b3U +
                               (uint64_t)line->count.value;
    }
    if (!source->rows)
        source->rows = section->lines->len;
}

/* The files do not say which routines are static, so namesakes are told apart as they turn up. */
static Routine *routine_in(Reading *reading, const char *name, const char *path)
{
    Routine *routine = catalog_routine(reading->catalog, reading->resolver->routine(reading->resolver, name));
    const char *const scopes[] = {source_name(path), path};
    for (size_t i = 0; i < G_N_ELEMENTS(scopes) && routine->file && strcmp(routine->file, path) != 0; i++) {
        const Routine local = {.symbol = routine->symbol, .name = routine->name, .scope = scopes[i]};
        routine = catalog_routine(reading->catalog, catalog_add_routine(reading->catalog, &local));
    }
    return routine;
}

/* Of routines that begin on one line, the first by name comes last, and so owns the line. */
static int compare_beginnings(gconstpointer left, gconstpointer right)
{
    const Routine *a = *(const Routine *const *)left, *b = *(const Routine *const *)right;
    return a->line != b->line ? COMPARE(a->line, b->line) : routine_compare(b, a);
}

/* gfortran makes up a `main`, and places it within the main program. */
static bool is_made_up(const Section *section, const CountedRoutine *routine)
{
    for (guint i = 0; strcmp(routine->name, "main") == 0 && i < section->routines->len; i++) {
        if (strcmp(g_array_index(section->routines, CountedRoutine, i).name, "MAIN__") == 0)
            return true;
    }
    return false;
}

/* Gives those whose place is known, in order. */
static GPtrArray *add_routines(const Section *section, Peer *peer, const Source *source)
{
    GPtrArray *placed = g_ptr_array_new();
    for (guint i = 0; i < section->routines->len; i++) {
        const CountedRoutine *counted = &g_array_index(section->routines, CountedRoutine, i);
        Routine *routine = routine_in(section->reading, counted->name, source->path);
        routine->file = source->path;
        routine->line = routine->line ? routine->line : counted->line;
        routine->end_line = MAX(routine->end_line, counted->end_line);
        if (counted->line && !is_made_up(section, counted))
            g_ptr_array_add(placed, routine);
        if (!figure_known(counted->calls.value))
            continue;
        const Id item = catalog_add_item(peer->catalog, KIND_ROUTINE, (ItemKey){.routine = routine->id});
        rows_add(&peer->rows[KIND_ROUTINE], item, 0)[SLOT_CALLS] = counted->calls.value;
        if (counted->calls.approximate)
            catalog_item(peer->catalog, KIND_ROUTINE, item)->flags |= ITEM_APPROXIMATE;
    }
    g_ptr_array_sort(placed, compare_beginnings);
    return placed;
}

static GPtrArray *namesakes_of(Memory *memory, const char *path)
{
    g_autofree char *stem = source_stem(path);
    GPtrArray *sources = g_hash_table_lookup(memory->by_stem, stem);
    if (!sources)
        g_hash_table_insert(memory->by_stem, g_steal_pointer(&stem), sources = g_ptr_array_new());
    return sources;
}

/* A build folder often holds the same counts as a listing and as a tracefile; adding both would double them.
 */
static bool known_from_other_format(const Section *section, Memory *memory)
{
    const GPtrArray *sources = namesakes_of(memory, section->path);
    for (guint i = 0; i < sources->len; i++) {
        const Source *source = sources->pdata[i];
        if (strcmp(source->format, section->format) == 0 || !source_path_ends(source->path, section->path))
            continue;
        reading_note_once(
            section->reading, "counts in two formats",
            "%s has counts in %s format already, so those in %s format were left out. Sources with "
            "counts in two formats are read from the first only",
            source->path, source->format, section->format);
        return true;
    }
    return false;
}

static bool text_differs(const Section *section, const Peer *peer, const Source *source)
{
    for (guint i = 0; i < section->lines->len; i++) {
        const CountedLine *line = &g_array_index(section->lines, CountedLine, i);
        const Row *row = line->text ? find_row(peer, source, line->line) : NULL;
        const char *known = row ? item_of_row(peer, row)->text : NULL;
        if (known && strcmp(known, line->text) != 0)
            return true;
    }
    return false;
}

static Source *source_of(Section *section, Memory *memory, const Peer *peer)
{
    Source *source = g_hash_table_lookup(memory->by_path, section->path);
    if (source && text_differs(section, peer, source)) {
        if (g_path_is_absolute(section->path)) {
            reading_note_once(section->reading, "two versions",
                              "another listing shows other text for %s; their counts were added all the same",
                              section->path);
            return source;
        }
        /* Two folders each have a source of this name. */
        g_autofree char *folder = g_path_get_dirname(section->reading->input->path);
        g_autofree char *relative = section->path;
        section->path = g_build_filename(folder, relative, NULL);
        source = g_hash_table_lookup(memory->by_path, section->path);
    }
    if (source)
        return source;
    source = g_new0(Source, 1);
    source->file = catalog_add_text(peer->catalog, section->path);
    source->path = catalog_text(peer->catalog, source->file);
    source->format = section->format;
    g_hash_table_insert(memory->by_path, (char *)source->path, source);
    g_ptr_array_add(namesakes_of(memory, source->path), source);
    return source;
}

static void add_section(Section *section)
{
    Memory *memory = memory_of(section->reading);
    if (known_from_other_format(section, memory))
        return;
    Peer *peer = reading_peer(section->reading, NO_RANK);
    settle_repeats(section);
    Source *source = source_of(section, memory, peer);
    g_autoptr(GPtrArray) routines = add_routines(section, peer, source);
    add_lines(section, peer, source, routines);
}

/* An import that skips bad files does not hand peers over early, and must get nothing from such a file. */
void section_end(Section *section)
{
    const bool filled = section->path && (section->lines->len || section->routines->len);
    if (filled && !section->reading->may_be_skipped) {
        add_section(section);
        g_string_chunk_clear(section->names);
    } else if (filled) {
        const HeldSection held = {g_strdup(section->path), g_array_copy(section->lines),
                                  g_array_copy(section->routines)};
        g_array_append_val(section->held, held);
    }
    g_clear_pointer(&section->path, g_free);
    g_array_set_size(section->lines, 0);
    g_array_set_size(section->routines, 0);
}

static void add_held_sections(Section *section)
{
    for (guint i = 0; i < section->held->len; i++) {
        HeldSection *held = &g_array_index(section->held, HeldSection, i);
        Section part = *section;
        part.path = g_steal_pointer(&held->path);
        part.lines = held->lines;
        part.routines = held->routines;
        add_section(&part);
        held->path = part.path;
        section->fingerprint = part.fingerprint;
    }
}

void section_end_file(Section *section)
{
    section_end(section);
    add_held_sections(section);
    Reading *reading = section->reading;
    GHashTable *seen = memory_of(reading)->fingerprints;
    const char *twin = g_hash_table_lookup(seen, &section->fingerprint);
    if (!twin) {
        g_hash_table_insert(seen, g_memdup2(&section->fingerprint, sizeof(uint64_t)),
                            g_strdup(reading->input->path));
    } else if (section->fingerprint && !dictionary_get(reading->run->notes, "same counts")) {
        run_note(reading->run, "same counts",
                 "%s holds the same counts as %s, and they were added; if it is a copy, import only one",
                 reading->input->path, twin);
    }
}
