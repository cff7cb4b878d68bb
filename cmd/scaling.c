#include "lib/compare/scaling/scaling.h"
#include "cmd/common/controls.h"
#include "cmd/common/open_run.h"
#include "cmd/common/output.h"
#include "lib/compare/settings.h"
#include "lib/compare/shared_counter.h"
#include "lib/util/limits.h"
#include "lib/util/plural.h"

/* ---- Options ---- */

static bool read_min_efficiency(const Arguments *arguments, StudyOptions *options, GError **error)
{
    const char *text = value_of(arguments, "min-efficiency");
    long double fraction = 0;
    if (text && (!parse_percentage(text, &fraction) || fraction <= 0 || fraction > 1))
        return fail(error, ERROR_USAGE, "--min-efficiency takes a percentage such as 70%%, not '%s'", text);
    options->min_efficiency = (double)fraction;
    return true;
}

static bool options_from(const Arguments *arguments, StudyOptions *options, GError **error)
{
    *options = (StudyOptions){.is_weak = given(arguments, "weak"), .by_path = given(arguments, "call-trace")};
    if (given(arguments, "by") && !axis_parse(value_of(arguments, "by"), &options->axis, error))
        return false;
    const char *size = value_of(arguments, "predict");
    if (size && !size_parse(size, &options->predicted_size))
        return fail(error, ERROR_USAGE, "--predict takes a size such as 4096, not '%s'", size);
    return read_min_efficiency(arguments, options, error);
}

/* ---- Finding the runs ---- */

typedef struct {
    const Arguments *arguments;
    Document *document;
    Store *store;        /* opened on first use */
    GPtrArray *datasets; /* in the order of the operands, and of one the oldest first */
    GHashTable *taken;   /* the uuids of stored runs, and the paths of files */
    GHashTable *said;    /* remarks on reading files */
} Search;

static void search_clear(Search *search)
{
    g_ptr_array_unref(search->datasets);
    g_hash_table_unref(search->taken);
    g_hash_table_unref(search->said);
    store_close(search->store);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Search, search_clear)

static bool add_files(Search *search, const char *path, GError **error)
{
    if (!g_hash_table_add(search->taken, g_canonicalize_filename(path, NULL)))
        return true;
    Dataset *dataset = import_one_of_several(search->arguments, path, search->said, error);
    if (!dataset)
        return false;
    g_ptr_array_add(search->datasets, dataset);
    return true;
}

/* A name may hold a study for each commit. Only the newest run's is taken. */
static bool add_stored_runs(Search *search, const char *spec, GError **error)
{
    if (!search->store)
        search->store = store_open(store_path_from(search->arguments), STORE_READ, error);
    if (!search->store)
        return false;
    g_autoptr(GArray) ids = find_runs(search->arguments, search->store, spec, LIMIT_COMPARED_RUNS, error);
    if (!ids)
        return false;
    g_autofree char *newest_commit = NULL;
    guint passed_over = 0;
    const gint place = (gint)search->datasets->len;
    for (guint i = 0; i < ids->len; i++) {
        g_autoptr(Dataset) dataset = store_load_run(search->store, g_array_index(ids, int64_t, i), error);
        if (!dataset)
            return false;
        const char *commit = dictionary_get(dataset->run->tags, TAG_COMMIT);
        if (i == 0)
            newest_commit = g_strdup(commit);
        if (g_strcmp0(commit, newest_commit) != 0) {
            passed_over++;
        } else if (g_hash_table_add(search->taken, g_strdup(dataset->run->uuid))) {
            g_ptr_array_insert(search->datasets, place, g_steal_pointer(&dataset));
        }
    }
    if (passed_over > 0) {
        document_warn(
            search->document,
            "'%s' also has %u run%s of other commits than its newest; --where commit=ID chooses one", spec,
            passed_over, plural(passed_over));
    }
    return true;
}

/* An operand that could be a run or a folder is the run. */
static bool add_operand(Search *search, const char *operand, GError **error)
{
    if (is_surely_a_file(operand))
        return add_files(search, operand, error);
    g_autoptr(GError) cause = NULL;
    if (add_stored_runs(search, operand, &cause))
        return true;
    if (cause->code == ERROR_NO_RUN && g_file_test(operand, G_FILE_TEST_EXISTS))
        return add_files(search, operand, error);
    if (cause->code == ERROR_NO_RUN && !run_name_is_reserved(operand))
        g_prefix_error(&cause, "there is no file '%s', and ", operand);
    g_propagate_error(error, g_steal_pointer(&cause));
    return false;
}

static bool check_formats(const GPtrArray *datasets, GError **error)
{
    const Run *first = ((const Dataset *)datasets->pdata[0])->run;
    for (guint i = 1; i < datasets->len; i++) {
        const Run *run = ((const Dataset *)datasets->pdata[i])->run;
        if (strcmp(run->format, first->format) != 0) {
            return fail(error, ERROR_NO_DATA, "a study is of one format, and '%s' is %s but '%s' is %s",
                        first->name, first->format, run->name, run->format);
        }
    }
    return true;
}

/* Threads run side by side, so the busiest one's time is what the clock sees. It takes the peers' rows. */
static void choose_thread_view(const GPtrArray *datasets, Selection *selection)
{
    for (guint i = 0; i < datasets->len; i++) {
        if (((const Dataset *)datasets->pdata[i])->run->flags & RUN_SUMMARY_ONLY)
            return;
    }
    if (selection->threads == THREAD_VIEW_DEFAULT)
        selection->threads = THREAD_VIEW_MAX;
}

/* Takes the datasets out of the array. */
static RunSet *gather(GPtrArray *datasets, const Selection *selection, Document *document, GError **error)
{
    g_autoptr(RunSet) set = run_set_create(selection, document, error);
    if (!set)
        return NULL;
    set->sizes_differ = true;
    while (datasets->len > 0) {
        const Dataset *newest = datasets->pdata[datasets->len - 1];
        Dataset *chosen = shared_counter_find(datasets->pdata[0], newest, selection->counters, error);
        if (!chosen)
            return NULL;
        g_ptr_array_steal_index(datasets, 0);
        if (!run_set_add(set, chosen, NULL, error))
            return NULL;
    }
    return g_steal_pointer(&set);
}

/* ---- The command ---- */

static bool scaling(const Arguments *arguments, bool *passed, GError **error)
{
    if (arguments->operand_count == 0) {
        return fail(error, ERROR_USAGE,
                    "scaling takes runs of several sizes: stored ones, or a file or folder for each");
    }
    StudyOptions options;
    if (!options_from(arguments, &options, error))
        return false;
    g_auto(Selection) selection = {0};
    if (!selection_from(arguments, &selection, error))
        return false;
    selection.folds_runtimes = folds_runtimes(arguments, true);

    g_autoptr(Document) document = document_create();
    g_auto(Search) search = {.arguments = arguments,
                             .document = document,
                             .datasets = g_ptr_array_new_with_free_func((GDestroyNotify)dataset_destroy),
                             .taken = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
                             .said = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL)};
    for (guint i = 0; i < arguments->operand_count; i++) {
        if (!add_operand(&search, arguments->operands[i], error))
            return false;
    }
    if (!check_formats(search.datasets, error))
        return false;
    choose_thread_view(search.datasets, &selection);
    g_autoptr(RunSet) set = gather(search.datasets, &selection, document, error);
    if (!set)
        return false;
    g_auto(Illustrations) illustrations = {0};
    GPtrArray **charts = format_is_page(arguments) ? &illustrations.charts : NULL;
    if (!report_scaling(set, &options, charts, passed, error))
        return false;
    say_options(arguments, document);

    /* Printing may wait on a pager, and an open store holds writers off. */
    g_clear_pointer(&search.store, store_close);
    return print_illustrated(arguments, document, &illustrations, error);
}

static ExitStatus run(const Arguments *arguments, GError **error)
{
    bool passed = true;
    if (!scaling(arguments, &passed, error))
        return STATUS_INPUT;
    return passed ? STATUS_OK : STATUS_REGRESSION;
}

static const Option study_options[] = {
    {"weak", NULL, "the problem grew with the size, so the ideal time is constant"},
    {"by", "SIZE",
     "ranks, threads, cores (their product), or tag:KEY for a number in a tag or fact; by default ranks, or "
     "threads if those alone differ",
     .names = NAMES_SIZE},
    {"predict", "N",
     "the time at size N, with an interval and the routine that leads there; needs five sizes"},
    {"min-efficiency", "PERCENT", "exit with status 1 if any size is less efficient"},
    WHERE_OPTION,
    COUNTER_OPTION,
    {0},
};

static const Option row_options[] = {
    {"call-trace", NULL, "a row for each call path, instead of each routine"},
    {"depth", "N", "routines shown in a path; 5 by default"},
    {"item", "N",
     "the N rows that lose most; also N% of the rows, Ncum% of the loss, or all. Tables show 20, CSV and "
     "JSON "
     "all"},
    {0},
};

static const Option output_options[] = {FORMAT_OPTION(), OUTPUT_OPTION, STORE_OPTION, {0}};

static const Example examples[] = {
    {"profkit scaling n16 n32 n64", "three runs, or a folder of files for each"},
    {"profkit scaling *.cali --weak --predict 4096", "weak scaling, and the time on 4,096 ranks"},
    {"profkit scaling nightly --min-efficiency 70", "the runs of this name; fails below 70%"},
    {0},
};

const Command scaling_command = {
    .name = "scaling",
    .operands = "RUNS...",
    .summary = "show how runs of several sizes scale, and which routines do not",
    .description =
        "Shows time, speed-up, efficiency and load balance at each size, and each routine's share "
        "of the time lost against ideal scaling. Each of RUNS is a profile file, a folder with the "
        "files of one run, or stored runs: a name or tag brings all that have its newest run's "
        "commit tag. Repeats of one size are averaged. Filters hide rows and leave the shares as "
        "they are; --focus narrows the whole study.",
    .groups = (const OptionGroup[]){{"Study", study_options},
                                    {"Rows", row_options},
                                    {"Filters", filter_options},
                                    {"Tables", style_options},
                                    {"Output", output_options},
                                    {"Reading files", reading_options},
                                    {0}},
    .examples = examples,
    .names = NAMES_RUN_OR_FILE,
    .run = run,
};
