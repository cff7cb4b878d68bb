#include "lib/import/plan.h"

#include "lib/import/processes.h"
#include "lib/import/survey.h"

static int compare_ranks(gconstpointer left, gconstpointer right)
{
    const InputFile *a = *(InputFile *const *)left;
    const InputFile *b = *(InputFile *const *)right;
    return COMPARE(a->identity.rank, b->identity.rank);
}

static bool are_of_one_unit(FileRole role, const InputFile *a, const InputFile *b)
{
    if (role == FILES_ARE_THREADS)
        return a->identity.rank != NO_RANK && a->identity.rank == b->identity.rank;
    return role == FILES_ARE_PARTS;
}

/* Past the ranks that are missing, too. */
static int32_t first_free_rank(const GPtrArray *files)
{
    int32_t rank = 0;
    for (guint i = 0; i < files->len; i++) {
        const Identity *identity = &file_at(files, i)->identity;
        if (identity->rank != NO_RANK)
            rank = MAX(rank, MAX(identity->rank + 1, identity->ranks));
    }
    return rank;
}

static void form_units(Plan *plan, GPtrArray *remarks)
{
    GPtrArray *files = plan->chosen.files;
    const FileRole role = plan->format->role;
    rank_processes(files, remarks);
    if (role == FILES_ARE_THREADS)
        g_ptr_array_sort(files, compare_ranks);
    /* Peers without a rank, such as a rank's forked children, are numbered after those with one. */
    int32_t free_rank = first_free_rank(files);
    for (guint i = 0; i < files->len; i++) {
        if (i > 0 && are_of_one_unit(role, file_at(files, i - 1), file_at(files, i))) {
            g_array_index(plan->units, ImportUnit, plan->units->len - 1).file_count++;
            continue;
        }
        ImportUnit unit = {.first_file = i, .file_count = 1, .rank = file_at(files, i)->identity.rank};
        if (unit.rank == NO_RANK)
            unit.rank = free_rank++;
        g_array_append_val(plan->units, unit);
    }
}

static void unify_scales(const GPtrArray *files)
{
    g_autoptr(GHashTable) finest_of_counter = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < files->len; i++) {
        Identity *identity = &file_at(files, i)->identity;
        const Identity *finest = g_hash_table_lookup(finest_of_counter, identity->counter);
        if (!finest || identity->scale > finest->scale)
            g_hash_table_insert(finest_of_counter, (gpointer)identity->counter, identity);
    }
    for (guint i = 0; i < files->len; i++) {
        Identity *identity = &file_at(files, i)->identity;
        const Identity *finest = g_hash_table_lookup(finest_of_counter, identity->counter);
        identity->scale = MAX(finest->scale, 1);
    }
}

static void keep_own_units(GArray *units, Shard shard)
{
    const ShardRange own = shard_range(shard, units->len);
    g_array_set_size(units, own.end);
    if (own.first > 0)
        g_array_remove_range(units, 0, own.first);
}

Plan *plan_create(const ImportOptions *options, GError **error)
{
    g_autoptr(Plan) plan = g_new0(Plan, 1);
    plan->units = g_array_new(FALSE, FALSE, sizeof(ImportUnit));
    if (!find_files(options, &plan->found, error))
        return NULL;
    if (!choose_files(&plan->found, options, &plan->chosen, error))
        return NULL;
    if (plan->chosen.files->len > 0) {
        plan->format = file_at(plan->chosen.files, 0)->format;
        form_units(plan, options->remarks);
    }
    plan->one_unit = plan->units->len == 1 && !plan->found.own_part_only;
    unify_scales(plan->chosen.files);
    if (plan->chosen.files->len > 1 && plan->format->preview)
        plan->preview = preview_files(plan->chosen.files, plan->format->preview);
    if (options->shard.count > 0 && !plan->found.own_part_only)
        keep_own_units(plan->units, options->shard);
    return g_steal_pointer(&plan);
}

void plan_destroy(Plan *plan)
{
    if (!plan)
        return;
    if (plan->preview)
        plan->format->preview->destroy(plan->preview);
    g_array_unref(plan->units);
    chosen_files_clear(&plan->chosen);
    found_files_clear(&plan->found);
    g_free(plan);
}
