/* Dividing a series of values into levels, each of which is flat or drifts in a straight line. */
#pragma once

#include "lib/compare/run_set.h"

/* The variance of a value x is taken to be at least step x + (drift x)^2, and more if the series shows more.
 */
typedef struct {
    double step;           /* what one sample adds to a value, or the step in which it was printed */
    double drift;          /* a relative standard deviation */
    double relative_floor; /* a step or a drift passes both floors */
    double absolute_floor;
    double chance; /* of finding any in a series that has none */
} LevelCriteria;

typedef struct {
    guint first; /* these two number the points */
    guint last;
    bool drifts;
} Level;

/* `values` is by run, and NAN where unknown. A level is made of whole points, each a RunGroup of repeats; it
 * starts and ends with one that has a value. Gives an array of Level, in order. */
GArray *find_levels(const double *values, const GArray *points, const LevelCriteria *criteria);

/* What the values are at one of the level's points: their mean, or their line if it drifts. */
double level_value_at(const Level *level, guint point, const double *values, const GArray *points);
