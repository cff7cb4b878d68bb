#include "lib/store/save_figures.h"

#include "lib/store/inserter.h"
#include "lib/store/save_stretches.h"

static SqlValue sql_rank(int32_t rank)
{
    return sql_figure(rank == NO_RANK ? FIGURE_UNKNOWN : rank);
}

static bool save_total(Store *store, const Dataset *dataset, Kind kind, GError **error)
{
    const KindTotal *total = &dataset->totals[kind];
    const SqlField row[] = {
        {"run", sql_integer(dataset->run->id)},
        {"kind", sql_integer(stored_kind(dataset, kind))},
        {"items", sql_integer(total->items)},
        {"last_item", sql_integer(catalog_last_item(dataset->catalog, kind))},
        {"f0", sql_figure(total->sums[0])},
        {"f1", sql_figure(total->sums[1])},
        {"f2", sql_figure(total->sums[2])},
        {"f3", sql_figure(total->sums[3])},
        {"f4", sql_figure(total->sums[4])},
    };
    return store_insert(store, "stored_kind", row, G_N_ELEMENTS(row), error);
}

/* Also sets needs_row[item] for each that it writes, so that an excerpt can find them. */
static bool save_heaviest(Store *store, const Dataset *dataset, Kind kind, bool *needs_row, GError **error)
{
    /* An excerpt has a catalog of its own, in which an item could not refer to its parent. */
    if (dataset->totals[kind].items <= EXCERPT_ITEMS || kind_info(kind)->parent != REFERS_TO_NOTHING)
        return true;
    g_auto(Inserter) inserter = inserter_start(store, "stored_heaviest");
    for (Slot slot = SLOT_SELF; slot <= SLOT_CALLS; slot++) {
        if (!dataset_knows(dataset, kind, slot))
            continue;
        g_autoptr(GArray) items =
            summary_heaviest(dataset->summaries[kind], dataset->catalog, kind, slot, EXCERPT_ITEMS);
        for (guint i = 0; i < items->len; i++) {
            const Id item = g_array_index(items, Id, i);
            const SqlField row[] = {
                {"run", sql_integer(dataset->run->id)},
                {"kind", sql_integer(stored_kind(dataset, kind))},
                {"metric", sql_integer(slot)},
                {"item", sql_integer(item)},
            };
            inserter_add(&inserter, row, G_N_ELEMENTS(row));
            needs_row[item] = true;
        }
    }
    return inserter_flush(&inserter, error);
}

static void insert_item(Inserter *inserter, const Dataset *dataset, Kind kind, Id id)
{
    static const Tally on_no_peer = {.sums = UNKNOWN_FIGURES, .first_absent = NO_RANK};
    const Item *item = catalog_item(dataset->catalog, kind, id);
    const Tally *tally = summary_tally(dataset->summaries[kind], id);
    if (!tally)
        tally = &on_no_peer;
    const SqlField row[] = {
        {"run", sql_integer(dataset->run->id)},
        {"kind", sql_integer(stored_kind(dataset, kind))},
        {"id", sql_integer(id)},
        {"routine", sql_null_if_zero(item->key.routine)},
        {"parent", sql_null_if_zero(item->key.parent)},
        {"file", sql_null_if_zero(item->key.file)},
        {"label", sql_null_if_zero(item->key.label)},
        {"line", sql_null_if_zero(item->key.line)},
        {"number", sql_null_if_zero(item->key.number)},
        {"flags", sql_null_if_zero(item->flags)},
        {"text", sql_text(item->text)},
        {"peers", sql_integer(tally->peers)},
        {"first_absent", sql_rank(tally->first_absent)},
        {"f0", sql_figure(tally->sums[0])},
        {"f1", sql_figure(tally->sums[1])},
        {"f2", sql_figure(tally->sums[2])},
        {"f3", sql_figure(tally->sums[3])},
        {"f4", sql_figure(tally->sums[4])},
    };
    inserter_add(inserter, row, G_N_ELEMENTS(row));
}

static void insert_spread(Inserter *inserter, const Dataset *dataset, Kind kind, Id item, Slot slot)
{
    const Spread spread = summary_spread(dataset->summaries[kind], item, slot);
    const StoredSquares squares = squares_to_store(spread.squares);
    const SqlField row[] = {
        {"run", sql_integer(dataset->run->id)},
        {"kind", sql_integer(stored_kind(dataset, kind))},
        {"item", sql_integer(item)},
        {"metric", sql_integer(slot)},
        {"squares_high", sql_figure(squares.high)},
        {"squares_low", sql_figure(squares.low)},
        {"min", sql_figure(spread.min)},
        {"min_peer", sql_rank(spread.min_peer)},
        {"max", sql_figure(spread.max)},
        {"max_peer", sql_rank(spread.max_peer)},
    };
    inserter_add(inserter, row, G_N_ELEMENTS(row));
}

static bool save_items(Store *store, const Dataset *dataset, Kind kind, const bool *needs_row, GError **error)
{
    const Id last = catalog_last_item(dataset->catalog, kind);
    g_auto(Inserter) inserter = inserter_start(store, "stored_item");
    for (Id id = 1; id <= last; id++) {
        /* The primary counter has every item, and so gives the catalog. */
        if (needs_row[id] && (dataset->number == 0 || summary_tally(dataset->summaries[kind], id)))
            insert_item(&inserter, dataset, kind, id);
    }
    return inserter_flush(&inserter, error);
}

static bool save_spreads(Store *store, const Dataset *dataset, Kind kind, const bool *needs_row,
                         GError **error)
{
    const Summary *summary = dataset->summaries[kind];
    if (summary_peers(summary) <= 1)
        return true;
    g_auto(Inserter) inserter = inserter_start(store, "stored_spread");
    for (Id item = 1; item <= summary_last_item(summary); item++) {
        const Tally *tally = summary_tally(summary, item);
        if (!tally || !needs_row[item])
            continue;
        for (Slot slot = 0; slot < MAX_SLOTS; slot++) {
            if (tally->sums[slot] > 0)
                insert_spread(&inserter, dataset, kind, item, slot);
        }
    }
    return inserter_flush(&inserter, error);
}

bool save_summary(Store *store, Dataset *dataset, Kind kind, GError **error)
{
    const size_t items = (size_t)catalog_last_item(dataset->catalog, kind) + 1;
    g_autofree bool *needs_row = g_new0(bool, items);
    if (!save_total(store, dataset, kind, error))
        return false;
    if (!save_heaviest(store, dataset, kind, needs_row, error))
        return false;
    if (!kind_uses_stretches(dataset, kind)) {
        memset(needs_row, true, items);
    } else if (!save_stretches(store, dataset, kind, needs_row, error)) {
        return false;
    }
    if (!save_items(store, dataset, kind, needs_row, error))
        return false;
    return save_spreads(store, dataset, kind, needs_row, error);
}

static bool insert_detail(Inserter *inserter, const Dataset *dataset, Kind kind, int32_t rank,
                          const GByteArray *packed, GError **error)
{
    const SqlField row[] = {
        {"run", sql_integer(dataset->run->id)},
        {"kind", sql_integer(stored_kind(dataset, kind))},
        {"rank", sql_integer(rank)},
        {"packed", sql_blob(packed)},
    };
    inserter_add(inserter, row, G_N_ELEMENTS(row));
    return inserter_flush(inserter, error);
}

bool save_details(Store *store, Dataset *dataset, Kind kind, GError **error)
{
    const GArray *peers = dataset_peers(dataset, error);
    if (!peers)
        return false;
    g_autoptr(GByteArray) packed = g_byte_array_new();
    g_auto(Inserter) inserter = inserter_start(store, "stored_detail");
    for (guint i = 0; i < peers->len; i++) {
        const int32_t rank = g_array_index(peers, PeerInfo, i).rank;
        if (!dataset->source->read_packed(dataset, rank, kind, packed, error))
            return false;
        if (packed->len > 0 && !insert_detail(&inserter, dataset, kind, rank, packed, error))
            return false;
    }
    return true;
}

bool save_detail(Store *store, const Dataset *dataset, Kind kind, int32_t rank, const GByteArray *packed,
                 GError **error)
{
    g_auto(Inserter) inserter = inserter_start(store, "stored_detail");
    return insert_detail(&inserter, dataset, kind, rank, packed, error);
}
