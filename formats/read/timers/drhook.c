/* DrHook's wall-clock, CPU and counter profiles, with or without call paths. A file has a block for each
 * rank: a header, then a table. DrHook numbers ranks and threads from 1. */
#include "formats/read/timers/drhook_counters.h"
#include "formats/text_table.h"
#include "lib/util/limits.h"

#include <inttypes.h>

#define HEADER "Profiling information for program='"
#define MEMORY_HEADER "Memory-profiling information for program='"
#define WALL_TIME_LINE "Wall-time is"
#define CPU_TIME_LINE "Total CPU-time is"
#define CALLS_HEADING "# of calls"
#define NAME_HEADING "Routine@<thread-id>"

#define HEADER_ROUNDING (10 * MILLISECOND)

typedef struct {
    unsigned first_line;
    /* From the header, which a pasted table may lack. */
    int32_t rank;
    char *program;
    char *memory;
    RunClock clock;
    Figure procs;
    GArray *thread_times; /* Figure */
    /* From the table. */
    bool in_table;
    unsigned rates;
    bool has_clusters;
    unsigned row_line;  /* of the last line that belonged to it */
    size_t name_column; /* of the last row */
    DrHookTable table;
} Block;

static void block_init(Block *block, unsigned first_line)
{
    *block = (Block){.first_line = first_line,
                     .rank = NO_RANK,
                     .clock = RUN_CLOCK_WALL,
                     .thread_times = g_array_new(FALSE, FALSE, sizeof(Figure))};
    drhook_table_init(&block->table);
}

static void block_clear(Block *block)
{
    g_free(block->program);
    g_free(block->memory);
    g_array_unref(block->thread_times);
    drhook_table_clear(&block->table);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Block, block_clear)

static bool opens_with(const Input *input, const char *text)
{
    g_auto(Lines) lines = lines_start(input);
    const char *line = table_next_line(&lines);
    return line && scan_word(&line, text);
}

static Confidence probe_drhook_opening(const Input *opening)
{
    return confidence_if(opens_with(opening, HEADER), CONFIDENCE_CERTAIN);
}

/* A job's log repeats the first rank's header without the table, and is no profile. */
static Confidence probe_drhook(const Input *input)
{
    return confidence_if(input_contains(input, "(sec)") && input_contains(input, NAME_HEADING),
                         CONFIDENCE_LIKELY);
}

/* Takes what follows HEADER, cuts it down to the program's name, and gives the rank or NO_RANK. */
static int32_t cut_rank(char *after_header)
{
    static const char rank_mark[] = "', proc#";
    char *program_end = g_strrstr(after_header, rank_mark);
    if (!program_end)
        return NO_RANK;
    *program_end = '\0';
    const char *at = program_end + strlen(rank_mark);
    Figure proc = 0;
    if (!scan_count(&at, &proc) || proc < 1 || proc > LIMIT_PEERS)
        return NO_RANK;
    return (int32_t)(proc - 1);
}

/* From "... on proc#2 (4 procs, 2 threads)"; 0 if it does not say. */
static Figure parse_procs(const char *line)
{
    const char *opening = strrchr(line, '(');
    if (!opening)
        return 0;
    const char *at = opening + 1;
    Figure procs = 0;
    return scan_count(&at, &procs) && scan_word(&at, "procs") ? procs : 0;
}

/* The local time after a label, as in `started : 20260131 235959`, in seconds since 1970; else 0. */
static int64_t find_time(const Input *input, const char *label)
{
    g_autofree char *text = input_line_after(input, label);
    if (!text)
        return 0;
    g_autoptr(GTimeZone) zone = g_time_zone_new_local();
    g_autoptr(GDateTime) time = g_date_time_new_from_iso8601(skip_blanks(text), zone);
    return time ? g_date_time_to_unix(time) : 0;
}

static void identify_drhook(const Input *input, Identity *identity)
{
    g_autofree char *program = input_line_after(input, HEADER);
    if (!program)
        return;
    identity->rank = cut_rank(program);
    identity->lifetime.start = find_time(input, "Instrumentation started :");
    identity->lifetime.end = find_time(input, "Instrumentation   ended :");

    g_autofree char *time_line = input_line_after(input, WALL_TIME_LINE);
    bool cpu_time = false;
    if (!time_line) {
        time_line = input_line_after(input, CPU_TIME_LINE);
        cpu_time = time_line != NULL;
    }
    const Figure procs = time_line ? parse_procs(time_line) : 0;
    identity->job = g_strdup_printf("%s time of %s on %" PRId64 " ranks", cpu_time ? "CPU" : "wall-clock",
                                    program, MAX(procs, 1));
}

static Figure stated_thread_time(const Block *block, guint thread)
{
    return thread < block->thread_times->len ? g_array_index(block->thread_times, Figure, thread) : 0;
}

/* Self times under half a millisecond are printed as 0, and rows under DR_HOOK_PROFILE_LIMIT are left out.
 * The outermost total makes up for the first, and the header's coarser time of each thread for the second. */
static void add_profiled_time(Reading *reading, const Block *block, Peer *peer)
{
    g_autoptr(GArray) threads = sum_threads(&peer->rows[block->table.kind]);
    for (guint thread = 0; thread < threads->len; thread++) {
        const ThreadSums *sums = &g_array_index(threads, ThreadSums, thread);
        const Figure rounding = sums->rows * MILLISECOND / 2;
        const Figure stated = stated_thread_time(block, thread);
        if (stated - rounding - HEADER_ROUNDING > sums->self) {
            peer_add_time(peer, STAT_PROFILED, thread, stated);
            run_note(reading->run, NOTE_MISSING_ROWS,
                     "%s lists less time than its header states, so rows were left out; percentages are of "
                     "the whole",
                     input_name(reading->input));
        } else if (sums->rows > 0) {
            const Figure rounded_away = CLAMP(sums->largest_total - sums->self, 0, rounding);
            peer_add_time(peer, STAT_PROFILED, thread, sums->self + rounded_away);
        }
    }
}

static bool declare_time(Reading *reading, const Block *block, GError **error)
{
    Counter time = counter_of_time(NULL);
    time.clock = block->clock;
    time.method = METHOD_INTERVAL;
    time.rounding = MILLISECOND;
    guint number = 0;
    return reading_declare_counter(reading, time, &number, error);
}

static void describe_run(Reading *reading, const Block *block)
{
    Run *run = reading->run;
    if (!run->program)
        run->program = g_strdup(block->program);
    if (block->procs > 0 && block->procs <= LIMIT_PEERS)
        table_expect_peers(reading, block->procs);
}

static bool is_of_other_program(const Block *block, const Run *run)
{
    return block->program && run->program && strcmp(block->program, run->program) != 0;
}

/* Makes a peer of the block. `ranks` holds those read so far. */
static bool end_block(Reading *reading, Block *block, GHashTable *ranks, GError **error)
{
    const Run *run = reading->run;
    if (block->table.rows->len == 0)
        return true;
    const bool other_clock =
        reading->counter->clock != RUN_CLOCK_NONE && reading->counter->clock != block->clock;
    if (other_clock || g_hash_table_contains(ranks, GINT_TO_POINTER(block->rank))) {
        table_note_second_report(reading, block->first_line);
        return true;
    }
    if (is_of_other_program(block, run)) {
        reading->lines.number = block->first_line;
        return reading_fail(reading, error,
                            "this table is of %s, those above of %s; put each run in a file of its own",
                            block->program, run->program);
    }
    if (g_hash_table_size(ranks) > 0 && !reading_flush(reading, error))
        return false;
    g_hash_table_add(ranks, GINT_TO_POINTER(block->rank));

    if (!declare_time(reading, block, error))
        return false;
    describe_run(reading, block);
    Peer *peer = reading_peer(reading, block->rank);
    if (block->memory)
        peer->details = g_strconcat("memory: ", block->memory, NULL);
    if (!drhook_table_fill_peer(&block->table, reading, peer, error))
        return false;
    add_profiled_time(reading, block, peer);
    return drhook_add_counters(&block->table, reading, peer, error);
}

static bool read_row(const Reading *reading, Block *block, char *line)
{
    HookRow row;
    if (!hook_row_parse(line, block->rates, &row))
        return false;
    if (!drhook_table_add_row(&block->table, &row, block->has_clusters))
        return false;
    reading_warn_odd(reading, row.oddity);
    if (block->rates == HOOK_COUNTER_RATES)
        drhook_take_rates(&block->table, reading, row.rates);
    block->name_column = (size_t)(row.name - line);
    return true;
}

/* Callers stand far to the right, under the row's name. Tabs may have shrunk their indent. */
static bool is_caller_line(const Reading *reading, const Block *block, const char *line)
{
    if (block->table.rows->len == 0 || !table_continues(reading, block->row_line))
        return false;
    return strspn(line, BLANKS) >= block->name_column / 4 && !is_row_like(line);
}

static bool read_table_line(Reading *reading, Block *block, char *line, GError **error)
{
    if (read_row(reading, block, line)) {
        block->row_line = reading->lines.number;
        return true;
    }
    if (drhook_is_size_line(line)) {
        drhook_take_sizes(&block->table, reading, line);
        block->row_line = reading->lines.number;
        return true;
    }
    if (is_caller_line(reading, block, line)) {
        drhook_table_add_caller(&block->table, skip_blanks(line));
        block->row_line = reading->lines.number;
        return true;
    }
    const bool within_heading = block->table.rows->len == 0 && !is_row_like(line);
    if (within_heading) {
        block->row_line = reading->lines.number;
        return true;
    }
    return table_pass_over(reading, line, block->row_line,
                           "a number for each column of the heading, then name@thread", error);
}

/* Takes what follows "Thread#": `2:  4.00 sec`. */
static void read_thread_time(const Reading *reading, Block *block, const char *at)
{
    Figure thread = 0;
    if (!scan_count(&at, &thread) || !scan_word(&at, ":") || thread != block->thread_times->len + 1)
        return;
    Figure time = 0;
    Oddity oddity = ODD_NONE;
    if (!scan_any_amount(&at, SECOND, &time, &oddity))
        return;
    reading_warn_odd(reading, oddity);
    g_array_append_val(block->thread_times, time);
}

static void read_header_line(const Reading *reading, Block *block, const char *line)
{
    const char *at = line;
    if (strstr(line, CALLS_HEADING)) {
        block->in_table = true;
        block->rates = strstr(line, "MFlops") ? HOOK_COUNTER_RATES : HOOK_TIME_RATES;
        block->has_clusters = strstr(line, "[Cluster") != NULL;
        block->row_line = reading->lines.number;
    } else if (scan_word(&at, WALL_TIME_LINE)) {
        block->procs = parse_procs(at);
    } else if (scan_word(&at, CPU_TIME_LINE)) {
        block->procs = parse_procs(at);
        block->clock = RUN_CLOCK_CPU;
    } else if (scan_word(&at, "Memory usage :")) {
        g_free(block->memory);
        block->memory = g_strdup(skip_blanks(at));
    } else if (scan_word(&at, "Thread#")) {
        read_thread_time(reading, block, at);
    }
}

static bool starts_block(const Block *block, const char *line)
{
    const char *at = line;
    if (scan_word(&at, HEADER) || scan_word(&at, MEMORY_HEADER))
        return true;
    return block->in_table && strstr(line, CALLS_HEADING);
}

static bool read_line(Reading *reading, Block *block, char *line, GError **error)
{
    if (block->in_table)
        return read_table_line(reading, block, line, error);
    const char *at = line;
    if (!scan_word(&at, HEADER)) {
        read_header_line(reading, block, line);
        return true;
    }
    block->program = g_strdup(at);
    block->rank = cut_rank(block->program);
    if (block->rank == NO_RANK)
        return reading_fail(reading, error, "expected the rank, as in proc#1, from 1 to %d", LIMIT_PEERS);
    return true;
}

static bool read_drhook(Reading *reading, GError **error)
{
    g_autoptr(GHashTable) ranks = g_hash_table_new(NULL, NULL);
    g_auto(Block) block;
    block_init(&block, 1);
    for (char *line; (line = table_next_line(&reading->lines));) {
        if (starts_block(&block, line)) {
            if (!end_block(reading, &block, ranks, error))
                return false;
            block_clear(&block);
            block_init(&block, reading->lines.number);
        }
        if (!read_line(reading, &block, line, error))
            return false;
    }
    if (!end_block(reading, &block, ranks, error))
        return false;
    if (g_hash_table_size(ranks) == 0) {
        return reading_fail(reading, error,
                            "the file ends before any row of DrHook's table; import the drhook.prof.N files "
                            "of a finished run");
    }
    return true;
}

const Format drhook_format = {
    .name = "drhook",
    .description = "DrHook's profiles",
    .role = FILES_ARE_PEERS,
    .probe_opening = probe_drhook_opening,
    .probe_whole = probe_drhook,
    .identify = identify_drhook,
    .usual_name = "drhook.prof.*",
    .optional_counter = DRHOOK_SIZE_COUNTER,
    .files_are_labels = true,
    .read = read_drhook,
};

static Confidence probe_memory_opening(const Input *opening)
{
    return confidence_if(opens_with(opening, MEMORY_HEADER), CONFIDENCE_CERTAIN);
}

static Confidence probe_memory(const Input *input)
{
    if (probe_drhook(input) != CONFIDENCE_NONE)
        return CONFIDENCE_NONE; /* a log with both tables is read for its times */
    return confidence_if(input_contains(input, "Memory-%") && input_contains(input, NAME_HEADING),
                         CONFIDENCE_LIKELY);
}

static bool decline_memory(Reading *reading, GError **error)
{
    return reading_fail(reading, error,
                        "this is a DrHook memory table, which holds no times; run with DR_HOOK_OPT=prof and "
                        "import the drhook.prof.N files");
}

const Format drhook_memory_format = {
    .name = "drhook-memory",
    .description = "DrHook's memory tables",
    .role = FILES_ARE_PEERS,
    .probe_opening = probe_memory_opening,
    .probe_whole = probe_memory,
    .read = decline_memory,
    .declined = true,
};
