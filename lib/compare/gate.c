#include "lib/compare/gate.h"

#include "lib/compare/check.h"
#include "lib/compare/gate_report.h"
#include "lib/compare/rule_usage.h"

const char *outcome_name(Outcome outcome)
{
    static const char *const names[OUTCOME_COUNT] = {
        [OUTCOME_REGRESSION] = "regression",
        [OUTCOME_INCONCLUSIVE] = "inconclusive",
        [OUTCOME_NOT_RUN] = "not run",
        [OUTCOME_NO_BASELINE] = "no baseline",
        [OUTCOME_PASS] = "pass",
    };
    return names[outcome];
}

void gate_destroy(Gate *gate)
{
    if (!gate)
        return;
    for (guint i = 0; i < gate->benchmarks->len; i++) {
        CheckedBenchmark *checked = gate_benchmark(gate, i);
        assessment_destroy(checked->assessment);
        comparison_destroy(checked->comparison);
        if (checked->document != gate->document)
            document_destroy(checked->document);
    }
    g_ptr_array_unref(gate->benchmarks);
    g_free(gate);
}

static bool fail_in(const CheckedBenchmark *checked, GError **error)
{
    if (checked->name)
        g_prefix_error(error, "benchmark %s: ", checked->name);
    return false;
}

static bool start_assessment(const GateOptions *options, Benchmark *benchmark, CheckedBenchmark *checked,
                             GError **error)
{
    checked->comparison = comparison_create(benchmark, options->selection, checked->document, error);
    if (!checked->comparison)
        return false;
    show_runtimes_if_named(checked->comparison->set, options->rules);
    if (!checked->rules.defaults.measures)
        checked->rules.defaults.measures = check_default_measures(checked->comparison->set);
    checked->assessment =
        assessment_create(checked->comparison, &checked->rules, options->same_machine, error);
    return checked->assessment != NULL;
}

static bool add_benchmarks(Gate *gate, const GPtrArray *benchmarks, GError **error)
{
    for (guint i = 0; i < benchmarks->len; i++) {
        Benchmark *benchmark = benchmarks->pdata[i];
        CheckedBenchmark *checked = g_new(CheckedBenchmark, 1);
        *checked = (CheckedBenchmark){.name = benchmark->name,
                                      .document = benchmarks->len == 1 ? gate->document : document_create(),
                                      .rules = *gate->options->rules,
                                      .outcome = OUTCOME_NOT_RUN};
        g_ptr_array_add(gate->benchmarks, checked);
        if (benchmark->runs[SIDE_NEW]->len > 0 && !start_assessment(gate->options, benchmark, checked, error))
            return fail_in(checked, error);
    }
    return true;
}

static bool has_both_sides(const CheckedBenchmark *checked)
{
    return checked->comparison && comparison_has_base(checked->comparison);
}

static guint count_compared(const Gate *gate)
{
    guint count = 0;
    for (guint i = 0; i < gate->benchmarks->len; i++) {
        if (has_both_sides(gate_benchmark(gate, i)))
            count++;
    }
    return count;
}

static Outcome outcome_of_findings(const CheckedBenchmark *checked)
{
    const GArray *findings = checked->assessment->findings;
    if (findings_count_verdict(findings, VERDICT_REGRESSION) > 0)
        return OUTCOME_REGRESSION;
    if (findings_count_verdict(findings, VERDICT_INCONCLUSIVE) > 0)
        return OUTCOME_INCONCLUSIVE;
    return has_both_sides(checked) ? OUTCOME_PASS : OUTCOME_NO_BASELINE;
}

static bool check_each(const Gate *gate, GError **error)
{
    const guint compared = count_compared(gate);
    const double chance = FALSE_ALARM_CHANCE / MAX(compared, 1);
    g_autoptr(RuleUsage) usage = rule_usage_create(gate->options->rules, gate->options->selection);
    bool compared_anything = false;
    for (guint i = 0; i < gate->benchmarks->len; i++) {
        CheckedBenchmark *checked = gate_benchmark(gate, i);
        if (!checked->assessment)
            continue;
        if (!check_benchmark(checked->assessment, chance, error))
            return fail_in(checked, error);
        if (!rule_usage_note(usage, checked->assessment, error))
            return fail_in(checked, error);
        checked->outcome = outcome_of_findings(checked);
        compared_anything |= check_compared_anything(checked->assessment);
    }

    if (!rule_usage_check_rules(usage, gate->document, error))
        return false;
    if (compared == 0)
        return true;
    if (!compared_anything)
        return fail(error, ERROR_USAGE, "the filters and rules leave nothing to check");
    return rule_usage_check_lists(usage, error);
}

static int compare_checked(gconstpointer left, gconstpointer right)
{
    const CheckedBenchmark *a = *(CheckedBenchmark *const *)left;
    const CheckedBenchmark *b = *(CheckedBenchmark *const *)right;
    return a->outcome != b->outcome ? COMPARE(a->outcome, b->outcome) : g_strcmp0(a->name, b->name);
}

/* A benchmark that one side lacks was not checked, so the others' pass is no clean one. */
static Outcome overall_outcome(const Gate *gate)
{
    const Outcome worst = gate_benchmark(gate, 0)->outcome;
    if (worst != OUTCOME_NOT_RUN && worst != OUTCOME_NO_BASELINE)
        return worst;
    if (count_compared(gate) == 0)
        return OUTCOME_NO_BASELINE;
    const bool is_allowed = worst == OUTCOME_NO_BASELINE && gate->options->allows_missing_baseline;
    return is_allowed ? OUTCOME_PASS : OUTCOME_INCONCLUSIVE;
}

Gate *gate_check(const GPtrArray *benchmarks, const GateOptions *options, Document *document, GError **error)
{
    g_autoptr(Gate) gate = g_new(Gate, 1);
    *gate = (Gate){
        .document = document, .options = options, .benchmarks = g_ptr_array_new_with_free_func(g_free)};
    if (!add_benchmarks(gate, benchmarks, error))
        return NULL;
    if (!check_each(gate, error))
        return NULL;
    g_ptr_array_sort(gate->benchmarks, compare_checked);
    gate->outcome = overall_outcome(gate);
    if (!gate_report(gate, error))
        return NULL;
    return selection_check(options->selection, error) ? g_steal_pointer(&gate) : NULL;
}
