#include "lib/compare/diff.h"

#include "lib/compare/assess_items.h"
#include "lib/compare/explain.h"
#include "lib/compare/finding_table.h"
#include "lib/util/plural.h"

#include <math.h>

enum { MOST_DOUBTS_EXPLAINED = 5 };

static bool rows_have_measure(DiffRows rows, Measure measure)
{
    switch (measure) {
    case MEASURE_TOTAL:
        return rows != DIFF_BY_LINE;
    case MEASURE_LINES:
        return rows != DIFF_BY_PATH;
    case MEASURE_IMBALANCE:
        return rows == DIFF_BY_ROUTINE;
    default:
        return true;
    }
}

static Kind kind_of_rows(const RunSet *set, DiffRows rows, Measure measure)
{
    if (rows == DIFF_BY_LINE)
        return measure_is_count(measure) ? KIND_LINE_COUNT : KIND_LINE;
    if (rows == DIFF_BY_PATH)
        return KIND_PATH;
    return measure_kind(set, measure);
}

static Measure default_measure(const RunSet *set, DiffRows rows)
{
    static const Measure preferred[] = {MEASURE_SELF, MEASURE_TOTAL, MEASURE_CALLS, MEASURE_LINES};
    for (size_t i = 0; i < G_N_ELEMENTS(preferred); i++) {
        const Measure measure = preferred[i];
        const Kind kind = kind_of_rows(set, rows, measure);
        const bool loops_lack_it = kind == KIND_LOOP && measure == MEASURE_SELF;
        const bool some_lack_it = measure == MEASURE_SELF && run_set_has_flag(set, RUN_SELF_INCOMPLETE);
        if (!loops_lack_it && !some_lack_it && rows_have_measure(rows, measure) &&
            measure_available(set, measure, kind, NULL))
            return measure;
    }
    return MEASURE_SELF;
}

static Measure choose_measure(const RunSet *set, DiffRows rows, MeasureSet asked)
{
    const Measure measure = asked ? measures_first(asked) : default_measure(set, rows);
    /* The calls of a line are its executions. */
    return rows == DIFF_BY_LINE && measure == MEASURE_CALLS ? MEASURE_LINES : measure;
}

static void say_whole_run(const Assessment *assessment)
{
    const RunSet *set = assessment->set;
    const double base = assessment_whole_time(assessment, SIDE_BASE);
    const double new = assessment_whole_time(assessment, SIDE_NEW);
    const double change = percent_change(base, new);

    g_autoptr(GString) line = g_string_new(NULL);
    g_string_printf(line, "Whole run (%s): %s to %s", assessment_whole_words(assessment),
                    measure_words(set, MEASURE_RUN, base).text, measure_words(set, MEASURE_RUN, new).text);
    if (isfinite(change)) {
        g_string_append(line, " (");
        append_signed_number(line, change, 1);
        g_string_append(line, "%)");
    }
    document_say(set->document, "%s", line->str);

    json_t *whole_run = json_object();
    json_object_set_new(whole_run, "statistic", json_string(assessment->whole_statistic));
    json_object_set_new(whole_run, "base", json_real(measure_data_value(set, MEASURE_RUN, base)));
    json_object_set_new(whole_run, "new", json_real(measure_data_value(set, MEASURE_RUN, new)));
    json_object_set_new(set->document->properties, "whole_run", whole_run);
}

static void add_table(Assessment *assessment, const Alignment *alignment)
{
    const RunSet *set = assessment->set;
    assessment->labels = item_labels_create(set);
    const bool for_people = set->selection->for_people;
    if (for_people)
        explain_doubts(assessment, MOST_DOUBTS_EXPLAINED);
    explain_moves(assessment);
    g_autoptr(GArray) findings = for_people ? findings_filter(assessment->findings, finding_has_changed)
                                            : g_array_ref(assessment->findings);
    const guint same = assessment->findings->len - findings->len;
    const guint shown = findings_within_limit(findings, set->selection->items);
    const guint left_out = findings->len - shown;

    Table *table = tabulate_findings(assessment, findings, shown,
                                     for_people ? NULL : findings_table_for_programs(set->document));
    if (!table) {
        document_say(set->document, same > 0 ? "No figure differs." : "Nothing matches the filters.");
        return;
    }
    if (left_out > 0) {
        table->left_out = g_strdup_printf("%u smaller %s left out; --item all shows every one.", left_out,
                                          left_out == 1 ? "change is" : "changes are");
    }
    if (same > 0)
        table_remark(table, "%u other%s did not change at all.", same, plural(same));
    if (alignment->capped) {
        document_warn(set->document,
                      "estimates stop at the heaviest paths, so a light path may seem new or gone");
    }
}

/* `check` may call a new item a regression; here the table says more by calling it new. */
static void mark_new_items(GArray *findings)
{
    for (guint i = 0; i < findings->len; i++) {
        Finding *finding = findings_at(findings, i);
        if (finding->appeared && finding->verdict != VERDICT_MOVED && !finding->partners.is_rename) {
            finding->verdict = VERDICT_NEW;
            finding->partners = (Partners){0};
        }
    }
}

bool diff_runs(Comparison *comparison, DiffRows rows, Rules *rules, bool same_machine, GError **error)
{
    const RunSet *set = comparison->set;
    Settings *defaults = &rules->defaults;
    const Measure measure = choose_measure(set, rows, defaults->measures);
    if (!rows_have_measure(rows, measure))
        return fail(error, ERROR_USAGE, "--metric %s does not go with that --by", measure_name(measure));
    const Kind kind = kind_of_rows(set, rows, measure);
    if (set->selection->focus && kind != KIND_ROUTINE && kind != KIND_PATH) {
        return fail(error, ERROR_USAGE,
                    "--focus follows call paths, which %s do not have; --match filters by name",
                    kind_info(kind)->name);
    }
    defaults->measures = measure_bit(measure);
    /* No exit status is at stake, so any change in a count has a verdict. */
    if (measure_is_count(measure) && !defaults->given[SETTING_MAX_REGRESSION]) {
        defaults->max_regression = 0;
        defaults->given[SETTING_MAX_REGRESSION] = true;
    }

    g_autoptr(Assessment) assessment = assessment_create(comparison, rules, same_machine, error);
    if (!assessment)
        return false;
    if (!assess_items(assessment, kind, measure, FALSE_ALARM_CHANCE, error))
        return false;
    mark_new_items(assessment->findings);
    findings_sort(assessment->findings, set->catalog, ORDER_BY_CHANGE);

    if (!comparison_describe(comparison, error))
        return false;
    if (assessment->whole_times)
        say_whole_run(assessment);
    assessment_describe(assessment);
    add_table(assessment, comparison->alignments[kind]);
    return true;
}
