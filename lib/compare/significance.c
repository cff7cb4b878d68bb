#include "lib/compare/significance.h"

#include <math.h>
#include <stdlib.h>

#define FOUR_IN_FIVE 0.8416 /* the normal score that is passed one time in five */
#define NORMAL_FREEDOM 1e5  /* from here on Student's distribution is as good as normal */
#define MOST_RUNS 1e6

enum { CALM_REPEATS = 2, FRACTION_TERMS = 2000, BISECTIONS = 60 };

static double off_zero(double value)
{
    return fabs(value) < 1e-300 ? 1e-300 : value;
}

/* The regularised incomplete beta function by its continued fraction (DLMF 8.17.22), in Lentz's way.
 * It converges quickly for x < (a + 1) / (a + b + 2). */
static double beta_fraction(double x, double a, double b)
{
    double value = 1, upper = 1, lower = 0;
    for (int term = 1; term < FRACTION_TERMS; term++) {
        const double m = floor(term / 2.0);
        const double numerator = term % 2 ? -(a + m) * (a + b + m) * x / ((a + 2 * m) * (a + 2 * m + 1))
                                          : m * (b - m) * x / ((a + 2 * m - 1) * (a + 2 * m));
        lower = 1 / off_zero(1 + numerator * lower);
        upper = off_zero(1 + numerator / upper);
        value *= upper * lower;
        if (fabs(upper * lower - 1) < 1e-13)
            break;
    }
    return exp(lgamma(a + b) - lgamma(a) - lgamma(b) + a * log(x) + b * log1p(-x)) / (a * value);
}

double student_tail(double score, double freedom)
{
    if (freedom >= NORMAL_FREEDOM)
        return erfc(score / M_SQRT2) / 2;
    const double x = freedom / (freedom + score * score), a = freedom / 2, b = 0.5;
    const double both = x < (a + 1) / (a + b + 2) ? beta_fraction(x, a, b) : 1 - beta_fraction(1 - x, b, a);
    return score >= 0 ? both / 2 : 1 - both / 2;
}

double student_score(double tail, double freedom)
{
    double low = 0, high = 1e6;
    for (int i = 0; i < BISECTIONS; i++)
        *(student_tail((low + high) / 2, freedom) > tail ? &low : &high) = (low + high) / 2;
    return high;
}

static const double *side_values(const Design *design, const double *values, Side side)
{
    return side == SIDE_BASE ? values : values + design->runs[SIDE_BASE];
}

double side_mean(const Design *design, const double *values, Side side)
{
    double sum = 0;
    for (unsigned run = 0; run < design->runs[side]; run++)
        sum += side_values(design, values, side)[run];
    return sum / design->runs[side];
}

static int compare_doubles(const void *left, const void *right)
{
    const double a = *(const double *)left, b = *(const double *)right;
    return (a > b) - (a < b);
}

double median_of(double *values, unsigned count)
{
    qsort(values, count, sizeof *values, compare_doubles);
    return values[(count - 1) / 2];
}

static bool is_sampled(const Design *design)
{
    return design->quantum[SIDE_BASE] > 0 && design->quantum[SIDE_NEW] > 0;
}

static unsigned repeats(const Design *design)
{
    return design->runs[SIDE_BASE] + design->runs[SIDE_NEW] - 2;
}

bool design_has_test(const Design *design)
{
    return design->quantum[SIDE_BASE] > 0 || design->quantum[SIDE_NEW] > 0 || repeats(design) > 0;
}

static double half_step(const Design *design)
{
    return fmax(fmax(design->quantum[SIDE_BASE], design->quantum[SIDE_NEW]), fmax(design->rounding, 1e-3)) /
           2;
}

double counting_variance(const Design *design, double base, double new)
{
    const double half = half_step(design), larger = fmax(base, new) + half;
    return design->quantum[SIDE_BASE] / (base + half) + design->quantum[SIDE_NEW] / (new + half) +
           design->rounding * design->rounding / (6 * larger * larger);
}

double log_ratio(const Design *design, double base, double new)
{
    return log((new + half_step(design)) / (base + half_step(design)));
}

/* The likelihood-ratio statistic for two counts of samples, given their sum, with a correction for
 * continuity. Unlike a normal approximation it holds for a handful of samples and for unequal sides. */
static double count_deviance(const Design *design, double base, double new, double speed)
{
    const double base_count = base / design->quantum[SIDE_BASE], new_count = new / design->quantum[SIDE_NEW];
    const double odds = speed * design->quantum[SIDE_BASE] / design->quantum[SIDE_NEW];
    const double sum = base_count + new_count, expected = sum * odds / (1 + odds);
    const double excess = fabs(new_count - expected) - 0.5;
    if (excess <= 0)
        return 0;
    const double seen = expected + copysign(excess, new_count - expected);
    return fmax(0, 2 * (seen * log(seen / expected) + (sum - seen) * log((sum - seen) / (sum - expected))));
}

/* The squared relative deviation of a run from its side's mean, pooled over both sides. */
static double relative_variance(const Design *design, const double *values)
{
    double squares = 0;
    for (Side side = 0; side < SIDE_COUNT; side++) {
        const double mean = side_mean(design, values, side);
        for (unsigned run = 0; run < design->runs[side] && mean > 0; run++) {
            const double deviation = side_values(design, values, side)[run] / mean - 1;
            squares += deviation * deviation;
        }
    }
    return repeats(design) ? squares / repeats(design) : 0;
}

static double inverse_runs(const Design *design)
{
    return 1.0 / design->runs[SIDE_BASE] + 1.0 / design->runs[SIDE_NEW];
}

double drift_variance(const Design *design)
{
    return design->drift * design->drift * inverse_runs(design);
}

Evidence weigh_change(const Design *design, const double *values, Speed speed)
{
    const double base = side_mean(design, values, SIDE_BASE), new = side_mean(design, values, SIDE_NEW);
    const double change = log_ratio(design, base * speed.ratio, new);
    const double scatter = 1 + speed.scatter.excess;
    const double counting = scatter * counting_variance(design, base, new);
    const double drift = scatter * drift_variance(design);
    const double machine = speed.variance * (speed.assumed ? 1 : scatter);
    const double explained = counting + drift + (speed.assumed ? 0 : machine);
    /* Where counting is the main noise, its law is worth a few repeats that show no more. */
    const double freedom =
        fmax(1, repeats(design)) + (is_sampled(design) && counting > drift ? CALM_REPEATS : 0);
    const double measured = fmax(0, relative_variance(design, values) * inverse_runs(design) - explained) *
                            repeats(design) / freedom;
    const double other = drift + machine + measured, variance = counting + other;

    Evidence evidence = {.score = change / sqrt(variance), .error = sqrt(variance), .freedom = INFINITY};
    if (is_sampled(design)) {
        const double deviance = count_deviance(design, base, new, speed.ratio) / scatter;
        evidence.score = deviance > 0 ? change / sqrt(change * change / deviance + other) : 0;
    }
    /* Welch and Satterthwaite */
    const double scattered = explained * speed.scatter.excess / scatter;
    if (measured > 0 || scattered > 0) {
        evidence.freedom =
            variance * variance /
            (measured * measured / freedom + scattered * scattered / fmax(1, speed.scatter.freedom));
    }
    evidence.p_value = student_tail(fabs(evidence.score), evidence.freedom);
    return evidence;
}

unsigned runs_needed(const Design *design, Evidence evidence, double level)
{
    const double factor = (student_score(level, INFINITY) + FOUR_IN_FIVE) / evidence.score;
    const double runs = 2 / inverse_runs(design);
    /* With few repeats it may be degrees of freedom that are short, and not the score. */
    return (unsigned)fmin(MOST_RUNS, ceil(fmax(runs * factor * factor, runs + (repeats(design) ? 2 : 1))));
}

double detectable_change(Evidence evidence, double level)
{
    return expm1((student_score(level, evidence.freedom) + FOUR_IN_FIVE) * evidence.error);
}
