#include "formats/read/cube/threads.h"

#include "formats/scan.h"
#include "lib/util/limits.h"

static const CubeGroup *group_at(const CubeAnchor *anchor, guint place)
{
    return &g_array_index(anchor->groups, CubeGroup, place);
}

static bool is_process(const CubeGroup *group)
{
    return g_str_equal(group->type, "process");
}

/* Score-P counts devices too when it gives out <rank>, so the name is the surer source. */
static int32_t rank_of(const CubeGroup *process)
{
    const char *at = process->name;
    Figure rank = 0;
    if (scan_word(&at, "MPI Rank") && scan_count(&at, &rank) && rank < LIMIT_PEERS)
        return (int32_t)rank;
    return (int32_t)process->rank;
}

/* What Score-P calls a column of several threads, under each SCOREP_PROFILING_FORMAT that merges them. */
static bool stands_for_several_threads(const CubeLocation *location)
{
    static const char *const names[] = {"aggregated threads", "aggregated worker threads", "cluster 0", NULL};
    return g_strv_contains(names, location->name);
}

static GHashTable *processes_by_name(const CubeAnchor *anchor)
{
    GHashTable *processes = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint place = 0; place < anchor->groups->len; place++) {
        const CubeGroup *group = group_at(anchor, place);
        if (is_process(group))
            g_hash_table_insert(processes, (gpointer)group->name, (gpointer)group);
    }
    return processes;
}

static bool add_threads(GArray *threads, const CubeAnchor *anchor, const Reading *reading, GError **error)
{
    g_autoptr(GHashTable) processes = processes_by_name(anchor);
    for (guint i = 0; i < anchor->locations->len; i++) {
        const CubeLocation *location = &g_array_index(anchor->locations, CubeLocation, i);
        if (stands_for_several_threads(location)) {
            return fail(error, ERROR_INPUT,
                        "the threads of each rank were merged, which is not read; measure without "
                        "SCOREP_PROFILING_FORMAT");
        }
        const CubeGroup *group = group_at(anchor, location->group);
        const CubeGroup *process = is_process(group) ? group : g_hash_table_lookup(processes, group->creator);
        if (!process) {
            reading_warn(reading, "%s belongs to no rank, and is left out", group->name);
            continue;
        }
        const bool is_stream = process != group || g_str_equal(location->type, "gpu");
        const CubeThread thread = {.rank = rank_of(process),
                                   .number = is_stream ? 0 : location->thread,
                                   .column = location->column,
                                   .is_stream = is_stream,
                                   .host = process->host};
        g_array_append_val(threads, thread);
    }
    return threads->len > 0 || fail(error, ERROR_INPUT, "it defines no process");
}

static int compare_threads(gconstpointer left, gconstpointer right)
{
    const CubeThread *a = left;
    const CubeThread *b = right;
    int order = COMPARE(a->rank, b->rank);
    if (order == 0)
        order = COMPARE(a->is_stream, b->is_stream);
    if (order == 0)
        order = COMPARE(a->number, b->number);
    return order != 0 ? order : COMPARE(a->column, b->column);
}

/* Expects them sorted. */
static bool number_streams(GArray *threads, GError **error)
{
    for (guint i = 1; i < threads->len; i++) {
        CubeThread *thread = &g_array_index(threads, CubeThread, i);
        const CubeThread *previous = thread - 1;
        if (thread->rank != previous->rank)
            continue;
        if (thread->is_stream)
            thread->number = previous->number + 1;
        if (thread->number == previous->number) {
            return fail(error, ERROR_INPUT, "it defines thread %u of rank %d twice", thread->number,
                        thread->rank);
        }
    }
    return true;
}

GArray *cube_threads_list(const CubeAnchor *anchor, const Reading *reading, GError **error)
{
    g_autoptr(GArray) threads = g_array_new(FALSE, FALSE, sizeof(CubeThread));
    if (!add_threads(threads, anchor, reading, error))
        return NULL;
    g_array_sort(threads, compare_threads);
    return number_streams(threads, error) ? g_steal_pointer(&threads) : NULL;
}
