/* Reading a run back: what is known of it as a whole, and its peers. */
#include "lib/store/load_figures.h"
#include "lib/util/limits.h"

#include <inttypes.h>

#define ABSENT_RANKS(counter) \
    "(SELECT rank FROM stored_counter_absence WHERE run = ?1 AND counter = " counter ")"

static bool load_peers(Dataset *dataset, GError **error)
{
    enum { RANK, THREADS, PARTIAL, LABEL, HOST, DETAILS };
    static const char *const columns[] = {[RANK] = "rank",
                                          [THREADS] = "threads",
                                          [PARTIAL] = "partial",
                                          [LABEL] = "label",
                                          [HOST] = "host",
                                          [DETAILS] = "details",
                                          NULL};
    const StoredRun *stored = dataset->state;
    g_autoptr(GArray) peers = g_array_new(FALSE, FALSE, sizeof(PeerInfo));
    g_auto(Statement) select = statement_prepare_select(
        stored->store, columns,
        "FROM stored_peer WHERE run = ?1 AND rank NOT IN " ABSENT_RANKS("?2") " ORDER BY rank");
    statement_start(&select, PARAMETERS(sql_integer(stored->run), sql_integer(dataset->number)));
    while (statement_next(&select)) {
        const PeerInfo peer = {.rank = (int32_t)statement_bounded(&select, RANK, LIMIT_PEERS),
                               .threads = statement_bounded(&select, THREADS, dataset->run->threads),
                               .partial = statement_integer(&select, PARTIAL) != 0,
                               .label = catalog_keep(dataset->catalog, statement_text(&select, LABEL)),
                               .host = catalog_keep(dataset->catalog, statement_text(&select, HOST)),
                               .details = catalog_keep(dataset->catalog, statement_text(&select, DETAILS))};
        g_array_append_val(peers, peer);
    }
    const uint32_t expected = dataset->run->flags & RUN_STATISTICS_ONLY ? 0 : dataset->counter.peers;
    if (peers->len != expected)
        statement_reject(&select, "peers are missing");
    if (!statement_finish(&select, error))
        return false;
    dataset->peers = g_steal_pointer(&peers);
    return true;
}

/* The place of the column's text among the names. */
static unsigned name_in_row(Statement *row, int column, const char *const *names)
{
    for (unsigned i = 0; names[i]; i++) {
        if (g_strcmp0(names[i], statement_text(row, column)) == 0)
            return i;
    }
    statement_reject(row, "a run's clock or method is unknown");
    return 0;
}

/* The row describes the primary counter too, and is all that a run of store version 1 has of it. */
static bool load_run_row(Dataset *dataset, GError **error)
{
    StoredRun *stored = dataset->state;
    Run *run = dataset->run;
    enum {
        UUID,
        NAME,
        PROGRAM,
        FORMAT,
        BUILD_ID,
        IMPORTED,
        CLOCK,
        METHOD,
        PERIOD,
        ROUNDING,
        FLAGS,
        PEERS,
        THREADS,
        LOWEST_RANK
    };
    static const char *const columns[] = {[UUID] = "uuid",
                                          [NAME] = "name",
                                          [PROGRAM] = "program",
                                          [FORMAT] = "format",
                                          [BUILD_ID] = "build_id",
                                          [IMPORTED] = "imported",
                                          [CLOCK] = "clock",
                                          [METHOD] = "method",
                                          [PERIOD] = "sample_period",
                                          [ROUNDING] = "rounding",
                                          [FLAGS] = "flags",
                                          [PEERS] = "peers",
                                          [THREADS] = "threads",
                                          [LOWEST_RANK] =
                                              "(SELECT min(rank) FROM stored_peer WHERE run = ?1)",
                                          NULL};
    g_auto(Statement) row = statement_prepare_select(stored->store, columns, "FROM stored_run WHERE id = ?1");
    statement_start(&row, PARAMETERS(sql_integer(stored->run)));
    if (!statement_next(&row)) {
        if (!statement_finish(&row, error))
            return false;
        return fail(error, ERROR_NO_RUN, "%s has no run %" PRId64, stored->store->path, stored->run);
    }
    run->id = stored->run;
    run->uuid = g_strdup(statement_text(&row, UUID));
    run->name = g_strdup(statement_text(&row, NAME));
    run->program = g_strdup(statement_text(&row, PROGRAM));
    run->format = g_strdup(statement_text(&row, FORMAT));
    run->build_id = g_strdup(statement_text(&row, BUILD_ID));
    run->imported = statement_integer(&row, IMPORTED);
    dataset->counter.clock = name_in_row(&row, CLOCK, run_clock_names);
    dataset->counter.method = name_in_row(&row, METHOD, method_names);
    dataset->counter.sample_period = figure_or_zero(statement_figure(&row, PERIOD));
    dataset->counter.rounding = figure_or_zero(statement_figure(&row, ROUNDING));
    run->flags = statement_bounded(&row, FLAGS, UINT32_MAX);
    run->peers = statement_bounded(&row, PEERS, LIMIT_PEERS);
    dataset->counter.peers = run->peers;
    run->threads = statement_bounded(&row, THREADS, LIMIT_THREADS);
    stored->lowest_rank = statement_rank(&row, LOWEST_RANK);
    if (!run->uuid || !run->name || !run->format)
        statement_reject(&row, "a run has no name");
    return statement_finish(&row, error);
}

static Dictionary *dictionary_of_section(const Run *run, const char *section)
{
    if (g_strcmp0(section, "tag") == 0)
        return run->tags;
    if (g_strcmp0(section, "fact") == 0)
        return run->facts;
    if (g_strcmp0(section, "note") == 0)
        return run->notes;
    if (g_strcmp0(section, "source") == 0)
        return run->sources;
    return NULL;
}

static bool load_dictionaries(Store *store, Run *run, GError **error)
{
    g_auto(Statement) select =
        statement_prepare(store, "SELECT 'tag', key, value FROM stored_tag WHERE run = ?1 UNION ALL "
                                 "SELECT section, key, value FROM stored_entry WHERE run = ?1");
    statement_start(&select, PARAMETERS(sql_integer(run->id)));
    while (statement_next(&select)) {
        Dictionary *dictionary = dictionary_of_section(run, statement_text(&select, 0));
        const char *key = statement_text(&select, 1);
        const char *value = statement_text(&select, 2);
        if (dictionary && key && value)
            dictionary_set(dictionary, key, value);
    }
    return statement_finish(&select, error);
}

static void name_version1_counter(Dataset *dataset)
{
    if (!(dataset->run->flags & RUN_NOT_TIME))
        return;
    const char *unit = dictionary_get(dataset->run->facts, FACT_UNIT);
    const Counter named = counter_of_events(unit ? unit : "samples");
    dataset->counter.name = named.name;
    dataset->counter.unit = named.unit;
}

enum {
    C_NUMBER,
    C_NAME,
    C_QUANTITY,
    C_UNIT,
    C_SCALE,
    C_CLOCK,
    C_METHOD,
    C_PERIOD,
    C_SAMPLES,
    C_ROUNDING,
    C_PEERS,
    C_LOWEST_RANK
};
static const char *const counter_columns[] = {
    [C_NUMBER] = "number",
    [C_NAME] = "name",
    [C_QUANTITY] = "quantity",
    [C_UNIT] = "unit",
    [C_SCALE] = "scale",
    [C_CLOCK] = "clock",
    [C_METHOD] = "method",
    [C_PERIOD] = "sample_period",
    [C_SAMPLES] = "samples",
    [C_ROUNDING] = "rounding",
    [C_PEERS] = "peers",
    [C_LOWEST_RANK] =
        ("(SELECT min(rank) FROM stored_peer WHERE run = ?1 AND rank NOT IN " ABSENT_RANKS("number") ")"),
    NULL};

static Counter counter_in_row(Statement *row, const Run *run)
{
    Unit unit = {.quantity = statement_bounded(row, C_QUANTITY, QUANTITY_BYTES)};
    if (unit.quantity == QUANTITY_COUNT) {
        unit.counted = g_intern_string(statement_text(row, C_UNIT));
        unit.scale = figure_or_zero(statement_figure(row, C_SCALE));
    }
    return (Counter){.name = g_intern_string(statement_text(row, C_NAME)),
                     .unit = unit,
                     .clock = name_in_row(row, C_CLOCK, run_clock_names),
                     .method = name_in_row(row, C_METHOD, method_names),
                     .sample_period = figure_or_zero(statement_figure(row, C_PERIOD)),
                     .samples = figure_or_zero(statement_figure(row, C_SAMPLES)),
                     .rounding = figure_or_zero(statement_figure(row, C_ROUNDING)),
                     .peers = statement_bounded(row, C_PEERS, run->peers)};
}

static bool load_counters(Dataset *primary, GError **error)
{
    const StoredRun *stored = primary->state;
    g_auto(Statement) select = statement_prepare_select(stored->store, counter_columns,
                                                        "FROM stored_counter WHERE run = ?1 ORDER BY number");
    statement_start(&select, PARAMETERS(sql_integer(stored->run)));
    for (guint number = 0; statement_next(&select); number++) {
        const Counter counter = counter_in_row(&select, primary->run);
        if (!counter.name || statement_bounded(&select, C_NUMBER, LIMIT_COUNTERS) != number) {
            statement_reject(&select, "a counter is missing");
        } else if (number == 0) {
            primary->counter = counter;
        } else {
            const StoredRun state = {.store = stored->store,
                                     .run = stored->run,
                                     .lowest_rank = statement_rank(&select, C_LOWEST_RANK)};
            dataset_add_counter(primary, counter, g_memdup2(&state, sizeof state));
        }
    }
    return statement_finish(&select, error);
}

static void stored_run_destroy(void *state)
{
    StoredRun *stored = state;
    statement_clear(&stored->select_detail);
    g_free(stored);
}

Dataset *store_load_run(Store *store, int64_t id, GError **error)
{
    static const DatasetSource source = {.load_kind = load_kind,
                                         .load_peers = load_peers,
                                         .load_excerpt = load_excerpt,
                                         .read_packed = load_packed,
                                         .destroy = stored_run_destroy};
    StoredRun *stored = g_new(StoredRun, 1);
    *stored = (StoredRun){.store = store, .run = id};
    g_autoptr(Dataset) dataset = dataset_create(run_create(), &source, stored);
    if (!load_run_row(dataset, error))
        return NULL;
    if (!load_dictionaries(store, dataset->run, error))
        return NULL;
    name_version1_counter(dataset);
    if (!load_counters(dataset, error))
        return NULL;
    if (!load_totals(dataset, error))
        return NULL;
    return g_steal_pointer(&dataset);
}
