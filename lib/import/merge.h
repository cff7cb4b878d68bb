/* Combining stores: whole runs without duplicates, and the shards of a run into that run. */
#pragma once

#include "lib/store/store.h"

typedef struct {
    const char *const *sources; /* NULL-terminated; shards already in the target are joined too */
    bool summary_only;
    bool allow_missing; /* join a run although some of its shards are missing */
} MergeOptions;

typedef struct {
    guint copied; /* whole runs added */
    guint joined; /* runs added by joining shards */
    guint known;  /* runs of either sort that the target had already */
    guint shards; /* that were joined */
} MergeOutcome;

/* Works inside the target's open transaction. The sources are only read. */
bool merge_stores(Store *target, const MergeOptions *options, MergeOutcome *outcome, GError **error);
