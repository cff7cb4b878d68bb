#include "lib/model/catalog.h"

#include "lib/model/arc_graph.h"
#include "lib/model/item_index.h"
#include "lib/model/runtime.h"

#include <string.h>

enum { BLOCK_ENTRIES = 512, STRING_BLOCK_BYTES = 64 * 1024 };

/* An array whose entries never move, and whose index catches up only when it is searched. */
typedef struct {
    GPtrArray *blocks;
    size_t entry_size;
    Id last;
    Id last_indexed;
} EntryList;

struct Catalog {
    GMutex lock;
    GStringChunk *strings;
    const char *last_shared;
    GPtrArray *texts;
    GHashTable *text_ids;
    EntryList routines;
    GHashTable *routine_index; /* a set of Routine */
    EntryList items[KIND_COUNT];
    ItemIndex *item_indexes[KIND_COUNT];
    GArray *routine_items; /* routine id to KIND_ROUTINE item: the commonest search, spared its hashing */
    GArray *communication_routines; /* Id */
    ArcGraph *arc_graph;            /* NULL until it is asked for */
};

static EntryList list_create(size_t entry_size)
{
    return (EntryList){.blocks = g_ptr_array_new_with_free_func(g_free), .entry_size = entry_size};
}

static void list_clear(EntryList *list)
{
    g_ptr_array_unref(list->blocks);
}

static void *list_at(const EntryList *list, Id id)
{
    char *block = list->blocks->pdata[id / BLOCK_ENTRIES];
    return block + (id % BLOCK_ENTRIES) * list->entry_size;
}

static void *list_append(EntryList *list)
{
    list->last++;
    if (list->last / BLOCK_ENTRIES == list->blocks->len)
        g_ptr_array_add(list->blocks, g_malloc0_n(BLOCK_ENTRIES, list->entry_size));
    return list_at(list, list->last);
}

/* NULL once the index has caught up. */
static void *list_next_to_index(EntryList *list)
{
    if (list->last_indexed == list->last)
        return NULL;
    list->last_indexed++;
    return list_at(list, list->last_indexed);
}

static guint routine_hash(gconstpointer entry)
{
    const Routine *routine = entry;
    return g_str_hash(routine->symbol) + (routine->scope ? 31 * g_str_hash(routine->scope) : 0);
}

static gboolean routine_equal(gconstpointer left, gconstpointer right)
{
    const Routine *a = left, *b = right;
    return a->type == b->type && strcmp(a->symbol, b->symbol) == 0 && g_strcmp0(a->scope, b->scope) == 0;
}

Catalog *catalog_create(void)
{
    Catalog *catalog = g_new0(Catalog, 1);
    g_mutex_init(&catalog->lock);
    catalog->strings = g_string_chunk_new(STRING_BLOCK_BYTES);
    catalog->texts = g_ptr_array_new();
    g_ptr_array_add(catalog->texts, NULL);
    catalog->text_ids = g_hash_table_new(g_str_hash, g_str_equal);
    catalog->routines = list_create(sizeof(Routine));
    catalog->routine_index = g_hash_table_new(routine_hash, routine_equal);
    for (Kind kind = 0; kind < KIND_COUNT; kind++) {
        catalog->items[kind] = list_create(sizeof(Item));
        catalog->item_indexes[kind] = item_index_create(kind);
    }
    catalog->routine_items = g_array_new(FALSE, TRUE, sizeof(Id));
    catalog->communication_routines = g_array_new(FALSE, FALSE, sizeof(Id));
    return catalog;
}

void catalog_destroy(Catalog *catalog)
{
    if (!catalog)
        return;
    g_string_chunk_free(catalog->strings);
    g_ptr_array_unref(catalog->texts);
    g_hash_table_unref(catalog->text_ids);
    list_clear(&catalog->routines);
    g_hash_table_unref(catalog->routine_index);
    for (Kind kind = 0; kind < KIND_COUNT; kind++) {
        list_clear(&catalog->items[kind]);
        item_index_destroy(catalog->item_indexes[kind]);
    }
    g_array_unref(catalog->routine_items);
    g_array_unref(catalog->communication_routines);
    g_clear_pointer(&catalog->arc_graph, arc_graph_unref);
    g_mutex_clear(&catalog->lock);
    g_free(catalog);
}

GMutexLocker *catalog_lock(Catalog *catalog)
{
    return g_mutex_locker_new(&catalog->lock);
}

const char *catalog_keep(Catalog *catalog, const char *text)
{
    return text ? g_string_chunk_insert(catalog->strings, text) : NULL;
}

Id catalog_find_text(const Catalog *catalog, const char *text)
{
    return text ? GPOINTER_TO_UINT(g_hash_table_lookup(catalog->text_ids, text)) : NO_ID;
}

Id catalog_add_text(Catalog *catalog, const char *text)
{
    Id id = catalog_find_text(catalog, text);
    if (id || !text)
        return id;
    char *copy = g_string_chunk_insert(catalog->strings, text);
    id = catalog->texts->len;
    g_ptr_array_add(catalog->texts, copy);
    g_hash_table_insert(catalog->text_ids, copy, GUINT_TO_POINTER(id));
    return id;
}

const char *catalog_text(const Catalog *catalog, Id id)
{
    return catalog->texts->pdata[id];
}

Id catalog_last_text(const Catalog *catalog)
{
    return catalog->texts->len - 1;
}

/* Routines come file by file, so the last text is tried first. */
static const char *keep_shared(Catalog *catalog, const char *text)
{
    if (!text)
        return NULL;
    if (g_strcmp0(text, catalog->last_shared) != 0)
        catalog->last_shared = g_string_chunk_insert_const(catalog->strings, text);
    return catalog->last_shared;
}

Id catalog_append_routine(Catalog *catalog, const Routine *routine)
{
    Routine *kept = list_append(&catalog->routines);
    *kept = *routine;
    kept->id = catalog->routines.last;
    kept->symbol = catalog_keep(catalog, routine->symbol);
    const bool named = routine->name && strcmp(routine->name, routine->symbol) != 0;
    kept->name = named ? catalog_keep(catalog, routine->name) : kept->symbol;
    kept->scope = keep_shared(catalog, routine->scope);
    kept->file = keep_shared(catalog, routine->file);
    if (routine_is_communication(kept))
        kept->flags |= ROUTINE_COMMUNICATION;
    if (kept->flags & ROUTINE_COMMUNICATION)
        g_array_append_val(catalog->communication_routines, kept->id);
    return kept->id;
}

static Routine *find_routine(Catalog *catalog, const Routine *wanted)
{
    for (Routine *routine; (routine = list_next_to_index(&catalog->routines));)
        g_hash_table_add(catalog->routine_index, routine);
    return g_hash_table_lookup(catalog->routine_index, wanted);
}

Id catalog_add_routine(Catalog *catalog, const Routine *routine)
{
    Routine *known = find_routine(catalog, routine);
    if (!known)
        return catalog_append_routine(catalog, routine);
    if (routine->flags & ~known->flags & ROUTINE_COMMUNICATION)
        g_array_append_val(catalog->communication_routines, known->id);
    known->flags |= routine->flags;
    if (!known->file)
        known->file = keep_shared(catalog, routine->file);
    if (!known->line)
        known->line = routine->line;
    known->end_line = MAX(known->end_line, routine->end_line);
    return known->id;
}

Id catalog_find_routine(Catalog *catalog, const Routine *routine)
{
    const Routine *known = find_routine(catalog, routine);
    return known ? known->id : NO_ID;
}

Routine *catalog_routine(const Catalog *catalog, Id id)
{
    return id ? list_at(&catalog->routines, id) : NULL;
}

Id catalog_last_routine(const Catalog *catalog)
{
    return catalog->routines.last;
}

const GArray *catalog_communication_routines(const Catalog *catalog)
{
    return catalog->communication_routines;
}

static Id find_routine_item(Catalog *catalog, Id routine)
{
    GArray *items = catalog->routine_items;
    if (items->len <= catalog->routines.last)
        g_array_set_size(items, catalog->routines.last + 1);
    for (const Item *item; (item = list_next_to_index(&catalog->items[KIND_ROUTINE]));)
        g_array_index(items, Id, item->key.routine) = item->id;
    return g_array_index(items, Id, routine);
}

/* These two take a pointer, since copying a key that was just written stalls the processor. */
static inline Id find_item(Catalog *catalog, Kind kind, const ItemKey *key)
{
    if (kind == KIND_ROUTINE)
        return find_routine_item(catalog, key->routine);
    for (const Item *item; (item = list_next_to_index(&catalog->items[kind]));)
        item_index_add(catalog->item_indexes[kind], item);
    return item_index_find(catalog->item_indexes[kind], key);
}

static inline Id append_item(Catalog *catalog, Kind kind, const ItemKey *key)
{
    Item *item = list_append(&catalog->items[kind]);
    *item = (Item){.key = *key, .id = catalog->items[kind].last};
    return item->id;
}

Id catalog_find_item(Catalog *catalog, Kind kind, ItemKey key)
{
    return find_item(catalog, kind, &key);
}

Id catalog_append_item(Catalog *catalog, Kind kind, ItemKey key)
{
    return append_item(catalog, kind, &key);
}

Id catalog_add_item(Catalog *catalog, Kind kind, ItemKey key)
{
    const Id known = find_item(catalog, kind, &key);
    return known ? known : append_item(catalog, kind, &key);
}

void catalog_resize_items(Catalog *catalog, Kind kind, Id last)
{
    EntryList *list = &catalog->items[kind];
    while (list->last < last) {
        Item *item = list_append(list);
        item->id = list->last;
    }
}

Item *catalog_item(const Catalog *catalog, Kind kind, Id id)
{
    return id ? list_at(&catalog->items[kind], id) : NULL;
}

Id catalog_last_item(const Catalog *catalog, Kind kind)
{
    return catalog->items[kind].last;
}

ArcGraph *catalog_arc_graph(Catalog *catalog)
{
    const ArcGraph *kept = catalog->arc_graph;
    const bool is_current = kept && kept->last_vertex == catalog->items[KIND_ROUTINE].last &&
                            kept->last_arc == catalog->items[KIND_ARC].last;
    if (!is_current) {
        g_clear_pointer(&catalog->arc_graph, arc_graph_unref);
        catalog->arc_graph = arc_graph_create(catalog);
    }
    return arc_graph_ref(catalog->arc_graph);
}

static int compare_routine_ids(const Catalog *catalog, Id a, Id b)
{
    return a == b ? 0 : routine_compare(catalog_routine(catalog, a), catalog_routine(catalog, b));
}

static int compare_text_ids(const Catalog *catalog, Id a, Id b)
{
    return a == b ? 0 : g_strcmp0(catalog_text(catalog, a), catalog_text(catalog, b));
}

static int compare_keys(const Catalog *catalog, Referent parent, const ItemKey *a, const ItemKey *b)
{
    int order = 0;
    if (parent == REFERS_TO_ROUTINE)
        order = compare_routine_ids(catalog, a->parent, b->parent);
    if (parent == REFERS_TO_TEXT)
        order = compare_text_ids(catalog, a->parent, b->parent);
    if (order == 0)
        order = compare_text_ids(catalog, a->file, b->file);
    if (order == 0)
        order = COMPARE(a->line, b->line);
    if (order == 0)
        order = compare_routine_ids(catalog, a->routine, b->routine);
    if (order == 0)
        order = compare_text_ids(catalog, a->label, b->label);
    if (order == 0)
        order = COMPARE(a->number, b->number);
    return order;
}

/* Paths are compared frame by frame, from the innermost out. */
int catalog_compare_items(const Catalog *catalog, Kind kind, Id a, Id b)
{
    const Referent parent = kind_info(kind)->parent;
    while (a != b && a && b) {
        const ItemKey *left = &catalog_item(catalog, kind, a)->key;
        const ItemKey *right = &catalog_item(catalog, kind, b)->key;
        const int order = compare_keys(catalog, parent, left, right);
        if (order || parent != REFERS_TO_SAME_KIND)
            return order;
        a = left->parent;
        b = right->parent;
    }
    return COMPARE(a != NO_ID, b != NO_ID);
}

const Routine *path_host(const Catalog *catalog, Id path)
{
    while (path) {
        const ItemKey *key = &catalog_item(catalog, KIND_PATH, path)->key;
        const Routine *routine = catalog_routine(catalog, key->routine);
        if (!event_is_statement(routine->type) && !event_is_communication(routine->type))
            return routine;
        path = key->parent;
    }
    return NULL;
}
