#include "formats/read/counts/counts_file.h"

#include "formats/read/counts/counted_sources.h"

#include <inttypes.h>
#include <string.h>

#define NOTE_SAME_COUNTS "same counts"

CountsFile counts_file_start(Reading *reading, const char *format, Repeats repeats)
{
    enum { NAME_CHUNK_BYTES = 4096 };
    reading_peer(reading, NO_RANK); /* even without counts, so that the notes on why reach the run */
    CountsFile file = {
        .reading = reading,
        .format = format,
        .repeats = repeats,
        .routine_names = g_string_chunk_new(NAME_CHUNK_BYTES),
        .held = g_array_new(FALSE, FALSE, sizeof(Section)),
    };
    section_init(&file.section);
    g_array_set_clear_func(file.held, (GDestroyNotify)section_clear);
    return file;
}

void counts_file_clear(CountsFile *file)
{
    section_clear(&file->section);
    g_array_unref(file->held);
    g_string_chunk_free(file->routine_names);
}

/* NULL unless there is such a file beside the one being read. */
static char *find_beside(const Input *input, const char *path)
{
    g_autofree char *folder = g_path_get_dirname(input->path);
    g_autofree char *joined = g_build_filename(folder, path, NULL);
    return g_file_test(joined, G_FILE_TEST_IS_REGULAR) ? g_canonicalize_filename(joined, NULL) : NULL;
}

static char *complete_path(const Input *input, const char *path, const char *folder)
{
    while (g_str_has_prefix(path, "./"))
        path += strlen("./");
    if (g_path_is_absolute(path))
        return g_canonicalize_filename(path, "/");
    if (folder && g_path_is_absolute(folder))
        return g_canonicalize_filename(path, folder);
    char *found = find_beside(input, path);
    return found ? found : g_strdup(path);
}

void counts_begin_section(CountsFile *file, const char *path, const char *folder)
{
    counts_end_section(file);
    file->section.path = complete_path(file->reading->input, path, folder);
}

/* In either case of letters, or a file called x.TCOV would be taken for its own source. */
static void remove_suffix(GString *name, const char *suffix)
{
    const size_t length = strlen(suffix);
    if (name->len >= length && g_ascii_strcasecmp(name->str + name->len - length, suffix) == 0)
        g_string_truncate(name, name->len - length);
}

/* Gives a bare name the suffix of a source that lies beside the file, if there is one. */
static void guess_source_suffix(const Input *input, GString *name)
{
    static const char *const suffixes[] = {"f", "F",  "f90", "F90", "f95", "for",
                                           "c", "cc", "C",   "cpp", "cxx"};
    for (size_t i = 0; i < G_N_ELEMENTS(suffixes); i++) {
        g_autofree char *guess = g_strconcat(name->str, ".", suffixes[i], NULL);
        g_autofree char *found = find_beside(input, guess);
        if (found) {
            g_string_assign(name, guess);
            return;
        }
    }
}

void counts_begin_unnamed_section(CountsFile *file, const char *suffix, unsigned part)
{
    const Input *input = file->reading->input;
    g_autoptr(GString) name = g_string_new(strcmp(input->path, "-") == 0 ? "stdin" : input_name(input));
    remove_suffix(name, ".gz");
    remove_suffix(name, suffix);
    if (part > 1) {
        g_string_append_printf(name, "#%u", part);
        reading_note_once(
            file->reading, "joined listings",
            "listings do not name their sources, so this one is called %s; name it with --path-map",
            name->str);
    }
    if (!strchr(name->str, '.'))
        guess_source_suffix(input, name);
    counts_begin_section(file, name->str, NULL);
}

bool counts_add_line(CountsFile *file, int64_t line, Count count, const char *text, GError **error)
{
    if (line > UINT32_MAX) {
        return reading_fail(file->reading, error, "no source has a line %" PRId64 "; the file is damaged",
                            line);
    }
    if (line < 1) {
        reading_note_once(file->reading, "line 0", "counts for lines below 1 were skipped");
        return true;
    }
    const CountedLine counted = {
        .line = (uint32_t)line,
        .count = count,
        .text = catalog_keep(file->reading->catalog, text),
    };
    g_array_append_val(file->section.lines, counted);
    return true;
}

static uint32_t line_or_unknown(int64_t line)
{
    return line > 0 && line <= UINT32_MAX ? (uint32_t)line : 0;
}

void counts_add_routine(CountsFile *file, const char *name, int64_t line, int64_t end_line, Count calls)
{
    if (!*name)
        return;
    const CountedRoutine routine = {
        .name = g_string_chunk_insert(file->routine_names, name),
        .line = line_or_unknown(line),
        .end_line = line_or_unknown(end_line),
        .calls = calls,
    };
    g_array_append_val(file->section.routines, routine);
}

static uint64_t add_to_fingerprint(uint64_t fingerprint, const Section *section)
{
    const uint64_t multiplier = 0x100000001b3; /* the prime of the FNV hash */
    fingerprint += g_str_hash(section->path);
    for (guint i = 0; i < section->lines->len; i++) {
        const CountedLine *line = &g_array_index(section->lines, CountedLine, i);
        fingerprint = fingerprint * multiplier + line->line;
        fingerprint = fingerprint * multiplier + (uint64_t)line->count.value;
    }
    return fingerprint;
}

static void add_section(CountsFile *file, Section *section)
{
    if (add_counted_source(file->reading, section, file->format, file->repeats))
        file->fingerprint = add_to_fingerprint(file->fingerprint, section);
}

void counts_end_section(CountsFile *file)
{
    Section *section = &file->section;
    const bool has_counts = section->path && (section->lines->len > 0 || section->routines->len > 0);
    if (has_counts && file->reading->may_be_skipped) {
        /* Counts that were added to another file's could not be taken back. */
        g_array_append_val(file->held, *section);
        section_init(section);
        return;
    }
    if (has_counts) {
        add_section(file, section);
        g_string_chunk_clear(file->routine_names);
    }
    g_clear_pointer(&section->path, g_free);
    g_array_set_size(section->lines, 0);
    g_array_set_size(section->routines, 0);
}

void counts_warn_if_unended(CountsFile *file)
{
    if (!file->reading->lines.ended) {
        reading_note_once(file->reading, "unended listing",
                          "the last line has no line feed; the file may be cut short");
    }
}

void counts_end_file(CountsFile *file)
{
    counts_end_section(file);
    for (guint i = 0; i < file->held->len; i++)
        add_section(file, &g_array_index(file->held, Section, i));
    if (file->fingerprint == 0)
        return;
    Reading *reading = file->reading;
    const char *earlier = earlier_file_with_counts(reading, file->fingerprint);
    if (earlier && !dictionary_get(reading->run->notes, NOTE_SAME_COUNTS)) {
        run_note(reading->run, NOTE_SAME_COUNTS,
                 "%s holds the same counts as %s, and they were added; if it is a copy, import only one",
                 reading->input->path, earlier);
    }
}
