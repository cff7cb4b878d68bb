/* A word as a set of bits. */
#pragma once

#include "lib/util/bytes.h"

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

/* Bit i of the result is byte i, which is 0 or 1. A multiplication moves eight at once into its top byte. */
static inline uint64_t bits_of_bytes(const uint8_t bytes[64])
{
    uint64_t bits = 0;
#pragma GCC unroll 8
    for (unsigned first = 0; first < 64; first += 8) {
        const uint64_t eight = bytes_to_integer(bytes + first, 8, false);
        bits |= (eight * 0x0102040810204080 >> 56) << first;
    }
    return bits;
}

/* Of 64 bytes that add up to less than 256. */
static inline unsigned sum_of_bytes(const uint8_t bytes[64])
{
    uint64_t eight_sums = 0;
#pragma GCC unroll 8
    for (unsigned first = 0; first < 64; first += 8)
        eight_sums += bytes_to_integer(bytes + first, 8, false);
    return (unsigned)(eight_sums * 0x0101010101010101 >> 56);
}
