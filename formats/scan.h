/* Numbers and words in a line of text, exactly and in no locale. Each scan_ function skips leading blanks
 * and, on success only, moves *cursor past what it took. */
#pragma once

#include "lib/model/figure.h"

#include <stddef.h>

#define DIGITS "0123456789"
#define BLANKS " \t"

static inline bool is_blank(char character)
{
    return character == ' ' || character == '\t';
}

const char *skip_blanks(const char *text);

/* The place of a cursor, in a line that the caller may change. */
static inline char *writable_at(char *line, const char *cursor)
{
    return line + (cursor - line);
}

/* The given text exactly, even if more letters follow it: "ms", "program=". */
bool scan_word(const char **cursor, const char *word);

/* Decimal digits. False if there are none or they pass 2^63. */
bool scan_count(const char **cursor, Figure *count);

/* A number such as 12, 0.25 or 1.5e-05 times `unit`, rounded to a whole figure: scan_scaled(&at, MILLISECOND,
 * &time). False if it is negative or passes 2^63. */
bool scan_scaled(const char **cursor, Figure unit, Figure *figure);

/* Moves past such a number, however large it is. */
bool skip_number(const char **cursor);

/* Cuts the last blank-separated field off text[0 .. *length), shortening *length to what stands before it
 * less trailing blanks. Both parts are left NUL-terminated. NULL if fewer than two fields remain. */
char *peel_field(char *text, size_t *length);

/* Takes the first occurrence of `part` out of the text, and says whether there was one. */
bool remove_text(char *text, const char *part);

/* The nanoseconds in a unit such as "s", "ms" or "usec"; 0 for NULL or any other word. */
Figure time_in_unit(const char *unit);
