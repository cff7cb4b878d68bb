/* The listings of Sun's tcov, after their documented layout. The body is the whole source, with a margin that
 * holds a count for each block of a line; line N of the body is line N of the source. The footer is a table
 * of the top blocks, and a summary. A file may hold several listings.
 *
 *                do i = 1, n
 *       12,5 ->    if (a(i) > 0) k = k + 1
 *      ##### ->    stop
 */
#include "formats/read/counts/counts_file.h"
#include "formats/scan.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#define ARROW "->"
#define BLOCKS_IN_FILE "Basic blocks in this file"
#define NOTE_FOOTER "tcov footer"

enum { MARGIN_COLUMNS = 11, COUNT_COLUMNS = 7 };

static bool scan_block_count(const char **cursor, Figure *count)
{
    if (scan_word(cursor, "#####") || scan_word(cursor, "####")) {
        *count = 0;
        return true;
    }
    return scan_signed(cursor, count);
}

static bool has_blank_margin(const char *line)
{
    return strspn(line, " ") >= MARGIN_COLUMNS;
}

static bool is_indented_by_tab(const char *line)
{
    return line[strspn(line, " ")] == '\t';
}

/* The source text of a line that has counts, else NULL. */
static const char *text_after_counts(const char *line)
{
    /* Only its column tells a Fortran label or continuation digit from a count. */
    if (has_blank_margin(line) || is_indented_by_tab(line))
        return NULL;
    const char *at = line;
    while (true) {
        Figure count = 0;
        if (!scan_block_count(&at, &count))
            return NULL;
        if (*at != ',')
            break;
        at++;
    }
    if (*at == ' ')
        at++;
    if (!g_str_has_prefix(at, ARROW))
        return NULL;
    at += strlen(ARROW);
    return is_blank(*at) ? at + 1 : at;
}

/* "Top N Blocks". */
static bool is_footer_title(const char *at)
{
    Figure count = 0;
    return scan_word(&at, "Top") && scan_count(&at, &count) && scan_word(&at, "Blocks") && !*skip_blanks(at);
}

static bool is_footer_heading(const char *at)
{
    return scan_word(&at, "Line") && scan_word(&at, "Count") && !*at;
}

/* True if the line just read is the footer's title and its heading follows; it then moves past that. */
static bool enter_footer(Lines *lines, const char *line)
{
    if (!is_footer_title(line))
        return false;
    g_auto(Lines) ahead = lines_start(lines->input);
    ahead.offset = lines->offset;
    ahead.number = lines->number;
    const char *next = lines_next_filled(&ahead);
    if (!next || !is_footer_heading(next))
        return false;
    lines->offset = ahead.offset;
    lines->number = ahead.number;
    return true;
}

/* A listing that has lost its footer is still known by its margin, so that the user is told so. */
static Confidence probe(const Input *input)
{
    if (!input_contains(input, ARROW) && !input_contains(input, BLOCKS_IN_FILE))
        return CONFIDENCE_NONE;
    g_auto(Lines) lines = lines_start(input);
    bool all_have_margins = true;
    for (const char *line; (line = lines_next_filled(&lines));) {
        if (enter_footer(&lines, line))
            return CONFIDENCE_LIKELY;
        if (all_have_margins && text_after_counts(line))
            return CONFIDENCE_LIKELY;
        all_have_margins = all_have_margins && has_blank_margin(line);
    }
    return CONFIDENCE_NONE;
}

static bool has_arrow_in_margin(const char *line)
{
    const char *arrow = strstr(line, " " ARROW " ");
    return arrow && arrow - line <= COUNT_COLUMNS && !is_indented_by_tab(line);
}

static bool read_body_line(CountsFile *file, const char *line, unsigned number, GError **error)
{
    const char *text = text_after_counts(line);
    if (!text) {
        if (has_arrow_in_margin(line))
            return reading_fail(file->reading, error, "the margin holds no count; run tcov again");
        return true;
    }
    const char *at = line;
    do {
        Figure count = 0;
        scan_block_count(&at, &count);
        if (!counts_add_line(file, number, count_of_32_bits(file->reading, count), text, error))
            return false;
    } while (scan_word(&at, ","));
    return true;
}

static int compare_with_block(const void *line, const void *block)
{
    return COMPARE(*(const int64_t *)line, ((const CountedLine *)block)->line);
}

/* `blocks` are in order of their lines. */
static bool has_block(const GArray *blocks, int64_t line, Figure count)
{
    if (blocks->len == 0)
        return false;
    const CountedLine *first = (const CountedLine *)blocks->data;
    const CountedLine *end = first + blocks->len;
    const CountedLine *block = bsearch(&line, first, blocks->len, sizeof *first, compare_with_block);
    if (!block)
        return false;
    while (block > first && block[-1].line == line)
        block--;
    for (; block < end && block->line == line; block++) {
        if (block->count.value == count)
            return true;
    }
    return false;
}

static void check_top_block(const CountsFile *file, int64_t line, Figure count)
{
    if (has_block(file->section.lines, line, count))
        return;
    reading_note_once(file->reading, NOTE_FOOTER,
                      "the table gives line %" PRId64 " a count that the margin does not. If lines were "
                      "added to the listing or taken from it, line numbers are wrong",
                      line);
}

static void check_number_of_blocks(const CountsFile *file, int64_t stated)
{
    if (stated >= file->section.lines->len)
        return;
    reading_note_once(file->reading, NOTE_FOOTER,
                      "the margin has more counts than the file has blocks, as with tcov -a: comments and "
                      "blank lines carry the count of the block above. Run tcov without -a");
}

static void check_total(const CountsFile *file, int64_t stated)
{
    const GArray *blocks = file->section.lines;
    Figure total = 0;
    for (guint i = 0; i < blocks->len; i++)
        figure_add(&total, g_array_index(blocks, CountedLine, i).count.value);
    if (total == stated)
        return;
    reading_note_once(file->reading, NOTE_FOOTER,
                      "the summary has %" PRId64 " block executions but the margin %" PRId64
                      ": the listing was edited, shows one block a line, or a 32-bit counter wrapped",
                      stated, total);
}

/* The footer repeats the body, and so serves only as a check. */
static void check_footer_line(const CountsFile *file, const char *at)
{
    int64_t number = 0;
    if (!scan_signed(&at, &number))
        return;
    Figure count = 0;
    if (scan_count(&at, &count) && !*at) {
        check_top_block(file, number, count);
    } else if (scan_word(&at, BLOCKS_IN_FILE)) {
        check_number_of_blocks(file, number);
    } else if (scan_word(&at, "Total basic block executions")) {
        check_total(file, number);
    }
}

static bool read_footer(CountsFile *file, GError **error)
{
    for (const char *line; (line = lines_next_filled(&file->reading->lines));) {
        if (strstr(line, "Average executions per basic block"))
            return true;
        check_footer_line(file, line);
    }
    return reading_fail(file->reading, error, "the listing is cut short in its summary; run tcov again");
}

static bool read_listing(CountsFile *file, GError **error)
{
    Lines *lines = &file->reading->lines;
    const unsigned lines_above = lines->number;
    for (const char *line; (line = lines_next(lines));) {
        if (enter_footer(lines, line))
            return read_footer(file, error);
        if (!read_body_line(file, line, lines->number - lines_above, error))
            return false;
    }
    return reading_fail(file->reading, error,
                        "the listing is cut short: it ends without its `Top N Blocks` table. Run tcov again");
}

static bool read_listings(Reading *reading, GError **error)
{
    const Input *input = reading->input;
    g_auto(CountsFile) file = counts_file_start(reading, "tcov", REPEATS_ARE_BLOCKS);
    for (unsigned part = 1; input_skip_space(input, reading->lines.offset) < input->size; part++) {
        counts_begin_unnamed_section(&file, ".tcov", part);
        if (!read_listing(&file, error))
            return false;
    }
    counts_end_file(&file);
    return true;
}

const Format tcov_format = {
    .name = "tcov",
    .description = "Sun tcov listings (x.tcov)",
    .usual_name = "*.tcov",
    .probe_whole = probe,
    LINE_COUNT_FORMAT_FIELDS,
    .read = read_listings,
};
