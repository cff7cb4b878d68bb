#include "lib/compare/machine.h"

#include <math.h>

#define ASSUMED_VARIANCE (ASSUMED_SPEED_SPREAD * ASSUMED_SPEED_SPREAD)
#define STEADY_SCORE 3.0     /* standard errors from the others */
#define SAME_SPEED_SCORE 1.5 /* weak witnesses within this of "the same speed" do not contradict it */

#define SLIVER 200           /* less than this part of a run does not speak for the machine */
#define FEWEST_SAMPLES 10    /* of a witness whose scatter means anything */
#define LARGEST_SCATTER 16.0 /* that one witness adds, so that a real change passes for little noise */

#define CALM_WITNESSES 4.0 /* imagined ones that scatter just as expected, to steady the estimates */

enum { FEWEST_WITNESSES = 6, FEWEST_RUNS_TO_WEIGH = 3 };

typedef struct {
    double base; /* mean times */
    double new;
    double expected; /* the base, moved towards the new time as far as the change in calls explains */
    double scatter;  /* its squared score against the rest; below 0 if it has too few samples */
    bool steady;
} Witness;

struct Machine {
    Design design;
    guint runs;
    GArray *witnesses; /* Witness */
    GArray *times;     /* double: those of each witness in turn */
    Witness sum;       /* of the steady ones, as is the next */
    double *run_sums;
    double *run_weights;
    double scatter_sum;
    guint scatter_count;
};

typedef struct {
    double change;
    double weight;
} Vote;

Machine *machine_create(const Design *design)
{
    Machine *machine = g_new(Machine, 1);
    const guint runs = design->runs[SIDE_BASE] + design->runs[SIDE_NEW];
    *machine = (Machine){.design = *design,
                         .runs = runs,
                         .witnesses = g_array_new(FALSE, FALSE, sizeof(Witness)),
                         .times = g_array_new(FALSE, FALSE, sizeof(double)),
                         .run_sums = g_new0(double, runs),
                         .run_weights = g_new0(double, runs)};
    return machine;
}

void machine_destroy(Machine *machine)
{
    if (!machine)
        return;
    g_array_unref(machine->witnesses);
    g_array_unref(machine->times);
    g_free(machine->run_sums);
    g_free(machine->run_weights);
    g_free(machine);
}

static Witness *witness_at(const Machine *machine, guint number)
{
    return &g_array_index(machine->witnesses, Witness, number);
}

static const double *times_of(const Machine *machine, guint number)
{
    return &g_array_index(machine->times, double, (size_t)number * machine->runs);
}

guint machine_add_witness(Machine *machine, const double *times, double calls_ratio)
{
    const double base = side_mean(&machine->design, times, SIDE_BASE);
    const double new = side_mean(&machine->design, times, SIDE_NEW);
    if (base == 0 && new == 0)
        return NO_WITNESS;
    const Witness witness = {base, new, CLAMP(new, base * fmin(1, calls_ratio), base * fmax(1, calls_ratio)),
                             .scatter = -1};
    g_array_append_val(machine->witnesses, witness);
    g_array_append_vals(machine->times, times, machine->runs);
    return machine->witnesses->len - 1;
}

static int compare_votes(gconstpointer left, gconstpointer right)
{
    const Vote *a = left, *b = right;
    return (a->change > b->change) - (a->change < b->change);
}

static double own_change(const Machine *machine, const Witness *witness)
{
    return log_ratio(&machine->design, witness->expected, witness->new);
}

static double median_vote(const Machine *machine)
{
    g_autoptr(GArray) votes = g_array_new(FALSE, FALSE, sizeof(Vote));
    const Vote standing = {0, 1 / ASSUMED_VARIANCE};
    const double least_variance = ASSUMED_VARIANCE + TIME_DRIFT * TIME_DRIFT;
    double whole = standing.weight;
    g_array_append_val(votes, standing);
    for (guint i = 0; i < machine->witnesses->len; i++) {
        const Witness *witness = witness_at(machine, i);
        const Vote vote = {
            own_change(machine, witness),
            1 / (least_variance + counting_variance(&machine->design, witness->base, witness->new))};
        g_array_append_val(votes, vote);
        whole += vote.weight;
    }
    g_array_sort(votes, compare_votes);
    const Vote *vote = &g_array_index(votes, Vote, 0);
    double below = vote->weight;
    while (below < whole / 2)
        below += (++vote)->weight;
    return vote->change;
}

static void set_steady(Machine *machine, guint number, bool steady)
{
    Witness *witness = witness_at(machine, number);
    const double sign = (double)steady - (double)witness->steady;
    witness->steady = steady;
    machine->sum.base += sign * witness->base;
    machine->sum.new += sign * witness->new;
    machine->sum.expected += sign * witness->expected;
    for (guint run = 0; run < machine->runs; run++)
        machine->run_sums[run] += sign * times_of(machine, number)[run];
}

static bool keeps_pace(const Machine *machine, const Witness *witness, Speed speed)
{
    const double variance = counting_variance(&machine->design, witness->base, witness->new) +
                            2 * TIME_DRIFT * TIME_DRIFT + speed.variance;
    return fabs(own_change(machine, witness) - log(speed.ratio)) < STEADY_SCORE * sqrt(variance);
}

static void measure_scatter(Machine *machine)
{
    const Design *design = &machine->design;
    const double quantum = fmax(design->quantum[SIDE_BASE], design->quantum[SIDE_NEW]);
    const double common = log(machine_speed(machine, NO_WITNESS, NULL).ratio);
    const double least = fmax(FEWEST_SAMPLES * fmax(quantum, design->rounding), machine->sum.base / SLIVER);
    for (guint i = 0; i < machine->witnesses->len; i++) {
        Witness *witness = witness_at(machine, i);
        if ((witness->base + witness->new) / 2 < least)
            continue;
        const double variance =
            counting_variance(design, witness->base, witness->new) + drift_variance(design);
        witness->scatter = fmin(LARGEST_SCATTER, pow(own_change(machine, witness) - common, 2) / variance);
        machine->scatter_sum += witness->scatter;
        machine->scatter_count++;
    }
}

/* When a program's cycle beats against the sampling clock, the samples of one run go astray in many routines
 * at once. Such a run counts for less. */
static void weigh_runs(Machine *machine, Side side)
{
    const guint count = machine->design.runs[side], first = side == SIDE_BASE ? 0 : machine->runs - count;
    const double period = machine->design.quantum[side] * count, *sums = machine->run_sums + first;
    const double mean_sum = side == SIDE_BASE ? machine->sum.base : machine->sum.new;
    g_autofree double *samples = g_new(double, count), *sorted = g_new(double, count),
                      *squares = g_new0(double, count);
    guint heard = 0;
    for (guint i = 0; i < machine->witnesses->len && period > 0 && count >= FEWEST_RUNS_TO_WEIGH; i++) {
        for (guint run = 0; run < count; run++) {
            sorted[run] = samples[run] =
                times_of(machine, i)[first + run] / period * mean_sum / fmax(1, sums[run]);
        }
        const double usual = median_of(sorted, count);
        if (usual < FEWEST_SAMPLES ||
            usual * TIME_DRIFT * TIME_DRIFT > 1) /* there, counting is the lesser noise */
            continue;
        heard++;
        for (guint run = 0; run < count; run++)
            squares[run] += fmin(LARGEST_SCATTER, pow(samples[run] - usual, 2) / usual);
    }
    for (guint run = 0; run < count; run++) {
        machine->run_weights[first + run] =
            heard < FEWEST_WITNESSES ? 1
                                     : fmin(1, (heard + CALM_WITNESSES) / (squares[run] + CALM_WITNESSES));
    }
}

void machine_settle(Machine *machine)
{
    const Speed median = {.ratio = exp(median_vote(machine))};
    for (guint i = 0; i < machine->witnesses->len; i++)
        set_steady(machine, i, keeps_pace(machine, witness_at(machine, i), median));
    /* One that outweighs the rest may have drawn the median towards itself. */
    for (guint i = 0; i < machine->witnesses->len; i++) {
        const Witness *witness = witness_at(machine, i);
        const Speed rest = machine_speed(machine, i, NULL);
        if (witness->steady && !keeps_pace(machine, witness, rest) &&
            fabs(own_change(machine, witness)) > fabs(log(rest.ratio)))
            set_steady(machine, i, false);
    }
    measure_scatter(machine);
    weigh_runs(machine, SIDE_BASE);
    weigh_runs(machine, SIDE_NEW);
}

/* Leaves values whose plain mean and spread are the weighted ones. */
static void apply_weights(const double *weights, guint count, double *times)
{
    double whole = 0, mean = 0, shift = 0;
    for (guint run = 0; run < count; run++) {
        whole += weights[run];
        mean += weights[run] * times[run];
    }
    mean /= whole;
    for (guint run = 0; run < count; run++) {
        times[run] = (times[run] - mean) * sqrt(weights[run] * count / whole);
        shift += times[run] / count;
    }
    for (guint run = 0; run < count; run++)
        times[run] += mean - shift;
}

/* `own` is NULL, or the part of the machine's sums to leave out. */
static void level_side(const Machine *machine, const double *own, guint first, guint count, double *times)
{
    double before = 0, after = 0;
    for (guint run = first; run < first + count; run++) {
        if (machine->run_sums[run] - (own ? own[run] : 0) < 1)
            return;
    }
    for (guint run = first; run < first + count; run++) {
        before += times[run];
        times[run] /= machine->run_sums[run] - (own ? own[run] : 0);
        after += times[run];
    }
    for (guint run = first; run < first + count && after > 0; run++)
        times[run] *= before / after;
    apply_weights(machine->run_weights + first, count, times + first);
}

Scatter machine_scatter(const Machine *machine, guint without)
{
    const double own = without == NO_WITNESS ? -1 : witness_at(machine, without)->scatter;
    const guint others = machine->scatter_count - (own >= 0);
    const double factor = (machine->scatter_sum - fmax(0, own) + CALM_WITNESSES) / (others + CALM_WITNESSES);
    return (Scatter){others < FEWEST_WITNESSES ? 0 : fmax(0, factor - 1), others};
}

Speed machine_speed(const Machine *machine, guint without, double *times)
{
    const Design *design = &machine->design;
    const bool left_out = without != NO_WITNESS && witness_at(machine, without)->steady;
    const Witness own = left_out ? *witness_at(machine, without) : (Witness){0};
    const double base = machine->sum.base - own.base, new = machine->sum.new - own.new;
    const double expected = machine->sum.expected - own.expected;
    const Scatter scatter = machine_scatter(machine, without);
    if (expected < 1 || new < 1 || base < own.base / SLIVER)
        return (Speed){1, ASSUMED_VARIANCE, scatter, true};
    const double change = log(new / expected), variance = counting_variance(design, base, new);
    if (variance > ASSUMED_VARIANCE && fabs(change) < SAME_SPEED_SCORE * sqrt(variance)) {
        const double trust = ASSUMED_VARIANCE / (ASSUMED_VARIANCE + variance);
        return (Speed){exp(change * trust), variance * trust, scatter, true};
    }
    if (times) {
        const double *own_times = left_out ? times_of(machine, without) : NULL;
        level_side(machine, own_times, 0, design->runs[SIDE_BASE], times);
        level_side(machine, own_times, design->runs[SIDE_BASE], design->runs[SIDE_NEW], times);
    }
    return (Speed){exp(change), variance, scatter, false};
}

void machine_leave_unsteady(const Machine *machine, double *times)
{
    for (guint run = 0; run < machine->runs; run++)
        times[run] = fmax(0, times[run] - machine->run_sums[run]);
}
