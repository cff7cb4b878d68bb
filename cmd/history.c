#include "lib/compare/history.h"
#include "cmd/common/controls.h"
#include "cmd/common/history_runs.h"
#include "cmd/common/output.h"
#include "cmd/common/thresholds.h"
#include "lib/compare/history_charts.h"
#include "lib/compare/step_list.h"
#include "lib/util/limits.h"

enum { POINTS_SHOWN = 20 };

static HistoryScope scope_from(const Arguments *arguments, guint most)
{
    const bool lists_steps = given(arguments, "steps");
    const bool by_commit = lists_steps || g_strcmp0(value_of(arguments, "by"), "commit") == 0;
    return (HistoryScope){.most = most, .by_commit = by_commit, .all_benchmarks = lists_steps};
}

static bool history(const Arguments *arguments, GError **error)
{
    if (arguments->operand_count > 1) {
        return fail(error, ERROR_USAGE,
                    "history takes one routine; --routine-list adds up several, and --runs chooses the runs");
    }
    g_auto(Selection) selection = {0};
    if (!selection_from(arguments, &selection, error))
        return false;
    Settings settings = settings_default();
    if (!settings_from(arguments, &settings, error))
        return false;
    gint64 most = POINTS_SHOWN;
    if (!number_of(arguments, "last", 1, LIMIT_COMPARED_RUNS, &most, error))
        return false;

    g_autoptr(Store) store = store_open(store_path_from(arguments), STORE_READ, error);
    if (!store)
        return false;
    g_autoptr(Document) document = document_create();
    const HistoryScope scope = scope_from(arguments, (guint)most);
    g_auto(HistoryRuns) runs = {0};
    if (!open_history_runs(arguments, store, &scope, &selection, document, &runs, error))
        return false;
    const HistoryRequest request = {.routine = arguments->operands[0],
                                    .benchmark = runs.benchmarks->pdata[0],
                                    .by_commit = scope.by_commit,
                                    .for_page = format_is_page(arguments),
                                    .settings = &settings};
    const bool traced = given(arguments, "steps") ? list_steps(runs.sets, runs.benchmarks, &request, error)
                                                  : trace_history(runs.sets->pdata[0], &request, error);
    if (!traced)
        return false;

    /* The charts are by commit and of all benchmarks, whatever the table is, so they have runs of their own.
     */
    g_autoptr(Document) unprinted = document_create();
    g_auto(HistoryRuns) charted = {0};
    g_auto(Illustrations) illustrations = {0};
    if (format_is_page(arguments)) {
        const HistoryScope all = {.most = scope.most, .by_commit = true, .all_benchmarks = true};
        if (!open_history_runs(arguments, store, &all, &selection, unprinted, &charted, error))
            return false;
        illustrations.charts = history_charts(charted.sets, charted.benchmarks, &request, error);
        if (!illustrations.charts)
            return false;
    }

    /* Printing may wait on a pager, and an open store holds writers off. */
    g_clear_pointer(&store, store_close);
    return print_illustrated(arguments, document, &illustrations, error);
}

static ExitStatus run(const Arguments *arguments, GError **error)
{
    return history(arguments, error) ? STATUS_OK : STATUS_INPUT;
}

static const Option history_options[] = {
    {"runs", "RUNS",
     "only the runs of this name or tag:KEY=VALUE; by default those of the latest run's program",
     .names = NAMES_RUN},
    WHERE_OPTION,
    {"by", "ROWS", "what a row is: a run, or a commit with its runs' mean and error",
     CHOICES("run", "commit")},
    {"steps", NULL, "list the steps of all routines in all benchmarks, by commit, the largest first"},
    {"last", "N", "the newest N runs, or commits; 20 by default"},
    COUNTER_OPTION,
    {"metric", "FIGURE", "the figure; a routine's self time, or the whole run's time",
     CHOICES("self", "total", "calls", "lines", "imbalance", "run")},
    {"max-regression", "PERCENT",
     "a change of up to this much is no step; by default 5% of a time, 1% of instructions, 0 of calls"},
    {"statistics", "RULE", "how peers are combined; their average by default", CHOICES("average", "sum")},
    {0},
};

static const Option output_options[] = {FORMAT_OPTION(), OUTPUT_OPTION, STORE_OPTION, {0}};

static const Example examples[] = {
    {"profkit history", "the whole run's time over the newest 20 runs"},
    {"profkit history --steps --runs main", "which routines changed on main, and at which commits"},
    {"profkit history solve --by commit --last 100", "the mean time of solve at each of 100 commits"},
    {"profkit history solve --metric calls", "its calls instead"},
    {0},
};

const Command history_command = {
    .name = "history",
    .operands = "[ROUTINE]",
    .summary = "follow a routine, or the whole run, over the stored runs",
    .description = "Shows a routine's figure, or the whole run's time, in each of the newest runs, with "
                   "their tags, a sparkline, and the runs where it stepped to a new level. Benchmarks are "
                   "never mixed: it "
                   "follows that of the newest run.",
    .groups = (const OptionGroup[]){{"Runs and figure", history_options},
                                    {"Filters", filter_options},
                                    {"Tables", style_options},
                                    {"Output", output_options},
                                    {0}},
    .examples = examples,
    .names = NAMES_ROUTINE,
    .run = run,
};
