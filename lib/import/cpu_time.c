#include "lib/import/cpu_time.h"

#include "formats/input.h"
#include "formats/scan.h"

#include <inttypes.h>
#include <string.h>

#define MINUTE (60 * SECOND)
#define HOUR (60 * MINUTE)
#define DAY (24 * HOUR)

/* Adds count * unit. False on overflow. */
static bool add_multiple(Figure *sum, Figure count, Figure unit)
{
    Figure product = 0;
    if (__builtin_mul_overflow(count, unit, &product))
        return false;
    return figure_add(sum, product);
}

/* [[HOURS:]MINUTES:]SECONDS */
static bool parse_clock(const char *at, Figure *time)
{
    enum { MOST_FIELDS = 3, BASE = 60 };
    if (!scan_scaled(&at, SECOND, time))
        return false;
    for (unsigned fields = 1; fields < MOST_FIELDS && *at == ':'; fields++) {
        at++;
        const Figure larger_fields = *time;
        if (!scan_scaled(&at, SECOND, time) || *time >= BASE * SECOND)
            return false;
        if (!add_multiple(time, larger_fields, BASE))
            return false;
    }
    return !*at;
}

/* DAYS-HOURS:MINUTES:SECONDS, as Slurm writes it. */
static bool parse_days_and_clock(const char *at, Figure *time)
{
    Figure days = 0;
    if (!scan_count(&at, &days) || *at != '-')
        return false;
    const char *clock = at + 1;
    const bool has_all_fields = strchr(clock, ':') != strrchr(clock, ':');
    if (!has_all_fields || !parse_clock(clock, time))
        return false;
    return add_multiple(time, days, DAY);
}

static bool scan_unit(const char **cursor, Figure *unit)
{
    /* A name comes before any that it starts with. */
    static const struct {
        const char *name;
        Figure size;
    } units[] = {{"ms", MILLISECOND}, {"h", HOUR}, {"min", MINUTE}, {"m", MINUTE}, {"s", SECOND}};
    for (size_t i = 0; i < G_N_ELEMENTS(units); i++) {
        if (scan_word(cursor, units[i].name)) {
            *unit = units[i].size;
            return true;
        }
    }
    return false;
}

/* Such as 1h2m or 1m28.5s: each unit is smaller than the one before. */
static bool parse_with_units(const char *at, Figure *time)
{
    *time = 0;
    Figure previous_unit = INT64_MAX;
    while (*skip_blanks(at)) {
        const char *number = at;
        Figure unit = 0;
        if (!skip_number(&at) || !scan_unit(&at, &unit) || unit >= previous_unit)
            return false;
        Figure part = 0;
        if (!scan_scaled(&number, unit, &part) || !figure_add(time, part))
            return false;
        previous_unit = unit;
    }
    return true;
}

static bool parse_duration(const char *text, Figure *time)
{
    if (!*text)
        return false;
    return parse_clock(text, time) || parse_days_and_clock(text, time) || parse_with_units(text, time);
}

static bool add_group(const GMatchInfo *match, int group, Figure *time)
{
    g_autofree char *text = g_match_info_fetch(match, group);
    g_strdelimit(text, ",", '.'); /* shells write the decimal mark of the user's locale */
    Figure part = 0;
    if (!parse_duration(text, &part))
        return false;
    return figure_add(time, part);
}

/* Adds up the user and system time of every match. False if there is none, or one is no time. */
static bool add_up_matches(const char *pattern, const Input *input, Figure *time)
{
    enum { USER_GROUP = 1, SYSTEM_GROUP = 2 };
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_MULTILINE | G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    if (!g_regex_match_full(regex, input->data, (gssize)input->size, 0, 0, &match, NULL))
        return false;
    *time = 0;
    do {
        if (!add_group(match, USER_GROUP, time) || !add_group(match, SYSTEM_GROUP, time))
            return false;
    } while (g_match_info_next(match, NULL));
    return true;
}

#define DURATION "([0-9][0-9.,:hms]*)"

static bool read_time_output(const char *path, Figure *time, GError **error)
{
    static const char *const patterns[] = {
        /* GNU time -v */
        "User time \\(seconds\\): *" DURATION "\\s+System time \\(seconds\\): *" DURATION,
        /* bash, and time -p */
        "^[ \\t]*user[ \\t]+" DURATION "\\s+sys[ \\t]+" DURATION,
        /* zsh, and GNU time */
        "(?<![0-9.,:hms])" DURATION " ?user +" DURATION " ?sys",
        /* csh */
        "^" DURATION "u " DURATION " [0-9:.]+ ",
    };
    g_autoptr(Input) input = input_open(path, error);
    if (!input)
        return false;
    for (size_t i = 0; i < G_N_ELEMENTS(patterns); i++) {
        if (add_up_matches(patterns[i], input, time))
            return true;
    }
    return fail(error, ERROR_INPUT,
                "%s: --cpu-time finds no user and system time in it. Save them with `/usr/bin/time -v -o "
                "FILE PROGRAM`, or give the seconds",
                path);
}

bool parse_cpu_time(const char *text, Figure *time, GError **error)
{
    if (!parse_duration(text, time)) {
        if (strcmp(text, "-") != 0 && !g_file_test(text, G_FILE_TEST_EXISTS)) {
            return fail(
                error, ERROR_USAGE,
                "--cpu-time takes a time such as 88, 88s, 1m28s or 1:28, or a file with the output of "
                "`time`; '%s' is neither",
                text);
        }
        if (!read_time_output(text, time, error))
            return false;
    }
    if (*time <= 0)
        return fail(error, ERROR_USAGE, "--cpu-time must be above 0");
    return true;
}

bool dataset_set_cpu_time(Dataset *dataset, Figure time, GError **error)
{
    Run *run = dataset->run;
    if (dataset->counter.clock != RUN_CLOCK_CPU || !unit_is_time(dataset->counter.unit)) {
        return fail(
            error, ERROR_USAGE,
            "--cpu-time is compared with the CPU time that a profile saw, and this run (%s) measures none",
            run->format);
    }
    g_autofree char *seconds =
        g_strdup_printf("%" PRId64 ".%03" PRId64, time / SECOND, time % SECOND / MILLISECOND);
    dictionary_set(run->facts, FACT_CPU_TIME, seconds);
    return true;
}
