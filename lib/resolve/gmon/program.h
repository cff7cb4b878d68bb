/* The one program that wrote a run's gmon files, and what the files showed. The workers share it, under the
 * modules' lock, which these functions take. Start it as {0}. */
#pragma once

#include "lib/resolve/gmon/file.h"

typedef struct {
    const Module *module;  /* NULL until the first file */
    BinLayout finest_bins; /* at link-time addresses; no bins if there was no histogram */
    uint32_t fullest_bin;  /* its samples */
    double first_written;  /* seconds since 1970; 0 if unknown */
} GmonProgram;

/* The first call opens the program that the user named, or looks for one that fits the file at `path`. With a
 * named program, `raw` and `path` may be NULL. */
const Module *gmon_program_choose(GmonProgram *program, Modules *modules, const RawProfile *raw,
                                  const char *path, GError **error);

/* Fails if the file's time is too large for a figure. So no sum of its bins needs checking. */
bool gmon_program_add_file(GmonProgram *program, const GmonFile *file, const char *path, GError **error);
