/* One figure in every run of a set: the whole run's time, or a measure added up over some routines. */
#pragma once

#include "lib/compare/measure.h"
#include "lib/compare/pace.h"

typedef struct {
    const RunSet *set; /* borrowed */
    Measure measure;
    const char *estimate_remark; /* NULL if the values were measured */
    GArray *points;              /* RunGroup: each run alone, or the runs of each commit */
    GArray *items;               /* Id: those that are added up, rising */
    double *values;              /* by run; NAN where it was not recorded */
    bool *is_absent;             /* by run: it has none of the items, so its value is 0 */
    double *whole_times;         /* by run; 0 where the run has none */
    HeavyRoutines *each;         /* the figure of each routine; NULL unless it was asked for */
    HeavyRoutines *self_times;   /* these two are NULL unless the figure follows the machine's speed */
    Pace *pace;
} Series;

typedef struct {
    Measure measure;
    const char *routine; /* a name or symbol; NULL for all that the filters keep */
    bool by_commit;      /* the runs of one commit, which is their label, follow one another in the set */
    bool keeps_each;
    bool keeps_light; /* `each` has every routine, and so is exact, at 8 bytes a routine and run */
} SeriesRequest;

/* Releases each run before it reads the next, so that memory does not grow with their number. */
Series *series_create(RunSet *set, const SeriesRequest *request, GError **error);
void series_destroy(Series *series);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Series, series_destroy)

/* Self time, or the nearest that the newest run has; for the whole run, its time. */
Measure series_default_measure(const RunSet *set, bool of_whole_run);

static inline RunGroup series_point(const Series *series, guint point)
{
    return g_array_index(series->points, RunGroup, point);
}

/* The first run of a point. */
static inline const LabelledRun *series_run_at(const Series *series, guint point)
{
    return run_set_at(series->set, series_point(series, point).first);
}
