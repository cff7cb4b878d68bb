/* The database that hpcprof writes: meta.db and profile.db of its folder. Only inclusive values are used,
 * since the others may lie with instructions that the tree leaves out. A context's own cost is its value less
 * those of its children. */
#include "formats/read/hpctoolkit/items.h"
#include "formats/read/hpctoolkit/threads.h"
#include "formats/real_figure.h"
#include "lib/model/no_symbol.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

/* Sums in floating point differ from their terms by less than this part. */
#define ROUNDING_ERROR 1e-12

typedef struct {
    TreeNode node;
    double value;
} Cost;

typedef struct {
    const char *name;
    bool has_values;
    ScaleSurvey survey;
    guint counter; /* if it has values */
    GArray *costs; /* Cost, of the thread that is being added */
    Oddity oddity;
} Metric;

typedef struct {
    Reading *reading;
    DbFile meta_file;
    DbFile profile_file;
    HpcMeta *meta;
    GArray *threads;           /* HpcThread */
    GArray *metrics;           /* Metric, as in `meta` */
    GHashTable *metrics_by_id; /* the same, by the id of their values */
    HpcItems *items;           /* by node */
    double *children_costs;    /* by node; all 0 between one metric of a thread and the next */
} Database;

static void metric_clear(gpointer metric)
{
    g_array_unref(((Metric *)metric)->costs);
}

static void database_clear(Database *database)
{
    db_file_clear(&database->meta_file);
    db_file_clear(&database->profile_file);
    hpc_meta_destroy(database->meta);
    g_clear_pointer(&database->threads, g_array_unref);
    g_clear_pointer(&database->metrics, g_array_unref);
    g_clear_pointer(&database->metrics_by_id, g_hash_table_unref);
    g_free(database->items);
    g_free(database->children_costs);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Database, database_clear)

static Metric *metric_at(const Database *database, guint index)
{
    return &g_array_index(database->metrics, Metric, index);
}

static const HpcThread *thread_at(const Database *database, guint index)
{
    return &g_array_index(database->threads, HpcThread, index);
}

/* Fills each metric's costs. */
static void load_thread(Database *database, const HpcThread *thread)
{
    for (guint i = 0; i < database->metrics->len; i++)
        g_array_set_size(metric_at(database, i)->costs, 0);
    HpcValueWalk walk = {.file = &database->profile_file, .meta = database->meta, .thread = thread};
    while (hpc_value_walk_next(&walk)) {
        const Metric *metric = g_hash_table_lookup(database->metrics_by_id, GUINT_TO_POINTER(walk.value_id));
        const Cost cost = {.node = walk.node, .value = walk.value};
        if (metric && cost.value != 0)
            g_array_append_val(metric->costs, cost);
    }
    const Input *input = database->profile_file.input;
    input_release_before(input, input->size);
}

/* ---- Counters ---- */

static void list_metrics(Database *database)
{
    const GArray *defined = database->meta->metrics;
    database->metrics = g_array_new(FALSE, TRUE, sizeof(Metric));
    g_array_set_clear_func(database->metrics, metric_clear);
    g_array_set_size(database->metrics, defined->len);
    database->metrics_by_id = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < defined->len; i++) {
        const HpcMetric *definition = &g_array_index(defined, HpcMetric, i);
        Metric *metric = metric_at(database, i);
        *metric = (Metric){.name = definition->name, .costs = g_array_new(FALSE, FALSE, sizeof(Cost))};
        g_hash_table_insert(database->metrics_by_id, GUINT_TO_POINTER(definition->value_id), metric);
    }
}

/* A run on a GPU defines dozens of metrics that it never measured. */
static void survey_metrics(Database *database)
{
    for (guint thread = 0; thread < database->threads->len; thread++) {
        load_thread(database, thread_at(database, thread));
        for (guint i = 0; i < database->metrics->len; i++) {
            Metric *metric = metric_at(database, i);
            metric->has_values |= metric->costs->len > 0;
            for (guint cost = 0; cost < metric->costs->len; cost++)
                scale_survey_add(&metric->survey, g_array_index(metric->costs, Cost, cost).value);
        }
    }
}

/* A metric's name ends in its unit, if it has one. */
static Counter counter_of(const Metric *metric)
{
    const char *name = metric->name;
    Counter counter;
    if (g_str_has_suffix(name, " (sec)") || g_str_has_suffix(name, " (s)")) {
        counter = counter_of_time(name);
        if (g_str_has_prefix(name, "CPUTIME"))
            counter.clock = RUN_CLOCK_CPU;
        if (g_str_has_prefix(name, "REALTIME"))
            counter.clock = RUN_CLOCK_WALL;
    } else if (g_str_has_suffix(name, " (B)") || g_str_has_suffix(name, " (b)")) {
        counter = counter_of_bytes(name);
    } else {
        counter = counter_of_events(name);
        counter.unit.scale = scale_survey_result(&metric->survey);
    }
    counter.method = METHOD_SAMPLING;
    return counter;
}

static bool declare_counters(Database *database, GError **error)
{
    Reading *reading = database->reading;
    list_metrics(database);
    survey_metrics(database);
    if (!db_file_check(&database->profile_file, error))
        return false;
    guint declared = 0;
    for (guint i = 0; i < database->metrics->len; i++) {
        Metric *metric = metric_at(database, i);
        if (!metric->has_values)
            continue;
        if (!reading_declare_counter(reading, counter_of(metric), &metric->counter, error))
            return false;
        if (metric->counter < declared)
            return reading_fail(reading, error, "two metrics are called %s", metric->name);
        declared++;
    }
    if (declared == 0) {
        return reading_fail(reading, error,
                            "it holds no samples; measure a longer run, or sample more often");
    }
    return true;
}

/* ---- Rows ---- */

static void add_row(Peer *peer, Kind kind, Id item, uint32_t thread, Figure self)
{
    if (item != NO_ID)
        rows_add(&peer->rows[kind], item, thread)[SLOT_SELF] = self;
}

static void add_own_cost(Peer *peer, const HpcItems *items, uint32_t thread, Figure own)
{
    if (items->path == NO_ID) {
        const ItemKey outside_frames = {.routine = catalog_add_no_symbol(peer->catalog, NULL)};
        peer_add(peer, KIND_PATH, outside_frames, thread)[SLOT_SELF] = own;
    }
    add_row(peer, KIND_PATH, items->path, thread, own);
    add_row(peer, KIND_LINE, items->line, thread, own);
    add_row(peer, KIND_INLINE, items->inlined, thread, own);
    add_row(peer, KIND_INLINED_LINE, items->inlined_line, thread, own);
}

static double *costs_below_parent(const Database *database, const Cost *cost)
{
    return &database->children_costs[hpc_context(database->meta, cost->node)->parent];
}

static void add_costs(const Database *database, Metric *metric, Peer *peer, uint32_t thread)
{
    const Figure scale = unit_data_scale(reading_counter(database->reading, metric->counter)->unit);
    const Cost *costs = &g_array_index(metric->costs, Cost, 0);
    for (guint i = 0; i < metric->costs->len; i++)
        *costs_below_parent(database, &costs[i]) += costs[i].value;

    for (guint i = 0; i < metric->costs->len; i++) {
        const HpcItems *items = &database->items[costs[i].node];
        const Figure total = figure_of_real(costs[i].value, scale, &metric->oddity);
        if (items->loop)
            rows_add(&peer->rows[KIND_LOOP], items->loop, thread)[SLOT_TOTAL] = total;
        const double difference = costs[i].value - database->children_costs[costs[i].node];
        if (total == 0 || fabs(difference) < ROUNDING_ERROR * costs[i].value)
            continue;
        const Figure own = figure_of_real(difference, scale, &metric->oddity);
        if (own > 0)
            add_own_cost(peer, items, thread, own);
    }

    for (guint i = 0; i < metric->costs->len; i++)
        *costs_below_parent(database, &costs[i]) = 0;
}

static void add_thread(Database *database, const HpcThread *thread)
{
    Peer *peer = reading_peer(database->reading, thread->rank);
    peer->derive = DERIVE_ALL_FROM_PATHS;
    if (!peer->host && thread->host_id)
        peer->host = g_strdup_printf("hostid %08" PRIx64, thread->host_id);
    if (thread->is_stream && thread->values.count > 0)
        peer_note_streams(peer, thread->number);
    load_thread(database, thread);
    for (guint i = 0; i < database->metrics->len; i++) {
        Metric *metric = metric_at(database, i);
        if (metric->costs->len > 0)
            add_costs(database, metric, peer_in_counter(peer, metric->counter), thread->number);
    }
}

/* Leaves the last peer in the reading. */
static bool add_threads(Database *database, GError **error)
{
    database->items = hpc_items_create(database->meta, database->reading);
    database->children_costs = g_new0(double, database->meta->contexts->len);
    for (guint i = 0; i < database->threads->len; i++) {
        const bool starts_rank = i > 0 && thread_at(database, i)->rank != thread_at(database, i - 1)->rank;
        if (starts_rank && !reading_flush(database->reading, error))
            return false;
        add_thread(database, thread_at(database, i));
    }
    for (guint i = 0; i < database->metrics->len; i++) {
        reading_warn_odd_metric(database->reading, metric_at(database, i)->name,
                                metric_at(database, i)->oddity);
    }
    return true;
}

/* ---- The formats ---- */

static bool open_database(Database *database, GError **error)
{
    const Input *folder = database->reading->input;
    if (!db_file_open(&database->meta_file, folder, "meta", error))
        return false;
    if (!db_file_open(&database->profile_file, folder, "profile", error))
        return false;
    database->meta = hpc_meta_read(&database->meta_file, error);
    if (!database->meta)
        return false;
    database->threads = hpc_threads_read(&database->profile_file, database->meta, error);
    return database->threads != NULL;
}

static bool read_database(Reading *reading, GError **error)
{
    if (!reading->input->is_folder)
        return reading_fail(reading, error, "name the folder that hpcprof wrote, which holds meta.db");
    g_auto(Database) database = {.reading = reading};
    if (!open_database(&database, error) || !declare_counters(&database, error))
        return false;
    const char *title = database.meta->title;
    if (title && *title)
        reading->run->program = g_strdup(title);
    run_note(reading->run, NOTE_SAMPLES,
             "HPCToolkit samples, but its database does not say how often, so the sampling error is unknown");
    if (!add_threads(&database, error))
        return false;
    return db_file_check(&database.meta_file, error) && db_file_check(&database.profile_file, error);
}

static bool has_file_of_database(const Input *folder, const char *name)
{
    if (!input_folder_has(folder, name))
        return false;
    g_autofree char *path = g_build_filename(folder->path, name, NULL);
    g_autoptr(Input) opening = input_open_opening(path, NULL);
    return opening && input_starts_with(opening, "HPCTOOLKIT");
}

/* Either file is enough, so that the reader can say what is wrong with the other. */
static Confidence probe_database(const Input *folder)
{
    return confidence_if(has_file_of_database(folder, "meta.db") ||
                             has_file_of_database(folder, "profile.db"),
                         CONFIDENCE_CERTAIN);
}

const Format hpctoolkit_format = {
    .name = "hpctoolkit",
    .description = "HPCToolkit's database, as a folder",
    .probe_folder = probe_database,
    .read = read_database,
};

/* NULL if the file is none of HPCToolkit's. */
static const char *advice_on(const Input *input)
{
    if (input_starts_with(input, "HPCTOOLKIT")) {
        return "this is one file of an HPCToolkit database; import the folder that holds meta.db and "
               "profile.db";
    }
    if (input_starts_with(input, "HPCRUN-profile")) {
        return "this is a measurement of hpcrun; run hpcstruct and then hpcprof on its folder, and import "
               "the "
               "database that hpcprof writes";
    }
    if (input_starts_with(input, "<?xml") && input_contains(input, "HPCToolkitExperiment")) {
        return "this is HPCToolkit's database format from before 2022.10, which is not read; run a current "
               "hpcprof on the measurements";
    }
    return NULL;
}

static Confidence probe_other(const Input *opening)
{
    return confidence_if(advice_on(opening) != NULL, CONFIDENCE_CERTAIN);
}

static bool decline_other(Reading *reading, GError **error)
{
    const char *advice = advice_on(reading->input);
    return reading_fail(reading, error, "%s", advice ? advice : "this is no file of HPCToolkit's");
}

const Format hpctoolkit_other_format = {
    .name = "hpctoolkit-other",
    .description = "HPCToolkit's measurements, older databases and single files",
    .family = "files of HPCToolkit",
    .probe_opening = probe_other,
    .read = decline_other,
    .declined = true,
};
