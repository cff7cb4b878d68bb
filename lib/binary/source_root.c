#include "lib/binary/source_root.h"

#include <glib.h>
#include <stdbool.h>
#include <string.h>

static bool is_checkout(const char *folder)
{
    g_autofree char *marker = g_build_filename(folder, ".git", NULL);
    return g_file_test(marker, G_FILE_TEST_EXISTS);
}

char *source_root_of(const char *main_source)
{
    if (!main_source || !g_path_is_absolute(main_source))
        return NULL;
    g_autofree char *folder = g_strdup(main_source);
    for (char *slash = strrchr(folder, '/'); slash != folder; slash = strrchr(folder, '/')) {
        *slash = '\0';
        if (is_checkout(folder))
            return g_steal_pointer(&folder);
    }
    return g_path_get_dirname(main_source);
}

/* Of the leading folders that two different paths share, with the last slash. */
static size_t shared_length(const char *a, const char *b)
{
    size_t length = 0;
    for (size_t i = 0; a[i] && a[i] == b[i]; i++) {
        if (a[i] == '/')
            length = i + 1;
    }
    return length;
}

char *source_root_relative(const char *root, const char *file)
{
    if (!root || !g_path_is_absolute(file))
        return g_strdup(file);
    g_autofree char *folder = g_str_has_suffix(root, "/") ? g_strdup(root) : g_strconcat(root, "/", NULL);
    if (g_str_has_prefix(file, folder))
        return g_strdup(file + strlen(folder));

    const size_t shared = shared_length(folder, file);
    const bool only_system_shared =
        shared <= strlen("/") || strncmp(file, "/usr/", shared) == 0 || strncmp(file, "/opt/", shared) == 0;
    if (only_system_shared)
        return g_strdup(file);
    GString *path = g_string_new(NULL);
    for (const char *at = folder + shared; *at; at++) {
        if (*at == '/')
            g_string_append(path, "../");
    }
    g_string_append(path, file + shared);
    return g_string_free(path, FALSE);
}
