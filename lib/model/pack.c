#include "lib/model/pack.h"

#include "lib/model/pack_column.h"
#include "lib/util/byte_cursor.h"
#include "lib/util/limits.h"

#include <zlib.h>

/* A row's marks have one bit for each known figure, and then these. They are written only where they change.
 */
enum {
    NEW_THREAD = 1 << MAX_SLOTS,
    WHOLE_MILLISECONDS = NEW_THREAD << 1,
    RESERVED = WHOLE_MILLISECONDS << 1
};
enum { LONGEST_VARINT = 10, LONGEST_ROW = 1 + (2 + MAX_SLOTS) * LONGEST_VARINT, CHECKSUM_BYTES = 4 };

/* May write up to LONGEST_VARINT bytes. Lengths vary at random, so the usual ones take no branch. */
static inline uint8_t *put_varint(uint8_t *at, uint64_t value)
{
    if (value < 1U << 14) {
        const unsigned two = value >= 0x80;
        at[0] = (uint8_t)((value & 0x7f) | two << 7);
        at[1] = (uint8_t)(value >> 7);
        return at + 1 + two;
    }
    if (value >> 56) {
        for (; value >= 0x80; value >>= 7)
            *at++ = (uint8_t)(value | 0x80);
        *at++ = (uint8_t)value;
        return at;
    }
    const unsigned extra_bytes = (unsigned)(63 - __builtin_clzll(value | 1)) * 37 >> 8; /* that is, / 7 */
    /* Deals the bits out seven to a byte, by halves, then marks all bytes but the last. */
    uint64_t spread = (value & 0xfffffff) | (value >> 28) << 32;
    spread = (spread & 0x00003fff00003fff) | (spread & 0x0fffc0000fffc000) << 2;
    spread = (spread & 0x007f007f007f007f) | (spread & 0x3f803f803f803f80) << 1;
    spread = GUINT64_TO_LE(spread | (0x8080808080808080 & (((uint64_t)1 << 8 * extra_bytes) - 1)));
    memcpy(at, &spread, sizeof spread);
    return at + extra_bytes + 1;
}

typedef struct {
    int64_t item;
    uint32_t thread;
    unsigned marks;
} Previous;

static inline __attribute__((always_inline)) uint8_t *put_row(uint8_t *at, const Row *row, int64_t item,
                                                              unsigned slots, Previous *previous)
{
    const Figure *figures = row->figures;
    unsigned marks = 0;
#pragma GCC unroll 5
    for (Slot slot = 0; slot < MAX_SLOTS; slot++)
        marks |= (unsigned)figure_known(figures[slot]) << slot;
    marks &= slots;
    const uint64_t self = (uint64_t)figures[SLOT_SELF];
    const uint64_t milliseconds = self / MILLISECOND;
    if (marks & 1U << SLOT_SELF && milliseconds * MILLISECOND == self)
        marks |= WHOLE_MILLISECONDS;
    if (row->thread != previous->thread)
        marks |= NEW_THREAD;

    const int64_t step = item - previous->item;
    const uint64_t zigzag_step = (uint64_t)step << 1 ^ (uint64_t)(step >> 63);
    const bool marks_follow = marks != previous->marks;
    at = put_varint(at, zigzag_step << 1 | marks_follow);
    if (marks_follow)
        *at++ = (uint8_t)marks;
    if (marks & NEW_THREAD)
        at = put_varint(at, row->thread - previous->thread);
#pragma GCC unroll 5
    for (Slot slot = 0; slot < MAX_SLOTS; slot++) {
        if (slots & marks & 1U << slot) {
            at = put_varint(at, slot == SLOT_SELF && marks & WHOLE_MILLISECONDS ? milliseconds
                                                                                : (uint64_t)figures[slot]);
        }
    }
    *previous = (Previous){.item = item, .thread = row->thread, .marks = marks};
    return at;
}

static void append_checksum(GByteArray *out, guint start)
{
    const uint32_t checksum =
        GUINT32_TO_LE(out->len > start ? (uint32_t)crc32_z(0, out->data + start, out->len - start) : 0);
    g_byte_array_append(out, (const guint8 *)&checksum, CHECKSUM_BYTES);
}

void rows_pack_slots(const Rows *rows, const Id *item_map, unsigned slots, GByteArray *out)
{
    enum { BATCH = 256 };
    const guint start = out->len;
    Previous previous = {0};
    for (size_t first = 0; first < rows->count; first += BATCH) {
        const guint used = out->len;
        g_byte_array_set_size(out, used + BATCH * LONGEST_ROW);
        uint8_t *at = out->data + used;
        const Row *end = rows->rows + MIN(rows->count, first + BATCH);
        for (const Row *row = rows->rows + first; row < end; row++) {
            const int64_t item = item_map ? item_map[row->item] : row->item;
            /* Most rows are samples, with one figure; a constant compiles the rest away. */
            if (slots == 1U << SLOT_SELF) {
                at = put_row(at, row, item, 1U << SLOT_SELF, &previous);
            } else {
                at = put_row(at, row, item, slots, &previous);
            }
        }
        g_byte_array_set_size(out, (guint)(at - out->data));
    }
    append_checksum(out, start);
}

void dense_pack_column(const DenseRows *dense, PackedColumn column, GByteArray *out)
{
    const guint start = out->len;
    column_pack(dense, column, out);
    append_checksum(out, start);
}

/* Dense rows put the mapped items in order. */
void rows_pack_column(const Rows *rows, const Id *item_map, PackedColumn column, GByteArray *out)
{
    g_auto(DenseRows) dense = {0};
    for (const Row *row = rows->rows; row < rows->rows + rows->count; row++) {
        const Id item = item_map ? item_map[row->item] : row->item;
        dense_column_set(dense_reserve(&dense, column.slot, item), item,
                         figure_or_zero(row->figures[column.slot]));
    }
    dense_pack_column(&dense, column, out);
}

void rows_pack(const Rows *rows, const Id *item_map, GByteArray *out)
{
    rows_pack_slots(rows, item_map, ALL_SLOTS, out);
}

static inline bool take_figures(ByteCursor *cursor, unsigned marks, Figure *figures)
{
    for (Slot slot = 0; slot < MAX_SLOTS; slot++) {
        if (!(marks & 1U << slot))
            continue;
        const bool in_milliseconds = slot == SLOT_SELF && marks & WHOLE_MILLISECONDS;
        const uint64_t largest = in_milliseconds ? INT64_MAX / MILLISECOND : INT64_MAX;
        const uint64_t value = byte_cursor_take_varint(cursor);
        if (value > largest)
            return false;
        figures[slot] = in_milliseconds ? (Figure)value * MILLISECOND : (Figure)value;
    }
    return !cursor->failed;
}

/* Takes what stands before a row's figures, and changes `row` from the previous row to this one. */
static inline bool take_row_head(ByteCursor *cursor, Id last_item, Previous *row)
{
    const uint64_t head = byte_cursor_take_varint(cursor);
    const bool marks_follow = head & 1;
    const uint64_t zigzag_step = head >> 1;
    if (marks_follow)
        row->marks = (unsigned)byte_cursor_take_integer(cursor, 1);
    if (row->marks & RESERVED)
        return false;
    if (row->marks & NEW_THREAD) {
        const uint64_t thread_step = byte_cursor_take_varint(cursor);
        if (thread_step >= LIMIT_THREADS - row->thread)
            return false;
        row->thread += (uint32_t)thread_step;
    }
    row->item += (int64_t)(zigzag_step >> 1) ^ -(int64_t)(zigzag_step & 1);
    return row->item >= 1 && row->item <= last_item;
}

bool rows_unpack(const uint8_t *bytes, size_t size, Id last_item, Rows *rows)
{
    rows->count = 0;
    if (size < CHECKSUM_BYTES)
        return false;
    const size_t rows_size = size - CHECKSUM_BYTES;
    if (bytes_to_integer(bytes + rows_size, CHECKSUM_BYTES, false) != crc32_z(0, bytes, rows_size))
        return false;
    if (rows_size > 0 && bytes[0] == COLUMN_MARK)
        return column_unpack(bytes, rows_size, last_item, rows);

    ByteCursor cursor = byte_cursor_start(bytes, rows_size, false);
    Previous row = {0};
    while (byte_cursor_has_more(&cursor)) {
        if (!take_row_head(&cursor, last_item, &row))
            return false;
        if (!take_figures(&cursor, row.marks, rows_add(rows, (Id)row.item, row.thread)))
            return false;
    }
    return true;
}
