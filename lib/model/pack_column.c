#include "lib/model/pack_column.h"

#include "lib/util/bit_stream.h"

enum { MARK_BITS = 8, SLOT_BITS = 8, LONGEST_ROW = 3 * LONGEST_GAMMA_BYTES };

static unsigned remainder_bits(uint32_t unit)
{
    return highest_bit(unit) + 1;
}

static inline void put_row(BitWriter *writer, const ReadyGammas *ready, Id step, Figure figure, uint32_t unit)
{
    const uint64_t units = (uint64_t)figure / unit;
    const uint64_t remainder = (uint64_t)figure % unit;
    bit_writer_put_two_gammas(writer, ready, 2 * (uint64_t)step - (remainder == 0), units + 1);
    if (G_UNLIKELY(remainder > 0))
        bit_writer_put(writer, remainder, remainder_bits(unit));
}

void column_pack(const DenseRows *dense, PackedColumn column, GByteArray *out)
{
    const size_t count = dense_count(dense);
    /* Only the pages that are written take memory. The heading is no longer than a row. */
    g_autofree uint8_t *bytes = g_malloc((count + 1) * LONGEST_ROW + BIT_WRITER_SLACK_BYTES);
    ReadyGammas ready;
    ready_gammas_init(&ready);
    BitWriter writer = {.at = bytes};
    bit_writer_put(&writer, COLUMN_MARK, MARK_BITS);
    bit_writer_put(&writer, column.slot, SLOT_BITS);
    bit_writer_put_two_gammas(&writer, &ready, column.unit, count + 1);

    const Figure *figures = dense->figures[column.slot];
    Id previous = NO_ID;
    DenseWalk walk = dense_walk(dense);
    for (Id item; dense_next(&walk, &item);) {
        put_row(&writer, &ready, item - previous, figures[item], column.unit);
        previous = item;
    }
    g_byte_array_append(out, bytes, (guint)(bit_writer_end(&writer) - bytes));
}

/* Changes `item` from the previous row's to this one's. */
static inline bool take_row(BitReader *reader, PackedColumn column, Id last_item, Id *item, Rows *rows)
{
    const uint64_t head = bit_reader_take_gamma(reader);
    const uint64_t units = bit_reader_take_gamma(reader) - 1;
    const bool is_whole = head % 2;
    const uint64_t step = head / 2 + is_whole;
    const uint64_t remainder = is_whole ? 0 : bit_reader_take(reader, remainder_bits(column.unit));
    const WideFigure figure = (WideFigure)units * column.unit + remainder;
    if (reader->failed || step > last_item - *item || figure > INT64_MAX)
        return false;
    *item += (Id)step;
    rows_add(rows, *item, 0)[column.slot] = (Figure)figure;
    return true;
}

bool column_unpack(const uint8_t *bytes, size_t size, Id last_item, Rows *rows)
{
    BitReader reader = {.bytes = bytes, .size = size, .position = MARK_BITS};
    const uint64_t slot = bit_reader_take(&reader, SLOT_BITS);
    const uint64_t unit = bit_reader_take_gamma(&reader);
    const uint64_t count = bit_reader_take_gamma(&reader) - 1;
    if (slot >= MAX_SLOTS || unit > UINT32_MAX || count > last_item)
        return false;
    const PackedColumn column = {.slot = (Slot)slot, .unit = (uint32_t)unit};
    rows_reserve(rows, rows->count + count);
    Id item = NO_ID;
    for (uint64_t i = 0; i < count; i++) {
        if (!take_row(&reader, column, last_item, &item, rows))
            return false;
    }
    return bit_reader_is_at_end(&reader);
}
