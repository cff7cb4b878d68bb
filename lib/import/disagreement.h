/* Files that are named like those of one run, but say that they are of different programs or times. */
#pragma once

#include "lib/import/input_file.h"

/* Where the files disagree in one of those, adds it to each one's `identity.job`, which tells runs apart. A
 * file that is silent disagrees with none. */
void mark_disagreements(const GPtrArray *files);
