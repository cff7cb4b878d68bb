/* The positions and costs in a line. Most of the reading time is spent here. */
#include "formats/odd_figure.h"
#include "formats/read/callgrind/parser.h"

#include <string.h>

static inline bool ends_field(char character)
{
    return character == ' ' || character == '\0' || character == '\t';
}

static inline const char *next_field(const char *at)
{
    while (is_blank(*at))
        at++;
    return at;
}

static bool scan_hexadecimal(const char **cursor, uint64_t *number)
{
    enum { MOST_DIGITS = 16 };
    const char *digits = *cursor + strlen("0x");
    const char *at = digits;
    *number = 0;
    for (; g_ascii_isxdigit(*at); at++)
        *number = *number * 16 + (uint64_t)g_ascii_xdigit_value(*at);
    *cursor = at;
    return at > digits && at - digits <= MOST_DIGITS && ends_field(*at);
}

/* A whole field: up to `most_digits` decimal digits, or 0x and hexadecimal ones. */
static inline bool scan_number(const char **cursor, long most_digits, uint64_t *number)
{
    const char *start = *cursor;
    const char *at = start;
    uint64_t value = 0;
    for (; *at >= '0' && *at <= '9'; at++)
        value = value * 10 + (uint64_t)(*at - '0');
    if (*at == 'x' && at == start + 1 && value == 0)
        return scan_hexadecimal(cursor, number);
    *number = value;
    *cursor = at;
    return at > start && at - start <= most_digits && ends_field(*at);
}

/* `*position` is the column's last one on entry. */
static inline bool scan_position(const char **cursor, uint64_t *position)
{
    enum { MOST_DIGITS = 20 };
    const char sign = **cursor;
    if (sign == '*') {
        ++*cursor;
        return ends_field(**cursor);
    }
    if (sign != '+' && sign != '-')
        return scan_number(cursor, MOST_DIGITS, position);
    ++*cursor;
    uint64_t distance = 0;
    if (!scan_number(cursor, MOST_DIGITS, &distance))
        return false;
    *position = sign == '+' ? *position + distance : *position - distance;
    return true;
}

bool parser_scan_positions(const Parser *parser, const char **cursor, uint64_t *positions)
{
    for (guint column = 0; column < parser->positions; column++) {
        *cursor = next_field(*cursor);
        if (!scan_position(cursor, &positions[column]))
            return false;
    }
    return true;
}

static bool scan_unusual_count(Parser *parser, const char **cursor, Figure *count)
{
    Oddity oddity = ODD_NONE;
    if (**cursor == '.') { /* Cachegrind's 0 */
        ++*cursor;
        *count = 0;
    } else if (!scan_any_count(cursor, count, &oddity)) {
        return false;
    }
    if (!ends_field(**cursor))
        return false;
    reading_warn_odd(parser->reading, oddity);
    if (!figure_known(*count)) {
        parser->section.has_odd_figure = true;
        *count = 0;
    }
    return true;
}

static inline bool scan_any_cost(Parser *parser, const char **cursor, Figure *count)
{
    enum { MOST_USUAL_DIGITS = 18 };
    const char *at = *cursor;
    uint64_t number = 0;
    if (scan_number(&at, MOST_USUAL_DIGITS, &number) && number < (uint64_t)ODD_FROM) {
        *cursor = at;
        *count = (Figure)number;
        return true;
    }
    return scan_unusual_count(parser, cursor, count);
}

bool parser_scan_costs(Parser *parser, const char *text, Figure *costs, guint *count, GError **error)
{
    const guint events = parser->costs->events->len;
    guint event = 0;
    for (const char *at = next_field(text); *at; at = next_field(at)) {
        if (event == events)
            return reading_fail(parser->reading, error, "the line has more costs than `events:` names");
        if (!scan_any_cost(parser, &at, &costs[event]))
            return reading_fail(parser->reading, error, "a cost must be a whole number");
        event++;
    }
    *count = event;
    return true;
}

bool parser_scan_count(Parser *parser, const char **cursor, Figure *count)
{
    *cursor = next_field(*cursor);
    return scan_any_cost(parser, cursor, count);
}
