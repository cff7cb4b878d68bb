#include "lib/report/cost_elsewhere.h"

#include "lib/source/path.h"

#include <string.h>

/* The items of one kind, in a list for each routine that holds some. */
typedef struct {
    const Summary *summary;
    Id *first; /* by routine */
    Id *next;  /* by item */
} HeldItems;

struct CostElsewhere {
    const MeasuredLines *measured;
    const Catalog *catalog;
    GHashTable *routines_by_file; /* to a GPtrArray of Routine, by rising line */
    GHashTable *unplaced_by_name; /* to a GPtrArray of Routine: those without a file */
    HeldItems inlined;
    HeldItems lines;
};

static GHashTable *groups_create(void)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)g_ptr_array_unref);
}

static void add_to_group(GHashTable *groups, const void *key, const void *member)
{
    GPtrArray *group = g_hash_table_lookup(groups, key);
    if (!group) {
        group = g_ptr_array_new();
        g_hash_table_insert(groups, (gpointer)key, group);
    }
    g_ptr_array_add(group, (gpointer)member);
}

static const GPtrArray *group_of(GHashTable *groups, const void *key)
{
    static const GPtrArray empty = {0};
    const GPtrArray *group = g_hash_table_lookup(groups, key);
    return group ? group : &empty;
}

static int compare_first_lines(gconstpointer a, gconstpointer b)
{
    return COMPARE((*(const Routine *const *)a)->line, (*(const Routine *const *)b)->line);
}

static void index_routines(const CostElsewhere *index)
{
    g_autoptr(GPtrArray) by_line = g_ptr_array_new();
    for (Id id = 1; id <= catalog_last_routine(index->catalog); id++)
        g_ptr_array_add(by_line, catalog_routine(index->catalog, id));
    g_ptr_array_sort(by_line, compare_first_lines);
    for (guint i = 0; i < by_line->len; i++) {
        const Routine *routine = by_line->pdata[i];
        if (routine->file) {
            add_to_group(index->routines_by_file, routine->file, routine);
        } else {
            add_to_group(index->unplaced_by_name, routine->name, routine);
        }
    }
}

static HeldItems held_items_make(const Catalog *catalog, const Summary *summary)
{
    const Kind kind = summary_kind(summary);
    const HeldItems held = {.summary = summary,
                            .first = g_new0(Id, (size_t)catalog_last_routine(catalog) + 1),
                            .next = g_new(Id, (size_t)summary_last_item(summary) + 1)};
    for (Id id = 1; id <= summary_last_item(summary); id++) {
        const Item *item = catalog_item(catalog, kind, id);
        const Id holder = kind == KIND_INLINE ? item->key.parent : item->key.routine;
        if (!holder || !summary_tally(summary, id))
            continue;
        held.next[id] = held.first[holder];
        held.first[holder] = id;
    }
    return held;
}

static void held_items_clear(HeldItems *held)
{
    g_free(held->first);
    g_free(held->next);
}

CostElsewhere *cost_elsewhere_create(const MeasuredLines *measured, GError **error)
{
    const Summary *inlined = view_summary(measured->view, KIND_INLINE, error);
    if (!inlined)
        return NULL;
    const Summary *lines = view_summary(measured->view, KIND_LINE, error);
    if (!lines)
        return NULL;
    CostElsewhere *index = g_new(CostElsewhere, 1);
    *index = (CostElsewhere){.measured = measured,
                             .catalog = measured->view->catalog,
                             .routines_by_file = groups_create(),
                             .unplaced_by_name = groups_create(),
                             .inlined = held_items_make(measured->view->catalog, inlined),
                             .lines = held_items_make(measured->view->catalog, lines)};
    index_routines(index);
    return index;
}

void cost_elsewhere_destroy(CostElsewhere *index)
{
    if (!index)
        return;
    g_hash_table_unref(index->routines_by_file);
    g_hash_table_unref(index->unplaced_by_name);
    held_items_clear(&index->inlined);
    held_items_clear(&index->lines);
    g_free(index);
}

/* ---- One extent ---- */

static uint32_t first_line_of(const void *routine)
{
    return ((const Routine *)routine)->line;
}

/* The set of the routines that are written in the extent. */
static GHashTable *routines_within(const CostElsewhere *index, const Extent *extent)
{
    GHashTable *within = g_hash_table_new(NULL, NULL);
    const LineSpan placed =
        span_within(group_of(index->routines_by_file, extent->file), first_line_of, extent);
    const bool spans_others = index->measured->view->run->flags & RUN_HOSTED_LINES;
    for (guint i = 0; i < placed.count; i++) {
        Routine *routine = placed.members[i];
        if (!spans_others || strcmp(routine->name, extent->routine) == 0)
            g_hash_table_add(within, routine);
    }

    const GPtrArray *unplaced = group_of(index->unplaced_by_name, extent->routine);
    for (guint i = 0; i < unplaced->len; i++)
        g_hash_table_add(within, unplaced->pdata[i]);

    const LineSpan lines = measured_lines_within(index->measured, extent);
    for (guint i = 0; i < lines.count; i++) {
        const MeasuredLine *line = lines.members[i];
        if (!line->is_count && line->item->key.routine &&
            extent_owns_line(extent, index->measured->view, line->item))
            g_hash_table_add(within, catalog_routine(index->catalog, line->item->key.routine));
    }
    return within;
}

static void add_part(GArray *parts, const char *name, const Summary *summary, const Item *item)
{
    const ListingPart part = {.name = name, .self = summary_tally(summary, item->id)->sums[SLOT_SELF]};
    if (part.self > 0)
        g_array_append_val(parts, part);
}

static void add_parts_of(const CostElsewhere *index, const Routine *routine, GHashTable *within,
                         const Extent *extent, GArray *parts)
{
    for (Id id = index->inlined.first[routine->id]; id; id = index->inlined.next[id]) {
        const Item *item = catalog_item(index->catalog, KIND_INLINE, id);
        const Routine *guest = catalog_routine(index->catalog, item->key.routine);
        if (!g_hash_table_contains(within, guest))
            add_part(parts, guest->name, index->inlined.summary, item);
    }
    for (Id id = index->lines.first[routine->id]; id; id = index->lines.next[id]) {
        const Item *item = catalog_item(index->catalog, KIND_LINE, id);
        const char *file = catalog_text(index->catalog, item->key.file);
        if (file && strcmp(file, extent->file) != 0)
            add_part(parts, source_name(file), index->lines.summary, item);
    }
}

static int compare_names(gconstpointer left, gconstpointer right)
{
    const ListingPart *a = left, *b = right;
    return strcmp(a->name, b->name);
}

static int compare_heaviest_first(gconstpointer left, gconstpointer right)
{
    const ListingPart *a = left, *b = right;
    const int by_cost = COMPARE(b->self, a->self);
    return by_cost ? by_cost : compare_names(a, b);
}

static void merge_namesakes(GArray *parts)
{
    g_array_sort(parts, compare_names);
    guint kept = 0;
    for (guint i = 0; i < parts->len; i++) {
        const ListingPart part = g_array_index(parts, ListingPart, i);
        ListingPart *previous = kept > 0 ? &g_array_index(parts, ListingPart, kept - 1) : NULL;
        if (previous && compare_names(previous, &part) == 0) {
            figure_add(&previous->self, part.self);
        } else {
            g_array_index(parts, ListingPart, kept++) = part;
        }
    }
    g_array_set_size(parts, kept);
}

void cost_elsewhere_find(const CostElsewhere *index, const Extent *extent, GArray *parts)
{
    g_autoptr(GHashTable) within = routines_within(index, extent);
    g_autoptr(GList) routines = g_hash_table_get_keys(within);
    for (const GList *routine = routines; routine; routine = routine->next)
        add_parts_of(index, routine->data, within, extent, parts);
    merge_namesakes(parts);
    g_array_sort(parts, compare_heaviest_first);
}
