/* One worker's summaries of one counter, which end up in the run's. */
#pragma once

#include "lib/model/catalog_map.h"
#include "lib/model/dataset.h"

typedef struct WorkerSummaries WorkerSummaries;

WorkerSummaries *worker_summaries_create(void);
void worker_summaries_destroy(WorkerSummaries *own);

/* Folds the peer's threads together and takes its dense rows, so pack it first. */
bool worker_summaries_add_peer(WorkerSummaries *own, Peer *peer, ThreadRule thread_rule, GError **error);

/* In place of any peers: `sums` holds statistics over that many. */
void worker_summaries_set_reduced(WorkerSummaries *own, const Peer *sums, uint32_t ranks);

/* It comes last. `alone` says that there is no other worker. The map is NULL if the catalog is the run's. */
bool worker_summaries_merge(WorkerSummaries *own, bool alone, Dataset *dataset, const CatalogMap *map,
                            GMutex *dataset_lock, GError **error);
