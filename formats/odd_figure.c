#include "formats/odd_figure.h"

#include <string.h>

bool scan_odd_count(const char **cursor, Figure *count, Oddity *oddity)
{
    const char *digits = skip_blanks(*cursor);
    if (*digits == '-')
        digits++;
    const size_t length = strspn(digits, DIGITS);
    if (length == 0)
        return false;
    const bool minus_zero = strspn(digits, "0") == length;
    *count = minus_zero ? 0 : FIGURE_UNKNOWN;
    *oddity = minus_zero ? ODD_BELOW_ZERO : ODD_WRAPPED;
    *cursor = digits + length;
    return true;
}

/* As printf writes it, for %f or %G. */
static bool skip_no_number(const char **cursor)
{
    enum { LETTERS = 3 };
    const char *at = *cursor;
    if (g_ascii_strncasecmp(at, "nan", LETTERS) != 0 && g_ascii_strncasecmp(at, "inf", LETTERS) != 0)
        return false;
    if (at[LETTERS] != '\0' && !is_blank(at[LETTERS]))
        return false;
    *cursor = at + LETTERS;
    return true;
}

bool scan_odd_amount(const char **cursor, Figure *amount, Oddity *oddity)
{
    const char *at = skip_blanks(*cursor);
    const bool negative = *at == '-';
    if (negative)
        at++;
    if (skip_no_number(&at)) {
        *amount = FIGURE_UNKNOWN;
        *oddity = ODD_NO_NUMBER;
    } else if (!is_blank(*at) && skip_number(&at)) {
        *amount = negative ? 0 : FIGURE_UNKNOWN;
        *oddity = negative ? ODD_BELOW_ZERO : ODD_WRAPPED;
    } else {
        return false;
    }
    *cursor = at;
    return true;
}

const char *oddity_words(Oddity oddity)
{
    static const char *const words[] = {
        [ODD_NONE] = NULL,
        [ODD_BELOW_ZERO] = "a figure has a minus sign, and is taken as 0",
        [ODD_WRAPPED] =
            "a figure is out of range, as when a counter wraps, and is left out (0 in sums and averages)",
        [ODD_NO_NUMBER] = "a figure is nan or inf, and is left out (0 in sums and averages)",
    };
    return words[oddity];
}
