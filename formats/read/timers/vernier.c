/* Vernier's region tables, in its default and its drhook layout, one rank to a file or collated.
 *
 * The writer of a collated file does not truncate it, so the end of an earlier, longer run can follow the
 * last table with nothing between. Two facts of every true table expose that: Self falls from row to row, and
 * the profiler's own rows count exactly the calls of the others. A table where the second holds is
 * "balanced". */
#include "formats/read/timers/vernier_lines.h"
#include "formats/text_table.h"
#include "lib/util/limits.h"

#include <inttypes.h>

enum { NARROWEST_PRINTED_ROW = 72 };

/* The table that is being read. */
typedef struct {
    bool open;
    VernierHeading heading;
    unsigned row_line;   /* of the last row or heading */
    size_t shortest_row; /* 0 before the first row */
    bool aligned;        /* rows have kept their printed width, so a shorter one has lost digits */
    Figure last_self;
    WideFigure region_calls;
    WideFigure profiler_calls;
    bool odd_calls;       /* a count was left out, so those two need not agree */
    size_t balanced_rows; /* the peer's rows when the table was last balanced */
} Table;

typedef struct {
    Reading *reading;
    Figure tasks;      /* from the first Task line; 0 without */
    Figure tasks_read; /* the Task lines so far */
    GHashTable *ranks; /* those of the Task lines so far */
    int32_t rank;
    Peer *peer; /* NULL until the rank's first heading */
    bool rows_missing;
    Table table;
    GHashTable *repeats; /* routine to its rows so far, where names lack @thread */
    bool finished;
} Parser;

static Confidence probe_vernier(const Input *input)
{
    if (!input_contains(input, "(s)") && !input_contains(input, "Routine@"))
        return CONFIDENCE_NONE;
    g_auto(Lines) lines = lines_start(input);
    for (const char *line; (line = table_next_line(&lines));) {
        VernierHeading heading;
        if (vernier_parse_heading(line, &heading))
            return CONFIDENCE_LIKELY;
    }
    return CONFIDENCE_NONE;
}

static bool parse_task_line(const char *at, VernierTask *task)
{
    return scan_word(&at, "Task") && vernier_parse_task(at, task);
}

/* Without a banner, a file cut off above its heading is known by its first line. */
static bool starts_as_vernier(const Input *input)
{
    g_auto(Lines) lines = lines_start(input);
    const char *line = table_next_line(&lines);
    if (!line)
        return false;
    VernierTask task;
    if (parse_task_line(line, &task) || scan_word(&line, "region_name@thread_id"))
        return true;
    return scan_word(&line, "Profiling on") && g_str_has_suffix(line, "thread(s).");
}

static Confidence probe_vernier_opening(const Input *opening)
{
    if (input_contains(opening, "#   V E R N I E R") || starts_as_vernier(opening))
        return CONFIDENCE_LIKELY;
    return probe_vernier(opening);
}

/* Files are BASE-RANK; a number that ends any other name is no rank. */
static int32_t rank_by_name(const Input *input)
{
    const char *name = input_name(input);
    const char *dash = strrchr(name, '-');
    if (!dash)
        return NO_RANK;
    const char *ending = dash + 1;
    Figure rank = 0;
    if (!scan_count(&ending, &rank))
        return NO_RANK;
    const bool ends_there = *ending == '\0' || strcmp(ending, ".gz") == 0;
    return ends_there || strstr(name, "-output") ? rank_in_name(input) : NO_RANK;
}

static void identify_vernier(const Input *input, Identity *identity)
{
    g_autofree char *after_task = input_line_after(input, "Task ");
    VernierTask task;
    if (after_task && vernier_parse_task(after_task, &task) && task.rank < LIMIT_PEERS) {
        identity->rank = (int32_t)task.rank;
        identity->job = g_strdup_printf("%" PRId64 " ranks", task.tasks);
    } else {
        identity->rank = rank_by_name(input);
    }
}

static bool can_balance(const Table *table)
{
    return table->profiler_calls > 0 && !table->odd_calls;
}

static bool is_balanced(const Table *table)
{
    return can_balance(table) && table->profiler_calls == table->region_calls;
}

/* Only the last table of a collated file can have a stale tail. */
static bool may_have_tail(const Parser *parser)
{
    return parser->tasks > 0 && parser->tasks_read == parser->tasks;
}

static bool may_be_in_tail(const Parser *parser)
{
    return is_balanced(&parser->table) && may_have_tail(parser);
}

static void stop_at_stale_tail(Parser *parser)
{
    run_note(parser->reading->run, "stale tail",
             "%s ends with what is left of an earlier, longer run, which was not read; "
             "Vernier does not empty the file, so delete it before each run",
             input_name(parser->reading->input));
    parser->finished = true;
}

static guint next_unnamed_thread(Parser *parser, Id routine)
{
    const guint seen = GPOINTER_TO_UINT(g_hash_table_lookup(parser->repeats, GUINT_TO_POINTER(routine)));
    g_hash_table_insert(parser->repeats, GUINT_TO_POINTER(routine), GUINT_TO_POINTER(seen + 1));
    if (seen == 1) {
        run_note(parser->reading->run, NOTE_UNNAMED_THREADS,
                 "this version of Vernier does not say which thread a row is from; "
                 "each region's slowest is shown as thread 0");
    }
    return seen;
}

static Figure overhead_of(const VernierRow *row)
{
    const Figure total = row->figures[VERNIER_TOTAL];
    const Figure raw_total = row->figures[VERNIER_RAW_TOTAL];
    if (figure_known(total) && figure_known(raw_total))
        return MAX(0, total - raw_total);
    return row->figures[VERNIER_OVERHEAD];
}

static bool add_region(Parser *parser, const VernierRow *row, GError **error)
{
    const Routine region = {.symbol = row->name, .type = EVENT_REGION, .flags = region_flags(row->name)};
    const Id routine = catalog_add_routine(parser->reading->catalog, &region);
    const Figure thread = figure_known(row->thread) ? row->thread : next_unnamed_thread(parser, routine);
    if (thread >= LIMIT_THREADS)
        return reading_fail(parser->reading, error, "the thread's number must be below %d", LIMIT_THREADS);

    Figure *figures = peer_add(parser->peer, KIND_ROUTINE, (ItemKey){.routine = routine}, (uint32_t)thread);
    set_region_figures(figures, (RegionFigures){.self = row->figures[VERNIER_SELF],
                                                .total = row->figures[VERNIER_TOTAL],
                                                .calls = row->figures[VERNIER_CALLS]});
    figures[SLOT_OVERHEAD] = overhead_of(row);
    return true;
}

static void update_balance(Parser *parser, const VernierRow *row)
{
    Table *table = &parser->table;
    const Figure calls = row->figures[VERNIER_CALLS];
    if (!figure_known(calls)) {
        table->odd_calls = true;
    } else if (is_vernier_overhead(row->name)) {
        table->profiler_calls += (uint64_t)calls;
    } else {
        table->region_calls += (uint64_t)calls;
    }
    if (is_balanced(table))
        table->balanced_rows = parser->peer->rows[KIND_ROUTINE].count;
}

static bool is_cut_short(const Table *table, const Lines *lines)
{
    return !lines->ended && table->heading.layout == VERNIER_DEFAULT_LAYOUT && table->aligned &&
           lines->length < table->shortest_row;
}

static void measure_row(Table *table, size_t length)
{
    if (length == table->shortest_row && length >= NARROWEST_PRINTED_ROW)
        table->aligned = true;
    if (table->shortest_row == 0 || length < table->shortest_row)
        table->shortest_row = length;
}

static bool read_row(Parser *parser, const VernierRow *row, GError **error)
{
    Reading *reading = parser->reading;
    Table *table = &parser->table;
    const Figure self = row->figures[VERNIER_SELF];
    if (may_be_in_tail(parser) && self > table->last_self) {
        stop_at_stale_tail(parser);
        return true;
    }
    if (is_cut_short(table, &reading->lines))
        return table_fail_cut_row(reading, error);
    if (!add_region(parser, row, error))
        return false;
    reading_warn_odd(reading, row->oddity);
    update_balance(parser, row);
    measure_row(table, reading->lines.length);
    table->row_line = reading->lines.number;
    if (figure_known(self))
        table->last_self = self;
    return true;
}

/* Where self times were rounded away or rows are missing, the outermost region's total is nearer the truth
 * than their sum. Old versions inflate a recursive region's total, so a whole table gains only what rounding
 * can lose. */
static void add_profiled_time(const Parser *parser)
{
    const Figure rounding = parser->reading->counter->rounding;
    if (!parser->rows_missing && rounding == 0)
        return;
    g_autoptr(GArray) threads = sum_threads(&parser->peer->rows[KIND_ROUTINE]);
    for (guint thread = 0; thread < threads->len; thread++) {
        const ThreadSums *sums = &g_array_index(threads, ThreadSums, thread);
        if (sums->rows == 0)
            continue;
        Figure unlisted = MAX(0, sums->largest_total - sums->self);
        if (!parser->rows_missing)
            unlisted = MIN(unlisted, sums->rows * rounding / 2);
        peer_add_time(parser->peer, STAT_PROFILED, thread, sums->self + unlisted);
    }
}

static void note_missing_rows(Parser *parser, const char *sign)
{
    parser->rows_missing = true;
    run_note(parser->reading->run, NOTE_MISSING_ROWS, "%s lacks some rows: %s",
             input_name(parser->reading->input), sign);
}

static void end_table(Parser *parser)
{
    const Table *table = &parser->table;
    if (can_balance(table) && !is_balanced(table)) {
        if (table->balanced_rows > 0 && may_have_tail(parser)) {
            parser->peer->rows[KIND_ROUTINE].count = table->balanced_rows;
            stop_at_stale_tail(parser);
        } else if (table->profiler_calls > table->region_calls) {
            note_missing_rows(parser, "the profiler counted more calls than its regions have");
        } else {
            note_missing_rows(parser, "the profiler's own rows count fewer calls than its regions have");
        }
    }
    parser->table = (Table){0};
}

static bool end_peer(Parser *parser, GError **error)
{
    if (!parser->peer)
        return true;
    add_profiled_time(parser);
    parser->peer = NULL;
    return reading_flush(parser->reading, error);
}

static bool check_task(const Parser *parser, const VernierTask *task, GError **error)
{
    const Reading *reading = parser->reading;
    if (parser->tasks > 0 && task->tasks != parser->tasks) {
        return reading_fail(reading, error,
                            "this table is from a run of %" PRId64 " ranks, those above from one of %" PRId64
                            "; put each run in a file of its own",
                            task->tasks, parser->tasks);
    }
    if (task->rank >= task->tasks || task->tasks > LIMIT_PEERS) {
        return reading_fail(reading, error, "the rank must be below the number of tasks, and that at most %d",
                            LIMIT_PEERS);
    }
    if (g_hash_table_contains(parser->ranks, GINT_TO_POINTER(task->rank))) {
        return reading_fail(reading, error, "rank %" PRId64 " has a table above already; delete one of them",
                            task->rank);
    }
    return true;
}

static bool read_task(Parser *parser, const VernierTask *task, GError **error)
{
    end_table(parser);
    if (may_have_tail(parser)) {
        stop_at_stale_tail(parser);
        return true;
    }
    if (!check_task(parser, task, error))
        return false;
    if (parser->tasks == 0)
        table_expect_peers(parser->reading, task->tasks);
    g_hash_table_add(parser->ranks, GINT_TO_POINTER(task->rank));
    parser->tasks = task->tasks;
    parser->tasks_read++;
    parser->rank = (int32_t)task->rank;
    return end_peer(parser, error);
}

/* For some months of 2023 and 2024 the default layout left out @thread. Looks ahead at the table's rows. */
static bool lacks_threads(const Reading *reading, const VernierHeading *heading)
{
    VernierHeading unnamed = *heading;
    unnamed.unnamed_threads = true;
    g_auto(Lines) lines = lines_start(reading->input);
    lines.offset = reading->lines.offset;
    for (char *line; (line = table_next_line(&lines));) {
        VernierHeading next_heading;
        if (vernier_parse_heading(line, &next_heading))
            break;
        VernierRow row;
        if (vernier_parse_row(&unnamed, line, lines.length, &row) && !vernier_name_has_thread(row.name))
            return true;
    }
    return false;
}

static void stop_at_second_table(Parser *parser)
{
    if (may_have_tail(parser)) {
        stop_at_stale_tail(parser);
    } else {
        table_note_second_report(parser->reading, parser->reading->lines.number);
        parser->finished = true;
    }
}

/* A rank has one table, or in the oldest layout one for each thread. */
static void read_heading(Parser *parser, const VernierHeading *heading)
{
    Reading *reading = parser->reading;
    const bool next_thread = figure_known(heading->thread) && heading->thread > parser->table.heading.thread;
    end_table(parser);
    if (parser->peer && !next_thread) {
        stop_at_second_table(parser);
        return;
    }
    if (!parser->peer) {
        parser->peer = reading_peer(reading, parser->rank);
        parser->rows_missing = false;
    }
    parser->table = (Table){.open = true, .heading = *heading, .row_line = reading->lines.number};
    parser->table.heading.unnamed_threads = heading->old_style && lacks_threads(reading, heading);
    g_hash_table_remove_all(parser->repeats);
    if (heading->layout == VERNIER_DRHOOK_LAYOUT)
        reading->counter->rounding = MILLISECOND;
}

static bool read_stray_line(Parser *parser, const char *line, GError **error)
{
    Table *table = &parser->table;
    const bool within_heading = table->shortest_row == 0 && !is_row_like(line);
    if (within_heading) {
        table->row_line = parser->reading->lines.number;
        return true;
    }
    if (may_be_in_tail(parser)) {
        if (is_row_like(line))
            stop_at_stale_tail(parser);
        return true;
    }
    return table_pass_over(parser->reading, line, table->row_line,
                           "a region's name@thread and a number for each column of the heading", error);
}

static bool read_line(Parser *parser, char *line, GError **error)
{
    const Table *table = &parser->table;
    VernierRow row;
    if (table->open && vernier_parse_row(&table->heading, line, parser->reading->lines.length, &row))
        return read_row(parser, &row, error);
    VernierTask task;
    if (parse_task_line(line, &task))
        return read_task(parser, &task, error);
    VernierHeading heading;
    if (vernier_parse_heading(line, &heading)) {
        read_heading(parser, &heading);
        return true;
    }
    return table->open ? read_stray_line(parser, line, error) : true;
}

static bool read_vernier(Reading *reading, GError **error)
{
    g_autoptr(GHashTable) ranks = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) repeats = g_hash_table_new(NULL, NULL);
    Parser parser = {.reading = reading, .rank = NO_RANK, .ranks = ranks, .repeats = repeats};
    reading->counter->clock = RUN_CLOCK_WALL;
    reading->counter->method = METHOD_INTERVAL;
    for (char *line; !parser.finished && (line = table_next_line(&reading->lines));) {
        if (!read_line(&parser, line, error))
            return false;
    }
    end_table(&parser);
    if (!parser.peer || parser.peer->rows[KIND_ROUTINE].count == 0) {
        return reading_fail(reading, error,
                            "the file ends before any row of Vernier's table; "
                            "check that the run finished and the file was copied whole");
    }
    add_profiled_time(&parser);
    return true;
}

const Format vernier_format = {
    .name = "vernier",
    .description = "Vernier's region tables",
    .usual_name = "vernier-output*",
    .role = FILES_ARE_PEERS,
    .probe_opening = probe_vernier_opening,
    .probe_whole = probe_vernier,
    .identify = identify_vernier,
    .overhead_on_all_peers = true,
    .read = read_vernier,
};
