/* Finding the program that wrote a gmon file. Both functions give it with its symbols loaded, refuse one that
 * is stripped, and are not thread-safe. */
#pragma once

#include "lib/binary/binary.h"
#include "lib/model/raw.h"

Binary *open_program(const char *path, GError **error);

/* The one program near the profile that fits it. If none does, `allow_mismatch` accepts the only one that was
 * built with -pg. */
Binary *find_program(const RawProfile *raw, const char *profile_path, bool allow_mismatch, GError **error);
