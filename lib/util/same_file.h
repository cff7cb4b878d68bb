#pragma once

#include <stdbool.h>

/* Whether both paths lead to one file that exists, through whatever links. */
bool is_same_file(const char *a, const char *b);
