#include "lib/compare/significance.h"

#include "lib/compare/student.h"
#include "lib/model/catalog.h"

#include <math.h>
#include <stdlib.h>

#define SCORE_FOR_POWER 0.8416 /* the normal score that is not reached four times in five */
#define MOST_RUNS_NEEDED 1e6
#define LEAST_STEP 1e-3 /* of values that are neither sampled nor rounded */

/* Where counting is the main noise, its law is worth so many repeats that show no more. */
enum { IMAGINED_REPEATS = 2 };

unsigned side_start(const NoiseModel *noise, Side side)
{
    return side == SIDE_BASE ? 0 : noise->runs[SIDE_BASE];
}

double side_mean(const NoiseModel *noise, const double *values, Side side)
{
    const double *side_values = values + side_start(noise, side);
    double sum = 0;
    for (unsigned run = 0; run < noise->runs[side]; run++)
        sum += side_values[run];
    return sum / noise->runs[side];
}

static int compare_doubles(const void *left, const void *right)
{
    return COMPARE(*(const double *)left, *(const double *)right);
}

double median_of(double *values, unsigned count)
{
    qsort(values, count, sizeof *values, compare_doubles);
    return values[(count - 1) / 2];
}

static bool both_sides_are_sampled(const NoiseModel *noise)
{
    return noise->sample_weight[SIDE_BASE] > 0 && noise->sample_weight[SIDE_NEW] > 0;
}

/* The runs beyond the first of each side. */
static unsigned repeats(const NoiseModel *noise)
{
    return noise_runs(noise) - SIDE_COUNT;
}

bool noise_is_known(const NoiseModel *noise)
{
    return noise->sample_weight[SIDE_BASE] > 0 || noise->sample_weight[SIDE_NEW] > 0 || repeats(noise) > 0;
}

double noise_step(const NoiseModel *noise)
{
    const double sample = fmax(noise->sample_weight[SIDE_BASE], noise->sample_weight[SIDE_NEW]);
    return fmax(sample, fmax(noise->rounding, LEAST_STEP));
}

double counting_variance(const NoiseModel *noise, double base, double new)
{
    const double half = noise_step(noise) / 2;
    const double of_base = noise->sample_weight[SIDE_BASE] / (base + half);
    const double of_new = noise->sample_weight[SIDE_NEW] / (new + half);
    /* Each side's error of rounding is uniform, with a variance of a twelfth of the step's square. */
    const double larger = fmax(base, new) + half;
    const double of_rounding = noise->rounding * noise->rounding / (6 * larger * larger);
    return of_base + of_new + of_rounding;
}

/* Turns the variance of one run into that of the difference of the sides' means. */
static double inverse_runs(const NoiseModel *noise)
{
    return 1.0 / noise->runs[SIDE_BASE] + 1.0 / noise->runs[SIDE_NEW];
}

double drift_variance(const NoiseModel *noise)
{
    return noise->drift * noise->drift * inverse_runs(noise);
}

double log_ratio(const NoiseModel *noise, double base, double new)
{
    const double half = noise_step(noise) / 2;
    return log((new + half) / (base + half));
}

/* The likelihood-ratio statistic for two counts of samples, given their sum, with a correction for
 * continuity. Unlike a normal approximation it holds for a handful of samples and for unequal sides. */
static double count_deviance(const NoiseModel *noise, double base, double new, double speed_ratio)
{
    const double base_count = base / noise->sample_weight[SIDE_BASE];
    const double new_count = new / noise->sample_weight[SIDE_NEW];
    const double sum = base_count + new_count;
    const double odds_of_new = speed_ratio * noise->sample_weight[SIDE_BASE] / noise->sample_weight[SIDE_NEW];
    const double expected = sum * odds_of_new / (1 + odds_of_new);

    const double excess = fabs(new_count - expected) - 0.5;
    if (excess <= 0)
        return 0;
    const double corrected = expected + copysign(excess, new_count - expected);
    const double new_term = corrected * log(corrected / expected);
    const double base_term = (sum - corrected) * log((sum - corrected) / (sum - expected));
    return fmax(0, 2 * (new_term + base_term));
}

/* The squared relative deviation of a run from its side's mean, pooled over both sides. */
static double relative_variance(const NoiseModel *noise, const double *values)
{
    if (repeats(noise) == 0)
        return 0;
    double squares = 0;
    for (Side side = 0; side < SIDE_COUNT; side++) {
        const double *side_values = values + side_start(noise, side);
        const double mean = side_mean(noise, values, side);
        if (!(mean > 0))
            continue;
        for (unsigned run = 0; run < noise->runs[side]; run++) {
            const double deviation = side_values[run] / mean - 1;
            squares += deviation * deviation;
        }
    }
    return squares / repeats(noise);
}

bool repeats_differ(const NoiseModel *noise, const double *values)
{
    for (unsigned run = 1; run < noise_runs(noise); run++) {
        if (run != side_start(noise, SIDE_NEW) && values[run] != values[run - 1])
            return true;
    }
    return false;
}

void level_times(const NoiseModel *noise, const double *steady_times, double *times)
{
    for (unsigned run = 0; run < noise_runs(noise); run++) {
        if (!(steady_times[run] > 0))
            return;
    }
    for (Side side = 0; side < SIDE_COUNT; side++) {
        const unsigned first = side_start(noise, side);
        const unsigned end = first + noise->runs[side];
        const double mean = side_mean(noise, times, side);
        if (mean == 0)
            continue;
        for (unsigned run = first; run < end; run++)
            times[run] /= steady_times[run];
        const double scale = mean / side_mean(noise, times, side);
        for (unsigned run = first; run < end; run++)
            times[run] *= scale;
    }
}

/* The parts of the variance of a change. The first three are scaled by the other routines' scatter. */
typedef struct {
    double counting;
    double drift;
    double machine;
    double spread;         /* whatever more the repeats show */
    double spread_freedom; /* the degrees of freedom of that estimate */
    double from_scatter;   /* how much of the first three the scaling has added */
} Variances;

static Variances estimate_variances(const NoiseModel *noise, const double *values, Speed speed)
{
    const double base = side_mean(noise, values, SIDE_BASE);
    const double new = side_mean(noise, values, SIDE_NEW);
    const double scale = 1 + speed.scatter.excess;
    Variances parts = {.counting = scale * counting_variance(noise, base, new),
                       .drift = scale * drift_variance(noise),
                       .machine = speed.assumed ? speed.variance : speed.variance * scale,
                       .spread_freedom = fmax(1, repeats(noise))};
    if (both_sides_are_sampled(noise) && parts.counting > parts.drift)
        parts.spread_freedom += IMAGINED_REPEATS;

    /* Doubt about an assumed speed does not show among the repeats. */
    const double explained = parts.counting + parts.drift + (speed.assumed ? 0 : parts.machine);
    const double observed = relative_variance(noise, values) * inverse_runs(noise);
    parts.spread = fmax(0, observed - explained) * repeats(noise) / parts.spread_freedom;
    parts.from_scatter = explained * speed.scatter.excess / scale;
    return parts;
}

/* By the formula of Welch and Satterthwaite. */
static double degrees_of_freedom(const Variances *parts, double variance, Scatter scatter)
{
    const bool any_estimated = parts->spread > 0 || parts->from_scatter > 0;
    if (!any_estimated)
        return INFINITY;
    const double of_spread = parts->spread * parts->spread / parts->spread_freedom;
    const double of_scatter = parts->from_scatter * parts->from_scatter / fmax(1, scatter.freedom);
    return variance * variance / (of_spread + of_scatter);
}

Evidence test_change(const NoiseModel *noise, const double *values, Speed speed)
{
    const double base = side_mean(noise, values, SIDE_BASE);
    const double new = side_mean(noise, values, SIDE_NEW);
    const double change = log_ratio(noise, base * speed.ratio, new);
    const Variances parts = estimate_variances(noise, values, speed);
    const double besides_counting = parts.drift + parts.machine + parts.spread;
    const double variance = parts.counting + besides_counting;

    Evidence evidence = {.error = sqrt(variance),
                         .freedom = degrees_of_freedom(&parts, variance, speed.scatter)};
    if (both_sides_are_sampled(noise)) {
        /* Counting gets the variance under which it alone would give the score that the deviance does. */
        const double deviance = count_deviance(noise, base, new, speed.ratio) / (1 + speed.scatter.excess);
        if (deviance > 0)
            evidence.score = change / sqrt(change * change / deviance + besides_counting);
    } else {
        evidence.score = change / evidence.error;
    }
    evidence.p_value = student_tail(fabs(evidence.score), evidence.freedom);
    return evidence;
}

unsigned runs_needed(const NoiseModel *noise, double score, double level)
{
    const double runs_now = 2 / inverse_runs(noise);
    const double shortfall = (student_score(level, INFINITY) + SCORE_FOR_POWER) / score;
    const double for_score = runs_now * shortfall * shortfall;
    /* With few repeats it may be degrees of freedom that are short, and not the score. */
    const double for_freedom = runs_now + (repeats(noise) > 0 ? 2 : 1);
    return (unsigned)fmin(MOST_RUNS_NEEDED, ceil(fmax(for_score, for_freedom)));
}

double detectable_change(Evidence evidence, double level)
{
    return expm1((student_score(level, evidence.freedom) + SCORE_FOR_POWER) * evidence.error);
}
