/* Counts as the tools spell them, and the warnings about odd ones. */
#include "formats/read/counts/counts.h"

#include "formats/scan.h"

#include <math.h>
#include <string.h>

void counts_warn(Reading *reading, const char *topic, const char *format, ...)
{
    if (dictionary_get(reading->run->notes, topic))
        return;
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    if (reading->lines.number) {
        run_note(reading->run, topic, "%s:%u: %s", reading->input->path, reading->lines.number, message);
    } else {
        run_note(reading->run, topic, "%s: %s", reading->input->path, message);
    }
}

static Count saturated(Reading *reading)
{
    counts_warn(reading, "huge counts", "a count passes 2^63 and is shown as that; it is probably damaged");
    return (Count){INT64_MAX, true};
}

Count count_of_signed(Reading *reading, int64_t value)
{
    if (value < 0) {
        counts_warn(reading, "negative counts",
                    "a negative count was taken as 0. Threads damage counters unless the program is "
                    "compiled with -fprofile-update=atomic");
    }
    return (Count){MAX(value, 0), value < 0};
}

Count count_of_real(Reading *reading, double value)
{
    if (value < 0)
        return count_of_signed(reading, -1);
    if (value >= 0x1p63)
        return saturated(reading);
    counts_warn(reading, "rounded counts", "large counts are rounded in this file, and so are approximate");
    return (Count){figure_round(value), true};
}

bool scan_signed(const char **cursor, int64_t *value)
{
    const char *at = skip_blanks(*cursor);
    const bool negative = *at == '-';
    at += negative;
    if (!g_ascii_isdigit(*at) || !scan_count(&at, value))
        return false;
    *value = negative ? -*value : *value;
    *cursor = at;
    return true;
}

bool scan_executions(Reading *reading, const char **cursor, Count *count)
{
    static const char prefixes[] = "kMGTPEZY";
    const char *at = *cursor;
    int64_t value = 0;
    if (scan_signed(&at, &value) && *at != '.' && !g_ascii_isalpha(*at)) {
        *count = count_of_signed(reading, value);
        *cursor = at;
        return true;
    }
    at = skip_blanks(*cursor);
    const char *digits = at + (*at == '-');
    if (!g_ascii_isdigit(digits[0]) || g_ascii_tolower(digits[1]) == 'x')
        return false;
    char *end = NULL;
    double real = g_ascii_strtod(at, &end);
    const char *prefix = *end ? strchr(prefixes, *end) : NULL;
    if (prefix)
        real *= pow(1000, (double)(prefix - prefixes + 1));
    *count = count_of_real(reading, real);
    *cursor = end + (prefix != NULL);
    return true;
}
