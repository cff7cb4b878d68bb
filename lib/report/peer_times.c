#include "lib/report/peer_times.h"

#include "lib/model/statistics.h"
#include "lib/select/row_source.h"

#include <math.h>

/* Where the self time of a call path, or of a routine, belongs. */
typedef struct {
    Runtime runtime;
    Id region; /* the outermost routine of the parallel region that it runs in, or NO_ID */
} ItemClass;

/* One parallel region on the peer that is being read. */
typedef struct {
    double on_thread; /* the one whose rows are being read */
    double sum;
    double most;
} RegionTime;

struct PeerTimesReader {
    View *view;
    Kind kind; /* KIND_PATH or KIND_ROUTINE */
    bool regions_are_timed;
    ItemClass *classes;       /* by item of that kind */
    Runtime *call_runtimes;   /* by KIND_COMM_SITE item; NULL unless calls were timed beside samples */
    GArray *regions;          /* Id: each routine that starts a parallel region, once */
    RegionTime *region_times; /* by routine */
    double *serial_times;     /* by routine */
    Rows rows;
    PeerTimes peer;
    GHashTable *thread_positions; /* in peer.threads, by number: the numbers may have wide gaps */
};

bool view_sees_libraries(const View *view)
{
    return !(view->run->flags & RUN_ESTIMATED_TOTALS);
}

/* ---- Classifying the items ---- */

static Runtime runtime_in_view(const View *view, const Routine *routine)
{
    /* Without the library, a few samples in its stub would pass for all its time. */
    if (!view_sees_libraries(view) && routine->flags & ROUTINE_LIBRARY)
        return RUNTIME_NONE;
    return routine_runtime(routine);
}

/* A runtime's call owns all that runs under it, except that OpenMP calls the program back. */
static ItemClass class_of_frame(ItemClass caller, const Routine *routine, Runtime own, Role role)
{
    if (caller.runtime != RUNTIME_NONE && !runtime_is_openmp(caller.runtime))
        return caller;
    ItemClass class = {.runtime = own, .region = caller.region};
    if (own != RUNTIME_NONE)
        return class;
    const bool called_by_openmp = runtime_is_openmp(caller.runtime);
    if (called_by_openmp && role == ROLE_WAIT)
        return caller;
    if ((called_by_openmp || role == ROLE_BODY) && !class.region)
        class.region = routine->id;
    return class;
}

static void classify_items(PeerTimesReader *reader)
{
    const Catalog *catalog = reader->view->catalog;
    const Id last_routine = catalog_last_routine(catalog);
    g_autofree Runtime *runtimes = g_new0(Runtime, (size_t)last_routine + 1);
    g_autofree Role *roles = g_new0(Role, (size_t)last_routine + 1);
    for (Id id = 1; id <= last_routine; id++) {
        runtimes[id] = runtime_in_view(reader->view, catalog_routine(catalog, id));
        roles[id] = routine_role(catalog_routine(catalog, id));
        if (reader->regions_are_timed && routine_times_parallel_region(catalog_routine(catalog, id)))
            roles[id] = ROLE_BODY;
    }

    g_autofree bool *is_listed = g_new0(bool, (size_t)last_routine + 1);
    const Id last_item = catalog_last_item(catalog, reader->kind);
    reader->classes = g_new0(ItemClass, (size_t)last_item + 1);
    for (Id item = 1; item <= last_item; item++) {
        const ItemKey *key = &catalog_item(catalog, reader->kind, item)->key;
        const Routine *routine = catalog_routine(catalog, key->routine);
        if (!routine)
            continue;
        const ItemClass class =
            class_of_frame(reader->classes[key->parent], routine, runtimes[routine->id], roles[routine->id]);
        reader->classes[item] = class;
        if (class.region && !is_listed[class.region]) {
            is_listed[class.region] = true;
            g_array_append_val(reader->regions, class.region);
        }
    }
}

static void classify_calls(PeerTimesReader *reader)
{
    const Catalog *catalog = reader->view->catalog;
    const Id last = catalog_last_item(catalog, KIND_COMM_SITE);
    reader->call_runtimes = g_new0(Runtime, (size_t)last + 1);
    for (Id item = 1; item <= last; item++) {
        const ItemKey *key = &catalog_item(catalog, KIND_COMM_SITE, item)->key;
        const char *name = catalog_text(catalog, key->parent);
        const Routine call = {.symbol = name ? name : "",
                              .type = event_of_comm_type(catalog_text(catalog, key->label))};
        const Runtime runtime = routine_runtime(&call);
        reader->call_runtimes[item] = runtime == RUNTIME_NONE ? RUNTIME_MPI_OTHER : runtime;
    }
}

bool view_times_parallel_regions(const View *view)
{
    return view->counter->method == METHOD_INTERVAL && dataset_has(view->dataset, KIND_PATH) &&
           catalog_times_parallel_regions(view->catalog);
}

PeerTimesReader *peer_times_reader_create(View *view, GError **error)
{
    /* A sample is in a runtime if any of its frames is. Timers name the runtime's calls themselves. */
    const bool has_stacks = view->counter->method != METHOD_INTERVAL && dataset_has(view->dataset, KIND_PATH);
    const bool has_timed_calls = view->counter->method == METHOD_SAMPLING &&
                                 unit_is_time(view->counter->unit) &&
                                 dataset_knows(view->dataset, KIND_COMM_SITE, SLOT_COMM_TOTAL);
    const bool regions_are_timed = view_times_parallel_regions(view);
    const Kind kind = has_stacks || regions_are_timed ? KIND_PATH : KIND_ROUTINE;
    if (!dataset_summary(view->dataset, kind, error))
        return NULL;
    if (!view_summary(view, KIND_PROCESS, error))
        return NULL;
    if (has_timed_calls && !dataset_summary(view->dataset, KIND_COMM_SITE, error))
        return NULL;

    const size_t routines = (size_t)catalog_last_routine(view->catalog) + 1;
    PeerTimesReader *reader = g_new(PeerTimesReader, 1);
    *reader = (PeerTimesReader){.view = view,
                                .kind = kind,
                                .regions_are_timed = regions_are_timed,
                                .regions = g_array_new(FALSE, FALSE, sizeof(Id)),
                                .region_times = g_new0(RegionTime, routines),
                                .serial_times = g_new0(double, routines),
                                .peer.threads = g_array_new(FALSE, TRUE, sizeof(ThreadTimes)),
                                .thread_positions = g_hash_table_new(NULL, NULL)};
    classify_items(reader);
    if (has_timed_calls)
        classify_calls(reader);
    return reader;
}

void peer_times_reader_destroy(PeerTimesReader *reader)
{
    if (!reader)
        return;
    g_free(reader->classes);
    g_free(reader->call_runtimes);
    g_array_unref(reader->regions);
    g_free(reader->region_times);
    g_free(reader->serial_times);
    rows_clear(&reader->rows);
    g_array_unref(reader->peer.threads);
    g_hash_table_unref(reader->thread_positions);
    g_free(reader);
}

/* ---- Parallel regions ---- */

static RegionTime *region_time_at(const PeerTimesReader *reader, guint index)
{
    return &reader->region_times[g_array_index(reader->regions, Id, index)];
}

static void end_thread_in_regions(const PeerTimesReader *reader)
{
    for (guint i = 0; i < reader->regions->len; i++) {
        RegionTime *region = region_time_at(reader, i);
        region->sum += region->on_thread;
        region->most = fmax(region->most, region->on_thread);
        region->on_thread = 0;
    }
}

/* Resets the regions for the next peer. One whose threads differ only as samples do counts as even. */
static double take_region_imbalance(const PeerTimesReader *reader)
{
    const double sigmas = 2;
    const GArray *threads = reader->peer.threads;
    guint team = 0;
    for (guint i = 0; i < threads->len; i++) {
        const ThreadTimes *thread = &g_array_index(threads, ThreadTimes, i);
        if (thread->in_regions > 0 || thread->spent[RUNTIME_OPENMP_IDLE] > 0)
            team++;
    }
    double imbalance = 0;
    for (guint i = 0; i < reader->regions->len; i++) {
        RegionTime *region = region_time_at(reader, i);
        const double excess = region->most - region->sum / MAX(team, 1);
        if (excess > sigmas * view_sampling_deviation(reader->view, region->most / 2))
            imbalance += excess;
        *region = (RegionTime){0};
    }
    return imbalance;
}

/* ---- Reading the rows ---- */

/* A peer's rows by thread; or, for NO_RANK, the selected peers' sums as the rows of one thread. */
static bool read_rows(PeerTimesReader *reader, Kind kind, GError **error)
{
    if (reader->peer.rank != NO_RANK) {
        const RowSource source = {.view = reader->view, .kind = kind};
        return row_source_read(&source, reader->peer.rank, &reader->rows, error);
    }
    const Summary *summary = view_summary(reader->view, kind, error);
    if (!summary)
        return false;
    reader->rows.count = 0;
    summary_append_sums(summary, &reader->rows);
    return true;
}

static double amount_of(const PeerTimesReader *reader, Figure figure)
{
    if (!figure_known(figure))
        return NAN;
    return reader->peer.rank == NO_RANK ? (double)figure / reader->view->peers : (double)figure;
}

/* Finds or adds. The pointer lasts until the next call. */
static ThreadTimes *thread_of(const PeerTimesReader *reader, const Row *row)
{
    GArray *threads = reader->peer.threads;
    if (row->thread == 0)
        return &g_array_index(threads, ThreadTimes, 0);
    void *number = GUINT_TO_POINTER(row->thread);
    guint position = GPOINTER_TO_UINT(g_hash_table_lookup(reader->thread_positions, number));
    if (position == 0) {
        position = threads->len;
        g_array_set_size(threads, position + 1);
        g_hash_table_insert(reader->thread_positions, number, GUINT_TO_POINTER(position));
    }
    return &g_array_index(threads, ThreadTimes, position);
}

static void add_self_time(const PeerTimesReader *reader, const Row *row)
{
    const double self = amount_of(reader, figure_or_zero(row->figures[SLOT_SELF]));
    const ItemClass class = reader->classes[row->item];
    ThreadTimes *thread = thread_of(reader, row);
    thread->spent[class.runtime] += self;
    if (class.runtime != RUNTIME_NONE)
        return;
    if (class.region) {
        thread->in_regions += self;
        reader->region_times[class.region].on_thread += self;
    } else {
        reader->serial_times[catalog_item(reader->view->catalog, reader->kind, row->item)->key.routine] +=
            self;
    }
}

static bool read_self_times(PeerTimesReader *reader, GError **error)
{
    if (!read_rows(reader, reader->kind, error))
        return false;
    size_t next = 0;
    while (next < reader->rows.count) {
        const size_t end = next + rows_thread_length(&reader->rows, next);
        for (; next < end; next++)
            add_self_time(reader, &reader->rows.rows[next]);
        end_thread_in_regions(reader);
    }
    reader->peer.region_imbalance = take_region_imbalance(reader);
    return true;
}

static bool read_timed_calls(PeerTimesReader *reader, GError **error)
{
    if (!reader->call_runtimes)
        return true;
    if (!read_rows(reader, KIND_COMM_SITE, error))
        return false;
    for (size_t i = 0; i < reader->rows.count; i++) {
        const Row *row = &reader->rows.rows[i];
        const double time = amount_of(reader, figure_or_zero(row->figures[SLOT_COMM_TOTAL]));
        thread_of(reader, row)->timed[reader->call_runtimes[row->item]] += time;
    }
    return true;
}

static double process_statistic(const PeerTimesReader *reader, const char *statistic)
{
    return amount_of(reader, view_statistic_in_rows(reader->view, &reader->rows, statistic));
}

static bool read_statistics(PeerTimesReader *reader, GError **error)
{
    const View *view = reader->view;
    if (!read_rows(reader, KIND_PROCESS, error))
        return false;
    const Id profiled = view_statistic_item(view, STAT_PROFILED);
    const Id overhead = view_statistic_item(view, STAT_OVERHEAD);
    const Id communication =
        view_sees_libraries(view) ? view_statistic_item(view, STAT_COMMUNICATION) : NO_ID;
    for (size_t i = 0; i < reader->rows.count; i++) {
        const Row *row = &reader->rows.rows[i];
        ThreadTimes *thread = thread_of(reader, row);
        const double time = amount_of(reader, figure_or_zero(row->figures[SLOT_SELF]));
        if (row->item == profiled) {
            thread->seen = time;
        } else if (row->item == overhead) {
            thread->spent[RUNTIME_PROFILER] += time;
        } else if (row->item == communication) {
            thread->communication = time;
        }
    }
    const bool is_time = unit_is_time(view->counter->unit);
    reader->peer.elapsed = is_time ? process_statistic(reader, STAT_ELAPSED) : NAN;
    reader->peer.cpu = is_time ? process_statistic(reader, STAT_CPU) : NAN;
    reader->peer.preemptions = process_statistic(reader, STAT_INVOLUNTARY_SWITCHES);
    return true;
}

/* The statistics are the authority: a source may know of communication, or of other time, that it has no rows
 * for. */
static void reconcile(ThreadTimes *thread)
{
    double in_runtimes = 0;
    double may_be_communication = 0;
    for (Runtime runtime = RUNTIME_NONE + 1; runtime < RUNTIME_COUNT; runtime++) {
        in_runtimes += thread->spent[runtime];
        if (runtime_is_mpi(runtime) || runtime == RUNTIME_IO)
            may_be_communication += thread->spent[runtime];
    }
    const double without_rows = fmax(0, thread->communication - may_be_communication);
    thread->spent[RUNTIME_MPI_OTHER] += without_rows;
    in_runtimes += without_rows;

    if (thread->seen > 0)
        thread->spent[RUNTIME_NONE] = fmax(0, thread->seen - in_runtimes);
    thread->seen = thread->spent[RUNTIME_NONE] + in_runtimes;
}

/* Between parallel regions a worker has no timer running. */
static void add_idle_time_between_regions(const PeerTimes *peer)
{
    for (guint i = 0; i < peer->threads->len; i++) {
        ThreadTimes *thread = &g_array_index(peer->threads, ThreadTimes, i);
        if (thread->in_regions == 0)
            continue;
        const double idle = fmax(0, peer->elapsed - thread->seen);
        thread->spent[RUNTIME_OPENMP_IDLE] += idle;
        thread->seen += idle;
        thread->fills_elapsed_time = true;
    }
}

static const PeerTimes *read_peer(PeerTimesReader *reader, int32_t rank, GError **error)
{
    PeerTimes *peer = &reader->peer;
    peer->rank = rank;
    g_array_set_size(peer->threads, 0);
    g_array_set_size(peer->threads, 1);
    g_hash_table_remove_all(reader->thread_positions);
    if (!read_self_times(reader, error))
        return NULL;
    if (!read_timed_calls(reader, error))
        return NULL;
    if (!read_statistics(reader, error))
        return NULL;
    for (guint i = 0; i < peer->threads->len; i++)
        reconcile(&g_array_index(peer->threads, ThreadTimes, i));
    if (reader->regions_are_timed && rank != NO_RANK && !isnan(peer->elapsed))
        add_idle_time_between_regions(peer);
    return peer;
}

const PeerTimes *peer_times_read(PeerTimesReader *reader, const PeerInfo *peer, GError **error)
{
    return read_peer(reader, peer->rank, error);
}

const PeerTimes *peer_times_read_average(PeerTimesReader *reader, GError **error)
{
    return read_peer(reader, NO_RANK, error);
}

const Routine *peer_times_heaviest_serial(const PeerTimesReader *reader)
{
    const Catalog *catalog = reader->view->catalog;
    const double *times = reader->serial_times;
    Id heaviest = NO_ID;
    for (Id id = 1; id <= catalog_last_routine(catalog); id++) {
        const bool wins_tie =
            times[id] == times[heaviest] &&
            routine_compare(catalog_routine(catalog, id), catalog_routine(catalog, heaviest)) < 0;
        if (times[id] > times[heaviest] || wins_tie)
            heaviest = id;
    }
    return catalog_routine(catalog, heaviest);
}
