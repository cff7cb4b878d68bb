/* gcov's annotated listings, and TinyCC's, which borrow their records:
 *
 *          -:    0:Source:solve.c         line 0 is a header
 *     function dot called 12 returned 100% blocks executed 100%
 *         12:    5:double dot(int n)      COUNT:LINE:TEXT
 *          -:    6:{                      a line without code
 *      #####:    7:    abort();           one that never ran
 *         12:    5-block  0               one block of a line
 *
 * A line's first record is its total. Later ones break that down by template instance, each instance under a
 * rule of hyphens and its name. */
#include "formats/read/counts/counts_file.h"
#include "formats/scan.h"

#include <string.h>

#define HEADER_MARGIN "        -:    0:"
#define INSTANCE_RULE "------------------"
#define COLOUR_START "\033["

typedef struct {
    Count count; /* unknown on a line without code */
    Figure line;
    char *text; /* NULL for one block of a line */
} Record;

typedef struct {
    CountsFile counts;
    bool tinycc;
    bool has_text;        /* the section has a record past its header */
    bool after_rule;      /* the line before was a rule, so an instance's name may follow */
    guint first_unplaced; /* the section's routines from this one on wait for a record to give their line */
} Parser;

static void parser_clear(Parser *parser)
{
    counts_file_clear(&parser->counts);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Parser, parser_clear)

/* Of ESC [ ... m or ESC [ K at the start of the text; 0 if there is neither. */
static size_t colour_code_length(const char *text)
{
    size_t length = strlen(COLOUR_START);
    if (strncmp(text, COLOUR_START, length) != 0)
        return 0;
    length += strspn(text + length, DIGITS ";");
    return text[length] == 'm' || text[length] == 'K' ? length + 1 : 0;
}

/* gcov -k and -q put them inside the fields. */
static void strip_colours(char *line)
{
    char *to = strchr(line, COLOUR_START[0]);
    if (!to)
        return;
    const char *from = to;
    while (*from) {
        const size_t code_length = colour_code_length(from);
        if (code_length > 0) {
            from += code_length;
        } else {
            *to++ = *from++;
        }
    }
    *to = '\0';
}

/* If the next line that is not blank is a header, gives what follows its "-: 0:"; else NULL. */
static const char *next_header(Lines *lines)
{
    char *line = lines_next_filled(lines);
    if (!line)
        return NULL;
    strip_colours(line);
    const char *at = line;
    return scan_word(&at, "-:") && scan_word(&at, "0:") ? at : NULL;
}

static bool opens_as_tinycc(const Input *opening)
{
    g_auto(Lines) lines = lines_start(opening);
    const char *first = next_header(&lines);
    if (!first || !g_str_has_prefix(first, "Runs:"))
        return false;
    const char *second = next_header(&lines);
    return second && g_str_has_prefix(second, "All:");
}

static Confidence probe_tinycc(const Input *opening)
{
    return confidence_if(opens_as_tinycc(opening), CONFIDENCE_CERTAIN);
}

static Confidence probe_gcov(const Input *opening)
{
    g_auto(Lines) lines = lines_start(opening);
    return confidence_if(next_header(&lines) && !opens_as_tinycc(opening), CONFIDENCE_CERTAIN);
}

static Confidence probe_gcov_in_log(const Input *input)
{
    return confidence_if(input_contains(input, "\n" HEADER_MARGIN "Source:"), CONFIDENCE_LIKELY);
}

/* The marks differ for lines and blocks, and for code that only an exception reaches. */
static bool scan_never_run_mark(const char **cursor)
{
    static const char *const marks[] = {"#####", "=====", "%%%%%", "$$$$$"};
    for (size_t i = 0; i < G_N_ELEMENTS(marks); i++) {
        if (scan_word(cursor, marks[i]))
            return true;
    }
    return false;
}

static bool parse_record(Reading *reading, char *line, Record *record)
{
    const char *at = skip_blanks(line);
    if (at[0] == '-' && at[1] == ':') {
        record->count = COUNT_UNKNOWN;
        at++;
    } else if (!scan_executions(reading, &at, &record->count)) {
        if (!scan_never_run_mark(&at))
            return false;
        record->count = (Count){.value = 0};
    }
    if (*at == '*')
        at++; /* some of the line's blocks never ran */
    if (*at != ':')
        return false;
    at++;
    if (!scan_count(&at, &record->line))
        return false;
    if (*at == ':') {
        record->text = writable_at(line, at + 1);
        return true;
    }
    record->text = NULL;
    return scan_word(&at, "-block");
}

static void end_source(Parser *parser)
{
    CountsFile *counts = &parser->counts;
    if (counts_in_section(counts) && !parser->has_text) {
        reading_note_once(
            counts->reading, "listing without counts",
            "the listing of %s has no counts, because gcov did not find the source. Run gcov in "
            "the folder where it was compiled, or use gcov --json-format",
            counts->section.path);
    }
    counts_end_section(counts);
    parser->has_text = false;
    parser->first_unplaced = 0;
}

static void cut_at_last(char *text, const char *mark)
{
    char *found = g_strrstr(text, mark);
    if (found)
        *found = '\0';
}

static void begin_source(Parser *parser, const char *path)
{
    end_source(parser);
    counts_begin_section(&parser->counts, path, NULL);
}

static void read_gcov_header(Parser *parser, const char *text)
{
    if (g_str_has_prefix(text, "Source:")) {
        begin_source(parser, text + strlen("Source:"));
    } else if (g_str_has_prefix(text, "Source is newer than graph")) {
        reading_note_once(parser->counts.reading, "source newer than counts",
                          "the source was edited after it was compiled, so text and counts may not line up; "
                          "rebuild and run again");
    }
}

/* `File:PATH Functions:N P%` or `Function:NAME P%`. */
static void read_tinycc_header(Parser *parser, char *text)
{
    if (g_str_has_prefix(text, "File:")) {
        cut_at_last(text, " Functions:");
        begin_source(parser, text + strlen("File:"));
    } else if (g_str_has_prefix(text, "Function:")) {
        /* One that still waits shared a line with the routine before it. */
        g_array_set_size(parser->counts.section.routines, parser->first_unplaced);
        cut_at_last(text, " ");
        counts_add_routine(&parser->counts, text + strlen("Function:"), 0, 0, COUNT_UNKNOWN);
    }
}

static void read_header(Parser *parser, char *text)
{
    g_strchomp(text);
    if (parser->tinycc) {
        read_tinycc_header(parser, text);
    } else {
        read_gcov_header(parser, text);
    }
}

static bool read_source_line(Parser *parser, const Record *record, GError **error)
{
    CountsFile *counts = &parser->counts;
    if (!counts_in_section(counts))
        return reading_fail(counts->reading, error, "a count comes before the line that names its source");
    parser->has_text = true;
    if (!figure_known(record->count.value))
        return true;

    GArray *routines = counts->section.routines;
    for (guint i = parser->first_unplaced; i < routines->len; i++)
        g_array_index(routines, CountedRoutine, i).line = (uint32_t)record->line;
    parser->first_unplaced = routines->len;

    const char *text = record->text;
    if (strcmp(text, "/*EOF*/") == 0) {
        reading_note_once(counts->reading, "source shorter than counts",
                          "gcov found the source missing or shorter than when it was compiled");
        text = NULL;
    }
    return counts_add_line(counts, record->line, record->count, text, error);
}

static bool read_record(Parser *parser, const Record *record, GError **error)
{
    if (!record->text)
        return true;
    if (record->line == 0) {
        read_header(parser, record->text);
        return true;
    }
    /* After a source without a final line feed, TinyCC goes on with the next header. */
    char *header = parser->tinycc ? g_strrstr(record->text, HEADER_MARGIN "File:") : NULL;
    if (header)
        *header = '\0';
    if (!read_source_line(parser, record, error))
        return false;
    if (header)
        read_header(parser, header + strlen(HEADER_MARGIN));
    return true;
}

/* Takes `NAME called N returned P% blocks executed P%`, where NAME may hold blanks. */
static bool read_function(Parser *parser, char *name, GError **error)
{
    Reading *reading = parser->counts.reading;
    char *name_end = g_strrstr(name, " called ");
    if (name_end) {
        *name_end = '\0';
        const char *at = name_end + strlen(" called ");
        Count calls;
        if (scan_executions(reading, &at, &calls) && scan_word(&at, "returned")) {
            counts_add_routine(&parser->counts, name, 0, 0, calls);
            return true;
        }
    }
    return reading_fail(reading, error, "expected `function NAME called N returned ...`; run gcov again");
}

static bool is_about_branches(const char *line)
{
    static const char *const words[] = {"branch ", "call ", "unconditional ", "condition ", "path", "BB "};
    for (size_t i = 0; i < G_N_ELEMENTS(words); i++) {
        if (g_str_has_prefix(line, words[i]))
            return true;
    }
    return false;
}

/* It is indented, or has ":LINE:". */
static bool resembles_record(const char *line)
{
    if (*line == ' ' && *skip_blanks(line))
        return true;
    const char *colon = strchr(line, ':');
    if (!colon)
        return false;
    const char *at = colon + 1;
    Figure number = 0;
    return scan_count(&at, &number) && *at == ':';
}

static bool read_unknown_line(Reading *reading, const char *line, GError **error)
{
    if (!reading->lines.ended)
        return reading_fail(reading, error, "the file is cut short in the middle of a line; copy it again");
    const bool starts_with_nul = !*line && reading->lines.length > 0;
    if (starts_with_nul || resembles_record(line)) {
        return reading_fail(reading, error,
                            "expected COUNT:LINE:TEXT; the file is damaged, so make it again");
    }
    if (*skip_blanks(line)) {
        reading_note_once(reading, "unknown lines",
                          "lines that are not gcov's, such as this one, were skipped");
    }
    return true;
}

static bool read_line(Parser *parser, char *line, GError **error)
{
    const bool may_name_instance = parser->after_rule;
    parser->after_rule = false;
    strip_colours(line);
    Record record;
    if (parse_record(parser->counts.reading, line, &record))
        return read_record(parser, &record, error);
    if (!counts_in_section(&parser->counts) || is_about_branches(line))
        return true;
    if (g_str_has_prefix(line, "function "))
        return read_function(parser, line + strlen("function "), error);
    if (g_str_has_prefix(line, INSTANCE_RULE)) {
        parser->after_rule = true;
        return true;
    }
    if (may_name_instance && g_str_has_suffix(g_strchomp(line), ":"))
        return true;
    return read_unknown_line(parser->counts.reading, line, error);
}

static bool read_listing(Parser *parser, GError **error)
{
    Reading *reading = parser->counts.reading;
    for (char *line; (line = lines_next(&reading->lines));) {
        if (!read_line(parser, line, error))
            return false;
    }
    if (!counts_in_section(&parser->counts))
        return reading_fail(reading, error, "the file ends before any line names a source; make it again");
    if (!parser->tinycc)
        counts_warn_if_unended(&parser->counts);
    end_source(parser);
    counts_end_file(&parser->counts);
    return true;
}

static bool read_gcov(Reading *reading, GError **error)
{
    g_auto(Parser) parser = {.counts = counts_file_start(reading, "gcov", REPEATS_ARE_DETAIL)};
    return read_listing(&parser, error);
}

static bool read_tinycc(Reading *reading, GError **error)
{
    g_auto(Parser) parser = {.counts = counts_file_start(reading, "tinycc", REPEATS_ARE_DETAIL),
                             .tinycc = true};
    return read_listing(&parser, error);
}

const Format gcov_format = {
    .name = "gcov",
    .description = "gcov's and llvm-cov's listings (x.c.gcov)",
    .usual_name = "*.gcov",
    .probe_opening = probe_gcov,
    .probe_whole = probe_gcov_in_log,
    LINE_COUNT_FORMAT_FIELDS,
    .read = read_gcov,
};

const Format tinycc_format = {
    .name = "tinycc",
    .description = "TinyCC's line counts (tcc -ftest-coverage)",
    .probe_opening = probe_tinycc,
    LINE_COUNT_FORMAT_FIELDS,
    .read = read_tinycc,
};
