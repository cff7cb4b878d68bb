/* The statistics of all items are too large for a processor's cache, so fetching them for each peer would
 * cost more than the arithmetic. Peers therefore wait until there is a batch, which is added a block of items
 * at a time. A crowded block is added by item, with the 0 of each peer that lacks it; any other by peer,
 * without. Those 0s are accounted for at the end, and it does no harm that some have been already. */
#include "lib/model/dense_summary.h"

enum { BATCH_PEERS = 8 };

/* One figure of one item, over the peers so far. A Spread and a sum, in three quarters of their bytes. */
typedef struct {
    WideFigure squares;
    Figure sum;
    Figure min;
    Figure max;
    int32_t min_peer;
    int32_t max_peer;
} Running;

/* One slot's arrays by item. */
typedef struct {
    Running *running;
    uint32_t *unknown_peers; /* those that have the item, and do not know this figure */
} RunningColumn;

struct DenseSummary {
    Kind kind;
    uint32_t peers; /* with those that wait */
    int32_t lowest_rank;
    int32_t highest_rank;

    unsigned waiting_count;
    DenseRows waiting[BATCH_PEERS];
    int32_t waiting_ranks[BATCH_PEERS];

    size_t room;                      /* of the arrays by item */
    uint32_t *holders;                /* by item: how many peers have it */
    int32_t *first_absent;            /* by item */
    uint64_t *held_by_all;            /* by block: a bit for each item */
    RunningColumn columns[MAX_SLOTS]; /* empty for a slot that the rows lack */
};

DenseSummary *dense_summary_create(Kind kind)
{
    DenseSummary *summary = g_new(DenseSummary, 1);
    *summary = (DenseSummary){.kind = kind, .lowest_rank = NO_RANK, .highest_rank = NO_RANK};
    return summary;
}

static void drop_waiting(DenseSummary *summary)
{
    for (unsigned i = 0; i < summary->waiting_count; i++)
        dense_clear(&summary->waiting[i]);
    summary->waiting_count = 0;
}

void dense_summary_destroy(DenseSummary *summary)
{
    if (!summary)
        return;
    drop_waiting(summary);
    g_free(summary->holders);
    g_free(summary->first_absent);
    g_free(summary->held_by_all);
    for (Slot slot = 0; slot < MAX_SLOTS; slot++) {
        g_free(summary->columns[slot].running);
        g_free(summary->columns[slot].unknown_peers);
    }
    g_free(summary);
}

static void grow_column(RunningColumn *column, size_t old_room, size_t room)
{
    column->running = g_renew(Running, column->running, room);
    column->unknown_peers = g_renew(uint32_t, column->unknown_peers, room);
    for (size_t item = old_room; item < room; item++) {
        /* Any figure replaces both extremes. */
        column->running[item] = (Running){.min = INT64_MAX, .max = FIGURE_UNKNOWN};
        column->unknown_peers[item] = 0;
    }
}

static void grow(DenseSummary *summary, size_t room)
{
    const bool is_first_batch = summary->peers == summary->waiting_count;
    summary->holders = g_renew(uint32_t, summary->holders, room);
    summary->first_absent = g_renew(int32_t, summary->first_absent, room);
    summary->held_by_all = g_renew(uint64_t, summary->held_by_all, room / BLOCK_ITEMS);
    for (size_t item = summary->room; item < room; item++) {
        summary->holders[item] = 0;
        summary->first_absent[item] = is_first_batch ? NO_RANK : summary->lowest_rank;
        summary->held_by_all[item / BLOCK_ITEMS] = is_first_batch ? UINT64_MAX : 0;
    }
    for (Slot slot = 0; slot < MAX_SLOTS; slot++) {
        if (summary->waiting[0].figures[slot])
            grow_column(&summary->columns[slot], summary->room, room);
    }
    summary->room = room;
}

/* ---- Which peers have an item ---- */

static void note_absences(DenseSummary *summary, size_t first)
{
    uint64_t *held_by_all = &summary->held_by_all[first / BLOCK_ITEMS];
    for (unsigned peer = 0; *held_by_all && peer < summary->waiting_count; peer++) {
        uint64_t newly_absent = *held_by_all & ~dense_block(&summary->waiting[peer], first);
        *held_by_all &= ~newly_absent;
        for (unsigned bit; take_lowest_bit(&newly_absent, &bit);)
            summary->first_absent[first + bit] = summary->waiting_ranks[peer];
    }
}

/* Gives the number of the batch's rows in the block. Its loops compile to vector code. */
static unsigned count_holders(DenseSummary *summary, size_t first)
{
    uint8_t in_batch[BLOCK_ITEMS] = {0};
    for (unsigned peer = 0; peer < summary->waiting_count; peer++) {
        if (first >= summary->waiting[peer].room)
            continue;
        const uint8_t *present = (const uint8_t *)summary->waiting[peer].present + first;
        for (size_t i = 0; i < BLOCK_ITEMS; i++)
            in_batch[i] += present[i];
    }
    uint32_t *holders = summary->holders + first;
    unsigned rows = 0;
    for (size_t i = 0; i < BLOCK_ITEMS; i++) {
        holders[i] += in_batch[i];
        rows += in_batch[i];
    }
    return rows;
}

/* ---- Adding figures. These functions give false if a sum overflows. ---- */

static inline WideFigure square(Figure figure)
{
    return (WideFigure)(uint64_t)figure * (uint64_t)figure;
}

/* Serves every case. Ties stay with the earlier peer. */
static __attribute__((noinline)) bool add_any_figure(const RunningColumn *column, size_t item, Figure figure,
                                                     int32_t rank)
{
    Running *running = &column->running[item];
    const Figure value = figure_or_zero(figure);
    if (!figure_known(figure))
        column->unknown_peers[item]++;
    if (value < running->min) {
        running->min = value;
        running->min_peer = rank;
    }
    if (value > running->max) {
        running->max = value;
        running->max_peer = rank;
    }
    running->squares += square(value);
    return figure_add(&running->sum, value);
}

static __attribute__((noinline)) bool add_block_of_peer(const DenseSummary *summary, Slot slot, size_t first,
                                                        unsigned peer, uint64_t present)
{
    const RunningColumn *column = &summary->columns[slot];
    Running *block = column->running + first;
    const Figure *figures = summary->waiting[peer].figures[slot] + first;
    for (unsigned bit; take_lowest_bit(&present, &bit);) {
        Running *running = &block[bit];
        const Figure figure = figures[bit];
        if (G_UNLIKELY(figure < running->min || figure > running->max)) {
            if (!add_any_figure(column, first + bit, figure, summary->waiting_ranks[peer]))
                return false;
            continue;
        }
        if (__builtin_add_overflow(running->sum, figure, &running->sum))
            return false;
        running->squares += square(figure);
    }
    return true;
}

/* Its few rows are far from any cache, so all are asked for before the first is added. */
static bool add_block_by_peer(const DenseSummary *summary, Slot slot, size_t first)
{
    uint64_t present[BATCH_PEERS];
    for (unsigned peer = 0; peer < summary->waiting_count; peer++) {
        present[peer] = dense_block(&summary->waiting[peer], first);
        uint64_t left = present[peer];
        for (unsigned bit; take_lowest_bit(&left, &bit);) {
            __builtin_prefetch(&summary->waiting[peer].figures[slot][first + bit]);
            __builtin_prefetch(&summary->columns[slot].running[first + bit].min);
        }
    }
    for (unsigned peer = 0; peer < summary->waiting_count; peer++) {
        if (present[peer] && !add_block_of_peer(summary, slot, first, peer, present[peer]))
            return false;
    }
    return true;
}

static __attribute__((noinline)) bool add_item_of_batch(const DenseSummary *summary, Slot slot, size_t item)
{
    for (unsigned peer = 0; peer < BATCH_PEERS; peer++) {
        const Figure figure = summary->waiting[peer].figures[slot][item];
        if (!add_any_figure(&summary->columns[slot], item, figure, summary->waiting_ranks[peer]))
            return false;
    }
    return true;
}

/* Nearly always, all of an item's figures lie between its extremes so far. One comparison tells, since a
 * figure below the least wraps around. */
static inline bool are_usual(const Running *running, const Figure *const figures[BATCH_PEERS], size_t item)
{
    const uint64_t least = (uint64_t)running->min;
    const uint64_t range = (uint64_t)running->max - least;
#pragma GCC unroll 8
    for (unsigned peer = 0; peer < BATCH_PEERS; peer++) {
        if ((uint64_t)figures[peer][item] - least > range)
            return false;
    }
    return (uint64_t)running->max <= INT64_MAX / BATCH_PEERS; /* known, and their sum fits */
}

/* The innermost loop of an import of gmon files. */
static __attribute__((noinline)) bool add_block_by_item(const DenseSummary *summary, Slot slot, size_t first)
{
    const Figure *figures[BATCH_PEERS];
    for (unsigned peer = 0; peer < BATCH_PEERS; peer++)
        figures[peer] = summary->waiting[peer].figures[slot];
    Running *running = summary->columns[slot].running + first;
    for (size_t item = first; item < first + BLOCK_ITEMS; item++, running++) {
        /* Over a block, this asks for all of the next. */
        __builtin_prefetch(running + BLOCK_ITEMS);
        __builtin_prefetch(figures[item % BATCH_PEERS] + item + BLOCK_ITEMS);
        if (G_UNLIKELY(!are_usual(running, figures, item))) {
            if (!add_item_of_batch(summary, slot, item))
                return false;
            continue;
        }
        Figure sum = 0;
        WideFigure squares = 0;
#pragma GCC unroll 8
        for (unsigned peer = 0; peer < BATCH_PEERS; peer++) {
            sum += figures[peer][item];
            squares += square(figures[peer][item]);
        }
        if (__builtin_add_overflow(running->sum, sum, &running->sum))
            return false;
        running->squares += squares;
    }
    return true;
}

static void give_absent_items_zero(DenseRows *rows, size_t first)
{
    uint64_t absent = ~dense_block(rows, first);
    for (unsigned bit; take_lowest_bit(&absent, &bit);) {
        for (Slot slot = 0; slot < MAX_SLOTS; slot++) {
            if (rows->figures[slot])
                rows->figures[slot][first + bit] = 0;
        }
    }
}

/* `least_room` is the end of the items that every peer of a full batch has figures for. */
static bool add_block(DenseSummary *summary, size_t first, size_t least_room)
{
    enum { FEWEST_ROWS_OF_CROWDED_BLOCK = BATCH_PEERS * BLOCK_ITEMS / 2 };
    note_absences(summary, first);
    const unsigned rows = count_holders(summary, first);
    const bool is_crowded = rows >= FEWEST_ROWS_OF_CROWDED_BLOCK && first < least_room;
    for (unsigned peer = 0; is_crowded && peer < BATCH_PEERS; peer++)
        give_absent_items_zero(&summary->waiting[peer], first);
    for (Slot slot = 0; rows > 0 && slot < MAX_SLOTS; slot++) {
        if (!summary->columns[slot].running)
            continue;
        const bool fits =
            is_crowded ? add_block_by_item(summary, slot, first) : add_block_by_peer(summary, slot, first);
        if (!fits)
            return false;
    }
    return true;
}

static bool add_waiting(DenseSummary *summary, GError **error)
{
    size_t least_room = SIZE_MAX;
    size_t most_room = 0;
    for (unsigned peer = 0; peer < BATCH_PEERS; peer++) {
        least_room = MIN(least_room, summary->waiting[peer].room);
        most_room = MAX(most_room, summary->waiting[peer].room);
    }
    if (most_room > summary->room)
        grow(summary, most_room);
    for (size_t first = 0; first < summary->room; first += BLOCK_ITEMS) {
        if (!add_block(summary, first, least_room))
            return fail_overflow(error);
    }
    drop_waiting(summary);
    return true;
}

bool dense_summary_add(DenseSummary *summary, int32_t rank, DenseRows *rows, GError **error)
{
    g_assert(rank > summary->highest_rank);
    summary->highest_rank = rank;
    if (summary->peers == 0)
        summary->lowest_rank = rank;
    summary->peers++;
    summary->waiting[summary->waiting_count] = *rows;
    summary->waiting_ranks[summary->waiting_count] = rank;
    summary->waiting_count++;
    *rows = (DenseRows){0};
    return summary->waiting_count == BATCH_PEERS ? add_waiting(summary, error) : true;
}

/* ---- Finishing ---- */

static void restore_only_peer(const DenseRows *rows, Summary *whole)
{
    summary_reserve(whole, dense_last_item(rows));
    DenseWalk walk = dense_walk(rows);
    for (Id item; dense_next(&walk, &item);) {
        Tally tally = {.sums = UNKNOWN_FIGURES, .peers = 1, .first_absent = NO_RANK};
        dense_copy_figures(rows, item, tally.sums);
        summary_restore_tally(whole, item, &tally);
    }
}

static Tally tally_of(const DenseSummary *summary, Id item)
{
    Tally tally = {.sums = UNKNOWN_FIGURES,
                   .peers = summary->holders[item],
                   .first_absent = summary->first_absent[item]};
    for (Slot slot = 0; slot < MAX_SLOTS; slot++) {
        const RunningColumn *column = &summary->columns[slot];
        if (column->running && column->unknown_peers[item] < tally.peers)
            tally.sums[slot] = column->running[item].sum;
    }
    return tally;
}

static Spread spread_of(const Running *running, int32_t first_absent)
{
    Spread spread = {.squares = running->squares,
                     .min = running->min,
                     .max = running->max,
                     .min_peer = running->min_peer,
                     .max_peer = running->max_peer};
    if (first_absent != NO_RANK) {
        const Spread absence = spread_of_peer(0, first_absent);
        spread_merge(&spread, &absence);
    }
    return spread;
}

static void restore_item(const DenseSummary *summary, Id item, Summary *whole)
{
    const Tally tally = tally_of(summary, item);
    if (tally.peers == 0)
        return;
    summary_restore_tally(whole, item, &tally);
    for (Slot slot = 0; slot < MAX_SLOTS; slot++) {
        if (!summary->columns[slot].running)
            continue;
        const Spread spread = spread_of(&summary->columns[slot].running[item], tally.first_absent);
        summary_restore_spread(whole, item, slot, &spread);
    }
}

Summary *dense_summary_finish(DenseSummary *summary, GError **error)
{
    g_autoptr(Summary) whole = summary_create(summary->kind);
    summary_restore_peers(whole, summary->peers, summary->lowest_rank);
    if (summary->peers == 1) {
        restore_only_peer(&summary->waiting[0], whole);
        return g_steal_pointer(&whole);
    }
    if (!add_waiting(summary, error))
        return NULL;
    const Id items = (Id)summary->room;
    summary_reserve(whole, items);
    for (Id item = 1; item < items; item++)
        restore_item(summary, item, whole);
    summary_settle(whole);
    return g_steal_pointer(&whole);
}
