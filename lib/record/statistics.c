/* What the kernel knows of the host and of the process. */
#include <sys/stat.h>
#include <sys/sysinfo.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "lib/record/output.h"

/* A negative value is unknown, and is left out. */
static void put_statistic(Output *output, const char *name, int64_t value)
{
    if (value < 0)
        return;
    pk_put(output, "stat ");
    pk_put_number_line(output, name, (uint64_t)value);
}

static int64_t nanoseconds(struct timeval time)
{
    return (int64_t)time.tv_sec * (int64_t)NANOSECONDS + (int64_t)time.tv_usec * 1000;
}

static void put_host(Output *output, char *text, size_t size)
{
    put_statistic(output, "cpus", pk_recorder->cpus);
    pk_read_file("/proc/cpuinfo", text, size);
    put_statistic(output, "cpu_mhz", pk_labelled_number(text, "cpu MHz"));
    struct sysinfo memory;
    if (sysinfo(&memory) == 0)
        put_statistic(output, "physical_memory", (int64_t)memory.totalram * memory.mem_unit);
    put_statistic(output, "page_size", getpagesize());
    struct rlimit limit;
    if (getrlimit(RLIMIT_AS, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY)
        put_statistic(output, "memory_limit", (int64_t)limit.rlim_cur);
    struct stat executable;
    if (stat("/proc/self/exe", &executable) == 0)
        put_statistic(output, "built", executable.st_mtime);
}

void pk_put_statistics(Output *output, uint64_t elapsed)
{
    static char text[4096];
    const struct rusage *start = &pk_recorder->start_usage;
    struct rusage now;
    getrusage(RUSAGE_SELF, &now);
    struct utsname system;
    if (uname(&system) == 0) {
        pk_put(output, "system ");
        pk_put_escaped(output, system.sysname);
        pk_put_line(output, "", system.release);
    }
    put_statistic(output, "elapsed_time", (int64_t)elapsed);
    put_host(output, text, sizeof text);
    put_statistic(
        output, "user_time",
        (int64_t)excess((uint64_t)nanoseconds(now.ru_utime), (uint64_t)nanoseconds(start->ru_utime)));
    put_statistic(
        output, "system_time",
        (int64_t)excess((uint64_t)nanoseconds(now.ru_stime), (uint64_t)nanoseconds(start->ru_stime)));
    put_statistic(output, "page_faults", now.ru_majflt - start->ru_majflt);
    put_statistic(output, "page_reclaims", now.ru_minflt - start->ru_minflt);
    put_statistic(output, "input_operations", now.ru_inblock - start->ru_inblock);
    put_statistic(output, "output_operations", now.ru_oublock - start->ru_oublock);
    put_statistic(output, "voluntary_switches", now.ru_nvcsw - start->ru_nvcsw);
    put_statistic(output, "involuntary_switches", now.ru_nivcsw - start->ru_nivcsw);

    enum { KILOBYTE = 1024 };
    pk_read_file("/proc/self/status", text, sizeof text);
    put_statistic(output, "peak_memory", pk_labelled_number(text, "\nVmHWM") * KILOBYTE);
    put_statistic(output, "shared_memory",
                  (pk_labelled_number(text, "\nRssFile") + pk_labelled_number(text, "\nRssShmem")) *
                      KILOBYTE);
    put_statistic(output, "unshared_memory", pk_labelled_number(text, "\nRssAnon") * KILOBYTE);
    put_statistic(output, "stack_memory", pk_labelled_number(text, "\nVmStk") * KILOBYTE);
    put_statistic(output, "swapped_memory", pk_labelled_number(text, "\nVmSwap") * KILOBYTE);
}
