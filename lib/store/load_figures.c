#include "lib/store/load_figures.h"

#include "lib/store/load_stretches.h"
#include "lib/util/limits.h"

/* ---- Texts and routines ---- */

static bool load_texts(Dataset *dataset, GError **error)
{
    StoredRun *stored = dataset_primary(dataset)->state;
    if (stored->has_texts)
        return true;
    g_auto(Statement) select =
        statement_prepare(stored->store, "SELECT id, text FROM stored_text WHERE run = ? ORDER BY id");
    statement_start(&select, PARAMETERS(sql_integer(stored->run)));
    while (statement_next(&select)) {
        const Id id = catalog_add_text(dataset->catalog, statement_text(&select, 1));
        if (id != statement_integer(&select, 0))
            statement_reject(&select, "a name is missing");
    }
    stored->has_texts = !select.failure;
    return statement_finish(&select, error);
}

enum { R_ID, R_SYMBOL, R_NAME, R_SCOPE, R_TYPE, R_FILE, R_LINE, R_END_LINE, R_FLAGS };
static const char *const routine_columns[] = {[R_ID] = "id",       [R_SYMBOL] = "symbol",
                                              [R_NAME] = "name",   [R_SCOPE] = "scope",
                                              [R_TYPE] = "type",   [R_FILE] = "file",
                                              [R_LINE] = "line",   [R_END_LINE] = "end_line",
                                              [R_FLAGS] = "flags", NULL};

/* The strings last until the statement moves on. */
static Routine routine_in_row(Statement *row, const Catalog *texts)
{
    const char *symbol = statement_text(row, R_SYMBOL);
    const Id file = statement_bounded(row, R_FILE, catalog_last_text(texts));
    return (Routine){.symbol = symbol ? symbol : "",
                     .name = statement_text(row, R_NAME),
                     .scope = statement_text(row, R_SCOPE),
                     .type = statement_bounded(row, R_TYPE, EVENT_TYPE_COUNT - 1),
                     .file = catalog_text(texts, file),
                     .line = statement_bounded(row, R_LINE, UINT32_MAX),
                     .end_line = statement_bounded(row, R_END_LINE, UINT32_MAX),
                     .flags = statement_bounded(row, R_FLAGS, UINT32_MAX)};
}

static bool load_routines(Dataset *dataset, GError **error)
{
    StoredRun *stored = dataset->state;
    if (stored->has_routines)
        return true;
    g_auto(Statement) select = statement_prepare_select(stored->store, routine_columns,
                                                        "FROM stored_routine WHERE run = ? ORDER BY id");
    statement_start(&select, PARAMETERS(sql_integer(stored->run)));
    while (statement_next(&select)) {
        const Routine routine = routine_in_row(&select, dataset->catalog);
        const Id id = catalog_append_routine(dataset->catalog, &routine);
        if (id != statement_integer(&select, R_ID))
            statement_reject(&select, "a routine is missing");
    }
    stored->has_routines = !select.failure;
    return statement_finish(&select, error);
}

/* ---- Rows of items and spreads ---- */

enum {
    I_ID,
    I_ROUTINE,
    I_PARENT,
    I_FILE,
    I_LABEL,
    I_LINE,
    I_NUMBER,
    I_FLAGS,
    I_TEXT,
    I_PEERS,
    I_ABSENT,
    I_SUMS
};
// clang-format off
static const char *const item_columns[] = {
    [I_ID] = "id", [I_ROUTINE] = "routine", [I_PARENT] = "parent", [I_FILE] = "file", [I_LABEL] = "label",
    [I_LINE] = "line", [I_NUMBER] = "number", [I_FLAGS] = "flags", [I_TEXT] = "text", [I_PEERS] = "peers",
    [I_ABSENT] = "first_absent", [I_SUMS] = "f0", "f1", "f2", "f3", "f4", NULL};
// clang-format on

static Id last_possible_parent(const Statement *row, Kind kind, Id last_text, Id last_routine)
{
    switch (kind_info(kind)->parent) {
    case REFERS_TO_ROUTINE:
        return last_routine;
    case REFERS_TO_TEXT:
        return last_text;
    case REFERS_TO_SAME_KIND:
        return (Id)statement_integer(row, I_ID) - 1;
    default:
        return NO_ID;
    }
}

static bool key_has_its_names(const ItemKey *key, Kind kind)
{
    if (kind_info(kind)->needs_routine && !key->routine)
        return false;
    if (kind_info(kind)->parent == REFERS_TO_ROUTINE && !key->parent)
        return false;
    return kind != KIND_PROCESS || key->label;
}

static ItemKey key_in_row(Statement *row, Kind kind, Id last_text, Id last_routine)
{
    const Id last_parent = last_possible_parent(row, kind, last_text, last_routine);
    const ItemKey key = {.routine = statement_bounded(row, I_ROUTINE, last_routine),
                         .parent = statement_bounded(row, I_PARENT, last_parent),
                         .file = statement_bounded(row, I_FILE, last_text),
                         .label = statement_bounded(row, I_LABEL, last_text),
                         .line = statement_bounded(row, I_LINE, UINT32_MAX),
                         .number = statement_integer(row, I_NUMBER)};
    if (!key_has_its_names(&key, kind))
        statement_reject(row, "a row has no name");
    return key;
}

static void restore_description(Statement *row, Catalog *catalog, Item *item)
{
    item->flags = statement_bounded(row, I_FLAGS, UINT32_MAX);
    item->text = catalog_keep(catalog, statement_text(row, I_TEXT));
}

static void restore_tally(Statement *row, Id item, Summary *summary)
{
    Tally tally = {.sums = UNKNOWN_FIGURES, .first_absent = NO_RANK};
    tally.peers = statement_bounded(row, I_PEERS, summary_peers(summary));
    if (tally.peers == 0 || item == NO_ID)
        return;
    if (tally.peers < summary_peers(summary))
        tally.first_absent = statement_rank(row, I_ABSENT);
    for (Slot slot = 0; slot < MAX_SLOTS; slot++) {
        if (kind_info(summary_kind(summary))->slot_names[slot])
            tally.sums[slot] = statement_figure(row, I_SUMS + (int)slot);
    }
    summary_restore_tally(summary, item, &tally);
}

enum { S_ITEM, S_SLOT, S_SQUARES_HIGH, S_SQUARES_LOW, S_MIN, S_MIN_PEER, S_MAX, S_MAX_PEER };
// clang-format off
static const char *const spread_columns[] = {
    [S_ITEM] = "item", [S_SLOT] = "metric", [S_SQUARES_HIGH] = "squares_high", [S_SQUARES_LOW] = "squares_low",
    [S_MIN] = "min", [S_MIN_PEER] = "min_peer", [S_MAX] = "max", [S_MAX_PEER] = "max_peer", NULL};
// clang-format on

static void restore_spread(Statement *row, Id item, Summary *summary)
{
    const StoredSquares squares = {.high = statement_figure(row, S_SQUARES_HIGH),
                                   .low = statement_figure(row, S_SQUARES_LOW)};
    const Spread spread = {.squares = squares_from_store(squares),
                           .min = statement_figure(row, S_MIN),
                           .min_peer = statement_rank(row, S_MIN_PEER),
                           .max = statement_figure(row, S_MAX),
                           .max_peer = statement_rank(row, S_MAX_PEER)};
    summary_restore_spread(summary, item, statement_bounded(row, S_SLOT, MAX_SLOTS - 1), &spread);
}

/* ---- A whole kind ---- */

enum { MOST_ITEMS_RESERVED = 1 << 20 }; /* a damaged store may claim any number */

bool load_totals(Dataset *dataset, GError **error)
{
    enum { KIND, ITEMS, LAST_ITEM, SUMS };
    static const char *const columns[] = {[KIND] = "kind",
                                          [ITEMS] = "items",
                                          [LAST_ITEM] = "last_item",
                                          [SUMS] = "f0",
                                          "f1",
                                          "f2",
                                          "f3",
                                          "f4",
                                          NULL};
    StoredRun *stored = dataset->state;
    g_auto(Statement) select =
        statement_prepare_select(stored->store, columns, "FROM stored_kind WHERE run = ?");
    statement_start(&select, PARAMETERS(sql_integer(stored->run)));
    while (statement_next(&select)) {
        const uint32_t both =
            statement_bounded(&select, KIND, dataset_counter_count(dataset) * KINDS_PER_COUNTER - 1);
        const guint number = both / KINDS_PER_COUNTER;
        const Kind kind = both % KINDS_PER_COUNTER;
        if (kind >= KIND_COUNT) {
            statement_reject(&select, "a kind of row is unknown");
            break;
        }
        KindTotal *total = &dataset_at(dataset, number)->totals[kind];
        total->items = statement_bounded(&select, ITEMS, UINT32_MAX);
        for (Slot slot = 0; slot < MAX_SLOTS; slot++)
            total->sums[slot] = statement_figure(&select, SUMS + (int)slot);
        if (number == 0)
            stored->last_item[kind] = statement_bounded(&select, LAST_ITEM, UINT32_MAX);
    }
    return statement_finish(&select, error);
}

static Summary *empty_summary(const Dataset *dataset, Kind kind)
{
    const StoredRun *stored = dataset->state;
    Summary *summary = summary_create(kind);
    summary_restore_peers(summary, dataset->counter.peers, stored->lowest_rank);
    return summary;
}

/* Those of the primary counter, which make the catalog. Stretches fill the gaps between the rows. */
static bool load_items(Dataset *dataset, Kind kind, Summary *summary, GError **error)
{
    const StoredRun *stored = dataset->state;
    Catalog *catalog = dataset->catalog;
    g_auto(Statement) stretches = select_stretches(stored->store);
    g_auto(Statement) select = statement_prepare_select(
        stored->store, item_columns, "FROM stored_item WHERE run = ? AND kind = ? ORDER BY id");
    statement_start(&select, PARAMETERS(sql_integer(stored->run), sql_integer(kind)));
    while (statement_next(&select)) {
        if (statement_integer(&select, I_ID) > catalog_last_item(catalog, kind) + 1)
            load_next_stretches(&stretches, dataset, summary);
        const Id id = catalog_last_item(catalog, kind) + 1;
        if (statement_integer(&select, I_ID) != id)
            break;
        catalog_resize_items(catalog, kind, id);
        Item *item = catalog_item(catalog, kind, id);
        item->key = key_in_row(&select, kind, catalog_last_text(catalog), catalog_last_routine(catalog));
        restore_description(&select, catalog, item);
        restore_tally(&select, id, summary);
    }
    load_next_stretches(&stretches, dataset, summary);
    if (!statement_finish(&stretches, error))
        return false;
    if (catalog_last_item(catalog, kind) != stored->last_item[kind])
        statement_reject(&select, "rows are missing");
    return statement_finish(&select, error);
}

/* Those of another counter, for the items that the catalog has by now. */
static bool load_tallies(Dataset *dataset, Kind kind, Summary *summary, GError **error)
{
    const StoredRun *stored = dataset->state;
    g_auto(Statement) select =
        statement_prepare_select(stored->store, item_columns, "FROM stored_item WHERE run = ? AND kind = ?");
    statement_start(&select, PARAMETERS(sql_integer(stored->run), sql_integer(stored_kind(dataset, kind))));
    while (statement_next(&select)) {
        restore_tally(&select, statement_bounded(&select, I_ID, catalog_last_item(dataset->catalog, kind)),
                      summary);
    }
    if (!statement_finish(&select, error))
        return false;
    return load_stretched_figures(dataset, summary, error);
}

static bool load_spreads(const Dataset *dataset, Kind kind, Summary *summary, GError **error)
{
    const StoredRun *stored = dataset->state;
    g_auto(Statement) select = statement_prepare_select(stored->store, spread_columns,
                                                        "FROM stored_spread WHERE run = ? AND kind = ?");
    statement_start(&select, PARAMETERS(sql_integer(stored->run), sql_integer(stored_kind(dataset, kind))));
    while (statement_next(&select)) {
        restore_spread(&select, statement_bounded(&select, S_ITEM, catalog_last_item(dataset->catalog, kind)),
                       summary);
    }
    return statement_finish(&select, error);
}

static bool check_total(const Dataset *dataset, Kind kind, const Summary *summary, GError **error)
{
    const StoredRun *stored = dataset->state;
    const KindTotal *stated = &dataset->totals[kind];
    KindTotal found;
    const bool fits = summary_total(summary, &found, NULL);
    if (fits && found.items == stated->items && memcmp(found.sums, stated->sums, sizeof found.sums) == 0)
        return true;
    return fail(error, ERROR_STORE,
                "%s: the store is damaged (the %s do not add up); restore a copy, or import the run again",
                store_path(stored->store), kind_info(kind)->name);
}

static bool fill_primary_summary(Dataset *dataset, Kind kind, Summary *summary, GError **error)
{
    const StoredRun *stored = dataset->state;
    if (!load_texts(dataset, error))
        return false;
    /* Every report reads the process statistics, and most are spared the routines. */
    if (kind != KIND_PROCESS && !load_routines(dataset, error))
        return false;
    if (stored->last_item[kind] == NO_ID)
        return true;
    summary_reserve(summary, MIN(stored->last_item[kind], MOST_ITEMS_RESERVED));
    return load_items(dataset, kind, summary, error);
}

static bool fill_other_summary(Dataset *dataset, Kind kind, Summary *summary, GError **error)
{
    if (!dataset_summary(dataset_primary(dataset), kind, error))
        return false;
    if (!dataset_has(dataset, kind))
        return true;
    return load_tallies(dataset, kind, summary, error);
}

bool load_kind(Dataset *dataset, Kind kind, GError **error)
{
    g_autoptr(Summary) summary = empty_summary(dataset, kind);
    const bool filled = dataset->number == 0 ? fill_primary_summary(dataset, kind, summary, error)
                                             : fill_other_summary(dataset, kind, summary, error);
    if (!filled)
        return false;
    if (dataset_has(dataset, kind)) {
        if (!load_spreads(dataset, kind, summary, error))
            return false;
        if (!check_total(dataset, kind, summary, error))
            return false;
    }
    dataset->summaries[kind] = g_steal_pointer(&summary);
    return true;
}

/* ---- The heaviest items alone ---- */

typedef struct {
    const Dataset *dataset;
    Excerpt *excerpt;
    Statement items;
    Statement routine;
    Statement spreads;
} ExcerptLoader;

static void excerpt_loader_clear(ExcerptLoader *loader)
{
    statement_clear(&loader->items);
    statement_clear(&loader->routine);
    statement_clear(&loader->spreads);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ExcerptLoader, excerpt_loader_clear)

/* Gives the routine's id in the excerpt. */
static Id load_excerpt_routine(ExcerptLoader *loader, Id stored_id)
{
    const StoredRun *stored = loader->dataset->state;
    statement_start(&loader->routine, PARAMETERS(sql_integer(stored->run), sql_integer(stored_id)));
    if (!statement_next(&loader->routine)) {
        statement_reject(&loader->routine, "a routine is missing");
        return NO_ID;
    }
    const Routine routine = routine_in_row(&loader->routine, loader->dataset->catalog);
    return catalog_add_routine(loader->excerpt->catalog, &routine);
}

static void load_excerpt_item(ExcerptLoader *loader, Kind kind)
{
    const StoredRun *stored = loader->dataset->state;
    const Catalog *texts = loader->dataset->catalog;
    Catalog *catalog = loader->excerpt->catalog;
    ItemKey key = key_in_row(&loader->items, kind, catalog_last_text(texts), UINT32_MAX);
    key.file = catalog_add_text(catalog, catalog_text(texts, key.file));
    key.label = catalog_add_text(catalog, catalog_text(texts, key.label));
    if (key.routine)
        key.routine = load_excerpt_routine(loader, key.routine);
    const Id id = catalog_add_item(catalog, kind, key);
    restore_description(&loader->items, catalog, catalog_item(catalog, kind, id));
    restore_tally(&loader->items, id, loader->excerpt->summary);

    const int64_t stored_id = statement_integer(&loader->items, I_ID);
    statement_start(&loader->spreads,
                    PARAMETERS(sql_integer(stored->run), sql_integer(stored_kind(loader->dataset, kind)),
                               sql_integer(stored_id)));
    while (statement_next(&loader->spreads))
        restore_spread(&loader->spreads, id, loader->excerpt->summary);
}

static bool fill_excerpt(const Dataset *dataset, Kind kind, Slot slot, Excerpt *excerpt, GError **error)
{
    const StoredRun *stored = dataset->state;
    Store *store = stored->store;
    g_auto(ExcerptLoader) loader = {.dataset = dataset, .excerpt = excerpt};
    loader.items = statement_prepare_select(
        store, item_columns,
        "FROM stored_item WHERE run = ?1 AND kind = ?2 AND id IN "
        "(SELECT item FROM stored_heaviest WHERE run = ?1 AND kind = ?2 AND metric = ?3)");
    loader.routine =
        statement_prepare_select(store, routine_columns, "FROM stored_routine WHERE run = ? AND id = ?");
    loader.spreads = statement_prepare_select(store, spread_columns,
                                              "FROM stored_spread WHERE run = ? AND kind = ? AND item = ?");

    statement_start(&loader.items, PARAMETERS(sql_integer(stored->run),
                                              sql_integer(stored_kind(dataset, kind)), sql_integer(slot)));
    while (statement_next(&loader.items))
        load_excerpt_item(&loader, kind);
    if (!statement_finish(&loader.items, error))
        return false;
    if (!statement_finish(&loader.routine, error))
        return false;
    return statement_finish(&loader.spreads, error);
}

bool load_excerpt(Dataset *dataset, Kind kind, Slot slot, Excerpt *excerpt, GError **error)
{
    if (!load_texts(dataset, error))
        return false;
    *excerpt = (Excerpt){.catalog = catalog_create(), .summary = empty_summary(dataset, kind)};
    const bool loaded = fill_excerpt(dataset, kind, slot, excerpt, error);
    if (!loaded || catalog_last_item(excerpt->catalog, kind) != EXCERPT_ITEMS)
        excerpt_clear(excerpt);
    return loaded;
}

/* ---- One peer ---- */

bool load_packed(Dataset *dataset, int32_t rank, Kind kind, GByteArray *packed, GError **error)
{
    StoredRun *stored = dataset->state;
    Statement *select = &stored->select_detail;
    if (!select->store) {
        *select = statement_prepare(
            stored->store, "SELECT packed FROM stored_detail WHERE run = ? AND kind = ? AND rank = ?");
    }
    g_byte_array_set_size(packed, 0);
    statement_start(select, PARAMETERS(sql_integer(stored->run), sql_integer(stored_kind(dataset, kind)),
                                       sql_integer(rank)));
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
