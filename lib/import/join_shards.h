/* Adding up the shards of a run. `whole` starts as an empty spooled dataset. */
#pragma once

#include "lib/model/dataset.h"

/* Adds a shard's peers and figures. */
bool join_shard(Dataset *whole, Dataset *shard, GError **error);

/* After the last of them. */
bool finish_joining_shards(Dataset *whole, GError **error);
