/* The words of headings and remarks that depend on what is measured: cache misses are neither time nor slow.
 */
#pragma once

#include "lib/document/amount.h"

typedef struct {
    const char *noun;    /* "time", "cycles": as in "3% of the time" */
    const char *cost;    /* "time", "cost": where a singular is needed */
    const char *figures; /* "times" */
    const char *slow;
    const char *slower;
    const char *slowest;
    const char *slowdown; /* follows "a" */
} Wording;

Wording unit_wording(Unit unit);

/* For the start of a title or sentence. */
Words capitalised(const char *text);
