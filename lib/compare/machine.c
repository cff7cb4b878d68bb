#include "lib/compare/machine.h"

#include "lib/model/runtime.h"

#include <math.h>

/* The standard deviation of the logarithm of a machine's speed, where the runs cannot tell it. */
#define ASSUMED_SPREAD 0.15
#define ASSUMED_VARIANCE (ASSUMED_SPREAD * ASSUMED_SPREAD)

#define REFERENCE_SHARE 0.005 /* of the run; a routine with less is no reference by itself */
#define STEADY_SCORE 3.0      /* a steady routine is within so many standard errors of the median */
#define LEAST_OWN_SHARE 0.05  /* of the run, in steady routines of the program's own, to tell the speed */

#define SAME_SPEED_SCORE \
    1.5 /* an estimate within so many standard errors does not contradict the same speed */

#define MEDIAN_EFFICIENCY 0.37 /* what a median of squares is worth beside their mean */
#define FEWEST_SAMPLES 10      /* of a reference whose scatter means anything */
enum { FEWEST_TO_SCATTER = 6 };

typedef struct {
    Id item; /* NO_ID for the light routines */
    Witness witness;
    double *times;      /* by run */
    double calls_ratio; /* the rest is set by machine_finish */
    double base;        /* these two are means over a side */
    double new;
    double expected; /* the base, moved towards the new time as far as the change in calls explains */
    bool steady;
} Reference;

struct Machine {
    NoiseModel noise;
    double whole_time[SIDE_COUNT];
    GArray *references; /* Reference; the first is that of the light routines */
    Scatter scatter;
};

/* Without ROUTINE_STANDARD_LIBRARY, any library's routine may be the system's, as is one of a telling name.
 */
static bool may_be_system_code(const Routine *routine)
{
    g_autofree char *usual_name = library_call_name(routine);
    return routine->flags & ROUTINE_LIBRARY || strcmp(usual_name, routine->symbol) != 0;
}

Witness routine_witness(const Routine *routine, bool run_knows_libraries)
{
    if (routine_waits(routine) || routine->flags & ROUTINE_OVERHEAD)
        return WITNESS_NONE;
    if (routine->flags & (ROUTINE_STANDARD_LIBRARY | ROUTINE_PLACEHOLDER))
        return WITNESS_SYSTEM;
    return !run_knows_libraries && may_be_system_code(routine) ? WITNESS_SYSTEM : WITNESS_OWN;
}

static Reference *reference_at(const Machine *machine, guint index)
{
    return &g_array_index(machine->references, Reference, index);
}

static Reference *add_reference(Machine *machine, Id item, Witness witness, double calls_ratio)
{
    const Reference reference = {.item = item,
                                 .witness = witness,
                                 .times = g_new0(double, noise_runs(&machine->noise)),
                                 .calls_ratio = calls_ratio};
    g_array_append_val(machine->references, reference);
    return reference_at(machine, machine->references->len - 1);
}

Machine *machine_create(const NoiseModel *noise, const double *whole_times)
{
    Machine *machine = g_new(Machine, 1);
    *machine = (Machine){.noise = *noise, .references = g_array_new(FALSE, FALSE, sizeof(Reference))};
    for (Side side = 0; side < SIDE_COUNT; side++)
        machine->whole_time[side] = side_mean(noise, whole_times, side);
    add_reference(machine, NO_ID, WITNESS_OWN, 1);
    return machine;
}

void machine_destroy(Machine *machine)
{
    if (!machine)
        return;
    for (guint i = 0; i < machine->references->len; i++)
        g_free(reference_at(machine, i)->times);
    g_array_unref(machine->references);
    g_free(machine);
}

static bool has_real_share(const Machine *machine, const double *times, Side side)
{
    return side_mean(&machine->noise, times, side) > REFERENCE_SHARE * machine->whole_time[side];
}

void machine_add_routine(Machine *machine, Id item, Witness witness, const double *times, double calls_ratio)
{
    const bool is_heavy =
        item && (has_real_share(machine, times, SIDE_BASE) || has_real_share(machine, times, SIDE_NEW));
    if (witness == WITNESS_NONE || (witness == WITNESS_SYSTEM && !is_heavy))
        return;
    Reference *reference =
        is_heavy ? add_reference(machine, item, witness, calls_ratio) : reference_at(machine, 0);
    for (guint run = 0; run < noise_runs(&machine->noise); run++)
        reference->times[run] += times[run];
}

/* ---- Which references are steady ---- */

static void set_means(const Machine *machine, Reference *reference)
{
    reference->base = side_mean(&machine->noise, reference->times, SIDE_BASE);
    reference->new = side_mean(&machine->noise, reference->times, SIDE_NEW);
    const double least_explained = reference->base * fmin(1, reference->calls_ratio);
    const double most_explained = reference->base * fmax(1, reference->calls_ratio);
    reference->expected = CLAMP(reference->new, least_explained, most_explained);
}

static bool ran_on_both_sides(const Reference *reference)
{
    return reference->base > 0 && reference->new > 0;
}

/* The logarithm of the change that its calls do not explain. */
static double reference_change(const Machine *machine, const Reference *reference)
{
    return log_ratio(&machine->noise, reference->expected, reference->new);
}

static double reference_variance(const Machine *machine, const Reference *reference)
{
    return counting_variance(&machine->noise, reference->base, reference->new) +
           drift_variance(&machine->noise);
}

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

static double median_vote(const Machine *machine)
{
    g_autoptr(GArray) votes = g_array_new(FALSE, FALSE, sizeof(Vote));
    const Vote for_same_speed = {.change = 0, .weight = 1 / ASSUMED_VARIANCE};
    g_array_append_val(votes, for_same_speed);
    double whole_weight = for_same_speed.weight;

    for (guint i = 0; i < machine->references->len; i++) {
        const Reference *reference = reference_at(machine, i);
        if (reference->witness != WITNESS_OWN || !ran_on_both_sides(reference))
            continue;
        const Vote vote = {.change = reference_change(machine, reference),
                           .weight = 1 / (ASSUMED_VARIANCE + reference_variance(machine, reference))};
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

/* By the median of their squared scores, which the routines that really changed leave alone. */
static Scatter measure_scatter(const Machine *machine, double common_change)
{
    const double least_time = FEWEST_SAMPLES * noise_step(&machine->noise);
    g_autofree double *squares = g_new(double, machine->references->len);
    guint count = 0;
    for (guint i = 0; i < machine->references->len; i++) {
        const Reference *reference = reference_at(machine, i);
        if (fmin(reference->base, reference->new) < least_time)
            continue;
        const double difference = reference_change(machine, reference) - common_change;
        squares[count] = difference * difference / reference_variance(machine, reference);
        count++;
    }
    Scatter scatter = {.freedom = MEDIAN_EFFICIENCY * count};
    if (count >= FEWEST_TO_SCATTER)
        scatter.excess = fmax(0, median_of(squares, count) / MEDIAN_SQUARED_SCORE - 1);
    return scatter;
}

void machine_finish(Machine *machine)
{
    for (guint i = 0; i < machine->references->len; i++)
        set_means(machine, reference_at(machine, i));
    const double median = median_vote(machine);
    machine->scatter = measure_scatter(machine, median);

    for (guint i = 0; i < machine->references->len; i++) {
        Reference *reference = reference_at(machine, i);
        const double own_variance = (1 + machine->scatter.excess) * reference_variance(machine, reference);
        /* The median is no surer than a routine's drift, however many repeats there are. */
        const double error = sqrt(own_variance + TIME_DRIFT * TIME_DRIFT);
        reference->steady = ran_on_both_sides(reference) &&
                            fabs(reference_change(machine, reference) - median) < STEADY_SCORE * error;
    }
}

void machine_share_doubts(Machine *machine, const Machine *other)
{
    for (guint i = 0; i < other->references->len; i++) {
        const Reference *doubted = reference_at(other, i);
        for (guint own = 0; !doubted->steady && own < machine->references->len; own++) {
            if (reference_at(machine, own)->item == doubted->item)
                reference_at(machine, own)->steady = false;
        }
    }
}

/* ---- The speed ---- */

static bool holds_item(const GArray *items, Id item)
{
    for (guint i = 0; items && i < items->len; i++) {
        if (g_array_index(items, Id, i) == item)
            return true;
    }
    return false;
}

Speed machine_speed(const Machine *machine, const GArray *left_out, double *steady_times)
{
    const guint runs = steady_times ? noise_runs(&machine->noise) : 0;
    for (guint run = 0; run < runs; run++)
        steady_times[run] = 0;
    Reference sum = {0};
    double own_time = 0;
    for (guint i = 0; i < machine->references->len; i++) {
        const Reference *reference = reference_at(machine, i);
        if (!reference->steady || holds_item(left_out, reference->item))
            continue;
        sum.base += reference->base;
        sum.new += reference->new;
        sum.expected += reference->expected;
        if (reference->witness == WITNESS_OWN)
            own_time += reference->base;
        for (guint run = 0; run < runs; run++)
            steady_times[run] += reference->times[run];
    }

    const Speed assumed = {
        .ratio = 1, .variance = ASSUMED_VARIANCE, .scatter = machine->scatter, .assumed = true};
    if (own_time <= LEAST_OWN_SHARE * machine->whole_time[SIDE_BASE])
        return assumed;
    const Speed speed = {.ratio = sum.new / sum.expected,
                         .variance = counting_variance(&machine->noise, sum.base, sum.new),
                         .scatter = machine->scatter};
    const bool says_little =
        speed.variance > ASSUMED_VARIANCE && fabs(log(speed.ratio)) < SAME_SPEED_SCORE * sqrt(speed.variance);
    return says_little ? assumed : speed;
}
