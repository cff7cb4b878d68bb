/* Finding the files that a user's paths stand for, and surveying them. */
#pragma once

#include "lib/import/import.h"
#include "lib/import/input_file.h"

typedef struct {
    GPtrArray *files;    /* InputFile, owned and surveyed; not all need be profiles */
    const char *program; /* the executable, if the user named it in place of its files; else NULL */
    char *digest;        /* in a shard: of the whole list, and so the same in each shard of the run */
    bool own_part_only;  /* in a shard: `files` is cut down to its part */
} FoundFiles;

void found_files_clear(FoundFiles *found);

/* `found` starts as {0}. Clear it even after a failure. */
bool find_files(const ImportOptions *options, FoundFiles *found, GError **error);
