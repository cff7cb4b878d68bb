/* Within lib/store: the bulk of a large run's line counts, which as one row each would take most of an
 * import. A stretch is consecutive items of one file and routine, as a JSON object from line to count. */
#pragma once

#include "lib/store/statement.h"

/* Writes the stretches, and gives by item id whether one holds it; NULL on failure. The caller frees it.
 * Items with text, flags or blocks are left for stored_item, as are the heaviest. */
bool *save_stretches(Store *store, const Dataset *dataset, GError **error);

Statement select_stretches(Store *store);

/* Restores the stretches that carry on from the catalog's last item, for as long as there is one. */
void load_next_stretches(Statement *select, int64_t run, Catalog *catalog, Summary *summary);
