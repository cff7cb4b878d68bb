#include "lib/import/merge.h"

#include "lib/import/join_shards.h"
#include "lib/import/shard.h"
#include "lib/import/spool.h"
#include "lib/util/ranges.h"
#include "lib/util/same_file.h"

#include <string.h>

/* A run in some store that is a shard. */
typedef struct {
    const char *store_path; /* NULL: the target */
    int64_t run_id;
    int64_t imported;
    uint32_t index;
    char *uuid;
} StoredShard;

/* The shards of one import. */
typedef struct {
    char *run_name;
    uint32_t expected; /* how many the import was cut into */
    bool summary_only;
    GArray *shards; /* StoredShard; one may have been imported twice */
} ShardSet;

typedef struct {
    Store *target;
    const MergeOptions *options;
    MergeOutcome *outcome;
    GPtrArray *sets;        /* ShardSet, in the order found */
    GHashTable *set_by_key; /* the same, by shard_set_key */
} Merge;

static void stored_shard_clear(void *shard)
{
    g_free(((StoredShard *)shard)->uuid);
}

static ShardSet *shard_set_create(const char *run_name, uint32_t expected)
{
    ShardSet *set = g_new(ShardSet, 1);
    *set = (ShardSet){
        .run_name = g_strdup(run_name),
        .expected = expected,
        .shards = g_array_new(FALSE, FALSE, sizeof(StoredShard)),
    };
    g_array_set_clear_func(set->shards, stored_shard_clear);
    return set;
}

static void shard_set_destroy(ShardSet *set)
{
    g_free(set->run_name);
    g_array_unref(set->shards);
    g_free(set);
}

/* Adds the run to its set, for later. False if it is no shard. */
static bool collect_shard(Merge *merge, const char *store_path, const Run *run)
{
    Shard shard = {0};
    g_autofree char *key = shard_set_key(run, &shard);
    if (!key)
        return false;
    ShardSet *set = g_hash_table_lookup(merge->set_by_key, key);
    if (!set) {
        set = shard_set_create(run->name, shard.count);
        g_ptr_array_add(merge->sets, set);
        g_hash_table_insert(merge->set_by_key, g_steal_pointer(&key), set);
    }
    const StoredShard stored = {
        .store_path = store_path,
        .run_id = run->id,
        .imported = run->imported,
        .index = shard.index,
        .uuid = g_strdup(run->uuid),
    };
    g_array_append_val(set->shards, stored);
    if (merge->options->summary_only || run->flags & RUN_SUMMARY_ONLY)
        set->summary_only = true;
    return true;
}

/* Counts the run in *added, or else as known. */
static bool add_unless_known(Merge *merge, Dataset *dataset, guint *added, GError **error)
{
    int64_t known_id = 0;
    if (!store_find_uuid(merge->target, dataset->run->uuid, &known_id, error))
        return false;
    if (known_id) {
        merge->outcome->known++;
        return true;
    }
    *added += 1;
    dataset->run->id = 0;
    if (merge->options->summary_only)
        dataset->run->flags |= RUN_SUMMARY_ONLY;
    return store_add_run(merge->target, dataset, error);
}

/* Stores list the newest run first. */
static int64_t oldest_first(const GArray *ids, guint index)
{
    return g_array_index(ids, int64_t, ids->len - 1 - index);
}

static bool collect_shards_of_target(Merge *merge, GError **error)
{
    g_autoptr(GArray) ids = store_find_runs_with_fact(merge->target, FACT_SHARD, error);
    if (!ids)
        return false;
    for (guint i = 0; i < ids->len; i++) {
        g_autoptr(Dataset) dataset = store_load_run(merge->target, oldest_first(ids, i), error);
        if (!dataset)
            return false;
        collect_shard(merge, NULL, dataset->run);
    }
    return true;
}

/* Copies the store's whole runs, and collects its shards. */
static bool merge_source(Merge *merge, const char *path, GError **error)
{
    if (!g_file_test(path, G_FILE_TEST_EXISTS))
        return fail(error, ERROR_INPUT, "%s: there is no such store", path);
    g_autoptr(Store) source = store_open(path, STORE_READ, error);
    if (!source)
        return false;
    g_autoptr(GArray) ids = store_find_runs(source, NULL, G_MAXINT, error);
    if (!ids)
        return false;
    for (guint i = 0; i < ids->len; i++) {
        g_autoptr(Dataset) dataset = store_load_run(source, oldest_first(ids, i), error);
        if (!dataset)
            return false;
        if (collect_shard(merge, path, dataset->run))
            continue;
        if (!add_unless_known(merge, dataset, &merge->outcome->copied, error))
            return false;
    }
    return true;
}

/* By index; of two imports of one shard, the newer first. */
static int compare_shards(gconstpointer left, gconstpointer right)
{
    const StoredShard *a = left;
    const StoredShard *b = right;
    if (a->index != b->index)
        return COMPARE(a->index, b->index);
    if (a->imported != b->imported)
        return COMPARE(b->imported, a->imported);
    if (a->run_id != b->run_id)
        return COMPARE(b->run_id, a->run_id); /* within one second, the later in its store */
    return strcmp(a->uuid, b->uuid);
}

/* Expects sorted shards. NULL if none is missing. */
static char *describe_missing_shards(const ShardSet *set)
{
    RangeList missing = {0};
    int32_t next_index = 0;
    for (guint i = 0; i < set->shards->len; i++) {
        const int32_t index = (int32_t)g_array_index(set->shards, StoredShard, i).index;
        range_list_add(&missing, next_index, index - 1);
        next_index = index + 1;
    }
    range_list_add(&missing, next_index, (int32_t)set->expected - 1);
    if (missing.count == 0)
        return NULL;
    g_autofree char *indexes = range_list_words(&missing);
    if (missing.count == 1)
        return g_strdup_printf("shard %s of %u is missing", indexes, set->expected);
    return g_strdup_printf("shards %s of %u are missing", indexes, set->expected);
}

static bool check_complete(const Merge *merge, const ShardSet *set, Run *whole, GError **error)
{
    g_autofree char *missing = describe_missing_shards(set);
    if (!missing)
        return true;
    if (!merge->options->allow_missing) {
        return fail(error, ERROR_INPUT,
                    "%s (they count from 0); name every shard's store, or give --allow-missing-shards",
                    missing);
    }
    run_note(whole, "missing shards", "%s from this run", missing);
    return true;
}

static bool join_stored_shard(const Merge *merge, Dataset *whole, const StoredShard *shard, GError **error)
{
    g_autoptr(Store) source = NULL;
    if (shard->store_path) {
        source = store_open(shard->store_path, STORE_READ, error);
        if (!source)
            return false;
    }
    g_autoptr(Dataset) dataset = store_load_run(source ? source : merge->target, shard->run_id, error);
    if (!dataset)
        return false;
    return join_shard(whole, dataset, error);
}

static bool join_set(Merge *merge, ShardSet *set, GError **error)
{
    g_autofree char *folder = g_path_get_dirname(store_path(merge->target));
    g_autoptr(Dataset) whole = spooled_dataset_create(run_create(), folder);
    if (set->summary_only)
        whole->run->flags |= RUN_SUMMARY_ONLY;
    g_array_sort(set->shards, compare_shards);
    if (!check_complete(merge, set, whole->run, error))
        return false;

    /* The same shards always give the same uuid, so merging twice adds nothing. */
    g_autoptr(GChecksum) uuid = g_checksum_new(G_CHECKSUM_MD5);
    const StoredShard *shards = (const StoredShard *)set->shards->data;
    for (guint i = 0; i < set->shards->len; i++) {
        const bool superseded = i > 0 && shards[i].index == shards[i - 1].index;
        if (!superseded) {
            if (!join_stored_shard(merge, whole, &shards[i], error))
                return false;
            g_checksum_update(uuid, (const guchar *)shards[i].uuid, (gssize)strlen(shards[i].uuid));
            merge->outcome->shards++;
        }
        const bool in_target = shards[i].store_path == NULL;
        if (in_target && !store_delete_run(merge->target, shards[i].run_id, error))
            return false;
    }
    whole->run->uuid = g_strdup(g_checksum_get_string(uuid));
    if (!finish_joining_shards(whole, error))
        return false;
    return add_unless_known(merge, whole, &merge->outcome->joined, error);
}

bool merge_stores(Store *target, const MergeOptions *options, MergeOutcome *outcome, GError **error)
{
    g_autoptr(GPtrArray) sets = g_ptr_array_new_with_free_func((GDestroyNotify)shard_set_destroy);
    g_autoptr(GHashTable) set_by_key = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    Merge merge = {
        .target = target,
        .options = options,
        .outcome = outcome,
        .sets = sets,
        .set_by_key = set_by_key,
    };
    *outcome = (MergeOutcome){0};
    if (!collect_shards_of_target(&merge, error))
        return false;
    for (const char *const *path = options->sources; *path; path++) {
        if (is_same_file(*path, store_path(target)))
            continue;
        if (!merge_source(&merge, *path, error))
            return false;
    }
    for (guint i = 0; i < sets->len; i++) {
        ShardSet *set = sets->pdata[i];
        if (!join_set(&merge, set, error)) {
            g_prefix_error(error, "run \"%s\": ", set->run_name);
            return false;
        }
    }
    return true;
}
