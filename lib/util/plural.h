#pragma once

#include <stdint.h>

/* The ending of a regular English noun: printf("%u run%s", runs, plural(runs)). */
static inline const char *plural(int64_t count)
{
    return count == 1 ? "" : "s";
}
