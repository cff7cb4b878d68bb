#include "lib/import/choose.h"

#include "lib/import/disagreement.h"
#include "lib/import/processes.h"
#include "lib/util/plural.h"
#include "lib/util/same_file.h"

enum { RUNS_LISTED = 12 };

void chosen_files_clear(ChosenFiles *chosen)
{
    g_clear_pointer(&chosen->files, g_ptr_array_unref);
    g_clear_pointer(&chosen->failures, g_ptr_array_unref);
}

bool fail_all_files_bad(const ChosenFiles *chosen, GError **error)
{
    const char *first = chosen->failures->pdata[0];
    return fail(error, ERROR_INPUT, "no file could be read; the first: %s", first);
}

static char *why_unreadable(const InputFile *file)
{
    if (file->failure)
        return g_strdup(file->failure->message);
    return g_strdup_printf(
        "%s: this is not a profile in any format that profkit reads (`profkit import --help` lists them)",
        file->path);
}

/* The set of name patterns of those that were found in folders. */
static GHashTable *patterns_in_folders(const GPtrArray *files)
{
    GHashTable *patterns = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < files->len; i++) {
        if (file_at(files, i)->name_in_folder)
            g_hash_table_add(patterns, input_file_name_pattern(file_at(files, i)));
    }
    return patterns;
}

/* A file without a format is an error if the user named it. So it is in a folder where the profiles are named
 * like it: then it is a damaged one. */
static bool should_be_a_profile(const InputFile *file, GHashTable *profile_patterns)
{
    if (file->format)
        return false;
    if (!file->name_in_folder)
        return true;
    g_autofree char *pattern = input_file_name_pattern(file);
    return g_hash_table_contains(profile_patterns, pattern);
}

/* Each of `others` is the executable, or skipped, or bad. */
static bool account_for_others(const GPtrArray *others, const FoundFiles *found, const ImportOptions *options,
                               ChosenFiles *chosen, GError **error)
{
    g_autoptr(GHashTable) profile_patterns = patterns_in_folders(chosen->files);
    g_autoptr(GPtrArray) skipped = g_ptr_array_new();
    for (guint i = 0; i < others->len; i++) {
        InputFile *file = file_at(others, i);
        if (file->executable && !file->name_in_folder && !chosen->executable) {
            chosen->executable = file->path;
        } else if (!should_be_a_profile(file, profile_patterns)) {
            g_ptr_array_add(skipped, file);
        } else if (options->skip_bad) {
            g_ptr_array_add(chosen->failures, why_unreadable(file));
        } else {
            g_autofree char *cause = why_unreadable(file);
            return fail(error, ERROR_INPUT, "%s%s", cause, found->files->len > 1 ? SKIP_BAD_ADVICE : "");
        }
    }
    if (skipped->len > 0) {
        g_autofree char *paths = input_files_words(skipped);
        g_ptr_array_add(options->remarks, g_strdup_printf("skipped %u other file%s: %s", skipped->len,
                                                          plural(skipped->len), paths));
    }
    return true;
}

static bool is_or_holds(const InputFile *file, const char *path, const FileStamp *stamp)
{
    if (file_stamps_are_of_one_file(&file->stamp, stamp))
        return true;
    if (!file->kept || !g_file_test(file->path, G_FILE_TEST_IS_DIR))
        return false;
    g_autofree char *folder = g_path_get_dirname(path);
    return is_same_file(folder, file->path);
}

/* A profile that is not chosen, or is damaged, is no less the user's only copy. */
static bool check_output_is_no_input(const FoundFiles *found, const ChosenFiles *chosen, const char *output,
                                     GError **error)
{
    const FileStamp stamp = file_stamp_of(output);
    if (!stamp.regular)
        return true;
    g_autoptr(GHashTable) profile_patterns = patterns_in_folders(chosen->files);
    for (guint i = 0; i < found->files->len; i++) {
        const InputFile *file = file_at(found->files, i);
        if (is_or_holds(file, output, &stamp) &&
            (file->format || should_be_a_profile(file, profile_patterns)))
            return fail_output_is_input(output, error);
    }
    return true;
}

static bool choose_profiles(const FoundFiles *found, const ImportOptions *options, ChosenFiles *chosen,
                            GError **error)
{
    /* Where there is nothing better, files of a declined format are read, so that the reader says why. */
    const bool take_declined = input_files_first_profile(found->files) == NULL;
    g_autoptr(GPtrArray) others = g_ptr_array_new();
    for (guint i = 0; i < found->files->len; i++) {
        InputFile *file = file_at(found->files, i);
        const bool taken = input_file_is_profile(file) || (file->format && take_declined);
        g_ptr_array_add(taken ? chosen->files : others, file);
    }
    drop_unwritten_process_files(others, chosen->files);
    return others->len == 0 || account_for_others(others, found, options, chosen, error);
}

static bool all_state_their_start(const GPtrArray *files)
{
    for (guint i = 0; i < files->len; i++) {
        const InputFile *file = file_at(files, i);
        if (!file->identity.started || !file->format->choose_run || file->format != file_at(files, 0)->format)
            return false;
    }
    return true;
}

static void choose_run_of_each_pattern(const GPtrArray *files)
{
    g_autoptr(GHashTable) identities_of_pattern =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_ptr_array_unref);
    for (guint i = 0; i < files->len; i++) {
        g_autofree char *pattern = input_file_name_pattern(file_at(files, i));
        GPtrArray *identities = g_hash_table_lookup(identities_of_pattern, pattern);
        if (!identities) {
            identities = g_ptr_array_new();
            g_hash_table_insert(identities_of_pattern, g_steal_pointer(&pattern), identities);
        }
        g_ptr_array_add(identities, &file_at(files, i)->identity);
    }
    g_autoptr(GList) groups = g_hash_table_get_values(identities_of_pattern);
    for (const GList *group = groups; group; group = group->next) {
        const GPtrArray *identities = group->data;
        file_at(files, 0)->format->choose_run((Identity *const *)identities->pdata, identities->len);
    }
}

/* A rerun on fewer ranks, for one, leaves the higher ranks' files of the run before. */
static void keep_newest_run(ChosenFiles *chosen, const ImportOptions *options)
{
    if (!all_state_their_start(chosen->files))
        return;
    choose_run_of_each_pattern(chosen->files);
    g_autoptr(GPtrArray) all = chosen->files;
    g_autoptr(GPtrArray) stale = g_ptr_array_new();
    g_autoptr(GPtrArray) renumbered = g_ptr_array_new();
    chosen->files = g_ptr_array_new();
    for (guint i = 0; i < all->len; i++) {
        InputFile *file = file_at(all, i);
        g_ptr_array_add(file->identity.stale ? stale : chosen->files, file);
        if (file->identity.repeats_rank) {
            file->identity.rank = NO_RANK;
            g_ptr_array_add(renumbered, file);
        }
    }
    if (stale->len > 0) {
        g_autofree char *paths = input_files_words(stale);
        g_ptr_array_add(options->remarks, g_strdup_printf("skipped %u file%s left by an earlier run: %s",
                                                          stale->len, plural(stale->len), paths));
    }
    if (renumbered->len > 0) {
        g_autofree char *paths = input_files_words(renumbered);
        g_ptr_array_add(options->remarks, g_strdup_printf("numbered %u file%s after the ranks, since an "
                                                          "earlier process of the job had the same rank: %s",
                                                          renumbered->len, plural(renumbered->len), paths));
    }
}

static const InputFile *first_summary(const GPtrArray *files)
{
    for (guint i = 0; i < files->len; i++) {
        if (file_at(files, i)->format->summarises)
            return file_at(files, i);
    }
    return NULL;
}

static void keep_summary_or_ranks(ChosenFiles *chosen, const ImportOptions *options)
{
    const InputFile *summary = first_summary(chosen->files);
    if (!summary)
        return;
    const Format *of_ranks = format_named(summary->format->summarises);
    int32_t ranks = 0;
    for (guint i = 0; i < chosen->files->len; i++)
        ranks += file_at(chosen->files, i)->format == of_ranks;
    if (ranks == 0)
        return;
    const bool has_all_ranks = summary->identity.ranks > 0 && ranks >= summary->identity.ranks;
    const Format *unwanted = has_all_ranks ? summary->format : of_ranks;
    g_autoptr(GPtrArray) all = chosen->files;
    g_autoptr(GPtrArray) skipped = g_ptr_array_new();
    chosen->files = g_ptr_array_new();
    for (guint i = 0; i < all->len; i++)
        g_ptr_array_add(file_at(all, i)->format == unwanted ? skipped : chosen->files, file_at(all, i));
    g_autofree char *paths = input_files_words(skipped);
    const char *reason = has_all_ranks
                             ? "every rank has a file of its own"
                             : "only the statistics cover all ranks; name such files alone for traces";
    g_ptr_array_add(options->remarks, g_strdup_printf("skipped %s, since %s", paths, reason));
}

static bool fail_nothing_found(const FoundFiles *found, const ImportOptions *options, GError **error)
{
    const char *first_path = options->paths[0];
    const char *more_paths = options->paths[1] ? " ..." : "";
    for (guint i = 0; i < found->files->len; i++) {
        const GError *failure = file_at(found->files, i)->failure;
        if (failure) {
            return fail(error, ERROR_INPUT, "%s%s: no profile was found there. %s", first_path, more_paths,
                        failure->message);
        }
    }
    return fail(error, ERROR_INPUT,
                "%s%s: no profile was found there (`profkit import --help` lists the formats)", first_path,
                more_paths);
}

/* What tells the file's run from another's, in words. */
static char *describe_run_of(const InputFile *file)
{
    if (file->format->family)
        return g_strdup(file->format->family);
    GString *words = g_string_new(file->format->name);
    if (file->name_in_folder) {
        g_autofree char *pattern = input_file_name_pattern(file);
        if (file->identity.process)
            remove_closing_numbers(pattern);
        g_string_append(words, " named ");
        g_string_append(words, pattern);
    }
    if (file->identity.job) {
        g_string_append(words, ", ");
        g_string_append(words, file->identity.job);
    }
    return g_string_free(words, FALSE);
}

static bool check_one_run(const GPtrArray *files, GError **error)
{
    g_autoptr(GPtrArray) runs = g_ptr_array_new_with_free_func(g_free); /* described, in order */
    g_autoptr(GHashTable) files_of_run =
        g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)g_ptr_array_unref);
    for (guint i = 0; i < files->len; i++) {
        g_autofree char *run = describe_run_of(file_at(files, i));
        GPtrArray *group = g_hash_table_lookup(files_of_run, run);
        if (!group) {
            group = g_ptr_array_new();
            g_hash_table_insert(files_of_run, run, group);
            g_ptr_array_add(runs, g_steal_pointer(&run));
        }
        g_ptr_array_add(group, file_at(files, i));
    }
    if (runs->len <= 1)
        return true;

    g_autoptr(GString) listing = g_string_new(NULL);
    for (guint i = 0; i < MIN(runs->len, RUNS_LISTED); i++) {
        const char *run = runs->pdata[i];
        g_autofree char *paths = input_files_words(g_hash_table_lookup(files_of_run, run));
        g_string_append_printf(listing, "\n  %s: %s", run, paths);
    }
    if (runs->len > RUNS_LISTED)
        g_string_append(listing, "\n  ...");
    return fail(error, ERROR_INPUT,
                "these are %u different runs or kinds of file; name the files of one (`import --into` joins "
                "line counts to a run):%s",
                runs->len, listing->str);
}

bool choose_files(const FoundFiles *found, const ImportOptions *options, ChosenFiles *chosen, GError **error)
{
    *chosen = (ChosenFiles){
        .files = g_ptr_array_new(),
        .executable = found->program,
        .failures = g_ptr_array_new_with_free_func(g_free),
    };
    if (!choose_profiles(found, options, chosen, error))
        return false;
    if (options->output && !check_output_is_no_input(found, chosen, options->output, error))
        return false;
    keep_summary_or_ranks(chosen, options);
    keep_newest_run(chosen, options);
    mark_disagreements(chosen->files);
    if (chosen->files->len > 0 || found->own_part_only)
        return check_one_run(chosen->files, error);
    if (chosen->failures->len > 0)
        return fail_all_files_bad(chosen, error);
    return fail_nothing_found(found, options, error);
}
