#include "lib/import/shard.h"

#include "lib/import/import.h"
#include "lib/import/spool.h"
#include "lib/model/catalog_map.h"
#include "lib/model/pack.h"
#include "lib/util/limits.h"

#define FACT_SHARD_OF "shard of"
#define NOTE_SHARD "shard"

static bool shard_from_numbers(const char *index, const char *count, Shard *shard)
{
    guint64 parsed_index = 0, parsed_count = 0;
    if (!index || !count || !g_ascii_string_to_unsigned(count, 10, 1, LIMIT_PEERS, &parsed_count, NULL) ||
        !g_ascii_string_to_unsigned(index, 10, 0, parsed_count - 1, &parsed_index, NULL))
        return false;
    *shard = (Shard){(uint32_t)parsed_index, (uint32_t)parsed_count};
    return true;
}

bool shard_parse(const char *text, Shard *shard)
{
    g_auto(GStrv) parts = g_strsplit(text, "/", 2);
    return parts[0] && shard_from_numbers(parts[0], parts[1], shard);
}

bool shard_from_launcher(Shard *shard, GError **error)
{
    /* Slurm comes last: under mpirun inside an allocation, its variables describe the launcher's own daemons.
     * SLURM_STEP_NUM_TASKS, unlike SLURM_NTASKS, is not set in a batch script that srun did not start. */
    static const char *const variables[][2] = {
        {"OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE"},
        {"PMI_RANK", "PMI_SIZE"},
        {"MV2_COMM_WORLD_RANK", "MV2_COMM_WORLD_SIZE"},
        {"SLURM_PROCID", "SLURM_STEP_NUM_TASKS"},
        {"SLURM_PROCID", "SLURM_NTASKS"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(variables); i++) {
        if (shard_from_numbers(g_getenv(variables[i][0]), g_getenv(variables[i][1]), shard))
            return true;
    }
    return fail(error, ERROR_USAGE,
                "--shard auto found no launcher in the environment; start profkit with mpirun or srun, or "
                "give --shard I/N");
}

void shard_mark(Run *run, Shard shard, const char *whole)
{
    g_autofree char *part = g_strdup_printf("%u/%u", shard.index, shard.count);
    dictionary_set(run->facts, FACT_SHARD, part);
    dictionary_set(run->facts, FACT_SHARD_OF, whole);
    g_tree_remove(run->notes, NOTE_MISSING_PEERS);
    run_note(run, NOTE_SHARD, "this is only shard %s of a run; `profkit merge` joins the shards", part);

    /* Each shard counts its own bad files, and the whole run must keep every count. */
    const char *bad_files = dictionary_get(run->notes, NOTE_BAD_FILES);
    g_autofree char *topic = g_strconcat(NOTE_BAD_FILES " in shard ", part, NULL);
    if (bad_files)
        run_note(run, topic, "in shard %s, %s", part, bad_files);
    g_tree_remove(run->notes, NOTE_BAD_FILES);
}

char *shard_family(const Run *run, Shard *shard)
{
    const char *part = dictionary_get(run->facts, FACT_SHARD),
               *whole = dictionary_get(run->facts, FACT_SHARD_OF);
    return part && whole && shard_parse(part, shard) ? g_strdup_printf("%s %u", whole, shard->count) : NULL;
}

static bool join_peers(Dataset *whole, Dataset *part, const CatalogMap *map, GError **error)
{
    const GArray *peers = dataset_peers(part, error);
    const bool detailed = !(whole->run->flags & RUN_SUMMARY_ONLY);
    g_autoptr(GByteArray) bytes = g_byte_array_new();
    g_auto(Rows) rows = {0};
    for (guint i = 0; peers && i < peers->len; i++) {
        const PeerInfo *peer = &g_array_index(peers, PeerInfo, i);
        PackedPeer packed = {g_byte_array_set_size(bytes, 0)};
        for (Kind kind = 0; detailed && kind < KIND_COUNT; kind++) {
            if (!dataset_rows(part, peer->rank, kind, &rows, error))
                return false;
            if (rows.count)
                rows_pack_slots(&rows, catalog_map_items(map, kind), packed_slots(whole->run, kind), bytes);
            packed.ends[kind] = bytes->len;
        }
        if (!spooled_dataset_add(whole, peer, &packed, error))
            return false;
    }
    return peers != NULL;
}

/* A hint drawn from a shard's samples is worth as much as they are, so the side with more time gives it. */
static bool choose_hints(Dataset *whole, Dataset *part, GError **error)
{
    KindTotal so_far;
    if (!summary_total(whole->summaries[KIND_ROUTINE], &so_far, error))
        return false;
    const bool heavier = part->totals[KIND_ROUTINE].sums[SLOT_SELF] > so_far.sums[SLOT_SELF];
    if (whole->peers->len > 0)
        g_tree_remove((heavier ? whole : part)->run->notes, NOTE_SHARED_LIBRARIES);
    return true;
}

/* Each shard finds the executable for itself, so none can tell that another's files are from another build.
 */
static bool check_one_build(const Run *run, const Run *part, GError **error)
{
    return !dictionary_get(part->facts, FACT_BIN_BYTES) || !run->build_id || !part->build_id ||
           strcmp(run->build_id, part->build_id) == 0 ||
           fail(error, ERROR_INPUT,
                "its shards were read with different executables (build ids %s and %s); "
                "the files of one run must come from one build",
                run->build_id, part->build_id);
}

bool shard_join(Dataset *whole, Dataset *part, GError **error)
{
    for (Kind kind = 0; kind < KIND_COUNT; kind++) {
        if (!dataset_summary(part, kind, error))
            return false;
    }
    Run *run = whole->run;
    if (part->run->peers == 0)
        return true;
    if (!run->name)
        run->name = g_strdup(part->run->name);
    if (run->format && strcmp(run->format, part->run->format) != 0) {
        return fail(error, ERROR_INPUT, "its shards hold different kinds of file, %s and %s", run->format,
                    part->run->format);
    }
    if (!run->format)
        run->format = g_strdup(part->run->format);
    run->imported = MAX(run->imported, part->run->imported);
    if (!check_one_build(run, part->run, error) || !choose_hints(whole, part, error) ||
        !run_absorb(run, part->run, error))
        return false;

    g_autoptr(CatalogMap) map = catalog_map_create(part->catalog, whole->catalog);
    catalog_map_finish(map);
    for (Kind kind = 0; kind < KIND_COUNT; kind++) {
        if (!summary_merge(whole->summaries[kind], part->summaries[kind], catalog_map_items(map, kind),
                           error))
            return false;
    }
    return join_peers(whole, part, map, error);
}

bool shard_finish(Dataset *whole, GError **error)
{
    if (whole->peers->len == 0)
        return fail(error, ERROR_INPUT, "its shards hold no peers");
    g_tree_remove(whole->run->facts, FACT_SHARD);
    g_tree_remove(whole->run->facts, FACT_SHARD_OF);
    g_tree_remove(whole->run->notes, NOTE_SHARD);
    if (!dataset_add_up(whole, error))
        return false;
    note_whole_run(whole);
    return true;
}
