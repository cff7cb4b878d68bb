#include "lib/model/dataset.h"

#include "lib/model/derived_slots.h"
#include "lib/model/pack.h"

void excerpt_clear(Excerpt *excerpt)
{
    g_clear_pointer(&excerpt->catalog, catalog_destroy);
    g_clear_pointer(&excerpt->summary, summary_destroy);
}

Dataset *dataset_create(Run *run, const DatasetSource *source, void *state)
{
    Dataset *dataset = g_new(Dataset, 1);
    *dataset = (Dataset){.run = run, .catalog = catalog_create(), .source = source, .state = state};
    return dataset;
}

void dataset_destroy(Dataset *dataset)
{
    if (!dataset)
        return;
    dataset->source->destroy(dataset->state);
    run_destroy(dataset->run);
    catalog_destroy(dataset->catalog);
    for (Kind kind = 0; kind < KIND_COUNT; kind++)
        summary_destroy(dataset->summaries[kind]);
    g_clear_pointer(&dataset->peers, g_array_unref);
    g_free(dataset);
}

const Summary *dataset_summary(Dataset *dataset, Kind kind, GError **error)
{
    if (!dataset->summaries[kind] && !dataset->source->load_kind(dataset, kind, error))
        return NULL;
    return dataset->summaries[kind];
}

const GArray *dataset_peers(Dataset *dataset, GError **error)
{
    if (!dataset->peers && !dataset->source->load_peers(dataset, error))
        return NULL;
    return dataset->peers;
}

static bool rows_from_summary(Dataset *dataset, Kind kind, Rows *rows, GError **error)
{
    const Summary *summary = dataset_summary(dataset, kind, error);
    if (!summary)
        return false;
    for (Id item = 1; item <= summary_last_item(summary); item++) {
        const Tally *tally = summary_tally(summary, item);
        if (tally)
            memcpy(rows_add(rows, item, 0), tally->sums, sizeof tally->sums);
    }
    return true;
}

static bool unpack_rows(Dataset *dataset, int32_t rank, Kind kind, Rows *rows, GError **error)
{
    /* The kind's items must be in the catalog, for the rows' ids to be checked. */
    if (!dataset_summary(dataset, kind, error))
        return false;
    g_autoptr(GByteArray) packed = g_byte_array_new();
    if (!dataset->source->read_packed(dataset, rank, kind, packed, error))
        return false;
    if (packed->len == 0)
        return true;
    if (!rows_unpack(packed->data, packed->len, catalog_last_item(dataset->catalog, kind), rows)) {
        return fail(error, ERROR_STORE,
                    "the store is damaged: the %s of peer %d cannot be read; import the run again",
                    kind_info(kind)->name, rank);
    }
    return true;
}

static bool fill_derived_slots(Dataset *dataset, int32_t rank, const DerivedSlots *derived, Rows *rows,
                               GError **error)
{
    g_autoptr(Peer) peer = peer_create(dataset->catalog, rank);
    if (!dataset_rows(dataset, rank, derived->needed_kind, &peer->rows[derived->needed_kind], error))
        return false;
    /* The rows are only lent to the peer. */
    peer->rows[derived->kind] = *rows;
    const bool filled = derived->derive(peer, error);
    *rows = peer->rows[derived->kind];
    peer->rows[derived->kind] = (Rows){0};
    return filled;
}

bool dataset_rows(Dataset *dataset, int32_t rank, Kind kind, Rows *rows, GError **error)
{
    rows->count = 0;
    if (!dataset_has(dataset, kind))
        return true;
    if (dataset->run->peers == 1 && summary_stands_for_only_peer(kind))
        return rows_from_summary(dataset, kind, rows, error);
    if (dataset->run->flags & RUN_SUMMARY_ONLY) {
        return fail(error, ERROR_NO_DATA,
                    "this needs the figures of each peer, and the run was stored with --summary-only");
    }
    if (!unpack_rows(dataset, rank, kind, rows, error))
        return false;
    const DerivedSlots *derived = run_derived_slots(dataset->run, kind);
    if (!derived)
        return true;
    return fill_derived_slots(dataset, rank, derived, rows, error);
}

bool summary_total(const Summary *summary, KindTotal *total, GError **error)
{
    total->items = 0;
    for (Slot slot = 0; slot < MAX_SLOTS; slot++)
        total->sums[slot] = FIGURE_UNKNOWN;
    bool fits = true;
    for (Id item = 1; item <= summary_last_item(summary); item++) {
        const Tally *tally = summary_tally(summary, item);
        total->items += tally != NULL;
        /* Inclusive times overlap: their sum only says that they are known, so it may saturate. */
        for (Slot slot = 0; tally && slot < MAX_SLOTS; slot++)
            fits &= figure_add(&total->sums[slot], tally->sums[slot]) || slot == SLOT_TOTAL;
    }
    return fits || fail_overflow(error);
}

static int compare_ranks(gconstpointer a, gconstpointer b)
{
    return COMPARE(((const PeerInfo *)a)->rank, ((const PeerInfo *)b)->rank);
}

bool dataset_add_up(Dataset *dataset, GError **error)
{
    g_array_sort(dataset->peers, compare_ranks);
    dataset->run->peers = dataset->peers->len;
    for (guint i = 0; i < dataset->peers->len; i++) {
        const PeerInfo *peer = &g_array_index(dataset->peers, PeerInfo, i);
        dataset->run->threads = MAX(dataset->run->threads, peer->threads);
        dataset->run->flags |= peer->partial ? RUN_PARTIAL : 0;
    }
    for (Kind kind = 0; kind < KIND_COUNT; kind++) {
        if (!summary_total(dataset->summaries[kind], &dataset->totals[kind], error))
            return false;
    }
    return true;
}

int compare_by_weight(const Catalog *catalog, Kind kind, Slot slot, Id a, const Figure *a_figures, Id b,
                      const Figure *b_figures)
{
    int order = COMPARE(b_figures[slot], a_figures[slot]);
    order = order ? order : COMPARE(b_figures[SLOT_CALLS], a_figures[SLOT_CALLS]);
    return order ? order : catalog_compare_items(catalog, kind, a, b);
}

GArray *summary_heaviest(const Summary *summary, const Catalog *catalog, Kind kind, Slot slot, guint count)
{
    GArray *heaviest = g_array_new(FALSE, FALSE, sizeof(Id));
    Figure lightest = FIGURE_UNKNOWN; /* of a full list */
    for (Id item = 1; item <= summary_last_item(summary) && count; item++) {
        const Tally *tally = summary_tally(summary, item);
        if (!tally || tally->sums[slot] < lightest)
            continue;
        /* The first probe is the lightest so far, which turns most ties away at once. */
        guint low = 0, high = heaviest->len;
        for (guint probe = high - 1; low < high; probe = low + (high - low) / 2) {
            const Id other = g_array_index(heaviest, Id, probe);
            if (compare_by_weight(catalog, kind, slot, item, tally->sums, other,
                                  summary_tally(summary, other)->sums) < 0) {
                high = probe;
            } else {
                low = probe + 1;
            }
        }
        if (low < count) {
            g_array_insert_val(heaviest, low, item);
            g_array_set_size(heaviest, MIN(heaviest->len, count));
            if (heaviest->len == count)
                lightest = summary_tally(summary, g_array_index(heaviest, Id, count - 1))->sums[slot];
        }
    }
    return heaviest;
}
