/* When a thread is sampled, and how much of its CPU time each sample stands for.
 *
 * A timer of CPU time fires only on the scheduler's tick. That is also when processes take turns on a core,
 * so work that is done early in each turn is never seen. The task clock of perf_event_open has no such bias.
 * But without privileges it is silent in the kernel, and a signal sent there would make system calls fail
 * with EINTR. So the two share the work:
 *
 * 1. The task clock samples the program's own code, and each such sample weighs one period.
 * 2. The periods that it skips were spent in the kernel. They are owed to the next tick that falls in the
 *    kernel, whose signal arrives as the system call or page fault returns to the routine that caused it.
 * 3. If the debt grows and no such tick comes, the ticks are blind to that work. The time is then unplaced.
 *
 * Where there is no task clock, ticks take every sample, and each weighs the CPU time since the one before.
 */
#pragma once

#include <signal.h>
#include <stdbool.h>
#include <stdint.h>

/* Times are nanoseconds of the thread's CPU time. */
typedef struct {
    bool has_timer;
    int timer;        /* the kernel's number for it */
    void *event;      /* the mapping that keeps the task clock alive; NULL if there is none */
    int event_number; /* the descriptor that it once had, which its signals still carry */

    uint64_t weighed_until; /* the time at the start, and all the weight given since */
    uint64_t
        overweight; /* by which that is ahead: the task clock also runs while a hypervisor steals the core */

    /* As the kernel has counted them, which is by whole ticks on most systems. */
    uint64_t user_at_tick, system_at_tick, user_at_sample;
} SampleClock;

typedef struct {
    uint64_t here;     /* for the interrupted code; 0 if this signal is no sample */
    uint64_t unplaced; /* system time whose place is not known */
} SampleWeight;

/* All of these are for the calling thread's own clock. False if the system gives no timer. */
bool pk_sample_clock_start(SampleClock *clock);
void pk_sample_clock_stop(SampleClock *clock);
bool pk_task_clock_sent(const SampleClock *clock, const siginfo_t *info);
SampleWeight pk_sample_clock_weigh(SampleClock *clock, const siginfo_t *info);
/* In place of that: no sample is to stand for the time so far. */
void pk_sample_clock_skip(SampleClock *clock);
