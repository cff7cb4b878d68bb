#include "lib/compare/findings.h"

#include <math.h>

/* A change that would pass at this many times the level is worth another look, though it fails nothing. */
#define SUSPICION 10
#define PLAIN_LEVEL 0.05
#define SUCCESSORS_PART 0.1 /* of the chance of a false alarm; spent only where routines came and went */

const char *const verdict_names[] = {"regression", "inconclusive", "new", "gone", "improvement", "unchanged"};

Slot measure_slot(Measure measure, Kind kind)
{
    return measure == MEASURE_CALLS || measure == MEASURE_LINES ? SLOT_CALLS
           : measure == MEASURE_TOTAL || kind == KIND_LOOP      ? SLOT_TOTAL
                                                                : SLOT_SELF;
}

bool measure_available(const Comparison *comparison, Measure measure, Kind kind, GError **error)
{
    const Slot slot = measure_slot(measure, kind);
    const bool known = comparison_knows(comparison, kind, slot);
    for (guint run = 0; run < comparison->views->len; run++) {
        const View *view = comparison_view(comparison, run);
        if (measure == MEASURE_IMBALANCE && view->peers < 2) {
            return fail(error, ERROR_NO_DATA, "imbalance needs several peers, and '%s' has one",
                        view->run->name);
        }
        if (!known && !dataset_has(view->dataset, kind) &&
            !(kind == KIND_PATH && dataset_has(view->dataset, KIND_ARC))) {
            return fail(error, ERROR_NO_DATA, "'%s' (%s) has no %s; they come from %s", view->run->name,
                        view->run->format, kind_info(kind)->name, kind_info(kind)->provided_by);
        }
    }
    return known ||
           fail(error, ERROR_NO_DATA,
                "not all of these runs record '%s' for their %s; choose another --metric",
                measure_names[measure == MEASURE_TOTAL || slot == SLOT_CALLS ? measure : MEASURE_SELF],
                kind_info(kind)->name);
}

static const Routine *routine_of(const Judge *judge, Kind kind, Id item)
{
    const Catalog *catalog = judge->comparison->catalog;
    return catalog_routine(catalog, catalog_item(catalog, kind, item)->key.routine);
}

/* Time spent waiting for other peers does not follow the machine's speed. */
static bool find_witnesses(Judge *judge, GError **error)
{
    Comparison *comparison = judge->comparison;
    const Kind kind = comparison_routine_kind(comparison);
    Slot slot = measure_slot(MEASURE_SELF, kind);
    slot = comparison_knows(comparison, kind, slot) ? slot : SLOT_TOTAL;
    const Aligned *routines = comparison_align(comparison, kind, error);
    if (!routines)
        return false;
    const bool counted =
        comparison_knows(comparison, kind, SLOT_CALLS) && !comparison_flagged(comparison, RUN_LOSSY_CALLS);
    judge->machine = machine_create(&judge->design);
    judge->witnesses = g_new(guint, (size_t)routines->last + 1);
    for (Id item = 1; item <= routines->last; item++) {
        const double calls = (double)(item_mean(comparison, routines, item, SLOT_CALLS, SIDE_NEW) /
                                      item_mean(comparison, routines, item, SLOT_CALLS, SIDE_BASE));
        item_values(comparison, routines, item, slot, judge->values);
        judge->witnesses[item] =
            routine_of(judge, kind, item)->flags & (ROUTINE_COMMUNICATION | ROUTINE_OVERHEAD) || calls == 0 ||
                    isinf(calls)
                ? NO_WITNESS
                : machine_add_witness(judge->machine, judge->values, counted && isfinite(calls) ? calls : 1);
    }
    machine_settle(judge->machine);
    judge->speed = judge->same_machine ? SAME_SPEED : machine_speed(judge->machine, NO_WITNESS, NULL);
    return true;
}

/* Nanoseconds taken for samples would be a floor that nothing passes. */
static bool check_floors(const Comparison *comparison, const Rules *rules, GError **error)
{
    bool in_seconds =
        rules->defaults.values[SETTING_MIN_TIME] > 0 || rules->whole_run.values[SETTING_MIN_TIME] > 0;
    for (guint i = 0; i < rules->rules->len; i++)
        in_seconds |= g_array_index(rules->rules, Rule, i).settings.values[SETTING_MIN_TIME] > 0;
    return !in_seconds || unit_is_time(comparison->document->unit) ||
           fail(error, ERROR_USAGE,
                "min-time is in seconds, and these runs are in %s; give a share of the run, such as 1%%",
                unit_name(comparison->document->unit));
}

Judge *judge_create(Comparison *comparison, const Rules *rules, bool same_machine, GError **error)
{
    if (!check_floors(comparison, rules, error))
        return NULL;
    g_autoptr(Judge) judge = g_new(Judge, 1);
    *judge = (Judge){.comparison = comparison,
                     .rules = rules,
                     .same_machine = same_machine,
                     .findings = g_array_new(FALSE, FALSE, sizeof(Finding)),
                     .design = comparison_design(comparison, false),
                     .speed = SAME_SPEED,
                     .whole = g_new(double, comparison->views->len),
                     .values = g_new(double, comparison->views->len)};
    if (!whole_run_values(comparison, judge->whole, &judge->whole_statistic, error))
        return NULL;
    if (!judge->whole_statistic)
        g_clear_pointer(&judge->whole, g_free);
    const bool compares_times = judge->whole && comparison->runs[SIDE_BASE];
    return !compares_times || find_witnesses(judge, error) ? g_steal_pointer(&judge) : NULL;
}

void judge_destroy(Judge *judge)
{
    if (!judge)
        return;
    g_array_unref(judge->findings);
    machine_destroy(judge->machine);
    g_free(judge->witnesses);
    g_free(judge->whole);
    g_free(judge->values);
    g_free(judge);
}

bool judge_settings(const Judge *judge, Kind kind, Id item, Settings *settings)
{
    const Comparison *comparison = judge->comparison;
    const Routine *routine = routine_of(judge, kind, item);
    const char *file =
        catalog_text(comparison->catalog, catalog_item(comparison->catalog, kind, item)->key.file);
    *settings = rules_for(judge->rules, routine, file);
    return settings->values[SETTING_IGNORE] == 0 && !(routine && routine->flags & ROUTINE_OVERHEAD) &&
           selection_keeps_item(comparison->selection, comparison->catalog, kind, item);
}

/* One figure on trial. Its values are in judge->values. */
typedef struct {
    Design design;
    Speed speed;
    double relative_floor;
    double absolute_floor;
    double level;
} Trial;

static double time_floor(const Judge *judge, const Settings *settings)
{
    const double floor = (double)settings->values[SETTING_MIN_TIME];
    const double whole = judge->whole ? side_mean(&judge->design, judge->whole, SIDE_BASE) : 0;
    return fmax(floor < 0 ? -floor * whole : floor, judge->design.rounding);
}

/* A change of exactly the floor does not pass it, however the floor was rounded. */
static bool passes_floors(const Trial *trial, long double from, long double to)
{
    return to - from > trial->absolute_floor && to - from > from * trial->relative_floor * (1 + 1e-12L);
}

static Verdict verdict_by_floors(const Trial *trial, long double base, long double new)
{
    return passes_floors(trial, base, new)   ? VERDICT_REGRESSION
           : passes_floors(trial, new, base) ? VERDICT_IMPROVEMENT
                                             : VERDICT_UNCHANGED;
}

static void doubt(Finding *finding, Doubt why)
{
    finding->verdict = VERDICT_INCONCLUSIVE;
    finding->doubt = why;
}

static Evidence decide(const Trial *trial, const double *values, bool tested, Finding *finding)
{
    const double base = side_mean(&trial->design, values, SIDE_BASE) * trial->speed.ratio;
    const Evidence evidence = weigh_change(&trial->design, values, trial->speed);
    finding->verdict = verdict_by_floors(trial, base, side_mean(&trial->design, values, SIDE_NEW));
    finding->p_value = tested ? evidence.p_value : NAN;
    if (!tested || evidence.p_value < trial->level)
        return evidence;
    if (finding->verdict == VERDICT_REGRESSION && evidence.p_value < trial->level * SUSPICION) {
        const bool for_want_of_witness =
            trial->speed.assumed && weigh_change(&trial->design, values, SAME_SPEED).p_value < trial->level;
        doubt(finding, for_want_of_witness ? DOUBT_NO_WITNESS : DOUBT_NOISE);
        finding->runs_needed = for_want_of_witness ? 0 : runs_needed(&trial->design, evidence, trial->level);
    } else {
        finding->verdict = VERDICT_UNCHANGED;
    }
    return evidence;
}

/* The verdict on the times as they are, whatever the machine did. */
static Verdict plain_verdict(Trial trial, const double *values, double level)
{
    Finding finding = {0};
    trial.speed = (Speed){.ratio = 1, .scatter = trial.speed.scatter};
    trial.level = level;
    decide(&trial, values, design_has_test(&trial.design), &finding);
    return finding.verdict;
}

static Evidence judge_time(const Judge *judge, Trial *trial, guint witness, Finding *finding)
{
    const bool adjusts = judge->machine && !judge->same_machine;
    if (adjusts) {
        trial->speed = machine_speed(judge->machine, witness, judge->values);
    } else if (judge->machine) {
        trial->speed.scatter = machine_scatter(judge->machine, witness);
    }
    const Evidence evidence = decide(trial, judge->values, design_has_test(&trial->design), finding);
    if (!adjusts)
        return evidence;
    finding->adjusted = (double)(finding->new / (finding->base * trial->speed.ratio)) - 1;
    /* Standing still while the others move may be no change at all; and a time that fell did fall. */
    const Verdict plain = plain_verdict(*trial, judge->values, PLAIN_LEVEL);
    const bool rest_faster = trial->speed.ratio < 1 - trial->relative_floor;
    if (plain_verdict(*trial, judge->values, trial->level) == VERDICT_IMPROVEMENT) {
        finding->verdict = VERDICT_IMPROVEMENT;
        finding->runs_needed = 0;
    } else if (finding->verdict == VERDICT_REGRESSION && plain != VERDICT_REGRESSION && rest_faster) {
        doubt(finding, DOUBT_REST_FASTER);
    } else if (finding->verdict == VERDICT_IMPROVEMENT && plain != VERDICT_IMPROVEMENT) {
        finding->verdict = VERDICT_UNCHANGED;
    }
    return evidence;
}

static void judge_count(const Judge *judge, Trial *trial, const Settings *settings, Finding *finding)
{
    trial->absolute_floor = (double)settings->values[SETTING_MIN_COUNT];
    finding->verdict = verdict_by_floors(trial, finding->base, finding->new);
    if (finding->measure != MEASURE_CALLS || !comparison_flagged(judge->comparison, RUN_LOSSY_CALLS))
        return;
    trial->design = (Design){.runs = {trial->design.runs[SIDE_BASE], trial->design.runs[SIDE_NEW]},
                             .drift = LOSSY_CALLS_DRIFT};
    const bool passed_floors = finding->verdict == VERDICT_REGRESSION;
    const Evidence evidence = decide(trial, judge->values, true, finding);
    if (passed_floors && finding->verdict != VERDICT_REGRESSION) {
        doubt(finding, DOUBT_LOSSY_CALLS);
        finding->runs_needed = runs_needed(&trial->design, evidence, trial->level);
    }
}

/* The slowest peer's time is tested as any other, with the average peer in the place of the machine. */
static void judge_imbalance(const Judge *judge, Trial *trial, const Aligned *aligned, Finding *finding)
{
    const Comparison *comparison = judge->comparison;
    const Slot slot = measure_slot(MEASURE_IMBALANCE, aligned->kind);
    double averages[SIDE_COUNT] = {0};
    for (guint run = 0; run < aligned->runs; run++) {
        const Observation *seen = observation(aligned, finding->item, run);
        const Side side = run < comparison->runs[SIDE_BASE] ? SIDE_BASE : SIDE_NEW;
        judge->values[run] = (double)figure_or_zero(seen->peak);
        averages[side] += (double)figure_or_zero(seen->figures[slot]) /
                          comparison_view(comparison, run)->peers / comparison->runs[side];
    }
    trial->design = comparison_design(comparison, true);
    trial->speed.ratio = averages[SIDE_NEW] / averages[SIDE_BASE];
    finding->base = side_mean(&trial->design, judge->values, SIDE_BASE) / averages[SIDE_BASE];
    finding->new = side_mean(&trial->design, judge->values, SIDE_NEW) / averages[SIDE_NEW];
    decide(trial, judge->values, design_has_test(&trial->design), finding);
}

static Trial open_trial(const Judge *judge, const Settings *settings, double level, Finding *finding)
{
    finding->adjusted = finding->p_value = NAN;
    finding->limit = (double)settings->values[SETTING_MAX_REGRESSION];
    return (Trial){judge->design, SAME_SPEED, finding->limit, time_floor(judge, settings), level};
}

/* A routine that was renamed, or split off another, is new without making the run any longer. */
static bool lengthens_run(const Judge *judge, long double time)
{
    return judge->whole && side_mean(&judge->design, judge->whole, SIDE_NEW) -
                                   side_mean(&judge->design, judge->whole, SIDE_BASE) * judge->speed.ratio >
                               time / 2;
}

static Evidence judge_item(const Judge *judge, const Aligned *aligned, double level, Finding *finding)
{
    Settings settings;
    judge_settings(judge, aligned->kind, finding->item, &settings);
    Trial trial = open_trial(judge, &settings, level, finding);
    Evidence evidence = {0};
    item_values(judge->comparison, aligned, finding->item, measure_slot(finding->measure, aligned->kind),
                judge->values);
    if (finding->measure == MEASURE_IMBALANCE) {
        judge_imbalance(judge, &trial, aligned, finding);
    } else if (measure_is_time(finding->measure)) {
        const bool is_witness =
            judge->witnesses && aligned->kind == comparison_routine_kind(judge->comparison);
        evidence =
            judge_time(judge, &trial, is_witness ? judge->witnesses[finding->item] : NO_WITNESS, finding);
    } else {
        judge_count(judge, &trial, &settings, finding);
    }
    finding->appeared = !side_has(judge->comparison, aligned, finding->item, SIDE_BASE);
    if (finding->appeared && (finding->verdict > VERDICT_INCONCLUSIVE ||
                              (measure_is_time(finding->measure) && !lengthens_run(judge, finding->new)))) {
        finding->verdict = VERDICT_NEW;
    } else if (!side_has(judge->comparison, aligned, finding->item, SIDE_NEW)) {
        finding->verdict = VERDICT_GONE;
    }
    return evidence;
}

static bool is_on_trial(const Judge *judge, const Aligned *aligned, const Finding *finding)
{
    Settings settings;
    if (!judge_settings(judge, aligned->kind, finding->item, &settings) ||
        !((unsigned)settings.values[SETTING_METRIC] >> finding->measure & 1))
        return false;
    if (finding->measure == MEASURE_IMBALANCE) { /* the peers that wait are the fast ones */
        return finding->base > 0 && finding->new > 0 &&
               !(routine_of(judge, aligned->kind, finding->item)->flags & ROUTINE_COMMUNICATION);
    }
    bool known = false;
    for (guint run = 0; run < aligned->runs; run++) {
        const Observation *seen = observation(aligned, finding->item, run);
        known |= seen->own && figure_known(seen->figures[measure_slot(finding->measure, aligned->kind)]);
    }
    return known;
}

/* A new name, or a new C++ signature, must not hide a slowdown: the routines that came are weighed together
 * against those that went, and the heaviest newcomer answers for them. */
static void judge_successors(const Judge *judge, const Aligned *aligned, guint first, double level)
{
    g_autofree double *values = g_new(double, aligned->runs);
    Finding *heaviest = NULL, together = {.measure = MEASURE_SELF};
    memset(judge->values, 0, aligned->runs * sizeof *judge->values);
    for (guint i = first; i < judge->findings->len; i++) {
        Finding *finding = judge_finding(judge, i);
        if (finding->verdict != VERDICT_NEW && finding->verdict != VERDICT_GONE)
            continue;
        item_values(judge->comparison, aligned, finding->item, measure_slot(MEASURE_SELF, aligned->kind),
                    values);
        for (guint run = 0; run < aligned->runs; run++)
            judge->values[run] += values[run];
        together.base += finding->base;
        together.new += finding->new;
        heaviest = !heaviest || finding->new > heaviest->new ? finding : heaviest;
    }
    const long double growth = together.new - together.base * judge->speed.ratio;
    if (!heaviest || together.base == 0 || heaviest->new < growth / 2 || !lengthens_run(judge, growth))
        return;
    Settings settings;
    judge_settings(judge, aligned->kind, heaviest->item, &settings);
    Trial trial = open_trial(judge, &settings, level, &together);
    judge_time(judge, &trial, NO_WITNESS, &together);
    if (together.verdict > VERDICT_INCONCLUSIVE)
        return;
    heaviest->verdict = together.verdict;
    heaviest->doubt = together.doubt;
    heaviest->runs_needed = together.runs_needed;
    heaviest->p_value = together.p_value;
    heaviest->gone = (double)together.base;
    heaviest->come = (double)together.new;
}

static long double weight_of(const Finding *finding)
{
    return (finding->base + finding->new) * sqrtl(finding->base + finding->new);
}

bool judge_items(Judge *judge, Kind kind, Measure measure, double chance, GError **error)
{
    Comparison *comparison = judge->comparison;
    const Aligned *aligned = measure_available(comparison, measure, kind, error)
                                 ? comparison_align(comparison, kind, error)
                                 : NULL;
    if (!aligned)
        return false;
    const guint first = judge->findings->len;
    long double whole = 0, most = 0;
    for (Id item = 1; item <= aligned->last; item++) {
        const Finding finding = {
            .base = item_mean(comparison, aligned, item, measure_slot(measure, kind), SIDE_BASE),
            .new = item_mean(comparison, aligned, item, measure_slot(measure, kind), SIDE_NEW),
            .item = item,
            .kind = kind,
            .measure = measure};
        if (!is_on_trial(judge, aligned, &finding))
            continue;
        g_array_append_val(judge->findings, finding);
        whole += weight_of(&finding);
    }
    const bool notes_heaviest = !judge->heaviest && measure_is_time(measure) &&
                                design_has_test(&judge->design) &&
                                kind == comparison_routine_kind(comparison);
    Evidence heaviest = {0};
    for (guint i = first; i < judge->findings->len; i++) {
        Finding *finding = judge_finding(judge, i);
        const long double weight = weight_of(finding);
        const Evidence evidence =
            judge_item(judge, aligned, weight > 0 ? chance * (double)(weight / whole) : 0, finding);
        if (notes_heaviest && weight > most && !finding->appeared && finding->verdict != VERDICT_GONE) {
            most = weight;
            heaviest = evidence;
            judge->heaviest = finding->item;
        }
    }
    if (measure == MEASURE_SELF && kind == comparison_routine_kind(comparison))
        judge_successors(judge, aligned, first, chance * SUCCESSORS_PART);
    if (most > 0) {
        const double level = chance * (double)(most / whole);
        judge->detectable = detectable_change(heaviest, level);
        judge->runs_to_see_doubling =
            runs_needed(&judge->design, (Evidence){.score = M_LN2 / heaviest.error}, level);
    }
    return selection_check(comparison->selection, error);
}

/* The steady routines set the speed, so their noise cancels: only that of the remaining time counts. */
static bool remainder_grew(const Judge *judge, const Trial *trial)
{
    memcpy(judge->values, judge->whole, judge->comparison->views->len * sizeof *judge->values);
    machine_leave_unsteady(judge->machine, judge->values);
    const Evidence evidence = weigh_change(&trial->design, judge->values, trial->speed);
    return evidence.score > 0 && evidence.p_value < trial->level;
}

/* A second look at a run that is longer, though perhaps only because of the machine. */
static void weigh_longer_run(const Judge *judge, const Trial *trial, Finding *finding)
{
    const bool plainly_longer = plain_verdict(*trial, judge->whole, trial->level) == VERDICT_REGRESSION;
    const bool slower_machine = trial->speed.ratio > 1 + trial->relative_floor / 2;
    const bool beyond_machine =
        !trial->speed.assumed &&
        passes_floors(trial, finding->base * fmax(1, trial->speed.ratio), finding->new);
    if (beyond_machine && ((plainly_longer && !slower_machine) ||
                           (finding->p_value < PLAIN_LEVEL && remainder_grew(judge, trial)))) {
        finding->verdict = VERDICT_REGRESSION;
        finding->runs_needed = 0;
    } else if (plainly_longer && finding->verdict != VERDICT_INCONCLUSIVE &&
               (slower_machine || trial->speed.assumed)) {
        doubt(finding, trial->speed.assumed ? DOUBT_NO_WITNESS : DOUBT_ALL_SLOWER);
    }
}

void judge_whole_run(Judge *judge, double chance)
{
    const Settings settings = rules_for_whole_run(judge->rules);
    const Design *design = &judge->design;
    Finding finding = {.base = side_mean(design, judge->whole, SIDE_BASE),
                       .new = side_mean(design, judge->whole, SIDE_NEW),
                       .measure = MEASURE_RUN};
    Trial trial = open_trial(judge, &settings, chance, &finding);
    memcpy(judge->values, judge->whole, judge->comparison->views->len * sizeof *judge->values);
    judge_time(judge, &trial, NO_WITNESS, &finding);
    if (finding.verdict != VERDICT_REGRESSION && !judge->same_machine)
        weigh_longer_run(judge, &trial, &finding);
    g_array_append_val(judge->findings, finding);
}

typedef struct {
    const Catalog *catalog;
    bool by_verdict;
} Ordering;

static int compare_findings(gconstpointer left, gconstpointer right, gpointer context)
{
    const Finding *a = left, *b = right;
    const Ordering *ordering = context;
    int order = ordering->by_verdict ? COMPARE(a->verdict, b->verdict) : 0;
    order = order ? order : COMPARE(a->budget, b->budget);
    order = order ? order : COMPARE(a->measure, b->measure);
    order = order ? order : COMPARE(fabsl(b->new - b->base), fabsl(a->new - a->base));
    order = order ? order : COMPARE(b->new, a->new);
    return order ? order : catalog_compare_items(ordering->catalog, a->kind, a->item, b->item);
}

void judge_sort(Judge *judge, bool by_verdict)
{
    g_array_sort_with_data(judge->findings, compare_findings,
                           &(Ordering){judge->comparison->catalog, by_verdict});
}
