#include "lib/import/cpu_time.h"

#include "formats/input.h"
#include "formats/scan.h"

#include <inttypes.h>
#include <string.h>

#define MINUTE (60 * SECOND)
#define DURATION "([0-9][0-9.,:hms]*)"

static bool parse_clock(const char *text, Figure *time)
{
    *time = 0;
    for (unsigned fields = 1; fields <= 3; fields++, text++) {
        Figure field = 0;
        if (!scan_scaled(&text, SECOND, &field) || (fields > 1 && field >= MINUTE) ||
            __builtin_mul_overflow(*time, 60, time) || !figure_add(time, field))
            return false;
        if (*text != ':')
            return !*text;
    }
    return false;
}

/* Slurm's days-hours:minutes:seconds. */
static bool parse_days(const char *text, Figure *time)
{
    Figure days = 0;
    return scan_count(&text, &days) && *text == '-' && strchr(text, ':') != strrchr(text, ':') &&
           parse_clock(text + 1, time) && !__builtin_mul_overflow(days, MINUTE * 60 * 24, &days) &&
           figure_add(time, days);
}

static bool parse_units(const char *text, Figure *time)
{
    static const struct {
        const char *name;
        Figure size;
    } units[] = {{"ms", MILLISECOND}, {"h", 60 * MINUTE}, {"min", MINUTE}, {"m", MINUTE}, {"s", SECOND}};
    *time = 0;
    for (Figure larger = INT64_MAX, part = 0; *skip_blanks(text);) {
        const char *number = text;
        size_t unit = 0;
        if (!scan_scaled(&text, 1, &part))
            return false;
        while (unit < G_N_ELEMENTS(units) && !scan_word(&text, units[unit].name))
            unit++;
        if (unit == G_N_ELEMENTS(units) || units[unit].size >= larger ||
            !scan_scaled(&number, units[unit].size, &part) || !figure_add(time, part))
            return false;
        larger = units[unit].size;
    }
    return true;
}

static bool parse_duration(const char *text, Figure *time)
{
    return *text && (parse_clock(text, time) || parse_days(text, time) || parse_units(text, time));
}

/* Adds up both groups of every match. Shells write the decimal mark of the user's locale. */
static bool add_matches(const char *pattern, const Input *input, Figure *time)
{
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_MULTILINE | G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    g_regex_match_full(regex, input->data, (gssize)input->size, 0, 0, &match, NULL);
    for (*time = FIGURE_UNKNOWN; g_match_info_matches(match); g_match_info_next(match, NULL)) {
        for (int group = 1; group <= 2; group++) {
            g_autofree char *text = g_match_info_fetch(match, group);
            Figure part = 0;
            if (!parse_duration(g_strdelimit(text, ",", '.'), &part) || !figure_add(time, part))
                return false;
        }
    }
    return figure_known(*time);
}

static bool read_time_output(const char *path, Figure *time, GError **error)
{
    static const char *const patterns[] = {
        "User time \\(seconds\\): *" DURATION "\\s+System time \\(seconds\\): *" DURATION,
        "^[ \\t]*user[ \\t]+" DURATION "\\s+sys[ \\t]+" DURATION,
        "(?<![0-9.,:hms])" DURATION " ?user +" DURATION " ?sys",
        "^" DURATION "u " DURATION " [0-9:.]+ ",
    };
    g_autoptr(Input) input = input_open(path, error);
    for (size_t i = 0; input && i < G_N_ELEMENTS(patterns); i++) {
        if (add_matches(patterns[i], input, time))
            return true;
    }
    return input &&
           fail(error, ERROR_INPUT,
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
    return *time > 0 || fail(error, ERROR_USAGE, "--cpu-time must be above 0");
}

bool dataset_set_cpu_time(Dataset *dataset, Figure time, GError **error)
{
    Run *run = dataset->run;
    if (run->clock != RUN_CLOCK_CPU || run->flags & RUN_NOT_TIME) {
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
