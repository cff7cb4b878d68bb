/* Within lib/store: the bulk of a large run's items, which as a row each would take most of an import. A
 * stretch is consecutive items as a JSON array, which the views unfold. docs/store.md gives the layout, which
 * is a stored format. */
#pragma once

#include "lib/model/summary.h"

/* The numbers of an item, in their stored order. Its spreads follow by slot, each an array or 0. */
enum {
    AT_ROUTINE,
    AT_FILE,
    AT_LINE,
    AT_CALLS,
    AT_SELF,
    AT_PARENT,
    AT_TOTAL,
    AT_NUMBER,
    AT_LABEL,
    AT_SELF_CALLS,
    AT_PEERS,
    AT_FIRST_ABSENT,
    ITEM_FIELDS
};

/* Those of a spread. */
enum { AT_SQUARES_HIGH, AT_SQUARES_LOW, AT_MIN, AT_MIN_PEER, AT_MAX, AT_MAX_PEER, SPREAD_FIELDS };

/* An item may end early, and then has these. */
static const int64_t usual_item_fields[ITEM_FIELDS] = {[AT_CALLS] = FIGURE_UNKNOWN,
                                                       [AT_SELF] = FIGURE_UNKNOWN,
                                                       [AT_TOTAL] = FIGURE_UNKNOWN,
                                                       [AT_SELF_CALLS] = FIGURE_UNKNOWN,
                                                       [AT_PEERS] = 1,
                                                       [AT_FIRST_ABSENT] = NO_RANK};

#define STRETCH_UNKNOWN "-1" /* a figure or a rank; no other number is negative */

static inline bool kind_may_be_stretched(Kind kind)
{
    return kind == KIND_ROUTINE || kind == KIND_ARC || kind == KIND_LINE || kind == KIND_LINE_COUNT ||
           kind == KIND_ADDRESS;
}
