#include "lib/resolve/gmon/arcs.h"

#include "lib/binary/names.h"

enum { BLOCK_ARCS = 1024 };

typedef struct KnownArc {
    ArcAddresses addresses; /* first, as the key of the index */
    /* In the order of the files, so a file's next arc is nearly always a few steps on. */
    struct KnownArc *next;
    Id item; /* NO_ID if it is no call in the source */
    SymbolNumber caller;
    SymbolNumber callee;
    bool may_be_jump; /* into a .part, from a site that does not call it by name */
    uint8_t fit;      /* ArcFit */
    bool is_usual;    /* it has an item, is no jump, and fits */
} KnownArc;

/* What the program's symbols and code say of an arc. */
typedef struct {
    SymbolNumber caller;
    SymbolNumber callee;
    bool into_folded_part;
    bool direct; /* as in ArcEnds */
} NewArc;

/* Whoever changes these holds both this lock and the catalog's, so either will do for reading. */
struct KnownArcs {
    GRWLock lock;
    Id last_item;
    GPtrArray *blocks; /* of BLOCK_ARCS arcs each, which never move */
    size_t count;
    KnownArc before_first;
    GHashTable *index; /* a set of KnownArc; NULL until a second file or an unusual arc needs it */
    Id *routines;      /* by symbol number; NO_ID until an arc ends there */
    NewArc *ahead;     /* of each of the current file's arcs, or NULL */
};

KnownArcs *known_arcs_create(void)
{
    KnownArcs *known = g_new0(KnownArcs, 1);
    known->blocks = g_ptr_array_new_with_free_func(g_free);
    g_rw_lock_init(&known->lock);
    return known;
}

void known_arcs_destroy(KnownArcs *known)
{
    if (!known)
        return;
    g_clear_pointer(&known->index, g_hash_table_unref);
    g_ptr_array_unref(known->blocks);
    g_free(known->routines);
    g_free(known->ahead);
    g_rw_lock_clear(&known->lock);
    g_free(known);
}

static guint hash_addresses(const void *key)
{
    const uint64_t golden_ratio = 2654435761U; /* of 2 to the 32 */
    const ArcAddresses *addresses = key;
    return (guint)(addresses->site * golden_ratio + addresses->callee);
}

static gboolean equal_addresses(const void *left, const void *right)
{
    const ArcAddresses *a = left;
    const ArcAddresses *b = right;
    return a->site == b->site && a->callee == b->callee;
}

static void build_index(KnownArcs *known)
{
    known->index = g_hash_table_new(hash_addresses, equal_addresses);
    for (KnownArc *arc = known->before_first.next; arc; arc = arc->next)
        g_hash_table_add(known->index, arc);
}

static inline ArcAddresses addresses_at(const GmonFile *file, guint position)
{
    return arc_addresses(&g_array_index(file->raw->arcs, RawArc, position), file->bias,
                         file->symbols->code_end);
}

static NewArc find_ends(const GmonFile *file, guint position)
{
    const ArcEnds ends = arc_ends(file->raw, file->program->binary, addresses_at(file, position));
    const bool into_part =
        ends.callee && ends.callee->part && symbol_parts(ends.callee->name).clone == CLONE_PART;
    return (NewArc){.caller = gmon_symbol_number(file, ends.caller),
                    .callee = gmon_symbol_number(file, ends.callee),
                    .into_folded_part = into_part && !file->locator->modules->options.keep_clones,
                    .direct = ends.direct};
}

static inline Id routine_of(KnownArcs *known, const GmonFile *file, SymbolNumber symbol)
{
    if (!known->routines)
        known->routines = g_new0(Id, (size_t)file->symbols->count + 1);
    if (known->routines[symbol] == NO_ID)
        known->routines[symbol] = locator_routine(file->locator, file->program, gmon_symbol(file, symbol));
    return known->routines[symbol];
}

void known_arcs_find_ends(KnownArcs *known, const GmonFile *file)
{
    known->ahead = g_new(NewArc, file->raw->arcs->len);
    for (guint i = 0; i < file->raw->arcs->len; i++)
        known->ahead[i] = find_ends(file, i);
}

void known_arcs_add_routines(KnownArcs *known, const GmonFile *file)
{
    for (guint i = 0; i < file->raw->arcs->len; i++) {
        routine_of(known, file, known->ahead[i].caller);
        routine_of(known, file, known->ahead[i].callee);
    }
}

static KnownArc resolve_arc(KnownArcs *known, const GmonFile *file, guint position)
{
    const NewArc found = known->ahead ? known->ahead[position] : find_ends(file, position);
    const Id caller = routine_of(known, file, found.caller);
    const Id callee = routine_of(known, file, found.callee);
    /* A routine's head entering its own body is one call, not two. */
    const bool head_to_body =
        found.into_folded_part && caller == callee && !gmon_symbol(file, found.caller)->part;
    const ItemKey key = {.parent = caller, .routine = callee};
    KnownArc arc = {.addresses = addresses_at(file, position),
                    .item = head_to_body ? NO_ID : catalog_add_item(file->locator->catalog, KIND_ARC, key),
                    .caller = found.caller,
                    .callee = found.callee,
                    .may_be_jump = found.into_folded_part && !found.direct};
    arc.fit =
        (uint8_t)arc_fit(file->raw, file->program->binary, arc.addresses, gmon_symbol(file, arc.callee));
    arc.is_usual =
        arc.item != NO_ID && !arc.may_be_jump && (arc.fit == ARC_FITS_DIRECTLY || arc.fit == ARC_FITS);
    return arc;
}

static KnownArc *insert_after(KnownArcs *known, KnownArc *previous, KnownArc value)
{
    if (known->count % BLOCK_ARCS == 0)
        g_ptr_array_add(known->blocks, g_new(KnownArc, BLOCK_ARCS));
    KnownArc *block = known->blocks->pdata[known->count / BLOCK_ARCS];
    KnownArc *arc = &block[known->count % BLOCK_ARCS];
    known->count++;
    *arc = value;
    arc->next = previous->next;
    previous->next = arc;
    if (known->index)
        g_hash_table_add(known->index, arc);
    return arc;
}

static __attribute__((noinline)) KnownArc *find_further(const KnownArcs *known, const KnownArc *previous,
                                                        ArcAddresses addresses)
{
    enum { STEPS_TRIED = 4 };
    KnownArc *arc = previous->next;
    for (int step = 0; arc && step < STEPS_TRIED; step++) {
        if (equal_addresses(&arc->addresses, &addresses))
            return arc;
        arc = arc->next;
    }
    return known->index ? g_hash_table_lookup(known->index, &addresses) : NULL;
}

/* NULL if it is not known; or, until there is an index, if it does not come soon after `previous`. */
static inline KnownArc *find_arc(const KnownArcs *known, const KnownArc *previous, ArcAddresses addresses)
{
    KnownArc *next = previous->next;
    if (G_LIKELY(next && equal_addresses(&next->addresses, &addresses)))
        return next;
    return find_further(known, previous, addresses);
}

void known_arcs_learn(KnownArcs *known, const GmonFile *file)
{
    g_autoptr(GRWLockWriterLocker) locked G_GNUC_UNUSED = g_rw_lock_writer_locker_new(&known->lock);
    if (known->count > 0 && !known->index)
        build_index(known);
    bool all_are_usual = true;
    KnownArc *previous = &known->before_first;
    for (guint i = 0; i < file->raw->arcs->len; i++) {
        KnownArc *arc = find_arc(known, previous, addresses_at(file, i));
        previous = arc ? arc : insert_after(known, previous, resolve_arc(known, file, i));
        all_are_usual = all_are_usual && previous->is_usual;
    }
    if (!all_are_usual && !known->index)
        build_index(known);
    g_clear_pointer(&known->ahead, g_free);
    known->last_item = catalog_last_item(file->peer->catalog, KIND_ARC);
}

/* Positions in a file's arcs. */
typedef struct {
    guint first;
    guint end;
} ArcRange;

/* The arcs of one call site are neighbours. These are they, up to `reach` places before the position and
 * less than that after it. */
static ArcRange arcs_of_site(const GmonFile *file, guint position, guint reach)
{
    const RawArc *raw = &g_array_index(file->raw->arcs, RawArc, 0);
    const uint64_t site = raw[position].from;
    ArcRange range = {.first = position, .end = position + 1};
    while (range.first > 0 && position - range.first < reach && raw[range.first - 1].from == site)
        range.first--;
    while (range.end < file->raw->arcs->len && range.end - position < reach && raw[range.end].from == site)
        range.end++;
    return range;
}

/* A head that jumps to its .part makes the call site count both. */
static bool is_counted_at_head(const KnownArcs *known, const GmonFile *file, guint position,
                               const KnownArc *arc)
{
    const ArcRange site = arcs_of_site(file, position, G_MAXUINT);
    for (guint i = site.first; i < site.end; i++) {
        /* One that is not known ends the pass when its turn comes. */
        const KnownArc *other = find_arc(known, arc, addresses_at(file, i));
        if (other && other->item == arc->item && !other->may_be_jump)
            return true;
    }
    return false;
}

static bool neighbour_fits_directly(const KnownArcs *known, const GmonFile *file, guint position,
                                    const KnownArc *arc)
{
    const ArcRange site = arcs_of_site(file, position, SITE_NEIGHBOURS);
    for (guint i = site.first; i < site.end; i++) {
        const KnownArc *other = i == position ? NULL : find_arc(known, arc, addresses_at(file, i));
        if (other && other->fit == ARC_FITS_DIRECTLY)
            return true;
    }
    return false;
}

/* Gives whether its calls count. */
static __attribute__((noinline)) bool weigh_unusual_arc(const KnownArcs *known, const GmonFile *file,
                                                        guint position, const KnownArc *arc,
                                                        ArcDoubts *doubts)
{
    if (arc->fit == ARC_END_IN_DOUBT)
        doubts->ends++;
    if (arc->fit == ARC_SITE_IN_DOUBT && !neighbour_fits_directly(known, file, position, arc))
        doubts->sites++;
    if (arc->item == NO_ID)
        return false;
    return !arc->may_be_jump || !is_counted_at_head(known, file, position, arc);
}

ArcsOutcome known_arcs_add_rows(KnownArcs *known, const GmonFile *file, ArcDoubts *doubts)
{
    g_autoptr(GRWLockReaderLocker) locked G_GNUC_UNUSED = g_rw_lock_reader_locker_new(&known->lock);
    const RawArc *raw_arcs = (const RawArc *)file->raw->arcs->data;
    const guint count = file->raw->arcs->len;
    const DenseColumn calls = dense_reserve(&file->peer->dense[KIND_ARC], SLOT_CALLS, known->last_item);
    const uint64_t bias = file->bias;
    const uint64_t code_end = file->symbols->code_end;
    bool *in_arc = file->in_arc;
    *doubts = (ArcDoubts){0};
    const KnownArc *arc = &known->before_first;
    for (guint i = 0; i < count; i++) {
        arc = find_arc(known, arc, arc_addresses(&raw_arcs[i], bias, code_end));
        if (G_UNLIKELY(!arc))
            return ARCS_NOT_KNOWN;
        in_arc[arc->caller] = true;
        in_arc[arc->callee] = true;
        if (G_UNLIKELY(!arc->is_usual) && !weigh_unusual_arc(known, file, i, arc, doubts))
            continue;
        if (!dense_column_add(calls, arc->item, raw_arcs[i].calls))
            return ARCS_OVERFLOW;
    }
    return ARCS_ADDED;
}
