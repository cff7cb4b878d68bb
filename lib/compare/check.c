#include "lib/compare/check.h"

#include "lib/compare/budgets.h"
#include "lib/compare/explain.h"
#include "lib/compare/finding_table.h"
#include "lib/util/plural.h"

#include <math.h>

#define WHOLE_RUN_PART 0.1 /* of the chance of a false alarm */
#define TRIPLING 2.0
#define SUSPICIOUSLY_SHORT 0.1 /* of the baseline's time */

enum { MOST_EXPLAINED = 100, NAMED_IN_TITLE = 3 };

#define BIT(measure) (1U << (measure))

static Kind kind_for(const Comparison *comparison, Measure measure)
{
    return measure == MEASURE_LINES ? KIND_LINE_COUNT : comparison_routine_kind(comparison);
}

/* Self time and the whole run's, or the nearest that the runs have. */
static unsigned default_measures(const Comparison *comparison)
{
    unsigned available = 0;
    for (Measure measure = 0; measure <= MEASURE_LINES; measure++) {
        available |=
            measure_available(comparison, measure, kind_for(comparison, measure), NULL) ? BIT(measure) : 0;
    }
    if (comparison_routine_kind(comparison) == KIND_LOOP)
        available &= ~BIT(MEASURE_SELF);
    return available & BIT(MEASURE_SELF) || !available ? BIT(MEASURE_SELF) | BIT(MEASURE_RUN)
           : available & BIT(MEASURE_TOTAL)            ? BIT(MEASURE_TOTAL) | BIT(MEASURE_RUN)
                                                       : available;
}

static unsigned measures_in_use(const Rules *rules)
{
    unsigned measures = (unsigned)rules->defaults.values[SETTING_METRIC];
    for (guint i = 0; i < rules->rules->len; i++) {
        measures |= (unsigned)g_array_index(rules->rules, Rule, i).settings.values[SETTING_METRIC] &
                    ~BIT(MEASURE_RUN);
    }
    return measures;
}

/* A budget must find its routine on the new side: one that was renamed would otherwise escape it. */
static bool rule_is_used(const Judge *judge, const Aligned *aligned, const Rule *rule, bool *heeded)
{
    const Comparison *comparison = judge->comparison;
    bool used = false;
    const bool budget = settings_have_budget(&rule->settings);
    for (Id item = 1; aligned && item <= aligned->last && !(budget && aligned->kind == KIND_LINE_COUNT);
         item++) {
        const ItemKey *key = &catalog_item(comparison->catalog, aligned->kind, item)->key;
        if ((side_has(comparison, aligned, item, SIDE_NEW) ||
             (!budget && side_has(comparison, aligned, item, SIDE_BASE))) &&
            rule_matches(rule, catalog_routine(comparison->catalog, key->routine),
                         catalog_text(comparison->catalog, key->file))) {
            Settings settings;
            used = true;
            *heeded = rule->settings.values[SETTING_IGNORE] != 0 ||
                      judge_settings(judge, aligned->kind, item, &settings);
            if (*heeded)
                break;
        }
    }
    return used;
}

static bool check_rules_match(const Judge *judge, GError **error)
{
    Comparison *comparison = judge->comparison;
    const Rules *rules = judge->rules;
    const Aligned *routines = comparison_align(comparison, comparison_routine_kind(comparison), error);
    const Aligned *lines = NULL;
    if (!routines || (measures_in_use(rules) & BIT(MEASURE_LINES) &&
                      !(lines = comparison_align(comparison, KIND_LINE_COUNT, error))))
        return false;
    for (guint i = 0; i < rules->rules->len; i++) {
        const Rule *rule = &g_array_index(rules->rules, Rule, i);
        bool heeded = false;
        bool used = rule_is_used(judge, routines, rule, &heeded);
        used |= !heeded && rule_is_used(judge, lines, rule, &heeded);
        if (!pattern_check(rule->pattern, error))
            return false;
        if (!used && rule->settings.values[SETTING_OPTIONAL] == 0) {
            return fail(error, ERROR_USAGE,
                        "%s:%u: the pattern '%s' matches no routine%s; correct it, or add `optional = true` "
                        "to the rule",
                        rules->path, rule->line, pattern_expression(rule->pattern),
                        settings_have_budget(&rule->settings) ? " of the new run" : "");
        }
        if (used && !heeded) {
            document_warn(comparison->document,
                          "%s:%u: the rule checks nothing: all that '%s' matches is ignored or filtered out",
                          rules->path, rule->line, pattern_expression(rule->pattern));
        }
    }
    return true;
}

/* One misspelt name in a list would leave its routine unguarded while the others pass. */
static bool check_lists_match(const Comparison *comparison, GError **error)
{
    g_autofree char *unmatched = selection_unmatched(comparison->selection, comparison->catalog);
    return !unmatched || fail(error, ERROR_USAGE,
                              "%s matches nothing in these runs; correct it, or take it out", unmatched);
}

static bool judge_changes(Judge *judge, GError **error)
{
    const Comparison *comparison = judge->comparison;
    const unsigned measures = measures_in_use(judge->rules);
    const bool whole_run =
        measures & BIT(MEASURE_RUN) && rules_for_whole_run(judge->rules).values[SETTING_IGNORE] == 0;
    const unsigned exact =
        BIT(MEASURE_LINES) | (comparison_flagged(comparison, RUN_LOSSY_CALLS) ? 0 : BIT(MEASURE_CALLS));
    const int tested = __builtin_popcount(measures & ~exact & ~BIT(MEASURE_RUN));
    const double whole_part = !whole_run ? 0 : tested ? WHOLE_RUN_PART : 1;
    for (Measure measure = 0; measure < MEASURE_RUN; measure++) {
        if (measures & BIT(measure) &&
            !judge_items(judge, kind_for(comparison, measure), measure,
                         FALSE_ALARM_CHANCE * (1 - whole_part) / MAX(tested, 1), error))
            return false;
    }
    if (judge->findings->len == 0 &&
        (measures & ~BIT(MEASURE_RUN)
             ? selection_filters(comparison->selection) || comparison->selection->focus || !whole_run
             : !whole_run))
        return fail(error, ERROR_USAGE, "the filters and rules leave nothing to check");
    if (whole_run && !judge->whole)
        return fail(error, ERROR_NO_DATA, "not all of these runs record time; choose another --metric");
    if (whole_run)
        judge_whole_run(judge, FALSE_ALARM_CHANCE * whole_part);
    return true;
}

/* Finding nothing means little if the runs could hardly have shown anything. */
static void doubt_a_pass(Judge *judge)
{
    const Design *design = &judge->design;
    Finding *whole = NULL;
    bool timed = false;
    for (guint i = 0; i < judge->findings->len; i++) {
        Finding *finding = judge_finding(judge, i);
        if (finding->verdict == VERDICT_REGRESSION)
            return;
        timed |= !finding->budget && measure_is_time(finding->measure);
        whole = !finding->budget && finding->measure == MEASURE_RUN ? finding : whole;
    }
    const bool partial = comparison_flagged(judge->comparison, RUN_PARTIAL);
    const bool blind =
        timed && judge->whole &&
        (judge->heaviest
             ? judge->detectable > TRIPLING
             : side_mean(design, judge->whole, SIDE_BASE) + side_mean(design, judge->whole, SIDE_NEW) == 0);
    if ((!partial && !blind) || (whole && whole->verdict == VERDICT_INCONCLUSIVE))
        return;
    if (!whole) {
        const Finding finding = {.base = judge->whole ? side_mean(design, judge->whole, SIDE_BASE) : 0,
                                 .new = judge->whole ? side_mean(design, judge->whole, SIDE_NEW) : 0,
                                 .adjusted = NAN,
                                 .p_value = NAN,
                                 .limit = NAN,
                                 .measure = MEASURE_RUN};
        g_array_append_val(judge->findings, finding);
        whole = judge_finding(judge, judge->findings->len - 1);
    }
    whole->verdict = VERDICT_INCONCLUSIVE;
    whole->doubt = partial ? DOUBT_PARTIAL : judge->heaviest ? DOUBT_FEW_SAMPLES : DOUBT_NO_TIME;
    whole->runs_needed = partial ? 0 : judge->runs_to_see_doubling;
}

/* A program that stops at a wrong argument or a missing input looks like a great improvement. */
static void warn_of_short_run(const Judge *judge)
{
    if (judge->whole && side_mean(&judge->design, judge->whole, SIDE_NEW) <
                            SUSPICIOUSLY_SHORT * side_mean(&judge->design, judge->whole, SIDE_BASE)) {
        document_warn(
            judge->comparison->document,
            "the new run took under %.0f%% of the baseline's time; make sure that it did the same work",
            100 * SUSPICIOUSLY_SHORT);
    }
}

static guint count_down_to(const Judge *judge, Verdict verdict)
{
    guint count = 0;
    while (count < judge->findings->len && judge_finding(judge, count)->verdict <= verdict)
        count++;
    return count;
}

static void say_verdict(const Judge *judge, Verdict verdict)
{
    const Comparison *comparison = judge->comparison;
    const bool compared = comparison->runs[SIDE_BASE] > 0;
    const guint count = verdict == VERDICT_UNCHANGED ? 0 : count_down_to(judge, verdict);
    g_autoptr(Namer) namer = namer_create(comparison);
    g_autoptr(GPtrArray) named = g_ptr_array_new();
    g_autoptr(GString) title = g_string_new(verdict == VERDICT_REGRESSION     ? "Regression"
                                            : verdict == VERDICT_INCONCLUSIVE ? "Inconclusive"
                                            : compared                        ? "No regression"
                                                       : "No baseline: nothing was compared");
    for (guint i = 0; i < count && named->len <= NAMED_IN_TITLE; i++) {
        const char *label = namer_label(namer, judge_finding(judge, i)->kind, judge_finding(judge, i)->item);
        if (g_ptr_array_find_with_equal_func(named, label, g_str_equal, NULL) ||
            (named->len && !judge_finding(judge, i)->item))
            continue;
        g_ptr_array_add(named, (gpointer)label);
        g_string_append_printf(title, "%s %s", named->len == 1 ? ":" : ",",
                               named->len > NAMED_IN_TITLE ? "and more" : label);
    }
    document_say(comparison->document, "%s", title->str);
    json_object_set_new(comparison->document->properties, "verdict",
                        json_string(verdict != VERDICT_UNCHANGED ? verdict_names[verdict]
                                    : compared                   ? "pass"
                                                                 : "no baseline"));
}

static void say_scope(const Judge *judge)
{
    const Comparison *comparison = judge->comparison;
    guint counts[MEASURE_COUNT] = {0}, budgets = 0;
    for (guint i = 0; i < judge->findings->len; i++)
        ++*(judge_finding(judge, i)->budget ? &budgets : &counts[judge_finding(judge, i)->measure]);
    g_autoptr(GString) line = g_string_new(NULL);
    for (Measure measure = 0; measure < MEASURE_RUN; measure++) {
        if (counts[measure]) {
            g_string_append_printf(line, ", %s of %u %s%s",
                                   measure == MEASURE_IMBALANCE ? "imbalance" : measure_title(measure),
                                   counts[measure],
                                   measure == MEASURE_LINES                     ? "line"
                                   : kind_for(comparison, measure) == KIND_LOOP ? "loop"
                                                                                : "routine",
                                   plural(counts[measure]));
        }
    }
    if (counts[MEASURE_RUN] && judge->whole)
        g_string_append_printf(line, ", the whole run's %s", judge->whole_statistic);
    if (budgets)
        g_string_append_printf(line, ", %u budget%s", budgets, plural(budgets));
    if (line->len)
        document_say(comparison->document, "Checked%s.", line->str + 1);
    if (!judge->heaviest || count_down_to(judge, VERDICT_REGRESSION) || judge->detectable > TRIPLING)
        return;
    g_autoptr(Namer) namer = namer_create(comparison);
    const double floor = (double)judge->rules->defaults.values[SETTING_MAX_REGRESSION];
    if (judge->detectable > floor) {
        document_say(
            comparison->document,
            "These runs would show a slowdown of %.0f%% in %s, the heaviest; smaller ones need more runs.",
            ceil(100 * judge->detectable),
            namer_label(namer, comparison_routine_kind(comparison), judge->heaviest));
    }
}

/* People see only what changed by enough to matter; programs see all but the lines that did not. */
static bool is_shown(const Judge *judge, const Finding *finding)
{
    if (!judge->comparison->selection->for_people) {
        return finding->verdict != VERDICT_UNCHANGED || finding->measure != MEASURE_LINES ||
               finding->new != finding->base;
    }
    if (finding->verdict != VERDICT_NEW && finding->verdict != VERDICT_GONE)
        return finding->verdict != VERDICT_UNCHANGED || finding->measure == MEASURE_RUN;
    return !measure_is_time(finding->measure) || finding->p_value < FALSE_ALARM_CHANCE ||
           isnan(finding->p_value);
}

static bool add_tables(Judge *judge, GError **error)
{
    const Selection *selection = judge->comparison->selection;
    guint count = 0;
    for (guint i = 0; i < judge->findings->len; i++) {
        if (is_shown(judge, judge_finding(judge, i)))
            *judge_finding(judge, count++) = *judge_finding(judge, i);
    }
    g_array_set_size(judge->findings, count);
    const guint shown = count_within_item_limit(judge, count);
    g_autoptr(GPtrArray) explanations = explain_findings(
        judge, MIN(MIN(shown, MOST_EXPLAINED), count_down_to(judge, VERDICT_INCONCLUSIVE)), error);
    if (!explanations)
        return false;
    Table *table = tabulate_findings(judge, shown, explanations);
    if (table && shown < count) {
        table->left_out = g_strdup_printf("%u more finding%s left out; --item all shows every one.",
                                          count - shown, count - shown == 1 ? " is" : "s are");
    }
    return selection_check(selection, error);
}

bool check_runs(Comparison *comparison, Rules *rules, bool same_machine, Verdict *verdict, GError **error)
{
    if (!setting_given(&rules->defaults, SETTING_METRIC))
        settings_set(&rules->defaults, SETTING_METRIC, default_measures(comparison));
    if (comparison->selection->focus && measures_in_use(rules) & BIT(MEASURE_LINES)) {
        return fail(error, ERROR_USAGE,
                    "--focus follows call paths, which line counts do not have; --match filters by name");
    }
    if (rules->whole_run.given & (BIT(SETTING_MAX_REGRESSION) | BIT(SETTING_MIN_TIME)) &&
        !(measures_in_use(rules) & BIT(MEASURE_RUN))) {
        document_warn(comparison->document,
                      "%s: the floors of [whole run] check nothing, as `run` is not among the metrics",
                      rules->path);
    }
    const bool compared = comparison->runs[SIDE_BASE] > 0;
    g_autoptr(Judge) judge = judge_create(comparison, rules, same_machine, error);
    if (!judge || (rules->rules->len && !check_rules_match(judge, error)) ||
        (compared && (!judge_changes(judge, error) || !check_lists_match(comparison, error))) ||
        !judge_budgets(judge, error))
        return false;
    for (guint i = 0; i < rules->rules->len; i++) {
        if (!pattern_check(g_array_index(rules->rules, Rule, i).pattern, error))
            return false;
    }
    if (compared) {
        doubt_a_pass(judge);
        warn_of_short_run(judge);
    }
    judge_sort(judge, true);
    *verdict =
        count_down_to(judge, VERDICT_INCONCLUSIVE) ? judge_finding(judge, 0)->verdict : VERDICT_UNCHANGED;
    say_verdict(judge, *verdict);
    comparison_describe(comparison);
    say_scope(judge);
    describe_judgement(judge);
    json_object_set_new(comparison->document->properties, "detectable_change",
                        judge->heaviest && isfinite(judge->detectable) ? json_real(100 * judge->detectable)
                                                                       : json_null());
    json_object_set_new(
        comparison->document->properties, "source_root",
        json_text(dictionary_get(side_newest(comparison, SIDE_NEW)->run->facts, FACT_SOURCE_ROOT)));
    return add_tables(judge, error);
}
