/* Reads the PROFKIT_ variables. A bad value gets a warning and the default. */
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "lib/record/recorder.h"

enum { DEFAULT_PATH_LIMIT = 200000, MOST_PATHS = 10000000, DEFAULT_RATE = 200, HIGHEST_RATE = 10000 };

/* Leaves room in a file's name for the method and the peer. */
enum { LONGEST_PROGRAM_NAME = 200 };

static bool setting_is(const char *name, const char *value)
{
    const char *text = getenv(name);
    return strcmp(text ? text : "", value) == 0;
}

static uint64_t number_setting(const char *name, uint64_t least, uint64_t most, uint64_t otherwise)
{
    const char *text = getenv(name);
    if (!text || !*text)
        return otherwise;
    char *end;
    const uint64_t value = strtoull(text, &end, 10);
    if (!*end && value >= least && value <= most)
        return value;
    pk_warn("%s is '%s', not a number from %ju to %ju; using %ju", name, text, (uintmax_t)least,
            (uintmax_t)most, (uintmax_t)otherwise);
    return otherwise;
}

static HostInfo host_info_setting(void)
{
    static const char *const names[HOST_INFO_COUNT] = {
        [HOST_INFO_NONE] = "NONE",           [HOST_INFO_ALL] = "ALL",
        [HOST_INFO_PEER0] = "PEER0",         [HOST_INFO_PEER_ID] = "PEER_ID",
        [HOST_INFO_PEER_NAME] = "PEER_NAME",
    };
    const char *text = getenv("PROFKIT_HOSTINFO");
    if (!text || !*text)
        return HOST_INFO_NONE;
    for (HostInfo choice = 0; choice < HOST_INFO_COUNT; choice++) {
        if (strcasecmp(text, names[choice]) == 0)
            return choice;
    }
    pk_warn("PROFKIT_HOSTINFO is '%s', not NONE, ALL, PEER0, PEER_ID or PEER_NAME; using NONE", text);
    return HOST_INFO_NONE;
}

/* The kernel keeps the cycle counter as its clock only if it is steady, and in step on all processors. */
static bool counter_is_reliable(void)
{
    char name[32];
    pk_read_file("/sys/devices/system/clocksource/clocksource0/current_clocksource", name, sizeof name);
    return strcmp(name, "tsc\n") == 0 || strcmp(name, "arch_sys_counter\n") == 0 ||
           strcmp(name, "timebase\n") == 0;
}

static ClockKind clock_setting(bool sampling)
{
    static const char name[] = "PROFKIT_TIMER";
    const bool cpu_time = setting_is(name, "virtual") || setting_is(name, "virtual_time");
    const bool real_time = setting_is(name, "real") || setting_is(name, "real_time") || setting_is(name, "");
    if (!cpu_time && !real_time)
        pk_warn("%s is '%s', not real or virtual; using real", name, getenv(name));
    if (cpu_time && !sampling)
        return CLOCK_KIND_CPU;
    return counter_is_reliable() ? CLOCK_KIND_COUNTER : CLOCK_KIND_MONOTONIC;
}

static void read_sampling_settings(Recorder *recorder)
{
    static const char name[] = "PROFKIT_SAMPLE_CLOCK";
    recorder->ticks_only = setting_is(name, "tick");
    if (!recorder->ticks_only && !setting_is(name, "task") && !setting_is(name, ""))
        pk_warn("%s is '%s', not task or tick; using task", name, getenv(name));
    recorder->stacks = number_setting("PROFKIT_STACKS", 0, 1, 1);
    const uint64_t rate = number_setting("PROFKIT_RATE", 1, HIGHEST_RATE, DEFAULT_RATE);
    recorder->rate = setting_is("PROFKIT_RATE", "") ? 0 : rate;
    pk_sample_clock_choose_periods(rate);
}

/* Absolute, since the program may change its working folder. */
static const char *directory_setting(const char *given)
{
    if (given && given[0] == '/')
        return pk_copy_text(given, strnlen(given, PATH_MAX));
    char here[PATH_MAX];
    char path[2 * PATH_MAX];
    const char *base = getcwd(here, sizeof here) ? here : ".";
    if (given) {
        pk_format(path, sizeof path, "%s/%s", base, given);
    } else {
        pk_format(path, sizeof path, "%s", base);
    }
    return pk_copy_text(path, strlen(path));
}

bool pk_read_settings(Recorder *recorder)
{
    const char *directory = getenv("PROFKIT_DIR");
    if (directory && !*directory)
        return false;
    pk_identify(recorder);
    recorder->host_info = host_info_setting();
    recorder->sampling = setting_is("PROFKIT_METHOD", "sampling") && pk_sampler_start;
    if (recorder->sampling)
        read_sampling_settings(recorder);
    recorder->clock = clock_setting(recorder->sampling);
    recorder->level = (int)number_setting("PROFKIT_LEVEL", 0, 2, 1);
    recorder->path_limit = number_setting("PROFKIT_STACKSIZE", 1, MOST_PATHS, DEFAULT_PATH_LIMIT);
    recorder->always_write = number_setting("PROFKIT_RECORD_PID", 0, INT_MAX, 0) == (uint64_t)recorder->pid;
    recorder->launched =
        number_setting("PROFKIT_RECORD_START", 0, INT64_MAX, clock_nanoseconds(CLOCK_REALTIME));
    recorder->directory = directory_setting(directory);
    const char *program = program_invocation_short_name;
    recorder->program = pk_copy_text(program, strnlen(program, LONGEST_PROGRAM_NAME));
    return recorder->directory && recorder->program;
}
