/* The block of loop statistics that Arcane prints in a run's log. The statistics accumulate, so of several
 * blocks the last counts.
 *
 *     LoopStat: global_nb_loop   =          5 time=1.6e+06
 *          Ncall    Nchunk     T (ms)  Tck (ns)     %  name
 *              3        12      6.000    500000  74.9  void Sim::flux(int, double)
 *     TOTAL=8
 */
#include "formats/read/timers/arcane.h"

#include "formats/odd_figure.h"
#include "formats/text_table.h"
#include "lib/util/limits.h"

#include <inttypes.h>
#include <string.h>

enum { COUNT_WIDTH = 10, TIME_DECIMALS = 3 };

typedef struct {
    ArcaneLoop loop;
    Oddity oddity;
} LoopRow;

typedef struct {
    Reading *reading;
    int32_t rank; /* from a `LoopStatistics of peer N` line, which only our own layout has */
    bool any_row;
    /* The block. */
    Peer *peer; /* NULL before its first table */
    uint32_t tables;
    Figure stated_calls;
    Figure listed_calls;
    /* The table. */
    bool in_table;
    bool old_table; /* that of 2022, with whole microseconds and no percentage */
    size_t indent;
    unsigned row_line;    /* of the last row or heading */
    bool name_unfinished; /* that row's name has no parameter list */
} Parser;

/* Arcane lists no loop that never ran, so 0 calls is how our own layout prints an unknown. */
void arcane_add_loop(Peer *peer, const ArcaneLoop *loop, uint32_t thread)
{
    const Id routine =
        catalog_add_routine(peer->catalog, &(Routine){.symbol = loop->name, .type = EVENT_REGION});
    Figure *row = peer_add(peer, KIND_LOOP, (ItemKey){.routine = routine}, thread);
    row[SLOT_TOTAL] = loop->time;
    row[SLOT_CALLS] = loop->calls == 0 ? FIGURE_UNKNOWN : loop->calls;
    row[SLOT_CHUNKS] = loop->chunks;
}

static bool is_heading(const char *at)
{
    return scan_word(&at, "Ncall") && scan_word(&at, "Nchunk") && scan_word(&at, "T (");
}

static bool has_heading(const Input *input)
{
    if (!input_contains(input, "Nchunk"))
        return false;
    g_auto(Lines) lines = lines_start(input);
    for (const char *line; (line = table_next_line(&lines));) {
        if (is_heading(line))
            return true;
    }
    return false;
}

/* A block that was cut off above its first table is known too, so that the reader can say so. */
static Confidence probe_arcane(const Input *input)
{
    if (has_heading(input))
        return CONFIDENCE_LIKELY;
    return confidence_if(input_contains(input, "LoopStat: global_time (ms)"), CONFIDENCE_POSSIBLE);
}

/* Milliseconds with exactly three decimals, which Tck may touch. The two sides of the point are printed as
 * integers, so a time below zero reads -5.-120. */
static bool scan_milliseconds(const char **cursor, LoopRow *row)
{
    const char *start = skip_blanks(*cursor);
    const char *point = start + strspn(start, DIGITS "-");
    if (*point != '.')
        return false;
    if (point[1] == '-') {
        row->loop.time = 0;
        row->oddity = ODD_BELOW_ZERO;
        *cursor = point + 2 + strspn(point + 2, DIGITS);
        return true;
    }
    if (strspn(point + 1, DIGITS) < TIME_DECIMALS)
        return false;
    *cursor = point + 1 + TIME_DECIMALS;
    g_autofree char *column = g_strndup(start, (size_t)(*cursor - start));
    const char *at = column;
    return scan_any_amount(&at, MILLISECOND, &row->loop.time, &row->oddity) && *at == '\0';
}

static bool scan_time(const Parser *parser, const char **cursor, LoopRow *row)
{
    if (parser->old_table)
        return scan_any_amount(cursor, MICROSECOND, &row->loop.time, &row->oddity);
    return scan_milliseconds(cursor, row);
}

/* Moves past the time of a chunk and the percentage, which follow from the other columns. */
static bool skip_derived_columns(const Parser *parser, const char **cursor)
{
    Figure unused = 0;
    Oddity ignored = ODD_NONE;
    if (!scan_any_count(cursor, &unused, &ignored) || !is_blank(**cursor))
        return false;
    if (parser->old_table)
        return true;
    const char *percentage = skip_blanks(*cursor);
    const size_t length = strspn(percentage, DIGITS ".-");
    *cursor = percentage + length;
    return length > 0;
}

static bool parse_row(const Parser *parser, const char *at, LoopRow *row)
{
    row->oddity = ODD_NONE;
    if (!scan_any_count(&at, &row->loop.calls, &row->oddity))
        return false;
    if (!scan_any_count(&at, &row->loop.chunks, &row->oddity) || !is_blank(*at))
        return false;
    if (!scan_time(parser, &at, row))
        return false;
    if (!skip_derived_columns(parser, &at) || !is_blank(*at))
        return false;
    row->loop.name = skip_blanks(at);
    return *row->loop.name != '\0';
}

/* Wide values touch their neighbours. Gives the line with a blank after each count's column, or NULL if it is
 * too short for a row. */
static char *space_out_counts(const Parser *parser, const char *line)
{
    if (strlen(line) < parser->indent + 3UL * COUNT_WIDTH)
        return NULL;
    const char *calls = line + parser->indent;
    const char *chunks = calls + COUNT_WIDTH;
    return g_strdup_printf("%.*s %.*s %s", COUNT_WIDTH, calls, COUNT_WIDTH, chunks, chunks + COUNT_WIDTH);
}

static bool read_row(Parser *parser, const char *line)
{
    LoopRow row;
    g_autofree char *spaced = NULL;
    if (!parse_row(parser, line, &row)) {
        spaced = space_out_counts(parser, line);
        if (!spaced || !parse_row(parser, spaced, &row))
            return false;
    }
    arcane_add_loop(parser->peer, &row.loop, parser->tables - 1);
    reading_warn_odd(parser->reading, row.oddity);
    figure_add(&parser->listed_calls, row.loop.calls);
    if (!figure_known(row.loop.calls))
        parser->stated_calls = FIGURE_UNKNOWN; /* the two can no longer be compared */
    parser->any_row = true;
    parser->name_unfinished = !strchr(row.loop.name, '(');
    parser->row_line = parser->reading->lines.number;
    return true;
}

static void begin_block(Parser *parser)
{
    parser->peer = NULL;
    parser->in_table = false;
    parser->tables = 0;
    parser->stated_calls = FIGURE_UNKNOWN;
    parser->listed_calls = 0;
}

static void drop_earlier_block(const Parser *parser)
{
    Rows *loops = &parser->peer->rows[KIND_LOOP];
    if (loops->count == 0)
        return;
    run_note(parser->reading->run, NOTE_SEVERAL_REPORTS,
             "%s holds more than one block of loop statistics, and only the last was read; "
             "`head -n %u FILE | profkit import -` reads the one before",
             input_name(parser->reading->input), parser->row_line);
    rows_clear(loops);
}

static bool begin_table(Parser *parser, const char *heading, GError **error)
{
    Reading *reading = parser->reading;
    if (!parser->peer) {
        parser->peer = reading_peer(reading, parser->rank);
        drop_earlier_block(parser);
    }
    if (parser->tables == LIMIT_THREADS)
        return reading_fail(reading, error, "a block may have %d tables at most", LIMIT_THREADS);
    const size_t first_column_end = strspn(heading, BLANKS) + strlen("Ncall");
    parser->indent = MAX(first_column_end, COUNT_WIDTH) - COUNT_WIDTH;
    parser->tables++;
    parser->in_table = true;
    parser->old_table = strstr(heading, "T (us)") != NULL;
    parser->row_line = reading->lines.number;
    return true;
}

static void note_missing_rows(const Parser *parser)
{
    if (!parser->peer || parser->stated_calls <= parser->listed_calls)
        return;
    run_note(parser->reading->run, NOTE_MISSING_ROWS,
             "%s lists %" PRId64 " of the %" PRId64 " loop calls that it counts: %sArcane prints only one of "
             "the loops whose times are exactly equal; listing/loop_profiling.N.json has them all",
             input_name(parser->reading->input), parser->listed_calls, parser->stated_calls,
             parser->in_table ? "the table has no TOTAL line, so it may be cut short. Also, " : "");
}

static bool parse_peer_title(const char *at, int32_t *rank)
{
    Figure number = 0;
    if (!scan_word(&at, "LoopStatistics of peer") || !scan_count(&at, &number) || number >= LIMIT_PEERS)
        return false;
    *rank = (int32_t)number;
    return true;
}

/* The line that counts a block's calls, which may follow a prefix of the log's. Gives the count's text. */
static const char *find_stated_calls(const char *line)
{
    static const char label[] = "LoopStat: global_nb_loop";
    const char *at = strstr(line, label);
    if (!at)
        return NULL;
    at += strlen(label);
    return scan_word(&at, "=") ? at : NULL;
}

static bool ends_table(const char *line)
{
    return g_str_has_prefix(skip_blanks(line), "TOTAL=") || strstr(line, "LoopStat");
}

static bool read_stray_line(const Parser *parser, const char *line, GError **error)
{
    const Reading *reading = parser->reading;
    const bool after_unfinished = parser->name_unfinished && reading->lines.number == parser->row_line + 1;
    if (after_unfinished && strstr(line, "::") && strchr(line, '(')) {
        return reading_fail(
            reading, error,
            "this is the rest of the row above, which was wrapped; join each row into one line");
    }
    return table_pass_over(reading, line, parser->row_line,
                           "a number for each column of the heading, then the loop's name", error);
}

static bool read_line(Parser *parser, const char *line, GError **error)
{
    if (parser->in_table && read_row(parser, line))
        return true;
    if (is_heading(line))
        return begin_table(parser, line, error);
    const char *stated_calls = find_stated_calls(line);
    if (parse_peer_title(line, &parser->rank)) {
        note_missing_rows(parser);
        begin_block(parser);
    } else if (stated_calls) {
        begin_block(parser);
        scan_count(&stated_calls, &parser->stated_calls);
    } else if (ends_table(line)) {
        parser->in_table = false;
    } else if (parser->in_table) {
        return read_stray_line(parser, line, error);
    }
    return true;
}

static bool read_arcane(Reading *reading, GError **error)
{
    Parser parser = {.reading = reading, .rank = NO_RANK};
    begin_block(&parser);
    reading->counter->clock = RUN_CLOCK_WALL;
    reading->counter->method = METHOD_INTERVAL;
    reading->counter->rounding = MICROSECOND;
    for (const char *line; (line = table_next_line(&reading->lines));) {
        if (!read_line(&parser, line, error))
            return false;
    }
    if (!parser.any_row) {
        return reading_fail(reading, error,
                            "the log has no rows of loop statistics; run with "
                            "ARCANE_LOOP_PROFILING_LEVEL=1 and let the run finish");
    }
    note_missing_rows(&parser);
    return true;
}

const Format arcane_format = {
    .name = "arcane",
    .description = "the loop statistics in Arcane's log",
    .role = FILES_ARE_PEERS,
    .unranked = true,
    .probe_whole = probe_arcane,
    .read = read_arcane,
};
