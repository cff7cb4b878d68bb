/* What profile.db holds: for each thread, the values that are not 0. */
#pragma once

#include "formats/read/hpctoolkit/meta.h"

typedef struct {
    int32_t rank;
    uint32_t number; /* within the rank. Its devices' streams come after its own threads */
    bool is_stream;
    uint64_t host_id; /* as `hostid` prints it; 0 if unknown */
    DbArray contexts;
    DbArray values;
} HpcThread;

/* An array of HpcThread, by rank and number, and not empty. */
GArray *hpc_threads_read(DbFile *file, const HpcMeta *meta, GError **error);

/* A walk over a thread's values. Start it with the first three fields. */
typedef struct {
    DbFile *file;
    const HpcMeta *meta;
    const HpcThread *thread;

    TreeNode node;
    uint16_t value_id;
    double value;

    /* The rest is private. */
    uint64_t next_context;
    uint64_t next_value;
    uint64_t end_of_context; /* among the values */
} HpcValueWalk;

/* False at the end, or if the file is damaged. It passes over contexts that meta.db does not list: those are
 * instructions, whose cost a listed context includes. */
bool hpc_value_walk_next(HpcValueWalk *walk);
