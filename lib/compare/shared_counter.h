/* Which counter runs are compared in. */
#pragma once

#include "lib/model/dataset.h"

/* The dataset of `run` that answers to `name`, the user's --counter. If that is NULL, the one that measures
 * what the primary counter of `newest` does. ERROR_NO_DATA if the run has none. */
Dataset *shared_counter_find(const Dataset *run, const Dataset *newest, const char *name, GError **error);

/* Whether their figures can be set against each other, once they are at one scale. */
bool counters_are_comparable(const Counter *a, const Counter *b);
