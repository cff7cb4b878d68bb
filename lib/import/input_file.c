#include "lib/import/input_file.h"

#include <string.h>

enum { PATHS_LISTED = 3 };

GPtrArray *input_files_create(void)
{
    return g_ptr_array_new_with_free_func((GDestroyNotify)input_file_destroy);
}

InputFile *input_files_add(GPtrArray *files, const char *path, const char *name_in_folder)
{
    InputFile *file = g_new(InputFile, 1);
    *file = (InputFile){.path = g_strdup(path), .identity.rank = NO_RANK};
    if (name_in_folder)
        file->name_in_folder = file->path + (name_in_folder - path);
    g_ptr_array_add(files, file);
    return file;
}

void input_file_destroy(InputFile *file)
{
    if (!file)
        return;
    g_free(file->path);
    identity_clear(&file->identity);
    input_destroy(file->kept);
    g_clear_error(&file->failure);
    g_free(file);
}

const InputFile *input_files_first_profile(const GPtrArray *files)
{
    for (guint i = 0; i < files->len; i++) {
        if (input_file_is_profile(file_at(files, i)))
            return file_at(files, i);
    }
    return NULL;
}

char *input_files_words(const GPtrArray *files)
{
    GString *words = g_string_new(NULL);
    for (guint i = 0; i < MIN(files->len, PATHS_LISTED); i++)
        g_string_append_printf(words, "%s%s", i > 0 ? ", " : "", file_at(files, i)->path);
    if (files->len > PATHS_LISTED)
        g_string_append_printf(words, " and %u more", files->len - PATHS_LISTED);
    return g_string_free(words, FALSE);
}

char *input_file_name_pattern(const InputFile *file)
{
    const char *name = file->name_in_folder ? file->name_in_folder : file->path;
    GString *pattern = g_string_new(NULL);
    for (const char *at = name; *at; at++) {
        if (!g_ascii_isdigit(at[0])) {
            g_string_append_c(pattern, at[0]);
        } else if (!g_ascii_isdigit(at[1])) {
            g_string_append_c(pattern, '#');
        }
    }
    if (g_str_has_suffix(pattern->str, ".gz"))
        g_string_truncate(pattern, pattern->len - strlen(".gz"));
    /* Every format is asked, because a damaged file has none and is known by its name alone. */
    for (const Format *const *format = formats_all(); *format; format++) {
        if ((*format)->unify_name_pattern)
            (*format)->unify_name_pattern(pattern);
    }
    return g_string_free(pattern, FALSE);
}

Input *input_file_open(InputFile *file, GError **error)
{
    if (file->kept)
        return g_steal_pointer(&file->kept);
    return input_open(file->path, error);
}

bool input_file_check_unchanged(const InputFile *file, GError **error)
{
    GError *change = NULL;
    if (file_stamp_check(&file->stamp, file->path, &change))
        return true;
    g_clear_error(error);
    g_propagate_error(error, change);
    return false;
}
