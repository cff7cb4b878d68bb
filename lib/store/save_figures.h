/* Within lib/store: writing the items of one kind with their figures. The run has its id already. */
#pragma once

#include "lib/store/statement.h"

/* The kind's totals, items, spreads and heaviest items. Its summary must be loaded. */
bool save_summary(Store *store, Dataset *dataset, Kind kind, GError **error);

/* Every peer's packed rows, as the dataset's source gives them. */
bool save_details(Store *store, Dataset *dataset, Kind kind, GError **error);

/* One peer's. */
bool save_detail(Store *store, const Dataset *dataset, Kind kind, int32_t rank, const GByteArray *packed,
                 GError **error);
