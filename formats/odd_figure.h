/* Figures that a profiler printed but cannot have measured: its counter wrapped, or a subtraction went below
 * zero. One of them costs a warning that names its line, and the rest of the file is read.
 *
 * A reader often tries a line as a row before it knows that it is one. So scanning only sets *oddity, which
 * it otherwise leaves alone, and the reader calls reading_warn_odd once it accepts the row. */
#pragma once

#include "formats/format.h"
#include "formats/scan.h"

typedef enum {
    ODD_NONE,
    ODD_BELOW_ZERO, /* -0.00 too. The figure is 0 */
    ODD_WRAPPED,    /* a count below zero, or anything from ODD_FROM on. The figure is unknown */
    ODD_NO_NUMBER,  /* nan or inf. The figure is unknown */
} Oddity;

#define ODD_FROM ((Figure)1 << 62) /* as a time, 146 years */

/* The parts of the two functions below that ordinary figures never reach. */
bool scan_odd_count(const char **cursor, Figure *count, Oddity *oddity);
bool scan_odd_amount(const char **cursor, Figure *amount, Oddity *oddity);

/* scan_count, which takes odd counts too. */
static inline bool scan_any_count(const char **cursor, Figure *count, Oddity *oddity)
{
    const char *start = *cursor;
    if (scan_count(cursor, count) && *count < ODD_FROM)
        return true;
    *cursor = start;
    return scan_odd_count(cursor, count, oddity);
}

/* scan_scaled, which takes odd times and weights too. */
static inline bool scan_any_amount(const char **cursor, Figure unit, Figure *amount, Oddity *oddity)
{
    const char *start = *cursor;
    if (scan_scaled(cursor, unit, amount) && *amount < ODD_FROM)
        return true;
    *cursor = start;
    return scan_odd_amount(cursor, amount, oddity);
}

/* What is wrong with the figure and what was made of it, as a sentence; NULL for ODD_NONE. */
const char *oddity_words(Oddity oddity);

/* Warns of the line last read, unless the oddity is ODD_NONE. */
static inline void reading_warn_odd(const Reading *reading, Oddity oddity)
{
    if (oddity != ODD_NONE)
        reading_warn(reading, "%s", oddity_words(oddity));
}
