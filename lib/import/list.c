#include "lib/import/list.h"

#include "lib/import/survey.h"

#include <dirent.h>
#include <errno.h>
#include <string.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(DIR, closedir)

enum { DEEPEST_SUBFOLDER = 12 };

typedef struct {
    GPtrArray *files; /* gains what is found */
    const Format *forced;
    unsigned deepest;     /* how many levels of subfolders are searched */
    size_t folder_length; /* of the named folder's part of each path, with its slash */
} FolderWalk;

static int compare_paths(gconstpointer left, gconstpointer right)
{
    const InputFile *a = *(InputFile *const *)left;
    const InputFile *b = *(InputFile *const *)right;
    return strverscmp(a->path, b->path);
}

/* Equal for two spellings of one path. The disk is not asked, and ".." after a link could lead anywhere. */
static char *plain_spelling(const char *path, const char *working_folder)
{
    return strstr(path, "..") ? g_strdup(path) : g_canonicalize_filename(path, working_folder);
}

static void drop_repeats(GPtrArray *files)
{
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autofree char *working_folder = g_get_current_dir();
    guint kept = 0;
    for (guint i = 0; i < files->len; i++) {
        InputFile *file = g_steal_pointer(&files->pdata[i]);
        const bool is_new = g_hash_table_add(seen, plain_spelling(file->path, working_folder));
        if (is_new) {
            files->pdata[kept++] = file;
        } else {
            input_file_destroy(file);
        }
    }
    g_ptr_array_set_size(files, (gint)kept);
}

/* Links to folders are not followed, so the search ends. */
static bool is_real_folder(const char *path)
{
    return g_file_test(path, G_FILE_TEST_IS_DIR) && !g_file_test(path, G_FILE_TEST_IS_SYMLINK);
}

static bool walk_folder(FolderWalk *walk, const char *folder, unsigned depth, GError **error)
{
    g_autoptr(DIR) entries = opendir(folder);
    if (!entries)
        return fail(error, ERROR_INPUT, "%s: %s", folder, g_strerror(errno));
    for (const struct dirent *entry; (entry = readdir(entries));) {
        if (entry->d_name[0] == '.')
            continue;
        g_autofree char *path = g_build_filename(folder, entry->d_name, NULL);
        if (depth == 0)
            walk->folder_length = strlen(path) - strlen(entry->d_name);
        const char *name = path + walk->folder_length;
        if (entry->d_type == DT_REG || g_file_test(path, G_FILE_TEST_IS_REGULAR)) {
            input_files_add(walk->files, path, name);
        } else if (depth < walk->deepest && is_real_folder(path)) {
            if (survey_folder(walk->files, path, name, walk->forced))
                continue;
            if (!walk_folder(walk, path, depth + 1, error))
                return false;
        }
    }
    return true;
}

GPtrArray *list_files(const char *const *paths, FolderSearch search, const Format *forced, GError **error)
{
    g_autoptr(GPtrArray) files = input_files_create();
    FolderWalk walk = {
        .files = files,
        .forced = forced,
        .deepest = search == SEARCH_SUBFOLDERS ? DEEPEST_SUBFOLDER : 0,
    };
    for (const char *const *path = paths; *path; path++) {
        if (search == SEARCH_NOTHING || strcmp(*path, "-") == 0 || !g_file_test(*path, G_FILE_TEST_IS_DIR)) {
            input_files_add(files, *path, NULL);
            continue;
        }
        if (survey_folder(files, *path, NULL, forced))
            continue;
        if (!walk_folder(&walk, *path, 0, error))
            return NULL;
    }
    g_ptr_array_sort(files, compare_paths);
    drop_repeats(files);
    return g_steal_pointer(&files);
}

static bool is_recording_of(const char *file_name, const char *program_name, Method *method)
{
    for (const Format *const *format = formats_all(); *format; format++) {
        if ((*format)->is_recording_of && (*format)->is_recording_of(file_name, program_name, method))
            return true;
    }
    return false;
}

static bool add_recordings(GPtrArray *files, const char *program, const ImportOptions *options,
                           GError **error)
{
    g_autoptr(GPtrArray) present = input_files_create();
    FolderWalk walk = {.files = present};
    if (!walk_folder(&walk, options->recordings_folder ? options->recordings_folder : ".", 0, error))
        return false;
    g_ptr_array_sort(present, compare_paths);

    g_autofree char *program_name = g_path_get_basename(program);
    Method method_so_far = METHOD_COUNTING;
    for (guint i = 0; i < present->len; i++) {
        const InputFile *file = file_at(present, i);
        Method method = METHOD_COUNTING;
        if (!is_recording_of(file->name_in_folder, program_name, &method))
            continue;
        if (options->method && strcmp(options->method, method_names[method]) != 0)
            continue;
        if (files->len > 0 && method != method_so_far) {
            return fail(error, ERROR_USAGE,
                        "%s was recorded both ways; choose with --method interval or --method sampling",
                        program_name);
        }
        method_so_far = method;
        input_files_add(files, options->recordings_folder ? file->path : file->name_in_folder, NULL);
    }
    return true;
}

/* Looks in the working folder, and then beside the program. */
static void add_default_file(GPtrArray *files, const char *program, const char *file_name)
{
    g_autofree char *folder = g_path_get_dirname(program);
    g_autofree char *beside = g_build_filename(folder, file_name, NULL);
    if (g_file_test(file_name, G_FILE_TEST_EXISTS)) {
        input_files_add(files, file_name, NULL);
    } else if (g_file_test(beside, G_FILE_TEST_EXISTS)) {
        input_files_add(files, beside, NULL);
    }
}

GPtrArray *list_files_of_program(const char *program, const ImportOptions *options, GError **error)
{
    g_autoptr(GPtrArray) files = input_files_create();
    if (!add_recordings(files, program, options, error))
        return NULL;
    const bool means_recordings = files->len > 0 || options->method;
    if (means_recordings || !g_file_test(program, G_FILE_TEST_EXISTS))
        return g_steal_pointer(&files);
    for (const Format *const *format = formats_all(); *format; format++) {
        if ((*format)->default_file_name)
            add_default_file(files, program, (*format)->default_file_name);
    }
    return g_steal_pointer(&files);
}
