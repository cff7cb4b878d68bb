/* Writes the raw file that docs/raw-format.md describes. */
#include "lib/record/output.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

static const char *const kind_names[] = {
    [KIND_ROUTINE] = "routine",
    [KIND_REGION] = "region",
    [KIND_LOOP] = "do_loop",
    [KIND_FORALL] = "forall",
    [KIND_ARRAY_ASSIGNMENT] = "array_assignment",
    [KIND_FRAME] = "routine",
    [KIND_OVERFLOW] = "overflow",
    [KIND_UNPLACED] = "unplaced",
    [KIND_SEND] = "send",
    [KIND_RECEIVE] = "receive",
    [KIND_BROADCAST] = "broadcast",
    [KIND_SCATTER] = "scatter",
    [KIND_GATHER] = "gather",
    [KIND_REDUCE] = "reduce",
    [KIND_ALLREDUCE] = "allreduce",
    [KIND_ALLGATHER] = "allgather",
    [KIND_ALLTOALL] = "alltoall",
    [KIND_SCAN] = "scan",
    [KIND_BARRIER] = "barrier",
    [KIND_NEIGHBOR] = "neighbor",
    [KIND_PUT] = "one_sided_put",
    [KIND_GET] = "one_sided_get",
    [KIND_ACCUMULATE] = "one_sided_accumulate",
    [KIND_FILE] = "file",
    [KIND_FILE_READ] = "file_read",
    [KIND_FILE_WRITE] = "file_write",
    [KIND_WAIT] = "wait",
    [KIND_SOCKET_SEND] = "socket_send",
    [KIND_SOCKET_RECEIVE] = "socket_receive",
};

static const char *const direction_names[] = {NULL, "out", "in", "both"};

typedef struct {
    Output output;
    double tick; /* nanoseconds */
    uint64_t elapsed;
    EventCost cost;
    uint64_t modules, paths;        /* numbered so far */
    uint64_t activity;              /* calls, samples and messages */
    uint64_t sampled, tick_sampled; /* nanoseconds: in all, and without the task clock */
    bool overflowed;
} Writer;

static uint64_t to_nanoseconds(const Writer *writer, uint64_t ticks)
{
    return (uint64_t)((double)ticks * writer->tick);
}

static void put_key(Writer *writer, const char *key)
{
    pk_put(&writer->output, " ");
    pk_put(&writer->output, key);
    pk_put(&writer->output, "=");
}

static void put_field(Writer *writer, const char *key, uint64_t value)
{
    put_key(writer, key);
    pk_put_number(&writer->output, value, 10, 1);
}

static void put_unless_zero(Writer *writer, const char *key, uint64_t value)
{
    if (value)
        put_field(writer, key, value);
}

static void put_text(Writer *writer, const char *key, const char *text)
{
    if (!text)
        return;
    put_key(writer, key);
    pk_put_escaped(&writer->output, text);
}

static void put_location(Writer *writer, const char *key, Location location)
{
    if (!location.module)
        return;
    put_field(writer, key, location.module->number);
    pk_put(&writer->output, ":0x");
    pk_put_number(&writer->output, location.address - location.module->bias, 16, 1);
}

static void declare_module(Writer *writer, Module *module)
{
    if (!module || module->number)
        return;
    module->number = ++writer->modules;
    pk_put(&writer->output, "module");
    put_field(writer, "id", module->number);
    put_text(writer, "file", module->path);
    if (module->build_id) {
        put_key(writer, "build_id");
        for (size_t i = 0; i < module->build_id_size; i++)
            pk_put_number(&writer->output, module->build_id[i], 16, 2);
    }
    put_unless_zero(writer, "modified", module->modified);
    pk_put(&writer->output, "\n");
}

static void keep_path(Path *path)
{
    for (; path && path->parent && !path->kept; path = path->parent)
        path->kept = true;
}

static bool has_traffic(const Transfer *transfer)
{
    return transfer->calls || transfer->count || transfer->active || transfer->idle;
}

/* Leaves out paths that were only met at level 0, or before a fork. */
static void choose_paths(Writer *writer, Thread *thread)
{
    TABLE_EACH (Path, path, &thread->paths) {
        if (path->calls || path->self || path->total || path->added_calls)
            keep_path(path);
        if (path->reentries) {
            keep_path(path->parent);
            keep_path(path->reentered);
        }
        writer->activity += path->calls + path->added_calls;
        if (pk_recorder->sampling)
            writer->sampled += path->self;
    }
    writer->tick_sampled += thread->tick_sampled;
    TABLE_EACH (CommRow, row, &thread->comm_rows)
        writer->activity += row->transfer.calls;
}

static void put_interval(Writer *writer, const Path *path)
{
    const double overhead = (double)path->calls * writer->cost.inside +
                            (double)path->child_calls * writer->cost.outside + (double)path->setup;
    put_field(writer, "calls", path->calls + path->added_calls);
    put_field(writer, "self", to_nanoseconds(writer, path->self) + path->added_duration);
    put_field(writer, "total", to_nanoseconds(writer, path->total) + path->added_duration);
    const uint64_t overhead_in_self = overhead < (double)path->self ? (uint64_t)overhead : path->self;
    put_field(writer, "overhead", to_nanoseconds(writer, overhead_in_self));
    put_unless_zero(writer, "external", path->added_duration);
    if (path->event->kind == KIND_LOOP) {
        put_field(writer, "iterations", path->iterations);
        put_field(writer, "chunks", path->chunks);
    }
}

static void put_path(Writer *writer, Path *path)
{
    const Event *event = path->event;
    const Location code = event->name ? (Location){0} : event->code;
    declare_module(writer, code.module);
    declare_module(writer, path->site.module);
    path->number = ++writer->paths;
    pk_put(&writer->output, "path");
    put_field(writer, "id", path->number);
    put_unless_zero(writer, "parent", path->parent->number);
    put_text(writer, "event", kind_names[event->kind]);
    put_text(writer, "name", code.address && !code.module ? "(generated code)" : event->name);
    put_location(writer, "at", code);
    put_location(writer, "site", path->site);
    if (pk_recorder->sampling) {
        put_unless_zero(writer, "samples", path->calls);
        put_unless_zero(writer, "self", path->self);
    } else {
        put_interval(writer, path);
    }
    if (event->kind == KIND_OVERFLOW) {
        writer->overflowed = true;
    } else {
        put_unless_zero(writer, "recursive", path->recursive_calls);
    }
    pk_put(&writer->output, "\n");
}

static void put_reentry(Writer *writer, const Path *path)
{
    pk_put(&writer->output, "reentry");
    put_field(writer, "from", path->parent->number);
    put_field(writer, "to", path->reentered->number);
    put_field(writer, "calls", path->reentries);
    pk_put(&writer->output, "\n");
}

static void put_variable(Writer *writer, const char *name_key, const char *symbol_key,
                         const Variable *variable)
{
    if (variable)
        put_text(writer, variable->from_symbol ? symbol_key : name_key, variable->name);
}

static void put_comm(Writer *writer, const CommRow *row)
{
    const Transfer *transfer = &row->transfer;
    declare_module(writer, row->site.module);
    pk_put(&writer->output, "comm");
    put_text(writer, "event", kind_names[transfer->kind]);
    put_text(writer, "name", transfer->operation);
    put_text(writer, "direction", direction_names[transfer->direction]);
    if (transfer->remote != NO_PEER)
        put_field(writer, "remote", (uint64_t)transfer->remote);
    put_location(writer, "site", row->site);
    put_variable(writer, "send_var", "send_symbol", transfer->sent);
    put_variable(writer, "recv_var", "recv_symbol", transfer->received);
    put_field(writer, "calls", transfer->calls);
    put_field(writer, "count", transfer->count);
    put_field(writer, "bytes", transfer->bytes);
    put_field(writer, "active", to_nanoseconds(writer, transfer->active));
    put_field(writer, "idle", to_nanoseconds(writer, transfer->idle));
    pk_put(&writer->output, "\n");
}

static void put_thread(Writer *writer, const Thread *thread)
{
    pk_put_number_line(&writer->output, "thread", thread->number);
    TABLE_EACH (Path, path, &thread->paths) {
        if (path->kept)
            put_path(writer, path);
    }
    TABLE_EACH (Path, path, &thread->paths) {
        if (!path->reentries || path->event->kind == KIND_OVERFLOW)
            continue;
        if (path->parent->number && path->reentered->number)
            put_reentry(writer, path);
    }
    TABLE_EACH (CommRow, row, &thread->comm_rows) {
        if (has_traffic(&row->transfer))
            put_comm(writer, row);
    }
}

/* Threads can differ, when the system has too few task clocks for all. The worse clock is named, unless it
 * took too little to matter. */
static bool sampled_by_ticks(const Writer *writer)
{
    if (!writer->sampled)
        return !pk_recorder->has_task_clock;
    return writer->tick_sampled > writer->sampled / 100;
}

static uint64_t sample_period(const Writer *writer)
{
    return sampled_by_ticks(writer) ? pk_recorder->tick_period : pk_recorder->task_period;
}

static void put_header(Writer *writer, const char *cause)
{
    const Recorder *recorder = pk_recorder;
    Output *output = &writer->output;
    pk_put(output, "profkit-raw 1\n");
    pk_put_line(output, "program", recorder->program);
    pk_put_line(output, "method", recorder->sampling ? "sampling" : "interval");
    pk_put_line(output, "job", recorder->job);
    pk_put_number_line(output, "start", recorder->start_date);
    pk_put_number_line(output, "launched", recorder->launched);
    if (!recorder->job_is_unique)
        pk_put_number_line(output, "job_recurs", 1);
    if (recorder->rank != NO_PEER)
        pk_put_number_line(output, "rank", (uint64_t)recorder->rank);
    if (recorder->ranks > 0)
        pk_put_number_line(output, "ranks", (uint64_t)recorder->ranks);
    pk_put_number_line(output, "pid", (uint64_t)recorder->pid);
    pk_put_line(output, "host", recorder->host);
    const bool cpu_time = recorder->sampling || recorder->clock == CLOCK_KIND_CPU;
    pk_put_line(output, "timer", cpu_time ? "virtual" : "real");
    if (recorder->sampling) {
        pk_put_line(output, "clock", sampled_by_ticks(writer) ? "tick" : "task");
        pk_put_number_line(output, "period", sample_period(writer));
    }
    if (cause || recorder->out_of_memory)
        pk_put_line(output, "partial", cause ? cause : "out of memory");
    pk_put_statistics(output, writer->elapsed);
    /* The executable comes first. It was noted first, so it is last in the list. */
    Module *executable = recorder->modules;
    while (executable && executable->next)
        executable = executable->next;
    declare_module(writer, executable);
}

/* Returns 0 or an errno. */
static int write_file(Writer *writer, const char *cause)
{
    static char temporary[FILE_PATH_BYTES];
    const Recorder *recorder = pk_recorder;
    Output *output = &writer->output;
    pk_format(temporary, sizeof temporary, "%s/.profkit-%s-%d-%ju.tmp", recorder->directory, recorder->host,
              (int)recorder->pid, (uintmax_t)recorder->start_date);
    mkdir(recorder->directory, 0777);
    output->descriptor = pk_open(temporary, O_WRONLY | O_CREAT | O_EXCL);
    if (output->descriptor < 0)
        return errno;
    put_header(writer, cause);
    for (const Thread *thread = recorder->threads; thread; thread = thread->next)
        put_thread(writer, thread);
    pk_put(output, "end\n");
    pk_flush(output);
    if (pk_close(output->descriptor) != 0 && !output->error)
        output->error = errno;
    if (!output->error)
        output->error = pk_name_file(temporary);
    if (output->error)
        unlink(temporary);
    return output->error;
}

static void warn_of_gaps(const Writer *writer)
{
    const Recorder *recorder = pk_recorder;
    uint64_t unmatched = 0;
    for (const Thread *thread = recorder->threads; thread; thread = thread->next)
        unmatched += thread->unmatched_ends;
    if (unmatched) {
        pk_warn(
            "ignored %ju call%s that ended an event which was not open; end each by the same name, in the "
            "routine and thread that began it",
            (uintmax_t)unmatched, unmatched == 1 ? "" : "s");
    }
    if (writer->overflowed) {
        pk_warn(
            "more than %ju call paths on a thread; the rest are under (overflow). Raise PROFKIT_STACKSIZE",
            (uintmax_t)recorder->path_limit);
    }
    if (!writer->activity && !recorder->sampling && recorder->level > 0) {
        pk_warn("%s recorded no events; build it with -finstrument-functions, or use --method sampling",
                recorder->program);
    }
}

static void warn_of_rate(const Writer *writer)
{
    const uint64_t asked = pk_recorder->rate;
    const uint64_t period = sample_period(writer);
    if (asked * period <= NANOSECONDS + NANOSECONDS / 20 || pk_recorder->rank > 0)
        return;
    const char *reason = sampled_by_ticks(writer) ? "without perf_event_open, the kernel's tick is the limit"
                                                  : "kernel.perf_event_max_sample_rate allows no more";
    pk_warn("sampled %ju times a second, not %ju: %s", (uintmax_t)(NANOSECONDS / period), (uintmax_t)asked,
            reason);
}

void pk_write_profile(const char *cause)
{
    static Writer writer;
    const Recorder *recorder = pk_recorder;
    /* The counter is calibrated over the whole run. */
    writer.elapsed = clock_nanoseconds(CLOCK_MONOTONIC) - recorder->start_time;
    const uint64_t ticks = read_counter() - recorder->start_counter;
    writer.tick = recorder->clock == CLOCK_KIND_COUNTER && ticks ? (double)writer.elapsed / (double)ticks : 1;
    for (Thread *thread = recorder->threads; thread; thread = thread->next)
        choose_paths(&writer, thread);
    /* Shells and short helpers that the program starts inherit the recorder, and have nothing to say. */
    if (!writer.activity && (!recorder->always_write || pk_process_has_file()))
        return;
    if (!recorder->sampling)
        writer.cost = pk_measure_event_cost();
    const int error = write_file(&writer, cause);
    if (error) {
        pk_warn("cannot write the profile in %s: %s; set PROFKIT_DIR to a folder that can hold it",
                recorder->directory, pk_error_words(error));
        return;
    }
    warn_of_gaps(&writer);
    if (recorder->sampling)
        warn_of_rate(&writer);
}
