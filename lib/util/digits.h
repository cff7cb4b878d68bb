/* Decimal integers and growing strings for the loops that handle millions of them, where printf, strtoll and
 * GLib's out-of-line appends take several times as long as the rest of the work. */
#pragma once

#include <glib.h>
#include <stdint.h>
#include <string.h>

enum { LONGEST_DIGITS = 20 };

enum { HUNDRED_MILLION = 100000000 };

/* The values of the eight digits of a number below that, a byte each, the first lowest. Both halves, then all
 * quarters, then all eighths are split at once; each product and shift is a division. */
static inline uint64_t eight_digits(uint64_t number)
{
    const uint64_t halves = number / 10000 | number % 10000 << 32;
    const uint64_t hundreds = (halves * 10486 >> 20) & 0x0000007f0000007f;
    const uint64_t quarters = hundreds | (halves - 100 * hundreds) << 16;
    const uint64_t tens = (quarters * 103 >> 10) & 0x000f000f000f000f;
    return tens | (quarters - 10 * tens) << 8;
}

/* Writes eight bytes, of which the digits after the first `skipped` come first. */
static inline char *put_eight_digits(char *at, uint64_t digits, unsigned skipped)
{
    const uint64_t text = GUINT64_TO_LE((digits + 0x3030303030303030) >> 8 * skipped);
    memcpy(at, &text, sizeof text);
    return at + sizeof text - skipped;
}

/* Leaves out the zeros at the start, but for the last `fewest` digits. Lengths vary at random, so they are
 * not branched on. */
static inline char *put_without_zeros(char *at, uint64_t digits, int fewest)
{
    const uint64_t first_sure_digit = (uint64_t)1 << 8 * (8 - fewest);
    return put_eight_digits(at, digits, (unsigned)__builtin_ctzll(digits | first_sure_digit) / 8);
}

/* These write no NUL, and give the end. They may use all of LONGEST_DIGITS bytes. */
static inline char *put_digits(char *at, uint64_t number)
{
    if (number < HUNDRED_MILLION)
        return put_without_zeros(at, eight_digits(number), 1);
    const uint64_t upper = number / HUNDRED_MILLION;
    if (upper < HUNDRED_MILLION) {
        at = put_without_zeros(at, eight_digits(upper), 1);
    } else {
        at = put_without_zeros(at, eight_digits(upper / HUNDRED_MILLION), 1);
        at = put_eight_digits(at, eight_digits(upper % HUNDRED_MILLION), 0);
    }
    return put_eight_digits(at, eight_digits(number % HUNDRED_MILLION), 0);
}

/* The number divided by 10 to the power of `decimals`, which is below LONGEST_DIGITS. */
static inline char *put_decimal(char *at, uint64_t number, int decimals)
{
    if (decimals == 0)
        return put_digits(at, number);
    if (number < HUNDRED_MILLION && decimals < 8) {
        const uint64_t digits = eight_digits(number);
        char *point = put_without_zeros(at, digits, decimals + 1) - decimals;
        *point = '.';
        return put_eight_digits(point + 1, digits, 8 - (unsigned)decimals);
    }
    /* With zeros before them, as many as the longest fraction needs. */
    char text[2 * LONGEST_DIGITS];
    memset(text, '0', LONGEST_DIGITS);
    const char *first = text + LONGEST_DIGITS;
    const char *point = put_digits(text + LONGEST_DIGITS, number) - decimals;
    for (const char *digit = MIN(first, point - 1); digit < point; digit++)
        *at++ = *digit;
    *at++ = '.';
    for (int i = 0; i < decimals; i++)
        *at++ = point[i];
    return at;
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

/* Gives back what string_extend gave, from `end` on. */
static inline void string_end_at(GString *string, char *end)
{
    string->len = (size_t)(end - string->str);
    *end = '\0';
}

static inline void string_put(GString *string, const char *bytes, size_t count)
{
    memcpy(string_extend(string, count), bytes, count);
}
