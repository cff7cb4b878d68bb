/* One figure of the routines that matter in some run of a history. It is filled run by run, so that its size
 * does not depend on how many light routines there are. */
#pragma once

#include "lib/compare/run_set.h"

typedef struct {
    Id item;
    double
        *values; /* by run; 0 where it is absent, and perhaps where it is very light; NAN if not recorded */
} HeavyRoutine;

typedef struct {
    const RunSet *set; /* borrowed */
    Kind kind;
    Slot slot;
    double least_share;  /* of a run; a routine counts as 0 in the runs before it first has more */
    GArray *routines;    /* HeavyRoutine */
    GHashTable *indexes; /* private: an item to its index there, plus 1 */
    double *light;       /* by run: the sum of the other routines of the program's own */
    double *sums;        /* by run: that of all routines; NAN if the figure was not recorded */
} HeavyRoutines;

HeavyRoutines *heavy_routines_create(const RunSet *set, Kind kind, Slot slot);
void heavy_routines_destroy(HeavyRoutines *heavy);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(HeavyRoutines, heavy_routines_destroy)

/* Before the run is released. */
void heavy_routines_add_run(HeavyRoutines *heavy, guint run, const Observations *observations);

static inline const HeavyRoutine *heavy_routine_at(const HeavyRoutines *heavy, guint index)
{
    return &g_array_index(heavy->routines, HeavyRoutine, index);
}
