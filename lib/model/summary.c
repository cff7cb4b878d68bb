/* Peers arrive in any order of rank, and adding one must cost its own rows, not the whole catalog. So each
 * tally remembers how many peers it has accounted for, and learns of the peers that it missed when it is next
 * seen. Those are always the latest ones, and a stack of suffix minima gives the lowest rank among them.
 *
 * With one peer a spread says nothing that the sum does not, so spreads are allocated from the second on. */
#include "lib/model/summary.h"

#include <math.h>
#include <stdlib.h>

typedef struct {
    uint32_t arrival; /* how many peers came before it */
    int32_t rank;
} Arrival;

struct Summary {
    Kind kind;
    uint32_t peers;
    int32_t lowest_rank;
    size_t capacity; /* of the arrays by item */
    Id last_item;
    Tally *tallies;             /* by item */
    Spread *spreads[MAX_SLOTS]; /* by item; NULL for a slot that the kind lacks, and until has_spreads */
    bool has_spreads;
    bool out_of_order;     /* some peer arrived after one of higher rank */
    GArray *suffix_minima; /* Arrival: each peer whose rank is below all that came after it */
};

Summary *summary_create(Kind kind)
{
    Summary *summary = g_new0(Summary, 1);
    summary->kind = kind;
    summary->lowest_rank = NO_RANK;
    summary->suffix_minima = g_array_new(FALSE, FALSE, sizeof(Arrival));
    return summary;
}

void summary_destroy(Summary *summary)
{
    if (!summary)
        return;
    g_free(summary->tallies);
    for (Slot slot = 0; slot < MAX_SLOTS; slot++)
        g_free(summary->spreads[slot]);
    g_array_unref(summary->suffix_minima);
    g_free(summary);
}

static int32_t lower_rank(int32_t a, int32_t b)
{
    if (a == NO_RANK)
        return b;
    if (b == NO_RANK)
        return a;
    return MIN(a, b);
}

/* For a peer above all so far. Small counts tie at random, so not asking about ties spares a costly branch.
 */
static inline void spread_extend(Spread *spread, Figure figure, int32_t rank)
{
    if (G_UNLIKELY(figure < spread->min)) {
        spread->min = figure;
        spread->min_peer = rank;
    }
    if (G_UNLIKELY(figure > spread->max)) {
        spread->max = figure;
        spread->max_peer = rank;
    }
}

static void start_spreads(Summary *summary)
{
    if (summary->has_spreads)
        return;
    for (Slot slot = 0; slot < MAX_SLOTS; slot++) {
        if (!kind_info(summary->kind)->slot_names[slot])
            continue;
        summary->spreads[slot] = g_new(Spread, summary->capacity + 1);
        for (Id item = 1; item <= summary->last_item; item++) {
            const Figure figure = summary->tallies[item].sums[slot];
            summary->spreads[slot][item] = spread_of_peer(figure, summary->lowest_rank);
        }
    }
    summary->has_spreads = true;
}

void summary_reserve(Summary *summary, Id last_item)
{
    if (last_item < summary->capacity)
        return;
    summary->capacity = MAX((size_t)last_item + 1, summary->capacity * 2);
    summary->tallies = g_renew(Tally, summary->tallies, summary->capacity);
    for (Slot slot = 0; slot < MAX_SLOTS; slot++) {
        if (summary->spreads[slot])
            summary->spreads[slot] = g_renew(Spread, summary->spreads[slot], summary->capacity);
    }
}

static Tally *grow_to_item(Summary *summary, Id item)
{
    summary_reserve(summary, item);
    while (summary->last_item < item) {
        summary->last_item++;
        summary->tallies[summary->last_item] = (Tally){.sums = UNKNOWN_FIGURES, .first_absent = NO_RANK};
        for (Slot slot = 0; slot < MAX_SLOTS; slot++) {
            if (summary->spreads[slot])
                summary->spreads[slot][summary->last_item] = SPREAD_OF_NO_PEER;
        }
    }
    return &summary->tallies[item];
}

static void count_absent(Summary *summary, Id item, int32_t rank)
{
    Tally *tally = &summary->tallies[item];
    if (rank == NO_RANK || (tally->first_absent != NO_RANK && tally->first_absent < rank))
        return;
    tally->first_absent = rank;
    const Spread zero = spread_of_peer(0, rank);
    for (Slot slot = 0; slot < MAX_SLOTS; slot++) {
        if (summary->spreads[slot])
            spread_merge(&summary->spreads[slot][item], &zero);
    }
}

typedef struct {
    uint32_t arrival;
    const Arrival *minima;
} ArrivalSearch;

/* Matches the first of the minima that arrived no earlier than the one sought. */
static int compare_arrival(const void *sought, const void *element)
{
    const ArrivalSearch *search = sought;
    const Arrival *minimum = element;
    if (minimum->arrival < search->arrival)
        return 1;
    return minimum > search->minima && minimum[-1].arrival >= search->arrival ? -1 : 0;
}

/* `arrival` is that of a peer, or of a block of merged ones. */
static int32_t lowest_rank_since(const Summary *summary, uint32_t arrival)
{
    if (arrival == 0)
        return summary->lowest_rank;
    const ArrivalSearch search = {.arrival = arrival,
                                  .minima = &g_array_index(summary->suffix_minima, Arrival, 0)};
    const Arrival *first =
        bsearch(&search, search.minima, summary->suffix_minima->len, sizeof(Arrival), compare_arrival);
    return first->rank;
}

/* While ranks arrive in order, the first absence is the lowest. */
static bool knows_first_absent(const Summary *summary, const Tally *tally)
{
    return tally->first_absent != NO_RANK && !summary->out_of_order;
}

/* Counts the peers that have arrived since the item was last seen as lacking it. */
static void catch_up(Summary *summary, Id item)
{
    Tally *tally = &summary->tallies[item];
    if (tally->seen_until < summary->peers && !knows_first_absent(summary, tally))
        count_absent(summary, item, lowest_rank_since(summary, tally->seen_until));
    tally->seen_until = summary->peers;
}

static bool is_below_latest_rank(const Summary *summary, int32_t rank)
{
    const GArray *minima = summary->suffix_minima;
    return minima->len > 0 && rank < g_array_index(minima, Arrival, minima->len - 1).rank;
}

static void record_arrival(Summary *summary, int32_t rank)
{
    while (is_below_latest_rank(summary, rank)) {
        g_array_set_size(summary->suffix_minima, summary->suffix_minima->len - 1);
        summary->out_of_order = true;
    }
    /* Most kinds never get an item, and one that comes later will lack all the peers so far. */
    if (summary->last_item == NO_ID)
        g_array_set_size(summary->suffix_minima, 0);
    const Arrival arrival = {.arrival = summary->peers, .rank = rank};
    g_array_append_val(summary->suffix_minima, arrival);
    summary->peers++;
    summary->lowest_rank = lower_rank(summary->lowest_rank, rank);
}

/* The innermost loop of an import. `slots` is a constant at each call, so that it compiles to straight
 * code. Gives false if a sum overflows. */
static inline __attribute__((always_inline)) bool add_rows(Summary *summary, int32_t rank, const Rows *rows,
                                                           Slot slots)
{
    const bool wins_ties = summary->out_of_order || is_below_latest_rank(summary, rank);
    bool fits = true;
    const size_t count = rows->count;
    for (size_t i = 0; i < count; i++) {
        const Row *row = &rows->rows[i];
        if (row->item > summary->last_item)
            grow_to_item(summary, row->item);
        Tally *tally = &summary->tallies[row->item];
        if (tally->seen_until < summary->peers)
            catch_up(summary, row->item);
        tally->peers++;
        tally->seen_until++;
#pragma GCC unroll 5
        for (Slot slot = 0; slot < slots; slot++) {
            fits &= figure_add(&tally->sums[slot], row->figures[slot]);
            if (!summary->spreads[slot])
                continue;
            const Spread one = spread_of_peer(row->figures[slot], rank);
            if (wins_ties) {
                spread_merge(&summary->spreads[slot][row->item], &one);
            } else {
                summary->spreads[slot][row->item].squares += one.squares;
                spread_extend(&summary->spreads[slot][row->item], one.max, rank);
            }
        }
    }
    return fits;
}

bool summary_add_peer(Summary *summary, int32_t rank, const Rows *rows, GError **error)
{
    if (summary->peers > 0)
        start_spreads(summary);
    const Slot slots = kind_slots(summary->kind);
    bool fits;
    if (slots == 1) {
        fits = add_rows(summary, rank, rows, 1);
    } else if (slots <= 3) {
        fits = add_rows(summary, rank, rows, 3);
    } else {
        fits = add_rows(summary, rank, rows, MAX_SLOTS);
    }
    record_arrival(summary, rank);
    return fits ? true : fail_overflow(error);
}

void summary_settle(Summary *summary)
{
    if (summary->peers <= 1)
        return;
    for (Id item = 1; item <= summary->last_item; item++)
        catch_up(summary, item);
}

static bool merge_item(Summary *into, Id item, const Summary *from, Id from_item)
{
    Tally *tally = grow_to_item(into, item);
    const Tally *other = &from->tallies[from_item];
    catch_up(into, item);
    tally->peers += other->peers;
    tally->seen_until += from->peers;
    tally->first_absent = lower_rank(tally->first_absent, other->first_absent);
    for (Slot slot = 0; slot < MAX_SLOTS; slot++) {
        if (!figure_add(&tally->sums[slot], other->sums[slot]))
            return false;
        if (into->spreads[slot]) {
            const Spread spread = summary_spread(from, from_item, slot);
            spread_merge(&into->spreads[slot][item], &spread);
        }
    }
    return true;
}

bool summary_merge(Summary *into, const Summary *from, const Id *item_map, GError **error)
{
    if (from->peers == 0)
        return true;
    into->out_of_order = true;
    if (into->peers + from->peers > 1)
        start_spreads(into);
    for (Id item = 1; item <= from->last_item; item++) {
        if (from->tallies[item].peers == 0)
            continue;
        if (!merge_item(into, item_map ? item_map[item] : item, from, item))
            return fail_overflow(error);
    }
    /* The other summary arrives as one block of peers, known by its lowest rank. */
    record_arrival(into, from->lowest_rank);
    into->peers += from->peers - 1;
    summary_settle(into);
    return true;
}

Kind summary_kind(const Summary *summary)
{
    return summary->kind;
}

uint32_t summary_peers(const Summary *summary)
{
    return summary->peers;
}

int32_t summary_lowest_rank(const Summary *summary)
{
    return summary->lowest_rank;
}

Id summary_last_item(const Summary *summary)
{
    return summary->last_item;
}

const Tally *summary_tally(const Summary *summary, Id item)
{
    if (item == NO_ID || item > summary->last_item || summary->tallies[item].peers == 0)
        return NULL;
    return &summary->tallies[item];
}

void summary_append_sums(const Summary *summary, Rows *rows)
{
    for (Id item = 1; item <= summary_last_item(summary); item++) {
        const Tally *tally = summary_tally(summary, item);
        if (tally)
            memcpy(rows_add(rows, item, 0), tally->sums, sizeof tally->sums);
    }
}

Spread summary_spread(const Summary *summary, Id item, Slot slot)
{
    const Tally *tally = summary_tally(summary, item);
    if (tally && summary->spreads[slot])
        return summary->spreads[slot][item];
    return spread_of_peer(tally ? tally->sums[slot] : 0, summary->lowest_rank);
}

double spread_deviation(const Spread *spread, Figure sum, uint32_t peers)
{
    if (spread->squares == SQUARES_UNKNOWN)
        return NAN;
    /* With sum = n q + r, the squared deviations add up to squares - q (sum + r) - r^2 / n. The integer part
     * is exact, so large equal figures give 0 rather than rounding noise. */
    const uint64_t whole = (uint64_t)figure_or_zero(sum);
    const uint64_t quotient = whole / peers;
    const uint64_t remainder = whole % peers;
    const WideFigure about_quotient = spread->squares - (WideFigure)quotient * (whole + remainder);
    const double excess = (double)remainder * (double)remainder / peers;
    return sqrt(fmax(0, (double)about_quotient - excess) / peers);
}

void summary_restore_peers(Summary *summary, uint32_t peers, int32_t lowest_rank)
{
    summary->peers = peers;
    summary->lowest_rank = lowest_rank;
    if (peers > 1)
        start_spreads(summary);
}

void summary_restore_tally(Summary *summary, Id item, const Tally *tally)
{
    /* Most often it is the next item, and there is no gap to fill. */
    if (item == summary->last_item + 1 && item < summary->capacity) {
        summary->last_item = item;
    } else {
        grow_to_item(summary, item);
    }
    summary->tallies[item] = *tally;
    summary->tallies[item].seen_until = summary->peers;
    for (Slot slot = 0; summary->has_spreads && slot < MAX_SLOTS; slot++) {
        if (summary->spreads[slot])
            summary->spreads[slot][item] = spread_of_peer(0, summary->lowest_rank);
    }
}

void summary_restore_spread(Summary *summary, Id item, Slot slot, const Spread *spread)
{
    if (summary_tally(summary, item) && summary->spreads[slot])
        summary->spreads[slot][item] = *spread;
}
