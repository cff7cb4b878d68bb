#include "formats/read/counts/count.h"

#include "formats/odd_figure.h"

#include <math.h>
#include <string.h>

#define THREADS_ADVICE "Threads damage counters unless the program is compiled with -fprofile-update=atomic"

static Count negative_count(Reading *reading)
{
    reading_note_once(reading, "negative counts", "a negative count was taken as 0. " THREADS_ADVICE);
    return (Count){.value = 0, .approximate = true};
}

/* As -1 is 18446744073709551615 to a tool that prints counts without a sign. */
static Count wrapped_count(Reading *reading)
{
    reading_note_once(
        reading, "huge counts",
        "a count of 2^62 or more is a negative one that wrapped, and was taken as 0. " THREADS_ADVICE);
    return (Count){.value = 0, .approximate = true};
}

Count count_of_signed(Reading *reading, int64_t value)
{
    if (value < 0)
        return negative_count(reading);
    if (value >= ODD_FROM)
        return wrapped_count(reading);
    return (Count){.value = value};
}

Count count_of_32_bits(Reading *reading, int64_t value)
{
    if (value >= 0 || value < INT32_MIN)
        return count_of_signed(reading, value);
    reading_note_once(
        reading, "wrapped counts",
        "a 32-bit counter wrapped, and 2^32 was added to it; if it wrapped again, it is too low");
    return (Count){.value = value + (INT64_C(1) << 32)};
}

Count count_of_real(Reading *reading, double value)
{
    if (value < 0)
        return negative_count(reading);
    if (value >= (double)ODD_FROM)
        return wrapped_count(reading);
    reading_note_once(reading, "rounded counts",
                      "large counts are rounded in this file, and so are approximate");
    return (Count){.value = figure_round(value), .approximate = true};
}

void count_add(Reading *reading, Count *sum, Count term)
{
    sum->approximate |= term.approximate;
    if (figure_add(&sum->value, term.value))
        return;
    sum->approximate = true;
    reading_note_once(reading, "huge sums",
                      "a count passes 2^63 and is shown as that; it is probably damaged");
}

bool scan_signed(const char **cursor, int64_t *value)
{
    const char *at = skip_blanks(*cursor);
    const bool negative = *at == '-';
    if (negative)
        at++;
    if (!g_ascii_isdigit(*at))
        return false;
    Figure magnitude = 0;
    if (!scan_count(&at, &magnitude)) {
        magnitude = INT64_MAX;
        at += strspn(at, DIGITS);
    }
    *value = negative ? -magnitude : magnitude;
    *cursor = at;
    return true;
}

/* 2.7e+06, or 1.2M from gcov --human-readable. */
static bool scan_real(const char **cursor, double *value)
{
    static const char prefixes[] = "kMGTPEZY";
    const char *start = skip_blanks(*cursor);
    const char *digits = *start == '-' ? start + 1 : start;
    if (!g_ascii_isdigit(digits[0]))
        return false;
    if (g_ascii_tolower(digits[1]) == 'x')
        return false; /* strtod would take it as hexadecimal */
    char *end = NULL;
    *value = g_ascii_strtod(start, &end);
    const char *prefix = *end ? strchr(prefixes, *end) : NULL;
    if (prefix) {
        *value *= pow(1000, (double)(prefix - prefixes + 1));
        end++;
    }
    *cursor = end;
    return true;
}

bool scan_executions(Reading *reading, const char **cursor, Count *count)
{
    const char *at = *cursor;
    int64_t integer = 0;
    if (scan_signed(&at, &integer) && *at != '.' && !g_ascii_isalpha(*at)) {
        const bool minus_zero = integer == 0 && *skip_blanks(*cursor) == '-';
        *count = minus_zero ? negative_count(reading) : count_of_signed(reading, integer);
        *cursor = at;
        return true;
    }
    double real = 0;
    if (!scan_real(cursor, &real))
        return false;
    *count = count_of_real(reading, real);
    return true;
}
