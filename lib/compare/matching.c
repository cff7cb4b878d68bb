#include "lib/compare/matching.h"

#include "lib/compare/line_matching.h"
#include "lib/source/path.h"

#include <string.h>

struct Matching {
    const Catalog *own;
    Catalog *shared;
    FileMatching *files;
    Id *routines;           /* the shared routine for each of the run's own */
    GArray *routine_starts; /* Anchor */
};

/* ---- Routines whose scope differs between runs, as a local one's does when the checkout moves ---- */

/* The routines of one symbol that have no exact match. */
typedef struct {
    guint own_count;
    guint shared_count;
    const Routine *shared; /* one of them */
} UnmatchedSymbol;

typedef struct {
    GHashTable *by_symbol; /* to UnmatchedSymbol */
    GHashTable *by_place;  /* a set of the shared Routines that have a place */
} UnmatchedRoutines;

static bool has_place(const Routine *routine)
{
    return routine->file && routine->scope;
}

static guint place_hash(gconstpointer pointer)
{
    const Routine *routine = pointer;
    return g_str_hash(routine->symbol) ^ g_str_hash(routine->file);
}

/* The same routine in the same file, but for the folders in its scope. */
static gboolean place_equal(gconstpointer left, gconstpointer right)
{
    const Routine *a = left;
    const Routine *b = right;
    return a->type == b->type && strcmp(a->symbol, b->symbol) == 0 && strcmp(a->file, b->file) == 0 &&
           strcmp(source_name(a->scope), source_name(b->scope)) == 0;
}

static void unmatched_routines_clear(UnmatchedRoutines *unmatched)
{
    g_hash_table_unref(unmatched->by_symbol);
    g_hash_table_unref(unmatched->by_place);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(UnmatchedRoutines, unmatched_routines_clear)

static void add_unmatched_own(UnmatchedRoutines *unmatched, const Routine *routine)
{
    UnmatchedSymbol *symbol = g_hash_table_lookup(unmatched->by_symbol, routine->symbol);
    if (!symbol) {
        symbol = g_new0(UnmatchedSymbol, 1);
        g_hash_table_insert(unmatched->by_symbol, (gpointer)routine->symbol, symbol);
    }
    symbol->own_count++;
}

/* Call after adding the run's own. */
static void add_unmatched_shared(UnmatchedRoutines *unmatched, const Routine *routine)
{
    UnmatchedSymbol *symbol = g_hash_table_lookup(unmatched->by_symbol, routine->symbol);
    if (!symbol)
        return;
    symbol->shared_count++;
    symbol->shared = routine;
    if (has_place(routine) && !g_hash_table_contains(unmatched->by_place, routine))
        g_hash_table_add(unmatched->by_place, (gpointer)routine);
}

/* The namesake in the same file, or the only one on either side; else NO_ID. */
static Id find_moved_routine(const UnmatchedRoutines *unmatched, const Routine *routine)
{
    const UnmatchedSymbol *symbol = g_hash_table_lookup(unmatched->by_symbol, routine->symbol);
    if (!symbol)
        return NO_ID;
    if (has_place(routine)) {
        const Routine *in_same_file = g_hash_table_lookup(unmatched->by_place, routine);
        if (in_same_file)
            return in_same_file->id;
    }
    if (symbol->own_count == 1 && symbol->shared_count == 1 && symbol->shared->type == routine->type)
        return symbol->shared->id;
    return NO_ID;
}

/* ---- Routines ---- */

/* Matches those that have the same symbol, scope and type, and notes the others of both catalogs. */
static void match_identical_routines(Matching *matching, UnmatchedRoutines *unmatched)
{
    const Id last_shared = catalog_last_routine(matching->shared);
    if (last_shared == NO_ID)
        return;
    g_autofree bool *matched = g_new0(bool, (size_t)last_shared + 1);
    for (Id id = 1; id <= catalog_last_routine(matching->own); id++) {
        const Routine *routine = catalog_routine(matching->own, id);
        if (routine->flags & ROUTINE_SCOPE_IS_ADDRESS)
            continue;
        const Id match = catalog_find_routine(matching->shared, routine);
        matching->routines[id] = match;
        if (match) {
            matched[match] = true;
        } else {
            add_unmatched_own(unmatched, routine);
        }
    }
    for (Id id = 1; id <= last_shared; id++) {
        if (!matched[id])
            add_unmatched_shared(unmatched, catalog_routine(matching->shared, id));
    }
}

/* Addresses move from build to build, so routines that only they tell apart are compared as one. */
static Id pool_namesake(Catalog *shared, Routine routine)
{
    routine.scope = NULL;
    return catalog_add_routine(shared, &routine);
}

static void match_routines(Matching *matching)
{
    g_auto(UnmatchedRoutines) unmatched = {
        .by_symbol = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free),
        .by_place = g_hash_table_new(place_hash, place_equal),
    };
    match_identical_routines(matching, &unmatched);

    for (Id id = 1; id <= catalog_last_routine(matching->own); id++) {
        Routine routine = *catalog_routine(matching->own, id);
        if (routine.flags & ROUTINE_SCOPE_IS_ADDRESS) {
            matching->routines[id] = pool_namesake(matching->shared, routine);
            continue;
        }
        const Id file = file_matching_find(matching->files, routine.file);
        routine.file = catalog_text(matching->shared, file);

        if (!matching->routines[id])
            matching->routines[id] = find_moved_routine(&unmatched, &routine);
        const Routine *shared = catalog_routine(matching->shared, matching->routines[id]);
        if (!shared) {
            matching->routines[id] = catalog_append_routine(matching->shared, &routine);
        } else if (file && routine.line && shared->line && g_strcmp0(shared->file, routine.file) == 0) {
            const Anchor start = {.file = file, .own_line = routine.line, .shared_line = shared->line};
            g_array_append_val(matching->routine_starts, start);
        }
    }
}

Matching *matching_create(const Catalog *own, Catalog *shared)
{
    Matching *matching = g_new(Matching, 1);
    *matching = (Matching){.own = own,
                           .shared = shared,
                           .files = file_matching_create(own, shared),
                           .routines = g_new0(Id, (size_t)catalog_last_routine(own) + 1),
                           .routine_starts = g_array_new(FALSE, FALSE, sizeof(Anchor))};
    match_routines(matching);
    return matching;
}

void matching_destroy(Matching *matching)
{
    if (!matching)
        return;
    file_matching_destroy(matching->files);
    g_free(matching->routines);
    g_array_unref(matching->routine_starts);
    g_free(matching);
}

/* ---- Items ---- */

static ItemKey shared_line_key(const Matching *matching, const LineMatching *lines, const Item *item)
{
    const char *path = catalog_text(matching->own, item->key.file);
    const ItemKey key = {.routine = matching->routines[item->key.routine],
                         .file = file_matching_find(matching->files, path),
                         .line = item->key.line};
    return key.line ? line_matching_find(lines, key, item->text) : key;
}

Id *matching_items(Matching *matching, Kind kind)
{
    g_autoptr(LineMatching) lines = NULL;
    if (kind == KIND_LINE || kind == KIND_LINE_COUNT) {
        lines = line_matching_create(matching->own, matching->shared, kind, matching->files,
                                     matching->routine_starts);
    }
    const Id last = catalog_last_item(matching->own, kind);
    Id *shared_ids = g_new0(Id, (size_t)last + 1);
    const Id *parents = kind == KIND_PATH ? shared_ids : matching->routines;
    for (Id id = 1; id <= last; id++) {
        const Item *item = catalog_item(matching->own, kind, id);
        ItemKey key = {.routine = matching->routines[item->key.routine], .parent = parents[item->key.parent]};
        if (lines)
            key = shared_line_key(matching, lines, item);
        shared_ids[id] = catalog_add_item(matching->shared, kind, key);

        Item *shared = catalog_item(matching->shared, kind, shared_ids[id]);
        shared->flags |= item->flags;
        if (!shared->text)
            shared->text = catalog_keep(matching->shared, item->text);
    }
    return shared_ids;
}
