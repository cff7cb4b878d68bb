/* Within the catalog: finding the items of one kind by their keys. */
#pragma once

#include "lib/model/catalog.h"

typedef struct ItemIndex ItemIndex;

ItemIndex *item_index_create(Kind kind);
void item_index_destroy(ItemIndex *index);

/* The item is borrowed, and must never move. */
void item_index_add(ItemIndex *index, const Item *item);

Id item_index_find(const ItemIndex *index, const ItemKey *key); /* NO_ID if there is none */
