#include "lib/model/dense_batch.h"

#include "lib/util/bytes.h"

void dense_batch_clear(DenseBatch *batch)
{
    for (unsigned position = 0; position < batch->count; position++)
        dense_clear(&batch->rows[position]);
    batch->count = 0;
}

void dense_batch_add(DenseBatch *batch, int32_t rank, DenseRows *rows)
{
    batch->ranks[batch->count] = rank;
    batch->rows[batch->count] = *rows;
    batch->count++;
    *rows = (DenseRows){0};
}

Id dense_batch_last_item(const DenseBatch *batch)
{
    Id last = NO_ID;
    for (unsigned position = 0; position < batch->count; position++) {
        const Id own_last = dense_last_item(&batch->rows[position]);
        last = MAX(last, own_last);
    }
    return last;
}

/* Byte i of the result is bit i of `bits`. Each byte gets a copy and keeps its own bit, which the addition
 * carries to the byte's top. */
static uint64_t bits_to_bytes(uint8_t bits)
{
    const uint64_t each_byte = 0x0101010101010101;
    const uint64_t own_bits = bits * each_byte & 0x8040201008040201;
    return (own_bits + 0x7f * each_byte) >> 7 & each_byte;
}

uint64_t dense_batch_holders(const DenseBatch *batch, size_t word, BatchPeers holders[ITEMS_PER_WORD])
{
    uint64_t of_eight_items[ITEMS_PER_WORD / 8] = {0};
    uint64_t held = 0;
    for (unsigned position = 0; position < batch->count; position++) {
        const DenseRows *rows = &batch->rows[position];
        const uint64_t present = word < rows->words ? rows->present[word] : 0;
        held |= present;
        for (size_t i = 0; i < G_N_ELEMENTS(of_eight_items); i++)
            of_eight_items[i] |= bits_to_bytes((uint8_t)(present >> 8 * i)) << position;
    }
    for (size_t i = 0; i < G_N_ELEMENTS(of_eight_items); i++)
        of_eight_items[i] = GUINT64_TO_LE(of_eight_items[i]);
    memcpy(holders, of_eight_items, sizeof of_eight_items);
    return held;
}
