#include "lib/import/find.h"

#include "lib/import/list.h"
#include "lib/import/survey.h"
#include "lib/util/file_name.h"

#include <string.h>

void found_files_clear(FoundFiles *found)
{
    g_clear_pointer(&found->files, g_ptr_array_unref);
    g_clear_pointer(&found->digest, g_free);
}

/* Surveys no further than the first profile. NULL if there is none. */
static const InputFile *survey_first_profile(const GPtrArray *files, const Format *forced)
{
    for (guint i = 0; i < files->len; i++) {
        InputFile *file = file_at(files, i);
        survey_file(file, forced);
        if (input_file_is_profile(file))
            return file;
    }
    return NULL;
}

/* Of all the names, and of one profile's contents, so that shards of a rerun are not mixed with these. */
static char *digest_list(const GPtrArray *files, const InputFile *profile, const char *run_name)
{
    g_autoptr(GChecksum) digest = g_checksum_new(G_CHECKSUM_MD5);
    if (run_name)
        g_checksum_update(digest, (const guchar *)run_name, (gssize)strlen(run_name));
    for (guint i = 0; i < files->len; i++) {
        const char *name = source_name(file_at(files, i)->path);
        g_checksum_update(digest, (const guchar *)name, (gssize)strlen(name) + 1);
    }
    if (profile && !profile->kept) {
        g_autoptr(Input) input = input_open(profile->path, NULL);
        if (input)
            g_checksum_update(digest, (const guchar *)input->data, (gssize)input->size);
    }
    return g_strdup(g_checksum_get_string(digest));
}

/* Whether files like this one can be read without knowing what the others are: each holds whole peers, states
 * their rank, and cannot be displaced by a newer job's. */
static bool stands_alone(const InputFile *profile)
{
    const Format *format = profile->format;
    if (format->role != FILES_ARE_PEERS || format->unranked)
        return false;
    return profile->identity.rank != NO_RANK && !profile->identity.started;
}

/* Where it can, a shard opens only its own part of a long list. Every shard must decide that alike, so they
 * all go by the first profile in the list. */
static void prepare_shard(FoundFiles *found, const ImportOptions *options)
{
    GPtrArray *files = found->files;
    const InputFile *first = survey_first_profile(files, options->format);
    found->digest = digest_list(files, first, options->name);
    found->own_part_only = first && stands_alone(first);
    if (found->own_part_only) {
        const ShardRange own = shard_range(options->shard, files->len);
        g_ptr_array_remove_range(files, own.end, files->len - own.end);
        g_ptr_array_remove_range(files, 0, own.first);
    }
}

static void pass_over_formats_that_cannot_join(const GPtrArray *files)
{
    for (guint i = 0; i < files->len; i++) {
        InputFile *file = file_at(files, i);
        if (file->name_in_folder && file->format && !file->format->joins_stored_runs)
            file->format = NULL;
    }
}

/* Takes the list, in place of any before it. */
static void survey_list(FoundFiles *found, GPtrArray *files, const ImportOptions *options)
{
    found_files_clear(found);
    found->files = files;
    if (options->shard.count > 0)
        prepare_shard(found, options);
    survey_files(files, options->format);
    if (options->joins_stored_run)
        pass_over_formats_that_cannot_join(files);
}

static bool search_paths(FoundFiles *found, const ImportOptions *options, FolderSearch search, GError **error)
{
    GPtrArray *files = list_files(options->paths, search, options->format, error);
    if (!files)
        return false;
    survey_list(found, files, options);
    return true;
}

static bool has_folder(const char *const *paths)
{
    for (const char *const *path = paths; *path; path++) {
        if (g_file_test(*path, G_FILE_TEST_IS_DIR))
            return true;
    }
    return false;
}

static bool should_search_subfolders(const FoundFiles *found, const ImportOptions *options)
{
    const InputFile *first = input_files_first_profile(found->files);
    if (first && !first->format->in_subfolders)
        return false;
    return !options->paths_are_files && has_folder(options->paths);
}

/* A program's recordings are found by its name, even if the program itself is not there. */
static bool may_name_a_program(const FoundFiles *found, const ImportOptions *options)
{
    const char *path = options->paths[0];
    if (found->files->len != 1 || options->paths[1] || strcmp(path, "-") == 0)
        return false;
    return file_at(found->files, 0)->executable || !g_file_test(path, G_FILE_TEST_EXISTS);
}

static bool find_files_of_program(FoundFiles *found, const ImportOptions *options, GError **error)
{
    const char *program = options->paths[0];
    const bool exists = file_at(found->files, 0)->executable;
    g_autoptr(GError) cause = NULL;
    g_autoptr(GPtrArray) files = list_files_of_program(program, options, &cause);
    if (!files && (exists || cause->code == ERROR_USAGE)) {
        g_propagate_error(error, g_steal_pointer(&cause));
        return false;
    }
    if (files && files->len > 0) {
        found->program = exists ? program : NULL;
        survey_list(found, g_steal_pointer(&files), options);
        return true;
    }
    if (!exists)
        return true; /* it is reported as a missing file */
    return fail(error, ERROR_INPUT,
                "%s is a program, and there is no gmon.out or recorded file of it here; build it "
                "with -pg and run it, or run `profkit record --method sampling -- %s`",
                program, program);
}

bool find_files(const ImportOptions *options, FoundFiles *found, GError **error)
{
    if (!search_paths(found, options, options->paths_are_files ? SEARCH_NOTHING : SEARCH_FOLDERS, error))
        return false;
    if (found->own_part_only)
        return true;
    if (should_search_subfolders(found, options))
        return search_paths(found, options, SEARCH_SUBFOLDERS, error);
    if (may_name_a_program(found, options))
        return find_files_of_program(found, options, error);
    return true;
}
