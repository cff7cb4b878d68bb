/* gprof's printed report, GNU or BSD: the flat profile, the call graph, or both, with the figures as printed.
 * This file finds the tables among the prose. */
#include "formats/read/gprof/report.h"
#include "formats/text_table.h"

#include <string.h>

#define PERIOD_LINE "Each sample counts as"

typedef enum { SECTION_NONE, SECTION_FLAT, SECTION_GRAPH, SECTION_COUNT } Section;

typedef struct {
    Reading *reading;
    GprofReport *report;
    Section section;
    bool seen[SECTION_COUNT];
    unsigned row_line;    /* of the last row, rule or heading */
    double per_call_unit; /* in nanoseconds */
    Figure stated_time;
    bool finished;
} Parser;

/* Headings alone might be quoted anywhere, so a row under one counts for more. */
static Confidence probe_gprof_text(const Input *input)
{
    if (!input_contains(input, "s/") && !input_contains(input, "\n[1]") && !input_contains(input, "index") &&
        !input_contains(input, PERIOD_LINE))
        return CONFIDENCE_NONE;
    g_auto(Lines) lines = lines_start(input);
    bool under_flat_heading = false;
    bool under_graph_heading = false;
    bool has_period_line = false;
    for (char *line; (line = table_next_line(&lines));) {
        GprofFlatRow flat_row;
        if (under_flat_heading && gprof_parse_flat_row(line, &flat_row))
            return CONFIDENCE_LIKELY;
        GprofGraphRow entry;
        if (gprof_parse_entry_row(line, &entry) && (under_graph_heading || g_str_has_suffix(line, " [1]")))
            return CONFIDENCE_LIKELY;
        double per_call_unit = 0;
        under_flat_heading = gprof_parse_flat_heading(line, &per_call_unit);
        under_graph_heading |= gprof_is_graph_heading(line);
        has_period_line |= g_str_has_prefix(skip_blanks(line), PERIOD_LINE);
    }
    return confidence_if(under_flat_heading || under_graph_heading || has_period_line, CONFIDENCE_POSSIBLE);
}

/* A table of a kind that has been read already starts another report. */
static void begin_section(Parser *parser, Section section)
{
    const unsigned line = parser->reading->lines.number;
    if (parser->seen[section]) {
        table_note_second_report(parser->reading, line);
        parser->finished = true;
    }
    parser->seen[section] = true;
    parser->section = section;
    parser->row_line = line;
}

/* Takes the rest of "Each sample counts as 0.01 seconds." */
static bool read_period(Parser *parser, const char *at, GError **error)
{
    Figure period = 0;
    if (!scan_scaled(&at, SECOND, &period))
        return true;
    if (!scan_word(&at, "seconds")) {
        return reading_fail(parser->reading, error,
                            "the samples are not of time, so the report has no seconds");
    }
    if (!parser->seen[SECTION_FLAT])
        parser->reading->counter->sample_period = period;
    return true;
}

/* Takes the rest of "granularity: each sample hit covers 2 byte(s) for 0.83% of 1.21 seconds". */
static void read_granularity(Parser *parser, const char *rest)
{
    const bool of_next_report = parser->seen[SECTION_FLAT] && parser->seen[SECTION_GRAPH];
    const char *share = strstr(rest, "% of");
    if (!share || of_next_report)
        return;
    const char *at = share + strlen("% of");
    Figure time = 0;
    if (scan_scaled(&at, SECOND, &time))
        parser->stated_time = MAX(parser->stated_time, time);
}

static bool read_other_line(Parser *parser, const char *line, GError **error)
{
    const char *at = line;
    if (gprof_parse_flat_heading(line, &parser->per_call_unit)) {
        begin_section(parser, SECTION_FLAT);
    } else if (gprof_is_graph_heading(line)) {
        begin_section(parser, SECTION_GRAPH);
    } else if (scan_word(&at, "-----")) {
        gprof_report_end_entry(parser->report);
        parser->row_line = parser->reading->lines.number;
    } else if (strstr(line, "Index by function name")) {
        parser->section = SECTION_NONE;
    } else if (scan_word(&at, PERIOD_LINE)) {
        return read_period(parser, at, error);
    } else if (scan_word(&at, "granularity:")) {
        read_granularity(parser, at);
    } else if (parser->section != SECTION_NONE) {
        return table_pass_over(parser->reading, line, parser->row_line,
                               "a number for each column of the heading, with a decimal point, then a name",
                               error);
    }
    return true;
}

static bool end_row(Parser *parser, Oddity oddity, GError **error)
{
    if (gprof_report_overflowed(parser->report))
        return reading_fail(parser->reading, error, "the figures add up to more than 2^63");
    reading_warn_odd(parser->reading, oddity);
    parser->row_line = parser->reading->lines.number;
    return true;
}

/* An entry starts the call graph where the heading is missing or translated. */
static bool read_entry(Parser *parser, const GprofGraphRow *row, GError **error)
{
    if (parser->section != SECTION_GRAPH)
        begin_section(parser, SECTION_GRAPH);
    if (parser->finished)
        return true;
    gprof_report_add_entry(parser->report, row);
    return end_row(parser, row->oddity, error);
}

static bool read_line(Parser *parser, char *line, GError **error)
{
    GprofFlatRow flat_row;
    if (parser->section == SECTION_FLAT && gprof_parse_flat_row(line, &flat_row)) {
        gprof_report_add_flat_row(parser->report, &flat_row, parser->per_call_unit);
        return end_row(parser, flat_row.oddity, error);
    }
    GprofGraphRow graph_row;
    if (gprof_parse_entry_row(line, &graph_row))
        return read_entry(parser, &graph_row, error);
    if (gprof_parse_arc_row(line, &graph_row)) {
        gprof_report_add_arc(parser->report, &graph_row);
        return end_row(parser, graph_row.oddity, error);
    }
    return read_other_line(parser, line, error);
}

static bool fail_without_rows(const Parser *parser, GError **error)
{
    const bool has_heading = parser->seen[SECTION_FLAT] || parser->seen[SECTION_GRAPH];
    if (has_heading) {
        return reading_fail(parser->reading, error,
                            "gprof's report has a heading but no rows: the run was too short for a sample "
                            "and counted no calls, or the text was cut short; compile with -pg as well as "
                            "linking with it, and profile a longer run");
    }
    return reading_fail(parser->reading, error,
                        "found no row of a flat profile or call graph; keep the lines of the heading above "
                        "the rows");
}

static bool read_gprof_text(Reading *reading, GError **error)
{
    g_autoptr(GprofReport) report = gprof_report_create(reading);
    Parser parser = {.reading = reading, .report = report};
    for (char *line; !parser.finished && (line = table_next_line(&reading->lines));) {
        if (!read_line(&parser, line, error))
            return false;
    }
    if (!gprof_report_finish(report, parser.stated_time))
        return fail_without_rows(&parser, error);
    reading->counter->clock = RUN_CLOCK_CPU;
    reading->counter->method = METHOD_SAMPLING;
    reading->counter->rounding = GPROF_PRINTED_STEP;
    reading->run->flags |= RUN_ESTIMATED_TOTALS;
    return true;
}

const Format gprof_text_format = {
    .name = "gprof-text",
    .description = "gprof's printed reports",
    .role = FILES_ARE_PEERS,
    .unranked = true,
    .misses_libraries = true,
    .probe_whole = probe_gprof_text,
    .read = read_gprof_text,
};
