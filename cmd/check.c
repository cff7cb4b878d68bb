#include "cmd/common/controls.h"
#include "cmd/common/output.h"
#include "cmd/common/sides.h"
#include "cmd/common/thresholds.h"
#include "formats/input.h"
#include "lib/compare/gate.h"
#include "lib/compare/rules_file.h"

static Rules *read_rules(const char *path, GError **error)
{
    g_autoptr(Input) input = input_open(path, error);
    if (!input)
        return NULL;
    Rules *rules = rules_parse(path, input->size > 0 ? input->data : "", input->size, error);
    if (rules && rules_are_empty(rules))
        say("%s holds no rules", path);
    return rules;
}

/* The file's, if there is one, with the options on top of its defaults. */
static Rules *rules_from(const Arguments *arguments, GError **error)
{
    const char *path = value_of(arguments, "rules");
    g_autoptr(Rules) rules = path ? read_rules(path, error) : rules_create();
    if (!rules)
        return NULL;
    if (!settings_from(arguments, &rules->defaults, error))
        return NULL;
    return g_steal_pointer(&rules);
}

static bool open_checked_sides(const Arguments *arguments, Document *document, Sides *sides, GError **error)
{
    if (!given(arguments, "baseline")) {
        return fail(error, ERROR_USAGE,
                    "check needs --baseline, the runs to compare with: `profkit check --baseline main`");
    }
    if (arguments->operand_count > 1) {
        return fail(
            error, ERROR_USAGE,
            "check takes one name for the new runs, or one file or folder; repeats share a name or tag");
    }
    return open_sides(arguments, value_of(arguments, "baseline"), arguments->operands[0], document, sides,
                      error);
}

static bool fail_without_baseline(const Sides *sides, GError **error)
{
    return fail(error, ERROR_NO_RUN,
                "no baseline: %s\n  on a project's first run, --allow-missing-baseline lets this pass",
                sides->missing_base->message);
}

static bool wants_json(const Arguments *arguments)
{
    return strcmp(format_of(arguments), "json") == 0;
}

/* Sets *outcome once the report is printed, even if a missing baseline then makes it fail. */
static bool check(const Arguments *arguments, Outcome *outcome, GError **error)
{
    g_autoptr(Rules) rules = rules_from(arguments, error);
    if (!rules)
        return false;
    g_auto(Selection) selection = {0};
    if (!selection_from(arguments, &selection, error))
        return false;
    selection.folds_runtimes = folds_runtimes(arguments, true);
    if (!selection.counters)
        selection.counters = g_strdup(rules->counter);
    g_autoptr(Document) document = document_create();
    g_auto(Sides) sides = {0};
    if (!open_checked_sides(arguments, document, &sides, error))
        return false;

    const GateOptions options = {.rules = rules,
                                 .selection = &selection,
                                 .same_machine = given(arguments, "same-machine"),
                                 .allows_missing_baseline = given(arguments, "allow-missing-baseline")};
    const bool lacks_baseline = sides.missing_base && !options.allows_missing_baseline;
    if (lacks_baseline && strcmp(format_of(arguments), "table") == 0)
        return fail_without_baseline(&sides, error);
    if (sides.missing_base && !lacks_baseline)
        say("no baseline: %s", sides.missing_base->message);
    g_autoptr(Gate) gate = gate_check(sides.benchmarks, &options, document, error);
    if (!gate)
        return false;
    sides_release(&sides);

    *outcome = gate->outcome;
    if (!print_document(arguments, document, error))
        return false;
    if (lacks_baseline)
        return fail_without_baseline(&sides, error);
    if (given(arguments, "output")) {
        /* So that the job's log says why it failed. */
        const char *title = document->header->pdata[0];
        say("%s", title);
    }
    return true;
}

/* A script that reads the verdict always gets one. */
static void print_failure(const Arguments *arguments, const GError *failure)
{
    g_autoptr(Document) document = document_create();
    json_object_set_new(document->properties, "verdict", json_string("error"));
    json_object_set_new(document->properties, "error", json_text(failure->message));
    json_object_set_new(document->properties, "findings", json_array());
    print_document(arguments, document, NULL);
}

static ExitStatus run(const Arguments *arguments, GError **error)
{
    Outcome outcome = OUTCOME_COUNT;
    if (!check(arguments, &outcome, error)) {
        if (outcome == OUTCOME_COUNT && wants_json(arguments) && !given(arguments, "output"))
            print_failure(arguments, *error);
        return STATUS_INPUT;
    }
    if (outcome == OUTCOME_REGRESSION)
        return STATUS_REGRESSION;
    if (outcome == OUTCOME_INCONCLUSIVE && given(arguments, "strict"))
        return STATUS_INCONCLUSIVE;
    return STATUS_OK;
}

static const Option gate_options[] = {
    {"baseline", "RUNS", "the runs, or the profile, to compare with", .names = NAMES_RUN_OR_FILE},
    COUNTER_OPTION,
    {"metric", "A,B", "what to gate on: self, total, calls, lines, imbalance, run; self and run by default",
     .names = NAMES_MEASURE},
    {"rules", "FILE",
     "an INI file with a [PATTERN] section for each rule, and perhaps [default] and [whole run]. Keys: "
     "match, counter, metric, max-regression, min-time, min-count, "
     "max-seconds, max-total-seconds, max-share, max-calls, ignore, optional",
     .names = NAMES_FILE},
    {"strict", NULL, "exit with status 4 if the verdict is inconclusive"},
    {"allow-missing-baseline", NULL,
     "pass, with a warning, if there is no baseline yet; budgets still apply"},
    {0},
};

static const Option output_options[] = {
    FORMAT_OPTION("junit", "github"),
    OUTPUT_OPTION,
    {"item", "N", "the worst N findings, or all. Tables show 20, other forms all"},
    {"statistics", "RULE", "how peers are combined; their average by default", CHOICES("average", "sum")},
    {0},
};

static const Example examples[] = {
    {"profkit check --baseline main pr", "fail if a routine of pr is slower than in main"},
    {"profkit check --baseline main pr --metric calls --max-regression 0", "fail on one extra call"},
    {"profkit check --baseline main --baseline-store main.db", "in CI, with the baseline from an artefact"},
    {0},
};

const Command check_command = {
    .name = "check",
    .operands = "--baseline RUNS [RUNS]",
    .summary = "fail if a run is slower than a baseline, and say where",
    .description =
        "Compares RUNS (by default the latest run) with a baseline, and exits with status 1 if there is a "
        "regression: a change that passes a relative floor, an absolute floor and a test of significance. A "
        "name or tag brings up to 10 repeats of the same code: runs with the same commit tag, or else build "
        "id. Each benchmark is compared with itself. A change in the machine's speed is allowed for, and "
        "time that "
        "only moved between routines is no regression.",
    .groups = (const OptionGroup[]){{"Gate", gate_options},
                                    {"Thresholds", threshold_options},
                                    {"Runs", side_options},
                                    {"Filters", filter_options},
                                    {"Tables", style_options},
                                    {"Output", output_options},
                                    {"Reading files", reading_options},
                                    {0}},
    .examples = examples,
    .names = NAMES_RUN_OR_FILE,
    .run = run,
};
