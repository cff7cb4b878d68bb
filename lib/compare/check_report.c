#include "lib/compare/check_report.h"

#include "lib/compare/explain.h"
#include "lib/compare/finding_table.h"
#include "lib/compare/sensitivity.h"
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

/* The findings are sorted, the worst first. */
static Verdict worst_verdict(const GArray *findings)
{
    return findings->len > 0 ? findings_at(findings, 0)->verdict : VERDICT_UNCHANGED;
}

static void say_verdict(const Assessment *assessment)
{
    const Verdict verdict = worst_verdict(assessment->findings);
    g_autoptr(GString) title = g_string_new(NULL);
    if (verdict_is_alarm(verdict)) {
        g_string_append(title, capitalised(verdict_name(verdict)).text);
        name_findings(assessment->findings, verdict, assessment->labels, title);
    } else {
        g_string_append(title,
                        comparison_has_base(assessment->comparison) ? "No regression" : NO_BASELINE_TITLE);
    }
    document_say(assessment->set->document, "%s", title->str);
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
        } else if (finding->verdict == VERDICT_UNKNOWN) {
            continue;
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
static void say_sensitivity(const Assessment *assessment, const Sensitivity *sensitivity)
{
    if (!sensitivity->routine || sensitivity_is_too_low(sensitivity))
        return;
    if (sensitivity->detectable_change > (double)assessment->rules->defaults.max_regression) {
        document_say(
            assessment->set->document,
            "These runs would show a %s of %s in %s, the heaviest; smaller ones need more runs.",
            run_set_wording(assessment->set).slowdown,
            percent_words(ceil(100 * sensitivity->detectable_change), 0).text,
            item_words(assessment->labels, run_set_routine_kind(assessment->set), sensitivity->routine));
    }
}

/* The whole run holds that time only if --cpu-time stated it. */
static void warn_of_unseen_libraries(const Assessment *assessment)
{
    const bool whole_run_is_seen = findings_find_whole_run(assessment->findings) &&
                                   g_strcmp0(assessment->whole_statistic, STAT_PROFILED) != 0;
    if (!comparison_misses_libraries(assessment->comparison, SIDE_NEW) || whole_run_is_seen ||
        !assessment_compared_time(assessment))
        return;
    document_warn(assessment->set->document,
                  "time in shared libraries and the kernel was unseen, as -pg samples only the executable: a "
                  "slowdown there would pass. Use `profkit record`, or import with --cpu-time");
}

static void add_properties(const Assessment *assessment, const Sensitivity *sensitivity)
{
    json_t *properties = assessment->set->document->properties;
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
    if ((finding->appeared || finding->vanished) && !verdict_is_alarm(finding->verdict))
        return !finding->is_trifling;
    return finding->verdict != VERDICT_UNCHANGED || finding->measure == MEASURE_RUN;
}

/* All but the lines that are exactly as they were. */
static bool is_shown_to_programs(const Finding *finding)
{
    return finding->measure != MEASURE_LINES || finding_has_changed(finding);
}

void check_report_findings(const Assessment *assessment, Table *for_programs)
{
    g_autoptr(GArray) findings =
        findings_filter(assessment->findings, for_programs ? is_shown_to_programs : is_shown_to_people);
    const guint shown = findings_within_limit(findings, assessment->set->selection->items);
    Table *table = tabulate_findings(assessment, findings, shown, for_programs);
    if (table && shown < findings->len && !table->left_out)
        table->left_out = left_out_remark(findings->len - shown, "finding", "");
}

bool check_report(Assessment *assessment, GError **error)
{
    GArray *findings = assessment->findings;
    findings_sort(findings, assessment->set->catalog, ORDER_BY_VERDICT);
    assessment->labels = item_labels_create(assessment->set);
    const Sensitivity sensitivity = sensitivity_of(assessment);
    const bool has_failed = worst_verdict(findings) == VERDICT_REGRESSION;

    say_verdict(assessment);
    if (!comparison_describe(assessment->comparison, error))
        return false;
    say_scope(assessment);
    if (!has_failed) {
        say_sensitivity(assessment, &sensitivity);
        warn_of_unseen_libraries(assessment);
    }
    assessment_describe(assessment);
    add_properties(assessment, &sensitivity);
    document_list_warnings(assessment->set->document);

    guint explained = 0;
    while (explained < MIN(findings->len, MOST_EXPLAINED) &&
           verdict_is_alarm(findings_at(findings, explained)->verdict))
        explained++;
    if (!explain_alarms(assessment, explained, error))
        return false;
    explain_moves(assessment);
    return true;
}
