/* Whether a figure differs between two sets of runs by more than its noise. docs/ci.md explains the method.
 *
 * The logarithm of the ratio of the two means is set against four kinds of noise: the counting of samples,
 * a small drift that every run is assumed to have, the uncertainty of the machine's speed, and whatever
 * more the repeats show. The first three are scaled up if the other routines scatter more than that.
 * Only what is estimated from the runs costs degrees of freedom. */
#pragma once

#include "lib/model/figure.h"

/* How a figure was measured. An array of its values has one for each run, the base's first. */
typedef struct {
    unsigned runs[SIDE_COUNT];
    double quantum[SIDE_COUNT]; /* what one sample adds to the side's mean; 0 if not sampled */
    double rounding;            /* the step in which values were printed; 0 if exact */
    double drift;               /* the least relative standard deviation from run to run */
} Design;

/* The drift of a time, and of the calls of a threaded -pg program. */
#define TIME_DRIFT 0.03
#define LOSSY_CALLS_DRIFT 0.2

/* By what fraction the variance among the other routines passes that of counting and drift. */
typedef struct {
    double excess;
    double freedom;
} Scatter;

/* How much longer the new side's machine takes for the same work. */
typedef struct {
    double ratio;
    double variance; /* of its logarithm */
    Scatter scatter;
    bool assumed; /* the runs themselves say too little of it */
} Speed;

#define SAME_SPEED ((Speed){.ratio = 1})

typedef struct {
    double score;   /* in standard errors; above 0 if the new side is larger */
    double error;   /* the standard error of the logarithm of the ratio */
    double freedom; /* degrees of freedom; infinite if nothing was estimated */
    double p_value; /* one-sided, in the direction of the score */
} Evidence;

double side_mean(const Design *design, const double *values, Side side);

/* Sorts the values; the lower of the middle two. */
double median_of(double *values, unsigned count);

/* False for timers with one run a side: nothing then says how noisy they are. */
bool design_has_test(const Design *design);

/* The variance of log(new / base) that comes from counting samples and from rounding. */
double counting_variance(const Design *design, double base, double new);

/* And from drift. */
double drift_variance(const Design *design);

/* log(new / base), kept finite by adding half a sample to each. */
double log_ratio(const Design *design, double base, double new);

Evidence weigh_change(const Design *design, const double *values, Speed speed);

/* The runs a side with which a change of the same size would be significant at `level` four times in five. */
unsigned runs_needed(const Design *design, Evidence evidence, double level);

/* The relative increase that would be significant at `level` four times in five. */
double detectable_change(Evidence evidence, double level);

/* P(T > score) in Student's distribution, and its inverse for a tail below a half. */
double student_tail(double score, double freedom);
double student_score(double tail, double freedom);
