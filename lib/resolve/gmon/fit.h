/* Whether a gmon file was written by a program. It has no build id; what it does say of its program is where
 * the code ends, and where the calls are. Safe on any thread. */
#pragma once

#include "lib/binary/binary.h"
#include "lib/model/raw.h"

/* Each gives NULL if the two fit, or else the reason, for the caller to free. All but the first need the
 * binary's symbols. */
char *machine_mismatch(const RawProfile *raw, const Binary *binary);
char *range_mismatch(const RawProfile *raw, const Binary *binary);
char *arcs_mismatch(const RawProfile *raw, const Binary *binary);

/* What to subtract from the file's addresses to have link-time ones. */
uint64_t profile_bias(const RawProfile *raw, const Binary *binary);
