/* One figure in every run of a set: the whole run's time, or a measure added up over some routines. */
#pragma once

#include "lib/compare/measure.h"

typedef struct {
    const RunSet *set; /* borrowed */
    Measure measure;
    const char *estimate_remark; /* NULL if the values were measured */
    double *values;              /* by run; NAN where the run lacks the figure */
    double *whole_times;         /* by run; 0 where the run has none */
} Series;

/* Adds up the routines that the filters keep and, unless `routine` is NULL, that have this name or symbol.
 * Releases each run before it reads the next, so that memory does not grow with their number. */
Series *series_create(RunSet *set, Measure measure, const char *routine, GError **error);
void series_destroy(Series *series);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Series, series_destroy)
