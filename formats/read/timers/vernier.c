/* Vernier's region tables, in its default and its drhook layout, one rank to a file or collated.
 *
 * The writer of a collated file does not truncate it, so the end of an earlier, longer run can follow the
 * last table with nothing between. Two facts of every true table expose that: Self falls from row to row, and
 * the profiler's own rows count exactly the calls of the others. A table where the second holds is
 * "balanced". */
#include "formats/scan.h"
#include "formats/text_table.h"
#include "lib/util/limits.h"

#include <inttypes.h>
#include <string.h>

enum { OVERHEAD_WIDTH = 15, CALLS_WIDTH = 10, NARROWEST_ROW = 72, MOST_COLUMNS = 16 };

typedef enum { COLUMN_SELF, COLUMN_TOTAL, COLUMN_RAW, COLUMN_OVERHEAD, COLUMN_CALLS, COLUMN_OTHER } Column;
typedef enum { LAYOUT_NONE, LAYOUT_DEFAULT, LAYOUT_DRHOOK } Layout;

typedef struct {
    char *name;
    Figure thread;
    Figure figures[COLUMN_OTHER + 1];
} Region;

typedef struct {
    Layout layout;
    Column columns[MOST_COLUMNS];
    unsigned column_count;
    bool unnamed_threads; /* names lack @thread */
    Figure thread;        /* of a `Thread: N` table, else unknown */
    unsigned row_line;
    size_t row_length; /* of the shortest row */
    bool aligned;      /* rows have kept their printed width, so a shorter one has lost digits */
    Figure last_self;
    WideFigure user_calls, profiler_calls;
    size_t balanced_rows; /* the peer's rows when the table was last balanced */
} Table;

typedef struct {
    Reading *reading;
    Peer *peer; /* NULL until the block's first heading */
    int32_t rank;
    Figure tasks; /* from the first Task line; 0 without */
    Figure blocks;
    Table table;
    GHashTable *ranks;   /* those of the Task lines so far */
    GHashTable *repeats; /* routine to its rows so far, where names lack @thread */
    bool whole;          /* no row of the peer is known to be missing */
    bool finished;
} Parser;

/* Takes what follows "Task ". */
static bool parse_task(const char *at, Figure *tasks, Figure *rank)
{
    Figure number = 0;
    return scan_count(&at, &number) && scan_word(&at, "of") && scan_count(&at, tasks) &&
           scan_word(&at, ":") && scan_word(&at, "MPI rank ID") && scan_count(&at, rank);
}

static bool parse_default_heading(const char *at, Table *table)
{
    static const char *const headings[] = {"Self (s)", "Total (s)", "Total (raw) (s)", "Overhead (s)",
                                           "Calls"};
    *table = (Table){.layout = LAYOUT_DEFAULT, .thread = FIGURE_UNKNOWN};
    if (!scan_word(&at, "Region") &&
        !(scan_word(&at, "Thread:") && (scan_word(&at, "All") || scan_count(&at, &table->thread))))
        return false;
    while (*(at = skip_blanks(at)) && table->column_count < MOST_COLUMNS) {
        Column column = 0;
        while (column < COLUMN_OTHER && !scan_word(&at, headings[column]))
            column++;
        if (column == COLUMN_OTHER)
            at += strcspn(at, " \t");
        table->columns[table->column_count++] = column;
    }
    return table->column_count >= 2 && table->columns[0] == COLUMN_SELF;
}

static bool parse_heading(const char *line, Table *table)
{
    if (parse_default_heading(line, table))
        return true;
    *table = (Table){.layout = LAYOUT_DRHOOK, .thread = FIGURE_UNKNOWN};
    return strstr(line, "# of calls") && g_str_has_suffix(line, "Routine@");
}

static Layout find_layout(const Input *input)
{
    g_auto(Lines) lines = lines_start(input);
    Table table;
    for (const char *line; (line = table_next_line(&lines));) {
        if (parse_heading(line, &table))
            return table.layout;
    }
    return LAYOUT_NONE;
}

static Confidence probe_vernier(const Input *input)
{
    return confidence_if((input_contains(input, "(s)") || input_contains(input, "Routine@")) &&
                             find_layout(input),
                         CONFIDENCE_LIKELY);
}

static Confidence probe_vernier_opening(const Input *opening)
{
    if (input_contains(opening, "#   V E R N I E R"))
        return CONFIDENCE_LIKELY;
    return probe_vernier(opening);
}

/* Files are BASE-RANK; a number that ends any other name is no rank. */
static int32_t rank_by_name(const Input *input)
{
    const char *dash = strrchr(input_name(input), '-'), *at = dash ? dash + 1 : "";
    Figure rank = 0;
    return scan_count(&at, &rank) && (!*at || strcmp(at, ".gz") == 0 || strstr(input_name(input), "-output"))
               ? rank_in_name(input)
               : NO_RANK;
}

static void identify_vernier(const Input *input, Identity *identity)
{
    g_autofree char *task = input_line_after(input, "Task ");
    Figure tasks = 0, rank = 0;
    if (task && parse_task(task, &tasks, &rank) && rank < LIMIT_PEERS) {
        identity->rank = (int32_t)rank;
        identity->job = g_strdup_printf("%" PRId64 " ranks", tasks);
    } else {
        identity->rank = rank_by_name(input);
    }
}

/* Subtraction can leave Self a hair below zero. */
static bool scan_time(const char **at, Figure *time)
{
    if (scan_scaled(at, SECOND, time))
        return true;
    const char *rest = *at;
    if (!scan_word(&rest, "-") || !scan_scaled(&rest, SECOND, time) || *time > MILLISECOND)
        return false;
    *time = 0;
    *at = rest;
    return true;
}

/* In 0.5.0 a count of ten digits or more touches the overhead before it. */
static bool scan_overhead(const char **at, const char *end, Figure *overhead)
{
    const char *start = *at;
    if (end - start < OVERHEAD_WIDTH + CALLS_WIDTH || start[OVERHEAD_WIDTH] == ' ' ||
        strspn(start + OVERHEAD_WIDTH - 1, "0123456789") <= CALLS_WIDTH || start[1] != ' ')
        return scan_time(at, overhead);
    g_autofree char *column = g_strndup(start, OVERHEAD_WIDTH);
    const char *cursor = column;
    *at = start + OVERHEAD_WIDTH;
    return scan_time(&cursor, overhead) && !*cursor;
}

static bool scan_columns(const Table *table, const char *at, const char *end, Region *region)
{
    for (unsigned i = 0; i < table->column_count; i++) {
        const Column column = table->columns[i];
        Figure *figure = &region->figures[column];
        if (!(column >= COLUMN_CALLS      ? scan_count(&at, figure)
              : column == COLUMN_OVERHEAD ? scan_overhead(&at, end, figure)
                                          : scan_time(&at, figure)))
            return false;
    }
    return at == end;
}

/* Where the last `fields` blank-separated fields begin, less the blanks before them. */
static char *before_fields(const char *line, char *end, unsigned fields)
{
    while (fields--) {
        while (end > line && !g_ascii_isspace(end[-1]))
            end--;
        while (end > line && g_ascii_isspace(end[-1]))
            end--;
    }
    return end;
}

/* The `@` of a name's thread, which is the last one before `end`; *rest is what follows the number. */
static char *find_thread(char *name, const char *end, Figure *thread, const char **rest)
{
    char *mark = memrchr(name, '@', (size_t)(end - name));
    if (!mark || mark == name || !g_ascii_isdigit(mark[1]))
        return NULL;
    *rest = mark + 1;
    return scan_count(rest, thread) ? mark : NULL;
}

/* Leaves the line as it was unless it is a row. */
static bool parse_row(const Table *table, char *line, size_t length, Region *region)
{
    char *const end = line + length;
    *region = (Region){line + (skip_blanks(line) - line),
                       table->thread,
                       {FIGURE_UNKNOWN, FIGURE_UNKNOWN, FIGURE_UNKNOWN, FIGURE_UNKNOWN, FIGURE_UNKNOWN}};
    if (table->layout == LAYOUT_DRHOOK) {
        HookRow row;
        if (!hook_row_parse(line, 2, &row))
            return false;
        region->name = row.name;
        region->figures[COLUMN_SELF] = row.self;
        region->figures[COLUMN_TOTAL] = row.total;
        region->figures[COLUMN_CALLS] = row.calls;
    }
    const char *rest = NULL;
    char *name_end = NULL;
    if (table->unnamed_threads) {
        rest = name_end = before_fields(line, end, table->column_count);
    } else {
        name_end = find_thread(region->name, end, &region->thread, &rest);
    }
    if (!name_end || name_end <= region->name || !scan_columns(table, rest, end, region))
        return false;
    *name_end = '\0';
    return true;
}

static bool is_balanced(const Table *table)
{
    return table->profiler_calls && table->profiler_calls == table->user_calls;
}

/* Only the last table of a collated file can have a stale tail. */
static bool may_have_tail(const Parser *parser)
{
    return parser->tasks && parser->blocks == parser->tasks;
}

static void stop_at_stale_tail(Parser *parser)
{
    run_note(parser->reading->run, "stale tail",
             "%s ends with what is left of an earlier, longer run, which was not read; "
             "Vernier does not empty the file, so delete it before each run",
             input_name(parser->reading->input));
    parser->finished = true;
}

static Figure next_unnamed_thread(Parser *parser, Id routine)
{
    const guint seen = GPOINTER_TO_UINT(g_hash_table_lookup(parser->repeats, GUINT_TO_POINTER(routine)));
    g_hash_table_insert(parser->repeats, GUINT_TO_POINTER(routine), GUINT_TO_POINTER(seen + 1));
    if (seen == 1) {
        run_note(parser->reading->run, "unnamed threads",
                 "this version of Vernier does not say which thread a row is from; "
                 "each region's slowest is shown as thread 0");
    }
    return seen;
}

static bool add_region(Parser *parser, Region *region, GError **error)
{
    Table *table = &parser->table;
    const Figure *figures = region->figures;
    const uint32_t flags = region_flags(region->name);
    const Id routine = catalog_add_routine(
        parser->reading->catalog, &(Routine){.symbol = region->name, .type = EVENT_REGION, .flags = flags});
    if (!figure_known(region->thread))
        region->thread = next_unnamed_thread(parser, routine);
    if (region->thread >= LIMIT_THREADS)
        return reading_fail(parser->reading, error, "the thread's number must be below %d", LIMIT_THREADS);

    Figure *row =
        peer_add(parser->peer, KIND_ROUTINE, (ItemKey){.routine = routine}, (uint32_t)region->thread);
    set_region_figures(row, figures[COLUMN_SELF], figures[COLUMN_TOTAL], figures[COLUMN_CALLS]);
    row[SLOT_OVERHEAD] = figures[COLUMN_OVERHEAD];
    if (figure_known(figures[COLUMN_RAW]) && figure_known(figures[COLUMN_TOTAL]))
        row[SLOT_OVERHEAD] = MAX(0, figures[COLUMN_TOTAL] - figures[COLUMN_RAW]);

    table->last_self = figures[COLUMN_SELF];
    const bool profiler = flags && region->name[0] == '_';
    *(profiler ? &table->profiler_calls : &table->user_calls) += (uint64_t)figure_or_zero(row[SLOT_CALLS]);
    if (is_balanced(table))
        table->balanced_rows = parser->peer->rows[KIND_ROUTINE].count;
    return true;
}

static bool read_row(Parser *parser, Region *region, GError **error)
{
    Table *table = &parser->table;
    const Lines *lines = &parser->reading->lines;
    if (is_balanced(table) && may_have_tail(parser) && region->figures[COLUMN_SELF] > table->last_self) {
        stop_at_stale_tail(parser);
        return true;
    }
    if (!lines->ended && table->layout == LAYOUT_DEFAULT && table->aligned &&
        lines->length < table->row_length) {
        return reading_fail(parser->reading, error,
                            "the file ends in the middle of a row; copy it again, or delete that line");
    }
    table->row_line = lines->number;
    table->aligned |= lines->length == table->row_length && lines->length >= NARROWEST_ROW;
    table->row_length = table->row_length ? MIN(table->row_length, lines->length) : lines->length;
    return add_region(parser, region, error);
}

/* Where self times were rounded away or rows are missing, the outermost region's total is nearer the truth
 * than their sum. Old versions inflate a recursive region's total, so a whole table gains only what rounding
 * can lose. */
static void end_peer(const Parser *parser)
{
    const Figure rounding = parser->reading->run->rounding;
    if (!parser->peer || (parser->whole && !rounding))
        return;
    g_autoptr(GArray) threads = sum_threads(&parser->peer->rows[KIND_ROUTINE]);
    for (guint thread = 0; thread < threads->len; thread++) {
        const ThreadSums *sums = &g_array_index(threads, ThreadSums, thread);
        const Figure lost = MAX(0, sums->largest_total - sums->self);
        if (sums->rows) {
            peer_add_time(parser->peer, STAT_PROFILED, thread,
                          sums->self + (parser->whole ? MIN(lost, sums->rows * rounding / 2) : lost));
        }
    }
}

static void end_table(Parser *parser)
{
    const Table *table = &parser->table;
    if (table->profiler_calls && !is_balanced(table)) {
        if (table->balanced_rows && may_have_tail(parser)) {
            parser->peer->rows[KIND_ROUTINE].count = table->balanced_rows;
            stop_at_stale_tail(parser);
        } else if (table->profiler_calls > table->user_calls) {
            parser->whole = false;
            run_note(parser->reading->run, "missing rows",
                     "%s lacks some rows: the profiler counted more calls than its regions have",
                     input_name(parser->reading->input));
        }
    }
    parser->table = (Table){0};
}

static bool read_task(Parser *parser, Figure tasks, Figure rank, GError **error)
{
    Reading *reading = parser->reading;
    end_table(parser);
    if (parser->tasks && (tasks != parser->tasks || parser->blocks == tasks)) {
        if (parser->blocks < parser->tasks) {
            return reading_fail(reading, error,
                                "this table is from a run of %" PRId64
                                " ranks, those above from one of %" PRId64
                                "; put each run in a file of its own",
                                tasks, parser->tasks);
        }
        stop_at_stale_tail(parser);
        return true;
    }
    if (rank >= tasks || tasks > LIMIT_PEERS) {
        return reading_fail(reading, error, "the rank must be below the number of tasks, and that at most %d",
                            LIMIT_PEERS);
    }
    if (!g_hash_table_add(parser->ranks, GINT_TO_POINTER(rank))) {
        return reading_fail(reading, error, "rank %" PRId64 " has a table above already; delete one of them",
                            rank);
    }
    if (!parser->tasks)
        table_expect_peers(reading, tasks);
    parser->tasks = tasks;
    parser->blocks++;
    parser->rank = (int32_t)rank;
    end_peer(parser);
    return !g_steal_pointer(&parser->peer) || reading_flush(reading, error);
}

/* For some months of 2023 and 2024 the default layout left out @thread. */
static bool lacks_threads(const Reading *reading, const Table *table)
{
    g_auto(Lines) lines = lines_start(reading->input);
    lines.offset = reading->lines.offset;
    Table unnamed = *table, next;
    unnamed.unnamed_threads = true;
    for (char *line; (line = table_next_line(&lines)) && !parse_heading(line, &next);) {
        Region region;
        const char *rest = NULL;
        if (parse_row(&unnamed, line, lines.length, &region) &&
            !(find_thread(region.name, region.name + strlen(region.name), &region.thread, &rest) && !*rest))
            return true;
    }
    return false;
}

static void begin_table(Parser *parser, const Table *table, const char *heading)
{
    Reading *reading = parser->reading;
    const bool next_thread = figure_known(table->thread) && table->thread > parser->table.thread;
    const bool last_block = may_have_tail(parser);
    end_table(parser);
    if (parser->peer && !next_thread) {
        if (last_block) {
            stop_at_stale_tail(parser);
        } else {
            table_note_second_report(reading, reading->lines.number);
        }
        parser->finished = true;
        return;
    }
    parser->peer = reading_peer(reading, parser->rank);
    parser->whole = true;
    parser->table = *table;
    parser->table.row_line = reading->lines.number;
    parser->table.unnamed_threads = strstr(heading, "Thread:") && lacks_threads(reading, table);
    g_hash_table_remove_all(parser->repeats);
    if (table->layout == LAYOUT_DRHOOK)
        reading->run->rounding = MILLISECOND;
}

static bool read_other_line(Parser *parser, const char *line, GError **error)
{
    Reading *reading = parser->reading;
    const char *at = skip_blanks(line);
    Figure tasks = 0, rank = 0;
    Table table;
    if (scan_word(&at, "Task") && parse_task(at, &tasks, &rank))
        return read_task(parser, tasks, rank, error);
    if (parse_heading(line, &table)) {
        begin_table(parser, &table, line);
    } else if (!parser->table.layout) {
        return true;
    } else if (!parser->table.row_length && !is_row_like(line)) {
        parser->table.row_line = reading->lines.number; /* the rest of the heading */
    } else if (is_balanced(&parser->table) && may_have_tail(parser)) {
        if (is_row_like(line))
            stop_at_stale_tail(parser);
    } else {
        return table_pass_over(reading, line, parser->table.row_line,
                               "a region's name@thread and a number for each column of the heading", error);
    }
    return true;
}

static bool read_vernier(Reading *reading, GError **error)
{
    g_autoptr(GHashTable) ranks = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) repeats = g_hash_table_new(NULL, NULL);
    Parser parser = {.reading = reading, .rank = NO_RANK, .ranks = ranks, .repeats = repeats};
    reading->run->clock = RUN_CLOCK_WALL;
    reading->run->method = METHOD_INTERVAL;
    for (char *line; !parser.finished && (line = table_next_line(&reading->lines));) {
        Region region;
        const bool is_row =
            parser.table.layout && parse_row(&parser.table, line, reading->lines.length, &region);
        if (!(is_row ? read_row(&parser, &region, error) : read_other_line(&parser, line, error)))
            return false;
    }
    end_table(&parser);
    end_peer(&parser);
    if (!parser.peer || !parser.peer->rows[KIND_ROUTINE].count) {
        return reading_fail(reading, error,
                            "the file ends before any row of Vernier's table; "
                            "check that the run finished and the file was copied whole");
    }
    return true;
}

const Format vernier_format = {
    .name = "vernier",
    .description = "Vernier's region tables",
    .role = FILES_ARE_PEERS,
    .probe_opening = probe_vernier_opening,
    .probe_whole = probe_vernier,
    .identify = identify_vernier,
    .read = read_vernier,
};
