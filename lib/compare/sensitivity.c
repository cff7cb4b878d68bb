#include "lib/compare/sensitivity.h"

#include <math.h>

/* The little that it has left says nothing of what the runs could show. */
static bool gave_most_away(const Finding *finding)
{
    return finding->verdict == VERDICT_MOVED && finding->new < finding->base / 2;
}

static bool was_compared(const Finding *finding)
{
    if (!finding->item || finding->is_budget || !measure_is_time(finding->measure) || finding->vanished)
        return false;
    return !isnan(finding->evidence.p_value) && (!finding->appeared || finding_has_partners(finding));
}

/* Self time goes before total time. */
static bool is_heavier(const Finding *a, const Finding *b)
{
    return a->measure != b->measure ? a->measure < b->measure : a->base + a->new > b->base + b->new;
}

Sensitivity sensitivity_of(const Assessment *assessment)
{
    const Finding *heaviest = NULL;
    for (guint i = 0; i < assessment->findings->len; i++) {
        const Finding *finding = findings_at(assessment->findings, i);
        if (was_compared(finding) && !gave_most_away(finding) && finding->base + finding->new > 0 &&
            (!heaviest || is_heavier(finding, heaviest)))
            heaviest = finding;
    }
    if (!heaviest)
        return (Sensitivity){.routine = NO_ID};
    const double score_of_doubling = M_LN2 / heaviest->evidence.error;
    return (Sensitivity){.routine = heaviest->item,
                         .detectable_change = detectable_change(heaviest->evidence, heaviest->level),
                         .runs_to_see_doubling =
                             runs_needed(&assessment->noise, score_of_doubling, heaviest->level)};
}
