/* Figures that their source has already reduced over its ranks. The reader gives one peer that holds the sums
 * of all ranks, from which routines and arcs are derived as usual, and beside it the extremes that the source
 * states. The run then has summaries and no peers: see RUN_STATISTICS_ONLY.
 *
 * Sums add and subtract, and extremes do not. So a derived figure has extremes only where it is the very
 * figure that the source gave. They are over the ranks that have the item, as every such source counts. */
#pragma once

#include "lib/model/summary.h"

enum { REDUCED_SLOTS = SLOT_CALLS + 1 };

typedef struct {
    Kind kind; /* KIND_PATH, KIND_ROUTINE or KIND_PROCESS */
    Id item;
    uint32_t ranks; /* how many have the item; at least 1 */
    Figure sums[REDUCED_SLOTS];
    Spread spreads[REDUCED_SLOTS];
} ReducedRow;

/* With every figure unknown. */
ReducedRow reduced_row(Kind kind, Id item, uint32_t ranks);

/* Sets the squares from the population variance of the `ranks` figures that add up to `sum`. */
void spread_set_variance(Spread *spread, Figure sum, uint32_t ranks, double variance);

/* Adds the sums to the peer's rows, and keeps the rest for summary_of_reduced. */
void peer_add_reduced(Peer *peer, const ReducedRow *row);

/* Of a completed peer that holds the sums of `ranks` ranks. */
Summary *summary_of_reduced(const Peer *peer, Kind kind, uint32_t ranks);
