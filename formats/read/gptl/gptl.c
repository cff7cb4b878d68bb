/* GPTL's timing.N, and the model_timing.N of CESM and E3SM: from their tables to peers.
 *
 * An average over ranks would count an unknown self time as 0. So a timer that lacks one on any thread of the
 * run has none on all, and the files are looked through beforehand to find those. */
#include "formats/read/gptl/row.h"
#include "formats/read/gptl/tables.h"
#include "lib/util/limits.h"

#include <string.h>

/* What some table of the run does not tell. */
typedef struct {
    GMutex lock;
    GHashTable *lack_self; /* names */
    GHashTable *shared;    /* likewise: how their time divides among their parents is not told */
    bool lacks_nesting;
} Gaps;

static void *gaps_create(void)
{
    Gaps *gaps = g_new0(Gaps, 1);
    g_mutex_init(&gaps->lock);
    gaps->lack_self = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    gaps->shared = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    return gaps;
}

static void gaps_destroy(void *data)
{
    Gaps *gaps = data;
    g_mutex_clear(&gaps->lock);
    g_hash_table_unref(gaps->lack_self);
    g_hash_table_unref(gaps->shared);
    g_free(gaps);
}
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Gaps, gaps_destroy)

static void gaps_add_tables(Gaps *gaps, const GptlFile *file)
{
    g_mutex_lock(&gaps->lock);
    for (guint i = 0; i < file->tables->len; i++) {
        const ThreadTable *table = file->tables->pdata[i];
        gaps->lacks_nesting |= table->flat;
        for (int index = 0; index < (int)table->timers->len; index++) {
            const Timer *timer = timer_at(table, index);
            if (!figure_known(timer->self))
                g_hash_table_add(gaps->lack_self, g_strdup(timer->name));
            if (timer->shared)
                g_hash_table_add(gaps->shared, g_strdup(timer->name));
        }
    }
    g_mutex_unlock(&gaps->lock);
}

/* A bad file is reported when it is read. */
static void gaps_add_file(void *gaps, const Input *input)
{
    g_auto(Reading) reading;
    reading_init(&reading, NULL, NULL, 0);
    reading.input = input;
    reading.lines = lines_start(input);
    g_auto(GptlFile) file;
    if (gptl_parse_tables(&reading, &file, NULL))
        gaps_add_tables(gaps, &file);
    lines_clear(&reading.lines);
}

/* ---- Recognising it ---- */

/* A file that starts with the statistics of all ranks is read as those. */
static Confidence probe_gptl(const Input *input)
{
    if (!input_contains(input, "Called"))
        return CONFIDENCE_NONE;
    g_auto(Lines) lines = lines_start(input);
    bool after_title = false;
    for (const char *line; (line = gptl_next_line(&lines)) && !gptl_is_summary_heading(line);) {
        if (after_title && strstr(line, "Called"))
            return CONFIDENCE_LIKELY;
        Figure thread = 0;
        after_title = gptl_parse_thread_line(line, &thread);
    }
    return CONFIDENCE_NONE;
}

static void identify_gptl(const Input *input, Identity *identity)
{
    g_auto(Lines) lines = lines_start(input);
    Figure number = 0;
    for (const char *line; (line = gptl_next_line(&lines)) && !gptl_parse_thread_line(line, &number);) {
        if (gptl_parse_rank_line(line, &number) && number < LIMIT_PEERS) {
            identity->rank = (int32_t)number;
            return;
        }
    }
    if (strstr(input_name(input), "timing"))
        identity->rank = rank_in_name(input);
}

/* ---- Rows ---- */

/* A timer as the run has it. */
typedef struct {
    Id routine;
    Id path;
    Figure self;
    bool shared;
} RunTimer;

/* A shared timer's figures belong to no one place in the tree, so its path starts at itself. */
static void add_path(Peer *peer, const ThreadTable *table, int index, RunTimer *in_run)
{
    const Timer *timer = timer_at(table, index);
    const bool has_parent = timer->parent != NO_TIMER && !in_run[index].shared;
    const ItemKey key = {.parent = has_parent ? in_run[timer->parent].path : NO_ID,
                         .routine = in_run[index].routine};
    in_run[index].path = catalog_add_item(peer->catalog, KIND_PATH, key);
    if (in_run[index].shared)
        catalog_item(peer->catalog, KIND_PATH, in_run[index].path)->flags |= ITEM_PARTIAL;
    Figure *path = rows_add(&peer->rows[KIND_PATH], in_run[index].path, table->thread);
    path[SLOT_SELF] = in_run[index].self;
    path[SLOT_TOTAL] = timer->total;
    path[SLOT_CALLS] = timer->calls;
    if (timer->parent == NO_TIMER || timer->shared)
        return;
    const ItemKey call = {.parent = in_run[timer->parent].routine, .routine = in_run[index].routine};
    Figure *arc = peer_add(peer, KIND_ARC, call, table->thread);
    arc[SLOT_CALLS] = timer->calls;
    if (has_parent && figure_known(in_run[index].self)) {
        arc[SLOT_SELF] = in_run[index].self;
        arc[SLOT_CHILDREN] = timer->total - in_run[index].self;
    }
}

static void add_shared_calls(Peer *peer, const ThreadTable *table, const RunTimer *in_run)
{
    for (guint i = 0; i < table->shared_calls->len; i++) {
        const SharedCalls *shared = &g_array_index(table->shared_calls, SharedCalls, i);
        const ItemKey call = {.parent = in_run[shared->parent].routine,
                              .routine = in_run[shared->child].routine};
        peer_add(peer, KIND_ARC, call, table->thread)[SLOT_CALLS] = shared->calls;
    }
}

/* The time that the timers are known to cover. A running one may show less than those inside it. */
static Figure covered_time(const ThreadTable *table)
{
    g_autofree Figure *inside = g_new0(Figure, table->timers->len + 1);
    Figure in_roots = 0;
    Figure longest = 0;
    for (int index = (int)table->timers->len - 1; index >= 0; index--) {
        const Timer *timer = timer_at(table, index);
        const bool is_whole = figure_known(timer->total) && !timer->running;
        const Figure covered = is_whole ? timer->total : MAX(timer->total, inside[index]);
        longest = MAX(longest, covered);
        if (!timer->shared && !table->flat)
            figure_add(timer->parent == NO_TIMER ? &in_roots : &inside[timer->parent], covered);
    }
    return MAX(in_roots, longest);
}

static void add_routine(Reading *reading, Peer *peer, uint32_t thread, const Timer *timer,
                        const RunTimer *in_run)
{
    Figure *figures = peer_add(peer, KIND_ROUTINE, (ItemKey){.routine = in_run->routine}, thread);
    figures[SLOT_SELF] = in_run->self;
    figures[SLOT_TOTAL] = timer->total;
    figures[SLOT_CALLS] = timer->calls;
    if (timer->recursive)
        catalog_routine(reading->catalog, in_run->routine)->flags |= ROUTINE_RECURSIVE;
    if (timer->running)
        gptl_mark_running(reading, in_run->routine);
    if (timer->rounded_calls)
        gptl_mark_rounded(reading, in_run->routine);
}

static void add_table(Reading *reading, const ThreadTable *table, const Gaps *gaps)
{
    Peer *peer = reading_peer(reading, table->rank);
    g_autofree RunTimer *in_run = g_new0(RunTimer, table->timers->len + 1);
    for (int index = 0; index < (int)table->timers->len; index++) {
        const Timer *timer = timer_at(table, index);
        const bool lacks_self = gaps->lacks_nesting || g_hash_table_contains(gaps->lack_self, timer->name);
        in_run[index].routine = gptl_routine(reading->catalog, timer->name);
        in_run[index].self = lacks_self ? FIGURE_UNKNOWN : timer->self;
        in_run[index].shared = g_hash_table_contains(gaps->shared, timer->name);
        add_routine(reading, peer, table->thread, timer, &in_run[index]);
        if (!gaps->lacks_nesting)
            add_path(peer, table, index, in_run);
    }
    if (!gaps->lacks_nesting)
        add_shared_calls(peer, table, in_run);
    if (table->timers->len > 0)
        peer_add_time(peer, STAT_PROFILED, table->thread, covered_time(table));
}

static void note_gaps(Run *run, const Gaps *gaps)
{
    const guint lacking = g_hash_table_size(gaps->lack_self);
    if (lacking == 0)
        return;
    run->flags |= RUN_SELF_INCOMPLETE;
    if (gaps->lacks_nesting) {
        run->flags |= RUN_LONGEST_TIMER_ONLY;
        run_note(
            run, NOTE_NO_SELF,
            "GPTL did not say which timer is inside which, as it does not after imperfect nesting. So there "
            "are no self times or traces, and percentages are of the longest timer");
    } else {
        run_note(
            run, NOTE_NO_SELF,
            "%u timer%s no self time, being unfinished or around one with several parents, whose time GPTL "
            "does not divide among them",
            lacking, lacking == 1 ? " has" : "s have");
    }
}

static bool read_gptl(Reading *reading, GError **error)
{
    g_auto(GptlFile) file;
    if (!gptl_parse_tables(reading, &file, error))
        return false;
    g_autoptr(Gaps) own_gaps = gaps_create();
    if (!reading->preview)
        gaps_add_tables(own_gaps, &file);
    const Gaps *gaps = reading->preview ? reading->preview : own_gaps;
    reading->counter->clock = file.clock;
    reading->counter->method = METHOD_INTERVAL;
    reading->counter->rounding = file.rounding;
    for (guint i = 0; i < file.tables->len; i++)
        add_table(reading, file.tables->pdata[i], gaps);
    note_gaps(reading->run, gaps);
    return true;
}

static const Preview gaps_preview = {
    .create = gaps_create, .add_file = gaps_add_file, .destroy = gaps_destroy};

const Format gptl_format = {
    .name = "gptl",
    .description = "GPTL's timing.N, and model_timing.N of CESM and E3SM",
    .usual_name = "*timing.0*",
    .role = FILES_ARE_PEERS,
    .probe_opening = probe_gptl,
    .probe_whole = probe_gptl,
    .identify = identify_gptl,
    .preview = &gaps_preview,
    .read = read_gptl,
};
