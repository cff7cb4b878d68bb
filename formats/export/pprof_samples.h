/* pprof wants a stack and a line for each sample, and a run has costs by stack and costs by line. */
#pragma once

#include "formats/export/layers.h"

#define SHARED_LINES_REMARK                                                                             \
    "Sums by line and by call path are as profkit reports them. Which paths a line's cost falls on is " \
    "estimated."

/* Adds each layer's self costs, keyed by `parent` (a frame of the first picture), `file` and `line`. The last
 * two are 0 for what has no line. They add up exactly to both the frames and the lines. */
void add_pprof_samples(const GArray *layers, CostTable *samples);
