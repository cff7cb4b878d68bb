#pragma once

#include "lib/util/error.h"

/* Whether both paths lead to one file that exists, through whatever links. */
bool is_same_file(const char *a, const char *b);

/* Always false: the error for an -o that names a file which the command reads. */
bool fail_output_is_input(const char *output, GError **error);
