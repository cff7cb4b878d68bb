#include "lib/compare/machine.h"

#include "lib/model/catalog.h"

#include <math.h>

/* The standard deviation of the logarithm of a machine's speed, where the runs cannot tell it. */
#define ASSUMED_SPREAD 0.15
#define ASSUMED_VARIANCE (ASSUMED_SPREAD * ASSUMED_SPREAD)

#define STEADY_SCORE 3.0     /* a steady routine is within so many standard errors of the others */
#define SAME_SPEED_SCORE 1.5 /* weak references within so many of "the same speed" do not contradict it */

#define LEAST_PART 200       /* less than one part in so many of a run does not speak for the machine */
#define FEWEST_SAMPLES 10    /* of a reference whose scatter means anything */
#define LARGEST_SCATTER 16.0 /* that one reference adds, so that a real change passes for little noise */

#define IMAGINED_REFERENCES 4.0 /* that scatter just as expected, to steady the estimates */

enum { FEWEST_REFERENCES = 6, FEWEST_RUNS_TO_WEIGH = 3 };

/* Means over a side's runs. */
typedef struct {
    double base;
    double new;
    double expected; /* the base, moved towards the new time as far as the change in calls explains */
} MeanTimes;

typedef struct {
    MeanTimes means;
    bool steady;
    bool has_scatter; /* false if it has too few samples */
    double scatter;   /* its squared score against the rest */
} Reference;

struct Machine {
    NoiseModel noise;
    guint runs;
    GArray *references;   /* Reference */
    GArray *times;        /* double: each reference's time in every run */
    MeanTimes steady_sum; /* of the steady references */
    double *steady_times; /* the same, by run */
    double *run_weights;  /* from 0 to 1 */
    double scatter_sum;   /* of the references that have a scatter */
    guint scatter_count;
};

Machine *machine_create(const NoiseModel *noise)
{
    const guint runs = noise->runs[SIDE_BASE] + noise->runs[SIDE_NEW];
    Machine *machine = g_new(Machine, 1);
    *machine = (Machine){.noise = *noise,
                         .runs = runs,
                         .references = g_array_new(FALSE, FALSE, sizeof(Reference)),
                         .times = g_array_new(FALSE, FALSE, sizeof(double)),
                         .steady_times = g_new0(double, runs),
                         .run_weights = g_new0(double, runs)};
    return machine;
}

void machine_destroy(Machine *machine)
{
    if (!machine)
        return;
    g_array_unref(machine->references);
    g_array_unref(machine->times);
    g_free(machine->steady_times);
    g_free(machine->run_weights);
    g_free(machine);
}

static ReferenceId last_reference(const Machine *machine)
{
    return machine->references->len;
}

static Reference *reference_at(const Machine *machine, ReferenceId id)
{
    return &g_array_index(machine->references, Reference, id - 1);
}

static const double *reference_times(const Machine *machine, ReferenceId id)
{
    return &g_array_index(machine->times, double, (size_t)(id - 1) * machine->runs);
}

static bool is_steady(const Machine *machine, ReferenceId id)
{
    return id != NO_REFERENCE && reference_at(machine, id)->steady;
}

ReferenceId machine_add_reference(Machine *machine, const double *times, double calls_ratio)
{
    const double base = side_mean(&machine->noise, times, SIDE_BASE);
    const double new = side_mean(&machine->noise, times, SIDE_NEW);
    if (base == 0 && new == 0)
        return NO_REFERENCE;
    const double least_explained = base * fmin(1, calls_ratio);
    const double most_explained = base * fmax(1, calls_ratio);
    const Reference reference = {
        .means = {.base = base, .new = new, .expected = CLAMP(new, least_explained, most_explained)}};
    g_array_append_val(machine->references, reference);
    g_array_append_vals(machine->times, times, machine->runs);
    return last_reference(machine);
}

/* ---- Which references are steady ---- */

typedef struct {
    double change; /* a logarithm */
    double weight;
} Vote;

static int compare_votes(gconstpointer left, gconstpointer right)
{
    const Vote *a = left;
    const Vote *b = right;
    return COMPARE(a->change, b->change);
}

/* The logarithm of the change that its calls do not explain. */
static double reference_change(const Machine *machine, const Reference *reference)
{
    return log_ratio(&machine->noise, reference->means.expected, reference->means.new);
}

static double reference_variance(const Machine *machine, const Reference *reference)
{
    return counting_variance(&machine->noise, reference->means.base, reference->means.new);
}

static double median_vote(const Machine *machine)
{
    g_autoptr(GArray) votes = g_array_new(FALSE, FALSE, sizeof(Vote));
    const Vote for_same_speed = {.change = 0, .weight = 1 / ASSUMED_VARIANCE};
    g_array_append_val(votes, for_same_speed);
    double whole_weight = for_same_speed.weight;

    const double least_variance = ASSUMED_VARIANCE + TIME_DRIFT * TIME_DRIFT;
    for (ReferenceId id = 1; id <= last_reference(machine); id++) {
        const Reference *reference = reference_at(machine, id);
        const Vote vote = {.change = reference_change(machine, reference),
                           .weight = 1 / (least_variance + reference_variance(machine, reference))};
        g_array_append_val(votes, vote);
        whole_weight += vote.weight;
    }

    g_array_sort(votes, compare_votes);
    const Vote *median = &g_array_index(votes, Vote, 0);
    double weight_so_far = median->weight;
    while (weight_so_far < whole_weight / 2) {
        median++;
        weight_so_far += median->weight;
    }
    return median->change;
}

static void set_steady(Machine *machine, ReferenceId id, bool steady)
{
    Reference *reference = reference_at(machine, id);
    g_assert(reference->steady != steady);
    reference->steady = steady;

    const double sign = steady ? 1 : -1;
    machine->steady_sum.base += sign * reference->means.base;
    machine->steady_sum.new += sign * reference->means.new;
    machine->steady_sum.expected += sign * reference->means.expected;
    const double *times = reference_times(machine, id);
    for (guint run = 0; run < machine->runs; run++)
        machine->steady_times[run] += sign * times[run];
}

static bool agrees_with_speed(const Machine *machine, const Reference *reference, Speed speed)
{
    const double variance =
        reference_variance(machine, reference) + 2 * TIME_DRIFT * TIME_DRIFT + speed.variance;
    const double difference = reference_change(machine, reference) - log(speed.ratio);
    return fabs(difference) < STEADY_SCORE * sqrt(variance);
}

static void choose_steady(Machine *machine)
{
    const Speed median = {.ratio = exp(median_vote(machine))};
    for (ReferenceId id = 1; id <= last_reference(machine); id++) {
        if (agrees_with_speed(machine, reference_at(machine, id), median))
            set_steady(machine, id, true);
    }
    /* One that outweighs the rest may have drawn the median towards itself. */
    for (ReferenceId id = 1; id <= last_reference(machine); id++) {
        const Reference *reference = reference_at(machine, id);
        if (!reference->steady)
            continue;
        const Speed of_others = machine_speed(machine, id);
        const bool moved_further = fabs(reference_change(machine, reference)) > fabs(log(of_others.ratio));
        if (moved_further && !agrees_with_speed(machine, reference, of_others))
            set_steady(machine, id, false);
    }
}

/* ---- How noisy the references and the runs are ---- */

static void measure_scatter(Machine *machine)
{
    const NoiseModel *noise = &machine->noise;
    const double sample = fmax(noise->sample_weight[SIDE_BASE], noise->sample_weight[SIDE_NEW]);
    const double step = fmax(sample, noise->rounding);
    const double least_time = fmax(FEWEST_SAMPLES * step, machine->steady_sum.base / LEAST_PART);
    const double common_change = log(machine_speed(machine, NO_REFERENCE).ratio);

    for (ReferenceId id = 1; id <= last_reference(machine); id++) {
        Reference *reference = reference_at(machine, id);
        if ((reference->means.base + reference->means.new) / 2 < least_time)
            continue;
        const double variance = reference_variance(machine, reference) + drift_variance(noise);
        const double difference = reference_change(machine, reference) - common_change;
        reference->has_scatter = true;
        reference->scatter = fmin(LARGEST_SCATTER, difference * difference / variance);
        machine->scatter_sum += reference->scatter;
        machine->scatter_count++;
    }
}

/* Adds to each of a side's runs the squared score of the reference's samples in it. Gives false, and adds
 * nothing, if it has too few samples, or so many that counting is the lesser noise. */
static bool add_squared_scores(const Machine *machine, ReferenceId id, Side side, double *squares)
{
    const guint count = machine->noise.runs[side];
    const guint first = side_start(&machine->noise, side);
    const double period = machine->noise.sample_weight[side] * count;
    const double steady_mean = side == SIDE_BASE ? machine->steady_sum.base : machine->steady_sum.new;
    const double *times = reference_times(machine, id) + first;
    const double *steady_times = machine->steady_times + first;

    /* As many as there would be if every run had the same speed. */
    g_autofree double *samples = g_new(double, count);
    for (guint run = 0; run < count; run++)
        samples[run] = times[run] / period * steady_mean / fmax(1, steady_times[run]);

    g_autofree double *sorted = g_memdup2(samples, count * sizeof *samples);
    const double usual = median_of(sorted, count);
    if (usual < FEWEST_SAMPLES || usual * TIME_DRIFT * TIME_DRIFT > 1)
        return false;
    for (guint run = 0; run < count; run++) {
        const double difference = samples[run] - usual;
        squares[run] += fmin(LARGEST_SCATTER, difference * difference / usual);
    }
    return true;
}

/* When a program's cycle beats against the sampling clock, the samples of one run go astray in many routines
 * at once. Such a run counts for less. */
static void weigh_runs(Machine *machine, Side side)
{
    const guint count = machine->noise.runs[side];
    double *weights = machine->run_weights + side_start(&machine->noise, side);
    for (guint run = 0; run < count; run++)
        weights[run] = 1;
    if (machine->noise.sample_weight[side] == 0 || count < FEWEST_RUNS_TO_WEIGH)
        return;

    g_autofree double *squares = g_new0(double, count);
    guint scored = 0;
    for (ReferenceId id = 1; id <= last_reference(machine); id++) {
        if (add_squared_scores(machine, id, side, squares))
            scored++;
    }
    if (scored < FEWEST_REFERENCES)
        return;
    for (guint run = 0; run < count; run++)
        weights[run] = fmin(1, (scored + IMAGINED_REFERENCES) / (squares[run] + IMAGINED_REFERENCES));
}

void machine_finish(Machine *machine)
{
    choose_steady(machine);
    measure_scatter(machine);
    weigh_runs(machine, SIDE_BASE);
    weigh_runs(machine, SIDE_NEW);
}

/* ---- The speed ---- */

static Scatter scatter_without(const Machine *machine, ReferenceId left_out)
{
    double sum = machine->scatter_sum;
    guint count = machine->scatter_count;
    if (left_out != NO_REFERENCE && reference_at(machine, left_out)->has_scatter) {
        sum -= reference_at(machine, left_out)->scatter;
        count--;
    }
    Scatter scatter = {.freedom = count};
    if (count >= FEWEST_REFERENCES) {
        const double mean = (sum + IMAGINED_REFERENCES) / (count + IMAGINED_REFERENCES);
        scatter.excess = fmax(0, mean - 1);
    }
    return scatter;
}

Speed machine_speed(const Machine *machine, ReferenceId left_out)
{
    MeanTimes own = {0};
    if (is_steady(machine, left_out))
        own = reference_at(machine, left_out)->means;
    const MeanTimes others = {.base = machine->steady_sum.base - own.base,
                              .new = machine->steady_sum.new - own.new,
                              .expected = machine->steady_sum.expected - own.expected};
    const Scatter scatter = scatter_without(machine, left_out);

    const bool too_little_ran = others.expected < 1 || others.new < 1 || others.base < own.base / LEAST_PART;
    if (too_little_ran)
        return (Speed){.ratio = 1, .variance = ASSUMED_VARIANCE, .scatter = scatter, .assumed = true};

    const double change = log(others.new / others.expected);
    const double variance = counting_variance(&machine->noise, others.base, others.new);
    const bool says_little = variance > ASSUMED_VARIANCE && fabs(change) < SAME_SPEED_SCORE * sqrt(variance);
    if (says_little) {
        /* The estimate and the assumption, each weighted by its precision. */
        const double weight = ASSUMED_VARIANCE / (ASSUMED_VARIANCE + variance);
        return (Speed){.ratio = exp(change * weight),
                       .variance = variance * weight,
                       .scatter = scatter,
                       .assumed = true};
    }
    return (Speed){.ratio = exp(change), .variance = variance, .scatter = scatter};
}

/* ---- Levelling the runs ---- */

/* Leaves values whose plain mean and spread are the weighted ones. */
static void apply_weights(const double *weights, guint count, double *times)
{
    double whole_weight = 0;
    double weighted_sum = 0;
    for (guint run = 0; run < count; run++) {
        whole_weight += weights[run];
        weighted_sum += weights[run] * times[run];
    }
    const double weighted_mean = weighted_sum / whole_weight;

    double mean_deviation = 0;
    for (guint run = 0; run < count; run++) {
        times[run] = (times[run] - weighted_mean) * sqrt(weights[run] * count / whole_weight);
        mean_deviation += times[run] / count;
    }
    for (guint run = 0; run < count; run++)
        times[run] += weighted_mean - mean_deviation;
}

static double steady_time_without(const Machine *machine, ReferenceId left_out, guint run)
{
    if (!is_steady(machine, left_out))
        return machine->steady_times[run];
    return machine->steady_times[run] - reference_times(machine, left_out)[run];
}

/* Divides each run's time by that of the steady routines in it, and scales the results to their old sum. */
static void level_side(const Machine *machine, ReferenceId left_out, Side side, double *times)
{
    const guint first = side_start(&machine->noise, side);
    const guint count = machine->noise.runs[side];
    for (guint run = first; run < first + count; run++) {
        if (steady_time_without(machine, left_out, run) < 1)
            return;
    }

    double sum_before = 0;
    double sum_after = 0;
    for (guint run = first; run < first + count; run++) {
        sum_before += times[run];
        times[run] /= steady_time_without(machine, left_out, run);
        sum_after += times[run];
    }
    if (sum_after > 0) {
        for (guint run = first; run < first + count; run++)
            times[run] *= sum_before / sum_after;
    }
    apply_weights(machine->run_weights + first, count, times + first);
}

void machine_level_times(const Machine *machine, ReferenceId left_out, double *times)
{
    level_side(machine, left_out, SIDE_BASE, times);
    level_side(machine, left_out, SIDE_NEW, times);
}

void machine_subtract_steady(const Machine *machine, double *times)
{
    for (guint run = 0; run < machine->runs; run++)
        times[run] = fmax(0, times[run] - machine->steady_times[run]);
}
