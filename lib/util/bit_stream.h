/* Numbers as a stream of bits, which fills each byte from its low end.
 *
 * A number x from 1 up is written in Elias's gamma code (1975): if its highest set bit is bit n, then n
 * zeros, a one, and the n lower bits of x, lowest first. So 1 takes one bit, and 2 and 3 take three. */
#pragma once

#include "lib/util/bits.h"
#include "lib/util/bytes.h"

#include <stddef.h>

enum {
    MOST_BITS_AT_ONCE = 56, /* what a word holds beside the part of a byte */
    LONGEST_GAMMA_BYTES = 16,
    BIT_WRITER_SLACK_BYTES = 8 /* it writes this far past the bits that it was given */
};

static inline uint64_t low_bits(uint64_t value, unsigned count)
{
    return value & (((uint64_t)1 << count) - 1);
}

/* Start it with `at` alone. The caller sees that there is room. */
typedef struct {
    uint8_t *at;      /* the first byte that is not full */
    uint64_t pending; /* its bits */
    unsigned pending_count;
} BitWriter;

static inline void bit_writer_put(BitWriter *writer, uint64_t bits, unsigned count)
{
    const uint64_t word = writer->pending | bits << writer->pending_count;
    const uint64_t little_endian = GUINT64_TO_LE(word);
    const unsigned filled = writer->pending_count + count;
    memcpy(writer->at, &little_endian, sizeof little_endian);
    writer->at += filled / 8;
    writer->pending = word >> filled / 8 * 8;
    writer->pending_count = filled % 8;
}

/* Bits that are ready to be put. */
typedef struct {
    uint64_t bits;
    unsigned count;
} BitCode;

enum { SHORT_GAMMA_LIMIT = 1 << MOST_BITS_AT_ONCE / 2 };

/* Of a number below SHORT_GAMMA_LIMIT. */
static inline BitCode short_gamma(uint64_t number)
{
    const unsigned length = highest_bit(number);
    const uint64_t one_and_lower_bits = (number ^ (uint64_t)1 << length) << 1 | 1;
    return (BitCode){.bits = one_and_lower_bits << length, .count = 2 * length + 1};
}

static inline void bit_writer_put_gamma(BitWriter *writer, uint64_t number)
{
    if (G_LIKELY(number < SHORT_GAMMA_LIMIT)) {
        const BitCode code = short_gamma(number);
        bit_writer_put(writer, code.bits, code.count);
        return;
    }
    const unsigned length = highest_bit(number);
    const uint64_t one_and_lower_bits = (number ^ (uint64_t)1 << length) << 1 | 1;
    const unsigned half = length / 2;
    bit_writer_put(writer, 0, half);
    bit_writer_put(writer, 0, length - half);
    bit_writer_put(writer, low_bits(one_and_lower_bits, half), half);
    bit_writer_put(writer, one_and_lower_bits >> half, length + 1 - half);
}

/* Past the last byte that has a bit. */
static inline uint8_t *bit_writer_end(const BitWriter *writer)
{
    return writer->at + (writer->pending_count > 0);
}

/* Start it with `bytes` and `size`. Past the end it reads zeros, so ask bit_reader_is_at_end before trusting
 * what it gave. */
typedef struct {
    const uint8_t *bytes; /* borrowed */
    size_t size;
    size_t position; /* in bits */
    bool failed;     /* a number passed 64 bits */
} BitReader;

/* At least MOST_BITS_AT_ONCE of the next bits. */
static inline uint64_t bit_reader_peek(const BitReader *reader)
{
    const size_t offset = reader->position / 8;
    uint64_t word = 0;
    if (G_LIKELY(offset + sizeof word <= reader->size)) {
        word = bytes_to_integer(reader->bytes + offset, sizeof word, false);
    } else if (offset < reader->size) {
        word = bytes_to_integer(reader->bytes + offset, (unsigned)(reader->size - offset), false);
    }
    return word >> reader->position % 8;
}

static inline uint64_t bit_reader_take(BitReader *reader, unsigned count)
{
    const uint64_t bits = low_bits(bit_reader_peek(reader), count);
    reader->position += count;
    return bits;
}

static inline uint64_t bit_reader_take_long_gamma(BitReader *reader)
{
    unsigned length = 0;
    while (bit_reader_take(reader, 1) == 0) {
        length++;
        if (length == 64) {
            reader->failed = true;
            return 1;
        }
    }
    const unsigned half = length / 2;
    const uint64_t low = bit_reader_take(reader, half);
    const uint64_t high = bit_reader_take(reader, length - half);
    return (uint64_t)1 << length | high << half | low;
}

static inline uint64_t bit_reader_take_gamma(BitReader *reader)
{
    const uint64_t word = bit_reader_peek(reader);
    if (G_UNLIKELY(low_bits(word, MOST_BITS_AT_ONCE / 2) == 0))
        return bit_reader_take_long_gamma(reader);
    const unsigned length = (unsigned)__builtin_ctzll(word);
    reader->position += 2 * length + 1;
    return (uint64_t)1 << length | low_bits(word >> (length + 1), length);
}

/* Whether all went well, and ended in the last byte. */
static inline bool bit_reader_is_at_end(const BitReader *reader)
{
    return !reader->failed && (reader->position + 7) / 8 == reader->size;
}
