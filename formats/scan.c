#include "formats/scan.h"

#include "lib/util/digits.h"

#include <string.h>

enum { LARGEST_EXPONENT = 400 };

static bool is_digit(char character)
{
    return character >= '0' && character <= '9';
}

const char *skip_blanks(const char *text)
{
    while (is_blank(*text))
        text++;
    return text;
}

bool scan_word(const char **cursor, const char *word)
{
    const char *at = skip_blanks(*cursor);
    const size_t length = strlen(word);
    if (strncmp(at, word, length) != 0)
        return false;
    *cursor = at + length;
    return true;
}

bool scan_count(const char **cursor, Figure *count)
{
    const char *end = take_digits(skip_blanks(*cursor), count);
    if (end)
        *cursor = end;
    return end != NULL;
}

static int scan_exponent(const char **cursor)
{
    const char *at = *cursor;
    if (*at != 'e' && *at != 'E')
        return 0;
    const bool negative = at[1] == '-';
    at += 1 + (negative || at[1] == '+');
    Figure exponent = 0;
    if (!is_digit(*at) || !scan_count(&at, &exponent))
        return 0;
    *cursor = at;
    return (int)MIN(exponent, LARGEST_EXPONENT) * (negative ? -1 : 1);
}

static bool scale(WideFigure value, int exponent, Figure *figure)
{
    for (; exponent > 0 && value <= INT64_MAX; exponent--)
        value *= 10;
    WideFigure divisor = 1;
    for (; exponent < 0 && divisor <= value; exponent++)
        divisor *= 10;
    if (exponent < 0) {
        value = 0;
    } else if (divisor > 1) {
        value = (value + divisor / 2) / divisor;
    }
    *figure = (Figure)MIN(value, INT64_MAX);
    return value <= INT64_MAX;
}

/* Most times are seconds with at most nine digits on each side of the point, which 64 bits hold. */
static bool scan_plain_seconds(const char **cursor, const char *at, Figure *figure)
{
    static const uint64_t steps[] = {1000000000, 100000000, 10000000, 1000000, 100000,
                                     10000,      1000,      100,      10,      1};
    const char *const start = at;
    uint64_t digits = 0;
    for (; is_digit(*at); at++)
        digits = digits * 10 + (uint64_t)(*at - '0');
    const char *const point = at;
    if (*at == '.') {
        for (at++; is_digit(*at); at++)
            digits = digits * 10 + (uint64_t)(*at - '0');
    }
    const size_t places = at == point ? 0 : (size_t)(at - point) - 1;
    if (point == start || point - start > 9 || places >= G_N_ELEMENTS(steps) || *at == 'e' || *at == 'E')
        return false;
    *figure = (Figure)(digits * steps[places]);
    *cursor = at;
    return true;
}

bool scan_scaled(const char **cursor, Figure unit, Figure *figure)
{
    const char *at = skip_blanks(*cursor);
    if (unit == SECOND && scan_plain_seconds(cursor, at, figure))
        return true;
    if (!is_digit(at[*at == '.']))
        return false;
    uint64_t digits = 0;
    int exponent = 0;
    for (bool fraction = false; is_digit(*at) || (*at == '.' && !fraction); at++) {
        if (*at == '.') {
            fraction = true;
        } else if (digits <= (UINT64_MAX - 9) / 10) {
            digits = digits * 10 + (uint64_t)(*at - '0');
            exponent -= fraction;
        } else {
            exponent += !fraction;
        }
    }
    exponent += scan_exponent(&at);
    for (; exponent < 0 && unit % 10 == 0; exponent++)
        unit /= 10; /* spares most numbers a 128-bit division */
    if (!scale((WideFigure)digits * (uint64_t)unit, exponent, figure))
        return false;
    *cursor = at;
    return true;
}

char *peel_field(char *text, size_t *length)
{
    size_t end = *length;
    while (end && is_blank(text[end - 1]))
        end--;
    size_t start = end;
    while (start && !is_blank(text[start - 1]))
        start--;
    size_t rest = start;
    while (rest && is_blank(text[rest - 1]))
        rest--;
    if (rest == 0)
        return NULL;
    text[end] = text[rest] = '\0';
    *length = rest;
    return text + start;
}
