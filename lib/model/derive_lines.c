/* The times of lines and of inlined routines, from those of sampled addresses and chains of inlined calls.
 * An address names its line and the routine that holds its code. That is the line's key too, unless the code
 * was inlined; a chain says how much was, and from which routine. */
#include "lib/model/derive.h"

/* The routine whose code holds a chain of inlined calls. */
static Id host_of_chain(const Catalog *catalog, const ItemKey *chain)
{
    while (chain->parent)
        chain = &catalog_item(catalog, KIND_INLINED_LINE, chain->parent)->key;
    return chain->routine;
}

static bool fail_disagreement(const Peer *peer, GError **error)
{
    return fail(error, ERROR_STORE,
                "the store is damaged: the samples of peer %d do not fit its lines; import the run again",
                peer->rank);
}

/* `times` is by item, and `time` may be negative. */
static bool add_to_line(Catalog *catalog, Figure *times, Id routine, const ItemKey *place, Figure time)
{
    const ItemKey key = {.routine = routine, .file = place->file, .line = place->line};
    const Id line = catalog_find_item(catalog, KIND_LINE, key);
    return !__builtin_add_overflow(times[line], time, &times[line]);
}

/* What belongs to no known line collects under NO_ID. It comes to 0 once inlined code has been moved. */
static bool add_up_lines(const Peer *peer, Figure *times)
{
    Catalog *catalog = peer->catalog;
    const Rows *addresses = &peer->rows[KIND_ADDRESS];
    for (size_t i = 0; i < addresses->count; i++) {
        const Row *row = &addresses->rows[i];
        const ItemKey *address = &catalog_item(catalog, KIND_ADDRESS, row->item)->key;
        if (!add_to_line(catalog, times, address->routine, address, row->figures[SLOT_SELF]))
            return false;
    }
    const Rows *chains = &peer->rows[KIND_INLINED_LINE];
    for (size_t i = 0; i < chains->count; i++) {
        const Figure time = chains->rows[i].figures[SLOT_SELF];
        const ItemKey *chain = &catalog_item(catalog, KIND_INLINED_LINE, chains->rows[i].item)->key;
        if (!add_to_line(catalog, times, host_of_chain(catalog, chain), chain, -time))
            return false;
        if (!add_to_line(catalog, times, chain->routine, chain, time))
            return false;
    }
    return times[NO_ID] == 0;
}

bool derive_lines(Peer *peer, GError **error)
{
    const Id last_line = catalog_last_item(peer->catalog, KIND_LINE);
    g_autofree Figure *times = g_new0(Figure, (size_t)last_line + 1);
    if (!add_up_lines(peer, times))
        return fail_disagreement(peer, error);
    for (Id line = 1; line <= last_line; line++) {
        if (times[line] < 0)
            return fail_disagreement(peer, error);
        if (times[line] > 0)
            rows_add(&peer->rows[KIND_LINE], line, 0)[SLOT_SELF] = times[line];
    }
    return true;
}

bool derive_inlines(Peer *peer, GError **error)
{
    const Rows *chains = &peer->rows[KIND_INLINED_LINE];
    for (size_t i = 0; i < chains->count; i++) {
        const ItemKey *chain = &catalog_item(peer->catalog, KIND_INLINED_LINE, chains->rows[i].item)->key;
        const ItemKey key = {.parent = host_of_chain(peer->catalog, chain), .routine = chain->routine};
        /* A routine inlined into itself is just that routine. */
        if (key.parent == key.routine)
            continue;
        const Id item = catalog_find_item(peer->catalog, KIND_INLINE, key);
        if (item == NO_ID)
            return fail_disagreement(peer, error);
        rows_add(&peer->rows[KIND_INLINE], item, 0)[SLOT_SELF] = chains->rows[i].figures[SLOT_SELF];
    }
    return rows_combine(&peer->rows[KIND_INLINE], error);
}
