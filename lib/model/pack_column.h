/* The second layout of packed rows, for pack.c, which adds the checksum: one small figure for each item, in a
 * few bits. */
#pragma once

#include "lib/model/pack.h"

/* The first byte. In the other layout it would give the first row item 0. */
enum { COLUMN_MARK = 0 };

void column_pack(const DenseRows *dense, PackedColumn column, GByteArray *out);

/* Appends to `rows`. False if the bytes are damaged or name an item past `last_item`. */
bool column_unpack(const uint8_t *bytes, size_t size, Id last_item, Rows *rows);
