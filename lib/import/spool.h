/* Holds the packed rows of an import until its one transaction, so that the store is locked only while it is
 * written and memory does not grow with the peers. Past a few megabytes they go to an unnamed file. */
#pragma once

#include "lib/model/dataset.h"

/* An empty dataset whose rows are spooled in `folder` (NULL: the temporary folder). Takes the run. */
Dataset *spooled_dataset_create(Run *run, const char *folder);

/* One peer's packed rows, kind after kind. */
typedef struct {
    GByteArray *bytes;
    uint32_t ends[KIND_COUNT]; /* the offset after each kind's rows */
} PackedPeer;

/* Adds the peer to the dataset's list, copying its texts. Fails if its rank is taken. */
bool spooled_dataset_add(Dataset *dataset, const PeerInfo *peer, const PackedPeer *packed, GError **error);
