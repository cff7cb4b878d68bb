/* A huge run can be imported in parts, each a run of its own that says which part it is, and then joined. */
#pragma once

#include "lib/model/dataset.h"

typedef struct {
    uint32_t index; /* from 0 */
    uint32_t count; /* 0: not a shard */
} Shard;

/* From "I/N". */
bool shard_parse(const char *text, Shard *shard);

/* This process's part under mpirun or srun. */
bool shard_from_launcher(Shard *shard, GError **error);

typedef struct {
    guint first;
    guint end; /* exclusive */
} ShardRange;

/* The shard's part of a list of that length. */
ShardRange shard_range(Shard shard, guint length);

/* Makes the run say which shard it is. `digest` is the same in all shards of one import. */
void shard_mark(Run *run, Shard shard, const char *digest);

/* Undoes that, in the run that the shards were joined into. */
void shard_unmark(Run *run);

/* What all shards of the run's import share, or NULL if the run is no shard. The caller frees it. */
char *shard_set_key(const Run *run, Shard *shard);
