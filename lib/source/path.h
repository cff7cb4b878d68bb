/* Telling whether two paths name one source file, when either may be relative or from another machine. */
#pragma once

#include "lib/util/file_name.h"

#include <stdbool.h>

/* How many trailing parts the paths share; 0 if the names differ. A name without a suffix, which is all that
 * Sun's old-style files give, agrees with that name under any suffix. */
unsigned source_paths_agree(const char *a, const char *b);

/* True if the paths are equal, or one is relative and is the end of the other. */
bool source_path_ends(const char *a, const char *b);

/* The name up to its last dot: equal for any two paths that agree. The caller frees it. */
char *source_stem(const char *path);
