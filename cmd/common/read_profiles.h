/* The options for reading profile files, and an import under them. */
#pragma once

#include "cmd/common/options.h"
#include "lib/import/import.h"

extern const Option reading_options[]; /* how profile files are read */

/* For a stored run, on which most of those have no effect. */
void warn_of_reading_options(const Arguments *arguments, const Run *run);

/* --source-dir and --path-map. */
bool places_from(const Arguments *arguments, SourcePlaces *places, GError **error);

/* --cpu-time, if it is given. */
bool apply_cpu_time(const Arguments *arguments, Dataset *dataset, GError **error);

/* Reads the files as the reading options ask, and says what was skipped. `options` brings anything more. */
Dataset *import_paths(const Arguments *arguments, const char *const *paths, ImportOptions options,
                      GError **error);

/* The same for a file or folder that is one of a command's runs, and gives that its name. `said` is NULL, or
 * a set that owns its texts, by which the runs' remarks are not repeated. */
Dataset *import_one_of_several(const Arguments *arguments, const char *path, GHashTable *said,
                               GError **error);
