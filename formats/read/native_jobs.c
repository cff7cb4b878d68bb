/* A folder holds what many runs have left: a rerun replaces only the files of its own ranks. Besides its
 * ranks a job has their children, which have no rank, and processes that inherited a rank which another has
 * too. */
#include "formats/read/native_jobs.h"

#include "formats/read/native_header.h"

#include <string.h>

#define BEFORE_RANKS " of "

void native_identify(const Input *input, Identity *identity)
{
    g_auto(Lines) lines = lines_start(input);
    g_auto(NativeHeader) header = {0};
    if (!native_read_header(&lines, &header, NULL))
        return;
    identity->rank = figure_known(header.rank) ? (int32_t)header.rank : NO_RANK;
    identity->ranks = (int32_t)figure_or_zero(header.ranks);
    identity->pid = figure_or_zero(header.pid);
    identity->started = MAX(header.start, 1);
    identity->launched = figure_or_zero(header.launched);
    identity->job_recurs = header.job_recurs > 0;
    GString *job = g_string_new(NULL);
    g_string_printf(job, "%s job %s", header.method, header.job ? header.job : "without a name");
    if (figure_known(header.ranks))
        g_string_append_printf(job, BEFORE_RANKS "%" G_GINT64_FORMAT " ranks", header.ranks);
    identity->job = g_string_free(job, FALSE);
}

static bool has_rank(const Identity *file)
{
    return file->rank != NO_RANK;
}

static void keep_newest(GHashTable *newest, gpointer key, Identity *file)
{
    const Identity *so_far = g_hash_table_lookup(newest, key);
    if (!so_far || file->started > so_far->started)
        g_hash_table_insert(newest, key, file);
}

/* Its job, less the number of ranks. The caller frees it. */
static char *job_without_ranks(const Identity *file)
{
    const char *end = file->ranks ? g_strrstr(file->job, BEFORE_RANKS) : NULL;
    return end ? g_strndup(file->job, (gsize)(end - file->job)) : g_strdup(file->job);
}

/* A rank's child may not know how many ranks there are; and if it was started without the launcher's
 * variables, not even the job. It then takes the job of the ranks that it came from. */
static void adopt_children(Identity *const *files, size_t count)
{
    g_autoptr(GHashTable) rank_of_launch = g_hash_table_new(g_int64_hash, g_int64_equal);
    g_autoptr(GHashTable) rank_of_job = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GPtrArray) jobs = g_ptr_array_new_with_free_func(g_free);
    for (size_t i = 0; i < count; i++) {
        if (!has_rank(files[i]))
            continue;
        if (files[i]->launched)
            keep_newest(rank_of_launch, &files[i]->launched, files[i]);
        char *job = job_without_ranks(files[i]);
        g_ptr_array_add(jobs, job);
        keep_newest(rank_of_job, job, files[i]);
    }
    for (size_t i = 0; i < count; i++) {
        Identity *child = files[i];
        if (has_rank(child) || child->ranks)
            continue;
        const Identity *rank = g_hash_table_lookup(rank_of_launch, &child->launched);
        if (!rank)
            rank = g_hash_table_lookup(rank_of_job, child->job);
        if (!rank || strcmp(rank->job, child->job) == 0)
            continue;
        g_free(child->job);
        child->job = g_strdup(rank->job);
        child->job_recurs = true; /* nothing else says that it is not of an earlier launch */
    }
}

/* A child that states its number of ranks may have outlived its job, and so is no sign of the newest. */
static bool is_newer_than(const Identity *a, const Identity *b)
{
    const bool a_is_child = !has_rank(a) && a->ranks;
    const bool b_is_child = !has_rank(b) && b->ranks;
    return a_is_child == b_is_child ? a->started > b->started : b_is_child;
}

static void drop_other_jobs(Identity *const *files, size_t count)
{
    const Identity *newest = files[0];
    for (size_t i = 1; i < count; i++) {
        if (is_newer_than(files[i], newest))
            newest = files[i];
    }
    for (size_t i = 0; i < count; i++)
        files[i]->stale = strcmp(files[i]->job, newest->job) != 0;
}

static int64_t launch_of(const Identity *file)
{
    return file->launched ? file->launched : file->started;
}

/* Where every run has the same job, a rank's last launch is the one that counts. */
static void drop_earlier_launches(Identity *const *files, size_t count)
{
    g_autoptr(GHashTable) newest_of_rank = g_hash_table_new(NULL, NULL);
    for (size_t i = 0; i < count; i++) {
        if (!files[i]->stale && has_rank(files[i]))
            keep_newest(newest_of_rank, GINT_TO_POINTER(files[i]->rank), files[i]);
    }
    if (g_hash_table_size(newest_of_rank) == 0)
        return;
    int64_t first_launch = INT64_MAX;
    for (size_t i = 0; i < count; i++) {
        Identity *file = files[i];
        if (file->stale || !has_rank(file))
            continue;
        const Identity *newest = g_hash_table_lookup(newest_of_rank, GINT_TO_POINTER(file->rank));
        file->stale = file->job_recurs && launch_of(file) < launch_of(newest);
        if (!file->stale)
            first_launch = MIN(first_launch, launch_of(file));
    }
    for (size_t i = 0; i < count; i++) {
        if (!has_rank(files[i]) && files[i]->job_recurs && launch_of(files[i]) < first_launch)
            files[i]->stale = true;
    }
}

/* The first to start keeps the rank, since the others may be its children. Copies of one file keep it too,
 * and are refused for that. */
static void mark_repeated_ranks(Identity *const *files, size_t count)
{
    g_autoptr(GHashTable) first_of_rank = g_hash_table_new(NULL, NULL);
    for (size_t i = 0; i < count; i++) {
        if (files[i]->stale || !has_rank(files[i]))
            continue;
        const Identity *first = g_hash_table_lookup(first_of_rank, GINT_TO_POINTER(files[i]->rank));
        if (!first || files[i]->started < first->started)
            g_hash_table_insert(first_of_rank, GINT_TO_POINTER(files[i]->rank), files[i]);
    }
    for (size_t i = 0; i < count; i++) {
        Identity *file = files[i];
        if (file->stale || !has_rank(file) || !file->pid)
            continue;
        const Identity *first = g_hash_table_lookup(first_of_rank, GINT_TO_POINTER(file->rank));
        file->repeats_rank = file->pid != first->pid || file->started != first->started;
    }
}

void native_choose_run(Identity *const *files, size_t count)
{
    adopt_children(files, count);
    drop_other_jobs(files, count);
    drop_earlier_launches(files, count);
    mark_repeated_ranks(files, count);
}
