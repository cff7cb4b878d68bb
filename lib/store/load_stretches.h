/* Within lib/store: reading items from stretches (stretch.h). */
#pragma once

#include "lib/store/statement.h"

/* The statement for load_next_stretches. */
Statement select_stretches(Store *store);

/* For the primary counter: restores the stretches that carry on from the catalog's last item, for as long as
 * there is one. */
void load_next_stretches(Statement *select, const Dataset *dataset, Summary *summary);

/* For another counter, once the catalog has the items: restores the figures in all its stretches. */
bool load_stretched_figures(const Dataset *dataset, Summary *summary, GError **error);
