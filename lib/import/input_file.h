/* A file that an import has found, and what is known of it before it is read. */
#pragma once

#include "formats/format.h"

typedef struct {
    char *path;
    /* The end of `path` that lies below a folder that the user named; NULL if the user named the file itself.
     */
    const char *name_in_folder;

    bool surveyed; /* the fields below are set */
    bool executable;
    const Format *format; /* NULL if it is no profile */
    FileStamp stamp;
    Identity identity;
    Input *kept;     /* what cannot be opened later: a pipe's contents, or a folder that is one input */
    GError *failure; /* why it could not be read, or is known to be no profile */
} InputFile;

/* A list that owns its files. */
GPtrArray *input_files_create(void);

/* `name_in_folder` points into `path`, or is NULL. */
InputFile *input_files_add(GPtrArray *files, const char *path, const char *name_in_folder);

void input_file_destroy(InputFile *file);

static inline InputFile *file_at(const GPtrArray *files, guint index)
{
    return files->pdata[index];
}

/* Whether it has a format, and one that is not declined. */
static inline bool input_file_is_profile(const InputFile *file)
{
    return file->format && !file->format->declined;
}

/* NULL if none is a profile. */
const InputFile *input_files_first_profile(const GPtrArray *files);

/* The first few paths, for a message. The caller frees it. */
char *input_files_words(const GPtrArray *files);

/* Its name with each number as '#', which the files of one run share. The caller frees it. */
char *input_file_name_pattern(const InputFile *file);

/* Its whole contents. Call it once. */
Input *input_file_open(InputFile *file, GError **error);

/* Call after reading it. If it has changed since the survey, that replaces any error which the change caused.
 */
bool input_file_check_unchanged(const InputFile *file, GError **error);
