/* A runtime's frames leave the stack, and their self time goes to one leaf under the nearest frame of the
 * program's. The frames that stay keep their totals, which recursion makes more than the sum of what is under
 * them.
 *
 * A worker's stack starts in the OpenMP runtime, and does not say who opened the region. The thread that did
 * runs the body too, so its paths to that body are the worker's *openings*. With several, the worker's time
 * is shared as the opening threads' was. */
#include "lib/select/runtimes/stacks.h"

#include "lib/model/derive.h"

enum { MOST_OPENINGS = 16 };

typedef enum {
    IN_PROGRAM,
    IN_LIBRARY, /* under the call of a standard library, which takes the time */
    IN_THREAD_START,
    IN_MPI_LIBRARY, /* before any call of its interface */
    IN_OPENMP,
    IN_LEAF /* an MPI call or OpenMP's wait, which takes all that is under it */
} Zone;

/* One of the folded paths that a path's time goes to. */
typedef struct {
    Id path;
    Id anchor;          /* the nearest frame of the program's, itself included; or NO_ID */
    double share_until; /* the shares of the path's places up to this one, which makes 1 at the last */
} Place;

typedef struct {
    Zone zone;
    Id leaf;      /* outside the program: the routine that takes the time */
    Id call_file; /* outside the program: where it was left */
    uint32_t call_line;
    bool has_no_opener; /* in OpenMP, on a thread that started there */
    bool is_grafted;    /* a worker's first frame, so its total is new to the frames above it */
    guint first_place;
    guint places;
} Fate;

typedef struct {
    ItemKey key; /* of the body's folded path */
    Figure weight;
} Opening;

struct StackFolding {
    const Roles *roles;
    Id last_path; /* before any was added */
    Fate *fates;  /* by path */
    GArray *places;
    GHashTable *openings; /* a routine to a GArray of Opening */
    bool estimates;
};

static Item *path_item(const StackFolding *folding, Id path)
{
    return catalog_item(folding->roles->catalog, KIND_PATH, path);
}

static Place place_at(const StackFolding *folding, const Fate *fate, guint index)
{
    return g_array_index(folding->places, Place, fate->first_place + index);
}

/* ---- A frame's zone ---- */

static bool lacks_symbol(const StackFolding *folding, Id routine)
{
    return catalog_routine(folding->roles->catalog, routine)->flags & ROUTINE_PLACEHOLDER;
}

/* A C library without debug information has no symbols for a thread's first frames. */
static bool starts_thread(const StackFolding *folding, const ItemKey *key)
{
    if (role_of(folding->roles, key->routine)->role == ROLE_THREAD_START)
        return true;
    const Routine *routine = catalog_routine(folding->roles->catalog, key->routine);
    return !key->parent && routine->flags & ROUTINE_PLACEHOLDER &&
           routine_module_flags(routine) & ROUTINE_STANDARD_LIBRARY;
}

static Zone zone_of(const StackFolding *folding, const ItemKey *key, Zone outer)
{
    const Role role = role_of(folding->roles, key->routine)->role;
    if (outer == IN_LEAF || role == ROLE_MPI_CALL || (outer == IN_OPENMP && role == ROLE_WAIT))
        return IN_LEAF;
    if (outer == IN_MPI_LIBRARY || role == ROLE_MPI_INNER)
        return IN_MPI_LIBRARY;
    if (role == ROLE_OPENMP)
        return IN_OPENMP;
    if (starts_thread(folding, key))
        return IN_THREAD_START;
    const Id caller = key->parent ? path_item(folding, key->parent)->key.routine : NO_ID;
    const bool is_inner = outer != IN_THREAD_START && role_of(folding->roles, caller)->is_standard &&
                          role_of(folding->roles, key->routine)->is_standard;
    return is_inner ? IN_LIBRARY : IN_PROGRAM;
}

static Id leaf_of(const StackFolding *folding, const ItemKey *key, const Fate *outer)
{
    const RoutineRole *role = role_of(folding->roles, key->routine);
    if (outer->zone == IN_LEAF || role->role == ROLE_MPI_CALL)
        return outer->zone == IN_LEAF ? outer->leaf : role->row;
    const bool continues_openmp =
        outer->zone == IN_OPENMP &&
        (role->role == ROLE_WAIT || (role->role == ROLE_OPENMP && lacks_symbol(folding, key->routine)));
    return outer->zone == IN_MPI_LIBRARY || continues_openmp ? outer->leaf : role->row;
}

static bool is_at_thread_start(const ItemKey *key, const Fate *outer)
{
    return !key->parent || outer->zone == IN_THREAD_START ||
           (outer->zone == IN_OPENMP && outer->has_no_opener);
}

static Fate fate_of(const StackFolding *folding, const ItemKey *key)
{
    const Fate *outer = &folding->fates[key->parent];
    const bool from_program = outer->zone == IN_PROGRAM;
    return (Fate){.zone = zone_of(folding, key, outer->zone),
                  .leaf = leaf_of(folding, key, outer),
                  .call_file = from_program ? key->file : outer->call_file,
                  .call_line = from_program ? key->line : outer->call_line,
                  .has_no_opener = is_at_thread_start(key, outer),
                  .first_place = folding->places->len};
}

/* ---- Its places ---- */

static void add_place(StackFolding *folding, const Item *source, Fate *fate, ItemKey key, double share_until)
{
    const Id path = catalog_add_item(folding->roles->catalog, KIND_PATH, key);
    const bool stays = fate->zone == IN_PROGRAM;
    if (stays && path != source->id)
        path_item(folding, path)->flags |= fate->is_grafted ? source->flags & ITEM_RECURSIVE : source->flags;
    const Place place = {.path = path, .anchor = stays ? path : key.parent, .share_until = share_until};
    g_array_append_val(folding->places, place);
    fate->places++;
}

static void follow_outer_frame(StackFolding *folding, const Item *source, Fate *fate)
{
    const Fate *outer = &folding->fates[source->key.parent];
    for (guint i = 0; i < outer->places; i++) {
        const Place above = place_at(folding, outer, i);
        if (fate->zone == IN_LIBRARY) {
            g_array_append_val(folding->places, above);
            fate->places++;
            continue;
        }
        const ItemKey key = {
            .parent = above.anchor, .routine = fate->leaf, .file = fate->call_file, .line = fate->call_line};
        add_place(folding, source, fate, key, above.share_until);
    }
}

static bool is_under(const StackFolding *folding, Id path, Id ancestor)
{
    while (path && path != ancestor)
        path = path_item(folding, path)->key.parent;
    return path == ancestor;
}

/* Some sources put the process's name above every thread's frames, and the worker must stay under that. */
static GArray *usable_openings(const StackFolding *folding, const Item *source)
{
    const GArray *all = g_hash_table_lookup(folding->openings, GUINT_TO_POINTER(source->key.routine));
    const Id root = place_at(folding, &folding->fates[source->key.parent], 0).anchor;
    GArray *usable = g_array_new(FALSE, FALSE, sizeof(Opening));
    for (guint i = 0; all && i < all->len && usable->len < MOST_OPENINGS; i++) {
        const Opening *opening = &g_array_index(all, Opening, i);
        if (is_under(folding, opening->key.parent, root))
            g_array_append_vals(usable, opening, 1);
    }
    return usable;
}

static void graft(StackFolding *folding, const Item *source, Fate *fate)
{
    g_autoptr(GArray) openings = usable_openings(folding, source);
    fate->is_grafted = openings->len > 0;
    folding->estimates |= openings->len > 1;
    double whole = 0;
    for (guint i = 0; i < openings->len; i++)
        whole += (double)g_array_index(openings, Opening, i).weight;
    double so_far = 0;
    for (guint i = 0; i < openings->len; i++) {
        const Opening *opening = &g_array_index(openings, Opening, i);
        so_far += (double)opening->weight;
        add_place(folding, source, fate, opening->key, so_far / whole);
    }
}

static bool starts_worker(const StackFolding *folding, const ItemKey *key, const Fate *fate)
{
    const bool from_openmp = folding->fates[key->parent].zone == IN_OPENMP;
    const bool is_body = role_of(folding->roles, key->routine)->role == ROLE_BODY;
    return fate->zone == IN_PROGRAM && fate->has_no_opener && (from_openmp || is_body);
}

static void decide_fates(StackFolding *folding)
{
    const Place above_roots = {.share_until = 1};
    g_array_set_size(folding->places, 0);
    g_array_append_val(folding->places, above_roots);
    folding->fates[NO_ID] = (Fate){.zone = IN_PROGRAM, .places = 1};
    for (Id path = 1; path <= folding->last_path; path++) {
        const Item *source = path_item(folding, path);
        Fate *fate = &folding->fates[path];
        *fate = fate_of(folding, &source->key);
        if (starts_worker(folding, &source->key, fate))
            graft(folding, source, fate);
        if (!fate->is_grafted)
            follow_outer_frame(folding, source, fate);
    }
}

/* ---- Openings ---- */

static void add_opening(StackFolding *folding, ItemKey key, Figure weight)
{
    GArray *openings = g_hash_table_lookup(folding->openings, GUINT_TO_POINTER(key.routine));
    if (!openings) {
        openings = g_array_new(FALSE, FALSE, sizeof(Opening));
        g_hash_table_insert(folding->openings, GUINT_TO_POINTER(key.routine), openings);
    }
    const Opening opening = {.key = key, .weight = weight};
    g_array_append_val(openings, opening);
}

static Figure total_of(const Summary *paths, Id path)
{
    const Tally *tally = summary_tally(paths, path);
    return tally ? figure_or_zero(tally->sums[SLOT_TOTAL]) : 0;
}

static Id folded_path(const StackFolding *folding, Id path)
{
    return place_at(folding, &folding->fates[path], 0).path;
}

static void find_sampled_openings(StackFolding *folding, const Summary *paths)
{
    for (Id path = 1; path <= folding->last_path; path++) {
        const Fate *fate = &folding->fates[path];
        const ItemKey *key = &path_item(folding, path)->key;
        const bool is_body = role_of(folding->roles, key->routine)->role == ROLE_BODY;
        const bool is_entered = is_body || folding->fates[key->parent].zone == IN_OPENMP;
        if (fate->zone == IN_PROGRAM && is_entered && !fate->has_no_opener && total_of(paths, path) > 0)
            add_opening(folding, path_item(folding, folded_path(folding, path))->key, total_of(paths, path));
    }
}

/* By routine: its heaviest path, or NO_ID. */
static Id *heaviest_paths(const StackFolding *folding, const Summary *paths)
{
    Id *heaviest = g_new0(Id, folding->roles->of_routine->len);
    for (Id path = 1; path <= folding->last_path; path++) {
        Id *best = &heaviest[path_item(folding, path)->key.routine];
        if (folding->fates[path].zone == IN_PROGRAM && total_of(paths, path) > total_of(paths, *best))
            *best = path;
    }
    return heaviest;
}

/* For a body that no opening thread was sampled in. */
static void find_named_openings(StackFolding *folding, const Summary *paths)
{
    g_autofree Id *heaviest = heaviest_paths(folding, paths);
    for (Id body = 1; body < folding->roles->of_routine->len; body++) {
        const Id opener_path = heaviest[role_of(folding->roles, body)->opener];
        if (!opener_path || g_hash_table_contains(folding->openings, GUINT_TO_POINTER(body)))
            continue;
        add_opening(folding, (ItemKey){.parent = folded_path(folding, opener_path), .routine = body}, 1);
        folding->estimates = true;
    }
}

static int heaviest_first(const void *left, const void *right, void *catalog)
{
    const Opening *a = left;
    const Opening *b = right;
    if (a->weight != b->weight)
        return COMPARE(b->weight, a->weight);
    const int order = catalog_compare_items(catalog, KIND_PATH, a->key.parent, b->key.parent);
    return order ? order : COMPARE(a->key.line, b->key.line);
}

static void sort_openings(G_GNUC_UNUSED void *routine, void *openings, void *catalog)
{
    g_array_sort_with_data(openings, heaviest_first, catalog);
}

StackFolding *stack_folding_create(const Roles *roles, const Summary *paths)
{
    const Id last_path = catalog_last_item(roles->catalog, KIND_PATH);
    StackFolding *folding = g_new(StackFolding, 1);
    *folding =
        (StackFolding){.roles = roles,
                       .last_path = last_path,
                       .fates = g_new(Fate, (size_t)last_path + 1),
                       .places = g_array_new(FALSE, FALSE, sizeof(Place)),
                       .openings = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref)};
    decide_fates(folding);
    find_sampled_openings(folding, paths);
    find_named_openings(folding, paths);
    g_hash_table_foreach(folding->openings, sort_openings, roles->catalog);
    if (g_hash_table_size(folding->openings) > 0)
        decide_fates(folding); /* now with somewhere for the workers to go */
    return folding;
}

void stack_folding_destroy(StackFolding *folding)
{
    if (!folding)
        return;
    g_free(folding->fates);
    g_array_unref(folding->places);
    g_hash_table_unref(folding->openings);
    g_free(folding);
}

bool stack_folding_estimates(const StackFolding *folding)
{
    return folding->estimates;
}

/* ---- A peer's rows ---- */

static Figure part_until(Figure figure, double share)
{
    return share >= 1 ? figure : figure_round((double)figure * share);
}

/* The parts of one figure add up to it exactly. */
static Figure part_between(Figure figure, double from, double until)
{
    return part_until(figure_or_zero(figure), until) - part_until(figure_or_zero(figure), from);
}

static void add_path_row(Rows *rows, Id path, uint32_t thread, Figure self, Figure total)
{
    Figure *figures = rows_add(rows, path, thread);
    figures[SLOT_SELF] = self;
    figures[SLOT_TOTAL] = total;
}

static void add_to_openers(const StackFolding *folding, const Row *row, Id grafted, Figure total, Rows *rows)
{
    const Fate *outer = &folding->fates[path_item(folding, row->item)->key.parent];
    const Id root = place_at(folding, outer, 0).anchor;
    for (Id at = path_item(folding, grafted)->key.parent; at != root; at = path_item(folding, at)->key.parent)
        add_path_row(rows, at, row->thread, 0, total);
}

static Figure total_added_by(const Fate *fate, const Row *row)
{
    if (fate->zone == IN_LIBRARY)
        return 0; /* the call's holds it */
    return row->figures[fate->zone == IN_PROGRAM ? SLOT_TOTAL : SLOT_SELF];
}

static void fold_row(const StackFolding *folding, const Row *row, Rows *rows)
{
    const Fate *fate = &folding->fates[row->item];
    double share_before = 0;
    for (guint i = 0; i < fate->places; i++) {
        const Place place = place_at(folding, fate, i);
        const Figure self = part_between(row->figures[SLOT_SELF], share_before, place.share_until);
        const Figure total = part_between(total_added_by(fate, row), share_before, place.share_until);
        share_before = place.share_until;
        if (self > 0 || total > 0)
            add_path_row(rows, place.path, row->thread, self, total);
        if (fate->is_grafted && total > 0)
            add_to_openers(folding, row, place.path, total, rows);
    }
}

static bool is_own_work(const Roles *roles, Id routine)
{
    return role_of(roles, routine)->role == ROLE_WORK && !role_of(roles, routine)->is_standard;
}

/* A recursive call is in no path, and its arc has no time. */
static void keep_recursive_arcs(const Roles *roles, Rows *arcs)
{
    size_t kept = 0;
    for (size_t i = 0; i < arcs->count; i++) {
        const ItemKey *key = &catalog_item(roles->catalog, KIND_ARC, arcs->rows[i].item)->key;
        const bool is_own = is_own_work(roles, key->parent) && is_own_work(roles, key->routine);
        if (is_own && !figure_known(arcs->rows[i].figures[SLOT_SELF]))
            arcs->rows[kept++] = arcs->rows[i];
    }
    arcs->count = kept;
}

bool fold_stacks(const StackFolding *folding, Peer *peer, GError **error)
{
    g_auto(Rows) given = peer->rows[KIND_PATH];
    peer->rows[KIND_PATH] = (Rows){0};
    for (size_t i = 0; i < given.count; i++)
        fold_row(folding, &given.rows[i], &peer->rows[KIND_PATH]);
    if (!rows_combine(&peer->rows[KIND_PATH], error))
        return false;
    peer->rows[KIND_ROUTINE].count = 0;
    keep_recursive_arcs(folding->roles, &peer->rows[KIND_ARC]);
    peer->derive = DERIVE_ROUTINES_FROM_PATHS | DERIVE_ARCS_FROM_PATHS;
    return derive_from_paths(peer, error);
}
