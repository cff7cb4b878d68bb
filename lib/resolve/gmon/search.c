/* Finding the program that wrote a gmon file. */
#include "lib/resolve/resolve_private.h"

#include <glib/gstdio.h>
#include <string.h>

enum { LISTED_PROGRAMS = 5, BUILD_FOLDER_DEPTH = 2, BUILD_TREE_DEPTH = 5, MOST_FOLDERS = 2000 };

typedef struct {
    const RawProfile *raw;
    GHashTable *visited; /* "device:inode" of files and folders */
    GPtrArray *fitting;  /* Binary */
    GPtrArray *profiled; /* Binary: built with -pg, but not for this profile */
    GPtrArray *reasons;  /* why each of those does not fit */
    bool wide;           /* the usual places held no match */
    char *stripped;      /* a program that would fit if it had symbols */
} Search;

static void search_clear(Search *search)
{
    g_hash_table_unref(search->visited);
    g_ptr_array_unref(search->fitting);
    g_ptr_array_unref(search->profiled);
    g_ptr_array_unref(search->reasons);
    g_free(search->stripped);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Search, search_clear)

static bool fail_stripped(const char *path, GError **error)
{
    return fail(
        error, ERROR_INPUT,
        "%s: the program is stripped, so its routines have no names. Give an unstripped copy with --exe, or "
        "put its debug file beside it",
        path);
}

Binary *open_program(const char *path, GError **error)
{
    g_autoptr(Binary) binary = binary_open(path, error);
    if (!binary)
        return NULL;
    binary_load_symbols(binary);
    if (binary_info(binary)->stripped) {
        fail_stripped(path, error);
        return NULL;
    }
    return g_steal_pointer(&binary);
}

static bool is_copy_of_any(const Binary *binary, const GPtrArray *others)
{
    for (guint i = 0; i < others->len; i++) {
        if (binary_same_program(binary, others->pdata[i]))
            return true;
    }
    return false;
}

static void consider(Search *search, const char *path)
{
    static const char *const profiling[] = {"__monstartup", "monstartup", "_monstartup", "_mcleanup", NULL};
    g_autoptr(Binary) binary = binary_open(path, NULL);
    if (!binary || !binary_info(binary)->has_code || is_copy_of_any(binary, search->fitting))
        return;
    g_autofree char *misfit = machine_misfit(search->raw, binary);
    if (misfit)
        return;
    binary_load_symbols(binary);
    misfit = range_misfit(search->raw, binary);
    if (binary_info(binary)->stripped) {
        if (!misfit && !search->stripped)
            search->stripped = g_strdup(path);
        return;
    }
    if (!misfit)
        misfit = arcs_misfit(search->raw, binary);
    if (!misfit) {
        g_ptr_array_add(search->fitting, g_steal_pointer(&binary));
    } else if (search->profiled->len < LISTED_PROGRAMS && binary_mentions(binary, profiling) &&
               !is_copy_of_any(binary, search->profiled)) {
        g_ptr_array_add(search->profiled, g_steal_pointer(&binary));
        g_ptr_array_add(search->reasons, g_steal_pointer(&misfit));
    }
}

static bool is_build_folder(const char *name)
{
    static const char *const patterns[] = {"build*",  "_build", "*-build", "cmake-build-*",  "bin",
                                           "out",     "obj",    "debug",   "relwithdebinfo", "release",
                                           "install", "exe",    "src",     ".libs"};
    g_autofree char *lower = g_ascii_strdown(name, -1);
    for (size_t i = 0; i < G_N_ELEMENTS(patterns); i++) {
        if (g_pattern_match_simple(patterns[i], lower))
            return true;
    }
    return false;
}

/* CMake, Meson and Automake mirror the source tree, so a program can be in a folder of any name. */
static bool is_build_tree(const char *folder)
{
    static const char *const markers[] = {"CMakeFiles", "meson-info", "config.status"};
    for (size_t i = 0; i < G_N_ELEMENTS(markers); i++) {
        g_autofree char *path = g_build_filename(folder, markers[i], NULL);
        if (g_file_test(path, G_FILE_TEST_EXISTS))
            return true;
    }
    g_autofree char *name = g_path_get_basename(folder);
    return is_build_folder(name);
}

static bool first_visit(Search *search, const GStatBuf *status)
{
    return g_hash_table_add(search->visited,
                            g_strdup_printf("%ju:%ju", (uintmax_t)status->st_dev, (uintmax_t)status->st_ino));
}

static int compare_names(const void *a, const void *b)
{
    return strcmp(*(char *const *)a, *(char *const *)b);
}

typedef struct {
    char *path;
    bool in_build_tree;
} Folder;

static void folder_clear(Folder *folder)
{
    g_free(folder->path);
}

/* Considers the folder's programs, and adds its build folders to `deeper`. */
static void search_folder(Search *search, Folder place, GArray *deeper)
{
    const char *folder = place.path;
    GStatBuf status;
    if (g_stat(folder, &status) != 0 || !first_visit(search, &status))
        return;
    const bool in_build_tree = search->wide && (place.in_build_tree || is_build_tree(folder));
    g_autoptr(GDir) listing = g_dir_open(folder, 0, NULL);
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    for (const char *name; listing && (name = g_dir_read_name(listing));) {
        if (!g_str_has_prefix(name, "gmon.out"))
            g_ptr_array_add(names, g_strdup(name));
    }
    g_ptr_array_sort(names, compare_names);
    for (guint i = 0; i < names->len; i++) {
        const char *name = names->pdata[i];
        g_autofree char *path =
            strcmp(folder, ".") == 0 ? g_strdup(name) : g_build_filename(folder, name, NULL);
        if (g_stat(path, &status) != 0)
            continue;
        /* Archives of CI artefacts lose the permission to execute. */
        const bool program = (status.st_mode & 0111) || !strchr(name, '.') || strcmp(name, "a.out") == 0;
        const bool promising =
            is_build_folder(name) || (in_build_tree && *name != '.' && strcmp(name, "CMakeFiles") != 0);
        if (S_ISDIR(status.st_mode) && promising && deeper->len < MOST_FOLDERS) {
            g_array_append_vals(deeper, &(Folder){g_steal_pointer(&path), in_build_tree}, 1);
        } else if (S_ISREG(status.st_mode) && program && first_visit(search, &status)) {
            consider(search, path);
        }
    }
}

static void search_around(Search *search, const char *profile_path)
{
    g_autoptr(GArray) folders = g_array_new(FALSE, FALSE, sizeof(Folder));
    g_array_set_clear_func(folders, (GDestroyNotify)folder_clear);
    char *beside = g_path_get_dirname(profile_path);
    g_array_append_vals(folders, (Folder[]){{beside}, {g_strdup(".")}}, 2);
    if (search->wide)
        g_array_append_vals(folders, &(Folder){g_build_filename(beside, "..", NULL)}, 1);
    g_hash_table_remove_all(search->visited);
    guint next = 0;
    for (int depth = 0; depth <= (search->wide ? BUILD_TREE_DEPTH : BUILD_FOLDER_DEPTH); depth++) {
        for (const guint end = folders->len; next < end; next++)
            search_folder(search, g_array_index(folders, Folder, next), folders);
    }
}

static void explain_failure(const Search *search, const char *profile_path, GError **error)
{
    if (search->fitting->len == 0 && search->stripped) {
        fail_stripped(search->stripped, error);
        return;
    }
    g_autoptr(GString) text = g_string_new(NULL);
    if (search->fitting->len > 0) {
        g_string_append(text, "several executables match it (");
        for (guint i = 0; i < MIN(search->fitting->len, LISTED_PROGRAMS); i++)
            g_string_append_printf(text, "%s%s", i ? ", " : "", binary_info(search->fitting->pdata[i])->path);
        g_string_append(text, search->fitting->len > LISTED_PROGRAMS ? ", ...)" : ")");
    } else {
        g_string_append(
            text, "no executable beside it, in the working folder or in their build folders matches it");
        if (search->profiled->len == 1) {
            g_string_append_printf(text, ". Was %s rebuilt after the run? It is a mismatch: %s",
                                   binary_info(search->profiled->pdata[0])->path,
                                   (char *)search->reasons->pdata[0]);
        }
    }
    g_set_error(error, PROFKIT_ERROR, ERROR_INPUT, "%s: %s. Name the program that wrote it with --exe",
                profile_path, text->str);
}

Binary *find_program(const RawProfile *raw, const char *profile_path, bool allow_mismatch, GError **error)
{
    g_auto(Search) search = {.raw = raw,
                             .visited = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
                             .fitting = g_ptr_array_new_with_free_func((GDestroyNotify)binary_destroy),
                             .profiled = g_ptr_array_new_with_free_func((GDestroyNotify)binary_destroy),
                             .reasons = g_ptr_array_new_with_free_func(g_free)};
    search_around(&search, profile_path);
    search.wide = search.fitting->len == 0 && !(allow_mismatch && search.profiled->len > 0);
    if (search.wide)
        search_around(&search, profile_path);
    if (search.fitting->len == 1)
        return g_ptr_array_steal_index(search.fitting, 0);
    if (allow_mismatch && search.fitting->len == 0 && search.profiled->len == 1)
        return g_ptr_array_steal_index(search.profiled, 0);
    explain_failure(&search, profile_path, error);
    return NULL;
}
