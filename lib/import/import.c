#include "lib/import/import.h"

#include "lib/import/hot_sources.h"
#include "lib/import/run_notes.h"
#include "lib/import/spool.h"
#include "lib/import/unused_counter.h"
#include "lib/import/worker.h"
#include "lib/store/store.h"
#include "lib/util/plural.h"

#include <malloc.h>
#include <string.h>

enum { BAD_FILES_NAMED = 10 };

static int compare_naturally(gconstpointer a, gconstpointer b)
{
    return strverscmp(*(const char *const *)a, *(const char *const *)b);
}

static void report_bad_files(GPtrArray *failures, GPtrArray *remarks, Run *run)
{
    const guint count = failures->len;
    if (count == 0)
        return;
    g_ptr_array_sort(failures, compare_naturally); /* workers add them in any order */
    for (guint i = 0; i < MIN(count, BAD_FILES_NAMED); i++)
        g_ptr_array_add(remarks, g_strconcat("skipped ", failures->pdata[i], NULL));
    run_note(run, NOTE_BAD_FILES, "%u file%s could not be read, and the run is without %s", count,
             plural(count), count == 1 ? "it" : "them");
}

static bool fail_empty(const Plan *plan, const char *what_it_lacks, GError **error)
{
    return fail(error, ERROR_INPUT, "%s: it holds no %s", file_at(plan->chosen.files, 0)->path,
                what_it_lacks);
}

static bool check_has_peers(const Plan *plan, const Dataset *dataset, GError **error)
{
    if (dataset->peers->len > 0 || dataset->run->flags & RUN_STATISTICS_ONLY)
        return true;
    if (plan->units->len == 0)
        return true; /* there are more shards than units */
    if (plan->chosen.failures->len > 0)
        return fail_all_files_bad(&plan->chosen, error);
    return fail_empty(plan, "figures", error);
}

static bool check_has_figures(const Plan *plan, const Dataset *dataset, GError **error)
{
    if (dataset->peers->len == 0 || !plan->format->needs_figures)
        return true;
    for (Kind kind = 0; kind < KIND_COUNT; kind++) {
        if (dataset_has(dataset, kind))
            return true;
    }
    /* A reader that finds nothing may have noted why. */
    GTreeNode *note = g_tree_node_first(dataset->run->notes);
    if (note)
        return fail(error, ERROR_INPUT, "%s", (const char *)g_tree_node_value(note));
    return fail_empty(plan, plan->format->family ? plan->format->family : "figures", error);
}

static char *name_for_run(const Run *run, const ImportOptions *options)
{
    if (options->name)
        return g_strdup(options->name);
    const char *path = run->program ? run->program : options->paths[0];
    if (strcmp(path, "-") == 0)
        return g_strdup("stdin");
    g_autofree char *absolute = g_canonicalize_filename(path, NULL);
    g_autofree char *name = g_path_get_basename(absolute);
    return g_strconcat(run_name_is_reserved(name) ? "run-" : "", name, NULL);
}

Dataset *import_files(const ImportOptions *options, GError **error)
{
    g_autoptr(Plan) plan = plan_create(options, error);
    if (!plan)
        return NULL;
    ResolveOptions resolve = options->resolve;
    if (!resolve.executable)
        resolve.executable = plan->chosen.executable;
    g_autoptr(Executables) executables = executables_create(&resolve);
    g_autoptr(Dataset) dataset = spooled_dataset_create(run_create(), options->scratch_folder);
    Run *run = dataset->run;
    run->flags |= RUN_KNOWS_LIBRARIES;
    if (options->summary_only)
        run->flags |= RUN_SUMMARY_ONLY;

    if (!read_units(plan, options, executables, dataset, error))
        return NULL;
    malloc_trim(0); /* gives back what the workers freed, lest later steps add to the peak */
    report_bad_files(plan->chosen.failures, options->remarks, run);
    if (!check_has_peers(plan, dataset, error))
        return NULL;
    if (!dataset_add_up(dataset, error))
        return NULL;
    dataset = dataset_primary(dataset);
    if (!check_has_figures(plan, dataset, error))
        return NULL;

    executables_describe_run(executables, run, &dataset->counter, dataset->catalog, dataset->summaries);
    if (!executables_check(executables, options->output, error))
        return NULL;
    keep_hot_sources(dataset, &options->places);
    run->format = g_strdup(plan->format ? plan->format->name : "none");
    run->name = name_for_run(run, options);
    if (options->shard.count == 0)
        drop_unused_counter(dataset);
    note_whole_run(dataset);
    if (options->shard.count > 0)
        shard_mark(run, options->shard, plan->found.digest);
    return g_steal_pointer(&dataset);
}
