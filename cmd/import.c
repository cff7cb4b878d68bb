#include "cmd/common/environment.h"
#include "cmd/common/open_run.h"
#include "cmd/common/output.h"
#include "lib/import/hot_sources.h"
#include "lib/import/join_counts.h"
#include "lib/util/plural.h"
#include "lib/util/visible.h"

#include <inttypes.h>

static bool tags_from(const Arguments *arguments, Dictionary *tags, GError **error)
{
    g_autoptr(GPtrArray) assignments = values_of(arguments, "tag");
    for (guint i = 0; i < assignments->len; i++) {
        if (!add_tag(tags, assignments->pdata[i], error))
            return false;
    }
    const char *benchmark = value_of(arguments, "benchmark");
    if (benchmark && !*benchmark)
        return fail(error, ERROR_USAGE, "--benchmark needs a name");
    if (benchmark)
        dictionary_set(tags, TAG_BENCHMARK, benchmark);
    return true;
}

static bool add_listed_paths(GStrvBuilder *paths, const char *list_path, GError **error)
{
    g_autoptr(Input) list = input_open(list_path, error);
    if (!list)
        return false;
    g_auto(Lines) lines = lines_start(list);
    for (const char *line; (line = lines_next_filled(&lines));)
        g_strv_builder_add(paths, line);
    return true;
}

/* The operands, and the lines of --files-from. Fails if there are none. */
static GStrv paths_from(const Arguments *arguments, GError **error)
{
    const char *list_path = value_of(arguments, "files-from");
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    for (guint i = 0; i < arguments->operand_count; i++)
        g_strv_builder_add(builder, arguments->operands[i]);
    if (list_path && !add_listed_paths(builder, list_path, error))
        return NULL;
    g_auto(GStrv) paths = g_strv_builder_end(builder);
    if (paths[0])
        return g_steal_pointer(&paths);
    if (list_path) {
        g_set_error(error, PROFKIT_ERROR, ERROR_INPUT, "%s: the list names no files", list_path);
    } else {
        g_set_error(error, PROFKIT_ERROR, ERROR_USAGE,
                    "import needs a file or folder, as in `profkit import gmon.out`");
    }
    return NULL;
}

/* A new run. */

static bool shard_from(const Arguments *arguments, Shard *shard, GError **error)
{
    const char *text = value_of(arguments, "shard");
    if (!text)
        return true;
    if (strcmp(text, "auto") == 0)
        return shard_from_launcher(shard, error);
    if (!shard_parse(text, shard)) {
        return fail(error, ERROR_USAGE,
                    "--shard takes auto, or I/N with I from 0 to N - 1, such as 0/4; not '%s'", text);
    }
    return true;
}

static char *store_path_for(const Arguments *arguments, Shard shard)
{
    if (shard.count == 0)
        return g_strdup(store_path_from(arguments));
    /* Shards that start together get a store each, so that nothing depends on locks across machines. */
    const bool launched = strcmp(value_of(arguments, "shard"), "auto") == 0;
    const bool store_is_named = given(arguments, "store") || environment_value("PROFKIT_STORE");
    GString *path =
        g_string_new(launched && !store_is_named ? "profkit-shard-{shard}.db" : store_path_from(arguments));
    g_autofree char *index = g_strdup_printf("%u", shard.index);
    g_string_replace(path, "{shard}", index, 0);
    return g_string_free(path, FALSE);
}

static bool save(const char *store_path, Dataset *dataset, GError **error)
{
    g_autoptr(Store) store = store_open(store_path, STORE_CREATE, error);
    if (!store)
        return false;
    if (!store_add_run(store, dataset, error))
        return false;
    return store_commit(store, error);
}

static void print_item_count(const Dataset *dataset, Kind kind, const char *noun)
{
    const uint32_t items = dataset->totals[kind].items;
    if (items > 0)
        printf(", %u %s%s", items, noun, plural(items));
}

static void announce_new_run(const char *store_path, const Dataset *dataset)
{
    const Run *run = dataset->run;
    g_autofree char *name = visible_text(run->name);
    g_autofree char *store = visible_text(store_path);
    printf("Imported run %" PRId64 " \"%s\" into %s: %s", run->id, name, store, run->format);
    if (run->peers > 1)
        printf(", %u peers", run->peers);
    print_item_count(dataset, KIND_ROUTINE, "routine");
    print_item_count(dataset, KIND_LOOP, "loop");
    print_item_count(dataset, KIND_LINE_COUNT, "counted line");
    if (dataset_counter_count(dataset) > 1) {
        g_autofree char *names = dataset_counter_names(dataset);
        g_autofree char *visible_names = visible_text(names);
        printf("; counters %s", visible_names);
    }
    putchar('\n');
}

static void say_notes(const Run *run)
{
    DICTIONARY_EACH (note, run->notes)
        say("%s", (const char *)g_tree_node_value(note));
}

static bool import_new_run(const Arguments *arguments, GError **error)
{
    ImportOptions options = {
        .name = value_of(arguments, "name"),
        .summary_only = given(arguments, "summary-only"),
        .paths_are_files = arguments->operand_count == 0,
    };
    /* All that can be checked is, before the long work of reading. */
    if (!shard_from(arguments, &options.shard, error))
        return false;
    g_auto(GStrv) paths = paths_from(arguments, error);
    if (!paths)
        return false;
    g_autoptr(GTree) tags = dictionary_create();
    if (!tags_from(arguments, tags, error))
        return false;
    if (options.name && !check_run_name(options.name, error))
        return false;
    g_autofree char *store_path = store_path_for(arguments, options.shard);
    if (!store_check_writable(store_path, error))
        return false;

    g_autofree char *store_folder = g_path_get_dirname(store_path);
    options.scratch_folder = store_folder;
    g_autoptr(Dataset) dataset = import_paths(arguments, (const char *const *)paths, options, error);
    if (!dataset)
        return false;
    if (!apply_cpu_time(arguments, dataset, error))
        return false;
    DICTIONARY_EACH (tag, tags)
        dictionary_set(dataset->run->tags, g_tree_node_key(tag), g_tree_node_value(tag));
    if (!save(store_path, dataset, error))
        return false;
    announce_new_run(store_path, dataset);
    if (options.shard.index == 0)
        say_notes(dataset->run); /* of many shards, only the first repeats them */
    return true;
}

/* --into. */

static void announce_update(const Run *run, const JoinedCounts *joined)
{
    g_autofree char *name = visible_text(run->name);
    if (joined->files > 0) {
        printf("Joined %u counted line%s of %u source%s to run %" PRId64 " \"%s\"\n", joined->lines,
               plural(joined->lines), joined->files, plural(joined->files), run->id, name);
    } else {
        printf("Updated run %" PRId64 " \"%s\"\n", run->id, name);
    }
    if (joined->replaced_files > 0) {
        say("the run already had counts for %u of these sources; they were replaced, not added to",
            joined->replaced_files);
    }
    if (joined->matched_files < joined->files) {
        say("the run has no times for %u of these sources. If it knows them under other paths, give "
            "--path-map OLD=NEW",
            joined->files - joined->matched_files);
    }
    /* The run's other notes were said when it was imported. */
    DICTIONARY_EACH (note, run->notes) {
        const char *topic = g_tree_node_key(note);
        if (strstr(topic, "count") || strstr(topic, "source"))
            say("%s", (const char *)g_tree_node_value(note));
    }
}

static bool update_dataset(const Arguments *arguments, Dataset *dataset, Dataset *counts,
                           JoinedCounts *joined, GError **error)
{
    g_auto(SourcePlaces) places = {0};
    if (!places_from(arguments, &places, error))
        return false;
    if (!apply_cpu_time(arguments, dataset, error))
        return false;
    if (!tags_from(arguments, dataset->run->tags, error))
        return false;
    if (!dataset_summary(dataset, KIND_LINE, error) || !dataset_summary(dataset, KIND_LINE_COUNT, error))
        return false;
    if (counts && !join_counts(dataset, counts, &places, joined, error))
        return false;
    keep_hot_sources(dataset, &places);
    return true;
}

/* `counts` is NULL if only the CPU time or the places of sources are given. */
static bool update_stored_run(const Arguments *arguments, Dataset *counts, GError **error)
{
    g_autoptr(Store) store = store_open(store_path_from(arguments), STORE_CHANGE, error);
    if (!store)
        return false;
    g_autoptr(Dataset) dataset = load_newest(store, value_of(arguments, "into"), error);
    if (!dataset)
        return false;
    g_auto(JoinedCounts) joined = {0};
    if (!update_dataset(arguments, dataset, counts, &joined, error))
        return false;
    if (!store_update_lines(store, dataset, counts ? &joined.rows : NULL, error))
        return false;
    if (!store_commit(store, error))
        return false;
    announce_update(dataset->run, &joined);
    return true;
}

static bool import_into_run(const Arguments *arguments, GError **error)
{
    static const char *const for_new_runs[] = {"name", "shard", "summary-only"};
    for (size_t i = 0; i < G_N_ELEMENTS(for_new_runs); i++) {
        if (given(arguments, for_new_runs[i])) {
            return fail(error, ERROR_USAGE, "--%s is for a new run, and does not go with --into",
                        for_new_runs[i]);
        }
    }
    const bool has_files = arguments->operand_count > 0 || given(arguments, "files-from");
    const bool has_other_change =
        given(arguments, "cpu-time") || given(arguments, "source-dir") || given(arguments, "path-map");
    if (!has_files && has_other_change)
        return update_stored_run(arguments, NULL, error);

    g_auto(GStrv) paths = paths_from(arguments, error);
    if (!paths)
        return false;
    const ImportOptions options = {.joins_stored_run = true};
    g_autoptr(Dataset) counts = import_paths(arguments, (const char *const *)paths, options, error);
    if (!counts)
        return false;
    return update_stored_run(arguments, counts, error);
}

static ExitStatus run(const Arguments *arguments, GError **error)
{
    const bool done =
        given(arguments, "into") ? import_into_run(arguments, error) : import_new_run(arguments, error);
    return done ? STATUS_OK : STATUS_INPUT;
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
    {"benchmark", "NAME",
     "what was run: the tag benchmark=NAME. Runs of different benchmarks are never pooled"},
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
                   "folder, - for standard input, or the executable. Several files of one kind are the run's "
                   "peers. A failed import changes nothing.",
    .groups =
        (const OptionGroup[]){
            {"The run", options}, {"Reading", reading_options}, {"Large runs", scale_options}, {0}},
    .examples = examples,
    .names = NAMES_FILE,
    .print_more_help = print_formats,
    .run = run,
};
