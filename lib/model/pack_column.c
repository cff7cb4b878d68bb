#include "lib/model/pack_column.h"

#include "lib/util/bit_stream.h"

enum { MARK_BITS = 8, SLOT_BITS = 8, LONGEST_ROW = 3 * LONGEST_GAMMA_BYTES };

static unsigned remainder_bits(uint32_t unit)
{
    return highest_bit(unit) + 1;
}

/* The writer goes by value, lest the caller's have to leave its registers. */
static __attribute__((noinline)) BitWriter put_any_row(BitWriter writer, Id step, Figure figure,
                                                       uint32_t unit)
{
    const uint64_t units = (uint64_t)figure / unit;
    const uint64_t remainder = (uint64_t)figure % unit;
    bit_writer_put_gamma(&writer, 2 * (uint64_t)step - (remainder == 0));
    bit_writer_put_gamma(&writer, units + 1);
    if (remainder > 0)
        bit_writer_put(&writer, remainder, remainder_bits(unit));
    return writer;
}

/* Most rows are a short step and a few whole units. Working out their code takes longer than writing it. */
enum { READY_STEPS = 4, READY_UNITS = 256 };

typedef struct {
    uint32_t bits[READY_STEPS * READY_UNITS];
    uint8_t count[READY_STEPS * READY_UNITS];
} ReadyRows;

static inline size_t ready_place(Id step, uint64_t units)
{
    return (size_t)(step - 1) * READY_UNITS + units;
}

static void *make_ready_rows(void *unused G_GNUC_UNUSED)
{
    static ReadyRows ready;
    for (Id step = 1; step <= READY_STEPS; step++) {
        for (uint64_t units = 0; units < READY_UNITS; units++) {
            const BitCode head = short_gamma(2 * (uint64_t)step - 1);
            const BitCode figure = short_gamma(units + 1);
            ready.bits[ready_place(step, units)] = (uint32_t)(head.bits | figure.bits << head.count);
            ready.count[ready_place(step, units)] = (uint8_t)(head.count + figure.count);
        }
    }
    return &ready;
}

static BitWriter put_rows(BitWriter writer, const DenseRows *dense, PackedColumn column)
{
    static GOnce once = G_ONCE_INIT;
    const ReadyRows *ready = g_once(&once, make_ready_rows, NULL);
    enum { FRACTION_BITS = 56 };
    G_STATIC_ASSERT(READY_UNITS == 1 << (64 - FRACTION_BITS));
    /* Multiplying by this is far quicker than dividing by the unit. It gives a guess, which is checked. */
    const uint64_t reciprocal = ((uint64_t)1 << FRACTION_BITS) / column.unit + 1;
    const Figure *figures = dense->figures[column.slot];
    Id previous = NO_ID;
    for (size_t first = 0; first < dense->room; first += BLOCK_ITEMS) {
        uint64_t present = dense_block(dense, first);
        for (unsigned bit; take_lowest_bit(&present, &bit);) {
            const Id item = (Id)first + bit;
            const Id step = item - previous;
            const uint64_t figure = (uint64_t)figures[item];
            const uint64_t units = figure * reciprocal >> FRACTION_BITS;
            if (G_LIKELY(step <= READY_STEPS && units * column.unit == figure)) {
                const size_t place = ready_place(step, units);
                bit_writer_put(&writer, ready->bits[place], ready->count[place]);
            } else {
                writer = put_any_row(writer, step, (Figure)figure, column.unit);
            }
            previous = item;
        }
    }
    return writer;
}

void column_pack(const DenseRows *dense, PackedColumn column, GByteArray *out)
{
    const size_t count = dense_count(dense);
    /* Only the pages that are written take memory. The heading is no longer than a row. */
    g_autofree uint8_t *bytes = g_malloc((count + 1) * LONGEST_ROW + BIT_WRITER_SLACK_BYTES);
    BitWriter writer = {.at = bytes};
    bit_writer_put(&writer, COLUMN_MARK, MARK_BITS);
    bit_writer_put(&writer, column.slot, SLOT_BITS);
    bit_writer_put_gamma(&writer, column.unit);
    bit_writer_put_gamma(&writer, count + 1);
    writer = put_rows(writer, dense, column);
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
