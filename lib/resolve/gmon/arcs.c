#include "lib/resolve/gmon/arcs.h"

#include "lib/binary/names.h"
#include "lib/resolve/gmon/arc_ends.h"

enum { BLOCK_ARCS = 1024 };

typedef struct KnownArc {
    ArcAddresses addresses; /* first, as the key of the index */
    struct KnownArc
        *next; /* in the order of the files, so a file's next arc is nearly always a few steps on */
    Id item;   /* NO_ID if it is no call in the source */
    SymbolNumber caller;
    SymbolNumber callee;
    bool may_be_jump; /* into a .part, from a site that does not call it by name */
} KnownArc;

struct KnownArcs {
    GPtrArray *blocks; /* of BLOCK_ARCS arcs each, which never move */
    size_t count;
    KnownArc before_first;
    GHashTable *index;   /* a set of KnownArc; NULL until a second file comes, since one has no repeats */
    ArcEnds *ends_ahead; /* of each of the current file's arcs, or NULL */
};

KnownArcs *known_arcs_create(void)
{
    KnownArcs *known = g_new0(KnownArcs, 1);
    known->blocks = g_ptr_array_new_with_free_func(g_free);
    return known;
}

void known_arcs_destroy(KnownArcs *known)
{
    if (!known)
        return;
    g_clear_pointer(&known->index, g_hash_table_unref);
    g_ptr_array_unref(known->blocks);
    g_free(known->ends_ahead);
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

static bool is_part(const Symbol *symbol)
{
    return symbol && symbol->part && symbol_parts(symbol->name).clone == CLONE_PART;
}

static inline ArcAddresses addresses_at(const GmonFile *file, guint position)
{
    return arc_addresses(&g_array_index(file->raw->arcs, RawArc, position), file->bias, file->symbols);
}

static ArcEnds ends_at(const GmonFile *file, guint position)
{
    return arc_ends(file->raw, file->program->binary, addresses_at(file, position));
}

void known_arcs_look_ahead(KnownArcs *known, const GmonFile *file)
{
    known->ends_ahead = g_new(ArcEnds, file->raw->arcs->len);
    for (guint i = 0; i < file->raw->arcs->len; i++)
        known->ends_ahead[i] = ends_at(file, i);
}

static KnownArc resolve_arc(const KnownArcs *known, const GmonFile *file, guint position)
{
    Locator *locator = file->locator;
    const ArcEnds ends = known->ends_ahead ? known->ends_ahead[position] : ends_at(file, position);
    const Id caller = locator_routine(locator, file->program, ends.caller);
    const Id callee = locator_routine(locator, file->program, ends.callee);
    const bool into_folded_part = !locator->modules->options.keep_clones && is_part(ends.callee);
    KnownArc arc = {.addresses = addresses_at(file, position),
                    .caller = gmon_symbol_number(file, ends.caller),
                    .callee = gmon_symbol_number(file, ends.callee),
                    .may_be_jump = into_folded_part && !ends.direct};
    /* A routine's head entering its own body is one call, not two. */
    const bool head_to_body = into_folded_part && caller == callee && !ends.caller->part;
    const ItemKey key = {.parent = caller, .routine = callee};
    arc.item = head_to_body ? NO_ID : catalog_add_item(locator->catalog, KIND_ARC, key);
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

static KnownArc *look_up_or_add(KnownArcs *known, const GmonFile *file, guint position, KnownArc *previous)
{
    const ArcAddresses addresses = addresses_at(file, position);
    KnownArc *arc = known->index ? g_hash_table_lookup(known->index, &addresses) : NULL;
    return arc ? arc : insert_after(known, previous, resolve_arc(known, file, position));
}

/* `previous` is where to start looking, and where a new arc is listed. */
static inline KnownArc *find_or_add(KnownArcs *known, const GmonFile *file, guint position,
                                    KnownArc *previous)
{
    enum { STEPS_TRIED = 4 };
    const ArcAddresses addresses = addresses_at(file, position);
    KnownArc *arc = previous->next;
    for (int step = 0; arc && step < STEPS_TRIED; step++) {
        if (equal_addresses(&arc->addresses, &addresses))
            return arc;
        arc = arc->next;
    }
    return look_up_or_add(known, file, position, previous);
}

/* A head that jumps to its .part makes the call site count both. A site's arcs are neighbours in the file. */
static bool is_counted_at_head(KnownArcs *known, const GmonFile *file, guint position, KnownArc *arc)
{
    const RawArc *raw = &g_array_index(file->raw->arcs, RawArc, 0);
    const uint64_t site = raw[position].from;
    guint first = position;
    while (first > 0 && raw[first - 1].from == site)
        first--;
    for (guint i = first; i < file->raw->arcs->len && raw[i].from == site; i++) {
        const KnownArc *other = find_or_add(known, file, i, arc);
        if (other->item == arc->item && !other->may_be_jump)
            return true;
    }
    return false;
}

size_t known_arcs_count(const KnownArcs *known)
{
    return known->count;
}

/* False if a sum overflows. */
static bool add_calls(KnownArcs *known, const GmonFile *file)
{
    const GArray *raw_arcs = file->raw->arcs;
    DenseRows *dense = &file->peer->dense[KIND_ARC];
    dense_reserve(dense, SLOT_CALLS, MAX(raw_arcs->len, catalog_last_item(file->peer->catalog, KIND_ARC)));
    KnownArc *arc = &known->before_first;
    for (guint i = 0; i < raw_arcs->len; i++) {
        const RawArc *raw = &g_array_index(raw_arcs, RawArc, i);
        arc = find_or_add(known, file, i, arc);
        file->ran[arc->caller] = true;
        file->ran[arc->callee] = true;
        if (arc->item == NO_ID || (arc->may_be_jump && is_counted_at_head(known, file, i, arc)))
            continue;
        if (!dense_add(dense, SLOT_CALLS, arc->item, raw->calls))
            return false;
    }
    return true;
}

bool known_arcs_add_rows(KnownArcs *known, const GmonFile *file, GError **error)
{
    if (known->count > 0 && !known->index)
        build_index(known);
    const bool fits = add_calls(known, file);
    g_clear_pointer(&known->ends_ahead, g_free);
    return fits ? true : fail_overflow(error);
}
