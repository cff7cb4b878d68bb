/* A gmon.out as it was written: addresses, not yet routines. lib/import resolves it against the executable.
 */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

typedef struct RawProfile {
    GArray *histograms;
    GArray *arcs;
    GArray *blocks;
} RawProfile;

void raw_profile_destroy(RawProfile *raw);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RawProfile, raw_profile_destroy)
