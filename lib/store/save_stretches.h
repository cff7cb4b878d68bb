/* Within lib/store: writing items as stretches (stretch.h). */
#pragma once

#include "lib/store/statement.h"

bool kind_uses_stretches(const Dataset *dataset, Kind kind);

/* Writes the kind's items with their spreads, except those that `needs_row` marks, by item, and those that a
 * stretch has no room for, which it marks too. */
bool save_stretches(Store *store, const Dataset *dataset, Kind kind, bool *needs_row, GError **error);
