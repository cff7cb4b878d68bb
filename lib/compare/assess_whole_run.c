#include "lib/compare/assess_whole_run.h"

#include <math.h>

/* A run that is longer by this many floors, with a p-value below so many times its level, does not pass,
 * though it fails nothing. */
#define DOUBTFUL_FLOORS 1.5
#define DOUBTFUL_FACTOR 100
#define MOST_DOUBTFUL_P_VALUE 0.05

/* The steady routines set the speed, so their noise cancels: only that of the remaining time counts. */
static bool remainder_grew(const Assessment *assessment, Criteria criteria, const double *steady_times)
{
    const guint runs = run_set_count(assessment->set);
    g_autofree double *remainders = g_memdup2(assessment->whole_times, runs * sizeof *remainders);
    if (!criteria.speed.assumed) {
        for (guint run = 0; run < runs; run++)
            remainders[run] = fmax(0, remainders[run] - steady_times[run]);
        level_times(&criteria.noise, steady_times, remainders);
    }
    criteria.relative_floor = 0;
    Finding remainder = {0};
    criteria_decide(&criteria, remainders, &remainder);
    return remainder.verdict == VERDICT_REGRESSION;
}

/* Revises the verdict that the times have as they are. */
static void allow_for_machine(const Assessment *assessment, Criteria criteria, Finding *finding)
{
    g_autofree double *steady_times = g_new(double, run_set_count(assessment->set));
    const bool is_longer = criteria_pass_floors(&criteria, finding->base, finding->new);
    criteria.speed = machine_speed(assessment->machine, NULL, steady_times);
    const double speed = criteria.speed.ratio;
    const double adjusted_change = (double)(finding->new / (finding->base * speed)) - 1;
    const double floor = criteria.relative_floor;
    const bool grew_beyond_machine =
        adjusted_change > floor / 2 && remainder_grew(assessment, criteria, steady_times);
    const bool machine_may_be_slower = criteria.speed.assumed || speed > 1 + floor / 2;

    if (is_longer && grew_beyond_machine) {
        finding->verdict = VERDICT_REGRESSION;
        finding->runs_needed = 0;
    }
    if (assessment->same_machine)
        return;
    finding->adjusted_change = adjusted_change;
    if (finding->verdict == VERDICT_REGRESSION && !grew_beyond_machine && machine_may_be_slower) {
        finding_set_inconclusive(finding, criteria.speed.assumed ? DOUBT_UNKNOWN_SPEED : DOUBT_ALL_SLOWER, 0);
    } else if (finding->verdict == VERDICT_UNCHANGED && grew_beyond_machine && adjusted_change > floor &&
               speed < 1 - floor) {
        finding_set_inconclusive(finding, DOUBT_REST_FASTER, 0);
    }
}

void assess_whole_run(Assessment *assessment, double chance)
{
    const Settings settings = rules_for_whole_run(assessment->rules);
    const Criteria criteria = assessment_criteria(assessment, MEASURE_RUN, &settings, chance);
    Finding finding = finding_for_whole_run(assessment_whole_time(assessment, SIDE_BASE),
                                            assessment_whole_time(assessment, SIDE_NEW));
    finding.relative_floor = criteria.relative_floor;
    criteria_decide(&criteria, assessment->whole_times, &finding);
    if (assessment->machine)
        allow_for_machine(assessment, criteria, &finding);

    const double doubtful = fmin(MOST_DOUBTFUL_P_VALUE, DOUBTFUL_FACTOR * criteria.level);
    Criteria wider = criteria;
    wider.relative_floor *= DOUBTFUL_FLOORS;
    const bool may_be_longer =
        criteria_pass_floors(&wider, finding.base, finding.new) && finding.evidence.p_value < doubtful;
    if (finding.verdict == VERDICT_UNCHANGED && may_be_longer)
        criteria_ask_for_runs(&criteria, DOUBT_NOISE, &finding);
    g_array_append_val(assessment->findings, finding);
}
