/* Writing a dataset into the store. */
#include "lib/store/statement.h"

#include "lib/model/pack.h"
#include "lib/store/stretch.h"

typedef struct {
    Store *store;
    Dataset *dataset;
    int64_t run;
} Saving;

static bool save_run_row(Store *store, Run *run, GError **error)
{
    if (!run->uuid)
        run->uuid = g_uuid_string_random();
    if (!run->imported) {
        /* A new run is `latest` even if the machine that added the last one had a clock that runs ahead. */
        if (!store_query_integer(store, &run->imported, error, "SELECT max(imported) FROM stored_run", ""))
            return false;
        run->imported = MAX(run->imported, g_get_real_time() / G_USEC_PER_SEC);
    }
    if (!store_execute(
            store, error,
            "INSERT INTO stored_run VALUES (nullif(?, 0), ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
            "isssssissiidddi", run->id, run->uuid, run->name, run->program, run->format, run->build_id,
            run->imported, run_clock_names[run->clock], method_names[run->method], run->sample_period,
            run->rounding, run->flags, run->peers, run->threads, run->flags & RUN_NOT_TIME ? 1 : SECOND))
        return false;
    run->id = sqlite3_last_insert_rowid(store->db);
    return true;
}

static bool save_entries(const Saving *saving, const char *section, Dictionary *entries, GError **error)
{
    g_auto(Statement) insert =
        statement_prepare(saving->store, "INSERT INTO stored_entry VALUES (?, ?, ?, ?)");
    DICTIONARY_EACH (node, entries)
        statement_run(&insert, "isss", saving->run, section, g_tree_node_key(node), g_tree_node_value(node));
    return statement_finish(&insert, error);
}

static bool save_dictionaries(const Saving *saving, GError **error)
{
    const Run *run = saving->dataset->run;
    DICTIONARY_EACH (node, run->tags)
        if (!store_set_tag(saving->store, run->id, g_tree_node_key(node), g_tree_node_value(node), error))
            return false;
    return save_entries(saving, "fact", run->facts, error) &&
           save_entries(saving, "note", run->notes, error) &&
           save_entries(saving, "source", run->sources, error);
}

static bool save_peers(const Saving *saving, const GArray *peers, GError **error)
{
    g_auto(Statement) insert =
        statement_prepare(saving->store, "INSERT INTO stored_peer VALUES (?, ?, ?, ?, ?, ?, ?)");
    for (guint i = 0; i < peers->len; i++) {
        const PeerInfo *peer = &g_array_index(peers, PeerInfo, i);
        statement_run(&insert, "idddsss", saving->run, peer->rank, peer->threads, peer->partial, peer->label,
                      peer->host, peer->details);
    }
    return statement_finish(&insert, error);
}

/* Adds the routines' files to the texts, so it comes before save_texts. */
static bool save_routines(const Saving *saving, GError **error)
{
    Catalog *catalog = saving->dataset->catalog;
    g_auto(Inserter) rows =
        inserter_start(saving->store, "stored_routine", "izsssdzzzd", catalog_last_routine(catalog));
    for (Id id = 1; id <= catalog_last_routine(catalog); id++) {
        const Routine *routine = catalog_routine(catalog, id);
        inserter_add(&rows, saving->run, id, routine->symbol,
                     routine->name == routine->symbol ? NULL : routine->name, routine->scope, routine->type,
                     catalog_add_text(catalog, routine->file), routine->line, routine->end_line,
                     routine->flags);
    }
    return statement_finish(&rows.statement, error);
}

static bool save_texts(const Saving *saving, GError **error)
{
    const Catalog *catalog = saving->dataset->catalog;
    g_auto(Statement) insert = statement_prepare(saving->store, "INSERT INTO stored_text VALUES (?, ?, ?)");
    for (Id id = 1; id <= catalog_last_text(catalog); id++)
        statement_run(&insert, "izs", saving->run, id, catalog_text(catalog, id));
    return statement_finish(&insert, error);
}

static bool save_items(const Saving *saving, Kind kind, GError **error)
{
    static const Tally on_no_peer = {
        {FIGURE_UNKNOWN, FIGURE_UNKNOWN, FIGURE_UNKNOWN, FIGURE_UNKNOWN, FIGURE_UNKNOWN}, 0, NO_RANK, 0};
    const Catalog *catalog = saving->dataset->catalog;
    const Id last = catalog_last_item(catalog, kind);
    g_autofree bool *stretched = save_stretches(saving->store, saving->dataset, kind, error);
    if (!stretched)
        return false;
    size_t count = 0;
    for (Id id = 1; id <= last; id++)
        count += !stretched[id];
    g_auto(Inserter) rows = inserter_start(saving->store, "stored_item", "idzzzzzznzsdffffff", count);
    for (Id id = 1; id <= last; id++) {
        if (stretched[id])
            continue;
        const Item *item = catalog_item(catalog, kind, id);
        const Tally *tally = summary_tally(saving->dataset->summaries[kind], id);
        tally = tally ? tally : &on_no_peer;
        const Figure *sums = tally->sums;
        inserter_add(&rows, saving->run, kind, id, item->key.routine, item->key.parent, item->key.file,
                     item->key.label, item->key.line, item->key.number, item->flags, item->text, tally->peers,
                     (Figure)tally->first_absent, sums[0], sums[1], sums[2], sums[3], sums[4]);
    }
    return statement_finish(&rows.statement, error);
}

static bool has_spread(const Summary *summary, Id item, Slot slot)
{
    const Tally *tally = summary_tally(summary, item);
    return tally && tally->sums[slot] > 0;
}

static bool save_spreads(const Saving *saving, Kind kind, GError **error)
{
    const Summary *summary = saving->dataset->summaries[kind];
    const Id last = summary_peers(summary) > 1 ? summary_last_item(summary) : NO_ID;
    const Slot slots = kind_slots(kind);
    size_t count = 0;
    for (Id item = 1; item <= last; item++) {
        for (Slot slot = 0; slot < slots; slot++)
            count += has_spread(summary, item, slot);
    }
    g_auto(Inserter) rows = inserter_start(saving->store, "stored_spread", "idzdiiidid", count);
    for (Id item = 1; item <= last; item++) {
        for (Slot slot = 0; slot < slots; slot++) {
            if (!has_spread(summary, item, slot))
                continue;
            const Spread spread = summary_spread(summary, item, slot);
            inserter_add(&rows, saving->run, kind, item, slot, (int64_t)(spread.squares >> 63),
                         (int64_t)(spread.squares & INT64_MAX), spread.min, spread.min_peer, spread.max,
                         spread.max_peer);
        }
    }
    return statement_finish(&rows.statement, error);
}

static bool save_heaviest(const Saving *saving, Kind kind, GError **error)
{
    Dataset *dataset = saving->dataset;
    if (dataset->totals[kind].items <= EXCERPT_ITEMS || kind_info(kind)->parent != REFERS_TO_NOTHING)
        return true;
    g_auto(Statement) insert =
        statement_prepare(saving->store, "INSERT INTO stored_heaviest VALUES (?, ?, ?, ?)");
    for (Slot slot = SLOT_SELF; slot <= SLOT_CALLS; slot++) {
        if (!dataset_knows(dataset, kind, slot))
            continue;
        g_autoptr(GArray) items =
            summary_heaviest(dataset->summaries[kind], dataset->catalog, kind, slot, EXCERPT_ITEMS);
        for (guint i = 0; i < items->len; i++)
            statement_run(&insert, "iddz", saving->run, kind, slot, g_array_index(items, Id, i));
    }
    return statement_finish(&insert, error);
}

#define INSERT_DETAIL "INSERT INTO stored_detail VALUES (?, ?, ?, ?)"

static void insert_detail(Statement *insert, int64_t run, Kind kind, int32_t rank, const GByteArray *packed)
{
    statement_start(insert, "idd", run, kind, rank);
    sqlite3_bind_blob64(insert->handle, 4, packed->data, packed->len, SQLITE_STATIC);
    statement_next(insert);
}

static bool save_details(const Saving *saving, Kind kind, const GArray *peers, GError **error)
{
    Dataset *dataset = saving->dataset;
    if (dataset->run->flags & RUN_SUMMARY_ONLY)
        return true;
    g_autoptr(GByteArray) packed = g_byte_array_new();
    g_auto(Statement) insert = statement_prepare(saving->store, INSERT_DETAIL);
    for (guint i = 0; i < peers->len && !insert.failure; i++) {
        const int32_t rank = g_array_index(peers, PeerInfo, i).rank;
        if (!dataset->source->read_packed(dataset, rank, kind, packed, error))
            return false;
        if (packed->len)
            insert_detail(&insert, saving->run, kind, rank, packed);
    }
    return statement_finish(&insert, error);
}

static bool save_kind(const Saving *saving, Kind kind, GError **error)
{
    const KindTotal *total = &saving->dataset->totals[kind];
    const Figure *sums = total->sums;
    return store_execute(saving->store, error, "INSERT INTO stored_kind VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)",
                         "idzzfffff", saving->run, kind, total->items,
                         catalog_last_item(saving->dataset->catalog, kind), sums[0], sums[1], sums[2],
                         sums[3], sums[4]) &&
           save_heaviest(saving, kind, error) && save_items(saving, kind, error) &&
           save_spreads(saving, kind, error);
}

bool store_add_run(Store *store, Dataset *dataset, GError **error)
{
    const GArray *peers = dataset_peers(dataset, error);
    if (!peers)
        return false;
    for (Kind kind = 0; kind < KIND_COUNT; kind++) {
        if (!dataset_summary(dataset, kind, error))
            return false;
    }
    if (!save_run_row(store, dataset->run, error))
        return false;

    const Saving saving = {store, dataset, dataset->run->id};
    if (!save_dictionaries(&saving, error) || !save_peers(&saving, peers, error) ||
        !save_routines(&saving, error) || !save_texts(&saving, error))
        return false;
    for (Kind kind = 0; kind < KIND_COUNT; kind++) {
        if (dataset_has(dataset, kind) &&
            (!save_kind(&saving, kind, error) || !save_details(&saving, kind, peers, error)))
            return false;
    }
    return true;
}

static bool delete_lines(const Saving *saving, GError **error)
{
    static const char *const whole[] = {"entry", "routine", "text"};
    static const char *const by_kind[] = {"kind", "item", "stretch", "spread", "heaviest"};
    g_autoptr(GString) script = g_string_new(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(whole); i++) {
        g_string_append_printf(script, "DELETE FROM stored_%s WHERE run = %" G_GINT64_FORMAT ";", whole[i],
                               saving->run);
    }
    for (size_t i = 0; i < G_N_ELEMENTS(by_kind); i++) {
        g_string_append_printf(script,
                               "DELETE FROM stored_%s WHERE run = %" G_GINT64_FORMAT " AND kind IN (%d, %d);",
                               by_kind[i], saving->run, KIND_LINE, KIND_LINE_COUNT);
    }
    return store_execute_script(saving->store, script->str, error);
}

static bool replace_count_details(const Saving *saving, int32_t rank, const Rows *counts, GError **error)
{
    if (saving->dataset->run->flags & RUN_SUMMARY_ONLY)
        return true;
    if (!store_execute(saving->store, error, "DELETE FROM stored_detail WHERE run = ? AND kind = ?", "id",
                       saving->run, KIND_LINE_COUNT))
        return false;
    g_autoptr(GByteArray) packed = g_byte_array_new();
    rows_pack(counts, NULL, packed);
    g_auto(Statement) insert = statement_prepare(saving->store, INSERT_DETAIL);
    insert_detail(&insert, saving->run, KIND_LINE_COUNT, rank, packed);
    return statement_finish(&insert, error);
}

bool store_update_lines(Store *store, Dataset *dataset, const Rows *counts, GError **error)
{
    const GArray *peers = dataset_peers(dataset, error);
    const Saving saving = {store, dataset, dataset->run->id};
    if (!peers || !dataset_summary(dataset, KIND_LINE, error) ||
        !dataset_summary(dataset, KIND_LINE_COUNT, error) || !delete_lines(&saving, error) ||
        !save_dictionaries(&saving, error) || !save_routines(&saving, error) || !save_texts(&saving, error))
        return false;
    for (Kind kind = KIND_LINE; kind <= KIND_LINE_COUNT; kind++) {
        if (dataset_has(dataset, kind) && !save_kind(&saving, kind, error))
            return false;
    }
    return !counts || replace_count_details(&saving, g_array_index(peers, PeerInfo, 0).rank, counts, error);
}
