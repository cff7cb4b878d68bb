/* One thread's rows of one kind as arrays by item. Where a peer has a good part of all items, as each gmon
 * file of a run does, these are a fraction of the size of Rows, and need no sorting or combining. */
#pragma once

#include "lib/model/figure.h"
#include "lib/model/kind.h"
#include "lib/model/routine.h"
#include "lib/util/bits.h"

#include <glib.h>

/* Loops take items by the block, as the bits of one word. */
enum { BLOCK_ITEMS = 64 };

/* Start it as {0}. */
typedef struct {
    size_t room;                /* the length of the arrays, in whole blocks */
    bool *present;              /* whether the item has a row */
    Figure *figures[MAX_SLOTS]; /* set only where it has. NULL for a slot that no row knows */
} DenseRows;

void dense_clear(DenseRows *dense);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(DenseRows, dense_clear)

/* One slot of the rows, small enough for a loop to keep in registers. It lasts until they are next reserved.
 */
typedef struct {
    bool *present;
    Figure *figures;
} DenseColumn;

/* Makes room for the slot's figures, and for items up to `last_item`. */
DenseColumn dense_reserve(DenseRows *dense, Slot slot, Id last_item);

/* Leaves the figures of the slots that the rows lack as they are. */
static inline void dense_copy_figures(const DenseRows *dense, Id item, Figure figures[MAX_SLOTS])
{
    for (Slot slot = 0; slot < MAX_SLOTS; slot++) {
        if (dense->figures[slot])
            figures[slot] = dense->figures[slot][item];
    }
}

/* These give the item a row if it has none. There must be room for it. */
static inline void dense_column_set(DenseColumn column, Id item, Figure figure)
{
    column.present[item] = true;
    column.figures[item] = figure;
}

/* Of a known figure. False if the sum overflows. */
static inline bool dense_column_add(DenseColumn column, Id item, Figure figure)
{
    /* Without a row the figure was never set. It is masked off, since a branch could not be predicted. */
    const Figure before = column.figures[item] & -(Figure)column.present[item];
    column.present[item] = true;
    return !__builtin_add_overflow(before, figure, &column.figures[item]);
}

size_t dense_count(const DenseRows *dense);
Id dense_last_item(const DenseRows *dense); /* NO_ID if there are no rows */

/* A bit for each item that has a row, in the block that starts at `first`. */
static inline uint64_t dense_block(const DenseRows *dense, size_t first)
{
    return first < dense->room ? bits_of_bytes((const uint8_t *)dense->present + first) : 0;
}

/* A place in a walk over the items that have rows. */
typedef struct {
    const DenseRows *dense;
    size_t next_block;  /* its first item */
    uint64_t bits_left; /* of the block before that */
} DenseWalk;

static inline DenseWalk dense_walk(const DenseRows *dense)
{
    return (DenseWalk){.dense = dense};
}

/* Gives items by rising id, and false after the last. */
static inline bool dense_next(DenseWalk *walk, Id *item)
{
    unsigned bit = 0;
    while (G_UNLIKELY(!take_lowest_bit(&walk->bits_left, &bit))) {
        if (walk->next_block >= walk->dense->room)
            return false;
        walk->bits_left = dense_block(walk->dense, walk->next_block);
        walk->next_block += BLOCK_ITEMS;
    }
    *item = (Id)(walk->next_block - BLOCK_ITEMS + bit);
    return true;
}
