/* What the kernel knows of the host and of the process. */
#include <sys/stat.h>
#include <sys/sysinfo.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "lib/record/output.h"

static void put_statistic(Output *output, const char *name, uint64_t value)
{
    pk_put(output, "stat ");
    pk_put_number_line(output, name, value);
}

static void put_count_since(Output *output, const char *name, long now, long start)
{
    put_statistic(output, name, excess((uint64_t)now, (uint64_t)start));
}

static uint64_t nanoseconds(struct timeval time)
{
    return (uint64_t)time.tv_sec * NANOSECONDS + (uint64_t)time.tv_usec * 1000;
}

static void put_host(Output *output)
{
    static char text[4096];
    if (pk_recorder->cpus > 0)
        put_statistic(output, "cpus", (uint64_t)pk_recorder->cpus);
    uint64_t megahertz;
    pk_read_file("/proc/cpuinfo", text, sizeof text);
    if (pk_labelled_number(text, "cpu MHz", &megahertz))
        put_statistic(output, "cpu_mhz", megahertz);
    struct sysinfo memory;
    if (sysinfo(&memory) == 0)
        put_statistic(output, "physical_memory", (uint64_t)memory.totalram * memory.mem_unit);
    put_statistic(output, "page_size", (uint64_t)getpagesize());
    struct rlimit limit;
    if (getrlimit(RLIMIT_AS, &limit) == 0 && limit.rlim_cur <= INT64_MAX)
        put_statistic(output, "memory_limit", limit.rlim_cur);
    struct stat executable;
    if (stat("/proc/self/exe", &executable) == 0 && executable.st_mtime >= 0)
        put_statistic(output, "built", (uint64_t)executable.st_mtime);
}

static void put_usage(Output *output)
{
    const struct rusage *start = &pk_recorder->start_usage;
    struct rusage now;
    getrusage(RUSAGE_SELF, &now);
    put_statistic(output, "user_time", excess(nanoseconds(now.ru_utime), nanoseconds(start->ru_utime)));
    put_statistic(output, "system_time", excess(nanoseconds(now.ru_stime), nanoseconds(start->ru_stime)));
    put_count_since(output, "page_faults", now.ru_majflt, start->ru_majflt);
    put_count_since(output, "page_reclaims", now.ru_minflt, start->ru_minflt);
    put_count_since(output, "input_operations", now.ru_inblock, start->ru_inblock);
    put_count_since(output, "output_operations", now.ru_oublock, start->ru_oublock);
    put_count_since(output, "voluntary_switches", now.ru_nvcsw, start->ru_nvcsw);
    put_count_since(output, "involuntary_switches", now.ru_nivcsw, start->ru_nivcsw);
}

static void put_memory(Output *output)
{
    enum { KILOBYTE = 1024 };
    static const struct {
        const char *name;
        const char *label, *added_label; /* in /proc/self/status; the second may be NULL */
    } figures[] = {
        {"peak_memory", "\nVmHWM"},       {"shared_memory", "\nRssFile", "\nRssShmem"},
        {"unshared_memory", "\nRssAnon"}, {"stack_memory", "\nVmStk"},
        {"swapped_memory", "\nVmSwap"},
    };
    static char status[4096];
    pk_read_file("/proc/self/status", status, sizeof status);
    for (size_t i = 0; i < sizeof figures / sizeof *figures; i++) {
        uint64_t kilobytes;
        uint64_t added = 0;
        if (figures[i].added_label)
            pk_labelled_number(status, figures[i].added_label, &added);
        if (pk_labelled_number(status, figures[i].label, &kilobytes))
            put_statistic(output, figures[i].name, (kilobytes + added) * KILOBYTE);
    }
}

void pk_put_statistics(Output *output, uint64_t elapsed)
{
    struct utsname system;
    if (uname(&system) == 0) {
        pk_put(output, "system ");
        pk_put_escaped(output, system.sysname);
        pk_put_line(output, "", system.release);
    }
    put_statistic(output, "elapsed_time", elapsed);
    put_host(output);
    put_usage(output);
    put_memory(output);
}
