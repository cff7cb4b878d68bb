#include "lib/import/worker.h"

#include "lib/import/spool.h"
#include "lib/model/catalog_map.h"
#include "lib/model/derive.h"
#include "lib/model/pack.h"
#include "lib/util/limits.h"
#include "lib/util/parallel.h"

typedef struct {
    Plan *plan;
    const ImportOptions *options;
    Executables *executables;
    gint next_unit;
    gint stopped;
    GMutex lock; /* for everything below */
    Dataset *dataset;
    size_t units_done;
    GError *failure; /* of the earliest unit that failed, so that the message does not depend on timing */
    guint failed_unit;
} Job;

typedef struct {
    Job *job;
    Catalog *catalog;
    CatalogMap *map; /* NULL for a lone worker, which works in the run's own catalog and summaries */
    Summary *summaries[KIND_COUNT];
    Resolver *resolver;
    PackedPeer packed;
} Worker;

static uint32_t count_threads(const Peer *peer)
{
    uint32_t threads = 1;
    for (Kind kind = 0; kind < KIND_COUNT; kind++) {
        if (peer->rows[kind].count) {
            threads = MAX(threads,
                          MIN(peer->rows[kind].rows[peer->rows[kind].count - 1].thread, LIMIT_THREADS) + 1);
        }
    }
    return threads;
}

static bool complete_peers(Worker *worker, Reading *reading, GError **error)
{
    for (guint i = 0; i < reading->peers->len; i++) {
        Peer *peer = reading->peers->pdata[i];
        if (peer->raw && peer->derive & DERIVE_TIMES_FROM_ARCS)
            reading->run->flags |= RUN_ARCS_PROPAGATED;
        if (peer->raw && !resolver_resolve(worker->resolver, reading, peer, error))
            return false;
        if (!peer_complete(peer, error)) {
            g_prefix_error(error, "%s: ", reading->input->path);
            return false;
        }
        if (peer->rank < 0 || peer->rank >= LIMIT_PEERS || count_threads(peer) > LIMIT_THREADS) {
            return fail(error, ERROR_INPUT, "%s: ranks must be below %d, and threads below %d",
                        reading->input->path, LIMIT_PEERS, LIMIT_THREADS);
        }
    }
    return true;
}

static void pack_peer(Worker *worker, const Peer *peer, const Run *run)
{
    g_byte_array_set_size(worker->packed.bytes, 0);
    for (Kind kind = 0; kind < KIND_COUNT; kind++) {
        /* Files of line counts make one peer, whose rows its summary repeats. */
        const bool repeated =
            kind == KIND_LINE_COUNT && file_at(worker->job->plan->files, 0)->format->role == FILES_ARE_PARTS;
        if (peer->rows[kind].count && !repeated && !worker->job->options->summary_only) {
            rows_pack_slots(&peer->rows[kind], worker->map ? catalog_map_items(worker->map, kind) : NULL,
                            packed_slots(run, kind), worker->packed.bytes);
        }
        worker->packed.ends[kind] = worker->packed.bytes->len;
    }
}

static bool add_peer(Worker *worker, Peer *peer, const Run *run, GError **error)
{
    Job *job = worker->job;
    const PeerInfo info = {peer->rank,  count_threads(peer), peer->partial,
                           peer->label, peer->host,          peer->details};
    pack_peer(worker, peer, run);
    for (Kind kind = 0; kind < KIND_COUNT; kind++) {
        if (!rows_fold_threads(&peer->rows[kind], kind, run_thread_rule(run), error) ||
            !summary_add_peer(worker->summaries[kind], peer->rank, &peer->rows[kind], error))
            return false;
    }
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&job->lock);
    (void)locker;
    return spooled_dataset_add(job->dataset, &info, &worker->packed, error);
}

static bool share_findings(Worker *worker, const Reading *reading, GError **error)
{
    g_mutex_lock(&worker->job->lock);
    if (worker->map)
        catalog_map_update(worker->map);
    const bool alike = run_absorb(worker->job->dataset->run, reading->run, error);
    g_mutex_unlock(&worker->job->lock);
    if (!alike)
        g_prefix_error(error, "%s: ", reading->input->path);
    return alike;
}

static bool add_peers(Worker *worker, Reading *reading, GError **error)
{
    if (!share_findings(worker, reading, error))
        return false;
    for (guint i = 0; i < reading->peers->len; i++) {
        if (!add_peer(worker, reading->peers->pdata[i], reading->run, error))
            return false;
    }
    g_ptr_array_set_size(reading->peers, 0);
    return true;
}

static bool hand_over(Reading *reading, GError **error)
{
    return complete_peers(reading->owner, reading, error) && add_peers(reading->owner, reading, error);
}

/* Under --skip-bad, takes the error and gives true. */
static bool forgive(Job *job, GError **error)
{
    if (!job->options->skip_bad)
        return false;
    g_mutex_lock(&job->lock);
    g_ptr_array_add(job->plan->bad, g_strdup((*error)->message));
    g_mutex_unlock(&job->lock);
    g_clear_error(error);
    return true;
}

/* Reads one more file of a unit. If it is bad, the unit's one peer is left without any of its rows. */
static bool read_part(const Format *format, Reading *reading, const Input *input, GError **error)
{
    const guint peers = reading->peers->len;
    Peer *peer = peers ? reading->peers->pdata[0] : NULL;
    size_t counts[KIND_COUNT] = {0};
    for (Kind kind = 0; peer && kind < KIND_COUNT; kind++)
        counts[kind] = peer->rows[kind].count;
    if (format_read(format, reading, input, error))
        return true;
    if (peers == 0) {
        g_hash_table_remove_all(reading->by_rank);
        g_ptr_array_set_size(reading->peers, 0);
    }
    for (Kind kind = 0; peer && kind < KIND_COUNT; kind++)
        peer->rows[kind].count = MIN(peer->rows[kind].count, counts[kind]);
    return false;
}

static bool read_unit(Worker *worker, const ImportUnit *unit, GError **error)
{
    Job *job = worker->job;
    g_autoptr(Input) input = NULL;
    g_auto(Reading) reading;
    reading_init(&reading, worker->catalog, resolver_for_readers(worker->resolver), unit->rank);
    reading.owner = worker;
    reading.alone = job->plan->units->len == 1 && !job->options->shard.count;
    reading.hand_over = job->options->skip_bad ? NULL : hand_over;
    for (guint i = 0; i < unit->count; i++) {
        InputFile *file = file_at(job->plan->files, unit->first + i);
        Input *next = file->kept ? g_steal_pointer(&file->kept) : input_open(file->path, error);
        if (next) {
            input_destroy(input);
            input = next;
        }
        if (!(next && read_part(file->format, &reading, input, error)) && !forgive(job, error)) {
            if (job->plan->files->len > 1 && !file->format->declined && (*error)->code == ERROR_INPUT) {
                char *advised = g_strconcat((*error)->message, " (--skip-bad imports the other files)", NULL);
                g_free((*error)->message);
                (*error)->message = advised;
            }
            return false;
        }
    }
    if (reading.peers->len == 0)
        return true;
    return complete_peers(worker, &reading, error) ? add_peers(worker, &reading, error) : forgive(job, error);
}

static void record_outcome(Job *job, guint unit, GError *failure)
{
    g_mutex_lock(&job->lock);
    if (failure && (!job->failure || unit < job->failed_unit)) {
        g_clear_error(&job->failure);
        job->failure = g_steal_pointer(&failure);
        job->failed_unit = unit;
        g_atomic_int_set(&job->stopped, true);
    }
    if (job->options->progress && unit < job->plan->units->len)
        job->options->progress(++job->units_done, job->plan->units->len);
    g_mutex_unlock(&job->lock);
    g_clear_error(&failure);
}

static bool merge_summaries(Worker *worker, GError **error)
{
    for (Kind kind = 0; kind < KIND_COUNT; kind++)
        summary_settle(worker->summaries[kind]);
    if (!worker->map)
        return true;
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&worker->job->lock);
    (void)locker;
    catalog_map_finish(worker->map);
    for (Kind kind = 0; kind < KIND_COUNT; kind++) {
        if (!summary_merge(worker->job->dataset->summaries[kind], worker->summaries[kind],
                           catalog_map_items(worker->map, kind), error))
            return false;
    }
    return true;
}

static void work(void *context, guint index)
{
    (void)index;
    Job *job = context;
    const bool alone = parallel_width(job->plan->units->len) == 1;
    g_autoptr(Catalog) catalog = alone ? NULL : catalog_create();
    g_autoptr(CatalogMap) map = alone ? NULL : catalog_map_create(catalog, job->dataset->catalog);
    g_autoptr(GByteArray) packed = g_byte_array_new();
    Worker worker = {
        .job = job, .catalog = alone ? job->dataset->catalog : catalog, .map = map, .packed.bytes = packed};
    g_autoptr(Resolver) resolver = worker.resolver = resolver_create(job->executables, worker.catalog);
    (void)resolver;
    for (Kind kind = 0; kind < KIND_COUNT; kind++)
        worker.summaries[kind] = alone ? job->dataset->summaries[kind] : summary_create(kind);

    for (guint unit; !g_atomic_int_get(&job->stopped) &&
                     (unit = (guint)g_atomic_int_add(&job->next_unit, 1)) < job->plan->units->len;) {
        GError *failure = NULL;
        read_unit(&worker, &g_array_index(job->plan->units, ImportUnit, unit), &failure);
        record_outcome(job, unit, failure);
    }
    GError *failure = NULL;
    if (!g_atomic_int_get(&job->stopped) && !merge_summaries(&worker, &failure))
        record_outcome(job, G_MAXUINT, failure);
    for (Kind kind = 0; !alone && kind < KIND_COUNT; kind++)
        summary_destroy(worker.summaries[kind]);
}

bool read_units(Plan *plan, const ImportOptions *options, Executables *executables, Dataset *dataset,
                GError **error)
{
    Job job = {.plan = plan, .options = options, .executables = executables, .dataset = dataset};
    g_mutex_init(&job.lock);
    parallel_run(parallel_width(plan->units->len), work, &job);
    g_mutex_clear(&job.lock);
    if (job.failure)
        g_propagate_error(error, job.failure);
    return !job.failure;
}
