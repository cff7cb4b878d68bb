#include "cmd/common/read_profiles.h"

#include "cmd/common/environment.h"
#include "cmd/common/say.h"
#include "formats/scan.h"
#include "lib/import/cpu_time.h"

#include <inttypes.h>
#include <unistd.h>

#define ERASE_LINE "\r\033[K"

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
    {"input-time-unit", "UNIT", "the unit of times in a Caliper file that states none",
     CHOICES("s", "ms", "us", "ns")},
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

void warn_of_reading_options(const Arguments *arguments, const Run *run)
{
    static const char *const for_files_only[] = {
        "exe", "allow-mismatch", "no-fold-clones", "input-format", "input-time-unit", "method", "skip-bad"};
    for (size_t i = 0; i < G_N_ELEMENTS(for_files_only); i++) {
        if (given(arguments, for_files_only[i])) {
            say("--%s is ignored: it is for reading files, and this is the stored run %" PRId64
                ". Write ./NAME for a file that has a run's name.",
                for_files_only[i], run->id);
        }
    }
}

/* Every value of the option, NULL-terminated; NULL if it is not given. */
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
    *places =
        (SourcePlaces){.folders = list_of(arguments, "source-dir"), .maps = list_of(arguments, "path-map")};
    for (const char **folder = places->folders; folder && *folder; folder++) {
        if (!g_file_test(*folder, G_FILE_TEST_IS_DIR))
            return fail(error, ERROR_USAGE, "--source-dir: '%s' is not a folder", *folder);
    }
    for (const char **map = places->maps; map && *map; map++) {
        const char *equals = strchr(*map, '=');
        if (!equals || equals == *map) {
            return fail(error, ERROR_USAGE, "--path-map takes OLD=NEW, such as /build/app=src; not '%s'",
                        *map);
        }
    }
    return true;
}

bool apply_cpu_time(const Arguments *arguments, Dataset *dataset, GError **error)
{
    const char *text = value_of(arguments, "cpu-time");
    if (!text)
        return true;
    Figure time = 0;
    if (!parse_cpu_time(text, &time, error))
        return false;
    return dataset_set_cpu_time(dataset, time, error);
}

static void show_progress(size_t done, size_t total)
{
    if (total < FILES_WORTH_PROGRESS)
        return;
    if (done == total) {
        fputs(ERASE_LINE, stderr);
    } else if (done % (total / PROGRESS_STEPS) == 0) {
        fprintf(stderr, "reading: %zu of %zu\r", done, total);
    }
}

static void set_reading_options(const Arguments *arguments, ImportOptions *options)
{
    if (given(arguments, "input-time-unit"))
        options->time_unit = time_in_unit(value_of(arguments, "input-time-unit"));
    if (given(arguments, "input-format"))
        options->format = format_named(value_of(arguments, "input-format"));
    options->resolve.executable = value_of(arguments, "exe");
    options->resolve.allow_mismatch = given(arguments, "allow-mismatch");
    options->resolve.keep_clones = given(arguments, "no-fold-clones");
    if (g_strcmp0(value_of(arguments, "output"), "-") != 0)
        options->output = value_of(arguments, "output");
    options->method = value_of(arguments, "method");
    options->skip_bad = given(arguments, "skip-bad");
    options->recordings_folder = environment_value("PROFKIT_DIR");
}

/* `said` may be NULL. */
static void say_once(GHashTable *said, const char *text)
{
    if (!said || g_hash_table_add(said, g_strdup(text)))
        say("%s", text);
}

static Dataset *import_and_remark(const Arguments *arguments, const char *const *paths, ImportOptions options,
                                  GHashTable *said, GError **error)
{
    g_auto(SourcePlaces) places = {0};
    if (!places_from(arguments, &places, error))
        return NULL;
    g_autoptr(GPtrArray) remarks = g_ptr_array_new_with_free_func(g_free);
    set_reading_options(arguments, &options);
    options.paths = paths;
    options.places = places;
    options.remarks = remarks;
    if (isatty(STDERR_FILENO))
        options.progress = show_progress;

    Dataset *dataset = import_files(&options, error);
    for (guint i = 0; i < remarks->len; i++)
        say_once(said, remarks->pdata[i]);
    if (!dataset)
        return NULL;
    const char *executable = dictionary_get(dataset->run->facts, FACT_EXECUTABLE);
    if (executable && !options.resolve.executable) {
        g_autofree char *remark = g_strdup_printf("using the executable %s", executable);
        say_once(said, remark);
    }
    return dataset;
}

Dataset *import_paths(const Arguments *arguments, const char *const *paths, ImportOptions options,
                      GError **error)
{
    return import_and_remark(arguments, paths, options, NULL, error);
}

Dataset *import_one_of_several(const Arguments *arguments, const char *path, GHashTable *said, GError **error)
{
    const char *const paths[] = {path, NULL};
    Dataset *dataset = import_and_remark(arguments, paths, (ImportOptions){0}, said, error);
    if (!dataset)
        return NULL;
    g_free(dataset->run->name);
    dataset->run->name = g_strdup(path);
    return dataset;
}
