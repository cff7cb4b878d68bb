/* One file's self times, by item id. Adding here and listing once is faster than merging rows. */
#pragma once

#include "lib/model/peer.h"

enum { ITEMS_PER_WORD = 64 };

/* Start it as {0}. */
typedef struct {
    Figure *times;
    uint64_t *touched; /* a bit for each item */
    size_t words;      /* of `touched` */
} SelfTimes;

void self_times_clear(SelfTimes *self);
void self_times_make_room(SelfTimes *self, Id item);

static inline void self_times_add(SelfTimes *self, Id item, Figure time)
{
    if (item / ITEMS_PER_WORD >= self->words)
        self_times_make_room(self, item);
    self->times[item] += time;
    self->touched[item / ITEMS_PER_WORD] |= (uint64_t)1 << (item % ITEMS_PER_WORD);
}

/* Appends a row for each item that has time, by rising id, and starts afresh. */
void self_times_move_to_rows(SelfTimes *self, Rows *rows);
