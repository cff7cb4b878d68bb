/* Takes a sample of the interrupted thread's stack, and adds it to that thread's tree. */
#include <setjmp.h>

#include "lib/record/recorder.h"
#include "lib/record/sample_clock.h"
#include "lib/record/unwind.h"

enum { DEEPEST_STACK = 256, MOST_STEPS = 1024 };

typedef struct {
    uintptr_t address;
    bool recursive; /* it stands for several frames of one routine */
} SampledFrame;

typedef struct Sampler {
    SampleClock clock;

    /* The sample in hand, innermost frame first. */
    SampledFrame frames[DEEPEST_STACK];
    int depth, steps;
    uintptr_t last_routine;
    volatile sig_atomic_t unwinding;
    sigjmp_buf escape;
} Sampler;

static bool note_frame(const MachineFrame *frame, void *data)
{
    Sampler *sampler = data;
    const bool innermost = sampler->depth == 0;
    if (innermost && !frame->interrupted)
        return true; /* still in our handler */
    if (!innermost && frame->routine == (uintptr_t)pk_run_thread)
        return false;
    if (!innermost && frame->routine && frame->routine == sampler->last_routine) {
        sampler->frames[sampler->depth - 1].recursive = true;
    } else {
        /* A return address may already be in the next line, or the next routine. */
        const uintptr_t address = frame->interrupted ? frame->next : frame->next - 1;
        sampler->frames[sampler->depth++] = (SampledFrame){.address = address};
    }
    sampler->last_routine = frame->routine;
    sampler->steps++;
    return pk_recorder->stacks && sampler->depth < DEEPEST_STACK && sampler->steps < MOST_STEPS;
}

/* 0 on a processor that is not listed here; the unwinder then finds it. */
static uintptr_t program_counter(const ucontext_t *context)
{
#if defined(__x86_64__)
    return (uintptr_t)context->uc_mcontext.gregs[REG_RIP];
#elif defined(__aarch64__)
    return context->uc_mcontext.pc;
#elif defined(__powerpc64__)
    enum { NEXT_INSTRUCTION = 32 };
    return context->uc_mcontext.gp_regs[NEXT_INSTRUCTION];
#else
    (void)context;
    return 0;
#endif
}

/* Assembly code often has wrong unwind tables, which send the unwinder to a bad address. The sample then
 * keeps the frames found so far. The return from our handler restores the signal mask. */
static void unwind(Sampler *sampler)
{
    if (!sigsetjmp(sampler->escape, false)) {
        sigset_t faults;
        sigemptyset(&faults);
        sigaddset(&faults, SIGSEGV);
        sigaddset(&faults, SIGBUS);
        sampler->unwinding = true;
        pk_sigmask(SIG_UNBLOCK, &faults, NULL);
        pk_unwind(note_frame, sampler);
    }
    sampler->unwinding = false;
}

void pk_sampler_escape(Thread *thread)
{
    if (thread->sampler->unwinding)
        siglongjmp(thread->sampler->escape, 1);
}

static void read_stack(Sampler *sampler, const ucontext_t *interrupted)
{
    const uintptr_t address = program_counter(interrupted);
    sampler->depth = 0;
    sampler->steps = 0;
    if (pk_recorder->stacks || !address)
        unwind(sampler);
    if (sampler->depth == 0 && address)
        sampler->frames[sampler->depth++] = (SampledFrame){.address = address};
}

static Event *frame_event(Thread *thread, const SampledFrame *frame)
{
    return pk_event_get(thread, KIND_FRAME, frame->address, NULL);
}

/* Past the limit on paths, a sample loses its callers but keeps its own address. */
static Path *path_of_sample(Thread *thread, const Sampler *sampler)
{
    Path *path = &thread->root;
    for (int i = sampler->depth - 1; i >= 0; i--) {
        path = pk_path_get_limited(thread, path, frame_event(thread, &sampler->frames[i]), 0);
        if (!path)
            return NULL;
        if (path->event->kind == KIND_OVERFLOW) {
            Path *overflow = pk_path_get(thread, &thread->root, path->event, 0);
            return pk_path_get(thread, overflow, frame_event(thread, &sampler->frames[0]), 0);
        }
        path->recursive_calls += sampler->frames[i].recursive;
    }
    return path;
}

static void add_sample(Thread *thread, const ucontext_t *interrupted, uint64_t weight)
{
    Sampler *sampler = thread->sampler;
    read_stack(sampler, interrupted);
    Path *path = sampler->depth > 0 ? path_of_sample(thread, sampler) : NULL;
    if (!path)
        return;
    path->calls++;
    path->self += weight;
    if (!sampler->clock.event)
        thread->tick_sampled += weight;
}

static void add_unplaced(Thread *thread, uint64_t time)
{
    Path *path = pk_path_get(thread, &thread->root, pk_event_get(thread, KIND_UNPLACED, 0, NULL), 0);
    if (path)
        path->self += time;
}

bool pk_sampler_take(Thread *thread, const siginfo_t *info, const ucontext_t *interrupted)
{
    SampleClock *clock = &thread->sampler->clock;
    if (!pk_sample_clock_sent(clock, info))
        return false;
    if (!thread->on)
        return true;
    if (!thread->timing) {
        pk_sample_clock_skip(clock);
        return true;
    }
    const SampleWeight weight = pk_sample_clock_weigh(clock, info);
    /* In a sampled run nothing else changes the tree, so a sample may interrupt another's claim. */
    const uintptr_t interrupted_claim = atomic_exchange(&thread->busy, STACK_POINTER);
    if (weight.here && thread->on)
        add_sample(thread, interrupted, weight.here);
    if (weight.unplaced && thread->on)
        add_unplaced(thread, weight.unplaced);
    thread->busy = interrupted_claim;
    return true;
}

bool pk_sampler_start(Thread *thread)
{
    if (!thread->sampler)
        thread->sampler = pk_allocate(sizeof(Sampler));
    if (!thread->sampler)
        return pk_thread_fail(thread);
    const bool started = pk_sample_clock_start(&thread->sampler->clock);
    if (!started)
        pk_warn("a thread is not sampled, because the system gave it no timer; raise `ulimit -i`");
    return started;
}

void pk_sampler_stop(Thread *thread)
{
    pk_sample_clock_stop(&thread->sampler->clock);
}
