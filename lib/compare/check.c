#include "lib/compare/check.h"

#include "lib/compare/assess_items.h"
#include "lib/compare/assess_whole_run.h"
#include "lib/compare/budgets.h"
#include "lib/compare/sensitivity.h"

#define WHOLE_RUN_PART 0.1     /* of the chance of a false alarm */
#define SUSPICIOUSLY_SHORT 0.1 /* of the baseline's time */

static bool has_measure(const RunSet *set, Measure measure)
{
    return measure_available(set, measure, measure_kind(set, measure), NULL);
}

MeasureSet check_default_measures(const RunSet *set)
{
    const MeasureSet usual = measure_bit(MEASURE_SELF) | measure_bit(MEASURE_RUN);
    const bool some_lack_self =
        run_set_routine_kind(set) == KIND_LOOP || run_set_has_flag(set, RUN_SELF_INCOMPLETE);
    if (!some_lack_self && has_measure(set, MEASURE_SELF))
        return usual;
    if (has_measure(set, MEASURE_TOTAL))
        return measure_bit(MEASURE_TOTAL) | measure_bit(MEASURE_RUN);

    MeasureSet counts = 0;
    if (has_measure(set, MEASURE_CALLS))
        counts |= measure_bit(MEASURE_CALLS);
    if (has_measure(set, MEASURE_LINES))
        counts |= measure_bit(MEASURE_LINES);
    /* For runs that have nothing, the usual measures give the message that says what is missing. */
    return counts ? counts : usual;
}

static bool check_measures_fit(const RunSet *set, const Rules *rules, GError **error)
{
    const MeasureSet measures = rules_measures(rules);
    if (set->selection->focus && measures_hold(measures, MEASURE_LINES)) {
        return fail(error, ERROR_USAGE,
                    "--focus follows call paths, which line counts do not have; --match filters by name");
    }
    const bool *given = rules->whole_run.given;
    const bool whole_run_has_floors = given[SETTING_MAX_REGRESSION] || given[SETTING_MIN_TIME];
    if (whole_run_has_floors && !measures_hold(measures, MEASURE_RUN)) {
        document_warn(set->document,
                      "%s: the floors of [whole run] check nothing, as `run` is not among the metrics",
                      rules->path);
    }
    return true;
}

/* How the chance of a false alarm is shared out. */
typedef struct {
    double whole_run;
    double each_measure; /* of items */
} Chances;

static Chances share_chances(const RunSet *set, double chance, MeasureSet of_items, bool checks_whole_run)
{
    int tested = 0;
    for (Measure measure = 0; measure < MEASURE_COUNT; measure++) {
        if (measures_hold(of_items, measure) && !measure_is_exact(set, measure))
            tested++;
    }
    double whole_run_part = 0;
    if (checks_whole_run)
        whole_run_part = tested > 0 ? WHOLE_RUN_PART : 1;
    return (Chances){.whole_run = chance * whole_run_part,
                     .each_measure = chance * (1 - whole_run_part) / MAX(tested, 1)};
}

static bool checks_whole_run(const Rules *rules)
{
    return measures_hold(rules_measures(rules), MEASURE_RUN) && !rules_for_whole_run(rules).ignore;
}

/* Someone who filters means those routines, and the whole run does not stand in for them. */
static bool filters_items(const Assessment *assessment)
{
    const Selection *selection = assessment->set->selection;
    const MeasureSet of_items = rules_measures(assessment->rules) & ~measure_bit(MEASURE_RUN);
    return of_items && (selection_filters(selection) || selection->focus);
}

bool check_compared_anything(const Assessment *assessment)
{
    if (!comparison_has_base(assessment->comparison))
        return false;
    for (guint i = 0; i < assessment->findings->len; i++) {
        const Finding *finding = findings_at(assessment->findings, i);
        if (finding->item && !finding->is_budget)
            return true;
    }
    return checks_whole_run(assessment->rules) && !filters_items(assessment);
}

/* By default the whole run's instructions decide, and a routine's only explain: the compiler moves small
 * amounts among routines in more ways than can be followed. */
static void defer_to_whole_run(const Assessment *assessment)
{
    if (findings_find_whole_run(assessment->findings)->verdict == VERDICT_REGRESSION ||
        filters_items(assessment))
        return;
    for (guint i = 0; i < assessment->findings->len; i++) {
        Finding *finding = findings_at(assessment->findings, i);
        if (finding->verdict != VERDICT_REGRESSION || !measure_is_time(finding->measure))
            continue;
        if (!assessment_settings(assessment, finding->kind, finding->item).given[SETTING_MAX_REGRESSION])
            finding_set_inconclusive(finding, DOUBT_RUN_IS_FLAT, 0);
    }
}

static void warn_of_unjudged_waiting(const Assessment *assessment)
{
    for (guint i = 0; i < assessment->findings->len; i++) {
        if (findings_at(assessment->findings, i)->is_waiting) {
            document_warn(
                assessment->set->document,
                "waiting in MPI or OpenMP is not checked: it is judged as part of the whole run, and `run` "
                "is not among the metrics");
            return;
        }
    }
}

static bool assess_changes(Assessment *assessment, double chance, GError **error)
{
    const RunSet *set = assessment->set;
    const MeasureSet of_items = rules_measures(assessment->rules) & ~measure_bit(MEASURE_RUN);
    const Chances chances = share_chances(set, chance, of_items, checks_whole_run(assessment->rules));
    for (Measure measure = 0; measure < MEASURE_COUNT; measure++) {
        if (!measures_hold(of_items, measure))
            continue;
        if (!assess_items(assessment, measure_kind(set, measure), measure, chances.each_measure, error))
            return false;
    }

    if (!checks_whole_run(assessment->rules)) {
        warn_of_unjudged_waiting(assessment);
        return true;
    }
    if (!assessment->whole_times)
        return fail(error, ERROR_NO_DATA, "not all of these runs record time; choose another --metric");
    assess_whole_run(assessment, chances.whole_run);
    if (run_set_counts_instructions(set))
        defer_to_whole_run(assessment);
    return true;
}

/* Why the runs could hardly have shown a regression, or DOUBT_NONE. */
static Doubt doubt_about_runs(const Assessment *assessment, const Sensitivity *sensitivity)
{
    if (run_set_has_flag(assessment->set, RUN_PARTIAL))
        return DOUBT_PARTIAL;
    if (comparison_peers_differ(assessment->comparison) || assessment->comparison->lost_workers)
        return DOUBT_PEERS;
    /* No misses at all is a finding like any other, where every one was counted. */
    if (!assessment->whole_times || !assessment_compared_time(assessment) ||
        run_set_is_exact(assessment->set))
        return DOUBT_NONE;
    if (sensitivity->routine)
        return sensitivity_is_too_low(sensitivity) ? DOUBT_FEW_SAMPLES : DOUBT_NONE;
    const bool saw_time =
        assessment_whole_time(assessment, SIDE_BASE) > 0 || assessment_whole_time(assessment, SIDE_NEW) > 0;
    return saw_time ? DOUBT_NONE : DOUBT_NO_TIME;
}

/* Adds it if the whole run was not assessed. */
static Finding *whole_run_finding(Assessment *assessment)
{
    GArray *findings = assessment->findings;
    Finding *found = findings_find_whole_run(findings);
    if (found)
        return found;
    const Finding added = finding_for_whole_run(assessment_whole_time(assessment, SIDE_BASE),
                                                assessment_whole_time(assessment, SIDE_NEW));
    g_array_append_val(findings, added);
    return findings_at(findings, findings->len - 1);
}

/* Finding nothing means little if the runs could hardly have shown anything. */
static void doubt_a_pass(Assessment *assessment)
{
    if (findings_count_verdict(assessment->findings, VERDICT_REGRESSION) > 0)
        return;
    const Sensitivity sensitivity = sensitivity_of(assessment);
    const Doubt doubt = doubt_about_runs(assessment, &sensitivity);
    if (doubt == DOUBT_NONE)
        return;
    Finding *whole_run = whole_run_finding(assessment);
    if (whole_run->verdict == VERDICT_INCONCLUSIVE)
        return;
    const unsigned runs = doubt == DOUBT_FEW_SAMPLES ? sensitivity.runs_to_see_doubling : 0;
    finding_set_inconclusive(whole_run, doubt, runs);
}

/* A program that stops at a wrong argument or a missing input looks like a great improvement. */
static void warn_of_short_run(const Assessment *assessment)
{
    const double base = assessment_whole_time(assessment, SIDE_BASE);
    if (assessment_whole_time(assessment, SIDE_NEW) < SUSPICIOUSLY_SHORT * base) {
        document_warn(assessment->set->document,
                      "the new run took under %s of the baseline's %s; make sure that it did the same work",
                      percent_words(100 * SUSPICIOUSLY_SHORT, 0).text, run_set_wording(assessment->set).noun);
    }
}

bool check_benchmark(Assessment *assessment, double chance, GError **error)
{
    if (!check_measures_fit(assessment->set, assessment->rules, error))
        return false;
    const bool has_base = comparison_has_base(assessment->comparison);
    if (has_base && !assess_changes(assessment, chance, error))
        return false;
    if (!assess_budgets(assessment, error))
        return false;
    if (has_base) {
        doubt_a_pass(assessment);
        warn_of_short_run(assessment);
    }
    return true;
}
