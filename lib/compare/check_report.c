#include "lib/compare/check_report.h"

#include "lib/compare/explain.h"
#include "lib/compare/finding_table.h"
#include "lib/util/plural.h"

#include <math.h>

enum { MOST_EXPLAINED = 100, NAMED_IN_TITLE = 3 };

/* Appends ": solve, smooth, halo, and more" for the sorted findings that have the verdict. The whole run is
 * named only if it comes first. */
static void name_findings(const GArray *findings, Verdict verdict, ItemLabels *labels, GString *title)
{
    g_autoptr(GPtrArray) named = g_ptr_array_new();
    for (guint i = 0; i < findings->len && findings_at(findings, i)->verdict == verdict; i++) {
        const Finding *finding = findings_at(findings, i);
        if (!finding->item && named->len > 0)
            continue;
        const char *label = item_words(labels, finding->kind, finding->item);
        if (g_ptr_array_find_with_equal_func(named, label, g_str_equal, NULL))
            continue;
        if (named->len == NAMED_IN_TITLE) {
            g_string_append(title, ", and more");
            return;
        }
        g_string_append(title, named->len == 0 ? ": " : ", ");
        g_string_append(title, label);
        g_ptr_array_add(named, (gpointer)label);
    }
}

static void say_verdict(const Assessment *assessment, Verdict verdict, ItemLabels *labels)
{
    g_autoptr(GString) title = g_string_new(NULL);
    const char *outcome = NULL;
    if (verdict_is_alarm(verdict)) {
        g_string_append(title, verdict == VERDICT_REGRESSION ? "Regression" : "Inconclusive");
        name_findings(assessment->findings, verdict, labels, title);
        outcome = verdict_name(verdict);
    } else if (comparison_has_base(assessment->comparison)) {
        g_string_append(title, "No regression");
        outcome = "pass";
    } else {
        g_string_append(title, "No baseline: nothing was compared");
        outcome = "no baseline";
    }
    Document *document = assessment->set->document;
    document_say(document, "%s", title->str);
    json_object_set_new(document->properties, "verdict", json_string(outcome));
}

/* "self time of 25 routines" */
static char *scope_words(const Assessment *assessment, Measure measure, guint count)
{
    if (measure == MEASURE_RUN)
        return g_strdup_printf("the whole run's %s", assessment_whole_words(assessment));
    const Words title = measure_title(assessment->set, measure);
    const char *figure = measure == MEASURE_IMBALANCE ? measure_name(measure) : title.text;
    const char *noun = item_noun(measure_kind(assessment->set, measure));
    return g_strdup_printf("%s of %u %s%s", figure, count, noun, plural(count));
}

static void say_scope(const Assessment *assessment)
{
    guint counts[MEASURE_COUNT] = {0};
    guint budgets = 0;
    for (guint i = 0; i < assessment->findings->len; i++) {
        const Finding *finding = findings_at(assessment->findings, i);
        if (finding->is_budget) {
            budgets++;
        } else if (finding->measure != MEASURE_RUN || assessment->whole_times) {
            counts[finding->measure]++;
        }
    }

    g_autoptr(GPtrArray) parts = g_ptr_array_new_with_free_func(g_free);
    for (Measure measure = 0; measure < MEASURE_COUNT; measure++) {
        if (counts[measure] > 0)
            g_ptr_array_add(parts, scope_words(assessment, measure, counts[measure]));
    }
    if (budgets > 0)
        g_ptr_array_add(parts, g_strdup_printf("%u budget%s", budgets, plural(budgets)));
    if (parts->len == 0)
        return;
    g_ptr_array_add(parts, NULL);
    g_autofree char *list = g_strjoinv(", ", (char **)parts->pdata);
    document_say(assessment->set->document, "Checked %s.", list);
}

/* Only where a slowdown could pass the floor and yet be lost in the noise. */
static void say_sensitivity(const Assessment *assessment, ItemLabels *labels)
{
    const Sensitivity *sensitivity = &assessment->sensitivity;
    if (!sensitivity->routine || sensitivity_is_too_low(sensitivity))
        return;
    if (sensitivity->detectable_change > (double)assessment->rules->defaults.max_regression) {
        document_say(assessment->set->document,
                     "These runs would show a %s of %s in %s, the heaviest; smaller ones need more runs.",
                     run_set_wording(assessment->set).slowdown,
                     percent_words(ceil(100 * sensitivity->detectable_change), 0).text,
                     item_words(labels, run_set_routine_kind(assessment->set), sensitivity->routine));
    }
}

static void add_properties(const Assessment *assessment)
{
    json_t *properties = assessment->set->document->properties;
    const Sensitivity *sensitivity = &assessment->sensitivity;
    const bool is_known = sensitivity->routine && isfinite(sensitivity->detectable_change);
    json_object_set_new(properties, "detectable_change",
                        is_known ? json_real(100 * sensitivity->detectable_change) : json_null());
    const Run *newest = run_set_newest(assessment->set)->run;
    json_object_set_new(properties, "source_root",
                        json_text(dictionary_get(newest->facts, FACT_SOURCE_ROOT)));
}

/* The whole run, and what changed by enough to matter. */
static bool is_shown_to_people(const Finding *finding)
{
    if (finding->verdict == VERDICT_NEW || finding->verdict == VERDICT_GONE) {
        const bool was_tested = measure_is_time(finding->measure) && !isnan(finding->p_value);
        return !was_tested || finding->p_value < FALSE_ALARM_CHANCE;
    }
    return finding->verdict != VERDICT_UNCHANGED || finding->measure == MEASURE_RUN;
}

/* All but the lines that are exactly as they were. */
static bool is_shown_to_programs(const Finding *finding)
{
    return finding->measure != MEASURE_LINES || finding_has_changed(finding);
}

static bool add_tables(Assessment *assessment, ItemLabels *labels, GError **error)
{
    const Selection *selection = assessment->set->selection;
    GArray *findings = assessment->findings;
    findings_filter(findings, selection->for_people ? is_shown_to_people : is_shown_to_programs);
    const guint shown = findings_within_limit(findings, selection->items);

    const guint most_explained = MIN(shown, MOST_EXPLAINED);
    guint explained = 0;
    while (explained < most_explained && verdict_is_alarm(findings_at(findings, explained)->verdict))
        explained++;
    g_autoptr(GPtrArray) explanations = explain_findings(assessment, labels, explained, error);
    if (!explanations)
        return false;

    Table *table = tabulate_findings(assessment, labels, shown, explanations);
    const guint left_out = findings->len - shown;
    if (table && left_out > 0)
        table->left_out = left_out_remark(left_out, "finding", "");
    return true;
}

bool check_report(Assessment *assessment, Verdict verdict, GError **error)
{
    findings_sort(assessment->findings, assessment->set->catalog, ORDER_BY_VERDICT);
    g_autoptr(ItemLabels) labels = item_labels_create(assessment->set);
    say_verdict(assessment, verdict, labels);
    if (!comparison_describe(assessment->comparison, error))
        return false;
    say_scope(assessment);
    if (verdict != VERDICT_REGRESSION)
        say_sensitivity(assessment, labels);
    assessment_describe(assessment);
    add_properties(assessment);
    return add_tables(assessment, labels, error);
}
