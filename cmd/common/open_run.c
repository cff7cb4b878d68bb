#include "cmd/common/open_run.h"
#include "cmd/common/environment.h"

const char *store_path_from(const Arguments *arguments)
{
    if (given(arguments, "store"))
        return value_of(arguments, "store");
    const char *from_environment = environment_value("PROFKIT_STORE");
    return from_environment ? from_environment : "profkit.db";
}

static bool check_tag(const char *assignment, GError **error)
{
    const char *equals = strchr(assignment, '=');
    if (!equals || equals == assignment)
        return fail(error, ERROR_USAGE, "a tag is KEY=VALUE, such as commit=4f2a91c; not '%s'", assignment);
    return true;
}

GArray *find_runs(const Arguments *arguments, Store *store, const char *spec, guint most, GError **error)
{
    g_autoptr(GPtrArray) conditions = values_of(arguments, "where");
    for (guint i = 0; i < conditions->len; i++) {
        if (!check_tag(conditions->pdata[i], error))
            return NULL;
    }
    g_ptr_array_add(conditions, NULL);
    return store_find_runs_where(store, spec, (char *const *)conditions->pdata, most, error);
}

Dataset *load_newest(Store *store, const char *spec, GError **error)
{
    g_autoptr(GArray) ids = store_find_runs(store, spec, 1, error);
    if (!ids)
        return NULL;
    return store_load_run(store, g_array_index(ids, int64_t, 0), error);
}

bool is_surely_a_file(const char *operand)
{
    if (strcmp(operand, "-") == 0)
        return true;
    if (strchr(operand, '/'))
        return g_file_test(operand, G_FILE_TEST_EXISTS);
    if (run_name_is_reserved(operand))
        return false;
    return g_file_test(operand, G_FILE_TEST_IS_REGULAR) && !g_file_test(operand, G_FILE_TEST_IS_EXECUTABLE);
}

static bool open_stored_run(const Arguments *arguments, const char *spec, OpenRun *run, GError **error)
{
    run->store = store_open(store_path_from(arguments), STORE_READ, error);
    if (!run->store)
        return false;
    run->dataset = load_newest(run->store, spec, error);
    if (!run->dataset)
        release_store(run);
    return run->dataset != NULL;
}

static bool open_files(const Arguments *arguments, const char *const *paths, ResolveDepth depth, OpenRun *run,
                       GError **error)
{
    const ImportOptions options = {.resolve.depth = depth};
    run->dataset = import_paths(arguments, paths, options, error);
    return run->dataset != NULL;
}

static bool names_stored_run(const Arguments *arguments, const char *operand)
{
    g_auto(OpenRun) run = {0};
    return !g_file_test(operand, G_FILE_TEST_EXISTS) && open_stored_run(arguments, operand, &run, NULL);
}

static bool open_run_or_files(const Arguments *arguments, const char *const *operands, ResolveDepth depth,
                              OpenRun *run, GError **error)
{
    const char *operand = operands[0];
    if (!operand)
        return open_stored_run(arguments, "latest", run, error);
    if (operands[1] && names_stored_run(arguments, operand) && names_stored_run(arguments, operands[1])) {
        return fail(error, ERROR_INPUT,
                    "this shows one run at a time; to compare two, run: profkit diff %s %s", operand,
                    operands[1]);
    }
    if (operands[1] || is_surely_a_file(operand))
        return open_files(arguments, operands, depth, run, error);

    g_autoptr(GError) cause = NULL;
    if (open_stored_run(arguments, operand, run, &cause))
        return true;
    if (cause->code == ERROR_NO_RUN) {
        if (g_file_test(operand, G_FILE_TEST_EXISTS))
            return open_files(arguments, operands, depth, run, error);
        if (!run_name_is_reserved(operand))
            g_prefix_error(&cause, "there is no file '%s', and ", operand);
    }
    g_propagate_error(error, g_steal_pointer(&cause));
    return false;
}

bool open_run(const Arguments *arguments, const char *const *operands, ResolveDepth depth, OpenRun *run,
              GError **error)
{
    *run = (OpenRun){0};
    if (!open_run_or_files(arguments, operands, depth, run, error))
        return false;
    if (run->store)
        warn_of_reading_options(arguments, run->dataset->run);
    return apply_cpu_time(arguments, run->dataset, error);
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
    if (!check_tag(assignment, error))
        return false;
    const char *equals = strchr(assignment, '=');
    g_autofree char *key = g_strndup(assignment, (size_t)(equals - assignment));
    dictionary_set(tags, key, equals + 1);
    return true;
}

bool check_run_name(const char *name, GError **error)
{
    if (!run_name_is_reserved(name))
        return true;
    return fail(error, ERROR_USAGE,
                "'%s' cannot be a run's name: it would be taken for an id, `latest` or a tag. Try 'run-%s'",
                name, name);
}

static void append_word(GString *words, const char *word)
{
    const bool is_plain =
        g_regex_match_simple("^[\\w./:=~+-]+$", word, G_REGEX_RAW | G_REGEX_DOLLAR_ENDONLY, 0);
    g_autofree char *quoted = is_plain ? g_strdup(word) : g_shell_quote(word);
    g_string_append_printf(words, "%s%s", words->len > 0 ? " " : "", quoted);
}

char *words_for_run(const Arguments *arguments)
{
    enum { MOST_OPERANDS = 8 };
    GString *words = g_string_new(arguments->operand_count > MOST_OPERANDS ? "FILES" : "");
    for (size_t i = 0; arguments->operand_count <= MOST_OPERANDS && arguments->operands[i]; i++)
        append_word(words, arguments->operands[i]);
    if (given(arguments, "store")) {
        append_word(words, "--store");
        append_word(words, value_of(arguments, "store"));
    }
    return g_string_free(words, FALSE);
}
