#include "lib/compare/pace.h"

#include "lib/compare/machine.h"

#include <math.h>

enum { MOST_CUTS = 16 };

struct Pace {
    guint runs;
    Machine *machine; /* NULL if some run has no times, or there is nothing to cut */
};

/* Of the runs before `cut` against the others. */
static Machine *compare_parts(const HeavyRoutines *times, guint cut)
{
    const RunSet *set = times->set;
    const RunGroup parts[SIDE_COUNT] = {{.first = 0, .count = cut},
                                        {.first = cut, .count = run_set_count(set) - cut}};
    NoiseModel noise = {.rounding = run_set_rounding(set), .drift = run_set_drift(set)};
    for (Side side = 0; side < SIDE_COUNT; side++) {
        noise.runs[side] = parts[side].count;
        noise.sample_weight[side] = run_set_sample_weight(set, parts[side], false);
    }

    Machine *machine = machine_create(&noise, times->sums);
    machine_add_routine(machine, NO_ID, WITNESS_OWN, times->light, 1);
    const bool knows_libraries = run_set_knows_libraries(set);
    for (guint i = 0; i < times->routines->len; i++) {
        const HeavyRoutine *routine = heavy_routine_at(times, i);
        const Witness witness =
            routine_witness(run_set_routine_of(set, times->kind, routine->item), knows_libraries);
        machine_add_routine(machine, routine->item, witness, routine->values, 1);
    }
    machine_finish(machine);
    return machine;
}

Pace *pace_create(const HeavyRoutines *times, const GArray *points)
{
    Pace *pace = g_new(Pace, 1);
    *pace = (Pace){.runs = run_set_count(times->set)};
    for (guint run = 0; run < pace->runs; run++) {
        if (isnan(times->sums[run]))
            return pace;
    }
    if (points->len < 2)
        return pace;

    pace->machine = compare_parts(times, g_array_index(points, RunGroup, points->len / 2).first);
    const guint stride = (points->len + MOST_CUTS - 1) / MOST_CUTS;
    for (guint point = 1; point < points->len; point += stride) {
        g_autoptr(Machine) other = compare_parts(times, g_array_index(points, RunGroup, point).first);
        machine_share_doubts(pace->machine, other);
    }
    return pace;
}

void pace_destroy(Pace *pace)
{
    if (!pace)
        return;
    machine_destroy(pace->machine);
    g_free(pace);
}

double *pace_times(const Pace *pace, const GArray *left_out)
{
    if (!pace || !pace->machine)
        return NULL;
    g_autofree double *times = g_new(double, pace->runs);
    if (machine_speed(pace->machine, left_out, times).assumed)
        return NULL;
    for (guint run = 0; run < pace->runs; run++) {
        if (!(times[run] > 0))
            return NULL;
    }
    return g_steal_pointer(&times);
}
