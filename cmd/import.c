#include "cmd/common/open_run.h"
#include "cmd/common/output.h"
#include "lib/import/join.h"
#include "lib/import/sources.h"
#include "lib/report/analysis.h"
#include "lib/util/plural.h"

#include <inttypes.h>

static bool tags_from(const Arguments *arguments, Dictionary *tags, GError **error)
{
    g_autoptr(GPtrArray) assignments = values_of(arguments, "tag");
    for (guint i = 0; i < assignments->len; i++) {
        if (!add_tag(tags, assignments->pdata[i], error))
            return false;
    }
    return true;
}

static bool save(const char *path, Dataset *dataset, GError **error)
{
    g_autoptr(Store) store = store_open(path, STORE_CREATE, error);
    return store && store_add_run(store, dataset, error) && store_commit(store, error);
}

static void announce(const char *path, Dataset *dataset)
{
    static const struct {
        Kind kind;
        const char *noun;
    } counted[] = {{KIND_ROUTINE, "routine"}, {KIND_LOOP, "loop"}, {KIND_LINE_COUNT, "counted line"}};
    const Run *run = dataset->run;
    g_autoptr(GString) words = g_string_new(NULL);
    g_string_printf(words, "Imported run %" PRId64 " \"%s\" into %s: %s", run->id, run->name, path,
                    run->format);
    if (run->peers > 1)
        g_string_append_printf(words, ", %u peers", run->peers);
    for (size_t i = 0; i < G_N_ELEMENTS(counted); i++) {
        const uint32_t items = dataset->totals[counted[i].kind].items;
        if (items)
            g_string_append_printf(words, ", %u %s%s", items, counted[i].noun, plural(items));
    }
    g_autoptr(GString) line = g_string_new(NULL);
    append_visible(line, words->str);
    puts(line->str);
    const char *shard = dictionary_get(run->facts, FACT_SHARD);
    DICTIONARY_EACH (node, run->notes)
        if (!shard || g_str_has_prefix(shard, "0/"))
            say("%s", (const char *)g_tree_node_value(node));
}

static bool shard_from(const Arguments *arguments, Shard *shard, GError **error)
{
    const char *text = value_of(arguments, "shard");
    if (g_strcmp0(text, "auto") == 0)
        return shard_from_launcher(shard, error);
    return !text || shard_parse(text, shard) ||
           fail(error, ERROR_USAGE,
                "--shard takes auto, or I/N with I from 0 to N - 1, such as 0/4; not '%s'", text);
}

/* Shards that a launcher starts together get a store each, so that nothing depends on locks across machines.
 */
static char *store_for_shard(const Arguments *arguments, Shard shard)
{
    const bool apart = g_strcmp0(value_of(arguments, "shard"), "auto") == 0 && !given(arguments, "store") &&
                       !g_getenv("PROFKIT_STORE");
    GString *path = g_string_new(apart ? "profkit-shard-{shard}.db" : store_path_from(arguments));
    g_autofree char *index = g_strdup_printf("%u", shard.index);
    if (shard.count)
        g_string_replace(path, "{shard}", index, 0);
    return g_string_free(path, FALSE);
}

/* The operands, and the lines of --files-from. */
static GStrv paths_from(const Arguments *arguments, GError **error)
{
    g_autoptr(GStrvBuilder) paths = g_strv_builder_new();
    g_strv_builder_addv(paths, arguments->operands);
    if (given(arguments, "files-from")) {
        g_autoptr(Input) list = input_open(value_of(arguments, "files-from"), error);
        if (!list)
            return NULL;
        g_auto(Lines) lines = lines_start(list);
        for (const char *line; (line = lines_next_filled(&lines));)
            g_strv_builder_add(paths, line);
    }
    g_auto(GStrv) all = g_strv_builder_end(paths);
    if (!all[0] && given(arguments, "files-from")) {
        g_set_error(error, PROFKIT_ERROR, ERROR_INPUT, "%s: the list names no files",
                    value_of(arguments, "files-from"));
    } else if (!all[0]) {
        g_set_error(error, PROFKIT_ERROR, ERROR_USAGE,
                    "import needs a file or folder, as in `profkit import gmon.out`");
    }
    return all[0] ? g_steal_pointer(&all) : NULL;
}

static void announce_join(const Run *run, const Joined *joined)
{
    g_autoptr(GString) name = g_string_new(NULL);
    append_visible(name, run->name);
    if (joined->files) {
        printf("Joined %u counted line%s of %u source%s to run %" PRId64 " \"%s\"\n", joined->lines,
               plural(joined->lines), joined->files, plural(joined->files), run->id, name->str);
    } else {
        printf("Updated run %" PRId64 " \"%s\"\n", run->id, name->str);
    }
    if (joined->replaced_files) {
        say("the run already had counts for %u of these sources; they were replaced, not added to",
            joined->replaced_files);
    }
    if (joined->matched_files < joined->files) {
        say("the run has no times for %u of these sources. If it knows them under other paths, give "
            "--path-map OLD=NEW",
            joined->files - joined->matched_files);
    }
    DICTIONARY_EACH (node, run->notes)
        if (strstr(g_tree_node_key(node), "count") || strstr(g_tree_node_key(node), "source"))
            say("%s", (const char *)g_tree_node_value(node));
}

/* `counts` is NULL if only the CPU time or the places of sources are given. */
static bool update_run(const Arguments *arguments, Dataset *counts, GError **error)
{
    g_auto(SourcePlaces) places = {0};
    g_auto(Joined) joined = {0};
    g_autoptr(Store) store = store_open(store_path_from(arguments), STORE_CHANGE, error);
    g_autoptr(Dataset) dataset = store ? load_newest(store, value_of(arguments, "into"), error) : NULL;
    if (!dataset || !places_from(arguments, &places, error) || !apply_cpu_time(arguments, dataset, error) ||
        !tags_from(arguments, dataset->run->tags, error) || !dataset_summary(dataset, KIND_LINE, error) ||
        !dataset_summary(dataset, KIND_LINE_COUNT, error) ||
        (counts && !join_counts(dataset, counts, &places, &joined, error)))
        return false;
    keep_hot_sources(dataset, &places);
    if (!store_update_lines(store, dataset, counts ? &joined.rows : NULL, error) ||
        !store_commit(store, error))
        return false;
    announce_join(dataset->run, &joined);
    return true;
}

static bool import_into(const Arguments *arguments, GError **error)
{
    static const char *const of_new_runs[] = {"name", "shard", "summary-only"};
    for (size_t i = 0; i < G_N_ELEMENTS(of_new_runs); i++) {
        if (given(arguments, of_new_runs[i])) {
            return fail(error, ERROR_USAGE, "--%s is for a new run, and does not go with --into",
                        of_new_runs[i]);
        }
    }
    if (arguments->operand_count == 0 && !given(arguments, "files-from") &&
        (given(arguments, "cpu-time") || given(arguments, "source-dir") || given(arguments, "path-map")))
        return update_run(arguments, NULL, error);
    g_auto(GStrv) paths = paths_from(arguments, error);
    g_autoptr(Dataset) counts = paths ? import_paths(arguments, (const char *const *)paths,
                                                     (ImportOptions){.joins_stored_run = true}, error)
                                      : NULL;
    return counts && update_run(arguments, counts, error);
}

static bool import(const Arguments *arguments, GError **error)
{
    ImportOptions options = {.name = value_of(arguments, "name"),
                             .summary_only = given(arguments, "summary-only"),
                             .paths_are_files = arguments->operand_count == 0};
    g_auto(GStrv) paths = shard_from(arguments, &options.shard, error) ? paths_from(arguments, error) : NULL;
    if (!paths)
        return false;
    g_autofree char *path = store_for_shard(arguments, options.shard);
    g_autoptr(GTree) tags = dictionary_create();

    if (!tags_from(arguments, tags, error) ||
        (given(arguments, "name") && !check_run_name(value_of(arguments, "name"), error)) ||
        !store_check_writable(path, error))
        return false;

    g_autofree char *folder = g_path_get_dirname(path);
    options.scratch_folder = folder;
    g_autoptr(Dataset) dataset = import_paths(arguments, (const char *const *)paths, options, error);
    if (!dataset || !apply_cpu_time(arguments, dataset, error))
        return false;
    DICTIONARY_EACH (node, tags)
        dictionary_set(dataset->run->tags, g_tree_node_key(node), g_tree_node_value(node));
    if (!save(path, dataset, error))
        return false;
    announce(path, dataset);
    return true;
}

static ExitStatus run(const Arguments *arguments, GError **error)
{
    return (given(arguments, "into") ? import_into : import)(arguments, error) ? STATUS_OK : STATUS_INPUT;
}

static void print_formats(FILE *out)
{
    fputs("\nFormats, told by content:\n", out);
    for (const Format *const *format = formats_all(); *format; format++) {
        if (!(*format)->declined)
            fprintf(out, "  %-27s %s\n", (*format)->name, (*format)->description);
    }
}

static const Option options[] = {
    STORE_OPTION,
    {"name", "NAME", "the run's name; by default its program's. Runs may share one"},
    {"tag", "KEY=VALUE", "a label such as commit=4f2a91c; may be repeated"},
    {"into", "RUN",
     "join line counts to this run, or give it --cpu-time or its sources, instead of making a new one",
     .names = NAMES_RUN},
    {0},
};

static const Option scale_options[] = {
    {"files-from", "FILE", "also read the files that FILE lists, one a line; - is standard input",
     .names = NAMES_FILE},
    {"summary-only", NULL, "keep the statistics over peers, but not each peer's own figures"},
    {"shard", "I/N",
     "read only part I (from 0) of N of the files, for `profkit merge` to join; auto takes the part from "
     "mpirun or srun, and writes profkit-shard-I.db. {shard} in --store stands for I"},
    {0},
};

static const Example examples[] = {
    {"profkit import gmon.out", "the profile of a program built with -pg -g"},
    {"profkit import app gmon.out.*", "one file for each process, with the executable named"},
    {"profkit import timers/ --name main --tag commit=4f2a91c", "a folder with a file for each rank"},
    {"profkit import --into latest solver.c.gcov", "gcov's counts, beside the times of a sampled run"},
    {0},
};

const Command import_command = {
    .name = "import",
    .operands = "PATH...",
    .summary = "read profile files into the store, as one run",
    .description = "Reads profile files into the store as one run. A PATH is a file (gzipped or not), a "
                   "folder, - for standard "
                   "input, or the executable. Several files of one kind are the run's peers. A failed import "
                   "changes nothing.",
    .groups =
        (const OptionGroup[]){
            {"The run", options}, {"Reading", reading_options}, {"Large runs", scale_options}, {0}},
    .examples = examples,
    .names = NAMES_FILE,
    .print_more_help = print_formats,
    .run = run,
};
