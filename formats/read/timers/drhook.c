/* DrHook's wall-clock, CPU and counter profiles, with or without call paths. It numbers ranks and threads
 * from
 * 1. Whether a table holds call paths shows only in the table as a whole, so its rows are gathered first. */
#include "formats/scan.h"
#include "formats/text_table.h"
#include "lib/util/limits.h"

#include <inttypes.h>
#include <string.h>

#define HEADER "Profiling information for program='"
#define MEMORY_HEADER "Memory-profiling information for program='"
#define NAME_HEADING "Routine@<thread-id>"

typedef struct {
    char *name;
    const char *file;
    uint32_t thread;
    Figure self, total, calls;
    guint first_caller, callers; /* in Block.callers, nearest first */
} TimerRow;

/* One header and the table under it. */
typedef struct {
    int32_t rank;
    unsigned first_line;
    char *program;
    char *memory;
    RunClock clock;
    Figure procs;
    unsigned rates; /* 0 before the heading */
    bool clusters;
    unsigned row_line;
    size_t name_column; /* of the last row */
    GArray *entries;
    GPtrArray *callers;
    GArray *thread_times; /* Figure */
    GStringChunk *strings;
} Block;

static void block_init(Block *block, unsigned first_line)
{
    *block = (Block){.rank = NO_RANK,
                     .first_line = first_line,
                     .clock = RUN_CLOCK_WALL,
                     .entries = g_array_new(FALSE, FALSE, sizeof(TimerRow)),
                     .callers = g_ptr_array_new(),
                     .thread_times = g_array_new(FALSE, FALSE, sizeof(Figure)),
                     .strings = g_string_chunk_new(16384)};
}

static void block_clear(Block *block)
{
    g_array_unref(block->entries);
    g_ptr_array_unref(block->callers);
    g_array_unref(block->thread_times);
    g_string_chunk_free(block->strings);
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

/* Takes what follows HEADER, and cuts it down to the program's name. */
static int32_t parse_header(char *rest)
{
    char *end = g_strrstr(rest, "', proc#");
    if (!end)
        return NO_RANK;
    const char *at = end + strlen("', proc#");
    *end = '\0';
    Figure proc = 0;
    return scan_count(&at, &proc) && proc >= 1 && proc <= LIMIT_PEERS ? (int32_t)(proc - 1) : NO_RANK;
}

/* From "... on proc#2 (4 procs, 2 threads)"; 0 if it does not say. */
static Figure parse_procs(const char *line)
{
    const char *at = strrchr(line, '(');
    Figure procs = 0;
    return at && scan_word(&at, "(") && scan_count(&at, &procs) && scan_word(&at, "procs") ? procs : 0;
}

static void identify_drhook(const Input *input, Identity *identity)
{
    g_autofree char *program = input_line_after(input, HEADER);
    if (!program)
        return;
    identity->rank = parse_header(program);
    g_autofree char *wall = input_line_after(input, "Wall-time is");
    g_autofree char *cpu = wall ? NULL : input_line_after(input, "Total CPU-time is");

    const Figure procs = wall || cpu ? parse_procs(wall ? wall : cpu) : 0;
    identity->job = g_strdup_printf("%s time of %s on %" PRId64 " ranks", cpu ? "CPU" : "wall-clock", program,
                                    MAX(procs, 1));
}

static Id add_routine(Catalog *catalog, const char *name, const char *file)
{

    return catalog_add_routine(catalog,
                               &(Routine){.symbol = name, .file = file, .flags = region_flags(name)});
}

static TimerRow *entry_at(const Block *block, guint index)
{
    return &g_array_index(block->entries, TimerRow, index);
}

/* Packed paths read MAIN/STEP/FLUX, but a plain name may hold a slash too. In a table of paths most such
 * names extend another row's. */
static bool has_packed_paths(const Block *block)
{
    guint slashed = 0, extending = 0;
    g_autoptr(GHashTable) names = NULL;
    for (guint i = 0; i < block->entries->len; i++) {
        const char *name = entry_at(block, i)->name, *slash = strrchr(name, '/');
        if (!slash)
            continue;
        if (!names) {
            names = g_hash_table_new(g_str_hash, g_str_equal);
            for (guint other = 0; other < block->entries->len; other++)
                g_hash_table_add(names, entry_at(block, other)->name);
        }
        g_autofree char *prefix = g_strndup(name, (size_t)(slash - name));
        slashed++;
        extending += g_hash_table_contains(names, prefix) ? 1 : 0;
    }
    return extending && extending * 2 >= slashed;
}

static Id extend_path(Catalog *catalog, Id parent, const char *name, const char *file)
{
    return catalog_add_item(catalog, KIND_PATH,
                            (ItemKey){.parent = parent, .routine = add_routine(catalog, name, file)});
}

static Id add_path(Catalog *catalog, const Block *block, const TimerRow *entry, bool packed)
{
    Id path = NO_ID;
    for (guint i = entry->callers; i-- > 0;)
        path = extend_path(catalog, path, block->callers->pdata[entry->first_caller + i], NULL);
    char *name = entry->name;
    for (char *slash; packed && (slash = strchr(name + 1, '/')) && slash[1]; name = slash + 1) {
        *slash = '\0';
        path = extend_path(catalog, path, name, NULL);
    }
    return extend_path(catalog, path, name, entry->file);
}

/* A worker thread's paths omit the callers on the master thread. */
static void mark_workers_paths(Peer *peer)
{
    const Rows *rows = &peer->rows[KIND_PATH];
    g_autoptr(GHashTable) on_master = g_hash_table_new(NULL, NULL);
    for (size_t i = 0; i < rows->count; i++) {
        if (rows->rows[i].thread == 0)
            g_hash_table_add(on_master, GUINT_TO_POINTER(rows->rows[i].item));
    }
    for (size_t i = 0; i < rows->count; i++) {
        if (!g_hash_table_contains(on_master, GUINT_TO_POINTER(rows->rows[i].item)))
            catalog_item(peer->catalog, KIND_PATH, rows->rows[i].item)->flags |= ITEM_PARTIAL;
    }
}

/* Self times under half a millisecond are printed as 0, and rows under DR_HOOK_PROFILE_LIMIT are left out.
 * The outermost total makes up for the first, and the header's coarser time of each thread for the second. */
static void add_profiled_time(Reading *reading, const Block *block, Peer *peer)
{
    g_autoptr(GArray) threads = sum_threads(&peer->rows[peer->derive ? KIND_PATH : KIND_ROUTINE]);
    for (guint thread = 0; thread < threads->len; thread++) {
        const ThreadSums *sums = &g_array_index(threads, ThreadSums, thread);
        const Figure rounding = sums->rows * MILLISECOND / 2;
        Figure time = sums->self + CLAMP(sums->largest_total - sums->self, 0, rounding);
        const Figure stated =
            thread < block->thread_times->len ? g_array_index(block->thread_times, Figure, thread) : 0;
        if (stated - rounding - 10 * MILLISECOND > sums->self) {
            time = stated;
            run_note(reading->run, "missing rows",
                     "%s lists less time than its header states, so rows were left out; percentages are of "
                     "the whole",
                     input_name(reading->input));
        }
        if (time || sums->rows)
            peer_add_time(peer, STAT_PROFILED, thread, time);
    }
}

static void add_rows(const Block *block, Peer *peer)
{
    const bool packed = !block->callers->len && has_packed_paths(block);
    const bool paths = packed || block->callers->len;
    for (guint i = 0; i < block->entries->len; i++) {
        const TimerRow *entry = entry_at(block, i);
        Figure *row =
            paths ? rows_add(&peer->rows[KIND_PATH], add_path(peer->catalog, block, entry, packed),
                             entry->thread)
                  : peer_add(peer, KIND_ROUTINE,
                             (ItemKey){.routine = add_routine(peer->catalog, entry->name, entry->file)},
                             entry->thread);
        set_region_figures(row, entry->self, entry->total, entry->calls);
    }
    if (paths) {
        peer->derive = DERIVE_ALL_FROM_PATHS;
        mark_workers_paths(peer);
    }
}

/* `ranks` holds those read so far. */
static bool store_block(Reading *reading, const Block *block, GHashTable *ranks, GError **error)
{
    Run *run = reading->run;
    if (!block->entries->len)
        return true;
    if (g_hash_table_contains(ranks, GINT_TO_POINTER(block->rank)) ||
        (run->clock != RUN_CLOCK_NONE && run->clock != block->clock)) {
        table_note_second_report(reading, block->first_line);
        return true;
    }
    if (g_hash_table_size(ranks) && !reading_flush(reading, error))
        return false;
    g_hash_table_add(ranks, GINT_TO_POINTER(block->rank));
    run->clock = block->clock;
    run->method = METHOD_INTERVAL;
    run->rounding = MILLISECOND;
    if (!run->program)
        run->program = g_strdup(block->program);
    if (block->procs > 0 && block->procs <= LIMIT_PEERS)
        table_expect_peers(reading, block->procs);
    Peer *peer = reading_peer(reading, block->rank);
    peer->details = block->memory ? g_strconcat("memory: ", block->memory, NULL) : NULL;
    add_rows(block, peer);
    add_profiled_time(reading, block, peer);
    return true;
}

/* Splits `*name@thread:file [cluster,size]`. */
static bool parse_name(char *text, bool clusters, TimerRow *entry)
{
    char *cluster = clusters ? g_strrstr(text, " [") : NULL;
    for (char *mark = text + strlen(text); (mark = memrchr(text, '@', (size_t)(mark - text)));) {
        const char *at = mark + 1;
        Figure thread = 0;
        if (!g_ascii_isdigit(*at) || !scan_count(&at, &thread) || (*at && *at != ':' && at != cluster))
            continue;
        text += *text == '*';
        if (thread < 1 || thread > LIMIT_THREADS || mark == text)
            return false;
        if (cluster && cluster >= at)
            *cluster = '\0';
        *mark = '\0';
        entry->name = text;
        entry->file = *at == ':' && at[1] ? at + 1 : NULL;
        entry->thread = (uint32_t)(thread - 1);
        return true;
    }
    return false;
}

static bool read_row(Block *block, char *line)
{
    HookRow row;
    if (!hook_row_parse(line, block->rates, &row))
        return false;
    TimerRow entry = {
        .self = row.self, .total = row.total, .calls = row.calls, .first_caller = block->callers->len};
    if (!parse_name(g_string_chunk_insert(block->strings, row.name), block->clusters, &entry))
        return false;
    block->name_column = (size_t)(row.name - line);
    g_array_append_val(block->entries, entry);
    return true;
}

static bool is_size_line(const char *text)
{
    return text[0] == '(' && strspn(text, "(0123456789,;.- )") == strlen(text);
}

/* Callers stand far to the right, under the name. */
static bool read_table_line(Reading *reading, Block *block, char *line, GError **error)
{
    const char *text = skip_blanks(line);
    const bool follows_row = block->entries->len && reading->lines.number <= block->row_line + 2;
    if (!read_row(block, line) && !is_size_line(text)) {
        if (follows_row && (size_t)(text - line) >= block->name_column / 4 && !is_row_like(line)) {
            g_ptr_array_add(block->callers, g_string_chunk_insert(block->strings, text));
            entry_at(block, block->entries->len - 1)->callers++;
        } else if (block->entries->len || is_row_like(line)) {
            return table_pass_over(reading, line, block->row_line,
                                   "a number for each column of the heading, then name@thread", error);
        }
    }
    block->row_line = reading->lines.number;
    return true;
}

static void read_header_line(const Reading *reading, Block *block, const char *line)
{
    const char *at = line;
    Figure thread = 0, time = 0;
    if (strstr(line, "# of calls")) {
        block->rates = strstr(line, "MFlops") ? 3 : 2;
        block->clusters = strstr(line, "[Cluster") != NULL;
        block->row_line = reading->lines.number;
    } else if (scan_word(&at, "Wall-time is")) {
        block->procs = parse_procs(at);
    } else if (scan_word(&at, "Total CPU-time is")) {
        block->procs = parse_procs(at);
        block->clock = RUN_CLOCK_CPU;
    } else if (scan_word(&at, "Memory usage :")) {
        block->memory = g_string_chunk_insert(block->strings, skip_blanks(at));
    } else if (scan_word(&at, "Thread#") && scan_count(&at, &thread) && scan_word(&at, ":") &&
               scan_scaled(&at, SECOND, &time) && thread == block->thread_times->len + 1) {
        g_array_append_val(block->thread_times, time);
    }
}

static bool read_drhook(Reading *reading, GError **error)
{
    g_autoptr(GHashTable) ranks = g_hash_table_new(NULL, NULL);
    g_auto(Block) block;
    block_init(&block, 1);
    for (char *line; (line = table_next_line(&reading->lines));) {
        const char *at = line;
        const bool header = scan_word(&at, HEADER);
        if (header || scan_word(&at, MEMORY_HEADER) || (block.rates && strstr(line, "# of calls"))) {
            if (!store_block(reading, &block, ranks, error))
                return false;
            block_clear(&block);
            block_init(&block, reading->lines.number);
        }
        if (header) {
            block.program = g_string_chunk_insert(block.strings, at);
            block.rank = parse_header(block.program);
            if (block.rank == NO_RANK) {
                return reading_fail(reading, error, "expected the rank, as in proc#1, from 1 to %d",
                                    LIMIT_PEERS);
            }
        } else if (!block.rates) {
            read_header_line(reading, &block, line);
        } else if (!read_table_line(reading, &block, line, error)) {
            return false;
        }
    }
    if (!store_block(reading, &block, ranks, error))
        return false;
    return g_hash_table_size(ranks) ||
           reading_fail(reading, error,
                        "the file ends before any row of DrHook's table; import the drhook.prof.N files of a "
                        "finished run");
}

const Format drhook_format = {
    .name = "drhook",
    .description = "DrHook's profiles",
    .role = FILES_ARE_PEERS,
    .probe_opening = probe_drhook_opening,
    .probe_whole = probe_drhook,
    .identify = identify_drhook,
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
