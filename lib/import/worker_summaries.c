#include "lib/import/worker_summaries.h"

#include "lib/model/dense_summary.h"
#include "lib/model/reduced.h"
#include "lib/util/parallel.h"

struct WorkerSummaries {
    Summary *summaries[KIND_COUNT];
    DenseSummary *dense[KIND_COUNT]; /* of a kind whose rows are dense; it replaces the other at the end */
};

WorkerSummaries *worker_summaries_create(void)
{
    WorkerSummaries *own = g_new0(WorkerSummaries, 1);
    for (Kind kind = 0; kind < KIND_COUNT; kind++)
        own->summaries[kind] = summary_create(kind);
    return own;
}

void worker_summaries_destroy(WorkerSummaries *own)
{
    for (Kind kind = 0; kind < KIND_COUNT; kind++) {
        summary_destroy(own->summaries[kind]);
        dense_summary_destroy(own->dense[kind]);
    }
    g_free(own);
}

static bool add_kind(WorkerSummaries *own, Kind kind, Peer *peer, ThreadRule thread_rule, GError **error)
{
    if (peer_is_dense(peer, kind)) {
        if (!own->dense[kind])
            own->dense[kind] = dense_summary_create(kind);
        return dense_summary_add(own->dense[kind], peer->rank, &peer->dense[kind], error);
    }
    if (!rows_fold_threads(&peer->rows[kind], kind, thread_rule, error))
        return false;
    return summary_add_peer(own->summaries[kind], peer->rank, &peer->rows[kind], error);
}

bool worker_summaries_add_peer(WorkerSummaries *own, Peer *peer, ThreadRule thread_rule, GError **error)
{
    for (Kind kind = 0; kind < KIND_COUNT; kind++) {
        if (!add_kind(own, kind, peer, thread_rule, error))
            return false;
    }
    return true;
}

void worker_summaries_set_reduced(WorkerSummaries *own, const Peer *sums, uint32_t ranks)
{
    for (Kind kind = 0; kind < KIND_COUNT; kind++) {
        summary_destroy(own->summaries[kind]);
        own->summaries[kind] = summary_of_reduced(sums, kind, ranks);
    }
}

/* Leaves the kind's summary NULL if a sum overflows. */
static void finish_kind(void *context, guint kind)
{
    WorkerSummaries *own = context;
    g_autoptr(DenseSummary) dense = g_steal_pointer(&own->dense[kind]);
    if (!dense) {
        summary_settle(own->summaries[kind]);
        return;
    }
    g_assert(summary_peers(own->summaries[kind]) == 0); /* one format gives all peers alike */
    summary_destroy(own->summaries[kind]);
    own->summaries[kind] = dense_summary_finish(dense, NULL);
}

bool worker_summaries_merge(WorkerSummaries *own, bool alone, Dataset *dataset, const CatalogMap *map,
                            GMutex *dataset_lock, GError **error)
{
    /* Only dense summaries have much left to do, and only a lone worker has cores to spare. Several workers
     * take a kind at a time, since they all end together, when memory is at its fullest. */
    const bool all_at_once = alone && own->dense[KIND_ROUTINE];
    if (all_at_once)
        parallel_each(KIND_COUNT, finish_kind, own);
    for (Kind kind = 0; kind < KIND_COUNT; kind++) {
        if (!all_at_once)
            finish_kind(own, kind);
        g_autoptr(Summary) summary = g_steal_pointer(&own->summaries[kind]);
        if (!summary)
            return fail_overflow(error);
        g_autoptr(GMutexLocker) locked G_GNUC_UNUSED = g_mutex_locker_new(dataset_lock);
        Summary **whole = &dataset->summaries[kind];
        if (!map && summary_peers(*whole) == 0) {
            summary_destroy(*whole);
            *whole = g_steal_pointer(&summary);
        } else if (!summary_merge(*whole, summary, map ? catalog_map_items(map, kind) : NULL, error)) {
            return false;
        }
    }
    return true;
}
