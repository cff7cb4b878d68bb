/* One thread's rows of one kind as arrays by item. Where a peer has a good part of all items, as each gmon
 * file of a run does, these are a fraction of the size of Rows, and need no sorting or combining. */
#pragma once

#include "lib/model/figure.h"
#include "lib/model/kind.h"
#include "lib/model/routine.h"

#include <glib.h>

enum { ITEMS_PER_WORD = 64 };

/* Start it as {0}. */
typedef struct {
    uint64_t *present; /* a bit for each item that has a row */
    size_t words;      /* of `present` */
    /* By item, and set only where it has a row. NULL for a slot that no row knows. */
    Figure *figures[MAX_SLOTS];
} DenseRows;

void dense_clear(DenseRows *dense);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(DenseRows, dense_clear)

/* One slot of the rows, small enough for a loop to keep in registers. It lasts until they are next reserved.
 */
typedef struct {
    uint64_t *present;
    Figure *figures;
} DenseColumn;

/* Makes room for the slot's figures, and for items up to `last_item`. */
DenseColumn dense_reserve(DenseRows *dense, Slot slot, Id last_item);

static inline DenseColumn dense_column(const DenseRows *dense, Slot slot)
{
    return (DenseColumn){.present = dense->present, .figures = dense->figures[slot]};
}

static inline bool dense_has(const DenseRows *dense, Id item)
{
    return dense->present[item / ITEMS_PER_WORD] >> item % ITEMS_PER_WORD & 1;
}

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
    column.present[item / ITEMS_PER_WORD] |= (uint64_t)1 << item % ITEMS_PER_WORD;
    column.figures[item] = figure;
}

/* Of a known figure. False if the sum overflows. */
static inline bool dense_column_add(DenseColumn column, Id item, Figure figure)
{
    /* Without a row the figure was never set. It is masked off, since a branch could not be predicted. */
    const Figure mask = -(Figure)(column.present[item / ITEMS_PER_WORD] >> item % ITEMS_PER_WORD & 1);
    Figure sum = 0;
    const bool overflows = __builtin_add_overflow(column.figures[item] & mask, figure, &sum);
    dense_column_set(column, item, sum);
    return !overflows;
}

size_t dense_count(const DenseRows *dense);
Id dense_last_item(const DenseRows *dense); /* NO_ID if there are no rows */

/* A place in a walk over the items that have rows. */
typedef struct {
    const uint64_t *next_word;
    const uint64_t *end;
    uint64_t bits_left; /* of the word before the next */
    Id next_word_item;  /* the item of that next word's lowest bit */
} DenseWalk;

static inline DenseWalk dense_walk(const DenseRows *dense)
{
    if (dense->words == 0)
        return (DenseWalk){0};
    return (DenseWalk){.next_word = dense->present, .end = dense->present + dense->words};
}

/* Gives items by rising id, and false after the last. */
static inline bool dense_next(DenseWalk *walk, Id *item)
{
    while (G_UNLIKELY(walk->bits_left == 0)) {
        if (walk->next_word == walk->end)
            return false;
        walk->bits_left = *walk->next_word++;
        walk->next_word_item += ITEMS_PER_WORD;
    }
    *item = walk->next_word_item - ITEMS_PER_WORD + (Id)__builtin_ctzll(walk->bits_left);
    walk->bits_left &= walk->bits_left - 1; /* clears the lowest */
    return true;
}
