#include "lib/import/worker.h"

#include "lib/import/spool.h"
#include "lib/import/worker_summaries.h"
#include "lib/model/derive.h"
#include "lib/model/peer_rows.h"
#include "lib/util/limits.h"
#include "lib/util/parallel.h"

/* What the workers share. */
typedef struct {
    Plan *plan;
    const ImportOptions *options;
    Executables *executables;
    Resolver *resolver; /* into the run's catalog; NULL where each worker has its own */
    guint workers;
    gint next_unit;     /* atomic */
    gint stopped;       /* atomic: something has failed */
    gint still_reading; /* atomic: how many workers are */

    GMutex lock; /* for the fields below, and the plan's list of failures */
    Dataset *dataset;
    size_t units_done;
    GError *failure; /* of the earliest unit that failed, so that the message does not depend on timing */
    guint failed_unit;
} Job;

/* A worker's part of one counter. */
typedef struct {
    Dataset *dataset;
    WorkerSummaries *summaries;
} CounterPart;

/* A reader uses its catalog at every row, so each of several workers has a catalog of its own. But files of
 * addresses are read without one, and then all use the run's. */
typedef struct {
    Job *job;
    Catalog *catalog;
    CatalogMap *map;  /* to the run's catalog; NULL if it uses that */
    GPtrArray *parts; /* CounterPart, for each counter that it has met */
    Resolver *resolver;
    PackedPeer packed; /* the latest peer */
} Worker;

static void counter_part_destroy(void *pointer)
{
    CounterPart *part = pointer;
    worker_summaries_destroy(part->summaries);
    g_free(part);
}

static void worker_init(Worker *worker, Job *job)
{
    *worker = (Worker){
        .job = job,
        .catalog = job->dataset->catalog,
        .parts = g_ptr_array_new_with_free_func(counter_part_destroy),
        .resolver = job->resolver,
        .packed.bytes = g_byte_array_new(),
    };
    if (job->resolver)
        return;
    worker->catalog = catalog_create();
    worker->map = catalog_map_create(worker->catalog, job->dataset->catalog);
    worker->resolver = resolver_create(job->executables, worker->catalog);
}

/* Frees the resolver's room for the summaries. The last worker to finish frees one that they share. */
static void worker_drop_resolver(Worker *worker)
{
    const bool is_last = g_atomic_int_dec_and_test(&worker->job->still_reading);
    if (worker->map || is_last)
        resolver_destroy(worker->resolver);
    worker->resolver = NULL;
}

static void worker_clear(Worker *worker)
{
    g_byte_array_unref(worker->packed.bytes);
    g_ptr_array_unref(worker->parts);
    if (!worker->map)
        return;
    catalog_map_destroy(worker->map);
    catalog_destroy(worker->catalog);
}

static CounterPart *part_of_counter(Worker *worker, Dataset *dataset)
{
    for (guint i = 0; i < worker->parts->len; i++) {
        CounterPart *part = worker->parts->pdata[i];
        if (part->dataset == dataset)
            return part;
    }
    CounterPart *part = g_new(CounterPart, 1);
    *part = (CounterPart){.dataset = dataset, .summaries = worker_summaries_create()};
    g_ptr_array_add(worker->parts, part);
    return part;
}

/* Expects combined rows. Stops counting just past the limit. */
static uint32_t count_threads(Peer *peer, guint counters)
{
    uint32_t last_thread = 0;
    for (guint counter = 0; counter < counters; counter++) {
        for (Kind kind = 0; kind < KIND_COUNT; kind++) {
            const Rows *rows = &peer_in_counter(peer, counter)->rows[kind];
            if (rows->count > 0)
                last_thread = MAX(last_thread, rows->rows[rows->count - 1].thread);
        }
    }
    return MIN(last_thread, LIMIT_THREADS) + 1;
}

/* Resolves addresses and derives what the files leave implicit. */
static bool complete_peer(Worker *worker, Reading *reading, Peer *peer, GError **error)
{
    const bool is_raw = peer->raw != NULL;
    if (is_raw && !resolver_resolve(worker->resolver, reading, peer, error))
        return false;
    const bool completed = is_raw ? peer_complete_dense(peer, error)
                                  : peer_complete_counters(peer, reading->counters->len, error);
    if (!completed)
        g_prefix_error(error, "%s: ", reading->input->path);
    return completed;
}

/* The run gets no figures yet. */
static bool complete_peers(Worker *worker, Reading *reading, GError **error)
{
    for (guint i = 0; i < reading->peers->len; i++) {
        Peer *peer = reading->peers->pdata[i];
        if (!complete_peer(worker, reading, peer, error))
            return false;
        if (peer->rank < 0 || peer->rank >= LIMIT_PEERS ||
            count_threads(peer, reading->counters->len) > LIMIT_THREADS) {
            return fail(error, ERROR_INPUT, "%s: ranks must be below %d, and threads below %d",
                        reading->input->path, LIMIT_PEERS, LIMIT_THREADS);
        }
    }
    return true;
}

static bool is_one_file_of_addresses(const Plan *plan)
{
    return plan->units->len == 1 && plan->format->gives_addresses;
}

static bool keeps_rows(const Job *job, Kind kind)
{
    /* Such a file is one thread, whose rows the summaries will be. */
    if (job->options->summary_only || is_one_file_of_addresses(job->plan))
        return false;
    const bool only_peer = job->plan->format->role == FILES_ARE_PARTS;
    return !(only_peer && summary_stands_for_only_peer(kind));
}

static void pack_peer(Worker *worker, const Peer *peer, const Run *run, const Counter *counter)
{
    GByteArray *bytes = worker->packed.bytes;
    g_byte_array_set_size(bytes, 0);
    for (Kind kind = 0; kind < KIND_COUNT; kind++) {
        if (keeps_rows(worker->job, kind)) {
            const Id *item_map = worker->map ? catalog_map_items(worker->map, kind) : NULL;
            peer_rows_pack(run, counter, kind, &peer->rows[kind], item_map, bytes);
            peer_dense_pack(counter, kind, &peer->dense[kind], bytes);
        }
        worker->packed.ends[kind] = bytes->len;
    }
}

static bool spool_peer(Worker *worker, Dataset *dataset, const PeerInfo *info, GError **error)
{
    g_mutex_lock(&worker->job->lock);
    const bool added = spooled_dataset_add(dataset, info, &worker->packed, error);
    g_mutex_unlock(&worker->job->lock);
    return added;
}

/* `parts` are in the order of the reading's counters. */
static bool add_peer(Worker *worker, const Reading *reading, Peer *peer, CounterPart *const *parts,
                     GError **error)
{
    const PeerInfo info = {
        .rank = peer->rank,
        .threads = count_threads(peer, reading->counters->len),
        .partial = peer->partial,
        .label = peer->label,
        .host = peer->host,
        .details = peer->details,
    };
    for (guint number = 0; number < reading->counters->len; number++) {
        Peer *figures = peer_in_counter(peer, number);
        const Counter *counter = reading_counter(reading, number);
        pack_peer(worker, figures, reading->run, counter);
        if (!worker_summaries_add_peer(parts[number]->summaries, figures, counter_thread_rule(counter),
                                       error))
            return false;
        if (!spool_peer(worker, parts[number]->dataset, &info, error))
            return false;
        peer_clear_rows(figures); /* their room serves the next counter's summaries */
    }
    return true;
}

/* Gives the run the worker's new items, and the reader's facts, notes and counters. Call with the lock held.
 */
static bool update_run(Worker *worker, const Reading *reading, CounterPart **parts, GError **error)
{
    Dataset *whole = worker->job->dataset;
    if (worker->map)
        catalog_map_update(worker->map);
    run_absorb(whole->run, reading->run);
    for (guint number = 0; number < reading->counters->len; number++) {
        Counter *counter = reading_counter(reading, number);
        Dataset *dataset = spooled_dataset_for_counter(whole, counter, number, error);
        if (!dataset)
            return false;
        counter->samples = 0; /* the run has them, and more peers may follow */
        parts[number] = part_of_counter(worker, dataset);
    }
    return true;
}

/* The reading's one peer holds the sums of all the run's ranks. So this worker is the only one. */
static bool add_statistics(const Job *job, const Reading *reading, CounterPart *const *parts, GError **error)
{
    if (!reading->alone || job->options->shard.count > 0) {
        return fail(
            error, ERROR_INPUT,
            "%s: it holds statistics over all ranks of a run, so it is imported alone and in one piece; "
            "`profkit diff` and `profkit scaling` compare such runs",
            reading->input->path);
    }
    job->dataset->run->flags |= RUN_SUMMARY_ONLY | RUN_STATISTICS_ONLY;
    job->dataset->run->threads = MAX(reading->run->threads, 1);
    for (guint number = 0; number < reading->counters->len; number++) {
        const Peer *sums = peer_in_counter(reading->peers->pdata[0], number);
        worker_summaries_set_reduced(parts[number]->summaries, sums, reading->reduced_ranks);
    }
    return true;
}

static bool add_peers(Worker *worker, Reading *reading, GError **error)
{
    CounterPart *parts[LIMIT_COUNTERS];
    g_mutex_lock(&worker->job->lock);
    const bool updated = update_run(worker, reading, parts, error);
    g_mutex_unlock(&worker->job->lock);
    if (!updated) {
        g_prefix_error(error, "%s: ", reading->input->path);
        return false;
    }
    /* Statistics over one rank are its own figures. */
    if (reading->reduced_ranks > 1)
        return add_statistics(worker->job, reading, parts, error);
    for (guint i = 0; i < reading->peers->len; i++) {
        if (!add_peer(worker, reading, reading->peers->pdata[i], parts, error))
            return false;
    }
    reading_drop_peers(reading);
    return true;
}

static bool hand_over(Reading *reading, GError **error)
{
    Worker *worker = reading->owner;
    if (!complete_peers(worker, reading, error))
        return false;
    return add_peers(worker, reading, error);
}

/* For --skip-bad: moves the error to the plan's list. */
static void skip_bad_file(Job *job, GError **error)
{
    g_mutex_lock(&job->lock);
    g_ptr_array_add(job->plan->chosen.failures, g_strdup((*error)->message));
    g_mutex_unlock(&job->lock);
    g_clear_error(error);
}

/* Reads one more file of a unit. If it is bad, the rows and counters that it added are taken back. */
static bool read_or_undo(const Format *format, Reading *reading, const Input *input, GError **error)
{
    const ReadingMark mark = reading_mark(reading);
    const bool read = format_read(format, reading, input, error);
    if (!read)
        reading_return_to(reading, &mark);
    g_free(mark.rows);
    return read;
}

/* Replaces *current, which the reading goes on naming in messages, once the file is open. */
static bool read_file(InputFile *file, Reading *reading, Input **current, GError **error)
{
    Input *input = input_file_open(file, error);
    if (!input)
        return false;
    input_destroy(*current);
    *current = input;
    reading->scale = file->identity.scale;
    return read_or_undo(file->format, reading, input, error);
}

static bool read_unit(Worker *worker, const ImportUnit *unit, GError **error)
{
    Job *job = worker->job;
    const GPtrArray *files = job->plan->chosen.files;
    const bool skip_bad = job->options->skip_bad;
    g_autoptr(Input) input = NULL;
    g_auto(Reading) reading;
    reading_init(&reading, worker->catalog, resolver_for_readers(worker->resolver), unit->rank);
    reading.alone = job->plan->one_unit;
    reading.preview = job->plan->preview;
    reading.time_unit = job->options->time_unit;
    reading.may_be_skipped = skip_bad;
    reading.hand_over = hand_over;
    reading.owner = worker;

    for (guint i = 0; i < unit->file_count; i++) {
        InputFile *file = file_at(files, unit->first_file + i);
        const bool read = read_file(file, &reading, &input, error);
        if (!input_file_check_unchanged(file, error))
            return false;
        if (read)
            continue;
        if (!skip_bad) {
            if (files->len > 1 && !file->format->declined && (*error)->code == ERROR_INPUT)
                error_append(error, SKIP_BAD_ADVICE);
            return false;
        }
        skip_bad_file(job, error);
    }
    if (reading.peers->len == 0)
        return true;
    if (job->plan->format->gives_addresses)
        input_drop_data(input); /* its room serves the resolver */
    if (format_finish(job->plan->format, &reading, error) && complete_peers(worker, &reading, error))
        return add_peers(worker, &reading, error);
    if (!skip_bad)
        return false;
    skip_bad_file(job, error);
    return true;
}

static void stop_job(Job *job, guint unit, const GError *failure)
{
    g_mutex_lock(&job->lock);
    if (!job->failure || unit < job->failed_unit) {
        g_clear_error(&job->failure);
        job->failure = g_error_copy(failure);
        job->failed_unit = unit;
    }
    g_mutex_unlock(&job->lock);
    g_atomic_int_set(&job->stopped, true);
}

static void count_unit_done(Job *job)
{
    if (!job->options->progress)
        return;
    g_mutex_lock(&job->lock);
    job->units_done++;
    job->options->progress(job->units_done, job->plan->units->len);
    g_mutex_unlock(&job->lock);
}

static bool hand_over_summaries(Worker *worker, GError **error)
{
    Job *job = worker->job;
    if (worker->map) {
        g_mutex_lock(&job->lock);
        catalog_map_finish(worker->map);
        g_mutex_unlock(&job->lock);
    }
    const bool alone = job->workers == 1;
    for (guint i = 0; i < worker->parts->len; i++) {
        const CounterPart *part = worker->parts->pdata[i];
        if (!worker_summaries_merge(part->summaries, alone, part->dataset, worker->map, &job->lock, error))
            return false;
    }
    return true;
}

static void read_until_none_is_left(Worker *worker)
{
    Job *job = worker->job;
    const GArray *units = job->plan->units;
    while (!g_atomic_int_get(&job->stopped)) {
        const guint unit = (guint)g_atomic_int_add(&job->next_unit, 1);
        if (unit >= units->len)
            return;
        g_autoptr(GError) failure = NULL;
        if (!read_unit(worker, &g_array_index(units, ImportUnit, unit), &failure))
            stop_job(job, unit, failure);
        count_unit_done(job);
    }
}

static void run_worker(void *context, guint index)
{
    (void)index;
    Job *job = context;
    Worker worker;
    worker_init(&worker, job);
    read_until_none_is_left(&worker);
    worker_drop_resolver(&worker);
    g_autoptr(GError) failure = NULL;
    if (!g_atomic_int_get(&job->stopped) && !hand_over_summaries(&worker, &failure)) {
        const guint after_all_units = job->plan->units->len;
        stop_job(job, after_all_units, failure);
    }
    worker_clear(&worker);
}

static void run_workers(void *context)
{
    const Job *job = context;
    parallel_run(job->workers, run_worker, context);
}

/* For a core that would be idle while a lone file is read. */
static void open_program_ahead(void *context)
{
    const Job *job = context;
    executables_open_ahead(job->executables);
}

bool read_units(Plan *plan, const ImportOptions *options, Executables *executables, Dataset *dataset,
                GError **error)
{
    Job job = {
        .plan = plan,
        .options = options,
        .executables = executables,
        .workers = parallel_width(plan->units->len),
        .dataset = dataset,
    };
    job.still_reading = (gint)job.workers;
    if (job.workers == 1 || plan->format->gives_addresses)
        job.resolver = resolver_create(executables, dataset->catalog);
    g_mutex_init(&job.lock);
    if (is_one_file_of_addresses(plan)) {
        parallel_pair(run_workers, open_program_ahead, &job);
    } else {
        run_workers(&job);
    }
    g_mutex_clear(&job.lock);
    if (job.failure) {
        g_propagate_error(error, job.failure);
        return false;
    }
    return true;
}
