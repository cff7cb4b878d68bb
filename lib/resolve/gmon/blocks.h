/* A gmon file's counts of basic blocks, as executions of lines. */
#pragma once

#include "lib/resolve/gmon/file.h"

/* Sorts the file's blocks. Fails if a count is too large for a figure. */
bool add_block_rows(const GmonFile *file, GError **error);
