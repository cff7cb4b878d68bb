/* GPTL's statistics over ranks, in CESM's and E3SM's layout and in that of timing.summary:
 *
 *     name  on  processes  threads  count  walltotal  wallmax (proc thrd)  wallmin (proc thrd)
 *     name  ncalls  nranks  mean_time  std_dev  wallmax (rank)  wallmin (rank)
 *
 * Times are inclusive and the list is flat, so there are no self times. */
#include "formats/read/gptl/row.h"
#include "formats/text_table.h"
#include "lib/model/reduced.h"
#include "lib/util/limits.h"

#include <string.h>

/* Those that a layout lacks are NO_COLUMN. The rank of an extreme follows it. */
typedef struct {
    guint count;
    int running;
    int ranks;
    int threads; /* of all ranks together */
    int calls;
    int sum; /* over threads */
    int mean;
    int deviation;
    int max;
    int min;
} Columns;

typedef struct {
    Reading *reading;
    Columns columns;
    GPtrArray *fields;
    Figure stated_ranks; /* 0 if the file does not say */
    unsigned row_line;   /* of the last row or heading; 0 before the heading */
    ReducedRow longest;
} Parser;

static bool parse_ranks_line(const char *line, Figure *ranks)
{
    const char *banner = strstr(line, "GLOBAL STATISTICS (");
    if (banner) {
        line = strchr(banner, '(') + 1;
    } else if (!scan_word(&line, "Total ranks in communicator=")) {
        return false;
    }
    return scan_count(&line, ranks);
}

static Confidence probe_summary(const Input *input)
{
    if (!input_contains(input, "wallmax") && !input_contains(input, "walltim"))
        return CONFIDENCE_NONE;
    g_auto(Lines) lines = lines_start(input);
    for (const char *line; (line = gptl_next_line(&lines)) && !scan_word(&line, "Stats for thread");) {
        if (gptl_is_summary_heading(line))
            return CONFIDENCE_LIKELY;
    }
    return CONFIDENCE_NONE;
}

static void identify_summary(const Input *input, Identity *identity)
{
    g_auto(Lines) lines = lines_start(input);
    for (const char *line; (line = gptl_next_line(&lines)) && !gptl_is_summary_heading(line);) {
        Figure ranks = 0;
        if (parse_ranks_line(line, &ranks) && ranks <= LIMIT_PEERS)
            identity->ranks = (int32_t)ranks;
    }
}

/* ---- The heading ---- */

static bool is_known_layout(const Columns *columns)
{
    const bool has_mean =
        columns->sum != NO_COLUMN ? columns->threads != NO_COLUMN : columns->mean != NO_COLUMN;
    const bool has_extremes = columns->max != NO_COLUMN && columns->min > columns->max + 1 &&
                              columns->min + 1 < (int)columns->count;
    return has_mean && has_extremes && columns->ranks != NO_COLUMN && columns->calls != NO_COLUMN;
}

static bool read_heading(Parser *parser, const char *line, GError **error)
{
    scan_word(&line, "name");
    g_auto(GStrv) titles = gptl_heading_words(line);
    parser->columns = (Columns){
        .count = g_strv_length(titles),
        .running = gptl_column_named(titles, "on"),
        .ranks = MAX(gptl_column_named(titles, "processes"), gptl_column_named(titles, "nranks")),
        .threads = gptl_column_named(titles, "threads"),
        .calls = MAX(gptl_column_named(titles, "count"), gptl_column_named(titles, "ncalls")),
        .sum = gptl_column_named(titles, "walltotal"),
        .mean = gptl_column_named(titles, "mean_time"),
        .deviation = gptl_column_named(titles, "std_dev"),
        .max = gptl_column_named(titles, "wallmax"),
        .min = gptl_column_named(titles, "wallmin"),
    };
    const Columns *columns = &parser->columns;
    if (!is_known_layout(columns)) {
        return reading_fail(
            parser->reading, error,
            "this summary of GPTL's has no walltotal or mean_time over ranks, and is not read; "
            "import the timing.N files");
    }
    const int after_wall_clock = columns->min + (columns->min - columns->max);
    if (after_wall_clock < (int)columns->count)
        gptl_note_unread(parser->reading, "those of PAPI's events");
    /* walltotal has seven digits. */
    parser->reading->counter->rounding = columns->sum == NO_COLUMN ? MILLISECOND : 0;
    parser->row_line = parser->reading->lines.number;
    return true;
}

/* ---- Rows ---- */

typedef struct {
    Figure ranks;
    Figure threads;
    Figure calls;
    Figure sum;
    Figure mean;
    Figure deviation;
    Figure max;
    Figure max_rank;
    Figure min;
    Figure min_rank;
    Oddity oddity;
} Statistics;

static bool parse_statistics(const Parser *parser, Statistics *row)
{
    const Columns *columns = &parser->columns;
    const struct {
        int column;
        Figure unit;
        Figure *figure;
    } wanted[] = {
        {columns->ranks, 1, &row->ranks},    {columns->threads, 1, &row->threads},
        {columns->calls, 1, &row->calls},    {columns->sum, SECOND, &row->sum},
        {columns->mean, SECOND, &row->mean}, {columns->deviation, SECOND, &row->deviation},
        {columns->max, SECOND, &row->max},   {columns->max + 1, 1, &row->max_rank},
        {columns->min, SECOND, &row->min},   {columns->min + 1, 1, &row->min_rank},
    };
    row->oddity = ODD_NONE;
    for (size_t i = 0; i < G_N_ELEMENTS(wanted); i++) {
        *wanted[i].figure = FIGURE_UNKNOWN;
        if (wanted[i].column != NO_COLUMN &&
            !gptl_figure(parser->fields, wanted[i].column, wanted[i].unit, wanted[i].figure, &row->oddity))
            return false;
    }
    return true;
}

/* A rank's time is taken as the mean of its threads', where the file gives their sum. */
static Figure sum_over_ranks(const Statistics *row)
{
    if (figure_known(row->mean))
        return figure_round((double)row->mean * (double)row->ranks);
    if (!figure_known(row->sum) || row->threads <= 0)
        return FIGURE_UNKNOWN;
    if (row->threads == row->ranks)
        return row->sum;
    return figure_round((double)row->sum / (double)row->threads * (double)row->ranks);
}

static Spread spread_of(const Statistics *row, Figure sum)
{
    Spread spread = SPREAD_UNKNOWN;
    if (!figure_known(row->min) || row->max < row->min)
        return spread;
    spread.min = row->min;
    spread.min_peer = (int32_t)row->min_rank;
    spread.max = row->max;
    spread.max_peer = (int32_t)row->max_rank;
    if (figure_known(row->deviation)) {
        /* GPTL divides by one less than the ranks. */
        const double ranks = (double)row->ranks;
        const double variance = (double)row->deviation * (double)row->deviation * (ranks - 1) / ranks;
        spread_set_variance(&spread, sum, (uint32_t)row->ranks, variance);
    }
    return spread;
}

static ReducedRow row_of_timer(Reading *reading, Id routine, Figure ranks)
{
    const Id item = catalog_add_item(reading->catalog, KIND_ROUTINE, (ItemKey){.routine = routine});
    return reduced_row(KIND_ROUTINE, item, (uint32_t)ranks);
}

static void add_running_timer(Reading *reading, const char *name)
{
    const Id routine = gptl_routine(reading->catalog, name);
    const ReducedRow row = row_of_timer(reading, routine, LIMIT_PEERS); /* all, for want of a number */
    gptl_mark_running(reading, routine);
    peer_add_reduced(reading_peer(reading, NO_RANK), &row);
}

static bool add_timer(Parser *parser, const char *name, const Statistics *given, GError **error)
{
    Reading *reading = parser->reading;
    const Figure most_ranks = parser->stated_ranks > 0 ? parser->stated_ranks : LIMIT_PEERS;
    const Figure highest_rank = MAX(given->max_rank, given->min_rank);
    if (!figure_known(given->ranks) || given->ranks > most_ranks || highest_rank >= most_ranks) {
        return reading_fail(reading, error, "this row is damaged: its ranks do not fit a run of %d at most",
                            (int)most_ranks);
    }
    reading_warn_odd(reading, given->oddity);
    if (given->ranks == 0) {
        add_running_timer(reading, name);
        return true;
    }
    const Id routine = gptl_routine(reading->catalog, name);
    const Columns *columns = &parser->columns;
    if (columns->running != NO_COLUMN && g_str_equal(parser->fields->pdata[columns->running], "y"))
        gptl_mark_running(reading, routine);
    if (gptl_count_is_rounded(parser->fields->pdata[columns->calls]))
        gptl_mark_rounded(reading, routine);

    ReducedRow row = row_of_timer(reading, routine, given->ranks);
    row.sums[SLOT_CALLS] = given->calls;
    row.sums[SLOT_TOTAL] = sum_over_ranks(given);
    row.spreads[SLOT_TOTAL] = spread_of(given, row.sums[SLOT_TOTAL]);
    peer_add_reduced(reading_peer(reading, NO_RANK), &row);
    if (row.sums[SLOT_TOTAL] > parser->longest.sums[SLOT_TOTAL])
        parser->longest = row;
    reading->reduced_ranks = MAX(reading->reduced_ranks, (uint32_t)MAX(given->ranks, highest_rank + 1));
    const Figure threads = MIN((given->threads + given->ranks - 1) / given->ranks, LIMIT_THREADS);
    reading->run->threads = MAX(reading->run->threads, (uint32_t)MAX(threads, 1));
    return true;
}

static bool read_row(Parser *parser, const char *line, GError **error)
{
    Reading *reading = parser->reading;
    g_autofree char *copy = g_strdup(line);
    const char *running = gptl_name_not_printed(copy);
    if (running) {
        add_running_timer(reading, running);
        parser->row_line = reading->lines.number;
        return true;
    }
    const char *name =
        g_str_has_suffix(line, ")") ? gptl_split_row(copy, parser->columns.count, parser->fields) : NULL;
    Statistics given;
    if (!name || !parse_statistics(parser, &given)) {
        return table_pass_over(reading, line, parser->row_line,
                               "a timer's name and a figure for each column of the heading", error);
    }
    parser->row_line = reading->lines.number;
    return add_timer(parser, name, &given, error);
}

/* ---- The file ---- */

static bool read_preamble_line(Parser *parser, const char *line, GError **error)
{
    Figure threads = 0;
    if (gptl_is_summary_heading(line))
        return read_heading(parser, line, error);
    if (parse_ranks_line(line, &parser->stated_ranks) && parser->stated_ranks > LIMIT_PEERS)
        return reading_fail(parser->reading, error, "a run may have %d ranks at most", LIMIT_PEERS);
    if (scan_word(&line, "nthreads on rank 0=") && scan_count(&line, &threads))
        parser->reading->run->threads = (uint32_t)MIN(threads, LIMIT_THREADS);
    return true;
}

static bool read_lines(Parser *parser, GError **error)
{
    Reading *reading = parser->reading;
    for (const char *line; (line = gptl_next_line(&reading->lines));) {
        const bool in_table = parser->row_line > 0;
        if (in_table && gptl_is_summary_heading(line)) {
            table_note_second_report(reading, reading->lines.number);
            return true;
        }
        if (in_table && (strstr(line, "* PROCESS") || strstr(line, "Stats for thread "))) {
            run_note(
                reading->run, NOTE_SINGLE_RANKS,
                "the file also has the tables of single ranks, which `--input-format gptl` reads instead");
            return true;
        }
        if (!(in_table ? read_row(parser, line, error) : read_preamble_line(parser, line, error)))
            return false;
    }
    return true;
}

static void describe_run(const Parser *parser)
{
    Reading *reading = parser->reading;
    reading->counter->clock = RUN_CLOCK_WALL;
    reading->counter->method = METHOD_INTERVAL;
    reading->reduced_ranks = MAX(reading->reduced_ranks, (uint32_t)parser->stated_ranks);
    reading->run->flags |= RUN_SELF_INCOMPLETE | RUN_LONGEST_TIMER_ONLY;
    peer_add_time(reading_peer(reading, NO_RANK), STAT_PROFILED, 0, parser->longest.sums[SLOT_TOTAL]);

    const char *of_threads = "";
    if (reading->run->threads > 1 && parser->columns.sum != NO_COLUMN) {
        of_threads = ". Averages and extremes are over threads";
    } else if (reading->run->threads > 1) {
        of_threads = ". A minimum is that of any thread";
    }
    const Id longest = catalog_item(reading->catalog, KIND_ROUTINE, parser->longest.item)->key.routine;
    run_note(
        reading->run, NOTE_NO_SELF,
        "GPTL's statistics do not say which timer is inside which. So there are no self times or traces, and "
        "percentages are of the longest timer, %s%s",
        catalog_routine(reading->catalog, longest)->name, of_threads);
}

static bool read_summary(Reading *reading, GError **error)
{
    g_autoptr(GPtrArray) fields = g_ptr_array_new();
    Parser parser = {.reading = reading, .fields = fields, .longest = reduced_row(KIND_ROUTINE, NO_ID, 1)};
    if (!read_lines(&parser, error))
        return false;
    if (parser.longest.item == NO_ID) {
        return reading_fail(
            reading, error,
            "the file ends before any row of GPTL's statistics; check that the run finished and "
            "the file was copied whole");
    }
    describe_run(&parser);
    return true;
}

const Format gptl_summary_format = {
    .name = "gptl-summary",
    .description = "GPTL's timing.summary, and model_timing_stats of CESM and E3SM",
    .usual_name = "*timing_stats*",
    .role = FILES_ARE_PEERS,
    .probe_opening = probe_summary,
    .probe_whole = probe_summary,
    .identify = identify_summary,
    .summarises = "gptl",
    .read = read_summary,
};

/* ---- What a script makes of them ---- */

static Confidence probe_digest(const Input *opening)
{
    return confidence_if(input_contains(opening, "---- TIMING PROFILE ----"), CONFIDENCE_LIKELY);
}

static bool decline_digest(Reading *reading, GError **error)
{
    return reading_fail(
        reading, error,
        "this TIMING PROFILE is a script's digest of GPTL's files; import the timing_stats file "
        "beside it, or model_timing.N");
}

const Format gptl_digest_format = {
    .name = "gptl-digest",
    .description = "the TIMING PROFILE of CESM and E3SM",
    .role = FILES_ARE_PEERS,
    .probe_opening = probe_digest,
    .read = decline_digest,
    .declined = true,
};
