/* lcov's tracefiles, which gcovr, fastcov and llvm-cov export write too. A record is
 *
 *     SF:PATH                        or KF:PATH
 *     FN:LINE,[END_LINE,]NAME        a routine's place
 *     FNDA:CALLS,NAME                its calls
 *     FNL:INDEX,LINE[,END_LINE]      since lcov 2.2: a place
 *     FNA:INDEX,CALLS,NAME           and a routine that lies there, before or after it
 *     DA:LINE,COUNT[,CHECKSUM]
 *     end_of_record
 *
 * Other tags are passed over. */
#include "formats/odd_figure.h"
#include "formats/read/counts/counts_file.h"
#include "lib/util/digits.h"

#include <string.h>

#define RECORD_END "end_of_record"

static bool scan_source_tag(const char **cursor)
{
    return scan_word(cursor, "SF:") || scan_word(cursor, "KF:");
}

static Confidence probe_opening(const Input *opening)
{
    g_auto(Lines) lines = lines_start(opening);
    for (const char *line; (line = lines_next_filled(&lines));) {
        if (*line != '#')
            return confidence_if(scan_word(&line, "TN:") || scan_source_tag(&line), CONFIDENCE_CERTAIN);
    }
    return CONFIDENCE_NONE;
}

static Confidence probe_whole(const Input *input)
{
    const bool has_record = input_contains(input, "\nSF:") && input_contains(input, "\n" RECORD_END);
    return confidence_if(has_record, CONFIDENCE_LIKELY);
}

/* From FNL. */
typedef struct {
    int64_t index;
    int64_t line;
    int64_t end_line;
} IndexedPlace;

/* From FNA. */
typedef struct {
    int64_t index;
    guint routine; /* among the section's */
} IndexedRoutine;

typedef struct {
    CountsFile counts;
    GHashTable *places; /* of the open record: index to IndexedPlace */
    GArray *routines;   /* of the open record: IndexedRoutine */
} Parser;

static void parser_clear(Parser *parser)
{
    counts_file_clear(&parser->counts);
    g_hash_table_unref(parser->places);
    g_array_unref(parser->routines);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Parser, parser_clear)

static bool fail_expected(const Parser *parser, const char *form, GError **error)
{
    const Reading *reading = parser->counts.reading;
    return reading_fail(reading, error, "expected %s; the file is %s, so make or copy it again", form,
                        reading->lines.ended ? "damaged" : "cut short");
}

/* A number and the comma after it. Changes nothing if there is none. */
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

/* A quicker way for nearly every DA record: two ordinary numbers and nothing else. */
static bool parse_plain_count(const char *at, int64_t *line, Figure *count)
{
    const char *comma = take_digits(at, line);
    if (!comma || *comma != ',')
        return false;
    const char *end = take_digits(comma + 1, count);
    return end && !*end && *count < ODD_FROM;
}

static bool read_count(Parser *parser, const char *at, GError **error)
{
    int64_t line = 0;
    Count count = {0};
    if (!parse_plain_count(at, &line, &count.value)) {
        const bool has_fields =
            scan_field(&at, &line) && scan_executions(parser->counts.reading, &at, &count);
        if (!has_fields || (*at && *at != ','))
            return fail_expected(parser, "DA:LINE,COUNT", error);
    }
    return counts_add_line(&parser->counts, line, count, NULL, error);
}

static bool read_place(Parser *parser, const char *at, GError **error)
{
    int64_t line = 0;
    if (!scan_field(&at, &line))
        return fail_expected(parser, "FN:LINE,NAME", error);
    int64_t end_line = 0;
    scan_field(&at, &end_line);
    counts_add_routine(&parser->counts, at, line, end_line, COUNT_UNKNOWN);
    return true;
}

/* Takes CALLS,NAME. */
static bool read_calls(Parser *parser, const char *at, const char *form, GError **error)
{
    Count calls;
    if (!scan_executions(parser->counts.reading, &at, &calls) || *at != ',')
        return fail_expected(parser, form, error);
    const char *name = at + 1;
    if (!*name)
        return fail_expected(parser, form, error);
    counts_add_routine(&parser->counts, name, 0, 0, calls);
    return true;
}

static bool read_indexed_place(Parser *parser, const char *at, GError **error)
{
    const char *form = "FNL:INDEX,LINE";
    IndexedPlace place = {0};
    if (!scan_field(&at, &place.index) || !scan_signed(&at, &place.line))
        return fail_expected(parser, form, error);
    if (scan_word(&at, ",") && !scan_signed(&at, &place.end_line))
        return fail_expected(parser, form, error);
    IndexedPlace *kept = g_memdup2(&place, sizeof place);
    g_hash_table_replace(parser->places, &kept->index, kept);
    return true;
}

static bool read_indexed_routine(Parser *parser, const char *at, GError **error)
{
    const char *form = "FNA:INDEX,COUNT,NAME";
    IndexedRoutine routine = {.routine = parser->counts.section.routines->len};
    if (!scan_field(&at, &routine.index))
        return fail_expected(parser, form, error);
    g_array_append_val(parser->routines, routine);
    return read_calls(parser, at, form, error);
}

static void end_record(Parser *parser)
{
    CountsFile *counts = &parser->counts;
    for (guint i = 0; i < parser->routines->len; i++) {
        const IndexedRoutine *routine = &g_array_index(parser->routines, IndexedRoutine, i);
        const IndexedPlace *place = g_hash_table_lookup(parser->places, &routine->index);
        const char *name = g_array_index(counts->section.routines, CountedRoutine, routine->routine).name;
        if (place)
            counts_add_routine(counts, name, place->line, place->end_line, COUNT_UNKNOWN);
    }
    g_array_set_size(parser->routines, 0);
    g_hash_table_remove_all(parser->places);
    counts_end_section(counts);
}

static bool has_tag(const char *line)
{
    const char *end = line;
    while (g_ascii_isalnum(*end) || *end == '_')
        end++;
    return end > line && *end == ':';
}

static bool read_in_record(Parser *parser, const char *line, GError **error)
{
    /* Most lines are these, and this test is compiled inline. */
    if (strncmp(line, "DA:", strlen("DA:")) == 0)
        return read_count(parser, line + strlen("DA:"), error);
    if (scan_word(&line, "FN:"))
        return read_place(parser, line, error);
    if (scan_word(&line, "FNDA:"))
        return read_calls(parser, line, "FNDA:COUNT,NAME", error);
    if (scan_word(&line, "FNL:"))
        return read_indexed_place(parser, line, error);
    if (scan_word(&line, "FNA:"))
        return read_indexed_routine(parser, line, error);
    if (scan_source_tag(&line))
        return fail_expected(parser, RECORD_END " before the next source", error);
    if (strcmp(line, RECORD_END) == 0) {
        end_record(parser);
        return true;
    }
    if (*line != '#' && !has_tag(line))
        return fail_expected(parser, "TAG:FIELDS", error);
    return true;
}

static bool read_between_records(Parser *parser, const char *line, GError **error)
{
    if (scan_source_tag(&line)) {
        counts_begin_section(&parser->counts, line, NULL);
        return true;
    }
    if (*line == '#' || strcmp(line, RECORD_END) == 0)
        return true;
    const bool has_count = g_str_has_prefix(line, "DA:") || g_str_has_prefix(line, "FNDA:");
    const bool cut_short = !parser->counts.reading->lines.ended;
    if (has_count || cut_short)
        return fail_expected(parser, "SF:PATH", error);
    return true;
}

static bool read_line(Parser *parser, const char *line, GError **error)
{
    if (counts_in_section(&parser->counts))
        return read_in_record(parser, line, error);
    return read_between_records(parser, line, error);
}

static bool read_tracefile(Reading *reading, GError **error)
{
    g_auto(Parser) parser = {
        .counts = counts_file_start(reading, "lcov", REPEATS_ADD),
        .places = g_hash_table_new_full(g_int64_hash, g_int64_equal, NULL, g_free),
        .routines = g_array_new(FALSE, FALSE, sizeof(IndexedRoutine)),
    };
    for (const char *line; (line = lines_next_filled(&reading->lines));) {
        if (!read_line(&parser, skip_blanks(line), error))
            return false;
    }
    if (counts_in_section(&parser.counts)) {
        return reading_fail(reading, error,
                            "the file is cut short: the counts of %s have no " RECORD_END
                            ". Make or copy it again",
                            parser.counts.section.path);
    }
    counts_end_file(&parser.counts);
    return true;
}

const Format lcov_format = {
    .name = "lcov",
    .description = "lcov tracefiles (x.info)",
    .usual_name = "*.info",
    .probe_opening = probe_opening,
    .probe_whole = probe_whole,
    LINE_COUNT_FORMAT_FIELDS,
    .read = read_tracefile,
};
