#include "cmd/common/open_run.h"

#include "cmd/common/output.h"
#include "lib/import/cpu_time.h"

#include <unistd.h>

enum { FILES_WORTH_PROGRESS = 500, PROGRESS_STEPS = 100 };

static void list_formats(GPtrArray *choices)
{
    for (const Format *const *format = formats_all(); *format; format++) {
        if (!(*format)->declined)
            g_ptr_array_add(choices, (gpointer)(*format)->name);
    }
}

const Option reading_options[] = {
    {"exe", "FILE", "the executable that wrote gmon.out; by default it is looked for nearby",
     .names = NAMES_FILE},
    {"allow-mismatch", NULL,
     "use that executable although the profile's addresses do not fit it, as with a custom range"},
    {"no-fold-clones", NULL,
     "keep the compiler's clones (.isra, .part, .cold, ...) as routines of their own"},
    {"input-format", "FORMAT", "read the files as this format, instead of telling by content",
     .list_choices = list_formats},
    {"method", "METHOD", "which recorded files of a program to read, when both kinds are there",
     CHOICES("interval", "sampling")},
    {"skip-bad", NULL, "leave out files that cannot be read, instead of failing"},
    {"source-dir", "DIR", "look for source files in DIR too; may be repeated", .names = NAMES_FOLDER},
    {"path-map", "OLD=NEW", "sources compiled under the folder OLD are now under NEW; may be repeated"},
    {"cpu-time", "TIME",
     "the CPU time of the whole run (88, 1m28s, 1:28, or a file with the output of `time`), to show how much "
     "of it the profile saw",
     .names = NAMES_FILE},
    {0},
};

const char *store_path_from(const Arguments *arguments)
{
    const char *path = given(arguments, "store") ? value_of(arguments, "store") : g_getenv("PROFKIT_STORE");
    return path && (*path || given(arguments, "store")) ? path : "profkit.db";
}

static const char **list_of(const Arguments *arguments, const char *name)
{
    if (!given(arguments, name))
        return NULL;
    GPtrArray *values = values_of(arguments, name);
    g_ptr_array_add(values, NULL);
    return (const char **)g_ptr_array_free(values, FALSE);
}

bool places_from(const Arguments *arguments, SourcePlaces *places, GError **error)
{
    *places = (SourcePlaces){list_of(arguments, "source-dir"), list_of(arguments, "path-map")};
    for (const char **folder = places->folders; folder && *folder; folder++) {
        if (!g_file_test(*folder, G_FILE_TEST_IS_DIR))
            return fail(error, ERROR_USAGE, "--source-dir: '%s' is not a folder", *folder);
    }
    for (const char **map = places->maps; map && *map; map++) {
        if (**map == '=' || !strchr(*map, '=')) {
            return fail(error, ERROR_USAGE, "--path-map takes OLD=NEW, such as /build/app=src; not '%s'",
                        *map);
        }
    }
    return true;
}

bool apply_cpu_time(const Arguments *arguments, Dataset *dataset, GError **error)
{
    Figure time = 0;
    return !given(arguments, "cpu-time") || (parse_cpu_time(value_of(arguments, "cpu-time"), &time, error) &&
                                             dataset_set_cpu_time(dataset, time, error));
}

static void show_progress(size_t done, size_t total)
{
    if (total < FILES_WORTH_PROGRESS)
        return;
    if (done == total) {
        fputs("\r\033[K", stderr);
    } else if (done % (total / PROGRESS_STEPS) == 0) {
        fprintf(stderr, "reading: %zu of %zu\r", done, total);
    }
}

Dataset *import_paths(const Arguments *arguments, const char *const *paths, ImportOptions options,
                      GError **error)
{
    g_autoptr(GPtrArray) remarks = g_ptr_array_new_with_free_func(g_free);
    const char *raw_folder = g_getenv("PROFKIT_DIR");
    g_auto(SourcePlaces) places = {0};
    if (!places_from(arguments, &places, error))
        return NULL;
    options.places = places;
    options.paths = paths;
    options.format =
        given(arguments, "input-format") ? format_named(value_of(arguments, "input-format")) : NULL;
    options.resolve.executable = value_of(arguments, "exe");
    options.resolve.allow_mismatch = given(arguments, "allow-mismatch");
    options.resolve.keep_clones = given(arguments, "no-fold-clones");
    options.recordings_folder = raw_folder && *raw_folder ? raw_folder : NULL;
    options.method = value_of(arguments, "method");
    options.skip_bad = given(arguments, "skip-bad");
    options.remarks = remarks;
    options.progress = isatty(STDERR_FILENO) ? show_progress : NULL;
    Dataset *dataset = import_files(&options, error);
    for (guint i = 0; i < remarks->len; i++)
        say("%s", (const char *)remarks->pdata[i]);
    const char *executable = dataset ? dictionary_get(dataset->run->facts, FACT_EXECUTABLE) : NULL;
    if (executable && !options.resolve.executable)
        say("using the executable %s", executable);
    return dataset;
}

Dataset *load_newest(Store *store, const char *spec, GError **error)
{
    g_autoptr(GArray) ids = store_find_runs(store, spec, 1, error);
    return ids ? store_load_run(store, g_array_index(ids, int64_t, 0), error) : NULL;
}

bool is_surely_a_file(const char *operand)
{
    return strcmp(operand, "-") == 0 || (strchr(operand, '/') && g_file_test(operand, G_FILE_TEST_EXISTS)) ||
           (g_file_test(operand, G_FILE_TEST_IS_REGULAR) &&
            !g_file_test(operand, G_FILE_TEST_IS_EXECUTABLE) && !run_name_is_reserved(operand));
}

bool open_run(const Arguments *arguments, const char *const *operands, ResolveDepth depth, OpenRun *run,
              GError **error)
{
    const char *operand = operands[0] ? operands[0] : "latest";
    *run = (OpenRun){0};
    if (!operands[0] || (!operands[1] && !is_surely_a_file(operand))) {
        g_autoptr(GError) cause = NULL;
        run->store = store_open(store_path_from(arguments), STORE_READ, &cause);
        run->dataset = run->store ? load_newest(run->store, operand, &cause) : NULL;
        if (run->dataset)
            return apply_cpu_time(arguments, run->dataset, error);
        g_clear_pointer(&run->store, store_close);
        if (!operands[0] || cause->code != ERROR_NO_RUN || !g_file_test(operand, G_FILE_TEST_EXISTS)) {
            if (cause->code == ERROR_NO_RUN && !run_name_is_reserved(operand))
                g_prefix_error(&cause, "there is no file '%s', and ", operand);
            g_propagate_error(error, g_steal_pointer(&cause));
            return false;
        }
    }
    run->dataset = import_paths(arguments, operands, (ImportOptions){.resolve.depth = depth}, error);
    return run->dataset && apply_cpu_time(arguments, run->dataset, error);
}

void release_store(OpenRun *run)
{
    g_clear_pointer(&run->store, store_close);
}

void open_run_clear(OpenRun *run)
{
    g_clear_pointer(&run->dataset, dataset_destroy);
    release_store(run);
}

bool add_tag(Dictionary *tags, const char *assignment, GError **error)
{
    g_auto(GStrv) parts = g_strsplit(assignment, "=", 2);
    if (!parts[0] || !parts[1] || !*parts[0])
        return fail(error, ERROR_USAGE, "a tag is KEY=VALUE, such as commit=4f2a91c; not '%s'", assignment);
    dictionary_set(tags, parts[0], parts[1]);
    return true;
}

bool check_run_name(const char *name, GError **error)
{
    return !run_name_is_reserved(name) ||
           fail(error, ERROR_USAGE,
                "'%s' cannot be a run's name: it would be taken for an id, `latest` or a tag. Try 'run-%s'",
                name, name);
}
