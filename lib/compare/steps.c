/* Binary segmentation: a stretch is split where two levels fit it best, the split is tested, and both halves
 * are split in turn. Each level is known by its mean alone, lest a second step within it pass for noise. */
#include "lib/compare/steps.h"

#include "lib/compare/significance.h"
#include "lib/compare/student.h"

#include <math.h>

#define NORMAL_QUARTILE 0.6745 /* the median distance of a normal value from its mean, in deviations */

enum { FEWEST_VALUES_FOR_SPREAD = 4 };

typedef struct {
    guint first;
    guint end;
} Stretch;

typedef struct {
    const double *values;
    guint count;
    const StepCriteria *criteria;
    NoiseModel noise; /* of one value against one other */
    double spread;    /* the relative standard deviation that neighbours show */
} StepSearch;

static guint stretch_length(Stretch stretch)
{
    return stretch.end - stretch.first;
}

static double stretch_mean(const double *values, Stretch stretch)
{
    long double sum = 0;
    for (guint i = stretch.first; i < stretch.end; i++)
        sum += values[i];
    return (double)(sum / stretch_length(stretch));
}

/* Sets *best to where two levels fit the stretch best. False if it is level. */
static bool find_best_split(const double *values, Stretch stretch, guint *best)
{
    const double mean = stretch_mean(values, stretch);
    double deviations = 0; /* the sum before the split */
    double best_gain = 0;
    for (guint split = stretch.first + 1; split < stretch.end; split++) {
        deviations += values[split - 1] - mean;
        const double gain = deviations * deviations / (split - stretch.first) / (stretch.end - split);
        if (gain > best_gain) {
            best_gain = gain;
            *best = split;
        }
    }
    return best_gain > 0;
}

/* From the median change between neighbours, which a few steps leave alone. */
static double spread_of_neighbours(const double *values, guint count, const NoiseModel *noise)
{
    if (count < FEWEST_VALUES_FOR_SPREAD)
        return 0;
    g_autofree double *changes = g_new(double, count - 1);
    for (guint i = 1; i < count; i++)
        changes[i - 1] = fabs(log_ratio(noise, values[i - 1], values[i]));
    return median_of(changes, count - 1) / (NORMAL_QUARTILE * M_SQRT2);
}

/* `inverse_runs` is the sum of the reciprocals of the two levels' lengths. */
static bool is_significant(const StepSearch *search, double before, double after, double inverse_runs)
{
    const NoiseModel *noise = &search->noise;
    const double middle = (before + after) / 2;
    const double known = counting_variance(noise, middle, middle) / 2 + noise->drift * noise->drift;
    const double variance = fmax(known, search->spread * search->spread);

    /* Only the variance beyond what is known is estimated, and a median uses about a third of the values. */
    double freedom = INFINITY;
    if (variance > known)
        freedom = search->count / 3.0 * pow(variance / (variance - known), 2);

    const double score = fabs(log_ratio(noise, before, after)) / sqrt(variance * inverse_runs);
    const guint possible_steps = search->count - 1;
    return 2 * student_tail(score, freedom) < FALSE_ALARM_CHANCE / possible_steps;
}

static bool is_step(const StepSearch *search, Stretch earlier, Stretch later)
{
    const StepCriteria *criteria = search->criteria;
    const double before = stretch_mean(search->values, earlier);
    const double after = stretch_mean(search->values, later);
    const double change = fabs(after - before);
    if (change <= criteria->absolute_floor || change <= fmin(before, after) * criteria->relative_floor)
        return false;
    if (criteria->drift == 0)
        return true;
    return is_significant(search, before, after, 1.0 / stretch_length(earlier) + 1.0 / stretch_length(later));
}

void find_steps(const double *values, guint count, const StepCriteria *criteria, bool *starts_level)
{
    if (count == 0)
        return;
    const NoiseModel noise = {.runs = {1, 1},
                              .sample_weight = {criteria->sample_weight, criteria->sample_weight},
                              .rounding = criteria->rounding,
                              .drift = criteria->drift};
    const StepSearch search = {.values = values,
                               .count = count,
                               .criteria = criteria,
                               .noise = noise,
                               .spread = spread_of_neighbours(values, count, &noise)};

    g_autoptr(GArray) stretches = g_array_new(FALSE, FALSE, sizeof(Stretch));
    const Stretch whole = {.first = 0, .end = count};
    g_array_append_val(stretches, whole);
    for (guint next = 0; next < stretches->len; next++) {
        const Stretch stretch = g_array_index(stretches, Stretch, next);
        guint split = 0;
        if (!find_best_split(values, stretch, &split))
            continue;
        const Stretch earlier = {.first = stretch.first, .end = split};
        const Stretch later = {.first = split, .end = stretch.end};
        if (is_step(&search, earlier, later))
            starts_level[split] = true;
        g_array_append_val(stretches, earlier);
        g_array_append_val(stretches, later);
    }
}
