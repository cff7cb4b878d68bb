#include "lib/compare/call_links.h"

/* A call, as one of its two routines sees it. */
typedef struct {
    Id other;
    bool on_side[SIDE_COUNT];
    double new_cost; /* the callee's self time, or its calls where arcs have no time */
} Link;

typedef enum { TO_CALLERS, TO_CALLEES, DIRECTION_COUNT } Direction;

struct CallLinks {
    const Comparison *comparison;
    const Alignment *routines;
    GArray **lists[DIRECTION_COUNT]; /* Link, by item; NULL for none */
    bool *is_renamed;                /* by the item of the current name */
};

static guint link_count(const GArray *list)
{
    return list ? list->len : 0;
}

static Link *link_at(const GArray *list, guint index)
{
    return &g_array_index(list, Link, index);
}

static void add_link(GArray **list, Link link)
{
    if (!*list)
        *list = g_array_new(FALSE, FALSE, sizeof(Link));
    g_array_append_val(*list, link);
}

/* NO_ID for a routine that has no row. */
static Id item_of(const CallLinks *links, Id routine)
{
    return catalog_find_item(links->comparison->set->catalog, KIND_ROUTINE, (ItemKey){.routine = routine});
}

static void add_arcs(CallLinks *links, const Alignment *arcs)
{
    const RunSet *set = links->comparison->set;
    const RunGroup *sides = links->comparison->sides;
    const Slot slot = run_set_knows(set, KIND_ARC, SLOT_SELF) ? SLOT_SELF : SLOT_CALLS;
    for (Id arc = 1; arc <= arcs->last; arc++) {
        const ItemKey *key = &catalog_item(set->catalog, KIND_ARC, arc)->key;
        const Id caller = item_of(links, key->parent);
        const Id callee = item_of(links, key->routine);
        if (!caller || !callee || caller == callee)
            continue;
        Link link = {.other = caller, .new_cost = (double)alignment_mean(arcs, arc, slot, sides[SIDE_NEW])};
        for (Side side = 0; side < SIDE_COUNT; side++)
            link.on_side[side] = alignment_has(arcs, arc, sides[side]);
        add_link(&links->lists[TO_CALLERS][callee], link);
        link.other = callee;
        add_link(&links->lists[TO_CALLEES][caller], link);
    }
}

CallLinks *call_links_create(Comparison *comparison, GError **error)
{
    const Alignment *routines = comparison_align(comparison, run_set_routine_kind(comparison->set), error);
    if (!routines)
        return NULL;
    const size_t items = (size_t)routines->last + 1;
    g_autoptr(CallLinks) links = g_new(CallLinks, 1);
    *links = (CallLinks){.comparison = comparison,
                         .routines = routines,
                         .lists = {g_new0(GArray *, items), g_new0(GArray *, items)},
                         .is_renamed = g_new0(bool, items)};
    if (routines->kind != KIND_ROUTINE || !run_set_has_kind(comparison->set, KIND_ARC))
        return g_steal_pointer(&links);
    const Alignment *arcs = comparison_align(comparison, KIND_ARC, error);
    if (!arcs)
        return NULL;
    add_arcs(links, arcs);
    return g_steal_pointer(&links);
}

void call_links_destroy(CallLinks *links)
{
    if (!links)
        return;
    for (Direction direction = 0; direction < DIRECTION_COUNT; direction++) {
        for (Id item = 1; item <= links->routines->last; item++) {
            g_clear_pointer(&links->lists[direction][item], g_array_unref);
        }
        g_free(links->lists[direction]);
    }
    g_free(links->is_renamed);
    g_free(links);
}

/* Gives the list a call to `other` in the base. */
static void link_in_base(GArray **list, Id other)
{
    for (guint i = 0; i < link_count(*list); i++) {
        if (link_at(*list, i)->other == other) {
            link_at(*list, i)->on_side[SIDE_BASE] = true;
            return;
        }
    }
    add_link(list, (Link){.other = other, .on_side[SIDE_BASE] = true});
}

void call_links_rename(CallLinks *links, Id former, Id current)
{
    links->is_renamed[current] = true;
    for (Direction direction = 0; direction < DIRECTION_COUNT; direction++) {
        const Direction back = direction == TO_CALLERS ? TO_CALLEES : TO_CALLERS;
        g_autoptr(GArray) list = g_steal_pointer(&links->lists[direction][former]);
        for (guint i = 0; i < link_count(list); i++) {
            const Id other = link_at(list, i)->other;
            link_in_base(&links->lists[direction][current], other);
            link_in_base(&links->lists[back][other], current);
        }
    }
}

static bool is_on_side(const CallLinks *links, Id routine, Side side)
{
    return links->is_renamed[routine] ||
           alignment_has(links->routines, routine, links->comparison->sides[side]);
}

static bool is_on_both_sides(const CallLinks *links, Id routine)
{
    return is_on_side(links, routine, SIDE_BASE) && is_on_side(links, routine, SIDE_NEW);
}

/* The caller if both sides have it; else NO_ID. */
static Id lasting_caller(const CallLinks *links, const GArray *callers, guint index)
{
    const Id caller = link_at(callers, index)->other;
    return is_on_both_sides(links, caller) ? caller : NO_ID;
}

bool call_links_share_caller(const CallLinks *links, Id a, Id b)
{
    const GArray *of_a = links->lists[TO_CALLERS][a];
    const GArray *of_b = links->lists[TO_CALLERS][b];
    if (!of_a || !of_b)
        return !of_a && !of_b;
    g_autoptr(GHashTable) callers = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < of_a->len; i++)
        g_hash_table_add(callers, GUINT_TO_POINTER(lasting_caller(links, of_a, i)));
    for (guint i = 0; i < of_b->len; i++) {
        if (g_hash_table_contains(callers, GUINT_TO_POINTER(lasting_caller(links, of_b, i))))
            return true;
    }
    return false;
}

/* Routines that a search has reached, as a list (Id) and as flags by item. */
typedef struct {
    GArray *list;
    bool *flags;
} Reached;

/* Adds the routines at the other end of one's calls: of those that both sides have, or of the others. */
static void follow_links(const GArray *list, bool lasting, const Reached *reached)
{
    for (guint i = 0; i < link_count(list); i++) {
        const Link *link = link_at(list, i);
        const bool is_lasting = link->on_side[SIDE_BASE] && link->on_side[SIDE_NEW];
        if (is_lasting == lasting && !reached->flags[link->other]) {
            reached->flags[link->other] = true;
            g_array_append_val(reached->list, link->other);
        }
    }
}

static void follow_changed_links(GArray *const *lists, const Reached *reached)
{
    for (guint i = 0; i < reached->list->len; i++)
        follow_links(lists[g_array_index(reached->list, Id, i)], false, reached);
}

bool *call_links_neighbours(const CallLinks *links, Id routine)
{
    const size_t items = (size_t)links->routines->last + 1;
    bool *neighbours = g_new0(bool, items);
    for (Direction direction = 0; direction < DIRECTION_COUNT; direction++) {
        GArray *const *lists = links->lists[direction];
        g_autoptr(GArray) list = g_array_new(FALSE, FALSE, sizeof(Id));
        g_autofree bool *flags = g_new0(bool, items);
        const Reached reached = {.list = list, .flags = flags};
        g_array_append_val(list, routine);

        follow_changed_links(lists, &reached);
        const guint at_no_distance = list->len;
        for (guint i = 0; i < at_no_distance; i++)
            follow_links(lists[g_array_index(list, Id, i)], true, &reached);
        follow_changed_links(lists, &reached);
        for (guint i = 1; i < list->len; i++)
            neighbours[g_array_index(list, Id, i)] = true;
    }
    return neighbours;
}

/* NO_ID if a trifling part of the routine's time comes that way: sampling misses rare calls by chance. */
static Id heaviest_new_caller(const CallLinks *links, Id routine)
{
    const double least_part = 0.1;
    const GArray *callers = links->lists[TO_CALLERS][routine];
    const Link *heaviest = NULL;
    double whole_cost = 0;
    for (guint i = 0; i < link_count(callers); i++) {
        const Link *link = link_at(callers, i);
        whole_cost += link->new_cost;
        if (!link->on_side[SIDE_BASE] && (!heaviest || link->new_cost > heaviest->new_cost))
            heaviest = link;
    }
    return heaviest && heaviest->new_cost >= least_part * whole_cost ? heaviest->other : NO_ID;
}

Id call_links_former_host(const CallLinks *links, Id routine)
{
    enum { MOST_NEW_CALLERS = 16 }; /* they may call each other in a circle */
    Id host = routine;
    for (int depth = 0; depth < MOST_NEW_CALLERS; depth++) {
        host = heaviest_new_caller(links, host);
        if (!host || is_on_both_sides(links, host))
            return host == routine ? NO_ID : host;
    }
    return NO_ID;
}
