#include "lib/resolve/gmon/nearby.h"

#include "lib/source/path.h"

#include <glib/gstdio.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

enum { USUAL_DEPTH = 2, WIDE_DEPTH = 5, MOST_FOLDERS = 2000 };

typedef struct {
    char *path;
    int depth;
    bool in_build_tree;
} Folder;

typedef struct {
    Reach reach;
    GPtrArray *folders;  /* Folder: those visited, then those still to visit */
    GHashTable *visited; /* "device:inode" of files and folders */
    GPtrArray *programs;
} FolderWalk;

static void add_folder(FolderWalk *walk, const char *path, int depth, bool in_build_tree)
{
    Folder *folder = g_new(Folder, 1);
    *folder = (Folder){.path = g_strdup(path), .depth = depth, .in_build_tree = in_build_tree};
    g_ptr_array_add(walk->folders, folder);
}

static void folder_destroy(void *pointer)
{
    Folder *folder = pointer;
    g_free(folder->path);
    g_free(folder);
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
    return is_build_folder(source_name(folder));
}

static bool may_hold_programs(const char *name, bool in_build_tree)
{
    if (is_build_folder(name))
        return true;
    return in_build_tree && name[0] != '.' && strcmp(name, "CMakeFiles") != 0;
}

/* Archives of CI artefacts lose the permission to execute. */
static bool may_be_program(const char *name, const GStatBuf *status)
{
    const bool executable = status->st_mode & (S_IXUSR | S_IXGRP | S_IXOTH);
    return S_ISREG(status->st_mode) && (executable || !strchr(name, '.') || strcmp(name, "a.out") == 0);
}

static bool is_first_visit(FolderWalk *walk, const GStatBuf *status)
{
    char *identity = g_strdup_printf("%ju:%ju", (uintmax_t)status->st_dev, (uintmax_t)status->st_ino);
    return g_hash_table_add(walk->visited, identity);
}

static int compare_names(const void *a, const void *b)
{
    return strcmp(*(char *const *)a, *(char *const *)b);
}

/* Sorted, and without the profiles, of which there may be thousands. */
static GPtrArray *list_names(const char *folder)
{
    GPtrArray *names = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GDir) listing = g_dir_open(folder, 0, NULL);
    if (!listing)
        return names;
    for (const char *name; (name = g_dir_read_name(listing));) {
        if (!g_str_has_prefix(name, "gmon.out"))
            g_ptr_array_add(names, g_strdup(name));
    }
    g_ptr_array_sort(names, compare_names);
    return names;
}

static void visit_folder(FolderWalk *walk, const Folder *folder)
{
    GStatBuf status;
    if (g_stat(folder->path, &status) != 0 || !is_first_visit(walk, &status))
        return;
    const bool wide = walk->reach == REACH_WIDE;
    const bool in_build_tree = wide && (folder->in_build_tree || is_build_tree(folder->path));
    const bool goes_deeper = folder->depth < (wide ? WIDE_DEPTH : USUAL_DEPTH);
    const bool is_working_folder = strcmp(folder->path, ".") == 0;

    g_autoptr(GPtrArray) names = list_names(folder->path);
    for (guint i = 0; i < names->len; i++) {
        const char *name = names->pdata[i];
        g_autofree char *path =
            is_working_folder ? g_strdup(name) : g_build_filename(folder->path, name, NULL);
        if (g_stat(path, &status) != 0)
            continue;
        if (S_ISDIR(status.st_mode)) {
            if (goes_deeper && walk->folders->len < MOST_FOLDERS && may_hold_programs(name, in_build_tree))
                add_folder(walk, path, folder->depth + 1, in_build_tree);
        } else if (may_be_program(name, &status) && is_first_visit(walk, &status)) {
            g_ptr_array_add(walk->programs, g_steal_pointer(&path));
        }
    }
}

GPtrArray *list_nearby_programs(const char *profile_path, Reach reach)
{
    g_autoptr(GPtrArray) folders = g_ptr_array_new_with_free_func(folder_destroy);
    g_autoptr(GHashTable) visited = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    FolderWalk walk = {.reach = reach,
                       .folders = folders,
                       .visited = visited,
                       .programs = g_ptr_array_new_with_free_func(g_free)};
    g_autofree char *beside = g_path_get_dirname(profile_path);
    add_folder(&walk, beside, 0, false);
    add_folder(&walk, ".", 0, false);
    if (reach == REACH_WIDE) {
        g_autofree char *above = g_build_filename(beside, "..", NULL);
        add_folder(&walk, above, 0, false);
    }
    for (guint i = 0; i < folders->len; i++)
        visit_folder(&walk, folders->pdata[i]);
    return walk.programs;
}
