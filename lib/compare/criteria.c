#include "lib/compare/criteria.h"

/* A change that would pass at this many times the level is worth another look, though it fails nothing. */
#define INCONCLUSIVE_FACTOR 10

#define REFACTOR_FACTOR 4 /* on the level */

/* A change of exactly the floor does not pass it, however the floor was rounded. */
#define FLOOR_MARGIN (1 + 1e-12L)

bool criteria_pass_floors(const Criteria *criteria, long double from, long double to)
{
    const long double growth = to - from;
    return growth > criteria->absolute_floor && growth > from * criteria->relative_floor * FLOOR_MARGIN;
}

Verdict criteria_verdict_by_floors(const Criteria *criteria, long double base, long double new)
{
    if (criteria_pass_floors(criteria, base, new))
        return VERDICT_REGRESSION;
    if (criteria_pass_floors(criteria, new, base))
        return VERDICT_IMPROVEMENT;
    return VERDICT_UNCHANGED;
}

Verdict criteria_verdict_on_means(const Criteria *criteria, const double *values)
{
    const double base = side_mean(&criteria->noise, values, SIDE_BASE) * criteria->speed.ratio;
    const double new = side_mean(&criteria->noise, values, SIDE_NEW);
    return criteria_verdict_by_floors(criteria, base, new);
}

/* Whether the change would be significant if the machine were known to be the same. */
static bool only_speed_is_in_doubt(const Criteria *criteria, const double *values)
{
    if (!criteria->speed.assumed)
        return false;
    return test_change(&criteria->noise, values, SAME_SPEED).p_value < criteria->level;
}

void criteria_ask_for_runs(const Criteria *criteria, Doubt doubt, Finding *finding)
{
    finding_set_inconclusive(finding, doubt,
                             runs_needed(&criteria->noise, finding->evidence.score, criteria->level));
}

void criteria_decide_by_test(const Criteria *criteria, const double *values, Finding *finding)
{
    finding->evidence = test_change(&criteria->noise, values, criteria->speed);
    finding->level = criteria->level * (criteria->is_of_refactor ? REFACTOR_FACTOR : 1);
    finding->verdict = criteria_verdict_on_means(criteria, values);
    finding->runs_needed = 0;
    if (finding->evidence.p_value < finding->level)
        return;

    const bool nearly_significant = finding->evidence.p_value < criteria->level * INCONCLUSIVE_FACTOR;
    if (finding->verdict != VERDICT_REGRESSION || !nearly_significant) {
        finding->verdict = VERDICT_UNCHANGED;
    } else if (only_speed_is_in_doubt(criteria, values)) {
        finding_set_inconclusive(finding, DOUBT_UNKNOWN_SPEED, 0);
    } else {
        criteria_ask_for_runs(criteria, DOUBT_NOISE, finding);
    }
}

void criteria_decide(const Criteria *criteria, const double *values, Finding *finding)
{
    if (noise_is_known(&criteria->noise)) {
        criteria_decide_by_test(criteria, values, finding);
    } else {
        finding->verdict = criteria_verdict_on_means(criteria, values);
    }
}
