#include "lib/compare/assessment.h"

#include <math.h>
#include <stdio.h>

#define SPEED_WORTH_SAYING 0.05 /* the logarithm of a ratio */

/* Of all calls or executions. Hash seeds and addresses make a program's counts wobble by less. */
#define DEFAULT_COUNT_SHARE 0.002

/* What is counted has its floors to guard against false alarms, and is tested only where repeats differ. */
#define LEVEL_FOR_COUNTS 0.01

static bool has_floor_in_seconds(const Settings *settings)
{
    return settings->min_time.form == FLOOR_IN_NANOSECONDS && settings->min_time.amount > 0;
}

/* Nanoseconds taken for samples would be a floor that nothing passes. */
static bool check_floors(const Rules *rules, Unit unit, GError **error)
{
    bool in_seconds = has_floor_in_seconds(&rules->defaults) || has_floor_in_seconds(&rules->whole_run);
    for (guint i = 0; i < rules->list->len; i++)
        in_seconds |= has_floor_in_seconds(&rules_at(rules, i)->settings);
    if (in_seconds && !unit_is_time(unit)) {
        return fail(error, ERROR_USAGE,
                    "min-time is in seconds, and these runs are in %s; give a share of the run, such as 1%%",
                    unit_name(unit));
    }
    return true;
}

/* Self time where the runs have it. */
static Slot slot_for_speed(const RunSet *set, Kind kind)
{
    const Slot slot = measure_slot(MEASURE_SELF, kind);
    return run_set_knows(set, kind, slot) ? slot : SLOT_TOTAL;
}

/* New to base; 1 unless both sides have counted them exactly. */
static double calls_ratio(const Assessment *assessment, const Alignment *routines, Id item)
{
    const RunGroup *sides = assessment->comparison->sides;
    const long double base = alignment_mean(routines, item, SLOT_CALLS, sides[SIDE_BASE]);
    const long double new = alignment_mean(routines, item, SLOT_CALLS, sides[SIDE_NEW]);
    const bool are_known = base > 0 && new > 0 && measure_is_exact(assessment->set, MEASURE_CALLS);
    return are_known ? (double)(new / base) : 1;
}

static bool estimate_speed(Assessment *assessment, GError **error)
{
    const RunSet *set = assessment->set;
    const Kind kind = run_set_routine_kind(set);
    const Alignment *routines = comparison_align(assessment->comparison, kind, error);
    if (!routines)
        return false;
    const Slot slot = slot_for_speed(set, kind);
    const bool knows_libraries = run_set_knows_libraries(set);

    g_autofree Witness *witnesses = g_new(Witness, (size_t)routines->last + 1);
    g_autofree double *seen_times = g_new0(double, run_set_count(set));
    for (Id item = 1; item <= routines->last; item++) {
        witnesses[item] = routine_witness(run_set_routine_of(set, kind, item), knows_libraries);
        if (witnesses[item] != WITNESS_NONE)
            alignment_add_values(routines, item, slot, 1, seen_times);
    }

    assessment->machine = machine_create(&assessment->noise, seen_times);
    g_autofree double *times = g_new(double, run_set_count(set));
    for (Id item = 1; item <= routines->last; item++) {
        alignment_values(routines, item, slot, times);
        machine_add_routine(assessment->machine, item, witnesses[item], times,
                            calls_ratio(assessment, routines, item));
    }
    machine_finish(assessment->machine);
    if (!assessment->same_machine)
        assessment->speed = machine_speed(assessment->machine, NULL, NULL);
    return true;
}

Assessment *assessment_create(Comparison *comparison, const Rules *rules, bool same_machine, GError **error)
{
    RunSet *set = comparison->set;
    if (!check_floors(rules, set->document->unit, error))
        return NULL;
    if (!comparison_discount_helpers(comparison, error))
        return NULL;
    g_autoptr(Assessment) assessment = g_new(Assessment, 1);
    *assessment = (Assessment){.comparison = comparison,
                               .set = set,
                               .rules = rules,
                               .same_machine = same_machine || !run_set_follows_speed(set),
                               .noise = comparison_noise(comparison, false),
                               .whole_times = g_new(double, run_set_count(set)),
                               .speed = SAME_SPEED,
                               .explanations = g_string_chunk_new(BUFSIZ),
                               .findings = g_array_new(FALSE, FALSE, sizeof(Finding))};
    if (!run_set_whole_times(set, assessment->whole_times, &assessment->whole_statistic, error))
        return NULL;
    if (!assessment->whole_statistic) {
        g_clear_pointer(&assessment->whole_times, g_free);
    }

    const bool compares_times = assessment->whole_times && comparison_has_base(comparison);
    if (compares_times && !run_set_is_exact(set) && !estimate_speed(assessment, error))
        return NULL;
    return g_steal_pointer(&assessment);
}

void assessment_destroy(Assessment *assessment)
{
    if (!assessment)
        return;
    g_free(assessment->whole_times);
    machine_destroy(assessment->machine);
    g_array_unref(assessment->findings);
    g_string_chunk_free(assessment->explanations);
    item_labels_destroy(assessment->labels);
    g_free(assessment);
}

double assessment_whole_time(const Assessment *assessment, Side side)
{
    if (!assessment->whole_times)
        return 0;
    return side_mean(&assessment->noise, assessment->whole_times, side);
}

const char *assessment_whole_words(const Assessment *assessment)
{
    const Unit unit = assessment->set->document->unit;
    return unit_is_time(unit) ? assessment->whole_statistic : unit_name(unit);
}

bool assessment_speed_differs(const Assessment *assessment)
{
    const Speed *speed = &assessment->speed;
    const double change = fabs(log(speed->ratio));
    return !speed->assumed && change > SPEED_WORTH_SAYING && change > 2 * sqrt(speed->variance);
}

Settings assessment_settings(const Assessment *assessment, Kind kind, Id item)
{
    const Catalog *catalog = assessment->set->catalog;
    const ItemKey *key = &catalog_item(catalog, kind, item)->key;
    return rules_for(assessment->rules, catalog_routine(catalog, key->routine),
                     catalog_text(catalog, key->file));
}

bool assessment_includes(const Assessment *assessment, Kind kind, Id item, const Settings *settings)
{
    const RunSet *set = assessment->set;
    const Routine *routine = run_set_routine_of(set, kind, item);
    if (settings->ignore || (routine && routine->flags & ROUTINE_OVERHEAD))
        return false;
    return selection_keeps_item(set->selection, set->catalog, kind, item);
}

static double least_count(const Assessment *assessment, Measure measure, const Settings *settings)
{
    if (settings->given[SETTING_MIN_COUNT] || settings->given[SETTING_MAX_REGRESSION])
        return (double)settings->min_count;
    const RunSet *set = assessment->set;
    const LabelledRun *base = run_set_at(set, comparison_newest(assessment->comparison, SIDE_BASE));
    const Figure all = base->view->dataset->totals[measure_kind(set, measure)].sums[SLOT_CALLS];
    return DEFAULT_COUNT_SHARE * (double)labelled_run_value(base, all);
}

Criteria assessment_criteria(const Assessment *assessment, Measure measure, const Settings *settings,
                             double level)
{
    const RunSet *set = assessment->set;
    Criteria criteria = {.noise = assessment->noise,
                         .speed = SAME_SPEED,
                         .relative_floor = (double)settings->max_regression,
                         .level = level};
    if (measure_is_exact(set, measure) || run_set_is_exact(set))
        criteria.level = LEVEL_FOR_COUNTS;
    if (measure_is_count(measure)) {
        criteria.noise =
            (NoiseModel){.runs = {assessment->noise.runs[SIDE_BASE], assessment->noise.runs[SIDE_NEW]},
                         .drift = measure_is_exact(set, measure) ? 0 : LOSSY_CALLS_DRIFT};
        criteria.absolute_floor = least_count(assessment, measure, settings);
        return criteria;
    }

    double least_time = (double)settings->min_time.amount;
    if (measure_is_time(measure) && run_set_counts_instructions(set)) {
        if (!settings->given[SETTING_MAX_REGRESSION])
            criteria.relative_floor = INSTRUCTIONS_FLOOR;
        if (!settings->given[SETTING_MIN_TIME])
            least_time = fmin(least_time, criteria.relative_floor);
    }
    if (settings->min_time.form == FLOOR_AS_SHARE)
        least_time *= assessment_whole_time(assessment, SIDE_BASE);
    criteria.absolute_floor = fmax(least_time, assessment->noise.rounding);
    return criteria;
}

/* The verdict beside the steady routines. */
static Speed decide_adjusted(const Assessment *assessment, Criteria criteria, const GArray *parts,
                             const double *times, Finding *finding)
{
    const guint runs = run_set_count(assessment->set);
    g_autofree double *steady_times = g_new(double, runs);
    g_autofree double *levelled = g_memdup2(times, runs * sizeof *times);
    criteria.speed = machine_speed(assessment->machine, parts, steady_times);
    if (!criteria.speed.assumed)
        level_times(&criteria.noise, steady_times, levelled);
    criteria_decide(&criteria, levelled, finding);
    return criteria.speed;
}

/* The two views of a time: beside the steady routines, and as it is. */
typedef struct {
    Finding adjusted;
    Speed speed;
    Finding plain;
    Verdict by_floors; /* as it is, with no test */
} TimeVerdicts;

/* Even one machine has moods, so the steady routines may confirm a rise that is plain to see. */
static Finding choose_for_same_machine(const TimeVerdicts *verdicts)
{
    const Verdict adjusted = verdicts->adjusted.verdict;
    const bool confirms = verdict_is_alarm(adjusted) && adjusted < verdicts->plain.verdict;
    return confirms && verdicts->by_floors == VERDICT_REGRESSION ? verdicts->adjusted : verdicts->plain;
}

static Finding choose_for_any_machine(const TimeVerdicts *verdicts, double floor)
{
    const Speed *speed = &verdicts->speed;
    const Verdict plain = verdicts->plain.verdict;
    Finding chosen = verdicts->adjusted;
    /* Where the speed shows no change, the plain test is free of its noise and may settle a doubt. */
    const bool speed_is_same = !speed->assumed && speed->ratio <= 1 + floor / 2;
    const bool settles_doubt =
        chosen.verdict == VERDICT_INCONCLUSIVE && plain == VERDICT_REGRESSION && speed_is_same;
    if (plain == VERDICT_IMPROVEMENT || settles_doubt)
        return verdicts->plain;

    /* Standing still while the others move may be no change at all. */
    const bool rose = verdicts->by_floors == VERDICT_REGRESSION;
    const bool fell = verdicts->by_floors == VERDICT_IMPROVEMENT;
    if ((chosen.verdict == VERDICT_IMPROVEMENT && !fell) ||
        (chosen.verdict == VERDICT_INCONCLUSIVE && !rose)) {
        chosen.verdict = VERDICT_UNCHANGED;
        chosen.runs_needed = 0;
    }
    if (chosen.verdict == VERDICT_REGRESSION && !rose && speed->ratio < 1 - floor)
        finding_set_inconclusive(&chosen, DOUBT_REST_FASTER, 0);
    return chosen;
}

void assessment_decide_time(const Assessment *assessment, const Criteria *criteria, const GArray *parts,
                            const double *times, Finding *finding)
{
    if (!assessment->machine) {
        criteria_decide(criteria, times, finding);
        return;
    }
    TimeVerdicts verdicts = {
        .adjusted = *finding, .plain = *finding, .by_floors = criteria_verdict_on_means(criteria, times)};
    verdicts.speed = decide_adjusted(assessment, *criteria, parts, times, &verdicts.adjusted);
    if (verdicts.by_floors != VERDICT_UNCHANGED || assessment->same_machine) {
        Criteria at_same_speed = *criteria;
        at_same_speed.speed.scatter = verdicts.speed.scatter;
        criteria_decide(&at_same_speed, times, &verdicts.plain);
    }

    if (assessment->same_machine) {
        *finding = choose_for_same_machine(&verdicts);
    } else {
        *finding = choose_for_any_machine(&verdicts, criteria->relative_floor);
        finding->adjusted_change = (double)(finding->new / (finding->base * verdicts.speed.ratio)) - 1;
    }
}

double assessment_gain(const Assessment *assessment, long double base, long double new)
{
    return (double)(new - base * assessment->speed.ratio);
}

bool assessment_compared_time(const Assessment *assessment)
{
    const GArray *findings = assessment->findings;
    for (guint i = 0; i < findings->len; i++) {
        const Finding *finding = findings_at(findings, i);
        if (!finding->is_budget && !measure_is_count(finding->measure))
            return true;
    }
    return false;
}

/* Of runs whose noise is unknown. */
static const char *source_of_figures(const RunSet *set)
{
    if (run_set_newest(set)->counter.method == METHOD_SAMPLING)
        return "samples of an unknown period";
    return unit_is_time(set->document->unit) ? "timers" : unit_name(set->document->unit);
}

void assessment_describe(const Assessment *assessment)
{
    Document *document = assessment->set->document;
    const double ratio = assessment->speed.ratio;
    const bool ratio_is_known =
        assessment->machine && !assessment->same_machine && !assessment->speed.assumed;
    json_t *machine = json_object();
    json_object_set_new(machine, "same", json_boolean(assessment->same_machine));
    json_object_set_new(machine, "time_ratio", ratio_is_known ? json_real(ratio) : json_null());
    json_object_set_new(document->properties, "machine", machine);
    if (!assessment_compared_time(assessment))
        return;

    if (assessment_speed_differs(assessment)) {
        document_say(document,
                     "Most routines take %s %s %s. Verdicts put that down to the machine; "
                     "--same-machine would not.",
                     percent_words(100 * fabs(ratio - 1), 0).text, ratio > 1 ? "more" : "less",
                     run_set_wording(assessment->set).noun);
    }
    const bool floors_only = !noise_is_known(&assessment->noise);
    json_object_set_new(document->properties, "floors_only", json_boolean(floors_only));
    if (!floors_only || run_set_is_exact(assessment->set))
        return;
    g_autofree char *advice = g_strdup_printf(
        "With %s and one run a side, only the floors applied: repeat the runs to measure their noise.",
        source_of_figures(assessment->set));
    /* Programs get no header, nor does one benchmark among several. */
    if (assessment->set->selection->for_people && !assessment->comparison->benchmark) {
        document_say(document, "%s", advice);
    } else {
        document_warn(document, "%s", advice);
    }
}
