/* Decimal integers and growing strings for the loops that handle millions of them, where printf, strtoll and
 * GLib's out-of-line appends take several times as long as the rest of the work. */
#pragma once

#include <glib.h>
#include <stdint.h>
#include <string.h>

enum { LONGEST_DIGITS = 20 };

/* The number divided by 10 to the power of `decimals`, which is below LONGEST_DIGITS. Writes no NUL, and
 * gives the end. */
static inline char *put_decimal(char *at, uint64_t number, int decimals)
{
    int digits = 1;
    for (uint64_t power = 10; digits < LONGEST_DIGITS && number >= power; power *= 10)
        digits++;
    const int point_width = decimals > 0 ? 1 : 0;
    char *const end = at + MAX(digits, decimals + 1) + point_width;
    char *digit = end;
    while (digit > at) {
        if (decimals && end - digit == decimals)
            *--digit = '.';
        *--digit = (char)('0' + number % 10);
        number /= 10;
    }
    return end;
}

static inline char *put_digits(char *at, uint64_t number)
{
    return put_decimal(at, number, 0);
}

/* Gives the end of the digits; NULL if there are none or they pass 2^63. */
static inline const char *take_digits(const char *at, int64_t *number)
{
    const char *const start = at;
    int64_t value = 0;
    for (; *at >= '0' && *at <= '9'; at++) {
        if (__builtin_mul_overflow(value, 10, &value) || __builtin_add_overflow(value, *at - '0', &value))
            return NULL;
    }
    if (at == start)
        return NULL;
    *number = value;
    return at;
}

/* Lengthens the string, and gives the new bytes to fill. */
static inline char *string_extend(GString *string, size_t count)
{
    const size_t start = string->len;
    if (start + count < string->allocated_len) {
        string->len += count;
        string->str[string->len] = '\0';
    } else {
        g_string_set_size(string, start + count);
    }
    return string->str + start;
}

static inline void string_put(GString *string, const char *bytes, size_t count)
{
    memcpy(string_extend(string, count), bytes, count);
}
