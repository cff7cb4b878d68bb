/* Learning what each file is. `forced` is the format that the user gave, or NULL. */
#pragma once

#include "lib/import/input_file.h"

/* Does nothing to a file that is surveyed already. */
void survey_file(InputFile *file, const Format *forced);

/* The same for a list, on all cores. */
void survey_files(const GPtrArray *files, const Format *forced);

/* If a format takes the folder as one input, adds it to `files`, surveyed, and gives true. */
bool survey_folder(GPtrArray *files, const char *path, const char *name_in_folder, const Format *forced);

/* Gives what the preview makes of the files; its `destroy` frees that. */
void *preview_files(const GPtrArray *files, const Preview *preview);
