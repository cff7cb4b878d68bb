#include "lib/model/peer_rows.h"

#include "lib/model/derive.h"
#include "lib/model/pack.h"

#define NO_SLOT MAX_SLOTS

/* How a run with some flag keeps a kind. Its rows are all on thread 0, and know the kept figure. */
typedef struct {
    RunFlags run_flag;
    Slot kept_slot;                             /* NO_SLOT: no rows are kept */
    bool (*derive)(Peer *peer, GError **error); /* the rest of the kind, if there is any */
    unsigned needed_kinds;                      /* the other kept rows that `derive` reads, as bits */
} Keeping;

static const Keeping keepings[KIND_COUNT] = {
    [KIND_ROUTINE] = {.run_flag = RUN_SAMPLES_PACKED,
                      .kept_slot = SLOT_SELF,
                      .derive = derive_from_arcs,
                      .needed_kinds = 1U << KIND_ARC},
    [KIND_ARC] = {.run_flag = RUN_ARCS_PROPAGATED,
                  .kept_slot = SLOT_CALLS,
                  .derive = derive_from_arcs,
                  .needed_kinds = 1U << KIND_ROUTINE},
    [KIND_LINE] = {.run_flag = RUN_SAMPLES_PACKED,
                   .kept_slot = NO_SLOT,
                   .derive = derive_lines,
                   .needed_kinds = 1U << KIND_ADDRESS | 1U << KIND_INLINED_LINE},
    [KIND_INLINE] = {.run_flag = RUN_SAMPLES_PACKED,
                     .kept_slot = NO_SLOT,
                     .derive = derive_inlines,
                     .needed_kinds = 1U << KIND_INLINED_LINE},
    [KIND_ADDRESS] = {.run_flag = RUN_SAMPLES_PACKED, .kept_slot = SLOT_SELF},
    [KIND_INLINED_LINE] = {.run_flag = RUN_SAMPLES_PACKED, .kept_slot = SLOT_SELF},
};

/* NULL if the run keeps the kind whole. */
static const Keeping *keeping_of(const Run *run, Kind kind)
{
    return run->flags & keepings[kind].run_flag ? &keepings[kind] : NULL;
}

static PackedColumn kept_column(const Counter *counter, Kind kind)
{
    const Slot slot = keepings[kind].kept_slot;
    const Figure unit = kind_info(kind)->is_time[slot] ? counter->sample_period : 1;
    return (PackedColumn){.slot = slot, .unit = (uint32_t)CLAMP(unit, 1, UINT32_MAX)};
}

void peer_rows_pack(const Run *run, const Counter *counter, Kind kind, const Rows *rows, const Id *item_map,
                    GByteArray *out)
{
    if (rows->count == 0)
        return;
    const Keeping *keeping = keeping_of(run, kind);
    if (!keeping) {
        rows_pack_slots(rows, item_map, (1U << kind_slots(kind)) - 1, out);
    } else if (keeping->kept_slot != NO_SLOT) {
        rows_pack_column(rows, item_map, kept_column(counter, kind), out);
    }
}

void peer_dense_pack(const Counter *counter, Kind kind, const DenseRows *dense, GByteArray *out)
{
    if (keepings[kind].kept_slot != NO_SLOT && dense_last_item(dense) != NO_ID)
        dense_pack_column(dense, kept_column(counter, kind), out);
}

/* ---- Reading ---- */

static bool summary_has_the_rows(const Dataset *dataset, Kind kind)
{
    if (dataset->counter.peers == 1 && summary_stands_for_only_peer(kind))
        return true;
    return run_is_one_thread(dataset->run) && !(dataset->run->flags & RUN_SUMMARY_ONLY);
}

static bool check_has_detail(const Run *run, GError **error)
{
    if (!run_check_has_peers(run, error))
        return false;
    if (run->flags & RUN_SUMMARY_ONLY) {
        return fail(error, ERROR_NO_DATA,
                    "this needs the figures of each peer, and the run was stored with --summary-only");
    }
    return true;
}

static bool unpack_rows(Dataset *dataset, int32_t rank, Kind kind, Rows *rows, GError **error)
{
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

bool dataset_kept_rows(Dataset *dataset, int32_t rank, Kind kind, Rows *rows, GError **error)
{
    rows->count = 0;
    if (!dataset_has(dataset, kind))
        return true;
    const bool in_summary = summary_has_the_rows(dataset, kind);
    if (!in_summary && !check_has_detail(dataset->run, error))
        return false;
    /* This also puts the kind's items in the catalog, for the rows' ids to be checked. */
    const Summary *summary = dataset_summary(dataset, kind, error);
    if (!summary)
        return false;
    if (!in_summary)
        return unpack_rows(dataset, rank, kind, rows, error);
    summary_append_sums(summary, rows);
    return true;
}

/* Where shards of several releases were joined, some peers have whole rows in spite of the run's flags. */
static bool are_whole(const Rows *rows, const Keeping *keeping)
{
    if (rows->count == 0)
        return false;
    for (Slot slot = 0; slot < MAX_SLOTS; slot++) {
        if (slot != keeping->kept_slot && figure_known(rows->rows[0].figures[slot]))
            return true;
    }
    return false;
}

static bool derive_rest(Dataset *dataset, int32_t rank, Kind kind, Rows *rows, GError **error)
{
    const Keeping *keeping = &keepings[kind];
    g_autoptr(Peer) peer = peer_create(dataset->catalog, rank);
    for (Kind needed = 0; needed < KIND_COUNT; needed++) {
        if (!(keeping->needed_kinds & 1U << needed))
            continue;
        if (!dataset_kept_rows(dataset, rank, needed, &peer->rows[needed], error))
            return false;
    }
    /* The rows are only lent to the peer. */
    peer->rows[kind] = *rows;
    const bool derived = keeping->derive(peer, error);
    *rows = peer->rows[kind];
    peer->rows[kind] = (Rows){0};
    return derived;
}

bool dataset_rows(Dataset *dataset, int32_t rank, Kind kind, Rows *rows, GError **error)
{
    if (dataset->source->read_rows)
        return dataset->source->read_rows(dataset, rank, kind, rows, error);
    if (!dataset_kept_rows(dataset, rank, kind, rows, error))
        return false;
    const Keeping *keeping = keeping_of(dataset->run, kind);
    if (!keeping || !keeping->derive || !dataset_has(dataset, kind))
        return true;
    if (summary_has_the_rows(dataset, kind) || are_whole(rows, keeping))
        return true;
    return derive_rest(dataset, rank, kind, rows, error);
}

bool dataset_rows_of_slot(Dataset *dataset, int32_t rank, Kind kind, Slot slot, Rows *rows, GError **error)
{
    const Keeping *keeping = keeping_of(dataset->run, kind);
    if (keeping && keeping->kept_slot == slot && !dataset->source->read_rows)
        return dataset_kept_rows(dataset, rank, kind, rows, error);
    return dataset_rows(dataset, rank, kind, rows, error);
}
