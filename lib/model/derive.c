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
    uint32_t routine_flags; /* only the rows of routines with all of these count */
} SummedStatistic;

/* Of two with one label, the first that finds rows stands. */
static const SummedStatistic summed_statistics[] = {
    {.label = STAT_PROFILED, .kind = KIND_ROUTINE, .slot = SLOT_SELF},
    {.label = STAT_PROFILED, .kind = KIND_LOOP, .slot = SLOT_TOTAL},
    {.label = STAT_COMMUNICATION,
     .kind = KIND_ROUTINE,
     .slot = SLOT_SELF,
     .routine_flags = ROUTINE_COMMUNICATION},
};

static bool counts_towards(const Catalog *catalog, Id item, const SummedStatistic *statistic)
{
    if (!statistic->routine_flags)
        return true;
    const Id routine = catalog_item(catalog, statistic->kind, item)->key.routine;
    return (catalog_routine(catalog, routine)->flags & statistic->routine_flags) == statistic->routine_flags;
}

static bool add_dense_statistic(Peer *peer, const SummedStatistic *statistic, GError **error)
{
    const DenseRows *dense = &peer->dense[statistic->kind];
    Figure sum = FIGURE_UNKNOWN;
    DenseWalk walk = dense_walk(dense);
    for (Id item; dense_next(&walk, &item);) {
        if (!counts_towards(peer->catalog, item, statistic))
            continue;
        if (!figure_add(&sum, dense->figures[statistic->slot][item]))
            return fail_overflow(error);
    }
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
