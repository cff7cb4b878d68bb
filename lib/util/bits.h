/* A word as a set of bits. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* Of a value above 0. */
static inline unsigned highest_bit(uint64_t value)
{
    return 63 - (unsigned)__builtin_clzll(value);
}

/* Removes the lowest bit from the set, and gives its position. False if there is none. */
static inline bool take_lowest_bit(uint64_t *bits, unsigned *position)
{
    if (*bits == 0)
        return false;
    *position = (unsigned)__builtin_ctzll(*bits);
    *bits &= *bits - 1;
    return true;
}
