/* Integers in another machine's byte order. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

/* An unsigned integer of 1 to 8 bytes. */
static inline uint64_t bytes_to_integer(const void *bytes, unsigned width, bool big_endian)
{
    uint64_t word = 0;
    memcpy(&word, bytes, width);
    return big_endian ? GUINT64_FROM_BE(word) >> (64 - 8 * width) : GUINT64_FROM_LE(word);
}
