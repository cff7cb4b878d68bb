/* Arcane's loop statistics: the block that it prints in a run's log, and loop_profiling.N.json. A block has
 * one table for each thread that launched loops. The statistics accumulate, so of several blocks the last
 * counts. */
#include "formats/scan.h"
#include "formats/text_table.h"
#include "lib/util/limits.h"

#include <inttypes.h>
#include <jansson.h>
#include <string.h>

enum { COUNT_WIDTH = 10, TIME_DECIMALS = 3 };

typedef struct {
    Figure calls, chunks, time;
    const char *name;
} Loop;

typedef struct {
    Reading *reading;
    int32_t rank; /* from a `LoopStatistics of peer N` line, which only our own layout has */
    Peer *peer;   /* NULL before a block's first table */
    uint32_t tables;
    Figure stated_calls, listed_calls;
    bool in_table, old_table;
    unsigned row_line;
    bool name_unfinished; /* that row's name has no parameter list */
} Parser;

static void add_loop(Peer *peer, const Loop *loop, uint32_t thread)
{
    const Id routine =
        catalog_add_routine(peer->catalog, &(Routine){.symbol = loop->name, .type = EVENT_REGION});
    Figure *row = peer_add(peer, KIND_LOOP, (ItemKey){.routine = routine}, thread);
    row[SLOT_TOTAL] = loop->time;
    row[SLOT_CALLS] = loop->calls ? loop->calls : FIGURE_UNKNOWN; /* see timer_layouts.c */
    row[SLOT_CHUNKS] = loop->chunks;
}

static bool is_heading(const char *at)
{
    return scan_word(&at, "Ncall") && scan_word(&at, "Nchunk") && scan_word(&at, "T (");
}

static Confidence probe_log(const Input *input)
{
    if (!input_contains(input, "Nchunk"))
        return CONFIDENCE_NONE;
    g_auto(Lines) lines = lines_start(input);
    const char *line = NULL;
    while ((line = table_next_line(&lines)) && !is_heading(line))
        continue;
    return confidence_if(line != NULL, CONFIDENCE_LIKELY);
}

static bool is_field_end(const char *at)
{
    return *at == ' ' || *at == '\t';
}

/* Milliseconds with exactly three decimals, which Tck may touch. */
static bool scan_time(const char **at, Figure *time)
{
    Figure whole = 0, thousandths = 0;
    if (!scan_count(at, &whole) || **at != '.' || whole >= INT64_MAX / MILLISECOND)
        return false;
    for (int place = 0; place < TIME_DECIMALS; place++) {
        if (!g_ascii_isdigit(*++*at))
            return false;
        thousandths = thousandths * 10 + (**at - '0');
    }
    ++*at;
    *time = whole * MILLISECOND + thousandths * MICROSECOND;
    return true;
}

static bool parse_fields(const char *at, bool old_table, Loop *loop)
{
    Figure unused = 0;
    if (!scan_count(&at, &loop->calls) || !scan_count(&at, &loop->chunks) || !is_field_end(at) ||
        !(old_table ? scan_scaled(&at, MICROSECOND, &loop->time) : scan_time(&at, &loop->time)) ||
        !scan_count(&at, &unused) || !is_field_end(at) || (!old_table && !scan_scaled(&at, 1, &unused)))
        return false;
    loop->name = skip_blanks(at);
    return loop->name > at && *loop->name;
}

/* Wide values touch their neighbours; the two counts are then found by their columns. */
static bool read_row(Parser *parser, const char *line, size_t indent)
{
    Loop loop;
    g_autofree char *spaced = NULL;
    if (!parse_fields(line, parser->old_table, &loop)) {
        if (strlen(line) < indent + 3UL * COUNT_WIDTH)
            return false;
        line += indent;
        spaced = g_strdup_printf("%.10s %.10s %s", line, line + COUNT_WIDTH, line + 2L * COUNT_WIDTH);
        if (!parse_fields(spaced, parser->old_table, &loop))
            return false;
    }
    add_loop(parser->peer, &loop, parser->tables - 1);
    figure_add(&parser->listed_calls, loop.calls);
    parser->name_unfinished = !strchr(loop.name, '(');
    parser->row_line = parser->reading->lines.number;
    return true;
}

static void begin_block(Parser *parser)
{
    parser->peer = NULL;
    parser->in_table = false;
    parser->tables = 0;
    parser->stated_calls = parser->listed_calls = 0;
}

static bool begin_table(Parser *parser, const char *heading, GError **error)
{
    Reading *reading = parser->reading;
    if (!parser->peer) {
        parser->peer = reading_peer(reading, parser->rank);
        if (parser->peer->rows[KIND_LOOP].count) {
            run_note(reading->run, "several reports",
                     "%s holds more than one block of loop statistics, and only the last was read; "
                     "`head -n %u FILE | profkit import -` reads the one before",
                     input_name(reading->input), parser->row_line);
        }
        rows_clear(&parser->peer->rows[KIND_LOOP]);
    }
    if (++parser->tables > LIMIT_THREADS)
        return reading_fail(reading, error, "a block may have %d tables at most", LIMIT_THREADS);
    parser->in_table = true;
    parser->old_table = strstr(heading, "T (us)") != NULL;
    parser->row_line = reading->lines.number;
    return true;
}

static void note_lost_rows(const Parser *parser)
{
    if (parser->peer && parser->stated_calls > parser->listed_calls) {
        run_note(parser->reading->run, "missing rows",
                 "%s lists %" PRId64 " of the %" PRId64
                 " loop calls that it counts: Arcane prints only one of "
                 "the loops whose times are exactly equal; listing/loop_profiling.N.json has them all",
                 input_name(parser->reading->input), parser->listed_calls, parser->stated_calls);
    }
}

static bool read_other_line(Parser *parser, const char *line, GError **error)
{
    const char *at = line, *statistic = strstr(line, "LoopStat: ");
    Figure rank = 0;
    if (scan_word(&at, "LoopStatistics of peer") && scan_count(&at, &rank) && rank < LIMIT_PEERS) {
        note_lost_rows(parser);
        begin_block(parser);
        parser->rank = (int32_t)rank;
    } else if (statistic && scan_word(&statistic, "LoopStat: global_nb_loop") && scan_word(&statistic, "=")) {
        begin_block(parser);
        scan_count(&statistic, &parser->stated_calls);
    } else if (scan_word(&at, "TOTAL=") || strstr(line, "LoopStat")) {
        parser->in_table = false;
    } else if (parser->in_table && parser->name_unfinished &&
               parser->reading->lines.number == parser->row_line + 1 && strstr(line, "::") &&
               strchr(line, '(')) {
        return reading_fail(
            parser->reading, error,
            "this is the rest of the row above, which was wrapped; join each row into one line");
    } else if (parser->in_table) {
        return table_pass_over(parser->reading, line, parser->row_line,
                               "a number for each column of the heading, then the loop's name", error);
    }
    return true;
}

static bool read_log(Reading *reading, GError **error)
{
    Parser parser = {.reading = reading, .rank = NO_RANK};
    reading->run->clock = RUN_CLOCK_WALL;
    reading->run->method = METHOD_INTERVAL;
    reading->run->rounding = MICROSECOND;
    size_t indent = 0;
    bool any_row = false;
    for (const char *line; (line = table_next_line(&reading->lines));) {
        if (parser.in_table && read_row(&parser, line, indent)) {
            any_row = true;
        } else if (is_heading(line)) {
            indent = MAX((size_t)(skip_blanks(line) - line) + strlen("Ncall"), COUNT_WIDTH) - COUNT_WIDTH;
            if (!begin_table(&parser, line, error))
                return false;
        } else if (!read_other_line(&parser, line, error)) {
            return false;
        }
    }
    note_lost_rows(&parser);
    return any_row || reading_fail(reading, error,
                                   "the log has no rows of loop statistics; run with "
                                   "ARCANE_LOOP_PROFILING_LEVEL=1 and let the run finish");
}

const Format arcane_format = {
    .name = "arcane",
    .description = "the loop statistics in Arcane's log",
    .role = FILES_ARE_PEERS,
    .unranked = true,
    .probe_whole = probe_log,
    .read = read_log,
};

static Confidence probe_json(const Input *opening)
{
    return confidence_if(input_contains(opening, "\"AllLoops\""), CONFIDENCE_LIKELY);
}

static void identify_json(const Input *input, Identity *identity)
{
    if (g_str_has_prefix(input_name(input), "loop_profiling."))
        identity->rank = rank_in_name(input);
}

static bool read_json_table(Reading *reading, json_t *loops, uint32_t thread, GError **error)
{
    for (size_t i = 0; i < json_array_size(loops); i++) {
        json_int_t time = 0, calls = 0, chunks = 0;
        const char *name = NULL;
        json_error_t cause;
        const bool complete =
            json_unpack_ex(json_array_get(loops, i), &cause, 0, "{s:s, s:I, s:I, s:I}", "Name", &name,
                           "TotalTime", &time, "NbLoop", &calls, "NbChunk", &chunks) == 0;
        if (!complete || time < 0 || calls < 0 || chunks < 0) {
            return reading_fail(
                reading, error,
                "AllLoops[%u].Loops[%zu] needs a Name, and whole numbers for TotalTime, NbLoop "
                "and NbChunk: %s",
                thread, i, complete ? "one is negative" : cause.text);
        }
        add_loop(reading_peer(reading, NO_RANK), &(Loop){calls, chunks, time, *name ? name : "Unknown"},
                 thread);
    }
    return true;
}

static bool read_json(Reading *reading, GError **error)
{
    json_error_t cause;
    json_auto_t *root = json_loadb(reading->input->data, reading->input->size, 0, &cause);
    if (!root) {
        reading->lines.number = (unsigned)MAX(cause.line, 0);
        return reading_fail(reading, error, "the JSON is damaged or cut short: %s", cause.text);
    }
    const json_t *tables = json_object_get(root, "AllLoops");
    if (!json_is_array(tables) || json_array_size(tables) > LIMIT_THREADS)
        return reading_fail(reading, error, "expected an object whose AllLoops is an array of tables");
    reading->run->clock = RUN_CLOCK_WALL;
    reading->run->method = METHOD_INTERVAL;
    reading_peer(reading, NO_RANK);
    for (uint32_t thread = 0; thread < json_array_size(tables); thread++) {
        json_t *loops = json_object_get(json_array_get(tables, thread), "Loops");
        if (!json_is_array(loops))
            return reading_fail(reading, error, "AllLoops[%u] has no array named Loops", thread);
        if (!read_json_table(reading, loops, thread, error))
            return false;
    }
    return true;
}

const Format arcane_json_format = {
    .name = "arcane-json",
    .description = "Arcane's loop_profiling.N.json",
    .role = FILES_ARE_PEERS,
    .probe_opening = probe_json,
    .identify = identify_json,
    .read = read_json,
};
