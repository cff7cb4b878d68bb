/* A peer's rows of one kind as bytes. docs/store.md gives the layout, which is a stored format. */
#pragma once

#include "lib/model/peer.h"

/* Appends the combined rows to `out`, writing each item as item_map[item] if a map is given. */
void rows_pack(const Rows *rows, const Id *item_map, GByteArray *out);

enum { ALL_SLOTS = (1 << MAX_SLOTS) - 1 };

/* The same with only the figures that have their bit in `slots`. */
void rows_pack_slots(const Rows *rows, const Id *item_map, unsigned slots, GByteArray *out);

typedef struct {
    Slot slot;
    uint32_t unit; /* most figures are small multiples of it */
} PackedColumn;

/* The same with one figure, in a fraction of the bytes. The rows are on thread 0, and all know that figure.
 */
void rows_pack_column(const Rows *rows, const Id *item_map, PackedColumn column, GByteArray *out);
void dense_pack_column(const DenseRows *dense, PackedColumn column, GByteArray *out);

/* Replaces the contents of `rows`. False if the bytes are damaged or name an item past `last_item`. */
bool rows_unpack(const uint8_t *bytes, size_t size, Id last_item, Rows *rows);
