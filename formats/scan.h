/* Numbers and words in a line of text, exactly and in no locale. Each scan_ function skips leading blanks
 * and, on success only, moves *cursor past what it took. */
#pragma once

#include "lib/model/figure.h"

#include <stddef.h>

static inline bool is_blank(char character)
{
    return character == ' ' || character == '\t';
}

const char *skip_blanks(const char *text);

bool scan_word(const char **cursor, const char *word);

/* Decimal digits. False if there are none or they pass 2^63. */
bool scan_count(const char **cursor, Figure *count);

/* A number such as 12, 0.25 or 1.5e-05 times `unit`, rounded to a whole figure: scan_scaled(&at, MILLISECOND,
 * &time). False if it is negative or passes 2^63. */
bool scan_scaled(const char **cursor, Figure unit, Figure *figure);

/* Cuts the last blank-separated field off text[0 .. *length), shortening *length to what stands before it
 * less trailing blanks. Both parts are left NUL-terminated. NULL if fewer than two fields remain. */
char *peel_field(char *text, size_t *length);
