#include "lib/compare/copies.h"

#include "lib/util/plural.h"

#include <inttypes.h>

static void checksum_figures(GChecksum *checksum, const Figure *figures)
{
    g_checksum_update(checksum, (const guchar *)figures, (SLOT_CALLS + 1) * sizeof *figures);
}

/* What is quick to get: the sums of every kind, and the stated CPU time. The caller frees it. */
static char *digest_of_totals(const Dataset *dataset)
{
    g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_SHA256);
    for (Kind kind = 0; kind < KIND_COUNT; kind++) {
        if (dataset_has(dataset, kind))
            checksum_figures(checksum, dataset->totals[kind].sums);
    }
    return g_strconcat(g_checksum_get_string(checksum), dictionary_get(dataset->run->facts, FACT_CPU_TIME),
                       NULL);
}

/* Ids depend on the order of reading, so the routines' hashes are added up. */
static bool hash_routines(Dataset *dataset, uint64_t *hash, GError **error)
{
    const Summary *summary = dataset_summary(dataset, KIND_ROUTINE, error);
    if (!summary)
        return false;
    *hash = 0;
    for (Id item = 1; item <= summary_last_item(summary); item++) {
        const Tally *tally = summary_tally(summary, item);
        if (!tally)
            continue;
        const Id routine = catalog_item(dataset->catalog, KIND_ROUTINE, item)->key.routine;
        const uint64_t of_name = g_str_hash(catalog_routine(dataset->catalog, routine)->symbol);
        const uint64_t self = (uint64_t)tally->sums[SLOT_SELF];
        *hash += of_name * (of_name * self * self + self + (uint64_t)tally->sums[SLOT_CALLS]);
    }
    return true;
}

/* The caller frees it. */
static char *digest_of_figures(Dataset *dataset, GError **error)
{
    uint64_t of_routines = 0;
    if (!hash_routines(dataset, &of_routines, error))
        return NULL;
    g_autofree char *of_totals = digest_of_totals(dataset);
    return g_strdup_printf("%s %" PRIx64, of_totals, of_routines);
}

bool drop_copies(GPtrArray *datasets, Document *document, GError **error)
{
    if (datasets->len < 2)
        return true;
    const guint all = datasets->len;
    g_autoptr(GHashTable) digests = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint left = all; left > 0; left--) {
        char *digest = digest_of_figures(datasets->pdata[left - 1], error);
        if (!digest)
            return false;
        if (!g_hash_table_add(digests, digest))
            g_ptr_array_remove_index(datasets, left - 1);
    }

    const Dataset *newest = datasets->pdata[datasets->len - 1];
    const guint copies = all - datasets->len;
    const bool repeats_agree = counter_is_exact(&newest->counter) || !counter_is_measured(&newest->counter);
    if (copies > 0 && !repeats_agree) {
        document_warn(
            document,
            "'%s' has %u duplicate run%s, with the very figures of another, left out: the same file "
            "imported twice is not a repeat",
            newest->run->name, copies, plural(copies));
    }
    return true;
}
