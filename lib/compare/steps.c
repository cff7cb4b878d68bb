#include "lib/compare/steps.h"

#include "lib/compare/levels.h"
#include "lib/compare/significance.h"

#include <math.h>

/* Half that of `check`, so that a step of about that size is not missed by a hair. */
#define TIME_FLOOR 0.05
#define COUNT_DRIFT 1e-12 /* of exact counts: next to none */
#define LEAST_STEP 1e-12  /* of values that are neither sampled nor rounded */
#define MACHINE_PART 0.7  /* of a step, as logarithms */

enum { NEAR_POINTS = 2 };

double step_adjusted_change(const Step *step)
{
    return percent_change(step->base * step->speed_ratio, step->new);
}

bool step_is_of_machine(const Step *step)
{
    return log(step->speed_ratio) / log(step->new / step->base) > MACHINE_PART;
}

const char *step_kind(const Step *step)
{
    if (step_is_drift(step))
        return "drift";
    if (step->base == 0)
        return "appears";
    return step->new == 0 ? "vanishes" : "step";
}

bool steps_hold_one_near(const GArray *steps, const Step *step)
{
    for (guint i = 0; i < steps->len; i++) {
        const Step *other = &g_array_index(steps, Step, i);
        if (other->point <= step->last_point + NEAR_POINTS && step->point <= other->last_point + NEAR_POINTS)
            return true;
    }
    return false;
}

static bool is_copy(const RunSet *set, const double *values, const double *whole_times, guint run)
{
    const char *commit = run_set_at(set, run)->label;
    for (guint earlier = run;
         commit && earlier-- > 0 && g_strcmp0(run_set_at(set, earlier)->label, commit) == 0;) {
        if (values[earlier] == values[run] && whole_times[earlier] == whole_times[run])
            return true;
    }
    return false;
}

double *values_without_copies(const RunSet *set, const double *values, const double *whole_times)
{
    double *kept = g_new(double, run_set_count(set));
    for (guint run = 0; run < run_set_count(set); run++)
        kept[run] = is_copy(set, values, whole_times, run) ? NAN : values[run];
    return kept;
}

static double mean_of_known(const double *values, guint count)
{
    double sum = 0;
    guint known = 0;
    for (guint i = 0; i < count; i++) {
        if (!isnan(values[i])) {
            sum += values[i];
            known++;
        }
    }
    return sum / known;
}

static double heaviest_sample(const RunSet *set)
{
    double weight = 0;
    for (guint run = 0; run < run_set_count(set); run++)
        weight = fmax(weight, run_set_sample_weight(set, (RunGroup){.first = run, .count = 1}, false));
    return weight;
}

static LevelCriteria criteria_for(const StepSearch *search)
{
    const RunSet *set = search->set;
    LevelCriteria criteria = {
        .step = LEAST_STEP, .absolute_floor = search->absolute_floor, .chance = search->chance};
    if (measure_is_count(search->measure)) {
        criteria.drift = measure_is_exact(set, search->measure) ? COUNT_DRIFT : LOSSY_CALLS_DRIFT;
    } else {
        criteria.drift = run_set_drift(set);
        criteria.relative_floor = run_set_counts_instructions(set) ? INSTRUCTIONS_FLOOR : TIME_FLOOR;
    }
    if (measure_is_time(search->measure)) {
        criteria.step = fmax(LEAST_STEP, heaviest_sample(set));
        criteria.absolute_floor = fmax(criteria.absolute_floor, run_set_rounding(set));
    }
    if (search->settings->given[SETTING_MAX_REGRESSION])
        criteria.relative_floor = (double)search->settings->max_regression;
    return criteria;
}

/* `steady_times` may be NULL. */
static Step make_step(const StepSearch *search, const double *steady_times, const Level *before,
                      const Level *after)
{
    const bool is_drift = before == after;
    const guint from = is_drift ? before->first : before->last;
    const guint to = is_drift ? after->last : after->first;
    Step step = {.point = after->first,
                 .last_point = to,
                 .base = level_value_at(before, from, search->values, search->points),
                 .new = level_value_at(after, to, search->values, search->points),
                 .speed_ratio = NAN};
    if (steady_times) {
        step.speed_ratio = level_value_at(after, to, steady_times, search->points) /
                           level_value_at(before, from, steady_times, search->points);
    }
    return step;
}

/* The steps that `tested` shows, with the figures as they were measured. */
static GArray *steps_in(const StepSearch *search, const double *tested, const LevelCriteria *criteria,
                        const double *steady_times)
{
    g_autoptr(GArray) levels = find_levels(tested, search->points, criteria);
    GArray *steps = g_array_new(FALSE, FALSE, sizeof(Step));
    for (guint i = 0; i < levels->len; i++) {
        const Level *level = &g_array_index(levels, Level, i);
        if (i > 0) {
            const Step step = make_step(search, steady_times, level - 1, level);
            g_array_append_val(steps, step);
        }
        if (level->drifts) {
            const Step drift = make_step(search, steady_times, level, level);
            g_array_append_val(steps, drift);
        }
    }
    return steps;
}

/* With the machine's speed taken out of the values. Of the whole run, only what the steady routines leave of
 * it can then change. */
static GArray *find_own_steps(const StepSearch *search, const double *values, const double *steady_times)
{
    const guint runs = run_set_count(search->set);
    const double usual_steady_time = mean_of_known(steady_times, runs);
    LevelCriteria criteria = criteria_for(search);
    criteria.drift = sqrt(criteria.drift * criteria.drift + criteria.step / usual_steady_time);
    const bool of_whole_run = search->measure == MEASURE_RUN;
    if (of_whole_run) {
        criteria.absolute_floor =
            fmax(criteria.absolute_floor, criteria.relative_floor * mean_of_known(values, runs));
        criteria.relative_floor = 0;
    }

    g_autofree double *levelled = g_new(double, runs);
    for (guint run = 0; run < runs; run++) {
        const double value = of_whole_run ? fdim(values[run], steady_times[run]) : values[run];
        levelled[run] = value * usual_steady_time / steady_times[run];
    }
    return steps_in(search, levelled, &criteria, steady_times);
}

static int compare_steps(gconstpointer left, gconstpointer right)
{
    const Step *a = left;
    const Step *b = right;
    return COMPARE(a->point, b->point);
}

GArray *find_steps(const StepSearch *search)
{
    g_autofree double *values = values_without_copies(search->set, search->values, search->whole_times);
    g_autofree double *steady_times =
        measure_is_time(search->measure) ? pace_times(search->pace, search->items) : NULL;
    const LevelCriteria criteria = criteria_for(search);
    if (!steady_times)
        return steps_in(search, values, &criteria, NULL);

    GArray *steps = find_own_steps(search, values, steady_times);
    if (!search->includes_machine)
        return steps;
    g_autoptr(GArray) own_steps = g_array_copy(steps);
    g_autoptr(GArray) plain_steps = steps_in(search, values, &criteria, steady_times);
    for (guint i = 0; i < plain_steps->len; i++) {
        const Step *step = &g_array_index(plain_steps, Step, i);
        if (!steps_hold_one_near(own_steps, step))
            g_array_append_vals(steps, step, 1);
    }
    g_array_sort(steps, compare_steps);
    return steps;
}
