/* Writing a run into the store: what is known of it as a whole, its peers and its names. */
#include "lib/model/pack.h"
#include "lib/model/peer_rows.h"
#include "lib/model/runtime.h"
#include "lib/store/inserter.h"
#include "lib/store/save_figures.h"
#include "lib/store/writeback.h"
#include "lib/util/parallel.h"

/* A new run is `latest` even if the machine that added the last one had a clock that runs ahead. */
static bool date_run(Store *store, Run *run, GError **error)
{
    int64_t newest = 0;
    if (!store_query_integer(store, "SELECT max(imported) FROM stored_run", NO_PARAMETERS, &newest, error))
        return false;
    run->imported = MAX(newest, g_get_real_time() / G_USEC_PER_SEC);
    return true;
}

static bool save_run_row(Store *store, Run *run, const Counter *primary, GError **error)
{
    if (!run->uuid)
        run->uuid = g_uuid_string_random();
    if (!run->imported && !date_run(store, run, error))
        return false;
    const SqlField row[] = {
        {"id", sql_null_if_zero(run->id)},
        {"uuid", sql_text(run->uuid)},
        {"name", sql_text(run->name)},
        {"program", sql_text(run->program)},
        {"format", sql_text(run->format)},
        {"build_id", sql_text(run->build_id)},
        {"imported", sql_integer(run->imported)},
        {"clock", sql_text(run_clock_names[primary->clock])},
        {"method", sql_text(method_names[primary->method])},
        {"sample_period", sql_integer(primary->sample_period)},
        {"rounding", sql_integer(primary->rounding)},
        {"flags", sql_integer(run->flags)},
        {"peers", sql_integer(run->peers)},
        {"threads", sql_integer(run->threads)},
        {"per_second", sql_integer(unit_data_scale(primary->unit))},
    };
    if (!store_insert(store, "stored_run", row, G_N_ELEMENTS(row), error))
        return false;
    run->id = sqlite3_last_insert_rowid(store->db);
    return true;
}

static void insert_entries(Inserter *inserter, const Run *run, const char *section, Dictionary *entries)
{
    DICTIONARY_EACH (node, entries) {
        const SqlField row[] = {
            {"run", sql_integer(run->id)},
            {"section", sql_text(section)},
            {"key", sql_text(g_tree_node_key(node))},
            {"value", sql_text(g_tree_node_value(node))},
        };
        inserter_add(inserter, row, G_N_ELEMENTS(row));
    }
}

static bool save_dictionaries(Store *store, const Run *run, GError **error)
{
    DICTIONARY_EACH (node, run->tags) {
        if (!store_set_tag(store, run->id, g_tree_node_key(node), g_tree_node_value(node), error))
            return false;
    }
    g_auto(Inserter) inserter = inserter_start(store, "stored_entry");
    insert_entries(&inserter, run, "fact", run->facts);
    insert_entries(&inserter, run, "note", run->notes);
    insert_entries(&inserter, run, "source", run->sources);
    return inserter_flush(&inserter, error);
}

static bool save_peers(Store *store, Dataset *dataset, GError **error)
{
    const GArray *peers = dataset_peers(dataset, error);
    if (!peers)
        return false;
    g_auto(Inserter) inserter = inserter_start(store, "stored_peer");
    for (guint i = 0; i < peers->len; i++) {
        const PeerInfo *peer = &g_array_index(peers, PeerInfo, i);
        const SqlField row[] = {
            {"run", sql_integer(dataset->run->id)},  {"rank", sql_integer(peer->rank)},
            {"threads", sql_integer(peer->threads)}, {"partial", sql_integer(peer->partial)},
            {"label", sql_text(peer->label)},        {"host", sql_text(peer->host)},
            {"details", sql_text(peer->details)},
        };
        inserter_add(&inserter, row, G_N_ELEMENTS(row));
    }
    return inserter_flush(&inserter, error);
}

static bool save_counter_row(Store *store, const Dataset *dataset, GError **error)
{
    const Counter *counter = &dataset->counter;
    const SqlField row[] = {
        {"run", sql_integer(dataset->run->id)},
        {"number", sql_integer(dataset->number)},
        {"name", sql_text(counter->name)},
        {"quantity", sql_integer(counter->unit.quantity)},
        {"unit", sql_text(unit_name(counter->unit))},
        {"scale", sql_integer(unit_data_scale(counter->unit))},
        {"clock", sql_text(run_clock_names[counter->clock])},
        {"method", sql_text(method_names[counter->method])},
        {"sample_period", sql_integer(counter->sample_period)},
        {"samples", sql_integer(counter->samples)},
        {"rounding", sql_integer(counter->rounding)},
        {"peers", sql_integer(counter->peers)},
    };
    return store_insert(store, "stored_counter", row, G_N_ELEMENTS(row), error);
}

static bool save_absent_peers(Store *store, Dataset *dataset, GError **error)
{
    if (dataset->counter.peers == dataset->run->peers)
        return true;
    const GArray *all = dataset_peers(dataset_primary(dataset), error);
    if (!all)
        return false;
    const GArray *present = dataset_peers(dataset, error);
    if (!present)
        return false;
    g_auto(Inserter) inserter = inserter_start(store, "stored_counter_absence");
    for (guint i = 0; i < all->len; i++) {
        const int32_t rank = g_array_index(all, PeerInfo, i).rank;
        if (peers_have_rank(present, rank))
            continue;
        const SqlField row[] = {
            {"run", sql_integer(dataset->run->id)},
            {"counter", sql_integer(dataset->number)},
            {"rank", sql_integer(rank)},
        };
        inserter_add(&inserter, row, G_N_ELEMENTS(row));
    }
    return inserter_flush(&inserter, error);
}

static bool save_routines(Store *store, const Dataset *dataset, GError **error)
{
    Catalog *catalog = dataset->catalog;
    g_auto(Inserter) inserter = inserter_start(store, "stored_routine");
    for (Id id = 1; id <= catalog_last_routine(catalog); id++) {
        const Routine *routine = catalog_routine(catalog, id);
        const Id file = catalog_add_text(catalog, routine->file);
        const SqlField row[] = {
            {"run", sql_integer(dataset->run->id)},
            {"id", sql_integer(id)},
            {"symbol", sql_text(routine->symbol)},
            {"name", sql_text(routine->name == routine->symbol ? NULL : routine->name)},
            {"scope", sql_text(routine->scope)},
            {"type", sql_integer(routine->type)},
            {"file", sql_null_if_zero(file)},
            {"line", sql_null_if_zero(routine->line)},
            {"end_line", sql_null_if_zero(routine->end_line)},
            {"flags", sql_integer(routine->flags)},
        };
        inserter_add(&inserter, row, G_N_ELEMENTS(row));
    }
    return inserter_flush(&inserter, error);
}

static bool save_texts(Store *store, const Dataset *dataset, GError **error)
{
    g_auto(Inserter) inserter = inserter_start(store, "stored_text");
    for (Id id = 1; id <= catalog_last_text(dataset->catalog); id++) {
        const SqlField row[] = {
            {"run", sql_integer(dataset->run->id)},
            {"id", sql_integer(id)},
            {"text", sql_text(catalog_text(dataset->catalog, id))},
        };
        inserter_add(&inserter, row, G_N_ELEMENTS(row));
    }
    return inserter_flush(&inserter, error);
}

static bool save_names_and_notes(Store *store, const Dataset *dataset, GError **error)
{
    if (!save_dictionaries(store, dataset->run, error))
        return false;
    /* This adds the routines' files to the texts, so it comes first. */
    if (!save_routines(store, dataset, error))
        return false;
    return save_texts(store, dataset, error);
}

/* The primary counter holds the items of a kind even if only other counters have figures for them. */
static bool must_save_kind(const Dataset *dataset, Kind kind)
{
    if (dataset->number > 0)
        return dataset_has(dataset, kind);
    for (guint number = 0; number < dataset_counter_count(dataset); number++) {
        if (dataset_has(dataset_at(dataset, number), kind))
            return true;
    }
    return false;
}

static bool stores_details(const Run *run)
{
    return !(run->flags & RUN_SUMMARY_ONLY) && !run_is_one_thread(run);
}

static bool save_counter(Store *store, Dataset *dataset, GError **error)
{
    if (!save_counter_row(store, dataset, error))
        return false;
    if (!save_absent_peers(store, dataset, error))
        return false;
    for (Kind kind = 0; kind < KIND_COUNT; kind++) {
        if (!must_save_kind(dataset, kind))
            continue;
        if (!save_summary(store, dataset, kind, error))
            return false;
        if (stores_details(dataset->run) && !save_details(store, dataset, kind, error))
            return false;
    }
    return true;
}

/* Each of these two jobs goes through all routines, so they go side by side. */
typedef struct {
    Store *store;
    const Dataset *primary;
    GError **error;
    bool saved;
    bool has_runtime_to_fold;
} RoutineWork;

static void save_names(void *context)
{
    RoutineWork *work = context;
    work->saved = save_names_and_notes(work->store, work->primary, work->error);
}

static void look_for_runtimes(void *context)
{
    RoutineWork *work = context;
    work->has_runtime_to_fold = catalog_has_runtime_to_fold(work->primary->catalog);
}

static bool save_names_and_folding(Store *store, const Dataset *primary, GError **error)
{
    RoutineWork work = {.store = store, .primary = primary, .error = error};
    parallel_pair(save_names, look_for_runtimes, &work);
    if (!work.saved)
        return false;
    if (work.has_runtime_to_fold)
        return true;
    Run *run = primary->run;
    run->flags |= RUN_NOTHING_TO_FOLD;
    return store_execute(store, "UPDATE stored_run SET flags = ? WHERE id = ?",
                         PARAMETERS(sql_integer(run->flags), sql_integer(run->id)), error);
}

static bool save_counters(Store *store, void *primary, GError **error)
{
    for (guint number = 0; number < dataset_counter_count(primary); number++) {
        if (!save_counter(store, dataset_at(primary, number), error))
            return false;
    }
    return true;
}

bool store_add_run(Store *store, Dataset *dataset, GError **error)
{
    Dataset *primary = dataset_primary(dataset);
    /* A run from another store has its names only once it is loaded. */
    if (!dataset_load_all(primary, error))
        return false;
    primary->run->flags &= ~(uint32_t)RUN_NOTHING_TO_FOLD;
    if (!save_run_row(store, primary->run, &primary->counter, error))
        return false;
    if (!save_peers(store, primary, error))
        return false;
    if (!save_names_and_folding(store, primary, error))
        return false;
    return store_write_through(store, save_counters, primary, error);
}

/* ---- Changing a stored run's lines ---- */

static bool delete_names_and_notes(Store *store, const Run *run, GError **error)
{
    static const char *const tables[] = {"stored_entry", "stored_routine", "stored_text"};
    for (size_t i = 0; i < G_N_ELEMENTS(tables); i++) {
        g_autofree char *sql = g_strdup_printf("DELETE FROM %s WHERE run = ?", tables[i]);
        if (!store_execute(store, sql, PARAMETERS(sql_integer(run->id)), error))
            return false;
    }
    return true;
}

static bool delete_kind_from(Store *store, const char *table, const Run *run, Kind kind, GError **error)
{
    g_autofree char *sql = g_strdup_printf("DELETE FROM %s WHERE run = ? AND kind = ?", table);
    return store_execute(store, sql, PARAMETERS(sql_integer(run->id), sql_integer(kind)), error);
}

static bool replace_summary(Store *store, Dataset *dataset, Kind kind, GError **error)
{
    static const char *const tables[] = {"stored_kind", "stored_item", "stored_stretch", "stored_spread",
                                         "stored_heaviest"};
    for (size_t i = 0; i < G_N_ELEMENTS(tables); i++) {
        if (!delete_kind_from(store, tables[i], dataset->run, kind, error))
            return false;
    }
    if (!must_save_kind(dataset, kind))
        return true;
    return save_summary(store, dataset, kind, error);
}

static bool replace_count_details(Store *store, Dataset *dataset, const Rows *counts, GError **error)
{
    const GArray *peers = dataset_peers(dataset, error);
    if (!peers)
        return false;
    if (!delete_kind_from(store, "stored_detail", dataset->run, KIND_LINE_COUNT, error))
        return false;
    g_autoptr(GByteArray) packed = g_byte_array_new();
    rows_pack(counts, NULL, packed);
    const int32_t lowest_rank = g_array_index(peers, PeerInfo, 0).rank;
    return save_detail(store, dataset, KIND_LINE_COUNT, lowest_rank, packed, error);
}

bool store_update_lines(Store *store, Dataset *dataset, const Rows *counts, GError **error)
{
    /* Whatever is written back must be loaded before it is deleted. */
    if (!dataset_summary(dataset, KIND_LINE, error))
        return false;
    if (!dataset_summary(dataset, KIND_LINE_COUNT, error))
        return false;

    if (!delete_names_and_notes(store, dataset->run, error))
        return false;
    if (!save_names_and_notes(store, dataset, error))
        return false;
    if (!replace_summary(store, dataset, KIND_LINE, error))
        return false;
    if (!replace_summary(store, dataset, KIND_LINE_COUNT, error))
        return false;
    if (!counts || !stores_details(dataset->run))
        return true;
    return replace_count_details(store, dataset, counts, error);
}
