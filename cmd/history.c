#include "lib/compare/history.h"
#include "cmd/common/controls.h"
#include "cmd/common/open_run.h"
#include "cmd/common/output.h"
#include "cmd/common/thresholds.h"
#include "lib/compare/shared_counter.h"
#include "lib/util/limits.h"
#include "lib/util/plural.h"

/* Runs of other programs are passed over, but only so many, whatever the size of the store. */
enum { RUNS_SHOWN = 20, SEARCHED_PER_SHOWN = 10 };

static bool is_same_program(const Dataset *a, const Dataset *b)
{
    return strcmp(a->run->format, b->run->format) == 0 && g_strcmp0(a->run->program, b->run->program) == 0;
}

/* Up to `most` datasets, newest first, of which no figures are loaded yet. */
static GPtrArray *choose_runs(const Arguments *arguments, Store *store, guint most, Document *document,
                              GError **error)
{
    const char *spec = value_of(arguments, "runs");
    g_autoptr(GArray) ids = find_runs(arguments, store, spec, most * SEARCHED_PER_SHOWN + 1, error);
    if (!ids)
        return NULL;
    if (ids->len == 0) {
        g_set_error(error, PROFKIT_ERROR, ERROR_NO_RUN, "%s holds no runs; `profkit import FILE` adds one",
                    store_path(store));
        return NULL;
    }

    g_autoptr(GPtrArray) chosen = g_ptr_array_new_with_free_func((GDestroyNotify)dataset_destroy);
    guint looked_at = 0;
    while (looked_at < ids->len && chosen->len < most) {
        g_autoptr(Dataset) dataset = store_load_run(store, g_array_index(ids, int64_t, looked_at), error);
        if (!dataset)
            return NULL;
        looked_at++;
        if (spec || chosen->len == 0 || is_same_program(dataset, chosen->pdata[0]))
            g_ptr_array_add(chosen, g_steal_pointer(&dataset));
    }
    if (looked_at > chosen->len) {
        document_warn(
            document,
            "runs of another program or format than the latest are left out; --runs chooses by name or tag");
    }
    if (looked_at < ids->len && !given(arguments, "last"))
        document_warn(document, "older runs are left out; --last N shows more");
    return g_steal_pointer(&chosen);
}

/* Puts in each run's place its dataset in the counter that is followed, and drops the runs that lack it.
 * Fails if all do. */
static bool choose_counter(GPtrArray *datasets, const char *name, Document *document, GError **error)
{
    const Dataset *newest = datasets->pdata[0];
    g_autoptr(GError) cause = NULL;
    guint dropped = 0;
    for (guint i = datasets->len; i-- > 0;) {
        g_clear_error(&cause);
        Dataset *chosen = shared_counter_find(datasets->pdata[i], newest, name, &cause);
        if (chosen) {
            datasets->pdata[i] = chosen;
        } else if (cause->code == ERROR_NO_DATA && datasets->len > 1) {
            g_ptr_array_remove_index(datasets, i);
            dropped++;
        } else {
            g_propagate_error(error, g_steal_pointer(&cause));
            return false;
        }
    }
    if (dropped > 0) {
        const Dataset *kept = datasets->pdata[0];
        document_warn(document, "%u run%s without the counter %s %s left out", dropped, plural(dropped),
                      name ? name : kept->counter.name, dropped == 1 ? "is" : "are");
    }
    return true;
}

/* Takes the datasets out of the array, where they stand newest first. */
static RunSet *label_by_commit(GPtrArray *datasets, const Selection *selection, Document *document,
                               GError **error)
{
    g_autoptr(RunSet) set = run_set_create(selection, document, error);
    if (!set)
        return NULL;
    while (datasets->len > 0) {
        Dataset *oldest = g_ptr_array_steal_index(datasets, datasets->len - 1);
        if (!run_set_add(set, oldest, dictionary_get(oldest->run->tags, TAG_COMMIT), error))
            return NULL;
    }
    return g_steal_pointer(&set);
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
    gint64 most = RUNS_SHOWN;
    if (!number_of(arguments, "last", 1, LIMIT_COMPARED_RUNS, &most, error))
        return false;

    g_autoptr(Store) store = store_open(store_path_from(arguments), STORE_READ, error);
    if (!store)
        return false;
    g_autoptr(Document) document = document_create();
    g_autoptr(GPtrArray) datasets = choose_runs(arguments, store, (guint)most, document, error);
    if (!datasets)
        return false;
    if (!choose_counter(datasets, selection.counters, document, error))
        return false;
    g_autoptr(RunSet) set = label_by_commit(datasets, &selection, document, error);
    if (!set)
        return false;
    if (!trace_history(set, arguments->operands[0], &settings, error))
        return false;

    /* Printing may wait on a pager, and an open store holds writers off. */
    g_clear_pointer(&store, store_close);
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
    WHERE_OPTION,
    {"last", "N", "the newest N runs; 20 by default"},
    COUNTER_OPTION,
    {"metric", "FIGURE", "the figure; a routine's self time, or the whole run's time",
     CHOICES("self", "total", "calls", "lines", "imbalance", "run")},
    {"max-regression", "PERCENT",
     "a change of up to this much is no step; 10% of a time by default, 0 of a count"},
    {"statistics", "RULE", "how peers are combined; their average by default", CHOICES("average", "sum")},
    {0},
};

static const Option output_options[] = {FORMAT_OPTION(), OUTPUT_OPTION, STORE_OPTION, {0}};

static const Example examples[] = {
    {"profkit history", "the whole run's time over the newest 20 runs"},
    {"profkit history solve --runs main --last 100", "the commit on main at which solve got slower"},
    {"profkit history solve --metric calls", "its calls instead"},
    {0},
};

const Command history_command = {
    .name = "history",
    .operands = "[ROUTINE]",
    .summary = "follow a routine, or the whole run, over the stored runs",
    .description = "Shows a routine's figure, or the whole run's time, in each of the newest runs, with "
                   "their tags, a sparkline, and the runs where it stepped to a new level.",
    .groups = (const OptionGroup[]){{"Runs and figure", history_options},
                                    {"Filters", filter_options},
                                    {"Tables", style_options},
                                    {"Output", output_options},
                                    {0}},
    .examples = examples,
    .names = NAMES_ROUTINE,
    .run = run,
};
