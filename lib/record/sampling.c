/* Takes a sample of the interrupted thread's stack, and adds it to that thread's tree. */
#include <setjmp.h>

#include "lib/record/other_stack.h"
#include "lib/record/recorder.h"
#include "lib/record/sample_clock.h"
#include "lib/record/unwind.h"

enum { DEEPEST_STACK = 256, MOST_STEPS = 1024 };

/* For the unwinder, and the frame of a signal if it faults, with the widest registers. */
enum { STACK_NEEDED = 32 << 10 };

typedef struct {
    uintptr_t address;
    bool recursive; /* it stands for several frames of one routine */
} SampledFrame;

typedef struct Sampler {
    SampleClock clock;

    /* The sample in hand. */
    const ucontext_t *interrupted;
    SampleWeight weight;
    bool with_callers;
    SampledFrame frames[DEEPEST_STACK]; /* the innermost first */
    int depth, steps;
    uintptr_t last_routine;
    volatile sig_atomic_t unwinding;
    sigjmp_buf escape;

    _Alignas(16) char stack[STACK_NEEDED];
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
    return sampler->with_callers && sampler->depth < DEEPEST_STACK && sampler->steps < MOST_STEPS;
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

static void read_stack(Sampler *sampler)
{
    const uintptr_t address = program_counter(sampler->interrupted);
    sampler->depth = 0;
    sampler->steps = 0;
    if (sampler->with_callers || !address)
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

static void add_sample(Thread *thread, uint64_t weight)
{
    Sampler *sampler = thread->sampler;
    read_stack(sampler);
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

static void add_weight(void *data)
{
    Thread *thread = data;
    const SampleWeight weight = thread->sampler->weight;
    if (weight.here && thread->on)
        add_sample(thread, weight.here);
    if (weight.unplaced && thread->on)
        add_unplaced(thread, weight.unplaced);
}

/* A fault of the unwinder may be handled on the program's alternate stack. If we had left that stack while it
 * was in use, the kernel would start again at its top. So we either stay there, or do not unwind. */
static void add_weight_on_fitting_stack(Thread *thread)
{
    Sampler *sampler = thread->sampler;
    const stack_t *alternate = &sampler->interrupted->uc_stack;
    const uintptr_t room = STACK_POINTER - (uintptr_t)alternate->ss_sp;
    const bool on_alternate = room < alternate->ss_size;
    const bool stays = on_alternate && room >= STACK_NEEDED;
    sampler->with_callers = pk_recorder->stacks && (stays || !on_alternate);
    if (stays) {
        add_weight(thread);
    } else {
        pk_call_on_stack(thread, add_weight, sampler->stack + sizeof sampler->stack);
    }
}

bool pk_sampler_sent(const Thread *thread, const siginfo_t *info)
{
    return pk_task_clock_sent(&thread->sampler->clock, info);
}

void pk_sampler_take(Thread *thread, const siginfo_t *info, const ucontext_t *interrupted)
{
    Sampler *sampler = thread->sampler;
    if (!thread->on)
        return;
    if (!thread->timing) {
        pk_sample_clock_skip(&sampler->clock);
        return;
    }
    sampler->interrupted = interrupted;
    sampler->weight = pk_sample_clock_weigh(&sampler->clock, info);
    /* In a sampled run nothing else changes the tree, so a sample may interrupt another's claim. */
    const uintptr_t interrupted_claim = atomic_exchange(&thread->busy, STACK_POINTER);
    add_weight_on_fitting_stack(thread);
    thread->busy = interrupted_claim;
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
