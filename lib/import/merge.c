#include "lib/import/merge.h"

#include "lib/import/join_shards.h"
#include "lib/import/shard.h"
#include "lib/import/spool.h"
#include "lib/util/ranges.h"
#include "lib/util/same_file.h"

typedef struct {
    const char *path; /* NULL: in the target */
    int64_t id;
    int64_t imported;
    uint32_t index;
    char *uuid;
} Part;

/* The shards of one import. */
typedef struct {
    char *name;
    uint32_t count;
    bool summary_only;
    GArray *parts;
} Family;

typedef struct {
    Store *target;
    const MergeOptions *options;
    MergeOutcome *outcome;
    GHashTable *family_of; /* by shard_set_key */
    GPtrArray *families;
} Merge;

static void part_clear(Part *part)
{
    g_free(part->uuid);
}

static void family_destroy(Family *family)
{
    g_free(family->name);
    g_array_unref(family->parts);
    g_free(family);
}

/* False if the run is no shard. */
static bool add_part(const Merge *merge, const char *path, const Run *run)
{
    Shard shard = {0};
    g_autofree char *key = shard_set_key(run, &shard);
    if (!key)
        return false;
    Family *family = g_hash_table_lookup(merge->family_of, key);
    if (!family) {
        family = g_new(Family, 1);
        *family = (Family){g_strdup(run->name), shard.count, merge->options->summary_only,
                           g_array_new(FALSE, FALSE, sizeof(Part))};
        g_array_set_clear_func(family->parts, (GDestroyNotify)part_clear);
        g_ptr_array_add(merge->families, family);
        g_hash_table_insert(merge->family_of, g_steal_pointer(&key), family);
    }
    const Part part = {path, run->id, run->imported, shard.index, g_strdup(run->uuid)};
    g_array_append_val(family->parts, part);
    family->summary_only |= (run->flags & RUN_SUMMARY_ONLY) != 0;
    return true;
}

static bool add_unless_known(const Merge *merge, Dataset *dataset, guint *added, GError **error)
{
    int64_t known = 0;
    if (!store_find_uuid(merge->target, dataset->run->uuid, &known, error))
        return false;
    ++*(known ? &merge->outcome->known : added);
    dataset->run->id = 0;
    dataset->run->flags |= merge->options->summary_only ? RUN_SUMMARY_ONLY : 0;
    return known || store_add_run(merge->target, dataset, error);
}

/* Copies the store's whole runs, oldest first, and takes note of its shards. */
static bool take_in(const Merge *merge, Store *store, const char *path, GError **error)
{
    g_autoptr(GArray) ids = path ? store_find_runs(store, NULL, G_MAXINT, error)
                                 : store_find_runs_with_fact(store, FACT_SHARD, error);
    for (guint i = ids ? ids->len : 0; i-- > 0;) {
        g_autoptr(Dataset) dataset = store_load_run(store, g_array_index(ids, int64_t, i), error);
        if (!dataset || (!add_part(merge, path, dataset->run) && path &&
                         !add_unless_known(merge, dataset, &merge->outcome->copied, error)))
            return false;
    }
    return ids != NULL;
}

/* By index; of two imports of one shard, the newer first. */
static int compare_parts(gconstpointer left, gconstpointer right)
{
    const Part *a = left, *b = right;
    int order = COMPARE(a->index, b->index);
    order = order ? order : COMPARE(b->imported, a->imported);
    order = order ? order : COMPARE(b->id, a->id); /* within one second, the later in its store */
    return order ? order : strcmp(a->uuid, b->uuid);
}

static bool repeats_earlier(const Family *family, guint place)
{
    return place > 0 && g_array_index(family->parts, Part, place).index ==
                            g_array_index(family->parts, Part, place - 1).index;
}

static bool check_complete(const Merge *merge, const Family *family, Run *run, GError **error)
{
    RangeList missing = {0};
    int32_t next = 0;
    for (guint i = 0; i < family->parts->len; i++) {
        const int32_t index = (int32_t)g_array_index(family->parts, Part, i).index;
        range_list_add(&missing, next, index - 1);
        next = index + 1;
    }
    range_list_add(&missing, next, (int32_t)family->count - 1);
    if (missing.count == 0)
        return true;
    g_autofree char *listed = range_list_words(&missing);
    g_autofree char *words =
        g_strdup_printf(missing.count == 1 ? "shard %s of %u is missing" : "shards %s of %u are missing",
                        listed, family->count);
    run_note(run, "missing shards", "%s from this run", words);
    return merge->options->allow_missing ||
           fail(error, ERROR_INPUT,
                "%s (they count from 0); name every shard's store, or give --allow-missing-shards", words);
}

static bool join_part(const Merge *merge, Dataset *whole, const Part *part, GError **error)
{
    g_autoptr(Store) source = part->path ? store_open(part->path, STORE_READ, error) : NULL;
    if (part->path && !source)
        return false;
    g_autoptr(Dataset) dataset = store_load_run(source ? source : merge->target, part->id, error);
    return dataset && join_shard(whole, dataset, error);
}

static bool join_family(const Merge *merge, const Family *family, GError **error)
{
    g_autofree char *folder = g_path_get_dirname(store_path(merge->target));
    g_autoptr(Dataset) whole = spooled_dataset_create(run_create(), folder);
    whole->run->flags = family->summary_only ? RUN_SUMMARY_ONLY : 0;
    g_array_sort(family->parts, compare_parts);
    if (!check_complete(merge, family, whole->run, error))
        return false;

    /* The same shards always give the same uuid, so merging twice adds nothing. */
    g_autoptr(GChecksum) identity = g_checksum_new(G_CHECKSUM_MD5);
    for (guint i = 0; i < family->parts->len; i++) {
        const Part *part = &g_array_index(family->parts, Part, i);
        if (!repeats_earlier(family, i)) {
            g_checksum_update(identity, (const guchar *)part->uuid, -1);
            merge->outcome->shards++;
            if (!join_part(merge, whole, part, error))
                return false;
        }
        if (!part->path && !store_delete_run(merge->target, part->id, error))
            return false;
    }
    whole->run->uuid = g_strdup(g_checksum_get_string(identity));
    return finish_joining_shards(whole, error) &&
           add_unless_known(merge, whole, &merge->outcome->joined, error);
}

bool merge_stores(Store *target, const MergeOptions *options, MergeOutcome *outcome, GError **error)
{
    g_autoptr(GHashTable) family_of = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GPtrArray) families = g_ptr_array_new_with_free_func((GDestroyNotify)family_destroy);
    const Merge merge = {target, options, outcome, family_of, families};
    *outcome = (MergeOutcome){0};
    if (!take_in(&merge, target, NULL, error))
        return false;
    for (const char *const *path = options->sources; *path; path++) {
        if (is_same_file(*path, store_path(target)))
            continue;
        if (!g_file_test(*path, G_FILE_TEST_EXISTS))
            return fail(error, ERROR_INPUT, "%s: there is no such store", *path);
        g_autoptr(Store) source = store_open(*path, STORE_READ, error);
        if (!source || !take_in(&merge, source, *path, error))
            return false;
    }
    for (guint i = 0; i < families->len; i++) {
        if (!join_family(&merge, families->pdata[i], error)) {
            g_prefix_error(error, "run \"%s\": ", ((const Family *)families->pdata[i])->name);
            return false;
        }
    }
    return true;
}
