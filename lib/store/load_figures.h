/* Within lib/store: reading a run's names and figures back, as a DatasetSource does. A store may be damaged,
 * so every id is checked before it indexes anything. */
#pragma once

#include "lib/store/stored_run.h"

/* Of all the run's counters. */
bool load_totals(Dataset *dataset, GError **error);
bool load_kind(Dataset *dataset, Kind kind, GError **error);
bool load_excerpt(Dataset *dataset, Kind kind, Slot slot, Excerpt *excerpt, GError **error);
bool load_packed(Dataset *dataset, int32_t rank, Kind kind, GByteArray *packed, GError **error);
