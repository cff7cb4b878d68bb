/* The text of `perf script`: its samples made into peers, with a counter for each event. As in `perf report`,
 * time in inlined code belongs to the routine that holds it. */
#include "formats/read/perf/namesakes.h"
#include "formats/read/perf/samples.h"
#include "formats/read/perf/survey.h"
#include "formats/stack.h"
#include "lib/model/line_notes.h"
#include "lib/model/no_symbol.h"
#include "lib/util/limits.h"

#include <inttypes.h>
#include <string.h>

typedef struct {
    Figure pid;
    const char *command; /* its main thread's latest: a process has its parent's until it calls exec */
    GHashTable *threads; /* tid to the thread's number */
    Peer *peer;          /* NULL if the process is left out */
} Process;

/* Processes are peers only if this is the import's one file; else the file is the peer, as one rank's would
 * be, and counts as one process. */
typedef struct {
    Reading *reading;
    const PerfSamples *samples;
    GHashTable *processes; /* pid to Process */
} Recording;

static void process_destroy(gpointer pointer)
{
    Process *process = pointer;
    g_hash_table_unref(process->threads);
    g_free(process);
}

/* perf's usual fields are telling enough to spare a large file the other formats' searches. */
static Confidence probe_perf_script_opening(const Input *opening)
{
    if (!input_contains(opening, "+0x"))
        return CONFIDENCE_NONE;
    const PerfSurvey survey = perf_survey(opening);
    return survey.has_time && survey.has_event ? survey.confidence : CONFIDENCE_NONE;
}

static Confidence probe_perf_script(const Input *input)
{
    return perf_survey(input).confidence;
}

static const PerfSample *sample_at(const Recording *recording, guint index)
{
    return &g_array_index(recording->samples->samples, PerfSample, index);
}

static bool is_clock(const PerfEvent *event)
{
    return g_str_has_prefix(event->name, "cpu-clock") || g_str_has_prefix(event->name, "task-clock");
}

static const char *unit_of(const PerfEvent *event)
{
    if (!event->has_periods)
        return "samples";
    return *event->counted ? event->counted : "events";
}

static Counter counter_of(const PerfEvent *event)
{
    Counter counter = {.name = g_intern_string(*event->name ? event->name : unit_of(event)),
                       .method = METHOD_SAMPLING,
                       .samples = event->samples};
    if (is_clock(event) && event->has_periods) {
        counter.unit = UNIT_TIME;
        counter.clock = RUN_CLOCK_CPU;
        /* It is the same in every sample, unless the event is read with a group. */
        counter.sample_period = figure_round(event->weight / (double)event->samples);
    } else {
        counter.unit = unit_counting(g_intern_string(unit_of(event)));
        counter.clock = RUN_CLOCK_UNKNOWN;
    }
    return counter;
}

static bool declare_counters(const Recording *recording, GError **error)
{
    Reading *reading = recording->reading;
    const GPtrArray *events = recording->samples->events;
    g_autoptr(GString) left_out = g_string_new(NULL);
    for (guint i = 0; i < events->len; i++) {
        PerfEvent *event = events->pdata[i];
        if (!event->has_frames) {
            g_string_append_printf(left_out, "%s%s", left_out->len > 0 ? ", " : "", event->name);
            continue;
        }
        if (!reading_declare_counter(reading, counter_of(event), &event->counter, error))
            return false;
        if (*event->name == '\0') {
            run_note(reading->run, "unnamed event",
                     "the samples do not name their event, so those of several events would be added up; "
                     "`perf script -F +event` names it");
        }
    }
    if (left_out->len > 0) {
        run_note(reading->run, NOTE_OTHER_EVENTS,
                 "the samples of %s name no routine, and are left out; `perf record -g` gives them stacks",
                 left_out->str);
    }
    return true;
}

static Process *process_of(const Recording *recording, const PerfSample *sample)
{
    const Figure pid = recording->reading->alone ? figure_or_zero(sample->pid) : 0;
    Process *process = g_hash_table_lookup(recording->processes, GINT_TO_POINTER(pid));
    if (process)
        return process;
    process = g_new(Process, 1);
    *process = (Process){.pid = pid, .command = sample->command, .threads = g_hash_table_new(NULL, NULL)};
    g_hash_table_insert(recording->processes, GINT_TO_POINTER(pid), process);
    return process;
}

/* Threads are numbered in the order of their first samples. */
static uint32_t thread_of(Process *process, const PerfSample *sample)
{
    gpointer number = NULL;
    if (!g_hash_table_lookup_extended(process->threads, GINT_TO_POINTER(sample->tid), NULL, &number)) {
        number = GUINT_TO_POINTER(g_hash_table_size(process->threads));
        g_hash_table_insert(process->threads, GINT_TO_POINTER(sample->tid), number);
    }
    return GPOINTER_TO_UINT(number);
}

static bool find_processes(const Recording *recording, GError **error)
{
    Reading *reading = recording->reading;
    bool threads_without_pids = false;
    for (guint i = 0; i < recording->samples->samples->len; i++) {
        const PerfSample *sample = sample_at(recording, i);
        if (!sample->event->has_frames)
            continue;
        Process *process = process_of(recording, sample);
        if (sample->tid == sample->pid)
            process->command = sample->command;
        const uint32_t thread = thread_of(process, sample);
        if (thread >= LIMIT_THREADS || g_hash_table_size(recording->processes) > LIMIT_PEERS) {
            return reading_fail(reading, error, "a file may have %d processes at most, and each %d threads",
                                LIMIT_PEERS, LIMIT_THREADS);
        }
        if (thread > 0 && !figure_known(sample->pid))
            threads_without_pids = true;
    }
    if (threads_without_pids && reading->alone) {
        run_note(reading->run, NOTE_NO_PIDS,
                 "the samples name threads but not processes, so all are one peer; "
                 "with `perf script -F +pid` each process is a peer");
    }
    return true;
}

static gint compare_pids(gconstpointer a, gconstpointer b)
{
    return COMPARE(((const Process *)a)->pid, ((const Process *)b)->pid);
}

static bool is_launcher(const Process *process)
{
    static const char *const launchers[] = {
        "mpirun", "mpiexec", "mpiexec.hydra", "hydra_pmi_proxy", "orterun",
        "orted",  "prterun", "prte",          "prted",           "srun",
        NULL};
    return g_strv_contains(launchers, process->command);
}

static bool has_only_launchers(const GList *processes)
{
    for (const GList *link = processes; link; link = link->next) {
        if (!is_launcher(link->data))
            return false;
    }
    return true;
}

/* In the order of pids. MPI's launcher would count as a peer that does nothing, and shift the ranks. */
static void add_peers(const Recording *recording)
{
    Reading *reading = recording->reading;
    g_autoptr(GList) processes = g_list_sort(g_hash_table_get_values(recording->processes), compare_pids);
    if (g_hash_table_size(recording->processes) == 1) {
        Process *process = processes->data;
        process->peer = reading_peer(reading, NO_RANK);
        return;
    }
    const bool keep_launchers = has_only_launchers(processes);
    int32_t rank = 0;
    for (const GList *link = processes; link; link = link->next) {
        Process *process = link->data;
        if (is_launcher(process) && !keep_launchers) {
            run_note(reading->run, NOTE_LAUNCHER, "the samples of MPI's launcher (%s) are left out",
                     process->command);
            continue;
        }
        process->peer = reading_peer(reading, rank);
        rank++;
        g_free(process->peer->label);
        process->peer->label = g_strdup_printf("%s, pid %" PRId64, process->command, process->pid);
    }
}

/* An inlined frame comes before its host, at the same address; perf also marks some that have no host. */
static bool has_host(const PerfSamples *samples, const PerfSample *sample, guint depth)
{
    const PerfFrame *frame = &perf_sample_site(samples, sample, depth)->frame;
    if (!frame->inlined || depth + 1 == sample->frame_count)
        return false;
    return perf_sample_site(samples, sample, depth + 1)->frame.address == frame->address;
}

static bool push_frames(Stack *stack, const PerfSamples *samples, const PerfSample *sample, GError **error)
{
    Reading *reading = stack->reading;
    stack_pop_to(stack, 0);
    if (sample->frame_count == 0) {
        run_note_line(reading->run, input_name(reading->input), sample->header_line,
                      "the sample has no stack, and is shown as <no symbol>");
        return stack_push(stack, catalog_add_no_symbol(reading->catalog, NULL), error);
    }
    for (guint left = sample->frame_count; left > 0; left--) {
        const guint depth = left - 1;
        if (has_host(samples, sample, depth))
            continue;
        if (!stack_push(stack, perf_sample_site(samples, sample, depth)->routine, error))
            return false;
    }
    return true;
}

/* Adds all of a sample's rows. */
static bool add_sample(const Recording *recording, const PerfSample *sample, Stack *stack, GError **error)
{
    Process *process = process_of(recording, sample);
    if (!process->peer)
        return true;
    Peer *peer = peer_in_counter(process->peer, sample->event->counter);
    const uint32_t thread = thread_of(process, sample);
    const Id innermost =
        sample->frame_count > 0 ? perf_sample_site(recording->samples, sample, 0)->routine : NO_ID;

    if (innermost && !sample->has_chain) {
        peer_add(peer, KIND_ROUTINE, (ItemKey){.routine = innermost}, thread)[SLOT_SELF] = sample->weight;
    } else {
        if (!push_frames(stack, recording->samples, sample, error))
            return false;
        process->peer->derive = DERIVE_ALL_FROM_PATHS;
        stack_add_row(stack, peer, thread)[SLOT_SELF] = sample->weight;
        const Id host = stack_routine(stack);
        if (innermost && innermost != host) {
            const ItemKey inlined = {.parent = host, .routine = innermost};
            peer_add(peer, KIND_INLINE, inlined, thread)[SLOT_SELF] = sample->weight;
        }
    }
    if (sample->file) {
        const ItemKey line = {.routine = innermost, .file = sample->file, .line = sample->line};
        peer_add(peer, KIND_LINE, line, thread)[SLOT_SELF] = sample->weight;
    }
    return true;
}

static bool add_samples(const Recording *recording, GError **error)
{
    g_auto(Stack) stack;
    stack_init(&stack, recording->reading);
    for (guint i = 0; i < recording->samples->samples->len; i++) {
        const PerfSample *sample = sample_at(recording, i);
        if (sample->event->has_frames && !add_sample(recording, sample, &stack, error))
            return false;
    }
    return true;
}

static bool read_perf_script(Reading *reading, GError **error)
{
    g_auto(PerfSamples) samples;
    perf_samples_init(&samples);
    if (!perf_samples_read(&samples, reading, error))
        return false;
    perf_name_routines(&samples, reading);

    g_autoptr(GHashTable) processes = g_hash_table_new_full(NULL, NULL, NULL, process_destroy);
    const Recording recording = {.reading = reading, .samples = &samples, .processes = processes};
    if (!declare_counters(&recording, error))
        return false;
    if (!find_processes(&recording, error))
        return false;
    add_peers(&recording);
    return add_samples(&recording, error);
}

const Format perf_script_format = {
    .name = "perf-script",
    .description = "the text of perf script",
    .role = FILES_ARE_PEERS,
    .unranked = true,
    .probe_opening = probe_perf_script_opening,
    .probe_whole = probe_perf_script,
    .preview = &perf_namesakes_preview,
    .read = read_perf_script,
};
