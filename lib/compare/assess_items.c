/* Each item is judged alone. If a routine's verdict is then an alarm, it is judged again together with the
 * routines that it may have gained from, and that verdict stands. */
#include "lib/compare/assess_items.h"

#include "lib/compare/moves.h"
#include "lib/model/runtime.h"

#include <math.h>

#define TELLING_PART 0.2 /* of a gain: if so much moved, the rest may have, as through a tail call */
#define LARGE_SHARE 0.05 /* of the whole run: a gain of so much that nothing explains is never a pass */

/* One measure of one kind, being assessed. */
typedef struct {
    Assessment *assessment;
    const Alignment *alignment;
    const RunGroup *sides;
    Measure measure;
    Slot slot;
    bool of_routines;
    double chance;            /* of a false alarm, for all its findings */
    long double whole_weight; /* of those */
    guint first_finding;      /* they are the assessment's from here on */
    double *values;           /* room for one figure in every run */
    GArray *parts;            /* room for the items (Id) that such a figure is made of */
} Pass;

/* ---- The findings, still without verdicts ---- */

static bool could_not_see(const Pass *pass, Id item, Side side)
{
    const Assessment *assessment = pass->assessment;
    const Routine *routine = run_set_routine_of(assessment->set, pass->alignment->kind, item);
    return routine && routine->flags & (ROUTINE_LIBRARY | ROUTINE_STANDARD_LIBRARY) &&
           comparison_misses_libraries(assessment->comparison, side) &&
           !comparison_misses_libraries(assessment->comparison, side == SIDE_BASE ? SIDE_NEW : SIDE_BASE);
}

/* NAN if the side has the item without the figure, or could not have seen the item. */
static long double mean_if_recorded(const Pass *pass, Id item, Side side)
{
    const RunGroup group = pass->sides[side];
    const bool is_recorded = alignment_has(pass->alignment, item, group)
                                 ? alignment_knows(pass->alignment, item, pass->slot, group)
                                 : !could_not_see(pass, item, side);
    return is_recorded ? alignment_mean(pass->alignment, item, pass->slot, group) : NAN;
}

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

static void add_findings(Pass *pass)
{
    const Alignment *alignment = pass->alignment;
    for (Id item = 1; item <= alignment->last; item++) {
        const long double base = mean_if_recorded(pass, item, SIDE_BASE);
        const long double new = mean_if_recorded(pass, item, SIDE_NEW);
        Finding finding = finding_for_item(pass->measure, alignment->kind, item, base, new);
        if (!is_assessed(pass, &finding))
            continue;
        if (isnan(base) || isnan(new)) {
            finding.verdict = VERDICT_UNKNOWN;
        } else {
            finding.appeared = !alignment_has(alignment, item, pass->sides[SIDE_BASE]);
            finding.vanished = !alignment_has(alignment, item, pass->sides[SIDE_NEW]);
            pass->whole_weight += weight_of(&finding);
        }
        g_array_append_val(pass->assessment->findings, finding);
    }
}

/* ---- One figure's verdict ---- */

static Criteria criteria_for(const Pass *pass, const Finding *finding)
{
    const Settings settings = assessment_settings(pass->assessment, finding->kind, finding->item);
    const double part = pass->whole_weight > 0 ? (double)(weight_of(finding) / pass->whole_weight) : 0;
    return assessment_criteria(pass->assessment, pass->measure, &settings, pass->chance * fmin(1, part));
}

static void decide_count(const Pass *pass, const Criteria *criteria, Finding *finding)
{
    finding->verdict = criteria_verdict_by_floors(criteria, finding->base, finding->new);
    const bool is_exact = measure_is_exact(pass->assessment->set, pass->measure);
    if (is_exact && !repeats_differ(&criteria->noise, pass->values))
        return;

    const bool passed_floors = finding->verdict == VERDICT_REGRESSION;
    criteria_decide_by_test(criteria, pass->values, finding);
    if (!is_exact && passed_floors && finding->verdict != VERDICT_REGRESSION)
        criteria_ask_for_runs(criteria, DOUBT_LOSSY_CALLS, finding);
}

/* Of the figure that pass->values and pass->parts hold. */
static void decide_values(const Pass *pass, const Criteria *criteria, Finding *finding)
{
    if (measure_is_count(pass->measure)) {
        decide_count(pass, criteria, finding);
    } else {
        assessment_decide_time(pass->assessment, criteria, pass->of_routines ? pass->parts : NULL,
                               pass->values, finding);
    }
}

static void load_values(const Pass *pass, Id item)
{
    alignment_values(pass->alignment, item, pass->slot, pass->values);
    g_array_set_size(pass->parts, 0);
    g_array_append_val(pass->parts, item);
}

/* The average peer's time, whatever --statistics says, as a mean over the side's runs. */
static double average_peer_time(const Pass *pass, Id item, Side side)
{
    const RunGroup group = pass->sides[side];
    double mean = 0;
    for (guint run = group.first; run < run_group_end(group); run++) {
        const Figure sum = alignment_at(pass->alignment, item, run)->figures[pass->slot];
        mean += (double)figure_or_zero(sum) / run_set_at(pass->assessment->set, run)->workers / group.count;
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
            finding->verdict = VERDICT_UNKNOWN;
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

/* Waiting comes and goes with the other peers' timing, and passes from one call to the next. It is judged as
 * part of the whole run, unless the user singled the routine out. */
static bool is_left_to_whole_run(const Pass *pass, const Finding *finding)
{
    const Assessment *assessment = pass->assessment;
    const Routine *routine = run_set_routine_of(assessment->set, finding->kind, finding->item);
    if (!measure_is_time(pass->measure) || !routine || !routine_waits(routine))
        return false;
    const Selection *selection = assessment->set->selection;
    g_autoptr(GArray) rules = rules_matching(assessment->rules, routine, NULL);
    return rules->len == 0 && !selection->match && !selection->routine_list;
}

static void decide_alone(const Pass *pass, Finding *finding)
{
    if (finding->verdict == VERDICT_UNKNOWN)
        return;
    const Criteria criteria = criteria_for(pass, finding);
    finding->relative_floor = criteria.relative_floor;
    if (pass->measure == MEASURE_IMBALANCE) {
        decide_imbalance(pass, criteria, finding);
    } else if (is_left_to_whole_run(pass, finding)) {
        finding->is_waiting = true;
    } else {
        load_values(pass, finding->item);
        decide_values(pass, &criteria, finding);
    }

    finding->is_trifling = measure_is_time(pass->measure) && finding->verdict == VERDICT_UNCHANGED;
    if (finding->vanished) {
        finding->verdict = VERDICT_GONE;
    } else if (finding->appeared && !verdict_is_alarm(finding->verdict)) {
        finding->verdict = VERDICT_NEW;
    }
}

/* ---- A second look at the alarms ---- */

/* For a gain that is no regression, and that no other routine's loss explains. */
static void settle_unexplained(const Pass *pass, Finding *finding)
{
    const Assessment *assessment = pass->assessment;
    const double gain = assessment_gain(assessment, finding->base, finding->new);
    const bool is_large = gain > LARGE_SHARE * assessment_whole_time(assessment, SIDE_NEW);
    /* A total holds the time of callees, which may have been there before. */
    if (is_large && pass->measure == MEASURE_SELF) {
        finding_set_inconclusive(finding, DOUBT_UNEXPLAINED, 0);
    } else {
        finding->verdict = finding->appeared ? VERDICT_NEW : VERDICT_UNCHANGED;
        finding->runs_needed = 0;
    }
}

/* Whether the whole run grew by half of this time, beyond what the machine explains. */
static bool lengthens_run(const Assessment *assessment, long double time)
{
    const double base = assessment_whole_time(assessment, SIDE_BASE);
    return assessment_gain(assessment, base, assessment_whole_time(assessment, SIDE_NEW)) > time / 2;
}

static Partners name_sources(const GArray *sources)
{
    const double part_worth_naming = 0.1;
    const Source *chief = &g_array_index(sources, Source, 0);
    Partners partners = {.is_rename = chief->is_former_name};
    for (guint i = 0; i < sources->len && !partners.has_more; i++) {
        const Source *source = &g_array_index(sources, Source, i);
        if (source->given < part_worth_naming * chief->given)
            break;
        if (i < PARTNERS_NAMED) {
            partners.items[i] = source->item;
        } else {
            partners.has_more = true;
        }
    }
    return partners;
}

/* The verdict on the routine and its sources as one. The relative floor is that of the largest of them, so
 * that a slowdown cannot hide in a crowd. */
static Finding judge_with_sources(const Pass *pass, const Finding *finding, const GArray *sources)
{
    load_values(pass, finding->item);
    long double largest = finding->new;
    for (guint i = 0; i < sources->len; i++) {
        const Source *source = &g_array_index(sources, Source, i);
        alignment_add_values(pass->alignment, source->item, pass->slot, source->fraction, pass->values);
        g_array_append_val(pass->parts, source->item);
        const long double new =
            alignment_mean(pass->alignment, source->item, pass->slot, pass->sides[SIDE_NEW]);
        largest = fmaxl(largest, source->fraction * new);
    }
    const NoiseModel *noise = &pass->assessment->noise;
    Finding together =
        finding_for_item(pass->measure, finding->kind, finding->item,
                         side_mean(noise, pass->values, SIDE_BASE), side_mean(noise, pass->values, SIDE_NEW));
    Criteria criteria = criteria_for(pass, &together);
    criteria.relative_floor *= (double)(largest / together.new);
    criteria.is_of_refactor = true;
    decide_values(pass, &criteria, &together);
    return together;
}

/* How much of a routine's gain its sources account for. Most is half, or all but what the floor allows. */
typedef enum { COVER_LITTLE, COVER_PERHAPS, COVER_MOST } Cover;

static Cover cover_of(const Pass *pass, const Finding *finding, const GArray *sources)
{
    const double gain = assessment_gain(pass->assessment, finding->base, finding->new);
    const double enough = fmin(gain / 2, gain - criteria_for(pass, finding).absolute_floor);
    double given = 0;
    Cover cover = COVER_LITTLE;
    for (guint i = 0; sources && i < sources->len; i++) {
        const Source *source = &g_array_index(sources, Source, i);
        given += source->given;
        if (source->is_former_name || (given > 0 && given >= enough))
            return COVER_MOST;
        if (source->is_former_host || given >= TELLING_PART * gain)
            cover = COVER_PERHAPS;
    }
    return cover;
}

/* `sources` may be NULL. */
static void reconsider(const Pass *pass, const GArray *sources, Finding *finding)
{
    const Cover cover = cover_of(pass, finding, sources);
    if (cover != COVER_LITTLE) {
        const Finding together = judge_with_sources(pass, finding, sources);
        finding->verdict = verdict_is_alarm(together.verdict) ? together.verdict : VERDICT_MOVED;
        finding->doubt = together.doubt;
        finding->runs_needed = together.runs_needed;
        finding->evidence = together.evidence;
        finding->level = together.level;
        if (cover == COVER_MOST) {
            finding->partners = name_sources(sources);
            finding->partners.base = together.base;
            finding->partners.new = together.new;
            return;
        }
    }
    const bool may_have_moved =
        measure_is_time(pass->measure) && (finding->appeared || cover == COVER_PERHAPS);
    const double gain = assessment_gain(pass->assessment, finding->base, finding->new);
    if (finding->verdict == VERDICT_MOVED || (may_have_moved && !lengthens_run(pass->assessment, gain)))
        settle_unexplained(pass, finding);
}

/* A source of a routine whose time moved has that verdict too, if it vanished or gave most of its loss.
 * `parts_given` has, by item, the part of its loss that went to the gainers so far. */
static void mark_sources(const Finding *gainer, const GArray *sources, Finding *const *by_item,
                         double *parts_given)
{
    for (guint i = 0; i < sources->len; i++) {
        const Source *source = &g_array_index(sources, Source, i);
        Finding *loser = by_item[source->item];
        if (!loser || verdict_is_alarm(loser->verdict) || finding_has_partners(loser))
            continue;
        if (source->given <= 0)
            continue;
        parts_given[source->item] += source->fraction;
        if (parts_given[source->item] >= 0.5 || loser->vanished) {
            loser->verdict = VERDICT_MOVED;
            loser->partners = (Partners){.items = {gainer->item}, .is_rename = source->is_former_name};
        }
    }
}

static bool reconsider_alarms(const Pass *pass, GError **error)
{
    const GArray *findings = pass->assessment->findings;
    g_autofree Finding **by_item = g_new0(Finding *, (size_t)pass->alignment->last + 1);
    g_autoptr(GPtrArray) alarms = g_ptr_array_new();
    for (guint i = pass->first_finding; i < findings->len; i++) {
        Finding *finding = findings_at(findings, i);
        by_item[finding->item] = finding;
        if (verdict_is_alarm(finding->verdict))
            g_ptr_array_add(alarms, finding);
    }
    g_autoptr(Moves) moves = NULL;
    if (alarms->len > 0 && pass->of_routines) {
        moves = moves_find(pass->assessment, pass->measure, error);
        if (!moves)
            return false;
    }

    g_autofree double *parts_given = g_new0(double, (size_t)pass->alignment->last + 1);
    for (guint i = 0; i < alarms->len; i++) {
        Finding *finding = alarms->pdata[i];
        const GArray *sources = moves ? moves_sources(moves, finding->item) : NULL;
        reconsider(pass, sources, finding);
        if (sources && finding->verdict == VERDICT_MOVED)
            mark_sources(finding, sources, by_item, parts_given);
    }
    return true;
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
    g_autoptr(GArray) parts = g_array_new(FALSE, FALSE, sizeof(Id));
    Pass pass = {.assessment = assessment,
                 .alignment = alignment,
                 .sides = assessment->comparison->sides,
                 .measure = measure,
                 .slot = measure_slot(measure, kind),
                 .of_routines = kind == run_set_routine_kind(set),
                 .chance = chance,
                 .first_finding = assessment->findings->len,
                 .values = values,
                 .parts = parts};
    add_findings(&pass);
    for (guint i = pass.first_finding; i < assessment->findings->len; i++)
        decide_alone(&pass, findings_at(assessment->findings, i));
    if (measure != MEASURE_IMBALANCE && !reconsider_alarms(&pass, error))
        return false;
    return selection_check(set->selection, error);
}
