/* Finding where a series of values moves to a new level. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* A step passes both floors and, unless the drift is 0, a test against the noise. */
typedef struct {
    double sample_weight; /* what one sample adds to a value; 0 if not sampled */
    double rounding;      /* the step in which values were printed; 0 if exact */
    double drift;         /* the least relative standard deviation from run to run; 0 for exact counts */
    double relative_floor;
    double absolute_floor;
} StepCriteria;

/* Sets starts_level[i] for each value that starts a new level, and leaves the others alone. */
void find_steps(const double *values, guint count, const StepCriteria *criteria, bool *starts_level);
