/* From the paths that a user gives to lists of InputFile. */
#pragma once

#include "lib/import/import.h"
#include "lib/import/input_file.h"

typedef enum {
    SEARCH_NOTHING, /* every path is taken for a file */
    SEARCH_FOLDERS,
    SEARCH_SUBFOLDERS,
} FolderSearch;

/* The named files and those in the named folders, each once, in natural order of paths (rank-2 before
 * rank-10). `forced` is the format that the user gave, or NULL. */
GPtrArray *list_files(const char *const *paths, FolderSearch search, const Format *forced, GError **error);

/* The profiles that a program left: its recordings, or else a file with a format's default name. */
GPtrArray *list_files_of_program(const char *program, const ImportOptions *options, GError **error);
