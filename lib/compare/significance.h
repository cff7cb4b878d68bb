/* Whether a figure differs between two sets of runs by more than its noise. docs/ci-method.md has the method.
 *
 * The logarithm of the ratio of the two means is set against four kinds of noise: the counting of samples,
 * a small drift that every run is assumed to have, the uncertainty of the machine's speed, and whatever
 * more the repeats show. The first three are scaled up if the other routines scatter more than that.
 * Only what is estimated from the runs costs degrees of freedom. */
#pragma once

#include "lib/model/figure.h"

/* The chance that a comparison of identical code finds any regression: half of the 1% that is promised, since
 * real noise has longer tails than the model. */
#define FALSE_ALARM_CHANCE 0.005

#define MEDIAN_SQUARED_SCORE 0.455 /* of a normal value */

/* How a figure was measured. An array of its values has one for each run, the base's first. */
typedef struct {
    unsigned runs[SIDE_COUNT];
    double sample_weight[SIDE_COUNT]; /* what one sample adds to the side's mean; 0 if not sampled */
    double rounding;                  /* the step in which values were printed; 0 if exact */
    double drift;                     /* the least relative standard deviation from run to run */
} NoiseModel;

/* The drift of a time, of events that were all counted, and of the calls of a threaded -pg program. */
#define TIME_DRIFT 0.03
#define EXACT_DRIFT 0.001
#define LOSSY_CALLS_DRIFT 0.2

/* How much more the other routines vary than counting and drift explain. */
typedef struct {
    double excess;  /* as a fraction of that variance */
    double freedom; /* how many routines say so */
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

static inline unsigned noise_runs(const NoiseModel *noise)
{
    return noise->runs[SIDE_BASE] + noise->runs[SIDE_NEW];
}

/* The least change in a mean that the runs can show. */
double noise_step(const NoiseModel *noise);

/* Where a side's values start in an array of all. */
unsigned side_start(const NoiseModel *noise, Side side);

double side_mean(const NoiseModel *noise, const double *values, Side side);

/* Sorts the values; the lower of the middle two. */
double median_of(double *values, unsigned count);

/* False for timers with one run a side: nothing then says how noisy they are. */
bool noise_is_known(const NoiseModel *noise);

/* The variance of log(new / base) that comes from counting samples and from rounding. */
double counting_variance(const NoiseModel *noise, double base, double new);

/* And from drift. */
double drift_variance(const NoiseModel *noise);

/* log(new / base), kept finite by adding half a sample to each. */
double log_ratio(const NoiseModel *noise, double base, double new);

/* Whether the repeats of some side differ. */
bool repeats_differ(const NoiseModel *noise, const double *values);

/* Takes the differences in speed among the runs of each side out of a figure's times, by dividing them by the
 * steady routines' times. The sides keep their means. */
void level_times(const NoiseModel *noise, const double *steady_times, double *times);

Evidence test_change(const NoiseModel *noise, const double *values, Speed speed);

/* The runs a side with which a change that has this score would be significant at `level` four times in five.
 */
unsigned runs_needed(const NoiseModel *noise, double score, double level);

/* The relative increase that would be significant at `level` four times in five. */
double detectable_change(Evidence evidence, double level);
