#include "lib/model/dense.h"

#include "lib/util/bits.h"

#include <string.h>

void dense_clear(DenseRows *dense)
{
    g_free(dense->present);
    for (Slot slot = 0; slot < MAX_SLOTS; slot++)
        g_free(dense->figures[slot]);
    *dense = (DenseRows){0};
}

static void grow(DenseRows *dense, size_t words)
{
    dense->present = g_renew(uint64_t, dense->present, words);
    memset(dense->present + dense->words, 0, (words - dense->words) * sizeof(uint64_t));
    dense->words = words;
    for (Slot slot = 0; slot < MAX_SLOTS; slot++) {
        if (dense->figures[slot])
            dense->figures[slot] = g_renew(Figure, dense->figures[slot], ITEMS_PER_WORD * words);
    }
}

DenseColumn dense_reserve(DenseRows *dense, Slot slot, Id last_item)
{
    const size_t words = (size_t)last_item / ITEMS_PER_WORD + 1;
    if (words > dense->words)
        grow(dense, words + words / 64); /* a few more items may follow */
    if (!dense->figures[slot])
        dense->figures[slot] = g_new(Figure, ITEMS_PER_WORD * dense->words);
    return dense_column(dense, slot);
}

size_t dense_count(const DenseRows *dense)
{
    size_t count = 0;
    for (size_t word = 0; word < dense->words; word++)
        count += (size_t)__builtin_popcountll(dense->present[word]);
    return count;
}

Id dense_last_item(const DenseRows *dense)
{
    for (size_t word = dense->words; word > 0; word--) {
        const uint64_t bits = dense->present[word - 1];
        if (bits)
            return (Id)(ITEMS_PER_WORD * (word - 1) + highest_bit(bits));
    }
    return NO_ID;
}
