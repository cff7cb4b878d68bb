/* Programs that test when samples are taken. The first argument names the case. Those that time a routine
 * themselves print a line of its CPU time and the process's, in seconds. */
#define _GNU_SOURCE
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define KEPT __attribute__((noinline))

static double cpu_time(void)
{
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

static inline __attribute__((always_inline)) void add_up(int count)
{
    volatile double sum = 0;
    for (int i = 0; i < count; i++)
        sum += i;
}

KEPT void work(void)
{
    add_up(400000);
}

KEPT void other_work(void)
{
    add_up(50000);
}

KEPT int read_zeros(void)
{
    static char block[1 << 20];
    const int zeros = open("/dev/zero", O_RDONLY);
    ssize_t got = 0;
    for (int i = 0; i < 8; i++)
        got += read(zeros, block, sizeof block);
    close(zeros);
    return got > 0;
}

KEPT void touch_pages(void)
{
    enum { BYTES = 1 << 20 };
    volatile char *pages = mmap(NULL, BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    for (int at = 0; at < BYTES; at += 4096)
        pages[at] = 1;
    munmap((void *)pages, BYTES);
}

static void read_and_forget(void)
{
    if (!read_zeros())
        _exit(1);
}

/* Two processes on one core, as ranks that spin in a collective call: each works early in its turn. */
static int take_turns(void)
{
    enum { STEPS = 160 };
    cpu_set_t core;
    CPU_ZERO(&core);
    CPU_SET(sched_getcpu(), &core);
    sched_setaffinity(0, sizeof core, &core);
    atomic_int *done = mmap(NULL, sizeof *done, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    fork();
    double in_work = 0;
    for (int step = 1; step <= STEPS; step++) {
        const double before = cpu_time();
        work();
        in_work += cpu_time() - before;
        ++*done;
        while (*done < 2 * step) {
        }
    }
    printf("%f %f\n", in_work, cpu_time());
    wait(NULL);
    return 0;
}

/* Far shorter than a period each, so that the next sample after time in the kernel is in the wrong routine.
 */
static int alternate_with(void (*timed)(void))
{
    double in_timed = 0;
    while (cpu_time() < 0.8) {
        const double before = cpu_time();
        timed();
        in_timed += cpu_time() - before;
        other_work();
    }
    printf("%f %f\n", in_timed, cpu_time());
    return 0;
}

static int system_calls(void)
{
    return alternate_with(read_and_forget);
}

static int page_faults(void)
{
    return alternate_with(touch_pages);
}

static int steady(void)
{
    while (cpu_time() < 0.3)
        work();
    return 0;
}

/* These calls are not restarted, whatever a handler's flags. */
static int short_sleeps(void)
{
    while (cpu_time() < 0.2) {
        add_up(2000);
        if (poll(NULL, 0, 0) != 0 || nanosleep(&(struct timespec){0, 1000}, NULL) != 0)
            return errno;
    }
    return 0;
}

/* As a daemon does. The recorder must neither hold a descriptor nor miss one. */
static int close_all(void)
{
    for (int descriptor = 3; descriptor < 1024; descriptor++)
        close(descriptor);
    const int first = open("/dev/null", O_RDONLY);
    steady();
    return first != 3 || open("/dev/null", O_RDONLY) != 4;
}

static int list_descriptors(void)
{
    for (int descriptor = 0; descriptor < 1024; descriptor++) {
        if (fcntl(descriptor, F_GETFD) >= 0)
            printf("%d\n", descriptor);
    }
    return 0;
}

static int stop_perf_events(void)
{
    prctl(PR_TASK_PERF_EVENTS_DISABLE);
    return steady();
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        int (*run)(void);
    } cases[] = {
        {"take-turns", take_turns},        {"system-calls", system_calls},
        {"page-faults", page_faults},      {"steady", steady},
        {"short-sleeps", short_sleeps},    {"close-all", close_all},
        {"descriptors", list_descriptors}, {"stop-perf-events", stop_perf_events},
    };
    for (size_t i = 0; argc == 2 && i < sizeof cases / sizeof *cases; i++) {
        if (strcmp(argv[1], cases[i].name) == 0)
            return cases[i].run();
    }
    return 99;
}
