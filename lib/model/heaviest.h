/* The order of every ranking, and the first few items in it. */
#pragma once

#include "lib/model/summary.h"

/* By a figure, then by calls, both falling, then by name. */
int compare_by_weight(const Catalog *catalog, Kind kind, Slot slot, Id a, const Figure *a_figures, Id b,
                      const Figure *b_figures);

/* The ids of the `count` heaviest items, in that order. */
GArray *summary_heaviest(const Summary *summary, const Catalog *catalog, Kind kind, Slot slot, guint count);
