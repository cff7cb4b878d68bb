#include "lib/compare/heavy_routines.h"

#include "lib/compare/machine.h"

#include <math.h>

#define HEAVY_SHARE 0.001

HeavyRoutines *heavy_routines_create(const RunSet *set, Kind kind, Slot slot)
{
    HeavyRoutines *heavy = g_new(HeavyRoutines, 1);
    *heavy = (HeavyRoutines){.set = set,
                             .kind = kind,
                             .slot = slot,
                             .least_share = HEAVY_SHARE,
                             .routines = g_array_new(FALSE, FALSE, sizeof(HeavyRoutine)),
                             .indexes = g_hash_table_new(NULL, NULL),
                             .light = g_new0(double, run_set_count(set)),
                             .sums = g_new0(double, run_set_count(set))};
    return heavy;
}

void heavy_routines_destroy(HeavyRoutines *heavy)
{
    if (!heavy)
        return;
    for (guint i = 0; i < heavy->routines->len; i++)
        g_free(heavy_routine_at(heavy, i)->values);
    g_array_unref(heavy->routines);
    g_hash_table_unref(heavy->indexes);
    g_free(heavy->light);
    g_free(heavy->sums);
    g_free(heavy);
}

/* NULL if the routine has not been heavy so far. */
static double *find_values(const HeavyRoutines *heavy, Id item)
{
    const guint index = GPOINTER_TO_UINT(g_hash_table_lookup(heavy->indexes, GUINT_TO_POINTER(item)));
    return index ? heavy_routine_at(heavy, index - 1)->values : NULL;
}

static double *add_routine(HeavyRoutines *heavy, Id item)
{
    const HeavyRoutine routine = {.item = item, .values = g_new(double, run_set_count(heavy->set))};
    for (guint run = 0; run < run_set_count(heavy->set); run++)
        routine.values[run] = isnan(heavy->sums[run]) ? NAN : 0;
    g_array_append_val(heavy->routines, routine);
    g_hash_table_insert(heavy->indexes, GUINT_TO_POINTER(item), GUINT_TO_POINTER(heavy->routines->len));
    return routine.values;
}

void heavy_routines_add_run(HeavyRoutines *heavy, guint run, const Observations *observations)
{
    const LabelledRun *labelled = run_set_at(heavy->set, run);
    if (!dataset_knows(labelled->view->dataset, heavy->kind, heavy->slot)) {
        heavy->sums[run] = NAN;
        for (guint i = 0; i < heavy->routines->len; i++)
            heavy_routine_at(heavy, i)->values[run] = NAN;
        return;
    }
    for (Id item = 1; item <= observations->last; item++) {
        heavy->sums[run] +=
            (double)labelled_run_value(labelled, observations->items[item].figures[heavy->slot]);
    }

    const bool knows_libraries = run_set_knows_libraries(heavy->set);
    for (Id item = 1; item <= observations->last; item++) {
        const Figure figure = observations->items[item].figures[heavy->slot];
        const double value = (double)labelled_run_value(labelled, figure);
        double *values = find_values(heavy, item);
        if (!values && value > heavy->least_share * heavy->sums[run])
            values = add_routine(heavy, item);
        if (values) {
            values[run] = figure_known(figure) ? value : NAN;
        } else if (value > 0 && routine_witness(run_set_routine_of(heavy->set, heavy->kind, item),
                                                knows_libraries) == WITNESS_OWN) {
            heavy->light[run] += value;
        }
    }
}
