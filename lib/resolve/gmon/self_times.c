#include "lib/resolve/gmon/self_times.h"

#include <string.h>

void self_times_clear(SelfTimes *self)
{
    g_free(self->times);
    g_free(self->touched);
    *self = (SelfTimes){0};
}

void self_times_make_room(SelfTimes *self, Id item)
{
    const size_t words = 2 * ((size_t)item / ITEMS_PER_WORD + 1);
    const size_t added = words - self->words;
    self->times = g_renew(Figure, self->times, ITEMS_PER_WORD * words);
    self->touched = g_renew(uint64_t, self->touched, words);
    memset(&self->times[ITEMS_PER_WORD * self->words], 0, ITEMS_PER_WORD * added * sizeof *self->times);
    memset(&self->touched[self->words], 0, added * sizeof *self->touched);
    self->words = words;
}

void self_times_move_to_rows(SelfTimes *self, Rows *rows)
{
    size_t count = rows->count;
    for (size_t word = 0; word < self->words; word++)
        count += (size_t)__builtin_popcountll(self->touched[word]);
    rows_reserve(rows, count);
    for (size_t word = 0; word < self->words; word++) {
        uint64_t bits = self->touched[word];
        while (bits) {
            const Id item = (Id)(ITEMS_PER_WORD * word + (size_t)__builtin_ctzll(bits));
            rows_add(rows, item, 0)[SLOT_SELF] = self->times[item];
            self->times[item] = 0;
            bits &= bits - 1; /* clears the lowest */
        }
        self->touched[word] = 0;
    }
}
