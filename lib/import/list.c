#include "lib/import/survey.h"

#include <dirent.h>
#include <errno.h>
#include <glib/gstdio.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(DIR, closedir)

enum { DEEPEST_FOLDER = 12 };

void input_file_destroy(InputFile *file)
{
    if (!file)
        return;
    g_free(file->path);
    g_free(file->identity.job);
    input_destroy(file->kept);
    g_clear_error(&file->failure);
    g_free(file);
}

static GPtrArray *file_list_create(void)
{
    return g_ptr_array_new_with_free_func((GDestroyNotify)input_file_destroy);
}

static void add_file(GPtrArray *files, const char *path, size_t name_offset)
{
    InputFile *file = g_new(InputFile, 1);
    *file = (InputFile){.path = g_strdup(path), .name_offset = name_offset, .identity.rank = NO_RANK};
    g_ptr_array_add(files, file);
}

static int compare_paths(gconstpointer a, gconstpointer b)
{
    return strverscmp((*(InputFile *const *)a)->path, (*(InputFile *const *)b)->path);
}

/* Only spellings are compared, and ".." after a link could lead anywhere. */
static void sort_and_drop_repeats(GPtrArray *files)
{
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autofree char *here = g_get_current_dir();
    g_ptr_array_sort(files, compare_paths);
    guint kept = 0;
    for (guint i = 0; i < files->len; i++) {
        InputFile *file = g_steal_pointer(&files->pdata[i]);
        char *spelling =
            strstr(file->path, "..") ? g_strdup(file->path) : g_canonicalize_filename(file->path, here);
        if (!g_hash_table_add(seen, spelling)) {
            input_file_destroy(file);
        } else {
            files->pdata[kept++] = file;
        }
    }
    g_ptr_array_set_size(files, (gint)kept);
}

/* Links to folders are not followed, so the search ends. */
static bool list_folder(GPtrArray *files, const char *folder, size_t name_offset, unsigned levels,
                        GError **error)
{
    g_autoptr(DIR) entries = opendir(folder);
    if (!entries)
        return fail(error, ERROR_INPUT, "%s: %s", folder, g_strerror(errno));
    for (const struct dirent *entry; (entry = readdir(entries));) {
        if (entry->d_name[0] == '.')
            continue;
        g_autofree char *path = g_build_filename(folder, entry->d_name, NULL);
        const size_t offset = name_offset ? name_offset : strlen(path) - strlen(entry->d_name);
        if (entry->d_type == DT_REG || g_file_test(path, G_FILE_TEST_IS_REGULAR)) {
            add_file(files, path, offset);
        } else if (levels && g_file_test(path, G_FILE_TEST_IS_DIR) &&
                   !g_file_test(path, G_FILE_TEST_IS_SYMLINK) &&
                   !list_folder(files, path, offset, levels - 1, error)) {
            return false;
        }
    }
    return true;
}

GPtrArray *list_files(const char *const *paths, FolderSearch search, GError **error)
{
    g_autoptr(GPtrArray) files = file_list_create();
    for (; *paths; paths++) {
        if (search == SEARCH_NOTHING || strcmp(*paths, "-") == 0 ||
            !g_file_test(*paths, G_FILE_TEST_IS_DIR)) {
            add_file(files, *paths, 0);
        } else if (!list_folder(files, *paths, 0, search == SEARCH_DEEP ? DEEPEST_FOLDER : 0, error)) {
            return NULL;
        }
    }
    sort_and_drop_repeats(files);
    return g_steal_pointer(&files);
}

/* The method's letter if the name is PROGRAM_i_PEER.out or PROGRAM_s_PEER.out, else 0. */
static char recorded_method(const char *name, const char *program)
{
    const char *rest = g_str_has_prefix(name, program) ? name + strlen(program) : "";
    const bool recorded = (g_str_has_prefix(rest, "_i_") || g_str_has_prefix(rest, "_s_")) &&
                          (g_str_has_suffix(rest, ".out") || g_str_has_suffix(rest, ".out.gz"));
    return (char)(recorded ? rest[1] : '\0');
}

static void add_gmon_out(GPtrArray *files, const char *program)
{
    g_autofree char *folder = g_path_get_dirname(program);
    g_autofree char *beside = g_build_filename(folder, "gmon.out", NULL);
    if (g_file_test("gmon.out", G_FILE_TEST_EXISTS)) {
        add_file(files, "gmon.out", 0);
    } else if (g_file_test(beside, G_FILE_TEST_EXISTS)) {
        add_file(files, beside, 0);
    }
}

GPtrArray *list_files_of_program(const char *program, const ImportOptions *options, GError **error)
{
    const char *folder = options->raw_folder ? options->raw_folder : ".";
    g_autofree char *name = g_path_get_basename(program);
    g_autoptr(GPtrArray) present = list_files((const char *const[]){folder, NULL}, SEARCH_FOLDERS, error);
    if (!present)
        return NULL;
    g_autoptr(GPtrArray) files = file_list_create();
    char found = options->raw_method;
    for (guint i = 0; i < present->len; i++) {
        const char *file_name = file_at(present, i)->path + file_at(present, i)->name_offset;
        const char method = recorded_method(file_name, name);
        if (!method || (options->raw_method && method != options->raw_method))
            continue;
        if (found && method != found) {
            g_set_error(error, PROFKIT_ERROR, ERROR_USAGE,
                        "%s was recorded both ways; choose with --method interval or --method sampling",
                        name);
            return NULL;
        }
        found = method;
        add_file(files, options->raw_folder ? file_at(present, i)->path : file_name, 0);
    }
    if (!found && g_file_test(program, G_FILE_TEST_EXISTS))
        add_gmon_out(files, program);
    return g_steal_pointer(&files);
}
