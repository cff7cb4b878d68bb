/* The table of `history`: a row for each run, or for each commit. */
#pragma once

#include "lib/compare/series.h"

/* The mean of a point's runs, and its standard error. Either may be NAN. */
typedef struct {
    guint runs; /* that have the figure, without copies */
    double mean;
    double error;
} PointMean;

/* By point. The caller frees it. */
PointMean *series_means(const Series *series);

/* `steps` has the series' Steps. */
Table *tabulate_history(const Series *series, const PointMean *means, const GArray *steps, bool by_commit);
