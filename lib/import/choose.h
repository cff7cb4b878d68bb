/* Choosing, from the files found, those that make the run. */
#pragma once

#include "lib/import/find.h"

#define SKIP_BAD_ADVICE " (--skip-bad imports the other files)"

typedef struct {
    GPtrArray *files;       /* InputFile, borrowed from those found: the ones to read, in their order */
    const char *executable; /* one that was among the paths, or NULL */
    GPtrArray *failures;    /* char *: why each file that --skip-bad dropped could not be read */
} ChosenFiles;

void chosen_files_clear(ChosenFiles *chosen);

/* Leaves out what is no profile or is left from an earlier run, and says so in options->remarks. Fails if the
 * rest is of several runs, or is nothing (unless it is a shard's part). Clear `chosen` even after a failure.
 */
bool choose_files(const FoundFiles *found, const ImportOptions *options, ChosenFiles *chosen, GError **error);

/* Always false: the error for an import whose files --skip-bad has all dropped. */
bool fail_all_files_bad(const ChosenFiles *chosen, GError **error);
