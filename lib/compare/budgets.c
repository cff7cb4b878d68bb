#include "lib/compare/budgets.h"

#include "lib/compare/student.h"

#include <math.h>

/* A time of exactly its budget is not over it, however the budget was rounded. */
#define BUDGET_MARGIN (1 + 1e-15L)

typedef struct {
    Setting setting;
    Measure measure;
    long double limit; /* nanoseconds or calls; a share is the time that it comes to */
} Budget;

/* The variance of the new side's mean, as its repeats show it; 0 if it has one run. */
static double variance_among_repeats(const NoiseModel *noise, const double *times)
{
    const unsigned runs = noise->runs[SIDE_NEW];
    if (runs < 2)
        return 0;
    const double *new_times = times + side_start(noise, SIDE_NEW);
    const double mean = side_mean(noise, times, SIDE_NEW);
    double squares = 0;
    for (unsigned run = 0; run < runs; run++)
        squares += (new_times[run] - mean) * (new_times[run] - mean);
    return squares / (runs - 1) / runs;
}

/* A time that is over its budget by less than its noise is inconclusive. */
static void test_excess(const NoiseModel *noise, const double *times, Finding *finding)
{
    const unsigned runs = noise->runs[SIDE_NEW];
    const double limit = (double)finding->base;
    const double of_counting = limit * noise->sample_weight[SIDE_NEW];
    const double of_repeats = variance_among_repeats(noise, times);
    const double variance = fmax(of_counting, of_repeats);
    if (variance == 0)
        return;

    const double score = (side_mean(noise, times, SIDE_NEW) - limit) / sqrt(variance);
    const double freedom = of_repeats > of_counting ? runs - 1.0 : INFINITY;
    finding->evidence.p_value = student_tail(score, freedom);
    if (finding->evidence.p_value < FALSE_ALARM_CHANCE)
        return;
    const NoiseModel equal_sides = {.runs = {runs, runs}};
    finding_set_inconclusive(finding, DOUBT_NOISE, runs_needed(&equal_sides, score, FALSE_ALARM_CHANCE));
}

/* `finding` has the limit as its base. `values` has the figure in every run. */
static void add_budget_finding(Assessment *assessment, Finding finding, const double *values)
{
    finding.is_budget = true;
    if (finding.measure == MEASURE_CALLS) {
        if (finding.new > finding.base)
            finding.verdict = VERDICT_REGRESSION;
    } else if (finding.new > finding.base * BUDGET_MARGIN) {
        finding.verdict = VERDICT_REGRESSION;
        test_excess(&assessment->noise, values, &finding);
    }
    if (finding.measure == MEASURE_SHARE) {
        const long double to_percent = 100.0L / assessment_whole_time(assessment, SIDE_NEW);
        finding.base *= to_percent;
        finding.new *= to_percent;
    }
    g_array_append_val(assessment->findings, finding);
}

static bool fail_unrecorded(const Assessment *assessment, Setting setting, GError **error)
{
    const Unit unit = assessment->set->document->unit;
    const bool in_seconds = setting == SETTING_MAX_SECONDS || setting == SETTING_MAX_TOTAL_SECONDS;
    if (in_seconds && !unit_is_time(unit)) {
        return fail(error, ERROR_NO_DATA,
                    "%s sets %s, which these runs do not record: they are compared in %s",
                    assessment->rules->path, setting_name(setting), unit_name(unit));
    }
    return fail(error, ERROR_NO_DATA, "%s sets %s, which these runs do not record", assessment->rules->path,
                setting_name(setting));
}

static bool runs_record(const Assessment *assessment, Kind kind, Measure measure)
{
    const RunSet *set = assessment->set;
    if (!run_set_knows(set, kind, measure_slot(measure, kind)))
        return false;
    if (measure == MEASURE_SHARE)
        return assessment_whole_time(assessment, SIDE_NEW) > 0;
    return measure == MEASURE_CALLS || unit_is_time(set->document->unit);
}

static bool assess_budget(Assessment *assessment, const Alignment *routines, Id item, const Budget *budget,
                          GError **error)
{
    if (!runs_record(assessment, routines->kind, budget->measure))
        return fail_unrecorded(assessment, budget->setting, error);
    const RunGroup new_side = assessment->comparison->sides[SIDE_NEW];
    const Slot slot = measure_slot(budget->measure, routines->kind);
    if (slot == SLOT_CALLS && !alignment_knows(routines, item, slot, new_side)) {
        document_warn(assessment->set->document,
                      "%s: max-calls is not checked for routines whose calls were not counted; `profkit "
                      "report` leaves their calls blank",
                      assessment->rules->path);
        return true;
    }
    g_autofree double *values = g_new(double, run_set_count(assessment->set));
    alignment_values(routines, item, slot, values);
    const long double mean = alignment_mean(routines, item, slot, new_side);
    const Finding finding = finding_for_item(budget->measure, routines->kind, item, budget->limit, mean);
    add_budget_finding(assessment, finding, values);
    return true;
}

static bool assess_routine(Assessment *assessment, const Alignment *routines, Id item, GError **error)
{
    const Settings settings = assessment_settings(assessment, routines->kind, item);
    if (!assessment_includes(assessment, routines->kind, item, &settings))
        return true;
    if (!alignment_has(routines, item, assessment->comparison->sides[SIDE_NEW]))
        return true;

    const long double share_as_time = settings.max_share * assessment_whole_time(assessment, SIDE_NEW);
    const Budget budgets[] = {
        {.setting = SETTING_MAX_SECONDS, .measure = MEASURE_SELF, .limit = settings.max_self_time},
        {.setting = SETTING_MAX_TOTAL_SECONDS, .measure = MEASURE_TOTAL, .limit = settings.max_total_time},
        {.setting = SETTING_MAX_SHARE, .measure = MEASURE_SHARE, .limit = share_as_time},
        {.setting = SETTING_MAX_CALLS, .measure = MEASURE_CALLS, .limit = settings.max_calls},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(budgets); i++) {
        if (!settings.given[budgets[i].setting])
            continue;
        if (!assess_budget(assessment, routines, item, &budgets[i], error))
            return false;
    }
    return true;
}

static bool assess_whole_run_budget(Assessment *assessment, GError **error)
{
    const Settings settings = rules_for_whole_run(assessment->rules);
    if (!settings.given[SETTING_MAX_SECONDS])
        return true;
    if (!assessment->whole_times || !unit_is_time(assessment->set->document->unit))
        return fail_unrecorded(assessment, SETTING_MAX_SECONDS, error);
    const double time = assessment_whole_time(assessment, SIDE_NEW);
    add_budget_finding(assessment, finding_for_whole_run(settings.max_self_time, time),
                       assessment->whole_times);
    return true;
}

static bool any_routine_has_budget(const Rules *rules)
{
    for (guint i = 0; i < rules->list->len; i++) {
        if (settings_have_budget(&rules_at(rules, i)->settings))
            return true;
    }
    return settings_have_budget(&rules->defaults);
}

bool assess_budgets(Assessment *assessment, GError **error)
{
    if (!assess_whole_run_budget(assessment, error))
        return false;
    if (!any_routine_has_budget(assessment->rules))
        return true;
    const Alignment *routines =
        comparison_align(assessment->comparison, run_set_routine_kind(assessment->set), error);
    if (!routines)
        return false;
    for (Id item = 1; item <= routines->last; item++) {
        if (!assess_routine(assessment, routines, item, error))
            return false;
    }
    return true;
}
