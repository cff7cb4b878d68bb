/* Counts as the tools spell them, and the warnings about odd ones. */
#include "formats/read/counts/counts.h"

#include "formats/scan.h"

#include <math.h>
#include <string.h>

static Count saturated(Reading *reading)
{
    reading_note_once(reading, "huge counts",
                      "a count passes 2^63 and is shown as that; it is probably damaged");
    return (Count){INT64_MAX, true};
}

Count count_of_signed(Reading *reading, int64_t value)
{
    if (value < 0) {
        reading_note_once(reading, "negative counts",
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
    reading_note_once(reading, "rounded counts",
                      "large counts are rounded in this file, and so are approximate");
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
