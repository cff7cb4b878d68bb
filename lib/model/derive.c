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
    const Rows *rows = &peer->rows[KIND_PROCESS];
    for (size_t i = 0; label && i < rows->count; i++) {
        if (catalog_item(peer->catalog, KIND_PROCESS, rows->rows[i].item)->key.label == label)
            return true;
    }
    return false;
}

/* Adds up one figure, thread by thread, over the routines that have all of the flags. */
static bool add_statistic(Peer *peer, const char *statistic, Kind kind, Slot slot, uint32_t flags,
                          GError **error)
{
    if (has_statistic(peer, statistic))
        return true;
    const Rows *rows = &peer->rows[kind];
    for (size_t i = 0; i < rows->count;) {
        const uint32_t thread = rows->rows[i].thread;
        Figure sum = FIGURE_UNKNOWN;
        for (; i < rows->count && rows->rows[i].thread == thread; i++) {
            if (flags) {
                const Id routine = catalog_item(peer->catalog, kind, rows->rows[i].item)->key.routine;
                if ((catalog_routine(peer->catalog, routine)->flags & flags) != flags)
                    continue;
            }
            if (!figure_add(&sum, rows->rows[i].figures[slot]))
                return fail_overflow(error);
        }
        if (figure_known(sum))
            peer_add_time(peer, statistic, thread, sum);
    }
    return true;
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
    return add_statistic(peer, STAT_PROFILED, KIND_ROUTINE, SLOT_SELF, 0, error) &&
           add_statistic(peer, STAT_PROFILED, KIND_LOOP, SLOT_TOTAL, 0, error) &&
           add_statistic(peer, STAT_COMMUNICATION, KIND_ROUTINE, SLOT_SELF, ROUTINE_COMMUNICATION, error) &&
           rows_combine(&peer->rows[KIND_PROCESS], error);
}
