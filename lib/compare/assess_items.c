#include "lib/compare/assess_items.h"
#include "lib/model/runtime.h"

#include <math.h>

/* Of the chance of a false alarm, and on top of it. It is spent only where routines came and went. */
#define REPLACEMENTS_PART 0.1

/* One measure of one kind, being assessed. */
typedef struct {
    Assessment *assessment;
    const Alignment *alignment;
    const RunGroup *sides;
    Measure measure;
    Slot slot;
    bool of_routines;
    guint first_finding; /* its findings are the assessment's from here on */
    double *values;      /* room for one figure in every run */
} Pass;

static bool is_assessed(const Pass *pass, const Finding *finding)
{
    const Assessment *assessment = pass->assessment;
    const Settings settings = assessment_settings(assessment, finding->kind, finding->item);
    if (!assessment_includes(assessment, finding->kind, finding->item, &settings))
        return false;
    if (!measures_hold(settings.measures, pass->measure))
        return false;
    if (pass->measure == MEASURE_IMBALANCE) {
        /* In communication, the peers that take longest are the fast ones, which wait. */
        const Routine *routine = run_set_routine_of(assessment->set, finding->kind, finding->item);
        return finding->base > 0 && finding->new > 0 && !routine_waits(routine);
    }
    return alignment_knows(pass->alignment, finding->item, pass->slot, pass->sides[SIDE_BASE]) ||
           alignment_knows(pass->alignment, finding->item, pass->slot, pass->sides[SIDE_NEW]);
}

/* The chance of a false alarm is shared out by time to the power 1.5, so that a thousand trifling routines do
 * not blunt the test of those that matter. */
static long double weight_of(const Finding *finding)
{
    const long double both = finding->base + finding->new;
    return both * sqrtl(both);
}

/* Adds the findings, still without verdicts, and gives the sum of their weights. */
static long double add_findings(const Pass *pass)
{
    const Alignment *alignment = pass->alignment;
    long double whole_weight = 0;
    for (Id item = 1; item <= alignment->last; item++) {
        const long double base = alignment_mean(alignment, item, pass->slot, pass->sides[SIDE_BASE]);
        const long double new = alignment_mean(alignment, item, pass->slot, pass->sides[SIDE_NEW]);
        Finding finding = finding_for_item(pass->measure, alignment->kind, item, base, new);
        if (!is_assessed(pass, &finding))
            continue;
        finding.appeared = !alignment_has(alignment, item, pass->sides[SIDE_BASE]);
        g_array_append_val(pass->assessment->findings, finding);
        whole_weight += weight_of(&finding);
    }
    return whole_weight;
}

static Evidence decide_time(const Pass *pass, Criteria criteria, Finding *finding)
{
    const Assessment *assessment = pass->assessment;
    const bool may_be_reference = pass->of_routines && assessment->references;
    const ReferenceId own = may_be_reference ? assessment->references[finding->item] : NO_REFERENCE;
    alignment_values(pass->alignment, finding->item, pass->slot, pass->values);
    return assessment_decide_time(assessment, &criteria, own, pass->values, finding);
}

static void decide_count(const Pass *pass, Criteria criteria, const Settings *settings, Finding *finding)
{
    criteria.absolute_floor = (double)settings->min_count;
    finding->verdict = criteria_verdict_by_floors(&criteria, finding->base, finding->new);
    if (measure_is_exact(pass->assessment->set, pass->measure))
        return;

    const bool passed_floors = finding->verdict == VERDICT_REGRESSION;
    criteria.noise = (NoiseModel){.runs = {pass->sides[SIDE_BASE].count, pass->sides[SIDE_NEW].count},
                                  .drift = LOSSY_CALLS_DRIFT};
    alignment_values(pass->alignment, finding->item, pass->slot, pass->values);
    const Evidence evidence = criteria_decide_by_test(&criteria, pass->values, finding);
    if (passed_floors && finding->verdict != VERDICT_REGRESSION) {
        const unsigned runs = runs_needed(&criteria.noise, evidence.score, criteria.level);
        finding_set_inconclusive(finding, DOUBT_LOSSY_CALLS, runs);
    }
}

/* The average peer's time, whatever --statistics says, as a mean over the side's runs. */
static double average_peer_time(const Pass *pass, Id item, Side side)
{
    const RunGroup group = pass->sides[side];
    double mean = 0;
    for (guint run = group.first; run < run_group_end(group); run++) {
        const Figure sum = alignment_at(pass->alignment, item, run)->figures[pass->slot];
        mean += (double)figure_or_zero(sum) / run_set_at(pass->assessment->set, run)->peers / group.count;
    }
    return mean;
}

/* The slowest peer's time is tested as any other, with the average peer in the place of the machine. */
static void decide_imbalance(const Pass *pass, Criteria criteria, Finding *finding)
{
    double *slowest = pass->values;
    for (guint run = 0; run < run_set_count(pass->assessment->set); run++) {
        const Figure peak = alignment_at(pass->alignment, finding->item, run)->peak;
        if (!figure_known(peak)) {
            finding->base = NAN;
            finding->new = NAN;
            return;
        }
        slowest[run] = (double)peak;
    }
    const double base_average = average_peer_time(pass, finding->item, SIDE_BASE);
    const double new_average = average_peer_time(pass, finding->item, SIDE_NEW);

    criteria.noise = comparison_noise(pass->assessment->comparison, true);
    criteria.speed.ratio = new_average / base_average;
    finding->base = side_mean(&criteria.noise, slowest, SIDE_BASE) / base_average;
    finding->new = side_mean(&criteria.noise, slowest, SIDE_NEW) / new_average;
    criteria_decide(&criteria, slowest, finding);
}

/* Whether the whole run grew by half of this time, beyond what the machine explains. */
static bool lengthens_run(const Assessment *assessment, long double time)
{
    if (!assessment->whole_times)
        return false;
    const double expected = assessment_whole_time(assessment, SIDE_BASE) * assessment->speed.ratio;
    return assessment_whole_time(assessment, SIDE_NEW) - expected > time / 2;
}

/* A routine that was renamed, or split off another, is new without making the run any longer. */
static bool is_merely_new(const Assessment *assessment, const Finding *finding)
{
    if (!finding->appeared)
        return false;
    if (!verdict_is_alarm(finding->verdict))
        return true;
    return measure_is_time(finding->measure) && !lengthens_run(assessment, finding->new);
}

/* Gives evidence only for a time. */
static Evidence decide_item(const Pass *pass, double level, Finding *finding)
{
    const Assessment *assessment = pass->assessment;
    const Settings settings = assessment_settings(assessment, finding->kind, finding->item);
    const Criteria criteria = assessment_criteria(assessment, &settings, level);
    finding->relative_floor = criteria.relative_floor;

    Evidence evidence = {0};
    if (pass->measure == MEASURE_IMBALANCE) {
        decide_imbalance(pass, criteria, finding);
    } else if (measure_is_count(pass->measure)) {
        decide_count(pass, criteria, &settings, finding);
    } else {
        evidence = decide_time(pass, criteria, finding);
    }

    if (is_merely_new(assessment, finding)) {
        finding->verdict = VERDICT_NEW;
    } else if (!alignment_has(pass->alignment, finding->item, pass->sides[SIDE_NEW])) {
        finding->verdict = VERDICT_GONE;
    }
    return evidence;
}

static Sensitivity sensitivity_of(const NoiseModel *noise, Id routine, Evidence evidence, double level)
{
    const double score_of_doubling = M_LN2 / evidence.error;
    return (Sensitivity){.routine = routine,
                         .detectable_change = detectable_change(evidence, level),
                         .runs_to_see_doubling = runs_needed(noise, score_of_doubling, level)};
}

static void decide_findings(const Pass *pass, double chance, long double whole_weight)
{
    Assessment *assessment = pass->assessment;
    struct {
        Id item;
        long double weight;
        Evidence evidence;
        double level;
    } heaviest = {0};

    for (guint i = pass->first_finding; i < assessment->findings->len; i++) {
        Finding *finding = findings_at(assessment->findings, i);
        const long double weight = weight_of(finding);
        const double level = weight > 0 ? chance * (double)(weight / whole_weight) : 0;
        const Evidence evidence = decide_item(pass, level, finding);
        const bool on_both_sides = !finding->appeared && finding->verdict != VERDICT_GONE;
        if (on_both_sides && weight > heaviest.weight) {
            heaviest.item = finding->item;
            heaviest.weight = weight;
            heaviest.evidence = evidence;
            heaviest.level = level;
        }
    }

    const bool tested_times = measure_is_time(pass->measure) && noise_is_known(&assessment->noise);
    if (tested_times && pass->of_routines && heaviest.item && !assessment->sensitivity.routine) {
        assessment->sensitivity =
            sensitivity_of(&assessment->noise, heaviest.item, heaviest.evidence, heaviest.level);
    }
}

/* Adds up the routines that are new or gone: their means in `together`, and their times in each run. Gives
 * the one with most new time, or NULL if there are none. */
static Finding *add_up_new_and_gone(const Pass *pass, Finding *together, double *times)
{
    const Assessment *assessment = pass->assessment;
    Finding *heaviest = NULL;
    for (guint i = pass->first_finding; i < assessment->findings->len; i++) {
        Finding *finding = findings_at(assessment->findings, i);
        if (finding->verdict != VERDICT_NEW && finding->verdict != VERDICT_GONE)
            continue;
        alignment_values(pass->alignment, finding->item, pass->slot, pass->values);
        for (guint run = 0; run < run_set_count(assessment->set); run++)
            times[run] += pass->values[run];
        together->base += finding->base;
        together->new += finding->new;
        if (!heaviest || finding->new > heaviest->new)
            heaviest = finding;
    }
    return heaviest;
}

/* A new name, or a new C++ signature, must not hide a slowdown: the routines that came are tested together
 * against those that went, and the heaviest new one gets the verdict. */
static void decide_replacements(const Pass *pass, double level)
{
    const Assessment *assessment = pass->assessment;
    Finding together = finding_for_item(pass->measure, pass->alignment->kind, NO_ID, 0, 0);
    g_autofree double *times = g_new0(double, run_set_count(assessment->set));
    Finding *heaviest = add_up_new_and_gone(pass, &together, times);
    if (!heaviest || together.base == 0)
        return;
    const long double growth = together.new - together.base * assessment->speed.ratio;
    if (heaviest->new < growth / 2 || !lengthens_run(assessment, growth))
        return;

    const Settings settings = assessment_settings(assessment, heaviest->kind, heaviest->item);
    Criteria criteria = assessment_criteria(assessment, &settings, level);
    assessment_decide_time(assessment, &criteria, NO_REFERENCE, times, &together);
    if (!verdict_is_alarm(together.verdict))
        return;
    heaviest->verdict = together.verdict;
    heaviest->doubt = together.doubt;
    heaviest->runs_needed = together.runs_needed;
    heaviest->p_value = together.p_value;
    heaviest->time_of_gone = (double)together.base;
    heaviest->time_of_new = (double)together.new;
}

bool assess_items(Assessment *assessment, Kind kind, Measure measure, double chance, GError **error)
{
    const RunSet *set = assessment->set;
    if (!measure_available(set, measure, kind, error))
        return false;
    const Alignment *alignment = comparison_align(assessment->comparison, kind, error);
    if (!alignment)
        return false;

    g_autofree double *values = g_new(double, run_set_count(set));
    const Pass pass = {.assessment = assessment,
                       .alignment = alignment,
                       .sides = assessment->comparison->sides,
                       .measure = measure,
                       .slot = measure_slot(measure, kind),
                       .of_routines = kind == run_set_routine_kind(set),
                       .first_finding = assessment->findings->len,
                       .values = values};
    const long double whole_weight = add_findings(&pass);
    decide_findings(&pass, chance, whole_weight);
    if (measure == MEASURE_SELF && pass.of_routines)
        decide_replacements(&pass, chance * REPLACEMENTS_PART);
    return selection_check(set->selection, error);
}
