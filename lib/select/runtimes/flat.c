#include "lib/select/runtimes/flat.h"

#include "lib/model/derive.h"

static Rows take_rows(Peer *peer, Kind kind)
{
    const Rows rows = peer->rows[kind];
    peer->rows[kind] = (Rows){0};
    return rows;
}

static ItemKey key_of(const Peer *peer, Kind kind, const Row *row)
{
    return catalog_item(peer->catalog, kind, row->item)->key;
}

static Figure *add_routine_row(Peer *peer, Id routine, uint32_t thread)
{
    return peer_add(peer, KIND_ROUTINE, (ItemKey){.routine = routine}, thread);
}

static bool is_merged(const Roles *roles, Id routine)
{
    const RoutineRole *role = role_of(roles, routine);
    return role->row != routine || role->role == ROLE_MPI_CALL;
}

/* Calls within one row are no calls. */
static void fold_arcs(const Roles *roles, Peer *peer)
{
    g_auto(Rows) given = take_rows(peer, KIND_ARC);
    for (size_t i = 0; i < given.count; i++) {
        const Row *row = &given.rows[i];
        const ItemKey key = key_of(peer, KIND_ARC, row);
        const ItemKey folded = {.parent = role_of(roles, key.parent)->row,
                                .routine = role_of(roles, key.routine)->row};
        if (folded.parent != folded.routine || !is_merged(roles, key.routine))
            memcpy(peer_add(peer, KIND_ARC, folded, row->thread), row->figures, sizeof row->figures);
    }
}

static bool combine(Peer *peer, GError **error)
{
    return rows_combine(&peer->rows[KIND_ROUTINE], error) && rows_combine(&peer->rows[KIND_ARC], error);
}

/* ---- Measured ---- */

/* A merged row's calls are those from outside it, and its total is its own time with that of its calls. */
static void add_figures_of_arcs(Peer *peer, const bool *merged)
{
    const Rows *arcs = &peer->rows[KIND_ARC];
    for (size_t i = 0; i < arcs->count; i++) {
        const Row *arc = &arcs->rows[i];
        const ItemKey key = key_of(peer, KIND_ARC, arc);
        if (merged[key.routine])
            add_routine_row(peer, key.routine, arc->thread)[SLOT_CALLS] = arc->figures[SLOT_CALLS];
        if (merged[key.parent]) {
            add_routine_row(peer, key.parent, arc->thread)[SLOT_TOTAL] = arc->figures[SLOT_SELF];
            add_routine_row(peer, key.parent, arc->thread)[SLOT_TOTAL] = arc->figures[SLOT_CHILDREN];
        }
    }
}

bool fold_flat(const Roles *roles, Peer *peer, GError **error)
{
    g_autofree bool *merged = g_new0(bool, roles->of_routine->len);
    g_auto(Rows) given = take_rows(peer, KIND_ROUTINE);
    for (size_t i = 0; i < given.count; i++) {
        const Row *row = &given.rows[i];
        const Id routine = key_of(peer, KIND_ROUTINE, row).routine;
        const Id folded = role_of(roles, routine)->row;
        Figure *figures = add_routine_row(peer, folded, row->thread);
        if (!is_merged(roles, routine)) {
            memcpy(figures, row->figures, sizeof row->figures);
            continue;
        }
        merged[folded] = true;
        figures[SLOT_SELF] = row->figures[SLOT_SELF];
        if (figure_known(row->figures[SLOT_TOTAL]))
            figures[SLOT_TOTAL] = row->figures[SLOT_SELF];
    }
    fold_arcs(roles, peer);
    add_figures_of_arcs(peer, merged);
    return combine(peer, error);
}

/* ---- Estimated ---- */

static bool is_hung(const Roles *roles, Id routine)
{
    return role_of(roles, routine)->opener != NO_ID;
}

/* The runtime calls a body, once on each thread, and mcount misses that unless the runtime is linked in. One
 * call from the opener in their place gives it all the body's time. */
static void hang_bodies(const Roles *roles, Peer *peer)
{
    Rows *arcs = &peer->rows[KIND_ARC];
    size_t kept = 0;
    for (size_t i = 0; i < arcs->count; i++) {
        if (!is_hung(roles, key_of(peer, KIND_ARC, &arcs->rows[i]).routine))
            arcs->rows[kept++] = arcs->rows[i];
    }
    arcs->count = kept;

    const Rows *routines = &peer->rows[KIND_ROUTINE];
    for (size_t i = 0; i < routines->count; i++) {
        const Id body = key_of(peer, KIND_ROUTINE, &routines->rows[i]).routine;
        const ItemKey key = {.parent = role_of(roles, body)->opener, .routine = body};
        if (is_hung(roles, body))
            peer_add(peer, KIND_ARC, key, 0)[SLOT_CALLS] = 1;
    }
}

static void forget_invented_calls(const Roles *roles, Peer *peer, Kind kind)
{
    for (size_t i = 0; i < peer->rows[kind].count; i++) {
        Row *row = &peer->rows[kind].rows[i];
        if (!is_hung(roles, key_of(peer, kind, row).routine))
            continue;
        row->figures[SLOT_CALLS] = FIGURE_UNKNOWN;
        row->figures[SLOT_SELF_CALLS] = FIGURE_UNKNOWN;
    }
}

bool fold_estimated_graph(const Roles *roles, Peer *peer, GError **error)
{
    g_auto(Rows) given = take_rows(peer, KIND_ROUTINE);
    for (size_t i = 0; i < given.count; i++) {
        const Id folded = role_of(roles, key_of(peer, KIND_ROUTINE, &given.rows[i]).routine)->row;
        add_routine_row(peer, folded, 0)[SLOT_SELF] = given.rows[i].figures[SLOT_SELF];
    }
    fold_arcs(roles, peer);
    for (size_t i = 0; i < peer->rows[KIND_ARC].count; i++) {
        peer->rows[KIND_ARC].rows[i].figures[SLOT_SELF] = FIGURE_UNKNOWN;
        peer->rows[KIND_ARC].rows[i].figures[SLOT_CHILDREN] = FIGURE_UNKNOWN;
    }
    if (!combine(peer, error))
        return false;
    hang_bodies(roles, peer);
    if (!derive_from_arcs(peer, error))
        return false;
    forget_invented_calls(roles, peer, KIND_ROUTINE);
    forget_invented_calls(roles, peer, KIND_ARC);
    return true;
}
