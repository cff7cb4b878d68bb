/* Statistics over peers for every item of one kind. Summaries of disjoint sets of peers merge exactly, in any
 * order. A peer that lacks an item, or one of its figures, counts as 0; ties go to the lowest peer. */
#pragma once

#include "lib/model/peer.h"

/* A source that gives only statistics over its ranks may leave out these, and the peers of the extremes.
 * A folded row of a run without peers' rows may lack the extremes too. */
#define SQUARES_UNKNOWN (~(WideFigure)0)

typedef struct {
    WideFigure squares; /* the sum of squares */
    Figure min;
    Figure max;
    int32_t min_peer; /* NO_RANK if unknown */
    int32_t max_peer;
} Spread;

#define SPREAD_UNKNOWN                    \
    ((Spread){.squares = SQUARES_UNKNOWN, \
              .min = FIGURE_UNKNOWN,      \
              .max = FIGURE_UNKNOWN,      \
              .min_peer = NO_RANK,        \
              .max_peer = NO_RANK})

/* Any peer's figure replaces both its extremes. */
#define SPREAD_OF_NO_PEER \
    ((Spread){.min = INT64_MAX, .max = FIGURE_UNKNOWN, .min_peer = NO_RANK, .max_peer = NO_RANK})

static inline Spread spread_of_peer(Figure figure, int32_t rank)
{
    const Figure value = figure_or_zero(figure);
    return (Spread){.squares = (WideFigure)(uint64_t)value * (uint64_t)value,
                    .min = value,
                    .max = value,
                    .min_peer = rank,
                    .max_peer = rank};
}

static inline void spread_merge(Spread *into, const Spread *from)
{
    into->squares += from->squares; /* cannot overflow while the checked sum does not */
    if (from->min < into->min || (from->min == into->min && from->min_peer < into->min_peer)) {
        into->min = from->min;
        into->min_peer = from->min_peer;
    }
    if (from->max > into->max || (from->max == into->max && from->max_peer < into->max_peer)) {
        into->max = from->max;
        into->max_peer = from->max_peer;
    }
}

typedef struct {
    Figure sums[MAX_SLOTS]; /* unknown if no peer knows the figure */
    uint32_t peers;         /* how many have the item; 0 means that the entry is void */
    int32_t first_absent;   /* the lowest peer that lacks it, or NO_RANK */
    uint32_t seen_until;    /* private to summary.c */
} Tally;

typedef struct Summary Summary;

Summary *summary_create(Kind kind);
void summary_destroy(Summary *summary);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Summary, summary_destroy)

/* Only saves time and memory. */
void summary_reserve(Summary *summary, Id last_item);

/* Call once for every peer, even one without rows. The rows hold each item once: see rows_fold_threads. */
bool summary_add_peer(Summary *summary, int32_t rank, const Rows *rows, GError **error);

/* Accounts for the absences of the latest peers. Call after adding peers, before reading or merging. */
void summary_settle(Summary *summary);

/* Both must be settled. `item_map` takes `from`'s item ids to `into`'s; NULL if they are the same. */
bool summary_merge(Summary *into, const Summary *from, const Id *item_map, GError **error);

Kind summary_kind(const Summary *summary);
uint32_t summary_peers(const Summary *summary);
int32_t summary_lowest_rank(const Summary *summary);
Id summary_last_item(const Summary *summary);
const Tally *summary_tally(const Summary *summary, Id item); /* NULL if no peer has the item */
/* Appends a row on thread 0 for each item, with its sums. */
void summary_append_sums(const Summary *summary, Rows *rows);

Spread summary_spread(const Summary *summary, Id item, Slot slot);

/* The population standard deviation over `peers` peers; NAN if the squares are unknown. */
double spread_deviation(const Spread *spread, Figure sum, uint32_t peers);

/* Making a summary from stored or given statistics: its peers first, then tallies and, with several peers,
 * their spreads. One with anything unknown in its spreads cannot be merged or added to. */
void summary_restore_peers(Summary *summary, uint32_t peers, int32_t lowest_rank);
void summary_restore_tally(Summary *summary, Id item, const Tally *tally);
void summary_restore_spread(Summary *summary, Id item, Slot slot, const Spread *spread);
