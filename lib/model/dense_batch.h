/* The dense rows of a few peers, to be summarised together. The statistics of all items are too large for a
 * processor's cache, so fetching them for each peer would cost more than the arithmetic. */
#pragma once

#include "lib/model/dense.h"

enum { BATCH_PEERS = 8 };

/* Start it as {0}. */
typedef struct {
    unsigned count;
    int32_t ranks[BATCH_PEERS];
    DenseRows rows[BATCH_PEERS];
} DenseBatch;

void dense_batch_clear(DenseBatch *batch);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(DenseBatch, dense_batch_clear)

/* Takes the rows over, and leaves them empty. The batch must not be full. */
void dense_batch_add(DenseBatch *batch, int32_t rank, DenseRows *rows);

Id dense_batch_last_item(const DenseBatch *batch);

/* Some of a batch's peers: bit p stands for the one at position p. */
typedef uint8_t BatchPeers;
G_STATIC_ASSERT(BATCH_PEERS <= CHAR_BIT * sizeof(BatchPeers));

/* Without a popcount instruction, the compiler's builtin is a call. */
static inline unsigned batch_peers_count(BatchPeers peers)
{
    static const uint8_t bits_set[16] = {0, 1, 1, 2, 1, 2, 2, 3, 1, 2, 2, 3, 2, 3, 3, 4};
    return (unsigned)bits_set[peers % 16] + bits_set[peers / 16];
}

/* Sets which peers have each item of one word of the rows' `present`. Gives the bits of those that any has.
 */
uint64_t dense_batch_holders(const DenseBatch *batch, size_t word, BatchPeers holders[ITEMS_PER_WORD]);
