/* Within lib/store: the bulk of a large one-peer run's arcs, lines, line counts and addresses, which as a row
 * each would take most of an import. A stretch is consecutive items as a JSON array, which the views unfold.
 * Each item is [routine, file, line, f2, f0, parent, f1, number, label]: 0 for no id, -1 for an unknown
 * figure, and without the trailing fields that are one of those. */
#pragma once

#include "lib/store/statement.h"

/* Writes the kind's stretches, and gives by item id whether one holds it; NULL on failure. The caller frees
 * it. Items with text or flags are left for stored_item, as are those in stored_heaviest, which must be
 * written. */
bool *save_stretches(Store *store, const Dataset *dataset, Kind kind, GError **error);

Statement select_stretches(Store *store);

/* Restores the stretches that carry on from the catalog's last item, for as long as there is one. */
void load_next_stretches(Statement *select, int64_t run, Catalog *catalog, Summary *summary);
