/* How fast the machine was in each run of a history: the time of the routines that stayed steady throughout.
 * Those are the ones that machine.h finds steady wherever the history is cut in two. */
#pragma once

#include "lib/compare/heavy_routines.h"

typedef struct Pace Pace;

/* Borrows the routines' self times. `points` has the RunGroups between which the history may be cut. */
Pace *pace_create(const HeavyRoutines *times, const GArray *points);
void pace_destroy(Pace *pace);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Pace, pace_destroy)

/* That time in each run, without the items (Id) of `left_out`, which may be NULL. NULL if it says too little,
 * or if `pace` is. The caller frees it. */
double *pace_times(const Pace *pace, const GArray *left_out);
