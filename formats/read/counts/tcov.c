/* The listings of Sun's tcov, after their documented layout: the whole source with a margin of block counts,
 * then a table of the top blocks and a summary. Line N of a body is line N of the source. */
#include "formats/read/counts/counts.h"
#include "formats/scan.h"

#include <string.h>

enum { MARGIN = 11, COUNT_COLUMNS = 7 };

static bool scan_block(const char **cursor, Figure *count)
{
    *count = 0;
    return scan_word(cursor, "#####") || scan_word(cursor, "####") || scan_count(cursor, count);
}

/* The source text of a line that has counts, else NULL. The margin of blanks is tested first: it is all that
 * tells a Fortran label or continuation digit from a count. */
static const char *counted_text(const char *line)
{
    if (line[strspn(line, " ")] == '\t' || strspn(line, " ") >= MARGIN)
        return NULL;
    Figure count = 0;
    do {
        if (!scan_block(&line, &count))
            return NULL;
    } while (*line == ',' && line++);
    line += *line == ' ';
    if (!g_str_has_prefix(line, "->"))
        return NULL;
    return line + 2 + (line[2] == ' ' || line[2] == '\t');
}

static bool is_heading(const char *line, const char *what)
{
    Figure count = 0;
    return scan_word(&line, "Top") && scan_count(&line, &count) && scan_word(&line, what) &&
           !*skip_blanks(line);
}

/* True at "Top N Blocks" if "Line Count" follows, and then moves past that. */
static bool enter_footer(Lines *lines, const char *line)
{
    if (!is_heading(line, "Blocks"))
        return false;
    g_auto(Lines) ahead = lines_start(lines->input);
    ahead.offset = lines->offset;
    ahead.number = lines->number;
    const char *next = lines_next_filled(&ahead);
    if (!next || !scan_word(&next, "Line") || !scan_word(&next, "Count") || *next)
        return false;
    lines->offset = ahead.offset;
    lines->number = ahead.number;
    return true;
}

static Confidence probe_gprof(const Input *opening)
{
    g_auto(Lines) lines = lines_start(opening);
    const char *line = lines_next_filled(&lines);
    return confidence_if(line && g_str_has_prefix(line, "*** File ") && g_str_has_suffix(line, ":"),
                         CONFIDENCE_CERTAIN);
}

/* A listing that has lost its footer is still known by its margin, so that the user is told so. */
static Confidence probe(const Input *input)
{
    if (!input_contains(input, "->") && !input_contains(input, "Basic blocks in this file"))
        return CONFIDENCE_NONE;
    g_auto(Lines) lines = lines_start(input);
    bool margins = true;
    for (const char *line; (line = lines_next_filled(&lines));) {
        if (enter_footer(&lines, line) || (margins && counted_text(line)))
            return CONFIDENCE_LIKELY;
        margins = margins && strspn(line, " ") >= MARGIN;
    }
    return CONFIDENCE_NONE;
}

static bool read_body_line(Section *section, const char *line, unsigned number, GError **error)
{
    const char *text = counted_text(line);
    if (!text) {
        const char *arrow = strstr(line, " -> ");
        if (arrow && arrow - line <= COUNT_COLUMNS && line[strspn(line, " ")] != '\t')
            return reading_fail(section->reading, error, "the margin holds no count; run tcov again");
        return true;
    }
    Figure count = 0;
    for (const char *at = line; scan_block(&at, &count); at++) {
        if (!section_add_line(section, number, (Count){count, false}, text, error))
            return false;
        if (*at != ',')
            break;
    }
    return true;
}

static int compare_line(const void *wanted, const void *line)
{
    return COMPARE(*(const Figure *)wanted, ((const CountedLine *)line)->line);
}

static bool has_block(const GArray *blocks, Figure line, Figure count)
{
    const CountedLine *first = (const CountedLine *)blocks->data;
    const CountedLine *found =
        blocks->len ? bsearch(&line, first, blocks->len, sizeof *first, compare_line) : NULL;
    if (!found)
        return false;
    while (found > first && found[-1].line == line)
        found--;
    for (; found < first + blocks->len && found->line == line; found++) {
        if (found->count.value == count)
            return true;
    }
    return false;
}

static void check_total(const Section *section, int64_t stated)
{
    Figure total = 0;
    for (guint i = 0; i < section->lines->len; i++)
        figure_add(&total, g_array_index(section->lines, CountedLine, i).count.value);
    if (total != stated) {
        reading_note_once(section->reading, "tcov footer",
                          "the summary has %" G_GINT64_FORMAT
                          " block executions but the margin %" G_GINT64_FORMAT
                          ": the listing was edited, shows one block a line, or a 32-bit counter wrapped",
                          stated, total);
    }
}

/* The footer repeats the body, and so serves only as a check. */
static void check_footer_line(const Section *section, const char *at)
{
    int64_t first = 0;
    Figure second = 0;
    if (!scan_signed(&at, &first))
        return;
    if (scan_count(&at, &second) && !*at && !has_block(section->lines, first, second)) {
        reading_note_once(section->reading, "tcov footer",
                          "the table gives line %" G_GINT64_FORMAT
                          " a count that the margin does not. If lines were "
                          "added to the listing or taken from it, line numbers are wrong",
                          first);
    } else if (scan_word(&at, "Basic blocks in this file") && first < section->lines->len) {
        reading_note_once(
            section->reading, "tcov footer",
            "the margin has more counts than the file has blocks, as with tcov -a: comments and blank "
            "lines carry the count of the block above. Run tcov without -a");
    } else if (scan_word(&at, "Total basic block executions")) {
        check_total(section, first);
    }
}

static bool read_footer(Section *section, GError **error)
{
    for (const char *line; (line = lines_next_filled(&section->reading->lines));) {
        if (strstr(line, "Average executions per basic block"))
            return true;
        check_footer_line(section, line);
    }
    return reading_fail(section->reading, error, "the listing is cut short in its summary; run tcov again");
}

static bool only_space_left(const Lines *lines)
{
    size_t offset = lines->offset;
    while (offset < lines->input->size && g_ascii_isspace(lines->input->data[offset]))
        offset++;
    return offset == lines->input->size;
}

static bool read_part(Section *section, GError **error)
{
    Lines *lines = &section->reading->lines;
    const unsigned above = lines->number;
    for (const char *line; (line = lines_next(lines));) {
        if (enter_footer(lines, line))
            return read_footer(section, error);
        if (!read_body_line(section, line, lines->number - above, error))
            return false;
    }
    return reading_fail(section->reading, error,
                        "the listing is cut short: it ends without its `Top N Blocks` table. Run tcov again");
}

static bool read_listings(Reading *reading, GError **error)
{
    g_auto(Section) section = section_make(reading, "tcov", REPEATS_ARE_BLOCKS);
    for (unsigned part = 1; !only_space_left(&reading->lines); part++) {
        section_begin_unnamed(&section, ".tcov", part);
        if (!read_part(&section, error))
            return false;
    }
    section_end_file(&section);
    return true;
}

static bool decline_gprof(Reading *reading, GError **error)
{
    return reading_fail(
        reading, error,
        "this is the annotated source of gprof -A, which looks like tcov's but counts calls of "
        "routines. Import the gmon.out itself, or gcov's files for line counts");
}

const Format tcov_format = {
    .name = "tcov",
    .description = "Sun tcov listings (x.tcov)",
    LINE_COUNT_FORMAT_FIELDS,
    .probe_whole = probe,
    .read = read_listings,
};

const Format gprof_annotated_format = {
    .name = "gprof-annotated",
    .description = "the annotated source of gprof -A",
    LINE_COUNT_FORMAT_FIELDS,
    .probe_opening = probe_gprof,
    .read = decline_gprof,
    .declined = true,
};
