#include "lib/model/pack_column.h"

#include "lib/util/bit_stream.h"

enum { MARK_BITS = 8, SLOT_BITS = 8, ITEMS_PER_WORD = 64, LONGEST_ROW = 3 * LONGEST_GAMMA_BYTES };

/* The figures under their mapped items, which sorts them. */
typedef struct {
    Figure *by_item;   /* set only where the item has its bit */
    uint64_t *present; /* a bit for each item */
    size_t words;
} SortedFigures;

static void sorted_figures_clear(SortedFigures *sorted)
{
    g_free(sorted->by_item);
    g_free(sorted->present);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(SortedFigures, sorted_figures_clear)

static inline Id mapped_item(const Row *row, const Id *item_map)
{
    return item_map ? item_map[row->item] : row->item;
}

static SortedFigures sort_figures(const Rows *rows, const Id *item_map, Slot slot)
{
    Id highest = NO_ID;
    for (size_t i = 0; i < rows->count; i++)
        highest = MAX(highest, mapped_item(&rows->rows[i], item_map));
    const size_t words = highest / ITEMS_PER_WORD + 1;
    const SortedFigures sorted = {
        .by_item = g_new(Figure, (size_t)highest + 1), .present = g_new0(uint64_t, words), .words = words};
    const Row *end = rows->rows + rows->count;
    for (const Row *row = rows->rows; row < end; row++) {
        const Id item = mapped_item(row, item_map);
        sorted.by_item[item] = row->figures[slot];
        sorted.present[item / ITEMS_PER_WORD] |= (uint64_t)1 << item % ITEMS_PER_WORD;
    }
    return sorted;
}

static unsigned remainder_bits(uint32_t unit)
{
    return highest_bit(unit) + 1;
}

static inline void put_row(BitWriter *writer, Id step, Figure figure, uint32_t unit)
{
    const uint64_t units = unit == 1 ? (uint64_t)figure : (uint64_t)figure / unit;
    const uint64_t remainder = (uint64_t)figure - units * unit;
    bit_writer_put_gamma(writer, 2 * (uint64_t)step - (remainder == 0));
    bit_writer_put_gamma(writer, units + 1);
    if (remainder > 0)
        bit_writer_put(writer, remainder, remainder_bits(unit));
}

void column_pack(const Rows *rows, const Id *item_map, PackedColumn column, GByteArray *out)
{
    g_auto(SortedFigures) sorted = sort_figures(rows, item_map, column.slot);
    /* Only the pages that are written take memory. The heading is no longer than a row. */
    g_autofree uint8_t *bytes = g_malloc((rows->count + 1) * LONGEST_ROW + BIT_WRITER_SLACK_BYTES);
    BitWriter writer = {.at = bytes};
    bit_writer_put(&writer, COLUMN_MARK, MARK_BITS);
    bit_writer_put(&writer, column.slot, SLOT_BITS);
    bit_writer_put_gamma(&writer, column.unit);
    bit_writer_put_gamma(&writer, rows->count + 1);

    Id previous = NO_ID;
    for (size_t word = 0; word < sorted.words; word++) {
        for (uint64_t bits = sorted.present[word]; bits; bits &= bits - 1) {
            const Id item = (Id)(ITEMS_PER_WORD * word + (size_t)__builtin_ctzll(bits));
            put_row(&writer, item - previous, sorted.by_item[item], column.unit);
            previous = item;
        }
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
