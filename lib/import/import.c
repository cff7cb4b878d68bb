#include "lib/import/import.h"

#include "lib/import/sources.h"
#include "lib/import/spool.h"
#include "lib/import/worker.h"
#include "lib/store/store.h"
#include "lib/util/plural.h"
#include "lib/util/ranges.h"

enum { BAD_FILES_NAMED = 10, FEW_SAMPLES = 100 };

static void note_ranks(Run *run, const char *topic, const RangeList *ranks, const char *singular,
                       const char *several)
{
    g_tree_remove(run->notes, topic);
    g_autofree char *listed = range_list_words(ranks);
    if (ranks->count == 1) {
        run_note(run, topic, "rank %s %s", listed, singular);
    } else if (ranks->count) {
        run_note(run, topic, "%u ranks (%s) %s", ranks->count, listed, several);
    }
}

static void note_partial(Dataset *dataset, RangeList *partial)
{
    const char *cause = dictionary_get(dataset->run->facts, FACT_ENDED_BY);
    g_autofree char *early = g_strdup_printf("ended early (%s)", cause ? cause : "cause unknown"),
                    *singular = g_strdup_printf("was %s, so its figures are partial", early),
                    *several = g_strdup_printf("were %s, so their figures are partial", early);
    note_ranks(dataset->run, "partial peers", partial, singular, several);
}

static void note_peers(Dataset *dataset)
{
    RangeList missing = {0}, partial = {0};
    int32_t next = 0;
    for (guint i = 0; i < dataset->peers->len; i++) {
        const PeerInfo *peer = &g_array_index(dataset->peers, PeerInfo, i);
        range_list_add(&missing, next, peer->rank - 1);
        next = peer->rank + 1;
        if (peer->partial)
            range_list_add(&partial, peer->rank, peer->rank);
    }
    range_list_add(&missing, next, run_expected_peers(dataset->run) - 1);
    note_ranks(dataset->run, NOTE_MISSING_PEERS, &missing, "is missing; the statistics cover the other ranks",
               "are missing; the statistics cover the other ranks");
    note_partial(dataset, &partial);
}

/* A run without any samples keeps its reader's note on why. */
static void note_few_samples(Dataset *dataset)
{
    Run *run = dataset->run;
    const Figure time = dataset->totals[KIND_ROUTINE].sums[SLOT_SELF];
    if (!run->sample_period || time <= 0)
        return;
    const Figure samples = MAX(1, figure_round((double)time / (double)run->sample_period));
    g_tree_remove(run->notes, "samples");
    if (samples < FEW_SAMPLES) {
        run_note(run, "samples",
                 "Only %d sample%s: too few samples to trust the times. A longer run would help.",
                 (int)samples, plural(samples));
    }
}

void note_whole_run(Dataset *dataset)
{
    note_peers(dataset);
    note_few_samples(dataset);
}

static int compare_texts(gconstpointer a, gconstpointer b)
{
    return strverscmp(*(const char *const *)a, *(const char *const *)b);
}

static void report_bad_files(const Plan *plan, const ImportOptions *options, Run *run)
{
    g_ptr_array_sort(plan->bad, compare_texts);
    for (guint i = 0; i < MIN(plan->bad->len, BAD_FILES_NAMED); i++)
        g_ptr_array_add(options->remarks, g_strconcat("skipped ", plan->bad->pdata[i], NULL));
    if (plan->bad->len) {
        run_note(run, NOTE_BAD_FILES, "%u file%s could not be read, and the run is without %s",
                 plan->bad->len, plural(plan->bad->len), plan->bad->len == 1 ? "it" : "them");
    }
}

static char *name_after_path(const char *path)
{
    g_autofree char *absolute = g_canonicalize_filename(strcmp(path, "-") == 0 ? "stdin" : path, NULL);
    g_autofree char *name = g_path_get_basename(absolute);
    return g_strconcat(run_name_is_reserved(name) ? "run-" : "", name, NULL);
}

/* Listings without their sources, and tracefiles without records, are read without fault but hold nothing. */
static bool check_has_counts(const Plan *plan, const Dataset *dataset, GError **error)
{
    if (!dataset->peers->len || file_at(plan->files, 0)->format->role != FILES_ARE_PARTS ||
        dataset_has(dataset, KIND_LINE_COUNT) || dataset_has(dataset, KIND_ROUTINE))
        return true;
    GTreeNode *reason = g_tree_node_first(dataset->run->notes);
    return reason ? fail(error, ERROR_INPUT, "%s", (const char *)g_tree_node_value(reason))
                  : fail(error, ERROR_INPUT, "%s: it holds no line counts", file_at(plan->files, 0)->path);
}

static bool check_has_peers(const Plan *plan, const ImportOptions *options, const Dataset *dataset,
                            GError **error)
{
    if (dataset->peers->len || (options->shard.count && plan->units->len == 0))
        return true;
    if (plan->bad->len) {
        return fail(error, ERROR_INPUT, "no file could be read; the first: %s",
                    (const char *)plan->bad->pdata[0]);
    }
    return fail(error, ERROR_INPUT, "%s: it holds no figures", file_at(plan->files, 0)->path);
}

Dataset *import_files(const ImportOptions *options, GError **error)
{
    g_autoptr(Plan) plan = plan_create(options, error);
    if (!plan)
        return NULL;
    ResolveOptions resolve = options->resolve;
    resolve.executable = resolve.executable ? resolve.executable : plan->executable;
    g_autoptr(Executables) executables = executables_create(&resolve);
    g_autoptr(Dataset) dataset = spooled_dataset_create(run_create(), options->scratch_folder);
    Run *run = dataset->run;
    run->flags = options->summary_only ? RUN_SUMMARY_ONLY : 0;
    if (!read_units(plan, options, executables, dataset, error))
        return NULL;
    report_bad_files(plan, options, run);
    if (!check_has_peers(plan, options, dataset, error) || !dataset_add_up(dataset, error) ||
        !check_has_counts(plan, dataset, error))
        return NULL;

    executables_describe_run(executables, run, dataset->catalog, dataset->summaries);
    keep_hot_sources(dataset, &options->places);
    run->format = g_strdup(plan->files->len ? file_at(plan->files, 0)->format->name : "none");
    run->name = options->name ? g_strdup(options->name)
                              : name_after_path(run->program ? run->program : options->paths[0]);
    note_whole_run(dataset);
    if (options->shard.count)
        shard_mark(run, options->shard, plan->whole_list);
    return g_steal_pointer(&dataset);
}
