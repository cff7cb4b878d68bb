/* The life of a thread's record, and the level that starts and stops its clock. */
#include <string.h>

#include "lib/record/profkit.h"
#include "lib/record/recorder.h"

/* Past this many, a new thread carries on the record of one that has ended, which bounds the file. */
enum { DISTINCT_THREADS = 256, FIRST_FRAMES = 64 };

THREAD_LOCAL Thread *pk_thread;
static Thread off_thread;

/* These two work for any thread, not only the caller. */
static uint64_t raw_time(const Thread *thread)
{
    if (thread->clock == CLOCK_KIND_COUNTER)
        return read_counter();
    return clock_nanoseconds(thread->clock == CLOCK_KIND_CPU ? thread->cpu_clock : CLOCK_MONOTONIC);
}

static void set_timing(Thread *thread, bool timing)
{
    if (timing == thread->timing)
        return;
    if (timing) {
        thread->skipped = raw_time(thread) - thread->stopped_at;
    } else {
        thread->stopped_at = raw_time(thread) - thread->skipped;
    }
    thread->timing = timing;
}

static bool calls_mpi_outside_events(const Thread *thread)
{
    TABLE_EACH (Path, path, &thread->paths) {
        const bool is_mpi = path->event->kind >= KIND_SEND && path->event->kind <= KIND_WAIT;
        if (is_mpi && path->parent == &thread->root && path->calls)
            return true;
    }
    return false;
}

/* If only MPI calls were timed, the rank that waits longest would look the busiest. */
static void add_time_outside_events(Thread *thread, uint64_t now)
{
    if (!calls_mpi_outside_events(thread))
        return;
    Event *outside = pk_event_get(thread, KIND_REGION, 0, "(outside events)");
    Path *path = pk_path_get(thread, &thread->root, outside, 0);
    if (!path)
        return;
    path->calls++;
    path->self += excess(now, thread->frames->children);
    path->total = path->self;
}

void pk_thread_settle(Thread *thread)
{
    const uint64_t now = thread->timing ? raw_time(thread) - thread->skipped : thread->stopped_at;
    pk_settle_comm(thread, now);
    pk_settle_frames(thread, now);
    add_time_outside_events(thread, now);
    thread->frames->children = 0;
}

static void mark_running_events(Thread *thread)
{
    TABLE_EACH (Event, event, &thread->events)
        event->active = NULL;
    for (const Frame *frame = thread->top; frame > thread->frames; frame--)
        frame->path->event->active = frame->path;
}

Thread *pk_thread_take_over(Thread *thread, uintptr_t stack)
{
    if (stack < thread->busy || pk_on_signal_stack())
        return NULL;
    thread->busy = stack;
    mark_running_events(thread);
    return thread;
}

bool pk_thread_init(Thread *thread)
{
    thread->frames = pk_allocate(FIRST_FRAMES * sizeof(Frame));
    if (!thread->frames)
        return false;
    thread->top = thread->frames;
    thread->frames_end = thread->frames + FIRST_FRAMES;
    *thread->top = (Frame){.path = &thread->root, .stack = UINTPTR_MAX};
    thread->clock = pk_recorder->clock;
    thread->intervals = !pk_recorder->sampling;
    Table *const tables[] = {&thread->edges, &thread->paths, &thread->events, &thread->comm_rows};
    for (size_t i = 0; i < sizeof tables / sizeof *tables; i++) {
        if (!pk_table_init(tables[i]))
            return false;
    }
    return true;
}

void *pk_thread_fail(Thread *thread)
{
    thread->on = false;
    pk_recorder->out_of_memory = true;
    return NULL;
}

/* NULL if no thread has ended. */
static Thread *take_ended_thread(const Recorder *recorder)
{
    for (Thread *thread = recorder->threads; thread; thread = thread->next) {
        if (thread->number > 0 && thread->ended && atomic_exchange(&thread->ended, false))
            return thread;
    }
    return NULL;
}

static Thread *reuse_or_create(Recorder *recorder)
{
    Thread *ended = recorder->thread_count >= DISTINCT_THREADS ? take_ended_thread(recorder) : NULL;
    if (ended)
        return ended;
    Thread *thread = pk_allocate(sizeof *thread);
    if (!thread || !pk_thread_init(thread))
        return pk_thread_fail(&off_thread);
    thread->number = recorder->thread_count++;
    thread->next = recorder->threads;
    while (!atomic_compare_exchange_weak(&recorder->threads, &thread->next, thread)) {
    }
    return thread;
}

static void switch_on(Thread *thread)
{
    pthread_getcpuclockid(pthread_self(), &thread->cpu_clock);
    thread->timing = false;
    thread->stopped_at = 0;
    set_timing(thread, pk_recorder->level > 0);
    thread->on = true;
    if (pk_recorder->sampling && pk_sampler_start) {
        /* Until its clocks are set up, the thread cannot tell their signals from the program's. */
        sigset_t mask;
        pk_block_signals(&mask);
        pk_thread = thread;
        const bool started = pk_sampler_start(thread);
        pk_sigmask(SIG_SETMASK, &mask, NULL);
        if (started)
            pk_mask_let_samples_in();
    }
}

Thread *pk_thread_attach(void)
{
    KEEP_ERRNO;
    Recorder *recorder = pk_start();
    if (recorder->stage != STAGE_RECORDING)
        return &off_thread;
    pk_thread = &off_thread; /* for hooks that fire meanwhile */
    Thread *thread = pthread_getspecific(recorder->thread_key);
    if (!thread) {
        thread = reuse_or_create(recorder);
        if (!thread)
            return pk_thread;
        pthread_setspecific(recorder->thread_key, thread);
        switch_on(thread);
    }
    pk_thread = thread;
    return thread;
}

void pk_thread_detach(void *data)
{
    KEEP_ERRNO;
    Thread *thread = data;
    if (thread->sampler && pk_sampler_stop)
        pk_sampler_stop(thread);
    pk_thread = &off_thread;
    thread->busy = STACK_POINTER;
    if (atomic_exchange(&thread->on, false)) {
        pk_thread_settle(thread);
        thread->top = thread->frames;
        mark_running_events(thread);
        thread->ended = true;
    }
    thread_release(thread);
}

/* The child keeps the events that were open, so that its paths are whole, and none of the figures. */
void pk_thread_restart_after_fork(void)
{
    Recorder *recorder = pk_recorder;
    Thread *thread = pthread_getspecific(recorder->thread_key);
    recorder->threads = thread;
    recorder->thread_count = thread ? 1 : 0;
    if (!thread)
        return;
    thread->next = NULL;
    thread->number = 0;
    thread->unmatched_ends = 0;
    thread->tick_sampled = 0;
    TABLE_EACH (Path, path, &thread->paths)
        memset(&path->calls, 0, offsetof(Path, site) - offsetof(Path, calls));
    TABLE_EACH (CommRow, row, &thread->comm_rows) {
        Transfer *sum = &row->transfer;
        sum->calls = 0;
        sum->count = 0;
        sum->bytes = 0;
        sum->active = 0;
        sum->idle = 0;
    }
    for (Frame *frame = thread->frames; frame <= thread->top; frame++) {
        frame->start = 0;
        frame->children = 0;
    }
    switch_on(thread);
}

void profkit_set_level(int level)
{
    KEEP_ERRNO;
    Recorder *recorder = pk_start();
    if (recorder->stage != STAGE_RECORDING)
        return;
    recorder->level = level > 0 ? level : 0;
    for (Thread *thread = recorder->threads; thread; thread = thread->next) {
        if (thread->on)
            set_timing(thread, level > 0);
    }
}

int profkit_level(void)
{
    return pk_start()->level;
}
