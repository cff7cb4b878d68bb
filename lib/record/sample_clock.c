#include "lib/record/sample_clock.h"

#include <fcntl.h>
#include <linux/perf_event.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "lib/record/recorder.h"

/* The kernel's numbers for two more clocks of the calling thread, next to that of CLOCK_THREAD_CPUTIME_ID. */
enum { CLOCK_USER_AND_SYSTEM = -4, CLOCK_USER = -3 };

enum {
    EVERY_TICK = 10000, /* nanoseconds: a timer this short has run out at each tick */
    MOST_TICKS_OWED = 6 /* fair ticks miss that much system time once in 400 times */
};

static uint64_t smaller(uint64_t a, uint64_t b)
{
    return a < b ? a : b;
}

static uint64_t larger(uint64_t a, uint64_t b)
{
    return a > b ? a : b;
}

/* How far a period is from beating with a cycle. If a few periods make nearly whole cycles, samples keep
 * falling on the same few moments of it; the fewer those are, the faster they must drift. */
static uint64_t distance_from_beat(uint64_t period, uint64_t cycle)
{
    enum { FEW_MOMENTS = 12 };
    uint64_t least = UINT64_MAX;
    for (uint64_t moments = 1; moments <= FEW_MOMENTS; moments++) {
        const uint64_t time = moments * period;
        const uint64_t whole_cycles = larger(1, (time + cycle / 2) / cycle) * cycle;
        const uint64_t drift = larger(excess(time, whole_cycles), excess(whole_cycles, time));
        least = smaller(least, moments * drift);
    }
    return least;
}

/* A turn on a shared core lasts whole ticks, less what the switch costs: some thousandths of one. */
static uint64_t distance_from_turns(uint64_t period, uint64_t tick)
{
    enum { MOST_THOUSANDTHS_LOST = 6 };
    uint64_t least = UINT64_MAX;
    for (uint64_t lost = 0; lost <= MOST_THOUSANDTHS_LOST; lost += 2)
        least = smaller(least, distance_from_beat(period, tick - tick / 1000 * lost));
    return least;
}

/* The period within 3% of the one asked for that beats least. */
static uint64_t steady_period(uint64_t asked, uint64_t tick)
{
    uint64_t best = asked;
    uint64_t best_distance = 0;
    for (uint64_t thousandths = 970; thousandths <= 1030; thousandths += 2) {
        const uint64_t period = asked / 1000 * thousandths;
        const uint64_t distance = distance_from_turns(period, tick);
        if (distance > best_distance) {
            best = period;
            best_distance = distance;
        }
    }
    return best;
}

/* The kernel silences a clock that comes near its limit, which would look like system time. */
static uint64_t highest_task_rate(void)
{
    char text[32];
    uint64_t limit;
    pk_read_file("/proc/sys/kernel/perf_event_max_sample_rate", text, sizeof text);
    return pk_labelled_number(text, "", &limit) ? larger(1, limit / 2) : UINT64_MAX;
}

void pk_sample_clock_choose_periods(uint64_t rate)
{
    Recorder *recorder = pk_recorder;
    struct timespec tick = {0};
    clock_getres(CLOCK_MONOTONIC_COARSE, &tick);
    recorder->tick = larger(1, timespec_nanoseconds(tick));
    recorder->tick_period = larger(NANOSECONDS / rate, recorder->tick);
    const uint64_t possible = larger(NANOSECONDS / rate, NANOSECONDS / highest_task_rate());
    recorder->task_period = steady_period(possible, recorder->tick);
}

static bool signal_this_thread(int descriptor)
{
    const struct f_owner_ex owner = {F_OWNER_TID, pk_thread_id()};
    if (fcntl(descriptor, F_SETOWN_EX, &owner) != 0 || fcntl(descriptor, F_SETSIG, RECORDER_SIGNAL) != 0)
        return false;
    return fcntl(descriptor, F_SETFL, O_ASYNC) == 0;
}

/* A mapping holds the event in place of a descriptor, which the program could close, or would miss. A forked
 * child does not inherit it. */
static void start_task_clock(SampleClock *clock)
{
    struct perf_event_attr wanted = {
        .size = PERF_ATTR_SIZE_VER0,
        .type = PERF_TYPE_SOFTWARE,
        .config = PERF_COUNT_SW_TASK_CLOCK,
        .sample_period = pk_recorder->task_period,
        .exclude_kernel = true,
        .exclude_hv = true,
    };
    const int descriptor = (int)syscall(SYS_perf_event_open, &wanted, 0, -1, -1, PERF_FLAG_FD_CLOEXEC);
    if (descriptor < 0)
        return;
    clock->event_number = descriptor;
    if (signal_this_thread(descriptor)) {
        void *page = mmap(NULL, (size_t)getpagesize(), PROT_READ, MAP_SHARED, descriptor, 0);
        clock->event = page == MAP_FAILED ? NULL : page;
    }
    pk_close(descriptor);
}

/* By system calls, because timer_create allocates in a glibc before 2.34. */
static bool start_timer(SampleClock *clock, uint64_t period)
{
    struct sigevent event = {.sigev_notify = SIGEV_THREAD_ID, .sigev_signo = RECORDER_SIGNAL};
    event.sigev_value.sival_int = VALUE_SAMPLE;
    event._sigev_un._tid = pk_thread_id();
    if (syscall(SYS_timer_create, CLOCK_THREAD_CPUTIME_ID, &event, &clock->timer) != 0)
        return false;
    const struct timespec interval = {(time_t)(period / NANOSECONDS), (long)(period % NANOSECONDS)};
    syscall(SYS_timer_settime, clock->timer, 0, &(struct itimerspec){interval, interval}, NULL);
    return true;
}

static void read_tick_counts(SampleClock *clock)
{
    clock->user_at_tick = clock_nanoseconds(CLOCK_USER);
    clock->system_at_tick = excess(clock_nanoseconds(CLOCK_USER_AND_SYSTEM), clock->user_at_tick);
}

bool pk_sample_clock_start(SampleClock *clock)
{
    Recorder *recorder = pk_recorder;
    *clock = (SampleClock){0};
    if (!recorder->ticks_only)
        start_task_clock(clock);
    if (clock->event)
        recorder->has_task_clock = true;
    clock->weighed_until = clock_nanoseconds(CLOCK_THREAD_CPUTIME_ID);
    read_tick_counts(clock);
    clock->user_at_sample = clock->user_at_tick;
    clock->has_timer = start_timer(clock, clock->event ? EVERY_TICK : recorder->tick_period);
    return clock->has_timer || clock->event;
}

void pk_sample_clock_stop(SampleClock *clock)
{
    if (clock->has_timer)
        syscall(SYS_timer_delete, clock->timer);
    if (clock->event)
        munmap(clock->event, (size_t)getpagesize());
    clock->has_timer = false;
    clock->event = NULL;
}

bool pk_task_clock_sent(const SampleClock *clock, const siginfo_t *info)
{
    return info->si_code == POLL_IN && info->si_fd == clock->event_number;
}

/* Reading the CPU clock lets the scheduler end the thread's turn. Only a tick may do so, which has just had
 * the same effect. Any other sample would cut short the code that it found, which then ran for less than it
 * seems. */
static uint64_t time_not_weighed(SampleClock *clock)
{
    const uint64_t now = clock_nanoseconds(CLOCK_THREAD_CPUTIME_ID);
    clock->overweight = excess(clock->weighed_until, now);
    return excess(now, clock->weighed_until);
}

static SampleWeight give_weight(SampleClock *clock, uint64_t weight)
{
    clock->weighed_until += weight;
    clock->user_at_sample = clock->user_at_tick;
    return (SampleWeight){.here = weight};
}

static SampleWeight weigh_task_sample(SampleClock *clock)
{
    const uint64_t period = pk_recorder->task_period;
    const uint64_t correction = smaller(clock->overweight, period / 2);
    clock->overweight -= correction;
    return give_weight(clock, period - correction);
}

/* The program has run its own code for too long without a sample. It had our signal blocked, or it has
 * stopped its perf events with prctl. The time is then not the kernel's. */
static bool samples_were_held_back(const SampleClock *clock)
{
    return excess(clock->user_at_tick, clock->user_at_sample) >
           2 * (pk_recorder->task_period + pk_recorder->tick);
}

static SampleWeight weigh_tick(SampleClock *clock)
{
    const SampleClock before = *clock;
    read_tick_counts(clock);
    const uint64_t time = time_not_weighed(clock);
    if (samples_were_held_back(clock))
        return give_weight(clock, time);

    /* The rest is of the period that is still running. */
    const uint64_t period = pk_recorder->task_period;
    const uint64_t owed = time - time % period;
    const uint64_t in_kernel = excess(clock->system_at_tick, before.system_at_tick);
    const uint64_t in_program = excess(clock->user_at_tick, before.user_at_tick);
    if (owed > 0 && in_kernel > in_program)
        return give_weight(clock, owed);
    const uint64_t most_owed = MOST_TICKS_OWED * larger(period, pk_recorder->tick);
    const uint64_t unplaced = excess(owed, most_owed - most_owed % period);
    clock->weighed_until += unplaced;
    return (SampleWeight){.unplaced = unplaced};
}

SampleWeight pk_sample_clock_weigh(SampleClock *clock, const siginfo_t *info)
{
    if (!clock->event)
        return give_weight(clock, time_not_weighed(clock));
    return info->si_code == SI_TIMER ? weigh_tick(clock) : weigh_task_sample(clock);
}

void pk_sample_clock_skip(SampleClock *clock)
{
    read_tick_counts(clock);
    give_weight(clock, time_not_weighed(clock));
}
