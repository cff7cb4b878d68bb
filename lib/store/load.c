/* Reading a run back. A store may be damaged, so every id is checked before it indexes anything. */
#include "lib/store/statement.h"
#include "lib/store/stretch.h"
#include "lib/util/limits.h"

#include <inttypes.h>

#define ROUTINE_COLUMNS "id, symbol, name, scope, type, file, line, end_line, flags"
#define ITEM_COLUMNS \
    "id, routine, parent, file, label, line, number, flags, text, peers, first_absent, f0, f1, f2, f3, f4"
#define SPREAD_COLUMNS "item, metric, squares_high, squares_low, min, min_peer, max, max_peer"

typedef struct {
    Store *store;
    int64_t run;
    int32_t lowest_rank;
    Id last_item[KIND_COUNT];
    bool has_texts;
    bool has_routines;
    Statement detail;
} StoredRun;

static bool load_texts(Dataset *dataset, GError **error)
{
    StoredRun *stored = dataset->state;
    if (stored->has_texts)
        return true;
    g_auto(Statement) select =
        statement_prepare(stored->store, "SELECT id, text FROM stored_text WHERE run = ? ORDER BY id");
    for (statement_start(&select, "i", stored->run); statement_next(&select);) {
        if (catalog_add_text(dataset->catalog, statement_text(&select, 1)) != statement_integer(&select, 0))
            statement_reject(&select, "a name is missing");
    }
    stored->has_texts = !select.failure;
    return statement_finish(&select, error);
}

/* The strings last until the statement moves on. */
static Routine routine_in_row(Statement *row, const Catalog *texts)
{
    const Routine routine = {.symbol = statement_text(row, 1) ? statement_text(row, 1) : "",
                             .name = statement_text(row, 2),
                             .scope = statement_text(row, 3),
                             .type = statement_bounded(row, 4, EVENT_TYPE_COUNT - 1),
                             .file = catalog_text(texts, statement_bounded(row, 5, catalog_last_text(texts))),
                             .line = statement_bounded(row, 6, UINT32_MAX),
                             .end_line = statement_bounded(row, 7, UINT32_MAX),
                             .flags = statement_bounded(row, 8, UINT32_MAX)};
    return routine;
}

static bool load_routines(Dataset *dataset, GError **error)
{
    StoredRun *stored = dataset->state;
    if (stored->has_routines)
        return true;
    g_auto(Statement) select = statement_prepare(
        stored->store, "SELECT " ROUTINE_COLUMNS " FROM stored_routine WHERE run = ? ORDER BY id");
    for (statement_start(&select, "i", stored->run); statement_next(&select);) {
        const Routine routine = routine_in_row(&select, dataset->catalog);
        if (catalog_append_routine(dataset->catalog, &routine) != statement_integer(&select, 0))
            statement_reject(&select, "a routine is missing");
    }
    stored->has_routines = !select.failure;
    return statement_finish(&select, error);
}

static ItemKey key_in_row(Statement *row, Kind kind, Id last_text, Id last_routine)
{
    const Referent parent = kind_info(kind)->parent;
    const Id last_parent = parent == REFERS_TO_ROUTINE ? last_routine
                           : parent == REFERS_TO_TEXT  ? last_text
                           : parent == REFERS_TO_PATH  ? (Id)statement_integer(row, 0) - 1
                                                       : NO_ID;
    const ItemKey key = {.routine = statement_bounded(row, 1, last_routine),
                         .parent = statement_bounded(row, 2, last_parent),
                         .file = statement_bounded(row, 3, last_text),
                         .label = statement_bounded(row, 4, last_text),
                         .line = statement_bounded(row, 5, UINT32_MAX),
                         .number = statement_integer(row, 6)};
    if ((kind_info(kind)->needs_routine && !key.routine) || (parent == REFERS_TO_ROUTINE && !key.parent) ||
        (kind == KIND_PROCESS && !key.label))
        statement_reject(row, "a row has no name");
    return key;
}

static void restore_item(Statement *row, Catalog *catalog, Item *item, Summary *summary)
{
    item->flags = statement_bounded(row, 7, UINT32_MAX);
    item->text = catalog_keep(catalog, statement_text(row, 8));
    Tally tally = {.peers = statement_bounded(row, 9, summary_peers(summary)), .first_absent = NO_RANK};
    if (tally.peers < summary_peers(summary))
        tally.first_absent = (int32_t)statement_bounded(row, 10, LIMIT_PEERS);
    for (Slot slot = 0; slot < MAX_SLOTS; slot++) {
        tally.sums[slot] = kind_info(summary_kind(summary))->slot_names[slot]
                               ? statement_figure(row, 11 + (int)slot)
                               : FIGURE_UNKNOWN;
    }
    if (tally.peers)
        summary_restore_tally(summary, item->id, &tally);
}

static void restore_spread(Statement *row, Id item, Summary *summary)
{
    const Spread spread = {.squares = (WideFigure)figure_or_zero(statement_figure(row, 2)) << 63 |
                                      (WideFigure)figure_or_zero(statement_figure(row, 3)),
                           .min = figure_or_zero(statement_figure(row, 4)),
                           .min_peer = (int32_t)statement_bounded(row, 5, LIMIT_PEERS),
                           .max = figure_or_zero(statement_figure(row, 6)),
                           .max_peer = (int32_t)statement_bounded(row, 7, LIMIT_PEERS)};
    summary_restore_spread(summary, item, statement_bounded(row, 1, MAX_SLOTS - 1), &spread);
}

static Summary *empty_summary(const Dataset *dataset, Kind kind)
{
    Summary *summary = summary_create(kind);
    summary_restore_peers(summary, dataset->run->peers, ((const StoredRun *)dataset->state)->lowest_rank);
    return summary;
}

static bool load_items(Dataset *dataset, Kind kind, Summary *summary, GError **error)
{
    const StoredRun *stored = dataset->state;
    Catalog *catalog = dataset->catalog;
    g_auto(Statement) select = statement_prepare(
        stored->store, "SELECT " ITEM_COLUMNS " FROM stored_item WHERE run = ? AND kind = ? ORDER BY id");
    g_auto(Statement) stretches = select_stretches(stored->store);
    for (statement_start(&select, "id", stored->run, kind); statement_next(&select);) {
        if (statement_integer(&select, 0) > catalog_last_item(catalog, kind) + 1)
            load_next_stretches(&stretches, stored->run, catalog, summary);
        const Id id = catalog_last_item(catalog, kind) + 1;
        if (statement_integer(&select, 0) != id)
            break;
        catalog_resize_items(catalog, kind, id);
        Item *item = catalog_item(catalog, kind, id);
        item->key = key_in_row(&select, kind, catalog_last_text(catalog), catalog_last_routine(catalog));
        restore_item(&select, catalog, item, summary);
    }
    load_next_stretches(&stretches, stored->run, catalog, summary);
    if (catalog_last_item(catalog, kind) != stored->last_item[kind])
        statement_reject(&select, "rows are missing");
    return statement_finish(&stretches, error) && statement_finish(&select, error);
}

static bool load_spreads(const StoredRun *stored, Kind kind, Summary *summary, GError **error)
{
    g_auto(Statement) select = statement_prepare(
        stored->store, "SELECT " SPREAD_COLUMNS " FROM stored_spread WHERE run = ? AND kind = ?");
    for (statement_start(&select, "id", stored->run, kind); statement_next(&select);)
        restore_spread(&select, statement_bounded(&select, 0, stored->last_item[kind]), summary);
    return statement_finish(&select, error);
}

static bool check_total(const Dataset *dataset, Kind kind, const Summary *summary, GError **error)
{
    KindTotal total;
    if (summary_total(summary, &total, NULL) && total.items == dataset->totals[kind].items &&
        memcmp(total.sums, dataset->totals[kind].sums, sizeof total.sums) == 0)
        return true;
    return fail(error, ERROR_STORE,
                "%s: the store is damaged (the %s do not add up); restore a copy, or import the run again",
                store_path(((const StoredRun *)dataset->state)->store), kind_info(kind)->name);
}

static bool load_kind(Dataset *dataset, Kind kind, GError **error)
{
    g_autoptr(Summary) summary = empty_summary(dataset, kind);
    if (!load_texts(dataset, error) || (kind != KIND_PROCESS && !load_routines(dataset, error)))
        return false;
    if (dataset_has(dataset, kind) &&
        (!load_items(dataset, kind, summary, error) || !load_spreads(dataset->state, kind, summary, error) ||
         !check_total(dataset, kind, summary, error)))
        return false;
    dataset->summaries[kind] = g_steal_pointer(&summary);
    return true;
}

/* Gives the key the excerpt's own ids. */
static ItemKey excerpt_key(const Dataset *dataset, ItemKey key, Statement *routines, Catalog *catalog)
{
    key.file = catalog_add_text(catalog, catalog_text(dataset->catalog, key.file));
    key.label = catalog_add_text(catalog, catalog_text(dataset->catalog, key.label));
    if (!key.routine)
        return key;
    statement_start(routines, "iz", ((const StoredRun *)dataset->state)->run, key.routine);
    key.routine = NO_ID;
    if (statement_next(routines)) {
        const Routine routine = routine_in_row(routines, dataset->catalog);
        key.routine = catalog_add_routine(catalog, &routine);
    } else {
        statement_reject(routines, "a routine is missing");
    }
    return key;
}

static bool load_excerpt(Dataset *dataset, Kind kind, Slot slot, Excerpt *excerpt, GError **error)
{
    const StoredRun *stored = dataset->state;
    if (!load_texts(dataset, error))
        return false;
    g_auto(Statement) items = statement_prepare(
        stored->store, "SELECT " ITEM_COLUMNS " FROM stored_item WHERE run = ?1 AND kind = ?2 AND id IN "
                       "(SELECT item FROM stored_heaviest WHERE run = ?1 AND kind = ?2 AND metric = ?3)");
    g_auto(Statement) routines = statement_prepare(
        stored->store, "SELECT " ROUTINE_COLUMNS " FROM stored_routine WHERE run = ? AND id = ?");
    g_auto(Statement) spreads =
        statement_prepare(stored->store, "SELECT " SPREAD_COLUMNS
                                         " FROM stored_spread WHERE run = ? AND kind = ? AND item = ?");
    *excerpt = (Excerpt){catalog_create(), empty_summary(dataset, kind)};
    for (statement_start(&items, "idd", stored->run, kind, slot); statement_next(&items);) {
        const ItemKey stored_key = key_in_row(&items, kind, catalog_last_text(dataset->catalog), UINT32_MAX);
        const Id id = catalog_add_item(excerpt->catalog, kind,
                                       excerpt_key(dataset, stored_key, &routines, excerpt->catalog));
        restore_item(&items, excerpt->catalog, catalog_item(excerpt->catalog, kind, id), excerpt->summary);
        for (statement_start(&spreads, "idi", stored->run, kind, statement_integer(&items, 0));
             statement_next(&spreads);)
            restore_spread(&spreads, id, excerpt->summary);
    }
    const bool loaded = statement_finish(&items, error) && statement_finish(&routines, error) &&
                        statement_finish(&spreads, error);
    if (!loaded || catalog_last_item(excerpt->catalog, kind) != EXCERPT_ITEMS)
        excerpt_clear(excerpt);
    return loaded;
}

static bool load_peers(Dataset *dataset, GError **error)
{
    const StoredRun *stored = dataset->state;
    g_autoptr(GArray) peers = g_array_new(FALSE, FALSE, sizeof(PeerInfo));
    g_auto(Statement) select = statement_prepare(
        stored->store,
        "SELECT rank, threads, partial, label, host, details FROM stored_peer WHERE run = ? ORDER BY rank");
    for (statement_start(&select, "i", stored->run); statement_next(&select);) {
        const PeerInfo peer = {(int32_t)statement_bounded(&select, 0, LIMIT_PEERS),
                               statement_bounded(&select, 1, dataset->run->threads),
                               statement_integer(&select, 2) != 0,
                               catalog_keep(dataset->catalog, statement_text(&select, 3)),
                               catalog_keep(dataset->catalog, statement_text(&select, 4)),
                               catalog_keep(dataset->catalog, statement_text(&select, 5))};
        g_array_append_val(peers, peer);
    }
    if (peers->len != dataset->run->peers)
        statement_reject(&select, "peers are missing");
    if (!statement_finish(&select, error))
        return false;
    dataset->peers = g_steal_pointer(&peers);
    return true;
}

static bool read_packed(Dataset *dataset, int32_t rank, Kind kind, GByteArray *packed, GError **error)
{
    StoredRun *stored = dataset->state;
    Statement *select = &stored->detail;
    if (!select->store) {
        *select = statement_prepare(
            stored->store, "SELECT packed FROM stored_detail WHERE run = ? AND kind = ? AND rank = ?");
    }
    g_byte_array_set_size(packed, 0);
    statement_start(select, "idd", stored->run, kind, rank);
    if (statement_next(select)) {
        const guint8 *bytes = sqlite3_column_blob(select->handle, 0);
        if (bytes) {
            g_byte_array_append(packed, bytes, (guint)sqlite3_column_bytes(select->handle, 0));
        } else {
            statement_reject(select, "a peer's figures are empty");
        }
    }
    sqlite3_reset(select->handle); /* an unfinished statement would keep its lock past store_close */
    return statement_finish(select, error);
}

static void stored_run_destroy(void *state)
{
    statement_clear(&((StoredRun *)state)->detail);
    g_free(state);
}

static unsigned name_in_row(Statement *row, int column, const char *const *names)
{
    for (unsigned i = 0; names[i]; i++) {
        if (g_strcmp0(names[i], statement_text(row, column)) == 0)
            return i;
    }
    statement_reject(row, "a run's clock or method is unknown");
    return 0;
}

static bool load_run_row(StoredRun *stored, Run *run, GError **error)
{
    g_auto(Statement) row = statement_prepare(
        stored->store,
        "SELECT uuid, name, program, format, build_id, imported, clock, method, sample_period, rounding, "
        "flags, peers, threads, (SELECT min(rank) FROM stored_peer WHERE run = ?1) FROM stored_run WHERE id "
        "= ?1");
    statement_start(&row, "i", stored->run);
    if (!statement_next(&row)) {
        return statement_finish(&row, error) &&
               fail(error, ERROR_NO_RUN, "%s has no run %" PRId64, stored->store->path, stored->run);
    }
    run->id = stored->run;
    run->uuid = g_strdup(statement_text(&row, 0));
    run->name = g_strdup(statement_text(&row, 1));
    run->program = g_strdup(statement_text(&row, 2));
    run->format = g_strdup(statement_text(&row, 3));
    run->build_id = g_strdup(statement_text(&row, 4));
    run->imported = statement_integer(&row, 5);
    run->clock = name_in_row(&row, 6, run_clock_names);
    run->method = name_in_row(&row, 7, method_names);
    run->sample_period = figure_or_zero(statement_figure(&row, 8));
    run->rounding = figure_or_zero(statement_figure(&row, 9));
    run->flags = statement_bounded(&row, 10, UINT32_MAX);
    run->peers = statement_bounded(&row, 11, LIMIT_PEERS);
    run->threads = statement_bounded(&row, 12, LIMIT_THREADS);
    stored->lowest_rank = (int32_t)statement_bounded(&row, 13, LIMIT_PEERS);
    if (!run->uuid || !run->name || !run->format)
        statement_reject(&row, "a run has no name");
    return statement_finish(&row, error);
}

static bool load_dictionaries(const StoredRun *stored, Run *run, GError **error)
{
    g_auto(Statement) select =
        statement_prepare(stored->store, "SELECT 'tag', key, value FROM stored_tag WHERE run = ?1 UNION ALL "
                                         "SELECT section, key, value FROM stored_entry WHERE run = ?1");
    for (statement_start(&select, "i", stored->run); statement_next(&select);) {
        static const char *const sections[] = {"tag", "fact", "note", "source"};
        Dictionary *const dictionaries[] = {run->tags, run->facts, run->notes, run->sources};
        for (size_t i = 0; i < G_N_ELEMENTS(sections); i++) {
            if (g_strcmp0(sections[i], statement_text(&select, 0)) == 0 && statement_text(&select, 1) &&
                statement_text(&select, 2))
                dictionary_set(dictionaries[i], statement_text(&select, 1), statement_text(&select, 2));
        }
    }
    return statement_finish(&select, error);
}

static bool load_totals(Dataset *dataset, GError **error)
{
    StoredRun *stored = dataset->state;
    g_auto(Statement) select = statement_prepare(
        stored->store, "SELECT kind, items, last_item, f0, f1, f2, f3, f4 FROM stored_kind WHERE run = ?");
    for (statement_start(&select, "i", stored->run); statement_next(&select);) {
        const Kind kind = statement_bounded(&select, 0, KIND_COUNT - 1);
        dataset->totals[kind].items = statement_bounded(&select, 1, UINT32_MAX);
        stored->last_item[kind] = statement_bounded(&select, 2, UINT32_MAX);
        for (Slot slot = 0; slot < MAX_SLOTS; slot++)
            dataset->totals[kind].sums[slot] = statement_figure(&select, 3 + (int)slot);
    }
    return statement_finish(&select, error);
}

Dataset *store_load_run(Store *store, int64_t id, GError **error)
{
    static const DatasetSource source = {load_kind, load_peers, load_excerpt, read_packed,
                                         stored_run_destroy};
    StoredRun *stored = g_new(StoredRun, 1);
    *stored = (StoredRun){.store = store, .run = id};
    g_autoptr(Dataset) dataset = dataset_create(run_create(), &source, stored);
    if (!load_run_row(stored, dataset->run, error) || !load_dictionaries(stored, dataset->run, error) ||
        !load_totals(dataset, error))
        return NULL;
    return g_steal_pointer(&dataset);
}
