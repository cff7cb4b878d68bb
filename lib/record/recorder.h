/* The recorder's own state. It runs inside other people's programs, so:
 *
 * 1. Whatever a hook, the sampler or the writer can reach is safe in a signal handler: no malloc, no stdio,
 * no locks, and so no call of the loader or of the program's unwinder (see unwind.c). Memory comes from
 *    pk_allocate and is never freed, so stale pointers stay readable. Nor is there a cancellation point.
 * 2. A thread changes only its own Thread, between thread_claim and thread_release. The writer first turns
 *    every thread off and waits for it to let go.
 * 3. The profile is written once, as the process ends.
 * 4. The program keeps its errno, descriptors, signal actions and mask, as far as it can see them.
 * 5. Names with external linkage start with pk_ or profkit_, since the static library cannot hide them. */
#pragma once

#include <errno.h>
#include <limits.h>
#include <link.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/resource.h>
#include <time.h>
#include <ucontext.h>

#include "lib/record/comm.h"
#include "lib/record/system.h"
#include "lib/record/table.h"

#define NANOSECONDS UINT64_C(1000000000)

/* The stack pointer of the current function's caller. The frame address would not do: on AArch64 and POWER it
 * depends on the size of the current frame. */
#define STACK_POINTER ((uintptr_t)__builtin_dwarf_cfa())

/* The other models may allocate at a thread's first access. */
#define THREAD_LOCAL _Thread_local __attribute__((tls_model("initial-exec")))

/* Carries samples and the notice of an abort. It is ignored by default, so a stray one kills nothing, and it
 * leaves SIGPROF to programs built with -pg. */
#define RECORDER_SIGNAL SIGURG
enum { VALUE_ABORT = 0x706b, VALUE_SAMPLE };

/* Launchers kill every rank as soon as one dies, so a dying rank gives the others this long to write. */
enum { GRACE_MILLISECONDS = 1000 };

static inline void restore_errno(const int *saved)
{
    errno = *saved;
}
#define KEEP_ERRNO __attribute__((cleanup(restore_errno), unused)) const int saved_errno = errno

/* An executable or shared library. */
typedef struct Module {
    struct Module *next;
    const char *name;     /* as the loader knows it */
    const char *path;     /* absolute, if it is a file */
    uintptr_t bias;       /* run-time address minus link-time address */
    uintptr_t start, end; /* at run time */
    const unsigned char *build_id;
    size_t build_id_size;
    uint64_t modified;        /* the file's date if it has no build id, or else 0 */
    const void *unwind_index; /* NULL if it has none */
    unsigned char index_opening[12];
    bool from_start; /* it was loaded with the program, and so stays */
    atomic_bool loaded;
    unsigned last_scan;
    uint64_t number; /* in the file; 0 until written */
} Module;

typedef struct {
    Module *module; /* NULL for generated code */
    uintptr_t address;
} Location;

struct Variable {
    Variable *next;
    const char *name; /* NULL for static data that has no symbol */
    bool from_symbol;
    uint32_t number;
    _Atomic uintptr_t start, end;
};

typedef struct Path Path;

/* A routine, a named event or a communication call, whoever calls it. */
typedef struct {
    Entry entry;
    Kind kind;
    const char *name;
    Location code;
    Path *active; /* where it is running now, which is where recursion folds into */
} Event;

/* A node of the calling-context tree. Times are in ticks, except as noted. */
struct Path {
    Entry entry;
    Path *parent;
    Event *event;
    uint64_t calls; /* or samples */
    uint64_t self;  /* nanoseconds, for samples */
    uint64_t total;
    uint64_t child_calls;
    uint64_t recursive_calls; /* the part of `calls` that was folded into this path */
    uint64_t reentries;       /* calls from `parent` that were folded into `reentered` instead */
    Path *reentered;
    uint64_t iterations, chunks;
    uint64_t setup;                       /* the part of `self` spent creating paths below this one */
    uint64_t added_calls, added_duration; /* timed elsewhere, in nanoseconds */
    Location site;
    bool kept;       /* it goes into the file */
    uint64_t number; /* there; 0 until written */
};

/* An event that has begun and not ended. */
typedef struct {
    Path *path;
    uintptr_t identity; /* the routine's address, or the Event */
    uint64_t start, children;
    uintptr_t stack;      /* the stack pointer of the innermost routine */
    uintptr_t hook, site; /* the return addresses of the hook and of the routine; 0 for other events */
    bool outermost;
} Frame;

typedef struct {
    Entry entry;
    Transfer transfer;
    Location site;
} CommRow;

typedef enum { CLOCK_KIND_COUNTER, CLOCK_KIND_MONOTONIC, CLOCK_KIND_CPU } ClockKind;

typedef struct Thread {
    Frame *top, *frames, *frames_end; /* frames[0] stands for the root */
    _Atomic uintptr_t busy;           /* the stack pointer of the hook at work, or 0 */
    atomic_bool on;                   /* false once the profile is being written */
    atomic_bool timing;               /* false at level 0 */
    bool intervals;                   /* events go into the tree */
    ClockKind clock;
    uint64_t skipped, stopped_at; /* ticks spent at level 0, and the time when it last began */
    Table edges, paths, events, comm_rows;
    Path root;
    uint64_t unmatched_ends;

    Transfer open_call; /* the communication in progress, if open_call_stack is not 0 */
    uintptr_t open_call_stack, open_call_identity;
    uint64_t lap;

    struct Sampler *sampler;
    uint64_t tick_sampled; /* nanoseconds that were sampled without the task clock */
    clockid_t cpu_clock;
    atomic_bool ended;
    unsigned number;
    struct Thread *next;
} Thread;

typedef enum { STAGE_DISABLED, STAGE_RECORDING, STAGE_WRITING, STAGE_WRITTEN } Stage;

/* What a warning says of its sender. */
typedef enum {
    HOST_INFO_NONE,
    HOST_INFO_ALL,
    HOST_INFO_PEER0,
    HOST_INFO_PEER_ID,
    HOST_INFO_PEER_NAME,
    HOST_INFO_COUNT
} HostInfo;

typedef struct {
    _Atomic Stage stage;
    atomic_bool dying; /* of a fatal signal */
    atomic_bool out_of_memory;
    atomic_bool has_task_clock; /* some thread was given one */
    atomic_int level;

    /* Settings. Times are nanoseconds. */
    bool sampling, stacks;
    bool always_write;                 /* this is the process that `profkit record` started */
    bool ticks_only;                   /* the task clock is not to be tried */
    uint64_t rate;                     /* as the user gave it, or 0 */
    uint64_t tick;                     /* the scheduler's */
    uint64_t task_period, tick_period; /* between samples, with the task clock and without */
    ClockKind clock;
    uint64_t path_limit; /* per thread */
    const char *directory, *program;
    HostInfo host_info;

    char job[256], host[HOST_NAME_MAX + 1];
    bool job_is_unique; /* false if the next run will have the same name */
    uint64_t launched;  /* the date at which `profkit record` started, or else this program */
    pid_t pid;
    bool has_launcher;
    pid_t launcher;
    long cpus;
    int rank;  /* or NO_PEER */
    int ranks; /* of the job; 0 if unknown */

    uint64_t start_date, start_time, start_counter;
    struct rusage start_usage;

    pthread_key_t thread_key;
    Thread *_Atomic threads;
    atomic_uint thread_count;
    Module *_Atomic modules;
    Variable *_Atomic variables;
    atomic_uint variable_count;
} Recorder;

/* recorder.c */

extern Recorder *pk_recorder;
extern THREAD_LOCAL Thread *pk_thread;

/* Starts the recorder if need be. A program may hold the static library and be given the shared one too: both
 * then use the state of the shared one, so the number in this name rises whenever the structures above
 * change. */
Recorder *pk_start(void);
EXPORT Recorder *profkit_recorder_v2(void);
/* Writes the file. `cause` says why it is partial, or is NULL. */
void pk_finish(const char *cause);

/* settings.c and identity.c, which are for the start and not safe in a signal handler */

/* False if nothing is to be recorded. */
bool pk_read_settings(Recorder *recorder);
void pk_identify(Recorder *recorder);

/* signals.c */

/* The real sigaction and pthread_sigmask, which interpose.c hides. */
extern int pk_sigaction(int number, const struct sigaction *action,
                        struct sigaction *old) __asm__("__sigaction");
void pk_sigmask(int how, const sigset_t *set, sigset_t *before);
void pk_block_signals(sigset_t *before);
void pk_unblock_signal(int number);
bool pk_on_signal_stack(void);

void pk_catch_fatal_signals(void);
void pk_on_fatal_signal(int number);
bool pk_is_fatal_signal(int number);
/* The action that our handler of a fatal signal stands in for: SIG_DFL, with the program's flags and mask. */
struct sigaction *pk_default_action(int number);

/* Whether this RECORDER_SIGNAL is from one of the calling thread's clocks. */
bool pk_is_sample(const siginfo_t *info);

void pk_share_signal(int number);
bool pk_is_shared_signal(int number);
/* These two are for shared signals only. */
int pk_shared_sigaction(int number, const struct sigaction *action, struct sigaction *old);
bool pk_program_handles(int number);
/* Around the start of another program: the shared signals that this one ignores are really ignored. */
void pk_shared_signals_ignore_for_heir(void);
void pk_shared_signals_stand_in_again(void);

/* mask.c */

typedef int MaskChanger(int how, const sigset_t *set, sigset_t *old);

/* What the program's sigprocmask and pthread_sigmask do, given the real one. */
int pk_mask_change(MaskChanger *change, int how, const sigset_t *set, sigset_t *old);
/* For a thread that may have inherited a block of our signal. */
void pk_mask_let_samples_in(void);
/* True if it has blocked our signal, which the caller unblocks once the mask has been inherited. */
bool pk_mask_block_for_heir(void);
/* For our handler. True if the program has this signal blocked; it is then left pending. */
bool pk_mask_defer(siginfo_t *info, ucontext_t *interrupted);
/* Before a call that would meet the samples that a real block has left pending. */
void pk_mask_drop_pending_samples(void);

/* thread.c */

bool pk_thread_init(Thread *thread);
/* Never NULL: a thread that records nothing gets one that is off. */
Thread *pk_thread_attach(void);
void pk_thread_detach(void *data);
void pk_thread_restart_after_fork(void);
/* A claim from no deeper in the stack than the one in force means that a signal handler jumped out of the
 * recorder. Returns the thread, mended and claimed, or else NULL. */
Thread *pk_thread_take_over(Thread *thread, uintptr_t stack);
/* Gives up on the thread for want of memory, and returns NULL. */
void *pk_thread_fail(Thread *thread);
/* Accounts for whatever the thread has open. It must be the caller, or off. */
void pk_thread_settle(Thread *thread);

/* interval.c */

typedef struct {
    double inside, outside; /* ticks that timing one event adds to its own self time, and to its parent's */
} EventCost;

Event *pk_event_get(Thread *thread, Kind kind, uintptr_t address, const char *name);
Path *pk_path_get(Thread *thread, Path *parent, Event *event, uintptr_t site);
/* As pk_path_get, but past the limit on paths it gives the parent's overflow row. */
Path *pk_path_get_limited(Thread *thread, Path *parent, Event *event, uintptr_t site);
void pk_event_begin(Thread *thread, Event *event, uintptr_t site);
/* Ends the innermost open event of this identity and all inside it. NULL if there is none. */
Path *pk_event_end(Thread *thread, uintptr_t identity);
/* Ends the routines that a jump has abandoned, given the STACK_POINTER of a function that the program called.
 */
void pk_drop_frames_below(Thread *thread, uintptr_t stack);
/* Adds the time of open events to their paths. */
void pk_settle_frames(Thread *thread, uint64_t now);
void pk_forget_code(const Module *module);
EventCost pk_measure_event_cost(void);

/* modules.c */

/* Not safe in a signal handler. */
void pk_modules_scan(void);
Module *pk_module_known(uintptr_t address);
Location pk_locate(uintptr_t address);
/* The .eh_frame_hdr section of the module at `address`, or NULL. */
const void *pk_unwind_index(uintptr_t address);

/* comm.c, output.c, text.c, variables.c */

void pk_settle_comm(Thread *thread, uint64_t now);
/* An empty name forgets the range. */
void pk_variable_name(uintptr_t start, size_t bytes, const char *name, size_t length);
void pk_write_profile(const char *cause);
/* The format is pk_format's. */
__attribute__((format(printf, 1, 2))) void pk_warn(const char *format, ...);

/* sampling.c and its helpers, which the static library lacks */

/* Sets the recorder's tick and periods. */
__attribute__((weak)) void pk_sample_clock_choose_periods(uint64_t rate);
/* False, after a warning, if the thread will not be sampled. */
__attribute__((weak)) bool pk_sampler_start(Thread *thread);
__attribute__((weak)) void pk_sampler_stop(Thread *thread);
/* Whether the signal is from this thread's task clock. */
__attribute__((weak)) bool pk_sampler_sent(const Thread *thread, const siginfo_t *info);
__attribute__((weak)) void pk_sampler_take(Thread *thread, const siginfo_t *info,
                                           const ucontext_t *interrupted);
/* For a handler of faults. It does not return if the thread was unwinding for a sample. */
__attribute__((weak)) void pk_sampler_escape(Thread *thread);
/* The outermost frame of a sampled thread. */
void *pk_run_thread(void *data);

static inline uint64_t timespec_nanoseconds(struct timespec time)
{
    return (uint64_t)time.tv_sec * NANOSECONDS + (uint64_t)time.tv_nsec;
}

static inline uint64_t clock_nanoseconds(clockid_t clock)
{
    struct timespec now = {0};
    clock_gettime(clock, &now);
    return timespec_nanoseconds(now);
}

static inline uint64_t read_counter(void)
{
#if defined(__x86_64__)
    return __builtin_ia32_rdtsc();
#elif defined(__aarch64__)
    uint64_t ticks;
    __asm__ volatile("mrs %0, cntvct_el0" : "=r"(ticks));
    return ticks;
#elif defined(__powerpc64__)
    return __builtin_ppc_get_timebase();
#else
    return clock_nanoseconds(CLOCK_MONOTONIC);
#endif
}

/* The calling thread's time, which stands still at level 0. */
static inline uint64_t thread_now(const Thread *thread)
{
    if (!atomic_load_explicit(&thread->timing, memory_order_acquire))
        return thread->stopped_at;
    if (__builtin_expect(thread->clock == CLOCK_KIND_COUNTER, true))
        return read_counter() - thread->skipped;
    const clockid_t clock = thread->clock == CLOCK_KIND_CPU ? CLOCK_THREAD_CPUTIME_ID : CLOCK_MONOTONIC;
    return clock_nanoseconds(clock) - thread->skipped;
}

static inline uint64_t excess(uint64_t value, uint64_t over)
{
    return value > over ? value - over : 0;
}

static inline Thread *thread_current(void)
{
    return __builtin_expect(pk_thread != NULL, true) ? pk_thread : pk_thread_attach();
}

/* NULL if the thread is off, or if this is a signal handler that interrupted the recorder. */
static inline Thread *thread_claim(uintptr_t stack)
{
    Thread *thread = thread_current();
    if (!atomic_load_explicit(&thread->on, memory_order_relaxed))
        return NULL;
    if (__builtin_expect(atomic_load_explicit(&thread->busy, memory_order_relaxed) != 0, false))
        return pk_thread_take_over(thread, stack);
    atomic_store_explicit(&thread->busy, stack, memory_order_relaxed);
    atomic_signal_fence(memory_order_seq_cst);
    return thread;
}

static inline Thread *thread_claim_intervals(uintptr_t stack)
{
    return thread_current()->intervals ? thread_claim(stack) : NULL;
}

static inline void thread_release(Thread *thread)
{
    atomic_store_explicit(&thread->busy, 0, memory_order_release);
}
