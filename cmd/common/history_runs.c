#include "cmd/common/history_runs.h"

#include "cmd/common/output.h"
#include "lib/compare/benchmark.h"
#include "lib/compare/shared_counter.h"
#include "lib/util/plural.h"

#include <inttypes.h>

/* The search ends after so many runs in a row of other programs or older commits, whatever the size of the
 * store. */
enum { RUNS_SEARCHED = 200 };

typedef struct {
    const Arguments *arguments;
    Store *store;
    const HistoryScope *scope;
    GPtrArray *datasets;          /* the chosen, newest first; no figures are loaded yet */
    GHashTable *points;           /* of those, the commits or else the ids */
    GHashTable *newest_runs;      /* a benchmark's words to its newest Run */
    Dictionary *other_benchmarks; /* its keys */
    guint useless;                /* runs in a row */
    bool saw_other_program;
    bool saw_older;
} RunSearch;

static const char *benchmark_of(const Run *run)
{
    const char *benchmark = dictionary_get(run->tags, TAG_BENCHMARK);
    return benchmark ? benchmark : dictionary_get(run->tags, TAG_BENCH);
}

static const Run *run_at(const GPtrArray *datasets, guint index)
{
    const Dataset *dataset = datasets->pdata[index];
    return dataset->run;
}

/* Runs that were named are all wanted. */
static bool is_wanted_program(RunSearch *search, const Run *run)
{
    const char *benchmark = benchmark_words(benchmark_of(run));
    const Run *newest = g_hash_table_lookup(search->newest_runs, benchmark);
    if (!newest)
        g_hash_table_insert(search->newest_runs, (gpointer)benchmark, (gpointer)run);
    return !newest || given(search->arguments, "runs") ||
           (strcmp(run->format, newest->format) == 0 && g_strcmp0(run->program, newest->program) == 0);
}

static bool consider_run(RunSearch *search, int64_t id, GError **error)
{
    g_autofree char *benchmark = NULL;
    if (!store_get_benchmark(search->store, id, &benchmark, error))
        return false;
    if (!search->scope->all_benchmarks && search->datasets->len > 0 &&
        g_strcmp0(benchmark, benchmark_of(run_at(search->datasets, 0))) != 0) {
        dictionary_set(search->other_benchmarks, benchmark_words(benchmark), "");
        return true;
    }

    g_autofree char *commit = NULL;
    if (search->scope->by_commit && !store_get_tag(search->store, id, TAG_COMMIT, &commit, error))
        return false;
    g_autofree char *point =
        commit ? g_strconcat("commit ", commit, NULL) : g_strdup_printf("run %" PRId64, id);
    search->useless++;
    if (!g_hash_table_contains(search->points, point) &&
        g_hash_table_size(search->points) == search->scope->most) {
        search->saw_older = true;
        return true;
    }

    g_autoptr(Dataset) dataset = store_load_run(search->store, id, error);
    if (!dataset)
        return false;
    if (!is_wanted_program(search, dataset->run)) {
        search->saw_other_program = true;
        return true;
    }
    search->useless = 0;
    g_hash_table_add(search->points, g_steal_pointer(&point));
    g_ptr_array_add(search->datasets, g_steal_pointer(&dataset));
    return true;
}

static bool search_is_over(const RunSearch *search)
{
    return search->useless >= RUNS_SEARCHED || (search->saw_older && !search->scope->by_commit);
}

/* It asks the store for more ids only while they are of use. */
static bool search_runs(RunSearch *search, GError **error)
{
    const char *spec = value_of(search->arguments, "runs");
    guint next = 0;
    for (guint most = RUNS_SEARCHED; !search_is_over(search); most *= 4) {
        g_autoptr(GArray) ids = find_runs(search->arguments, search->store, spec, most, error);
        if (!ids)
            return false;
        for (; next < ids->len && !search_is_over(search); next++) {
            if (!consider_run(search, g_array_index(ids, int64_t, next), error))
                return false;
        }
        if (ids->len < most)
            break;
    }
    if (search->datasets->len == 0) {
        return fail(error, ERROR_NO_RUN, "%s holds no runs; `profkit import FILE` adds one",
                    store_path(search->store));
    }
    return true;
}

static void warn_of_left_out(const RunSearch *search, Document *document)
{
    if (search->saw_other_program) {
        document_warn(
            document,
            "runs of another program or format than the latest are left out; --runs chooses by name or tag");
    }
    if (search->saw_older && !given(search->arguments, "last")) {
        document_warn(document, "older %s are left out; --last N shows more",
                      search->scope->by_commit ? "commits" : "runs");
    }
    g_autoptr(GString) others = g_string_new(NULL);
    DICTIONARY_EACH (node, search->other_benchmarks)
        g_string_append_printf(others, "%s%s", others->len ? ", " : "", (const char *)g_tree_node_key(node));
    if (others->len > 0 && format_is_page(search->arguments)) {
        document_warn(document, "only the chart has the other benchmarks: %s", others->str);
    } else if (others->len > 0) {
        document_warn(document,
                      "other benchmarks are left out: %s; --where " TAG_BENCHMARK "=NAME picks one, and "
                      "--steps covers all",
                      others->str);
    }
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

/* Of datasets that stand newest first, the indexes (guint) in the order in which they are followed. */
static GArray *order_runs(const GPtrArray *datasets, bool by_commit)
{
    g_autoptr(GHashTable) group_of_commit = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GPtrArray) groups = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    for (guint i = datasets->len; i-- > 0;) {
        const char *commit = by_commit ? dictionary_get(run_at(datasets, i)->tags, TAG_COMMIT) : NULL;
        GArray *group = commit ? g_hash_table_lookup(group_of_commit, commit) : NULL;
        if (!group) {
            group = g_array_new(FALSE, FALSE, sizeof(guint));
            g_ptr_array_add(groups, group);
        }
        if (commit)
            g_hash_table_insert(group_of_commit, (gpointer)commit, group);
        g_array_append_val(group, i);
    }
    GArray *order = g_array_new(FALSE, FALSE, sizeof(guint));
    for (guint i = 0; i < groups->len; i++) {
        const GArray *group = groups->pdata[i];
        g_array_append_vals(order, group->data, group->len);
    }
    return order;
}

static RunSet *set_of_benchmark(HistoryRuns *runs, const char *benchmark, const Selection *selection,
                                Document *document, GError **error)
{
    for (guint i = 0; i < runs->sets->len; i++) {
        if (g_strcmp0(runs->benchmarks->pdata[i], benchmark) == 0)
            return runs->sets->pdata[i];
    }
    RunSet *set = run_set_create(selection, document, error);
    if (set) {
        g_ptr_array_add(runs->sets, set);
        g_ptr_array_add(runs->benchmarks, g_strdup(benchmark));
    }
    return set;
}

bool open_history_runs(const Arguments *arguments, Store *store, const HistoryScope *scope,
                       const Selection *selection, Document *document, HistoryRuns *runs, GError **error)
{
    *runs = (HistoryRuns){.sets = g_ptr_array_new_with_free_func((GDestroyNotify)run_set_destroy),
                          .benchmarks = g_ptr_array_new_with_free_func(g_free)};
    g_autoptr(GPtrArray) datasets = g_ptr_array_new_with_free_func((GDestroyNotify)dataset_destroy);
    g_autoptr(GHashTable) points = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GHashTable) newest_runs = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GTree) other_benchmarks = dictionary_create();
    RunSearch search = {.arguments = arguments,
                        .store = store,
                        .scope = scope,
                        .datasets = datasets,
                        .points = points,
                        .newest_runs = newest_runs,
                        .other_benchmarks = other_benchmarks};
    if (!search_runs(&search, error))
        return false;
    warn_of_left_out(&search, document);
    if (!choose_counter(datasets, selection->counters, document, error))
        return false;

    g_autoptr(GArray) order = order_runs(datasets, scope->by_commit);
    for (guint i = 0; i < order->len; i++) {
        gpointer *place = &datasets->pdata[g_array_index(order, guint, i)];
        const Run *run = ((const Dataset *)*place)->run;
        RunSet *set = set_of_benchmark(runs, benchmark_of(run), selection, document, error);
        if (!set)
            return false;
        if (!run_set_add(set, g_steal_pointer(place), dictionary_get(run->tags, TAG_COMMIT), error))
            return false;
    }
    return true;
}

void history_runs_clear(HistoryRuns *runs)
{
    g_clear_pointer(&runs->sets, g_ptr_array_unref);
    g_clear_pointer(&runs->benchmarks, g_ptr_array_unref);
}
