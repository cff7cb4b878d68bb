/* Numbers in another machine's byte order. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

/* An unsigned integer of 1 to 8 bytes. */
static inline uint64_t bytes_to_integer(const void *bytes, unsigned width, bool big_endian)
{
    uint64_t word = 0;
    /* A copy of constant size is one instruction; any other is a call. */
    if (width == 8) {
        memcpy(&word, bytes, 8);
    } else if (width == 4) {
        memcpy(&word, bytes, 4);
    } else if (width == 2) {
        memcpy(&word, bytes, 2);
    } else {
        memcpy(&word, bytes, width);
    }
    return big_endian ? GUINT64_FROM_BE(word) >> (64 - 8 * width) : GUINT64_FROM_LE(word);
}

/* An IEEE 754 number of 8 bytes. */
static inline double bytes_to_real(const void *bytes, bool big_endian)
{
    const uint64_t bits = bytes_to_integer(bytes, sizeof bits, big_endian);
    double real = 0;
    memcpy(&real, &bits, sizeof real);
    return real;
}
