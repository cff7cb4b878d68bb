#include "lib/compare/history.h"
#include "cmd/common/controls.h"
#include "cmd/common/output.h"
#include "cmd/common/sides.h"
#include "lib/util/limits.h"

/* Runs of other programs are passed over, but only so many, whatever the size of the store. */
enum { RUNS_SHOWN = 20, SEARCHED_PER_SHOWN = 10 };

static bool is_same_program(const Run *run, const Run *newest)
{
    return strcmp(run->format, newest->format) == 0 && unit_equal(run_unit(run), run_unit(newest)) &&
           g_strcmp0(run->program, newest->program) == 0;
}

static bool open_runs(const Arguments *arguments, Sides *sides, Document *document, GError **error)
{
    gint64 last = RUNS_SHOWN;
    const char *spec = value_of(arguments, "runs");
    if (!number_of(arguments, "last", 1, LIMIT_COMPARED_RUNS, &last, error) ||
        !(sides->store = store_open(store_path_from(arguments), STORE_READ, error)))
        return false;
    g_autoptr(GArray) ids = store_find_runs(sides->store, spec, (guint)last * SEARCHED_PER_SHOWN + 1, error);
    guint looked_at = 0;
    for (; ids && looked_at < ids->len && sides->new->len < last; looked_at++) {
        g_autoptr(Dataset) dataset =
            store_load_run(sides->store, g_array_index(ids, int64_t, looked_at), error);
        if (!dataset)
            return false;
        const Dataset *newer = sides->new->len ? sides->new->pdata[0] : dataset;
        if (spec || is_same_program(dataset->run, newer->run))
            g_ptr_array_insert(sides->new, 0, g_steal_pointer(&dataset));
    }
    if (looked_at > sides->new->len) {
        document_warn(
            document,
            "runs of another program or format than the latest are left out; --runs chooses by name or tag");
    }
    if (ids && looked_at < ids->len && !given(arguments, "last"))
        document_warn(document, "older runs are left out; --last N shows more");
    return ids && (ids->len || fail(error, ERROR_NO_RUN, "%s holds no runs; `profkit import FILE` adds one",
                                    store_path(sides->store)));
}

static bool history(const Arguments *arguments, GError **error)
{
    if (arguments->operand_count > 1) {
        return fail(error, ERROR_USAGE,
                    "history takes one routine; --routine-list adds up several, and --runs chooses the runs");
    }
    g_auto(Selection) selection = {0};
    g_auto(Sides) sides = sides_start();
    g_autoptr(Rules) rules = rules_create();
    g_autoptr(Document) document = document_create();
    if (!selection_from(arguments, &selection, error) || !settings_from(arguments, &rules->defaults, error) ||
        !open_runs(arguments, &sides, document, error))
        return false;
    g_autoptr(Comparison) comparison = comparison_create(sides.base, sides.new, &selection, document, error);
    if (!comparison || !trace_history(comparison, arguments->operands[0], &rules->defaults, error))
        return false;
    sides_release(&sides);
    return print_document(arguments, document, error);
}

static ExitStatus run(const Arguments *arguments, GError **error)
{
    return history(arguments, error) ? STATUS_OK : STATUS_INPUT;
}

static const Option history_options[] = {
    {"runs", "RUNS",
     "only the runs of this name or tag:KEY=VALUE; by default those of the latest run's program",
     .names = NAMES_RUN},
    {"last", "N", "the newest N runs; 20 by default"},
    {"metric", "FIGURE", "the figure; a routine's self time, or the whole run's time",
     CHOICES("self", "total", "calls", "lines", "imbalance", "run")},
    {"max-regression", "PERCENT",
     "a change of up to this much is no step; 10% of a time by default, 0 of a count"},
    {"statistics", "RULE", "how peers are combined; their average by default", CHOICES("average", "sum")},
    {0},
};

static const Option output_options[] = {FORMAT_OPTION(), OUTPUT_OPTION, STORE_OPTION, {0}};

const Command history_command = {
    .name = "history",
    .operands = "[ROUTINE]",
    .summary = "follow a routine, or the whole run, over the stored runs",
    .description = "Shows a routine's figure, or the whole run's time, in each of the newest runs, with "
                   "their tags, a sparkline, and the "
                   "runs where it stepped to a new level.",
    .groups = (const OptionGroup[]){{"Runs and figure", history_options},
                                    {"Filters", filter_options},
                                    {"Tables", style_options},
                                    {"Output", output_options},
                                    {0}},
    .examples = (const char *const[]){"profkit history", "the whole run's time over the newest 20 runs",
                                      "profkit history solve --runs main --last 100",
                                      "the commit on main at which solve got slower",
                                      "profkit history solve --metric calls", "its calls instead", NULL},
    .names = NAMES_ROUTINE,
    .run = run,
};
