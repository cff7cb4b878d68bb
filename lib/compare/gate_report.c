#include "lib/compare/gate_report.h"

#include "lib/compare/check_report.h"
#include "lib/compare/finding_table.h"
#include "lib/util/plural.h"

#include <math.h>

enum { NAMED_IN_TITLE = 3, EXPLAINED_FOR_EACH = 3 };

/* NULL if that was not compared. */
static const Finding *whole_run_of(const CheckedBenchmark *checked)
{
    return checked->assessment ? findings_find_whole_run(checked->assessment->findings) : NULL;
}

static guint runs_on_side(const CheckedBenchmark *checked, Side side)
{
    return checked->comparison ? checked->comparison->sides[side].count : 0;
}

/* NULL unless one side lacks the benchmark. */
static const char *absence_words(const CheckedBenchmark *checked)
{
    if (runs_on_side(checked, SIDE_NEW) == 0)
        return "The baseline has this benchmark, and the new side does not.";
    return runs_on_side(checked, SIDE_BASE) == 0
               ? "The baseline lacks this benchmark, so nothing was compared."
               : NULL;
}

/* What keeps a benchmark from a pass, as sentences. The caller frees the array. */
static GPtrArray *reasons_of(const CheckedBenchmark *checked)
{
    GPtrArray *reasons = g_ptr_array_new();
    if (absence_words(checked))
        g_ptr_array_add(reasons, (gpointer)absence_words(checked));
    const GArray *findings = checked->assessment ? checked->assessment->findings : NULL;
    for (guint i = 0; findings && i < MIN(findings->len, EXPLAINED_FOR_EACH); i++) {
        const Finding *finding = findings_at(findings, i);
        if (verdict_is_alarm(finding->verdict) && finding->verdict == findings_at(findings, 0)->verdict)
            g_ptr_array_add(reasons, (gpointer)finding->explanation);
    }
    return reasons;
}

/* ---- For programs ---- */

static json_t *amount_to_json(const CheckedBenchmark *checked, long double amount)
{
    return json_real(measure_data_value(checked->comparison->set, MEASURE_RUN, amount));
}

static json_t *benchmark_to_json(const CheckedBenchmark *checked)
{
    const Finding *whole_run = whole_run_of(checked);
    const double change = whole_run ? finding_percent_change(whole_run) : NAN;
    g_autoptr(GPtrArray) reasons = reasons_of(checked);
    g_ptr_array_add(reasons, NULL);
    g_autofree char *explanation = reasons->len > 1 ? g_strjoinv(" ", (char **)reasons->pdata) : NULL;

    json_t *object = json_object();
    json_object_set_new(object, "name", json_text(checked->name));
    json_object_set_new(object, "verdict", json_string(outcome_name(checked->outcome)));
    json_object_set_new(object, "base", whole_run ? amount_to_json(checked, whole_run->base) : json_null());
    json_object_set_new(object, "new", whole_run ? amount_to_json(checked, whole_run->new) : json_null());
    json_object_set_new(object, "change", isfinite(change) ? json_real(change) : json_null());
    json_object_set_new(object, "explanation", json_text(explanation));
    return object;
}

/* Those of the worst benchmark that was run stand for all, and each has its own in `benchmarks`. */
static void gather_properties(const Gate *gate, json_t *list)
{
    json_t *properties = gate->document->properties;
    for (guint i = 0; i < gate->benchmarks->len; i++) {
        json_t *own = gate_benchmark(gate, i)->document->properties;
        json_object_update_missing(json_array_get(list, i), own);
        json_object_update_missing(properties, own);
        if (json_is_null(json_object_get(properties, "baseline")) && json_object_get(own, "baseline"))
            json_object_set(properties, "baseline", json_object_get(own, "baseline"));
    }
}

static void gather_findings(const Gate *gate)
{
    Table *table = findings_table_for_programs(gate->document);
    for (guint i = 0; i < gate->benchmarks->len; i++) {
        const CheckedBenchmark *checked = gate_benchmark(gate, i);
        if (checked->assessment)
            check_report_findings(checked->assessment, table);
        if (absence_words(checked))
            document_warn(gate->document, "%s: %s", benchmark_words(checked->name), absence_words(checked));
    }
}

static bool has_text(GPtrArray *texts, const char *text)
{
    return g_ptr_array_find_with_equal_func(texts, text, g_str_equal, NULL);
}

/* A warning names its benchmark, unless it holds for all. */
static void gather_warnings(const Gate *gate)
{
    for (guint i = 0; i < gate->benchmarks->len; i++) {
        const CheckedBenchmark *checked = gate_benchmark(gate, i);
        for (guint number = 0; number < checked->document->warnings->len; number++) {
            const char *warning = checked->document->warnings->pdata[number];
            bool holds_for_all = true;
            for (guint other = 0; other < gate->benchmarks->len; other++)
                holds_for_all &= has_text(gate_benchmark(gate, other)->document->warnings, warning);
            if (holds_for_all) {
                document_warn(gate->document, "%s", warning);
            } else {
                document_warn(gate->document, "%s: %s", benchmark_words(checked->name), warning);
            }
        }
    }
    document_list_warnings(gate->document);
}

/* ---- For people ---- */

static void say_verdict(const Gate *gate)
{
    const guint all = gate->benchmarks->len;
    if (gate->outcome == OUTCOME_NO_BASELINE) {
        document_say(gate->document, NO_BASELINE_TITLE);
        return;
    }
    if (gate->outcome == OUTCOME_PASS) {
        guint passed = 0;
        for (guint i = 0; i < all; i++)
            passed += gate_benchmark(gate, i)->outcome == OUTCOME_PASS;
        document_say(gate->document, "No regression in %u benchmark%s", passed, plural(passed));
        return;
    }
    const Outcome last_named = gate->outcome == OUTCOME_REGRESSION ? OUTCOME_REGRESSION : OUTCOME_NO_BASELINE;
    guint count = 0;
    g_autoptr(GString) names = g_string_new(NULL);
    for (; count < all && gate_benchmark(gate, count)->outcome <= last_named; count++) {
        if (count < NAMED_IN_TITLE) {
            g_string_append_printf(names, "%s%s", count ? ", " : "",
                                   benchmark_words(gate_benchmark(gate, count)->name));
        }
    }
    document_say(gate->document, "%s in %u of %u benchmarks: %s%s",
                 capitalised(outcome_name(gate->outcome)).text, count, all, names->str,
                 count > NAMED_IN_TITLE ? ", and more" : "");
}

static void say_side(const Gate *gate, Side side, const char *heading)
{
    for (guint i = 0; i < gate->benchmarks->len; i++) {
        const CheckedBenchmark *checked = gate_benchmark(gate, i);
        if (runs_on_side(checked, side) == 0)
            continue;
        const Run *run =
            run_set_at(checked->comparison->set, comparison_newest(checked->comparison, side))->run;
        const char *commit = dictionary_get(run->tags, TAG_COMMIT);
        document_say(gate->document, "%s\"%s\"%s%s", heading, run->name, commit ? ", commit " : "",
                     commit ? commit : "");
        return;
    }
}

static Cell print_name(const CellSource *source)
{
    const CheckedBenchmark *checked = source->row;
    return text_cell(benchmark_words(checked->name));
}

static Cell print_runs(const CellSource *source)
{
    const CheckedBenchmark *checked = source->row;
    if (!checked->comparison)
        return BLANK_CELL;
    return text_cell(table_keep(source->table, "%u + %u", runs_on_side(checked, SIDE_BASE),
                                runs_on_side(checked, SIDE_NEW)));
}

static Cell print_amount(const CellSource *source)
{
    const Finding *whole_run = whole_run_of(source->row);
    if (!whole_run)
        return BLANK_CELL;
    return exact_cell(source->argument == SIDE_BASE ? whole_run->base : whole_run->new);
}

static Cell print_change(const CellSource *source)
{
    const Finding *whole_run = whole_run_of(source->row);
    return whole_run ? real_cell(finding_percent_change(whole_run)) : BLANK_CELL;
}

static Cell print_verdict(const CellSource *source)
{
    const CheckedBenchmark *checked = source->row;
    return text_cell(outcome_name(checked->outcome));
}

static Cell print_worst(const CellSource *source)
{
    const CheckedBenchmark *checked = source->row;
    if (checked->outcome > OUTCOME_INCONCLUSIVE)
        return BLANK_CELL;
    const Finding *worst = findings_at(checked->assessment->findings, 0);
    return text_cell(item_words(checked->assessment->labels, worst->kind, worst->item));
}

/* Gives the document the benchmarks' unit; false if they differ in it. */
static bool share_unit(const Gate *gate)
{
    const Document *first = NULL;
    for (guint i = 0; i < gate->benchmarks->len; i++) {
        const CheckedBenchmark *checked = gate_benchmark(gate, i);
        if (!checked->comparison)
            continue;
        if (!first)
            first = checked->document;
        if (!unit_equal(first->unit, checked->document->unit))
            return false;
        gate->document->unit = first->unit;
        gate->document->resolution = fmax(gate->document->resolution, checked->document->resolution);
    }
    return true;
}

static void tabulate_benchmarks(const Gate *gate)
{
    const Visibility amounts = share_unit(gate) ? SHOW_ALWAYS : SHOW_NEVER;
    const Column columns[] = {
        {"benchmark", "benchmark", COLUMN_NAME, SHOW_ALWAYS, print_name},
        {"runs", "runs", COLUMN_TEXT, SHOW_ALWAYS, print_runs},
        {"base", "base", COLUMN_TIME, amounts, print_amount, .argument = SIDE_BASE},
        {"new", "new", COLUMN_TIME, amounts, print_amount, .argument = SIDE_NEW},
        {"change", "change", COLUMN_CHANGE, SHOW_ALWAYS, print_change},
        {"verdict", "verdict", COLUMN_TEXT, SHOW_ALWAYS, print_verdict},
        {"worst", "worst finding", COLUMN_NAME, SHOW_ALWAYS, print_worst},
    };
    Table *table = document_add_table(gate->document, NULL, "Whole runs");
    table_add_columns(table, columns, G_N_ELEMENTS(columns));
    for (guint i = 0; i < gate->benchmarks->len; i++) {
        const CheckedBenchmark *checked = gate_benchmark(gate, i);
        table_add_row(table, checked, ROW_PLAIN);
        if (gate->outcome == OUTCOME_NO_BASELINE)
            continue; /* the title says it for all */
        g_autoptr(GPtrArray) reasons = reasons_of(checked);
        for (guint number = 0; number < reasons->len; number++) {
            table_remark(table, "[%s] %s", benchmark_words(checked->name),
                         (const char *)reasons->pdata[number]);
        }
    }
    table_remark(table, "--where " TAG_BENCHMARK "=NAME shows one in full.");
}

static void report_several(const Gate *gate, json_t *list)
{
    say_verdict(gate);
    say_side(gate, SIDE_BASE, "Base: ");
    say_side(gate, SIDE_NEW, "New:  ");
    gather_properties(gate, list);
    if (gate->options->selection->for_people) {
        tabulate_benchmarks(gate);
    } else {
        gather_findings(gate);
    }
    gather_warnings(gate);
}

bool gate_report(const Gate *gate, GError **error)
{
    json_t *properties = gate->document->properties;
    json_object_set_new(properties, "verdict", json_string(outcome_name(gate->outcome)));
    json_auto_t *list = json_array();
    for (guint i = 0; i < gate->benchmarks->len; i++) {
        const CheckedBenchmark *checked = gate_benchmark(gate, i);
        if (checked->assessment && !check_report(checked->assessment, error))
            return false;
        json_array_append_new(list, benchmark_to_json(checked));
    }

    if (gate->benchmarks->len > 1) {
        report_several(gate, list);
    } else {
        const bool for_people = gate->options->selection->for_people;
        check_report_findings(gate_benchmark(gate, 0)->assessment,
                              for_people ? NULL : findings_table_for_programs(gate->document));
    }
    json_object_set(properties, "benchmarks", list);
    return true;
}
