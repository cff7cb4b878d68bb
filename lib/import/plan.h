/* What an import will read: the files of the run, grouped into units with their ranks. */
#pragma once

#include "lib/import/choose.h"

/* Files that are read together, by one worker. They follow one another among the chosen files. */
typedef struct {
    guint first_file;
    guint file_count;
    int32_t rank;
} ImportUnit;

typedef struct {
    FoundFiles found;
    ChosenFiles chosen;
    const Format *format; /* of the first chosen file; NULL in a shard that has none */
    GArray *units;        /* in a shard, only its own */
    bool one_unit;        /* in the whole run, not only in this shard */
    void *preview;        /* see Preview; may be NULL */
} Plan;

Plan *plan_create(const ImportOptions *options, GError **error);
void plan_destroy(Plan *plan);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Plan, plan_destroy)
