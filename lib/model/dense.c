#include "lib/model/dense.h"

#include <string.h>

void dense_clear(DenseRows *dense)
{
    g_free(dense->present);
    for (Slot slot = 0; slot < MAX_SLOTS; slot++)
        g_free(dense->figures[slot]);
    *dense = (DenseRows){0};
}

static void grow(DenseRows *dense, size_t items)
{
    const size_t room = (items + BLOCK_ITEMS - 1) / BLOCK_ITEMS * BLOCK_ITEMS;
    dense->present = g_renew(bool, dense->present, room);
    memset(dense->present + dense->room, 0, (room - dense->room) * sizeof(bool));
    for (Slot slot = 0; slot < MAX_SLOTS; slot++) {
        if (dense->figures[slot])
            dense->figures[slot] = g_renew(Figure, dense->figures[slot], room);
    }
    dense->room = room;
}

DenseColumn dense_reserve(DenseRows *dense, Slot slot, Id last_item)
{
    if (last_item >= dense->room)
        grow(dense, (size_t)last_item + 1 + last_item / 16); /* a few more items may follow */
    if (!dense->figures[slot])
        dense->figures[slot] = g_new(Figure, dense->room);
    return (DenseColumn){.present = dense->present, .figures = dense->figures[slot]};
}

size_t dense_count(const DenseRows *dense)
{
    size_t count = 0;
    for (size_t first = 0; first < dense->room; first += BLOCK_ITEMS)
        count += sum_of_bytes((const uint8_t *)dense->present + first);
    return count;
}

Id dense_last_item(const DenseRows *dense)
{
    const bool *last = dense->room > 0 ? memrchr(dense->present, true, dense->room) : NULL;
    return last ? (Id)(last - dense->present) : NO_ID;
}
