/* Within lib/store: reading a run's names and figures back, as a DatasetSource does. A store may be damaged,
 * so every id is checked before it indexes anything. */
#pragma once

#include "lib/store/statement.h"

/* The state of a dataset that comes from a store. */
typedef struct {
    Store *store;
    int64_t run;
    int32_t lowest_rank;
    Id last_item[KIND_COUNT]; /* as the store states it */
    bool has_texts;           /* the dataset's catalog has them */
    bool has_routines;
    Statement select_detail; /* prepared at first use */
} StoredRun;

bool load_totals(Dataset *dataset, GError **error);
bool load_kind(Dataset *dataset, Kind kind, GError **error);
bool load_excerpt(Dataset *dataset, Kind kind, Slot slot, Excerpt *excerpt, GError **error);
bool load_packed(Dataset *dataset, int32_t rank, Kind kind, GByteArray *packed, GError **error);
