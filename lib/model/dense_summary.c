/* The statistics of all items are too large for a processor's cache, so fetching them for each peer would
 * cost more than the arithmetic. Peers therefore wait until there is a batch, which is added 64 items at a
 * time. The peers that lack an item are accounted for only at the end. */
#include "lib/model/dense_summary.h"

#include "lib/util/bits.h"

enum { BATCH_PEERS = 8 };

/* One figure of one item, over the peers that have the item. */
typedef struct {
    Spread spread;
    Figure sum;
    uint32_t known_peers;
    uint32_t unknown_peers;
} Running;

typedef struct {
    int32_t rank;
    DenseRows rows;
} WaitingPeer;

struct DenseSummary {
    Kind kind;
    WaitingPeer waiting[BATCH_PEERS];
    unsigned waiting_count;
    uint32_t peers; /* with those that wait */
    int32_t lowest_rank;
    int32_t highest_rank;

    size_t words;
    uint64_t *held_by_all;       /* a bit for each item */
    int32_t *first_absent;       /* by item */
    Running *running[MAX_SLOTS]; /* by item; NULL for a slot that the rows lack */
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
        dense_clear(&summary->waiting[i].rows);
    summary->waiting_count = 0;
}

void dense_summary_destroy(DenseSummary *summary)
{
    if (!summary)
        return;
    drop_waiting(summary);
    g_free(summary->held_by_all);
    g_free(summary->first_absent);
    for (Slot slot = 0; slot < MAX_SLOTS; slot++)
        g_free(summary->running[slot]);
    g_free(summary);
}

/* ---- Adding ---- */

static void grow(DenseSummary *summary, size_t words)
{
    const size_t old_items = ITEMS_PER_WORD * summary->words;
    const size_t items = ITEMS_PER_WORD * words;
    const bool is_first_batch = summary->peers == summary->waiting_count;
    summary->held_by_all = g_renew(uint64_t, summary->held_by_all, words);
    for (size_t word = summary->words; word < words; word++)
        summary->held_by_all[word] = is_first_batch ? UINT64_MAX : 0;
    summary->first_absent = g_renew(int32_t, summary->first_absent, items);
    for (size_t item = old_items; item < items; item++)
        summary->first_absent[item] = is_first_batch ? NO_RANK : summary->lowest_rank;
    for (Slot slot = 0; slot < MAX_SLOTS; slot++) {
        if (!summary->waiting[0].rows.figures[slot])
            continue;
        summary->running[slot] = g_renew(Running, summary->running[slot], items);
        for (size_t item = old_items; item < items; item++)
            summary->running[slot][item] = (Running){.spread = SPREAD_OF_NO_PEER};
    }
    summary->words = words;
}

/* For a figure outside the extremes so far, as an unknown one always is. Ties stay with the earlier peer. */
static __attribute__((noinline)) bool add_outlier(Running *running, Figure figure, int32_t rank)
{
    const Spread one = spread_of_peer(figure, rank);
    spread_merge(&running->spread, &one);
    if (!figure_known(figure)) {
        running->unknown_peers++;
        return true;
    }
    running->known_peers++;
    return figure_add(&running->sum, figure);
}

/* The innermost loop of an import of gmon files. Both arrays start at the word's first item. */
static __attribute__((noinline)) bool add_figures(Running *running, const Figure *figures, uint64_t present,
                                                  int32_t rank)
{
    for (unsigned bit; take_lowest_bit(&present, &bit);) {
        Running *own = &running[bit];
        const Figure figure = figures[bit];
        if (G_UNLIKELY(figure < own->spread.min || figure > own->spread.max)) {
            if (!add_outlier(own, figure, rank))
                return false;
            continue;
        }
        if (__builtin_add_overflow(own->sum, figure, &own->sum))
            return false;
        own->spread.squares += (WideFigure)(uint64_t)figure * (uint64_t)figure;
        own->known_peers++;
    }
    return true;
}

static uint64_t present_in_word(const DenseRows *rows, size_t word)
{
    return word < rows->words ? rows->present[word] : 0;
}

static void note_absences(DenseSummary *summary, size_t word, const WaitingPeer *peer)
{
    uint64_t newly_absent = summary->held_by_all[word] & ~present_in_word(&peer->rows, word);
    summary->held_by_all[word] &= ~newly_absent;
    for (unsigned bit; take_lowest_bit(&newly_absent, &bit);)
        summary->first_absent[ITEMS_PER_WORD * word + bit] = peer->rank;
}

/* Asks for one peer's figures of the word, and for an eighth of the statistics. Called for each peer of the
 * word before, it has all in the cache in time. */
static inline __attribute__((always_inline)) void prefetch_word(const DenseSummary *summary, size_t word,
                                                                unsigned position, Slot slot)
{
    enum { ITEMS_PER_PEER = ITEMS_PER_WORD / BATCH_PEERS, FIGURES_PER_CACHE_LINE = 8 };
    const DenseRows *rows = &summary->waiting[position].rows;
    if (word >= summary->words || word >= rows->words)
        return;
#pragma GCC unroll 8
    for (size_t i = 0; i < ITEMS_PER_PEER; i++) {
        __builtin_prefetch(
            &summary->running[slot][ITEMS_PER_WORD * word + (size_t)position * ITEMS_PER_PEER + i]);
        __builtin_prefetch(&rows->figures[slot][ITEMS_PER_WORD * word + FIGURES_PER_CACHE_LINE * i]);
    }
}

static bool add_word(DenseSummary *summary, size_t word)
{
    const size_t first_item = ITEMS_PER_WORD * word;
    for (unsigned i = 0; i < summary->waiting_count; i++) {
        const WaitingPeer *peer = &summary->waiting[i];
        note_absences(summary, word, peer);
        const uint64_t present = present_in_word(&peer->rows, word);
        for (Slot slot = 0; present && slot < MAX_SLOTS; slot++) {
            if (!summary->running[slot])
                continue;
            prefetch_word(summary, word + 1, i, slot);
            const Figure *figures = peer->rows.figures[slot] + first_item;
            if (!add_figures(summary->running[slot] + first_item, figures, present, peer->rank))
                return false;
        }
    }
    return true;
}

static bool add_waiting(DenseSummary *summary, GError **error)
{
    if (summary->waiting_count == 0)
        return true;
    for (unsigned i = 0; i < summary->waiting_count; i++) {
        const size_t words = dense_last_item(&summary->waiting[i].rows) / ITEMS_PER_WORD + 1;
        if (words > summary->words)
            grow(summary, words + words / 16); /* later peers bring a few more items */
    }
    for (size_t word = 0; word < summary->words; word++) {
        if (!add_word(summary, word))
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
    summary->waiting[summary->waiting_count] = (WaitingPeer){.rank = rank, .rows = *rows};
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
    Tally tally = {.sums = UNKNOWN_FIGURES, .first_absent = summary->first_absent[item]};
    for (Slot slot = 0; slot < MAX_SLOTS; slot++) {
        if (!summary->running[slot])
            continue;
        const Running *running = &summary->running[slot][item];
        tally.peers = running->known_peers + running->unknown_peers;
        if (running->known_peers > 0)
            tally.sums[slot] = running->sum;
    }
    return tally;
}

static void restore_item(const DenseSummary *summary, Id item, Summary *whole)
{
    const Tally tally = tally_of(summary, item);
    if (tally.peers == 0)
        return;
    summary_restore_tally(whole, item, &tally);
    const Spread absence = spread_of_peer(0, tally.first_absent);
    for (Slot slot = 0; slot < MAX_SLOTS; slot++) {
        if (!summary->running[slot])
            continue;
        Spread spread = summary->running[slot][item].spread;
        if (tally.first_absent != NO_RANK)
            spread_merge(&spread, &absence);
        summary_restore_spread(whole, item, slot, &spread);
    }
}

Summary *dense_summary_finish(DenseSummary *summary, GError **error)
{
    g_autoptr(Summary) whole = summary_create(summary->kind);
    summary_restore_peers(whole, summary->peers, summary->lowest_rank);
    if (summary->peers == 1) {
        restore_only_peer(&summary->waiting[0].rows, whole);
        return g_steal_pointer(&whole);
    }
    if (!add_waiting(summary, error))
        return NULL;
    const Id items = (Id)(ITEMS_PER_WORD * summary->words);
    summary_reserve(whole, items);
    for (Id item = 1; item < items; item++)
        restore_item(summary, item, whole);
    summary_settle(whole);
    return g_steal_pointer(&whole);
}
