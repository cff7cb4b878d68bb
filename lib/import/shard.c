#include "lib/import/shard.h"

#include "lib/import/run_notes.h"
#include "lib/util/limits.h"

#define NOTE_SHARD "shard"

static bool shard_from_numbers(const char *index_text, const char *count_text, Shard *shard)
{
    if (!index_text || !count_text)
        return false;
    guint64 count = 0;
    if (!g_ascii_string_to_unsigned(count_text, 10, 1, LIMIT_PEERS, &count, NULL))
        return false;
    guint64 index = 0;
    if (!g_ascii_string_to_unsigned(index_text, 10, 0, count - 1, &index, NULL))
        return false;
    *shard = (Shard){.index = (uint32_t)index, .count = (uint32_t)count};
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
    static const struct {
        const char *index;
        const char *count;
    } variables[] = {
        {"OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE"},
        {"PMI_RANK", "PMI_SIZE"},
        {"MV2_COMM_WORLD_RANK", "MV2_COMM_WORLD_SIZE"},
        {"SLURM_PROCID", "SLURM_STEP_NUM_TASKS"},
        {"SLURM_PROCID", "SLURM_NTASKS"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(variables); i++) {
        if (shard_from_numbers(g_getenv(variables[i].index), g_getenv(variables[i].count), shard))
            return true;
    }
    return fail(error, ERROR_USAGE,
                "--shard auto found no launcher in the environment; start profkit with mpirun or srun, or "
                "give --shard I/N");
}

ShardRange shard_range(Shard shard, guint length)
{
    return (ShardRange){
        .first = (guint)((uint64_t)length * shard.index / shard.count),
        .end = (guint)((uint64_t)length * (shard.index + 1) / shard.count),
    };
}

void shard_mark(Run *run, Shard shard, const char *digest)
{
    g_autofree char *part = g_strdup_printf("%u/%u", shard.index, shard.count);
    dictionary_set(run->facts, FACT_SHARD, part);
    dictionary_set(run->facts, FACT_SHARD_OF, digest);
    g_tree_remove(run->notes, NOTE_MISSING_PEERS);
    run_note(run, NOTE_SHARD, "this is only shard %s of a run; `profkit merge` joins the shards", part);

    /* Each shard counts its own bad files, and the whole run must keep every count. */
    const char *bad_files = dictionary_get(run->notes, NOTE_BAD_FILES);
    if (bad_files) {
        g_autofree char *topic = g_strconcat(NOTE_BAD_FILES " in shard ", part, NULL);
        run_note(run, topic, "in shard %s, %s", part, bad_files);
        g_tree_remove(run->notes, NOTE_BAD_FILES);
    }
}

void shard_unmark(Run *run)
{
    g_tree_remove(run->facts, FACT_SHARD);
    g_tree_remove(run->facts, FACT_SHARD_OF);
    g_tree_remove(run->notes, NOTE_SHARD);
}

char *shard_set_key(const Run *run, Shard *shard)
{
    const char *part = dictionary_get(run->facts, FACT_SHARD);
    const char *digest = dictionary_get(run->facts, FACT_SHARD_OF);
    if (!part || !digest || !shard_parse(part, shard))
        return NULL;
    return g_strdup_printf("%s %u", digest, shard->count);
}
