#include "lib/model/pack.h"

#include "lib/model/limits.h"

#include <zlib.h>

/* A row's first byte has one bit for each known figure, and then these. */
enum {
    NEW_THREAD = 1 << METRIC_COUNT,
    WHOLE_MILLISECONDS = NEW_THREAD << 1,
    RESERVED = WHOLE_MILLISECONDS << 1
};
enum { LONGEST_VARINT = 10, LONGEST_ROW = 1 + (2 + METRIC_COUNT) * LONGEST_VARINT, CHECKSUM_BYTES = 4 };

static uint8_t *put_varint(uint8_t *at, uint64_t value)
{
    for (; value >= 0x80; value >>= 7)
        *at++ = (uint8_t)(value | 0x80);
    *at++ = (uint8_t)value;
    return at;
}

static uint8_t *put_row(uint8_t *at, const Row *row, int64_t item_step, uint32_t thread_step)
{
    uint8_t *const first = at++;
    unsigned marks = 0;
    if (thread_step) {
        marks |= NEW_THREAD;
        at = put_varint(at, thread_step);
    }
    at = put_varint(at, (uint64_t)item_step << 1 ^ (uint64_t)(item_step >> 63));
    for (Metric metric = 0; metric < METRIC_COUNT; metric++) {
        Figure figure = row->figures[metric];
        if (!figure_known(figure))
            continue;
        if (metric == METRIC_SELF && figure % MILLISECOND == 0) {
            marks |= WHOLE_MILLISECONDS;
            figure /= MILLISECOND;
        }
        marks |= 1U << metric;
        at = put_varint(at, (uint64_t)figure);
    }
    *first = (uint8_t)marks;
    return at;
}

void rows_pack(const Rows *rows, const Id *item_map, GByteArray *out)
{
    const guint start = out->len;
    size_t used = start;
    int64_t item = 0;
    uint32_t thread = 0;
    for (size_t i = 0; i < rows->count; i++) {
        if (used + LONGEST_ROW > out->len)
            g_byte_array_set_size(out, (guint)(used + 256 * (size_t)LONGEST_ROW));
        const Row *row = &rows->rows[i];
        const int64_t next = item_map ? item_map[row->item] : row->item;
        used = (size_t)(put_row(out->data + used, row, next - item, row->thread - thread) - out->data);
        item = next;
        thread = row->thread;
    }
    g_byte_array_set_size(out, (guint)used);
    const uint32_t checksum =
        GUINT32_TO_LE(used > start ? (uint32_t)crc32_z(0, out->data + start, used - start) : 0);
    g_byte_array_append(out, (const guint8 *)&checksum, CHECKSUM_BYTES);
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
    for (Metric metric = 0; metric < METRIC_COUNT; metric++) {
        if (!(marks & 1U << metric))
            continue;
        const bool scaled = metric == METRIC_SELF && (marks & WHOLE_MILLISECONDS);
        uint64_t value = 0;
        if (!take_varint(cursor, scaled ? INT64_MAX / MILLISECOND : INT64_MAX, &value))
            return false;
        figures[metric] = (Figure)value * (scaled ? MILLISECOND : 1);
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
    while (cursor.at < cursor.end) {
        const unsigned marks = *cursor.at++;
        uint64_t thread_step = 0, step = 0;
        if ((marks & RESERVED) ||
            ((marks & NEW_THREAD) && !take_varint(&cursor, LIMIT_THREADS, &thread_step)) ||
            !take_varint(&cursor, 2 * (uint64_t)last_item, &step))
            return false;
        thread += thread_step;
        item += (int64_t)(step >> 1) ^ -(int64_t)(step & 1);
        if (item < 1 || item > last_item || thread >= LIMIT_THREADS ||
            !take_figures(&cursor, marks, rows_add(rows, (Id)item, (uint32_t)thread)))
            return false;
    }
    return true;
}
