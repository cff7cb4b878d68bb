#include "lib/model/pack.h"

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
    const uint64_t self = (uint64_t)figures[SLOT_SELF], milliseconds = self / MILLISECOND;
    if (marks & 1U << SLOT_SELF && milliseconds * MILLISECOND == self)
        marks |= WHOLE_MILLISECONDS;
    if (row->thread != previous->thread)
        marks |= NEW_THREAD;

    const int64_t step = item - previous->item;
    const uint64_t head = ((uint64_t)step << 1 ^ (uint64_t)(step >> 63)) << 1 | (marks != previous->marks);
    at = put_varint(at, head);
    if (marks != previous->marks)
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
    *previous = (Previous){item, row->thread, marks};
    return at;
}

void rows_pack_slots(const Rows *rows, const Id *item_map, unsigned slots, GByteArray *out)
{
    enum { BATCH = 256 };
    const guint start = out->len;
    Previous previous = {0};
    for (size_t first = 0; first < rows->count; first += BATCH) {
        const guint used = out->len;
        uint8_t *at = g_byte_array_set_size(out, used + BATCH * LONGEST_ROW)->data + used;
        for (const Row *row = rows->rows + first, *end = rows->rows + MIN(rows->count, first + BATCH);
             row < end; row++) {
            const int64_t item = item_map ? item_map[row->item] : row->item;
            /* Most rows are samples or arcs, with one figure; a constant compiles the rest away. */
            at = slots == 1U << SLOT_SELF    ? put_row(at, row, item, 1U << SLOT_SELF, &previous)
                 : slots == 1U << SLOT_CALLS ? put_row(at, row, item, 1U << SLOT_CALLS, &previous)
                                             : put_row(at, row, item, slots, &previous);
        }
        g_byte_array_set_size(out, (guint)(at - out->data));
    }
    const uint32_t checksum =
        GUINT32_TO_LE(out->len > start ? (uint32_t)crc32_z(0, out->data + start, out->len - start) : 0);
    g_byte_array_append(out, (const guint8 *)&checksum, CHECKSUM_BYTES);
}

void rows_pack(const Rows *rows, const Id *item_map, GByteArray *out)
{
    rows_pack_slots(rows, item_map, ALL_SLOTS, out);
}

typedef struct {
    const uint8_t *at;
    const uint8_t *end;
} Cursor;

static bool take_varint(Cursor *cursor, uint64_t largest, uint64_t *value)
{
    uint64_t taken = 0;
    for (unsigned shift = 0; shift < 63 && cursor->at < cursor->end; shift += 7) {
        const uint8_t byte = *cursor->at++;
        taken |= (uint64_t)(byte & 0x7f) << shift;
        if (byte < 0x80) {
            *value = taken;
            return taken <= largest;
        }
    }
    return false;
}

static bool take_figures(Cursor *cursor, unsigned marks, Figure *figures)
{
    for (Slot slot = 0; slot < MAX_SLOTS; slot++) {
        if (!(marks & 1U << slot))
            continue;
        const bool scaled = slot == SLOT_SELF && (marks & WHOLE_MILLISECONDS);
        uint64_t value = 0;
        if (!take_varint(cursor, scaled ? INT64_MAX / MILLISECOND : INT64_MAX, &value))
            return false;
        figures[slot] = (Figure)value * (scaled ? MILLISECOND : 1);
    }
    return true;
}

bool rows_unpack(const uint8_t *bytes, size_t size, Id last_item, Rows *rows)
{
    rows->count = 0;
    uint32_t checksum = 0;
    if (size < CHECKSUM_BYTES)
        return false;
    Cursor cursor = {bytes, bytes + size - CHECKSUM_BYTES};
    memcpy(&checksum, cursor.end, CHECKSUM_BYTES);
    if (GUINT32_FROM_LE(checksum) != crc32_z(0, bytes, size - CHECKSUM_BYTES))
        return false;

    int64_t item = 0;
    uint64_t thread = 0;
    for (unsigned marks = 0; cursor.at < cursor.end;) {
        uint64_t thread_step = 0, head = 0;
        if (!take_varint(&cursor, 4 * (uint64_t)last_item + 1, &head) ||
            (head & 1 && cursor.at == cursor.end))
            return false;
        if (head & 1)
            marks = *cursor.at++;
        if (marks & RESERVED || (marks & NEW_THREAD && !take_varint(&cursor, LIMIT_THREADS, &thread_step)))
            return false;
        const uint64_t step = head >> 1;
        thread += thread_step;
        item += (int64_t)(step >> 1) ^ -(int64_t)(step & 1);
        if (item < 1 || item > last_item || thread >= LIMIT_THREADS ||
            !take_figures(&cursor, marks, rows_add(rows, (Id)item, (uint32_t)thread)))
            return false;
    }
    return true;
}
