/* The pictures of a scaling study. */
#pragma once

#include "lib/compare/scaling/row_names.h"

/* For a terminal: each size's time as a bar, parted into the ideal time and the rows that lose most. */
void add_loss_bars(const Study *study, ItemLabels *labels);

/* For a page, as an array of Chart: speed-up against the ideal, and time stacked by row. */
GPtrArray *study_charts(const Study *study, ItemLabels *labels);
