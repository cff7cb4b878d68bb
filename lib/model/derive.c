#include "lib/model/derive.h"

static bool combine_all(Peer *peer, GError **error)
{
    for (Kind kind = 0; kind < KIND_COUNT; kind++) {
        if (!rows_combine(&peer->rows[kind], error))
            return false;
    }
    return true;
}

static bool has_statistic(const Peer *peer, const char *statistic)
{
    const Id label = catalog_find_text(peer->catalog, statistic);
    if (!label)
        return false;
    const Rows *rows = &peer->rows[KIND_PROCESS];
    for (size_t i = 0; i < rows->count; i++) {
        if (catalog_item(peer->catalog, KIND_PROCESS, rows->rows[i].item)->key.label == label)
            return true;
    }
    return false;
}

/* A statistic that is the sum of one figure over a thread's rows. */
typedef struct {
    const char *label;
    Kind kind;
    Slot slot;
    bool of_communication; /* only the rows of communication routines count */
} SummedStatistic;

/* Of two with one label, the first that finds rows stands. */
static const SummedStatistic summed_statistics[] = {
    {.label = STAT_PROFILED, .kind = KIND_ROUTINE, .slot = SLOT_SELF},
    {.label = STAT_PROFILED, .kind = KIND_LOOP, .slot = SLOT_TOTAL},
    {.label = STAT_COMMUNICATION, .kind = KIND_ROUTINE, .slot = SLOT_SELF, .of_communication = true},
};

static bool counts_towards(const Catalog *catalog, Id item, const SummedStatistic *statistic)
{
    if (!statistic->of_communication)
        return true;
    const Id routine = catalog_item(catalog, statistic->kind, item)->key.routine;
    return catalog_routine(catalog, routine)->flags & ROUTINE_COMMUNICATION;
}

/* These two give false if the sum overflows. */
static bool sum_all_dense(const DenseRows *dense, Slot slot, Figure *sum)
{
    DenseWalk walk = dense_walk(dense);
    for (Id item; dense_next(&walk, &item);) {
        if (!figure_add(sum, dense->figures[slot][item]))
            return false;
    }
    return true;
}

/* Such routines are few, so they are looked up and the rows are not searched. */
static bool sum_dense_communication(Catalog *catalog, const DenseRows *routines, Slot slot, Figure *sum)
{
    const GArray *ids = catalog_communication_routines(catalog);
    for (guint i = 0; i < ids->len; i++) {
        const Id item =
            catalog_find_item(catalog, KIND_ROUTINE, (ItemKey){.routine = g_array_index(ids, Id, i)});
        const bool has_row = item < routines->room && routines->present[item];
        if (has_row && !figure_add(sum, routines->figures[slot][item]))
            return false;
    }
    return true;
}

static bool add_dense_statistic(Peer *peer, const SummedStatistic *statistic, GError **error)
{
    const DenseRows *dense = &peer->dense[statistic->kind];
    Figure sum = FIGURE_UNKNOWN;
    const bool fits = statistic->of_communication
                          ? sum_dense_communication(peer->catalog, dense, statistic->slot, &sum)
                          : sum_all_dense(dense, statistic->slot, &sum);
    if (!fits)
        return fail_overflow(error);
    if (figure_known(sum))
        peer_add_time(peer, statistic->label, 0, sum);
    return true;
}

static bool add_summed_statistic(Peer *peer, const SummedStatistic *statistic, GError **error)
{
    if (peer_is_dense(peer, statistic->kind))
        return add_dense_statistic(peer, statistic, error);
    const Rows *rows = &peer->rows[statistic->kind];
    size_t next = 0;
    while (next < rows->count) {
        const uint32_t thread = rows->rows[next].thread;
        Figure sum = FIGURE_UNKNOWN;
        for (; next < rows->count && rows->rows[next].thread == thread; next++) {
            const Row *row = &rows->rows[next];
            if (!counts_towards(peer->catalog, row->item, statistic))
                continue;
            if (!figure_add(&sum, row->figures[statistic->slot]))
                return fail_overflow(error);
        }
        if (figure_known(sum))
            peer_add_time(peer, statistic->label, thread, sum);
    }
    return true;
}

static bool add_missing_statistics(Peer *peer, GError **error)
{
    for (size_t i = 0; i < G_N_ELEMENTS(summed_statistics); i++) {
        if (has_statistic(peer, summed_statistics[i].label))
            continue;
        if (!add_summed_statistic(peer, &summed_statistics[i], error))
            return false;
    }
    return rows_combine(&peer->rows[KIND_PROCESS], error);
}

/* Where there are stacks, whatever runs under a communication routine is communication too. */
static void add_communication_of_paths(Peer *peer)
{
    const Id last = catalog_last_item(peer->catalog, KIND_PATH);
    g_autofree bool *within = g_new0(bool, (size_t)last + 1);
    for (Id path = 1; path <= last; path++) {
        const ItemKey *key = &catalog_item(peer->catalog, KIND_PATH, path)->key;
        within[path] = within[key->parent] ||
                       catalog_routine(peer->catalog, key->routine)->flags & ROUTINE_COMMUNICATION;
    }
    const Rows *rows = &peer->rows[KIND_PATH];
    for (size_t i = 0; i < rows->count; i++) {
        if (within[rows->rows[i].item])
            peer_add_time(peer, STAT_COMMUNICATION, rows->rows[i].thread, rows->rows[i].figures[SLOT_SELF]);
    }
}

bool peer_complete(Peer *peer, GError **error)
{
    if (!combine_all(peer, error))
        return false;
    if (peer->derive & DERIVE_ROUTINES_FROM_PATHS && !has_statistic(peer, STAT_COMMUNICATION))
        add_communication_of_paths(peer);
    if ((peer->derive & (DERIVE_ROUTINES_FROM_PATHS | DERIVE_ARCS_FROM_PATHS)) &&
        !derive_from_paths(peer, error))
        return false;
    if ((peer->derive & DERIVE_TIMES_FROM_ARCS) && !derive_from_arcs(peer, error))
        return false;
    peer->derive = 0;
    return add_missing_statistics(peer, error);
}

static ArcGraph *current_arc_graph(Catalog *catalog)
{
    g_autoptr(GMutexLocker) locked G_GNUC_UNUSED = catalog_lock(catalog);
    return catalog_arc_graph(catalog);
}

bool peer_complete_dense(Peer *peer, GError **error)
{
    g_autoptr(ArcGraph) graph = current_arc_graph(peer->catalog);
    g_autoptr(GArray) recursive = g_array_new(FALSE, FALSE, sizeof(Id));
    if (!propagate_times(graph, &peer->dense[KIND_ROUTINE], &peer->dense[KIND_ARC], recursive))
        return fail_overflow(error);
    peer->derive &= ~(unsigned)DERIVE_TIMES_FROM_ARCS;

    g_autoptr(GMutexLocker) locked G_GNUC_UNUSED = catalog_lock(peer->catalog);
    mark_recursive_routines(peer->catalog, recursive);
    return peer_complete(peer, error);
}

bool peer_complete_counters(Peer *peer, guint counters, GError **error)
{
    const unsigned derive = peer->derive;
    for (guint number = 0; number < counters; number++) {
        Peer *figures = peer_in_counter(peer, number);
        figures->derive = derive;
        if (!peer_complete(figures, error))
            return false;
    }
    return true;
}
