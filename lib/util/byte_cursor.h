/* Reading binary input, with its bounds checked.
 *
 * A take that cannot be met sets `failed`. It and every later take then give 0 or NULL and move nothing, so a
 * caller may take all the fields of a record and look at `failed` once, before it uses them. */
#pragma once

#include "lib/util/bytes.h"

#include <stddef.h>

typedef struct {
    const uint8_t *bytes; /* borrowed */
    size_t size;
    size_t offset;       /* of the next value */
    size_t value_offset; /* where the last value began, or the one that failed: the place for a message */
    bool big_endian;
    bool failed; /* the bytes ended inside a value, or a varint passed 64 bits */
} ByteCursor;

static inline ByteCursor byte_cursor_start(const void *bytes, size_t size, bool big_endian)
{
    return (ByteCursor){.bytes = bytes, .size = size, .big_endian = big_endian};
}

static inline bool byte_cursor_has_more(const ByteCursor *cursor)
{
    return !cursor->failed && cursor->offset < cursor->size;
}

/* Moves past `count` bytes, and gives the first. */
static inline const uint8_t *byte_cursor_take_bytes(ByteCursor *cursor, uint64_t count)
{
    if (cursor->failed)
        return NULL;
    cursor->value_offset = cursor->offset;
    if (count > cursor->size - cursor->offset) {
        cursor->failed = true;
        return NULL;
    }
    cursor->offset += count;
    return cursor->bytes + cursor->value_offset;
}

/* An unsigned integer of 1 to 8 bytes. */
static inline uint64_t byte_cursor_take_integer(ByteCursor *cursor, unsigned width)
{
    const uint8_t *bytes = byte_cursor_take_bytes(cursor, width);
    return bytes ? bytes_to_integer(bytes, width, cursor->big_endian) : 0;
}

/* A text and the NUL that ends it. */
static inline const char *byte_cursor_take_string(ByteCursor *cursor)
{
    const size_t length =
        strnlen((const char *)cursor->bytes + cursor->offset, cursor->size - cursor->offset);
    return (const char *)byte_cursor_take_bytes(cursor, (uint64_t)length + 1);
}

/* Unsigned LEB128: seven bits a byte, low bits first, and the top bit set on all bytes but the last. */
static inline uint64_t byte_cursor_take_varint(ByteCursor *cursor)
{
    enum { MORE_FOLLOWS = 0x80, PAYLOAD = 0x7f, LAST_SHIFT = 63 };
    if (cursor->failed)
        return 0;
    cursor->value_offset = cursor->offset;
    uint64_t value = 0;
    unsigned shift = 0;
    for (size_t at = cursor->offset; at < cursor->size; at++) {
        const uint8_t byte = cursor->bytes[at];
        if (shift == LAST_SHIFT && byte > 1)
            break;
        value |= (uint64_t)(byte & PAYLOAD) << shift;
        if (!(byte & MORE_FOLLOWS)) {
            cursor->offset = at + 1;
            return value;
        }
        shift += 7;
    }
    cursor->failed = true;
    return 0;
}
