#include "lib/compare/assess_whole_run.h"

#include <math.h>

static double *copy_whole_times(const Assessment *assessment)
{
    return g_memdup2(assessment->whole_times, run_set_count(assessment->set) * sizeof(double));
}

/* The steady routines set the speed, so their noise cancels: only that of the remaining time counts. */
static bool remainder_grew(const Assessment *assessment, const Criteria *criteria)
{
    g_autofree double *remainders = copy_whole_times(assessment);
    machine_subtract_steady(assessment->machine, remainders);
    const Evidence evidence = test_change(&criteria->noise, remainders, criteria->speed);
    return evidence.score > 0 && evidence.p_value < criteria->level;
}

/* A second look at a run that is longer, though perhaps only because of the machine. */
static void reconsider_longer_run(const Assessment *assessment, const Criteria *criteria, Finding *finding)
{
    const Speed *speed = &criteria->speed;
    const bool plainly_longer =
        criteria_unadjusted_verdict(criteria, assessment->whole_times, criteria->level) == VERDICT_REGRESSION;
    const bool slower_machine = speed->ratio > 1 + criteria->relative_floor / 2;
    const long double expected = finding->base * fmax(1, speed->ratio);

    if (!speed->assumed && criteria_pass_floors(criteria, expected, finding->new)) {
        const bool longer_at_same_speed = plainly_longer && !slower_machine;
        const bool likely_longer = finding->p_value < SINGLE_TEST_LEVEL;
        if (longer_at_same_speed || (likely_longer && remainder_grew(assessment, criteria))) {
            finding->verdict = VERDICT_REGRESSION;
            finding->runs_needed = 0;
            return;
        }
    }
    if (!plainly_longer || finding->verdict == VERDICT_INCONCLUSIVE)
        return;
    if (speed->assumed) {
        finding_set_inconclusive(finding, DOUBT_UNKNOWN_SPEED, 0);
    } else if (slower_machine) {
        finding_set_inconclusive(finding, DOUBT_ALL_SLOWER, 0);
    }
}

void assess_whole_run(Assessment *assessment, double chance)
{
    const Settings settings = rules_for_whole_run(assessment->rules);
    Criteria criteria = assessment_criteria(assessment, &settings, chance);
    Finding finding = finding_for_whole_run(assessment_whole_time(assessment, SIDE_BASE),
                                            assessment_whole_time(assessment, SIDE_NEW));
    finding.relative_floor = criteria.relative_floor;

    g_autofree double *times = copy_whole_times(assessment);
    assessment_decide_time(assessment, &criteria, NO_REFERENCE, times, &finding);
    if (finding.verdict != VERDICT_REGRESSION && !assessment->same_machine)
        reconsider_longer_run(assessment, &criteria, &finding);
    g_array_append_val(assessment->findings, finding);
}
