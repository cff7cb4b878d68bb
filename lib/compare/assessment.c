#include "lib/compare/assessment.h"
#include "lib/model/runtime.h"

#include <math.h>

#define SPEED_WORTH_SAYING 0.05 /* the logarithm of a ratio */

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

static bool estimate_speed(Assessment *assessment, GError **error)
{
    const RunSet *set = assessment->set;
    const RunGroup *sides = assessment->comparison->sides;
    const Kind kind = run_set_routine_kind(set);
    const Alignment *routines = comparison_align(assessment->comparison, kind, error);
    if (!routines)
        return false;
    const Slot slot = slot_for_speed(set, kind);
    const bool calls_are_exact = run_set_knows(set, kind, SLOT_CALLS) && measure_is_exact(set, MEASURE_CALLS);

    assessment->machine = machine_create(&assessment->noise);
    assessment->references = g_new0(ReferenceId, (size_t)routines->last + 1);
    g_autofree double *times = g_new(double, run_set_count(set));
    for (Id item = 1; item <= routines->last; item++) {
        /* Time spent waiting for other peers does not follow the machine's speed. */
        const Routine *routine = run_set_routine_of(set, kind, item);
        if (routine_waits(routine) || routine->flags & ROUTINE_OVERHEAD)
            continue;
        const long double base_calls = alignment_mean(routines, item, SLOT_CALLS, sides[SIDE_BASE]);
        const long double new_calls = alignment_mean(routines, item, SLOT_CALLS, sides[SIDE_NEW]);
        const bool called_on_one_side = (base_calls > 0) != (new_calls > 0);
        if (called_on_one_side)
            continue;
        const double calls_ratio = calls_are_exact && base_calls > 0 ? (double)(new_calls / base_calls) : 1;
        alignment_values(routines, item, slot, times);
        assessment->references[item] = machine_add_reference(assessment->machine, times, calls_ratio);
    }
    machine_finish(assessment->machine);
    if (!assessment->same_machine)
        assessment->speed = machine_speed(assessment->machine, NO_REFERENCE);
    return true;
}

Assessment *assessment_create(Comparison *comparison, const Rules *rules, bool same_machine, GError **error)
{
    RunSet *set = comparison->set;
    if (!check_floors(rules, set->document->unit, error))
        return NULL;
    g_autoptr(Assessment) assessment = g_new(Assessment, 1);
    *assessment = (Assessment){.comparison = comparison,
                               .set = set,
                               .rules = rules,
                               .same_machine = same_machine || !run_set_follows_speed(set),
                               .noise = comparison_noise(comparison, false),
                               .whole_times = g_new(double, run_set_count(set)),
                               .speed = SAME_SPEED,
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
    g_free(assessment->references);
    g_array_unref(assessment->findings);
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

Criteria assessment_criteria(const Assessment *assessment, const Settings *settings, double level)
{
    double least_time = (double)settings->min_time.amount;
    if (settings->min_time.form == FLOOR_AS_SHARE)
        least_time *= assessment_whole_time(assessment, SIDE_BASE);
    return (Criteria){.noise = assessment->noise,
                      .speed = SAME_SPEED,
                      .relative_floor = (double)settings->max_regression,
                      .absolute_floor = fmax(least_time, assessment->noise.rounding),
                      .level = level};
}

/* Standing still while the others move may be no change at all; and a time that fell did fall. */
static void heed_unadjusted_times(const Criteria *criteria, const double *times, Finding *finding)
{
    if (criteria_unadjusted_verdict(criteria, times, criteria->level) == VERDICT_IMPROVEMENT) {
        finding->verdict = VERDICT_IMPROVEMENT;
        finding->runs_needed = 0;
        return;
    }
    if (finding->verdict == criteria_unadjusted_verdict(criteria, times, SINGLE_TEST_LEVEL))
        return;
    const bool rest_faster = criteria->speed.ratio < 1 - criteria->relative_floor;
    if (finding->verdict == VERDICT_REGRESSION && rest_faster) {
        finding_set_inconclusive(finding, DOUBT_REST_FASTER, 0);
    } else if (finding->verdict == VERDICT_IMPROVEMENT) {
        finding->verdict = VERDICT_UNCHANGED;
    }
}

Evidence assessment_decide_time(const Assessment *assessment, Criteria *criteria, ReferenceId own,
                                double *times, Finding *finding)
{
    if (!assessment->machine)
        return criteria_decide(criteria, times, finding);

    const Speed speed = machine_speed(assessment->machine, own);
    if (assessment->same_machine) {
        criteria->speed.scatter = speed.scatter;
        return criteria_decide(criteria, times, finding);
    }

    criteria->speed = speed;
    if (!speed.assumed)
        machine_level_times(assessment->machine, own, times);
    const Evidence evidence = criteria_decide(criteria, times, finding);
    finding->adjusted_change = (double)(finding->new / (finding->base * speed.ratio)) - 1;
    heed_unadjusted_times(criteria, times, finding);
    return evidence;
}

static bool compared_any_time(const GArray *findings)
{
    for (guint i = 0; i < findings->len; i++) {
        const Finding *finding = findings_at(findings, i);
        if (!finding->is_budget && !measure_is_count(finding->measure))
            return true;
    }
    return false;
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
    if (!compared_any_time(assessment->findings))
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
        unit_is_time(document->unit) ? "timers" : unit_name(document->unit));
    if (assessment->set->selection->for_people) {
        document_say(document, "%s", advice);
    } else {
        document_warn(document, "%s", advice);
    }
}
