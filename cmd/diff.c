#include "lib/compare/diff.h"
#include "cmd/common/controls.h"
#include "cmd/common/output.h"
#include "cmd/common/sides.h"
#include "cmd/common/thresholds.h"
#include "lib/compare/depict_change.h"

static const char *const row_names[] = {
    [DIFF_BY_ROUTINE] = "routine",
    [DIFF_BY_PATH] = "path",
    [DIFF_BY_LINE] = "line",
    NULL,
};

static DiffRows rows_from(const Arguments *arguments)
{
    return given(arguments, "by") ? (DiffRows)choice_of(arguments, "by") : DIFF_BY_ROUTINE;
}

static void point_to_scaling(const Arguments *arguments, const Comparison *comparison)
{
    const Run *base = run_set_at(comparison->set, comparison_newest(comparison, SIDE_BASE))->run;
    const Run *new = run_set_newest(comparison->set)->run;
    if (base->peers == new->peers && base->threads == new->threads)
        return;
    g_autofree char *runs = words_for_run(arguments);
    document_warn(
        comparison->set->document,
        "a change of size is no change of the code; to see how it scales, run: profkit scaling %s%s", runs,
        arguments->operand_count == 1 ? " latest" : "");
}

/* The first that both sides have. */
static Benchmark *choose_benchmark(const GPtrArray *benchmarks, Document *document)
{
    Benchmark *chosen = NULL;
    g_autoptr(GString) others = g_string_new(NULL);
    for (guint i = 0; i < benchmarks->len; i++) {
        Benchmark *benchmark = benchmarks->pdata[i];
        if (!chosen && benchmark->runs[SIDE_BASE]->len > 0) {
            chosen = benchmark;
        } else {
            g_string_append_printf(others, "%s%s", others->len ? ", " : "", benchmark_words(benchmark->name));
        }
    }
    if (others->len > 0) {
        document_warn(document, "other benchmarks are left out: %s; --where " TAG_BENCHMARK "=NAME picks one",
                      others->str);
    }
    return chosen;
}

static bool diff(const Arguments *arguments, GError **error)
{
    if (arguments->operand_count < 1 || arguments->operand_count > 2) {
        return fail(error, ERROR_USAGE,
                    "diff takes BASE and, unless it is the latest run, NEW: `profkit diff latest~1`. For a "
                    "run of several files, name their folder");
    }
    const char *base = arguments->operands[0];
    const char *new = arguments->operands[1];
    g_auto(Selection) selection = {0};
    if (!selection_from(arguments, &selection, error))
        return false;
    g_autoptr(Rules) rules = rules_create();
    if (!settings_from(arguments, &rules->defaults, error))
        return false;
    g_autoptr(Document) document = document_create();
    g_auto(Sides) sides = {0};
    if (!open_sides(arguments, base, new, document, &sides, error))
        return false;
    if (sides.missing_base) {
        g_propagate_error(error, g_steal_pointer(&sides.missing_base));
        return false;
    }

    if (format_is_page(arguments))
        document_say(document, "What changed from %s to %s", base, new ? new : "latest");
    Benchmark *benchmark = choose_benchmark(sides.benchmarks, document);
    g_autoptr(Comparison) comparison = comparison_create(benchmark, &selection, document, error);
    if (!comparison)
        return false;
    if (!diff_runs(comparison, rows_from(arguments), rules, given(arguments, "same-machine"), error))
        return false;
    point_to_scaling(arguments, comparison);
    g_auto(Illustrations) illustrations = {0};
    if (format_is_page(arguments)) {
        illustrations.picture = depict_change(comparison, rules->defaults.measures, error);
        if (!illustrations.picture)
            return false;
    }
    sides_release(&sides);
    return print_illustrated(arguments, document, &illustrations, error);
}

static ExitStatus run(const Arguments *arguments, GError **error)
{
    return diff(arguments, error) ? STATUS_OK : STATUS_INPUT;
}

static const Option row_options[] = {
    {"by", "ROWS", "what a row is; a routine by default", .choices = row_names},
    COUNTER_OPTION,
    {"metric", "FIGURE", "the figure to compare; self time, if the runs have it",
     CHOICES("self", "total", "calls", "lines", "imbalance")},
    {"item", "N",
     "the N largest changes; also N% of the rows, Ncum% of the change, or all. Tables show 20, CSV and JSON "
     "all"},
    {"depth", "N", "routines shown in a path; 5 by default"},
    {"statistics", "RULE", "how peers are combined; their average by default", CHOICES("average", "sum")},
    {0},
};

static const Option output_options[] = {FORMAT_OPTION(), OUTPUT_OPTION, {0}};

static const Example examples[] = {
    {"profkit diff latest~1", "the latest run against the one before it"},
    {"profkit diff main pr --by line", "the source lines whose time changed"},
    {"profkit diff old/gmon.out new/gmon.out --metric calls", "call counts of two profiles, without a store"},
    {0},
};

const Command diff_command = {
    .name = "diff",
    .operands = "BASE [NEW]",
    .summary = "show what changed between two runs",
    .description = "Shows what changed from BASE to NEW (by default the latest run), the largest change "
                   "first. Each is a run, as for `report`, or a profile file or folder. A name or tag brings "
                   "up to 10 repeats of the "
                   "same code: runs with the same commit tag, or else build id. Verdicts are those of "
                   "`check`, but the exit status is "
                   "0 whatever they are.",
    .groups = (const OptionGroup[]){{"Rows", row_options},
                                    {"Runs", side_options},
                                    {"Verdicts", threshold_options},
                                    {"Filters", filter_options},
                                    {"Tables", style_options},
                                    {"Output", output_options},
                                    {"Reading files", reading_options},
                                    {0}},
    .examples = examples,
    .names = NAMES_RUN_OR_FILE,
    .run = run,
};
