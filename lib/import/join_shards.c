#include "lib/import/join_shards.h"

#include "formats/format.h"
#include "lib/import/run_notes.h"
#include "lib/import/shard.h"
#include "lib/import/spool.h"
#include "lib/import/unused_counter.h"
#include "lib/model/catalog_map.h"
#include "lib/model/peer_rows.h"

#include <string.h>

/* Each shard finds the executable for itself, so none can tell that another's files are of another build. */
static bool check_one_build(const Run *whole, const Run *shard, GError **error)
{
    if (!whole->build_id || !shard->build_id || strcmp(whole->build_id, shard->build_id) == 0)
        return true;
    return fail(error, ERROR_INPUT,
                "its shards were read with different executables (build ids %s and %s); "
                "the files of one run must come from one build",
                whole->build_id, shard->build_id);
}

/* A note that is judged from samples is worth as much as they are, so the side with more time gives it. */
static bool keep_heavier_note(Dataset *whole, Dataset *shard, const char *topic, GError **error)
{
    if (whole->peers->len == 0)
        return true;
    KindTotal so_far;
    if (!summary_total(whole->summaries[KIND_ROUTINE], &so_far, error))
        return false;
    const bool shard_is_heavier = shard->totals[KIND_ROUTINE].sums[SLOT_SELF] > so_far.sums[SLOT_SELF];
    const Dataset *lighter = shard_is_heavier ? whole : shard;
    g_tree_remove(lighter->run->notes, topic);
    return true;
}

static bool join_run(Dataset *whole, Dataset *shard, GError **error)
{
    Run *run = whole->run;
    if (!run->format) {
        run->name = g_strdup(shard->run->name);
        run->format = g_strdup(shard->run->format);
    } else if (strcmp(run->format, shard->run->format) != 0) {
        return fail(error, ERROR_INPUT, "its shards hold different kinds of file, %s and %s", run->format,
                    shard->run->format);
    }
    run->imported = MAX(run->imported, shard->run->imported);

    const Format *format = format_named(run->format); /* NULL for one that only a later release reads */
    if (format && format->one_executable && !check_one_build(run, shard->run, error))
        return false;
    if (format && format->sampled_note && !keep_heavier_note(whole, shard, format->sampled_note, error))
        return false;
    run_absorb(run, shard->run);
    return true;
}

/* Packs a peer of the shard again, under the whole run's item ids. */
static bool repack_peer(Dataset *shard, int32_t rank, const CatalogMap *map, PackedPeer *packed,
                        GError **error)
{
    g_auto(Rows) rows = {0};
    for (Kind kind = 0; kind < KIND_COUNT; kind++) {
        if (!dataset_kept_rows(shard, rank, kind, &rows, error))
            return false;
        peer_rows_pack(shard->run, &shard->counter, kind, &rows, catalog_map_items(map, kind), packed->bytes);
        packed->ends[kind] = packed->bytes->len;
    }
    return true;
}

static bool join_peers(Dataset *whole, Dataset *shard, const CatalogMap *map, GError **error)
{
    const GArray *peers = dataset_peers(shard, error);
    if (!peers)
        return false;
    const bool keeps_rows = !(whole->run->flags & RUN_SUMMARY_ONLY);
    g_autoptr(GByteArray) bytes = g_byte_array_new();
    for (guint i = 0; i < peers->len; i++) {
        const PeerInfo *peer = &g_array_index(peers, PeerInfo, i);
        g_byte_array_set_size(bytes, 0);
        PackedPeer packed = {.bytes = bytes};
        if (keeps_rows && !repack_peer(shard, peer->rank, map, &packed, error))
            return false;
        if (!spooled_dataset_add(whole, peer, &packed, error))
            return false;
    }
    return true;
}

static bool join_counter(Dataset *whole_run, Dataset *shard, const CatalogMap *map, GError **error)
{
    Dataset *whole = spooled_dataset_for_counter(whole_run, &shard->counter, shard->number, error);
    if (!whole)
        return false;
    for (Kind kind = 0; kind < KIND_COUNT; kind++) {
        const Id *item_map = catalog_map_items(map, kind);
        if (!summary_merge(whole->summaries[kind], shard->summaries[kind], item_map, error))
            return false;
    }
    return join_peers(whole, shard, map, error);
}

bool join_shard(Dataset *whole, Dataset *shard, GError **error)
{
    if (!dataset_load_all(shard, error))
        return false;
    if (shard->run->peers == 0)
        return true;
    if (!join_run(whole, shard, error))
        return false;

    g_autoptr(CatalogMap) map = catalog_map_create(shard->catalog, whole->catalog);
    catalog_map_finish(map);
    for (guint number = 0; number < dataset_counter_count(shard); number++) {
        if (!join_counter(whole, dataset_at(shard, number), map, error))
            return false;
    }
    return true;
}

bool finish_joining_shards(Dataset *whole, GError **error)
{
    if (whole->peers->len == 0)
        return fail(error, ERROR_INPUT, "its shards hold no peers");
    shard_unmark(whole->run);
    if (!dataset_add_up(whole, error))
        return false;
    drop_unused_counter(dataset_primary(whole));
    note_whole_run(dataset_primary(whole));
    return true;
}
