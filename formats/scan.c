#include "formats/scan.h"

#include "lib/util/digits.h"

#include <string.h>

enum {
    LARGEST_EXPONENT = 400, /* any larger one has the same effect */
    NANOSECOND_PLACES = 9,
};

/* The number digits * 10^exponent. */
typedef struct {
    uint64_t digits;
    int exponent;
} Decimal;

static bool is_digit(char character)
{
    return character >= '0' && character <= '9';
}

static uint64_t append_digit(uint64_t digits, char digit)
{
    return digits * 10 + (uint64_t)(digit - '0');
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
    if (!end)
        return false;
    *cursor = end;
    return true;
}

/* The power of ten in `e-05`; 0 if none stands there. */
static int scan_exponent(const char **cursor)
{
    const char *at = *cursor;
    if (*at != 'e' && *at != 'E')
        return 0;
    at++;
    const int sign = *at == '-' ? -1 : 1;
    if (*at == '-' || *at == '+')
        at++;
    Figure exponent = 0;
    if (!is_digit(*at) || !scan_count(&at, &exponent))
        return 0;
    *cursor = at;
    return sign * (int)MIN(exponent, LARGEST_EXPONENT);
}

static bool has_room_for_digit(uint64_t digits)
{
    return digits <= (UINT64_MAX - 9) / 10;
}

/* Digits past those that 64 bits hold are dropped. */
static bool scan_decimal(const char **cursor, Decimal *number)
{
    const char *at = skip_blanks(*cursor);
    const char *first_digit = *at == '.' ? at + 1 : at;
    if (!is_digit(*first_digit))
        return false;
    uint64_t digits = 0;
    int exponent = 0;
    for (; is_digit(*at); at++) {
        if (has_room_for_digit(digits)) {
            digits = append_digit(digits, *at);
        } else {
            exponent++;
        }
    }
    if (*at == '.') {
        for (at++; is_digit(*at); at++) {
            if (has_room_for_digit(digits)) {
                digits = append_digit(digits, *at);
                exponent--;
            }
        }
    }
    exponent += scan_exponent(&at);
    *number = (Decimal){.digits = digits, .exponent = exponent};
    *cursor = at;
    return true;
}

/* Rounded to the nearest. It stops multiplying once the result is past any figure. */
static WideFigure times_power_of_ten(WideFigure value, int exponent)
{
    for (; exponent > 0 && value <= INT64_MAX; exponent--)
        value *= 10;
    if (exponent >= 0)
        return value;
    WideFigure divisor = 1;
    for (; exponent < 0 && divisor <= value; exponent++)
        divisor *= 10;
    if (exponent < 0)
        return 0;
    return (value + divisor / 2) / divisor;
}

/* A short cut for most times: seconds with at most nine digits on each side of the point fit in 64 bits. */
static bool scan_plain_seconds(const char **cursor, Figure *time)
{
    static const uint64_t last_place_nanoseconds[NANOSECOND_PLACES + 1] = {
        1000000000, 100000000, 10000000, 1000000, 100000, 10000, 1000, 100, 10, 1};
    const char *const start = skip_blanks(*cursor);
    const char *at = start;
    uint64_t digits = 0;
    for (; is_digit(*at); at++)
        digits = append_digit(digits, *at);
    if (at == start || at - start > NANOSECOND_PLACES)
        return false;
    ptrdiff_t places = 0;
    if (*at == '.') {
        const char *const fraction = at + 1;
        for (at = fraction; is_digit(*at); at++)
            digits = append_digit(digits, *at);
        places = at - fraction;
    }
    if (places > NANOSECOND_PLACES || *at == 'e' || *at == 'E')
        return false;
    *time = (Figure)(digits * last_place_nanoseconds[places]);
    *cursor = at;
    return true;
}

bool scan_scaled(const char **cursor, Figure unit, Figure *figure)
{
    if (unit == SECOND && scan_plain_seconds(cursor, figure))
        return true;
    const char *at = *cursor;
    Decimal number;
    if (!scan_decimal(&at, &number))
        return false;
    /* Cancelling the unit's zeros first spares most numbers a 128-bit division. */
    while (number.exponent < 0 && unit % 10 == 0) {
        unit /= 10;
        number.exponent++;
    }
    const WideFigure value = times_power_of_ten((WideFigure)number.digits * (uint64_t)unit, number.exponent);
    if (value > INT64_MAX)
        return false;
    *figure = (Figure)value;
    *cursor = at;
    return true;
}

bool skip_number(const char **cursor)
{
    Decimal unused;
    return scan_decimal(cursor, &unused);
}

static size_t without_trailing_blanks(const char *text, size_t length)
{
    while (length > 0 && is_blank(text[length - 1]))
        length--;
    return length;
}

char *peel_field(char *text, size_t *length)
{
    const size_t field_end = without_trailing_blanks(text, *length);
    size_t field_start = field_end;
    while (field_start > 0 && !is_blank(text[field_start - 1]))
        field_start--;
    const size_t rest_length = without_trailing_blanks(text, field_start);
    if (rest_length == 0)
        return NULL;
    text[field_end] = '\0';
    text[rest_length] = '\0';
    *length = rest_length;
    return text + field_start;
}

bool remove_text(char *text, const char *part)
{
    char *found = strstr(text, part);
    if (!found)
        return false;
    const char *rest = found + strlen(part);
    memmove(found, rest, strlen(rest) + 1);
    return true;
}

Figure time_in_unit(const char *unit)
{
    static const struct {
        const char *name;
        Figure time;
    } units[] = {{"s", SECOND},       {"sec", SECOND},       {"ms", MILLISECOND}, {"msec", MILLISECOND},
                 {"us", MICROSECOND}, {"usec", MICROSECOND}, {"ns", 1},           {"nsec", 1}};
    for (size_t i = 0; i < G_N_ELEMENTS(units); i++) {
        if (g_strcmp0(unit, units[i].name) == 0)
            return units[i].time;
    }
    return 0;
}
