#include "lib/compare/check.h"

#include "lib/compare/assess_items.h"
#include "lib/compare/assess_whole_run.h"
#include "lib/compare/budgets.h"
#include "lib/compare/check_report.h"
#include "lib/compare/rule_usage.h"

#define WHOLE_RUN_PART 0.1     /* of the chance of a false alarm */
#define SUSPICIOUSLY_SHORT 0.1 /* of the baseline's time */

static bool has_measure(const RunSet *set, Measure measure)
{
    return measure_available(set, measure, measure_kind(set, measure), NULL);
}

/* Self time and the whole run's, or the nearest that the runs have. */
static MeasureSet default_measures(const RunSet *set)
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

static Chances share_chances(const RunSet *set, MeasureSet of_items, bool checks_whole_run)
{
    int tested = 0;
    for (Measure measure = 0; measure < MEASURE_COUNT; measure++) {
        if (measures_hold(of_items, measure) && !measure_is_exact(set, measure))
            tested++;
    }
    double whole_run_part = 0;
    if (checks_whole_run)
        whole_run_part = tested > 0 ? WHOLE_RUN_PART : 1;
    return (Chances){.whole_run = FALSE_ALARM_CHANCE * whole_run_part,
                     .each_measure = FALSE_ALARM_CHANCE * (1 - whole_run_part) / MAX(tested, 1)};
}

static bool assess_changes(Assessment *assessment, GError **error)
{
    const RunSet *set = assessment->set;
    const MeasureSet measures = rules_measures(assessment->rules);
    const MeasureSet of_items = measures & ~measure_bit(MEASURE_RUN);
    const bool checks_whole_run =
        measures_hold(measures, MEASURE_RUN) && !rules_for_whole_run(assessment->rules).ignore;
    const Chances chances = share_chances(set, of_items, checks_whole_run);

    for (Measure measure = 0; measure < MEASURE_COUNT; measure++) {
        if (!measures_hold(of_items, measure))
            continue;
        if (!assess_items(assessment, measure_kind(set, measure), measure, chances.each_measure, error))
            return false;
    }
    /* Someone who filters means those routines, and the whole run does not stand in for them. */
    const bool filters_items = of_items && (selection_filters(set->selection) || set->selection->focus);
    if (assessment->findings->len == 0 && (filters_items || !checks_whole_run))
        return fail(error, ERROR_USAGE, "the filters and rules leave nothing to check");

    if (!checks_whole_run)
        return true;
    if (!assessment->whole_times)
        return fail(error, ERROR_NO_DATA, "not all of these runs record time; choose another --metric");
    assess_whole_run(assessment, chances.whole_run);
    return true;
}

/* One misspelt name in a list would leave its routine unguarded while the others pass. */
static bool check_lists_match(const RunSet *set, GError **error)
{
    g_autofree char *unmatched = selection_unmatched(set->selection, set->catalog);
    if (unmatched) {
        return fail(error, ERROR_USAGE, "%s matches nothing in these runs; correct it, or take it out",
                    unmatched);
    }
    return true;
}

static bool compared_a_time(const GArray *findings)
{
    for (guint i = 0; i < findings->len; i++) {
        const Finding *finding = findings_at(findings, i);
        if (!finding->is_budget && measure_is_time(finding->measure))
            return true;
    }
    return false;
}

/* Why the runs could hardly have shown a regression, or DOUBT_NONE. */
static Doubt doubt_about_runs(const Assessment *assessment)
{
    if (run_set_has_flag(assessment->set, RUN_PARTIAL))
        return DOUBT_PARTIAL;
    /* No misses at all is a finding like any other, where every one was counted. */
    if (!assessment->whole_times || !compared_a_time(assessment->findings) ||
        run_set_is_exact(assessment->set))
        return DOUBT_NONE;
    if (assessment->sensitivity.routine)
        return sensitivity_is_too_low(&assessment->sensitivity) ? DOUBT_FEW_SAMPLES : DOUBT_NONE;
    const bool saw_time =
        assessment_whole_time(assessment, SIDE_BASE) > 0 || assessment_whole_time(assessment, SIDE_NEW) > 0;
    return saw_time ? DOUBT_NONE : DOUBT_NO_TIME;
}

/* Adds it if the whole run was not assessed. */
static Finding *whole_run_finding(Assessment *assessment)
{
    GArray *findings = assessment->findings;
    for (guint i = 0; i < findings->len; i++) {
        Finding *finding = findings_at(findings, i);
        if (finding->measure == MEASURE_RUN && !finding->is_budget)
            return finding;
    }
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
    const Doubt doubt = doubt_about_runs(assessment);
    if (doubt == DOUBT_NONE)
        return;
    Finding *whole_run = whole_run_finding(assessment);
    if (whole_run->verdict == VERDICT_INCONCLUSIVE)
        return;
    const unsigned runs = doubt == DOUBT_FEW_SAMPLES ? assessment->sensitivity.runs_to_see_doubling : 0;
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

static bool assess_everything(Assessment *assessment, GError **error)
{
    const bool has_base = comparison_has_base(assessment->comparison);
    if (!check_rule_usage(assessment, error))
        return false;
    if (has_base) {
        if (!assess_changes(assessment, error))
            return false;
        if (!check_lists_match(assessment->set, error))
            return false;
    }
    if (!assess_budgets(assessment, error))
        return false;
    if (!rules_check_patterns(assessment->rules, error))
        return false;
    if (has_base) {
        doubt_a_pass(assessment);
        warn_of_short_run(assessment);
    }
    return true;
}

static Verdict overall_verdict(const GArray *findings)
{
    if (findings_count_verdict(findings, VERDICT_REGRESSION) > 0)
        return VERDICT_REGRESSION;
    if (findings_count_verdict(findings, VERDICT_INCONCLUSIVE) > 0)
        return VERDICT_INCONCLUSIVE;
    return VERDICT_UNCHANGED;
}

bool check_runs(Comparison *comparison, Rules *rules, bool same_machine, Verdict *verdict, GError **error)
{
    show_runtimes_if_named(comparison->set, rules);
    if (!rules->defaults.measures)
        rules->defaults.measures = default_measures(comparison->set);
    if (!check_measures_fit(comparison->set, rules, error))
        return false;
    g_autoptr(Assessment) assessment = assessment_create(comparison, rules, same_machine, error);
    if (!assessment)
        return false;
    if (!assess_everything(assessment, error))
        return false;
    *verdict = overall_verdict(assessment->findings);
    if (!check_report(assessment, *verdict, error))
        return false;
    return selection_check(comparison->set->selection, error);
}
