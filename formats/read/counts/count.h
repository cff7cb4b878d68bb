/* Counts as the tools spell them. An odd one is mended, marked as approximate, and noted on the run. */
#pragma once

#include "formats/reading.h"

typedef struct {
    Figure value;
    bool approximate;
} Count;

#define COUNT_UNKNOWN ((Count){.value = FIGURE_UNKNOWN})

/* A value that is negative, or so large that it must have wrapped, is taken as 0. */
Count count_of_signed(Reading *reading, int64_t value);
Count count_of_real(Reading *reading, double value);

/* For Sun's files, whose counters wrap to a negative number at 2^31. */
Count count_of_32_bits(Reading *reading, int64_t value);

/* Stops at the largest figure. */
void count_add(Reading *reading, Count *sum, Count term);

/* These scan as formats/scan.h does. The first stops at the largest value. The second takes 12, 1.2M, 2.7e+06
 * or -7. */
bool scan_signed(const char **cursor, int64_t *value);
bool scan_executions(Reading *reading, const char **cursor, Count *count);
