/* lcov's tracefiles, which gcovr, fastcov and llvm-cov export write too. */
#include "formats/read/counts/counts.h"
#include "formats/scan.h"
#include "lib/util/digits.h"

#include <string.h>

static Confidence probe_opening(const Input *opening)
{
    g_auto(Lines) lines = lines_start(opening);
    const char *line = lines_next_filled(&lines);
    while (line && *line == '#')
        line = lines_next_filled(&lines);
    return confidence_if(line &&
                             (scan_word(&line, "TN:") || scan_word(&line, "SF:") || scan_word(&line, "KF:")),
                         CONFIDENCE_CERTAIN);
}

static Confidence probe_whole(const Input *input)
{
    return confidence_if(input_contains(input, "\nSF:") && input_contains(input, "\nend_of_record"),
                         CONFIDENCE_LIKELY);
}

/* Since lcov 2.2, FNL gives an index its lines, and FNA gives it names and calls, in either order. */
typedef struct {
    int64_t index;
    int64_t line;
    int64_t end_line;
} Extent;

typedef struct {
    int64_t index;
    guint routine; /* in the section */
} Alias;

typedef struct {
    Section section;
    GHashTable *extents; /* a set of Extent, by index */
    GArray *aliases;
} Tracefile;

static void tracefile_clear(Tracefile *file)
{
    section_clear(&file->section);
    g_hash_table_unref(file->extents);
    g_array_unref(file->aliases);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Tracefile, tracefile_clear)

static bool expected(const Tracefile *file, const char *form, GError **error)
{
    const Reading *reading = file->section.reading;
    return reading_fail(reading, error, "expected %s; the file is %s, so make or copy it again", form,
                        reading->lines.ended ? "damaged" : "cut short");
}

/* A number and the comma after it. */
static bool scan_field(const char **cursor, int64_t *value)
{
    const char *at = *cursor;
    int64_t scanned = 0;
    if (!scan_signed(&at, &scanned) || *at != ',')
        return false;
    *value = scanned;
    *cursor = at + 1;
    return true;
}

static bool read_count(Tracefile *file, const char *at, GError **error)
{
    int64_t line = 0;
    Count count = {0, false};
    const char *plain = take_digits(at, &line); /* nearly every record is just two numbers */
    plain = plain && *plain == ',' ? take_digits(plain + 1, &count.value) : NULL;
    if (plain && !*plain)
        return section_add_line(&file->section, line, count, NULL, error);
    if (!scan_field(&at, &line) || !scan_executions(file->section.reading, &at, &count) ||
        (*at && *at != ','))
        return expected(file, "DA:LINE,COUNT", error);
    return section_add_line(&file->section, line, count, NULL, error);
}

static bool read_place(Tracefile *file, const char *at, GError **error)
{
    int64_t line = 0, end_line = 0;
    if (!scan_field(&at, &line))
        return expected(file, "FN:LINE,NAME", error);
    scan_field(&at, &end_line);
    section_add_routine(&file->section, at, line, end_line, (Count){FIGURE_UNKNOWN, false});
    return true;
}

static bool read_calls(Tracefile *file, const char *at, const char *form, GError **error)
{
    Count calls;
    if (!scan_executions(file->section.reading, &at, &calls) || *at != ',' || !at[1])
        return expected(file, form, error);
    section_add_routine(&file->section, at + 1, 0, 0, calls);
    return true;
}

static bool read_extent(Tracefile *file, const char *at, GError **error)
{
    Extent extent = {0};
    if (!scan_field(&at, &extent.index) || !scan_signed(&at, &extent.line) ||
        (scan_word(&at, ",") && !scan_signed(&at, &extent.end_line)))
        return expected(file, "FNL:INDEX,LINE", error);
    g_hash_table_add(file->extents, g_memdup2(&extent, sizeof extent));
    return true;
}

static bool read_alias(Tracefile *file, const char *at, GError **error)
{
    Alias alias = {.routine = file->section.routines->len};
    if (!scan_field(&at, &alias.index))
        return expected(file, "FNA:INDEX,COUNT,NAME", error);
    g_array_append_val(file->aliases, alias);
    return read_calls(file, at, "FNA:INDEX,COUNT,NAME", error);
}

static void end_record(Tracefile *file)
{
    for (guint i = 0; i < file->aliases->len; i++) {
        const Alias *alias = &g_array_index(file->aliases, Alias, i);
        const Extent *extent = g_hash_table_lookup(file->extents, &alias->index);
        const char *name = g_array_index(file->section.routines, CountedRoutine, alias->routine).name;
        if (extent) {
            section_add_routine(&file->section, name, extent->line, extent->end_line,
                                (Count){FIGURE_UNKNOWN, false});
        }
    }
    g_array_set_size(file->aliases, 0);
    g_hash_table_remove_all(file->extents);
    section_end(&file->section);
}

static bool read_in_record(Tracefile *file, const char *line, GError **error)
{
    if (line[0] == 'D' && line[1] == 'A' && line[2] == ':')
        return read_count(file, line + 3, error);
    if (scan_word(&line, "FN:"))
        return read_place(file, line, error);
    if (scan_word(&line, "FNDA:"))
        return read_calls(file, line, "FNDA:COUNT,NAME", error);
    if (scan_word(&line, "FNL:"))
        return read_extent(file, line, error);
    if (scan_word(&line, "FNA:"))
        return read_alias(file, line, error);
    if (scan_word(&line, "SF:") || scan_word(&line, "KF:"))
        return expected(file, "end_of_record before the next source", error);
    if (strcmp(line, "end_of_record") == 0) {
        end_record(file);
        return true;
    }
    const char *tag_end = line;
    while (g_ascii_isalnum(*tag_end) || *tag_end == '_')
        tag_end++;
    return *line == '#' || (tag_end > line && *tag_end == ':') || expected(file, "TAG:FIELDS", error);
}

static bool read_between_records(Tracefile *file, const char *line, GError **error)
{
    if (scan_word(&line, "SF:") || scan_word(&line, "KF:")) {
        section_begin(&file->section, line, NULL);
    } else if (g_str_has_prefix(line, "DA:") || g_str_has_prefix(line, "FNDA:") ||
               (!file->section.reading->lines.ended && *line != '#' && strcmp(line, "end_of_record") != 0)) {
        return expected(file, "SF:PATH", error);
    }
    return true;
}

static bool read_tracefile(Reading *reading, GError **error)
{
    g_auto(Tracefile) file = {section_make(reading, "lcov", REPEATS_ADD),
                              g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL),
                              g_array_new(FALSE, FALSE, sizeof(Alias))};
    for (const char *line; (line = lines_next_filled(&reading->lines));) {
        if (!(file.section.path ? read_in_record : read_between_records)(&file, skip_blanks(line), error))
            return false;
    }
    if (file.section.path) {
        return reading_fail(
            reading, error,
            "the file is cut short: the counts of %s have no end_of_record. Make or copy it again",
            file.section.path);
    }
    section_end_file(&file.section);
    return true;
}

const Format lcov_format = {
    .name = "lcov",
    .description = "lcov tracefiles (x.info)",
    LINE_COUNT_FORMAT_FIELDS,
    .probe_opening = probe_opening,
    .probe_whole = probe_whole,
    .read = read_tracefile,
};
