/* Spelling the items takes as long as storing them, so one core spells a block of items while another stores
 * the block before. */
#include "lib/store/save_stretches.h"

#include "lib/store/inserter.h"
#include "lib/store/stretch.h"
#include "lib/util/digits.h"
#include "lib/util/parallel.h"

enum {
    FEWEST_ITEMS_WORTH_STRETCHES = 1000,
    MOST_ITEMS_IN_STRETCH = 4096,
    ITEMS_IN_BLOCK = 4 * MOST_ITEMS_IN_STRETCH,
    WIDEST_FILLED_GAP = 32,
    LONGEST_ITEM = (ITEM_FIELDS + MAX_SLOTS * (SPREAD_FIELDS + 1) + 1) * (LONGEST_DIGITS + 1)
};

typedef struct {
    Id first_item;
    uint32_t items;
    size_t text_start;
} Stretch;

typedef struct {
    GArray *stretches;
    GString *text; /* of each in turn, with NULs between */
} Block;

typedef struct {
    const Dataset *dataset;
    Kind kind;
    bool *needs_row;
    Id next_item;
    Block spelling;
    Block storing;
    Inserter inserter;
} Writer;

bool kind_uses_stretches(const Dataset *dataset, Kind kind)
{
    /* The view of routines looks their spreads up as rows. */
    if (kind == KIND_ROUTINE && dataset->counter.peers > 1)
        return false;
    /* Such a run's spreads have unknown parts. */
    if (dataset->run->flags & RUN_STATISTICS_ONLY)
        return false;
    return kind_may_be_stretched(kind) &&
           catalog_last_item(dataset->catalog, kind) >= FEWEST_ITEMS_WORTH_STRETCHES;
}

/* ---- An item ---- */

static bool fits_stretch(const Item *item, const Tally *tally)
{
    return !item->text && !item->flags && item->key.number >= 0 && !figure_known(tally->sums[SLOT_OVERHEAD]);
}

/* Opens an array. Like the other functions that put, it gives the end of what it wrote. */
static char *put_numbers(char *at, const int64_t *numbers, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        *at++ = i == 0 ? '[' : ',';
        at = numbers[i] >= 0 ? put_digits(at, (uint64_t)numbers[i]) : stpcpy(at, STRETCH_UNKNOWN);
    }
    return at;
}

static char *put_spread(char *at, Spread spread)
{
    const StoredSquares squares = squares_to_store(spread.squares);
    const int64_t fields[SPREAD_FIELDS] = {
        [AT_SQUARES_HIGH] = squares.high, [AT_SQUARES_LOW] = squares.low, [AT_MIN] = spread.min,
        [AT_MIN_PEER] = spread.min_peer,  [AT_MAX] = spread.max,          [AT_MAX_PEER] = spread.max_peer};
    at = put_numbers(at, fields, SPREAD_FIELDS);
    *at++ = ']';
    return at;
}

static size_t fields_needed(const int64_t fields[ITEM_FIELDS])
{
    size_t count = ITEM_FIELDS;
    while (count > 1 && fields[count - 1] == usual_item_fields[count - 1])
        count--;
    return count;
}

static char *put_item(char *at, const Summary *summary, const Item *item, const Tally *tally)
{
    const ItemKey *key = &item->key;
    const int64_t fields[ITEM_FIELDS] = {[AT_ROUTINE] = key->routine,
                                         [AT_FILE] = key->file,
                                         [AT_LINE] = key->line,
                                         [AT_CALLS] = tally->sums[SLOT_CALLS],
                                         [AT_SELF] = tally->sums[SLOT_SELF],
                                         [AT_PARENT] = key->parent,
                                         [AT_TOTAL] = tally->sums[SLOT_TOTAL],
                                         [AT_NUMBER] = key->number,
                                         [AT_LABEL] = key->label,
                                         [AT_SELF_CALLS] = tally->sums[SLOT_SELF_CALLS],
                                         [AT_PEERS] = tally->peers,
                                         [AT_FIRST_ABSENT] = tally->first_absent};
    const bool has_spreads = summary_peers(summary) > 1;
    at = put_numbers(at, fields, has_spreads ? ITEM_FIELDS : fields_needed(fields));
    const Slot spreads = has_spreads ? kind_slots(summary_kind(summary)) : 0;
    for (Slot slot = 0; slot < spreads; slot++) {
        *at++ = ',';
        at =
            tally->sums[slot] > 0 ? put_spread(at, summary_spread(summary, item->id, slot)) : stpcpy(at, "0");
    }
    *at++ = ']';
    return at;
}

/* ---- A block ---- */

static Block block_create(void)
{
    return (Block){.stretches = g_array_new(FALSE, FALSE, sizeof(Stretch)), .text = g_string_new(NULL)};
}

static void block_clear(Block *block)
{
    g_array_unref(block->stretches);
    g_string_free(block->text, TRUE);
}

static void end_stretch(Block *block)
{
    string_put(block->text, "]", sizeof "]");
}

/* Makes way for the item, in the last stretch or in a new one. A rare counter would have a stretch for each
 * item, so it fills its gaps. */
static void start_item(Block *block, Id item, Id widest_gap)
{
    if (block->stretches->len > 0) {
        Stretch *last = &g_array_index(block->stretches, Stretch, block->stretches->len - 1);
        const Id gap = item - (last->first_item + last->items);
        if (gap <= widest_gap && last->items + gap < MOST_ITEMS_IN_STRETCH) {
            for (Id skipped = 0; skipped < gap; skipped++)
                string_put(block->text, ",[0]", strlen(",[0]"));
            string_put(block->text, ",", 1);
            last->items += gap + 1;
            return;
        }
        end_stretch(block);
    }
    const Stretch stretch = {.first_item = item, .items = 1, .text_start = block->text->len};
    g_array_append_val(block->stretches, stretch);
    string_put(block->text, "[", 1);
}

static void spell_item(Writer *writer, Id id)
{
    const Dataset *dataset = writer->dataset;
    const Summary *summary = dataset->summaries[writer->kind];
    const Item *item = catalog_item(dataset->catalog, writer->kind, id);
    const Tally *tally = summary_tally(summary, id);
    if (!tally || !fits_stretch(item, tally))
        writer->needs_row[id] = true;
    if (writer->needs_row[id])
        return;
    start_item(&writer->spelling, id, dataset->number > 0 ? WIDEST_FILLED_GAP : 0);
    char *room = string_extend(writer->spelling.text, LONGEST_ITEM);
    string_end_at(writer->spelling.text, put_item(room, summary, item, tally));
}

static bool has_items_left(const Writer *writer)
{
    return writer->next_item <= catalog_last_item(writer->dataset->catalog, writer->kind);
}

static void spell_block(void *context)
{
    Writer *writer = context;
    g_array_set_size(writer->spelling.stretches, 0);
    g_string_truncate(writer->spelling.text, 0);
    const Id left = catalog_last_item(writer->dataset->catalog, writer->kind) + 1 - writer->next_item;
    const Id end = writer->next_item + MIN(left, ITEMS_IN_BLOCK);
    for (Id item = writer->next_item; item < end; item++)
        spell_item(writer, item);
    end_stretch(&writer->spelling);
    writer->next_item = end;
}

static void store_block(void *context)
{
    Writer *writer = context;
    const Block *block = &writer->storing;
    for (guint i = 0; i < block->stretches->len; i++) {
        const Stretch *stretch = &g_array_index(block->stretches, Stretch, i);
        const SqlField row[] = {
            {"run", sql_integer(writer->dataset->run->id)},
            {"kind", sql_integer(stored_kind(writer->dataset, writer->kind))},
            {"first_item", sql_integer(stretch->first_item)},
            {"items", sql_text(block->text->str + stretch->text_start)},
        };
        inserter_add(&writer->inserter, row, G_N_ELEMENTS(row));
    }
    inserter_flush(&writer->inserter, NULL); /* the last flush reports a failure */
}

static void swap_blocks(Writer *writer)
{
    const Block spelt = writer->spelling;
    writer->spelling = writer->storing;
    writer->storing = spelt;
}

bool save_stretches(Store *store, const Dataset *dataset, Kind kind, bool *needs_row, GError **error)
{
    Writer writer = {.dataset = dataset,
                     .kind = kind,
                     .next_item = 1,
                     .spelling = block_create(),
                     .storing = block_create(),
                     .inserter = inserter_start(store, "stored_stretch")};
    writer.needs_row = needs_row;
    spell_block(&writer);
    swap_blocks(&writer);
    while (has_items_left(&writer)) {
        parallel_pair(store_block, spell_block, &writer);
        swap_blocks(&writer);
    }
    store_block(&writer);

    const bool saved = inserter_flush(&writer.inserter, error);
    inserter_clear(&writer.inserter);
    block_clear(&writer.spelling);
    block_clear(&writer.storing);
    return saved;
}
