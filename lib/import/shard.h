/* A huge run can be imported in parts, each a run of its own that says which part it is, and then joined. */
#pragma once

#include "lib/model/dataset.h"

#define FACT_SHARD "shard"

typedef struct {
    uint32_t index; /* from 0 */
    uint32_t count; /* 0: not a shard */
} Shard;

/* From "I/N". */
bool shard_parse(const char *text, Shard *shard);

/* This process's part under mpirun or srun. */
bool shard_from_launcher(Shard *shard, GError **error);

/* `whole` is a digest that is the same in all shards of one import. */
void shard_mark(Run *run, Shard shard, const char *whole);

/* What all shards of the run's import share, or NULL if the run is no shard. The caller frees it. */
char *shard_family(const Run *run, Shard *shard);

/* Adds a shard's peers and figures to a spooled dataset. */
bool shard_join(Dataset *whole, Dataset *part, GError **error);

/* After the last shard_join. */
bool shard_finish(Dataset *whole, GError **error);
