/* Finding the files that a user means, and what each one is. */
#pragma once

#include "lib/import/import.h"

typedef struct {
    char *path;
    size_t name_offset; /* where the part of the path below a named folder starts; 0 if the file was named */
    const Format *format; /* NULL if it is no profile */
    bool surveyed;
    bool executable;
    Identity identity;
    Input *kept;     /* a pipe's contents, which cannot be read twice */
    GError *failure; /* why it could not be read, or is known to be no profile */
} InputFile;

void input_file_destroy(InputFile *file);

static inline InputFile *file_at(const GPtrArray *files, guint index)
{
    return files->pdata[index];
}

typedef enum { SEARCH_NOTHING, SEARCH_FOLDERS, SEARCH_DEEP } FolderSearch;

/* The named files and those in the named folders, each once, in natural order of paths (rank-2 before
 * rank-10). With SEARCH_DEEP, also those in folders below. */
GPtrArray *list_files(const char *const *paths, FolderSearch search, GError **error);

/* The profiles that a program left: its recorded files, or else gmon.out. */
GPtrArray *list_files_of_program(const char *program, const ImportOptions *options, GError **error);

/* Learns the format and identity of files[first .. end), on all cores. */
void survey_files(const GPtrArray *files, guint first, guint end, const Format *forced);
