#include "lib/compare/alignment.h"

#include <math.h>

Alignment *alignment_create(RunSet *set, Kind kind, GError **error)
{
    g_autoptr(Alignment) alignment = g_new(Alignment, 1);
    *alignment = (Alignment){.set = set, .kind = kind, .by_run = g_new0(Observations, run_set_count(set))};
    for (guint left = run_set_count(set); left > 0; left--) {
        const guint run = left - 1;
        Observations *observations = &alignment->by_run[run];
        if (!run_set_read(set, run, kind, observations, error))
            return NULL;
        alignment->estimated |= observations->estimated;
        alignment->capped |= observations->capped;
    }
    alignment->last = catalog_last_item(set->catalog, kind);
    return g_steal_pointer(&alignment);
}

void alignment_destroy(Alignment *alignment)
{
    if (!alignment)
        return;
    for (guint run = 0; run < run_set_count(alignment->set); run++)
        observations_clear(&alignment->by_run[run]);
    g_free(alignment->by_run);
    g_free(alignment);
}

const Observation *alignment_at(const Alignment *alignment, Id item, guint run)
{
    return observations_at(&alignment->by_run[run], item);
}

bool alignment_has(const Alignment *alignment, Id item, RunGroup group)
{
    for (guint run = group.first; run < run_group_end(group); run++) {
        if (alignment_at(alignment, item, run)->own_item)
            return true;
    }
    return false;
}

bool alignment_knows(const Alignment *alignment, Id item, Slot slot, RunGroup group)
{
    for (guint run = group.first; run < run_group_end(group); run++) {
        const Observation *seen = alignment_at(alignment, item, run);
        if (seen->own_item && figure_known(seen->figures[slot]))
            return true;
    }
    return false;
}

static long double value_in_run(const Alignment *alignment, Id item, Slot slot, guint run)
{
    const Figure sum = alignment_at(alignment, item, run)->figures[slot];
    return labelled_run_value(run_set_at(alignment->set, run), sum);
}

void alignment_values(const Alignment *alignment, Id item, Slot slot, double *values)
{
    for (guint run = 0; run < run_set_count(alignment->set); run++)
        values[run] = (double)value_in_run(alignment, item, slot, run);
}

void alignment_add_values(const Alignment *alignment, Id item, Slot slot, double fraction, double *values)
{
    for (guint run = 0; run < run_set_count(alignment->set); run++)
        values[run] += fraction * (double)value_in_run(alignment, item, slot, run);
}

long double alignment_mean(const Alignment *alignment, Id item, Slot slot, RunGroup group)
{
    if (group.count == 0)
        return NAN;
    /* As offsets from the first, so that equal values have exactly their own mean. */
    const long double first = value_in_run(alignment, item, slot, group.first);
    long double offsets = 0;
    for (guint run = group.first + 1; run < run_group_end(group); run++)
        offsets += value_in_run(alignment, item, slot, run) - first;
    return first + offsets / group.count;
}
