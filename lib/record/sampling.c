/* Samples each thread's stack on a timer of that thread's CPU time.
 *
 * The unwinder is the compiler's own, which takes no lock from GCC 12 and glibc 2.35 on. libunwind would
 * replace the program's exception handling if linked, and keeps descriptors open that a program may close and
 * reuse. */
#include <setjmp.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <threads.h>
#include <unistd.h>
#include <unwind.h>

#include "lib/record/recorder.h"

enum { DEEPEST_STACK = 256, MOST_STEPS = 1024 };

typedef struct {
    uintptr_t address;
    bool recursive;
} StackFrame;

typedef struct Sampler {
    timer_t timer;
    bool armed;
    uint64_t cpu_time; /* at the last sample */
    const Module *unwinder;

    /* The sample in hand, innermost frame first. */
    StackFrame frames[DEEPEST_STACK];
    int depth, steps;
    uintptr_t last_routine;
    volatile sig_atomic_t unwinding;
    sigjmp_buf escape;
} Sampler;

typedef struct {
    void *(*routine)(void *);
    void *argument;
    thrd_start_t c11_routine; /* in place of `routine` */
} ThreadStart;

static void *run_thread(void *data);

static bool in_unwinder(const Sampler *sampler, uintptr_t address)
{
    return sampler->unwinder && address >= sampler->unwinder->start && address < sampler->unwinder->end;
}

static _Unwind_Reason_Code note_frame(struct _Unwind_Context *context, void *data)
{
    Sampler *sampler = data;
    int interrupted = 0;
    const uintptr_t next = _Unwind_GetIPInfo(context, &interrupted);
    const uintptr_t routine = _Unwind_GetRegionStart(context);
    if (sampler->depth == 0 && !interrupted)
        return _URC_NO_REASON; /* still in our handler */
    if (!next || (routine == (uintptr_t)run_thread && sampler->depth > 0))
        return _URC_END_OF_STACK;
    /* Code without unwind tables ends the stack, and is given the start of the routine before it. */
    if (sampler->depth > 0 && routine == sampler->last_routine && _Unwind_FindEnclosingFunction((void *)next))
        sampler->frames[sampler->depth - 1].recursive = true;
    else
        sampler->frames[sampler->depth++] = (StackFrame){.address = interrupted ? next : next - 1};
    sampler->last_routine = routine;
    /* While an exception is being thrown, the unwinder's frames do not describe the stack above them. */
    const bool enough = !pk_recorder->stacks || sampler->depth == DEEPEST_STACK ||
                        ++sampler->steps == MOST_STEPS || in_unwinder(sampler, next);
    return enough ? _URC_END_OF_STACK : _URC_NO_REASON;
}

/* Past the limit on paths, a sample loses its callers but keeps its own address. */
static Path *path_of_sample(Thread *thread, const Sampler *sampler)
{
    Path *path = &thread->root;
    for (int i = sampler->depth - 1; i >= 0 && path; i--) {
        const StackFrame *frame = &sampler->frames[i];
        path = pk_path_get_limited(thread, path, pk_event_get(thread, KIND_FRAME, frame->address, NULL), 0);
        if (path && path->event->kind == KIND_OVERFLOW)
            return pk_path_get(thread, pk_path_get(thread, &thread->root, path->event, 0),
                               pk_event_get(thread, KIND_FRAME, sampler->frames[0].address, NULL), 0);
        if (path)
            path->recursive_calls += frame->recursive;
    }
    return path;
}

/* 0 on a processor that is not listed here; the unwinder then finds it. */
static uintptr_t program_counter(const ucontext_t *context)
{
#if defined(__x86_64__)
    return (uintptr_t)context->uc_mcontext.gregs[REG_RIP];
#elif defined(__aarch64__)
    return context->uc_mcontext.pc;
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
        sampler->unwinding = true;
        pk_unblock_signal(SIGSEGV);
        pk_unblock_signal(SIGBUS);
        _Unwind_Backtrace(note_frame, sampler);
    }
    sampler->unwinding = false;
}

void pk_sampler_escape(Thread *thread)
{
    if (thread->sampler->unwinding)
        siglongjmp(thread->sampler->escape, 1);
}

static void read_stack(Sampler *sampler, uintptr_t address)
{
    if (!address || (pk_recorder->stacks && !in_unwinder(sampler, address)))
        unwind(sampler);
    if (sampler->depth == 0 && address)
        sampler->frames[sampler->depth++] = (StackFrame){.address = address};
}

/* Timers fire only on the kernel's ticks, so a sample weighs the CPU time since the one before. */
void pk_sampler_take(Thread *thread, const ucontext_t *interrupted)
{
    Sampler *sampler = thread->sampler;
    if (!thread_claim(STACK_POINTER))
        return;
    const uint64_t before = sampler->cpu_time;
    sampler->cpu_time = clock_nanoseconds(CLOCK_THREAD_CPUTIME_ID);
    sampler->depth = sampler->steps = 0;
    if (thread->timing)
        read_stack(sampler, program_counter(interrupted));
    Path *path = sampler->depth > 0 ? path_of_sample(thread, sampler) : NULL;
    if (path) {
        path->calls++;
        path->self += sampler->cpu_time - before;
    }
    thread_release(thread);
}

static _Unwind_Reason_Code stop_at_once(struct _Unwind_Context *context, void *data)
{
    (void)context;
    Sampler *sampler = data;
    sampler->unwinder = pk_module_known(CALL_SITE);
    return _URC_END_OF_STACK;
}

void pk_sampler_start(Thread *thread)
{
    if (!thread->sampler && !(thread->sampler = pk_allocate(sizeof(Sampler)))) {
        pk_thread_fail(thread);
        return;
    }
    Sampler *sampler = thread->sampler;
    _Unwind_Backtrace(stop_at_once, sampler); /* its first use is not safe in a handler */
    sampler->cpu_time = clock_nanoseconds(CLOCK_THREAD_CPUTIME_ID);

    struct sigevent event = {.sigev_notify = SIGEV_THREAD_ID, .sigev_signo = RECORDER_SIGNAL};
    event.sigev_value.sival_int = VALUE_SAMPLE;
    event._sigev_un._tid = (pid_t)syscall(SYS_gettid);
    sampler->armed = timer_create(CLOCK_THREAD_CPUTIME_ID, &event, &sampler->timer) == 0;
    if (!sampler->armed) {
        pk_warn("a thread is not sampled, because the system gave it no timer; raise `ulimit -i`");
        return;
    }
    const struct timespec period = {(time_t)(pk_recorder->period / NANOSECONDS),
                                    (long)(pk_recorder->period % NANOSECONDS)};
    timer_settime(sampler->timer, 0, &(struct itimerspec){period, period}, NULL);
    if (!pk_program_handles(RECORDER_SIGNAL))
        pk_unblock_signal(RECORDER_SIGNAL);
}

void pk_sampler_stop(Thread *thread)
{
    if (thread->sampler->armed)
        timer_delete(thread->sampler->timer);
    thread->sampler->armed = false;
}

static void *run_thread(void *data)
{
    const ThreadStart start = *(ThreadStart *)data;
    free(data);
    thread_current();
    void *result =
        start.routine ? start.routine(start.argument) : (void *)(intptr_t)start.c11_routine(start.argument);
    __asm__ volatile(""); /* no tail call: this frame marks the end of the program's stack */
    return result;
}

/* NULL if the new thread needs no sampler. */
static ThreadStart *prepare_start(ThreadStart wanted)
{
    ThreadStart *start = pk_start()->sampling ? malloc(sizeof *start) : NULL;
    if (start) {
        thread_current(); /* the creator has the lower number */
        *start = wanted;
    }
    return start;
}

EXPORT int pthread_create(pthread_t *thread, const pthread_attr_t *attributes, void *(*routine)(void *),
                          void *argument)
{
    ThreadStart *start = prepare_start((ThreadStart){routine, argument});
    if (!start)
        return NEXT(pthread_create)(thread, attributes, routine, argument);
    const int error = NEXT(pthread_create)(thread, attributes, run_thread, start);
    if (error)
        free(start);
    return error;
}

/* glibc's own does not come through the function above. Its threads are POSIX threads all the same. */
EXPORT int thrd_create(thrd_t *thread, thrd_start_t routine, void *argument)
{
    ThreadStart *start = prepare_start((ThreadStart){NULL, argument, routine});
    if (start && NEXT(pthread_create)(thread, NULL, run_thread, start) == 0)
        return thrd_success;
    free(start);
    return NEXT(thrd_create)(thread, routine, argument);
}

/* Once a just-in-time compiler has registered code, the unwinder locks and allocates, which a signal handler
 * must not. */
EXPORT void __register_frame(void *tables);
void __register_frame(void *tables)
{
    if (pk_start()->sampling && atomic_exchange(&pk_recorder->stacks, false))
        pk_warn("%s generates code as it runs, so its samples have no callers from here on",
                pk_recorder->program);
    NEXT(__register_frame)(tables);
}
