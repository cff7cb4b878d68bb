/* Holds the packed rows of an import until its one transaction, so that the store is locked only while it is
 * written and memory does not grow with the peers. Past a few megabytes they go to an unnamed file. */
#pragma once

#include "lib/model/dataset.h"

/* An empty dataset whose rows are spooled in `folder` (NULL: the temporary folder). Takes the run. */
Dataset *spooled_dataset_create(Run *run, const char *folder);

/* The dataset of the run's counter of that name, which is added if it is new; the first takes the place of
 * the empty one. `place` is where the file lists it. Fails if the run measures it in another way. */
Dataset *spooled_dataset_for_counter(Dataset *dataset, const Counter *counter, guint place, GError **error);

/* One peer's packed rows, kind after kind. */
typedef struct {
    GByteArray *bytes;
    uint32_t ends[KIND_COUNT]; /* the offset after each kind's rows */
} PackedPeer;

/* Adds the peer to that counter's list, copying its texts. Fails if its rank is taken. */
bool spooled_dataset_add(Dataset *dataset, const PeerInfo *peer, const PackedPeer *packed, GError **error);
