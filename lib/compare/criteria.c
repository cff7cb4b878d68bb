#include "lib/compare/criteria.h"

/* A change that would pass at this many times the level is worth another look, though it fails nothing. */
#define INCONCLUSIVE_FACTOR 10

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

static Verdict verdict_on_means(const Criteria *criteria, const double *values)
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

Evidence criteria_decide_by_test(const Criteria *criteria, const double *values, Finding *finding)
{
    const Evidence evidence = test_change(&criteria->noise, values, criteria->speed);
    finding->verdict = verdict_on_means(criteria, values);
    finding->p_value = evidence.p_value;
    if (evidence.p_value < criteria->level)
        return evidence;

    const bool nearly_significant = evidence.p_value < criteria->level * INCONCLUSIVE_FACTOR;
    if (finding->verdict != VERDICT_REGRESSION || !nearly_significant) {
        finding->verdict = VERDICT_UNCHANGED;
    } else if (only_speed_is_in_doubt(criteria, values)) {
        finding_set_inconclusive(finding, DOUBT_UNKNOWN_SPEED, 0);
    } else {
        const unsigned runs = runs_needed(&criteria->noise, evidence.score, criteria->level);
        finding_set_inconclusive(finding, DOUBT_NOISE, runs);
    }
    return evidence;
}

Evidence criteria_decide(const Criteria *criteria, const double *values, Finding *finding)
{
    if (noise_is_known(&criteria->noise))
        return criteria_decide_by_test(criteria, values, finding);
    finding->verdict = verdict_on_means(criteria, values);
    return (Evidence){0};
}

Verdict criteria_unadjusted_verdict(const Criteria *criteria, const double *values, double level)
{
    Criteria unadjusted = *criteria;
    unadjusted.speed = (Speed){.ratio = 1, .scatter = criteria->speed.scatter};
    unadjusted.level = level;
    Finding finding = {0};
    criteria_decide(&unadjusted, values, &finding);
    return finding.verdict;
}
