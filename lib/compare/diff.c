#include "lib/compare/diff.h"

#include "lib/compare/finding_table.h"
#include "lib/util/plural.h"

#include <math.h>

static Kind kind_for(const Comparison *comparison, DiffRows rows, Measure measure)
{
    return measure == MEASURE_LINES || (rows == DIFF_BY_LINE && measure == MEASURE_CALLS) ? KIND_LINE_COUNT
           : rows == DIFF_BY_LINE                                                         ? KIND_LINE
           : rows == DIFF_BY_PATH                                                         ? KIND_PATH
                                  : comparison_routine_kind(comparison);
}

static Measure default_measure(const Comparison *comparison, DiffRows rows)
{
    static const Measure choices[][4] = {
        [DIFF_BY_ROUTINE] = {MEASURE_SELF, MEASURE_TOTAL, MEASURE_CALLS, MEASURE_LINES},
        [DIFF_BY_PATH] = {MEASURE_SELF, MEASURE_TOTAL, MEASURE_CALLS},
        [DIFF_BY_LINE] = {MEASURE_SELF, MEASURE_LINES},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(choices[rows]); i++) {
        const Measure measure = choices[rows][i];
        const Kind kind = kind_for(comparison, rows, measure);
        if (measure_available(comparison, measure, kind, NULL))
            return kind == KIND_LOOP && measure == MEASURE_SELF ? MEASURE_TOTAL : measure;
    }
    return MEASURE_SELF;
}

/* People are spared the rows that are exactly as they were: moves those to the end, and counts the others. */
static guint count_changed(Judge *judge)
{
    guint changed = 0;
    for (guint i = 0; i < judge->findings->len; i++) {
        const Finding finding = *judge_finding(judge, i);
        if (finding.new == finding.base && finding.verdict == VERDICT_UNCHANGED)
            continue;
        *judge_finding(judge, i) = *judge_finding(judge, changed);
        *judge_finding(judge, changed++) = finding;
    }
    return changed;
}

static void add_table(Judge *judge, const Aligned *aligned)
{
    Document *document = judge->comparison->document;
    const guint count =
        judge->comparison->selection->for_people ? count_changed(judge) : judge->findings->len;
    const guint shown = count_within_item_limit(judge, count), same = judge->findings->len - count;
    Table *table = tabulate_findings(judge, shown, NULL);
    if (!table) {
        document_say(document, same ? "No figure differs." : "Nothing matches the filters.");
        return;
    }
    if (shown < count) {
        table->left_out = g_strdup_printf("%u smaller change%s left out; --item all shows every one.",
                                          count - shown, count - shown == 1 ? " is" : "s are");
    }
    if (same)
        table_remark(table, "%u other%s did not change at all.", same, plural(same));
    if (aligned->estimated) {
        table_remark(table, "Estimated: the runs record calls, not paths, so a routine's time is shared "
                            "among its callers by their calls.");
    }
    if (aligned->capped)
        document_warn(document, "estimates stop at the heaviest paths, so a light path may seem new or gone");
}

static void say_whole_run(const Judge *judge)
{
    const Comparison *comparison = judge->comparison;
    const Finding whole = {.base = side_mean(&judge->design, judge->whole, SIDE_BASE),
                           .new = side_mean(&judge->design, judge->whole, SIDE_NEW)};
    g_autofree char *change = isfinite(finding_change(&whole))
                                  ? g_strdup_printf(" (%+.1f%%)", finding_change(&whole))
                                  : g_strdup("");
    const double scale = (double)unit_data_scale(comparison->document->unit);
    document_say(comparison->document, "Whole run (%s): %s to %s%s", judge->whole_statistic,
                 measure_words(comparison, MEASURE_RUN, whole.base).text,
                 measure_words(comparison, MEASURE_RUN, whole.new).text, change);
    json_object_set_new(comparison->document->properties, "whole_run",
                        json_pack("{ss sf sf}", "statistic", judge->whole_statistic, "base",
                                  (double)whole.base / scale, "new", (double)whole.new / scale));
}

bool diff_runs(Comparison *comparison, DiffRows rows, Rules *rules, bool same_machine, GError **error)
{
    Settings *defaults = &rules->defaults;
    const unsigned asked = (unsigned)defaults->values[SETTING_METRIC];
    Measure measure = asked ? (Measure)g_bit_nth_lsf(asked, -1) : default_measure(comparison, rows);
    const Kind kind = kind_for(comparison, rows, measure);
    measure = kind == KIND_LINE_COUNT ? MEASURE_LINES : measure;
    if ((measure == MEASURE_IMBALANCE && rows != DIFF_BY_ROUTINE) ||
        (measure == MEASURE_LINES && rows == DIFF_BY_PATH) ||
        (measure == MEASURE_TOTAL && rows == DIFF_BY_LINE))
        return fail(error, ERROR_USAGE, "--metric %s does not go with that --by", measure_names[measure]);
    if (comparison->selection->focus && (kind == KIND_LINE || kind == KIND_LINE_COUNT || kind == KIND_LOOP)) {
        return fail(error, ERROR_USAGE,
                    "--focus follows call paths, which %s do not have; --match filters by name",
                    kind_info(kind)->name);
    }
    settings_set(defaults, SETTING_METRIC, 1U << measure);
    if (measure_slot(measure, kind) == SLOT_CALLS && !setting_given(defaults, SETTING_MAX_REGRESSION))
        settings_set(defaults, SETTING_MAX_REGRESSION, 0);

    g_autoptr(Judge) judge = judge_create(comparison, rules, same_machine, error);
    if (!judge || !judge_items(judge, kind, measure, FALSE_ALARM_CHANCE, error))
        return false;
    for (guint i = 0; i < judge->findings->len; i++) {
        if (judge_finding(judge, i)->appeared)
            judge_finding(judge, i)->verdict = VERDICT_NEW;
    }
    judge_sort(judge, false);
    comparison_describe(comparison);
    if (judge->whole)
        say_whole_run(judge);
    describe_judgement(judge);
    add_table(judge, comparison->aligned[kind]);
    return true;
}
