#include "lib/model/catalog.h"

#include <string.h>

enum { BLOCK_ENTRIES = 512, STRING_BLOCK_BYTES = 64 * 1024 };

/* An array whose entries never move, with a hash index that catches up only when it is searched. */
typedef struct {
    GPtrArray *blocks;
    size_t entry_size;
    Id last;
    GHashTable *index;
    Id last_indexed;
} Shelf;

struct Catalog {
    GStringChunk *strings;
    GPtrArray *texts;
    GHashTable *text_ids;
    Shelf routines;
    Shelf items[KIND_COUNT];
    GArray *routine_items; /* routine id to KIND_ROUTINE item: the commonest search, spared its hashing */
};

const char *event_type_name(EventType type)
{
    static const char *const names[EVENT_TYPE_COUNT] = {
        "routine", "region",    "do_loop",    "forall",      "array_assignment", "send",
        "receive", "broadcast", "collective", "socket_send", "socket_receive",   "wait",
    };
    return names[type];
}

bool event_is_statement(EventType type)
{
    return type == EVENT_DO_LOOP || type == EVENT_FORALL || type == EVENT_ARRAY_ASSIGNMENT;
}

static Shelf shelf_make(size_t entry_size, GHashFunc hash, GEqualFunc equal)
{
    return (Shelf){.blocks = g_ptr_array_new_with_free_func(g_free),
                   .entry_size = entry_size,
                   .index = g_hash_table_new(hash, equal)};
}

static void shelf_clear(Shelf *shelf)
{
    g_ptr_array_unref(shelf->blocks);
    g_hash_table_unref(shelf->index);
}

static void *shelf_at(const Shelf *shelf, Id id)
{
    return (char *)shelf->blocks->pdata[id / BLOCK_ENTRIES] + id % BLOCK_ENTRIES * shelf->entry_size;
}

static void *shelf_grow(Shelf *shelf)
{
    shelf->last++;
    if (shelf->last / BLOCK_ENTRIES == shelf->blocks->len)
        g_ptr_array_add(shelf->blocks, g_malloc0_n(BLOCK_ENTRIES, shelf->entry_size));
    return shelf_at(shelf, shelf->last);
}

static void *shelf_find(Shelf *shelf, const void *wanted)
{
    while (shelf->last_indexed < shelf->last)
        g_hash_table_add(shelf->index, shelf_at(shelf, ++shelf->last_indexed));
    return g_hash_table_lookup(shelf->index, wanted);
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

static guint key_hash(gconstpointer entry)
{
    const ItemKey *key = entry;
    const uint64_t mixed = ((uint64_t)key->routine << 32 | key->parent) * 0x9e3779b97f4a7c15U +
                           ((uint64_t)key->file << 32 | key->line) * 0xc2b2ae3d27d4eb4fU +
                           ((uint64_t)key->number + ((uint64_t)key->label << 48)) * 0x165667b19e3779f9U;
    return (guint)(mixed >> 32);
}

static gboolean key_equal(gconstpointer left, gconstpointer right)
{
    const ItemKey *a = left, *b = right;
    return a->routine == b->routine && a->parent == b->parent && a->file == b->file && a->line == b->line &&
           a->label == b->label && a->number == b->number;
}

Catalog *catalog_create(void)
{
    Catalog *catalog = g_new0(Catalog, 1);
    catalog->strings = g_string_chunk_new(STRING_BLOCK_BYTES);
    catalog->texts = g_ptr_array_new();
    g_ptr_array_add(catalog->texts, NULL);
    catalog->text_ids = g_hash_table_new(g_str_hash, g_str_equal);
    catalog->routines = shelf_make(sizeof(Routine), routine_hash, routine_equal);
    for (Kind kind = 0; kind < KIND_COUNT; kind++)
        catalog->items[kind] = shelf_make(sizeof(Item), key_hash, key_equal);
    catalog->routine_items = g_array_new(FALSE, TRUE, sizeof(Id));
    return catalog;
}

void catalog_destroy(Catalog *catalog)
{
    if (!catalog)
        return;
    g_string_chunk_free(catalog->strings);
    g_ptr_array_unref(catalog->texts);
    g_hash_table_unref(catalog->text_ids);
    shelf_clear(&catalog->routines);
    for (Kind kind = 0; kind < KIND_COUNT; kind++)
        shelf_clear(&catalog->items[kind]);
    g_array_unref(catalog->routine_items);
    g_free(catalog);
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

static bool is_mpi_call(const char *symbol)
{
    return g_ascii_strncasecmp(symbol + (g_ascii_tolower(symbol[0]) == 'p'), "mpi_", 4) == 0;
}

void routine_note_module(Routine *routine, const char *module_path)
{
    static const char *const libraries[] = {"libmpi.",  "libmpi_",  "libmpich", "libmpifort", "libopen-pal.",
                                            "libucp.",  "libuct",   "libucs.",  "libfabric.", "libpsm2.",
                                            "mca_btl_", "mca_pml_", "mca_coll_"};
    const char *slash = strrchr(module_path, '/'), *file = slash ? slash + 1 : module_path;
    /* A stub has the name of every other module's stub for the same routine. */
    for (size_t i = 0; i < G_N_ELEMENTS(libraries) && (*file == 'l' || *file == 'm'); i++) {
        if (strncmp(file, libraries[i], strlen(libraries[i])) == 0 &&
            !g_str_has_suffix(routine->symbol, "@plt"))
            routine->flags |= ROUTINE_COMMUNICATION;
    }
}

static const char *keep_shared(Catalog *catalog, const char *text)
{
    return text ? g_string_chunk_insert_const(catalog->strings, text) : NULL;
}

Id catalog_append_routine(Catalog *catalog, const Routine *routine)
{
    Routine *kept = shelf_grow(&catalog->routines);
    *kept = *routine;
    kept->id = catalog->routines.last;
    kept->symbol = catalog_keep(catalog, routine->symbol);
    const bool named = routine->name && strcmp(routine->name, routine->symbol) != 0;
    kept->name = named ? catalog_keep(catalog, routine->name) : kept->symbol;
    kept->scope = keep_shared(catalog, routine->scope);
    kept->file = keep_shared(catalog, routine->file);
    if (is_mpi_call(kept->symbol) || (kept->type >= EVENT_SEND && kept->type <= EVENT_SOCKET_RECEIVE))
        kept->flags |= ROUTINE_COMMUNICATION;
    return kept->id;
}

Id catalog_add_routine(Catalog *catalog, const Routine *routine)
{
    Routine *known = shelf_find(&catalog->routines, routine);
    if (!known)
        return catalog_append_routine(catalog, routine);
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
    const Routine *known = shelf_find(&catalog->routines, routine);
    return known ? known->id : NO_ID;
}

Routine *catalog_routine(const Catalog *catalog, Id id)
{
    return id ? shelf_at(&catalog->routines, id) : NULL;
}

Id catalog_last_routine(const Catalog *catalog)
{
    return catalog->routines.last;
}

static Id find_routine_item(Catalog *catalog, Id routine)
{
    Shelf *shelf = &catalog->items[KIND_ROUTINE];
    GArray *items = catalog->routine_items;
    if (items->len <= catalog->routines.last)
        g_array_set_size(items, catalog->routines.last + 1);
    while (shelf->last_indexed < shelf->last) {
        const Item *item = shelf_at(shelf, ++shelf->last_indexed);
        g_array_index(items, Id, item->key.routine) = item->id;
    }
    return g_array_index(items, Id, routine);
}

Id catalog_find_item(Catalog *catalog, Kind kind, ItemKey key)
{
    if (kind == KIND_ROUTINE)
        return find_routine_item(catalog, key.routine);
    const Item *known = shelf_find(&catalog->items[kind], &key);
    return known ? known->id : NO_ID;
}

Id catalog_add_item(Catalog *catalog, Kind kind, ItemKey key)
{
    const Id known = catalog_find_item(catalog, kind, key);
    if (known)
        return known;
    Item *item = shelf_grow(&catalog->items[kind]);
    *item = (Item){.key = key, .id = catalog->items[kind].last};
    return item->id;
}

void catalog_resize_items(Catalog *catalog, Kind kind, Id last)
{
    Shelf *shelf = &catalog->items[kind];
    while (shelf->last < last) {
        Item *item = shelf_grow(shelf);
        item->id = shelf->last;
    }
}

Item *catalog_item(const Catalog *catalog, Kind kind, Id id)
{
    return id ? shelf_at(&catalog->items[kind], id) : NULL;
}

Id catalog_last_item(const Catalog *catalog, Kind kind)
{
    return catalog->items[kind].last;
}

int routine_compare(const Routine *a, const Routine *b)
{
    if (a == b || !a || !b)
        return COMPARE(a != NULL, b != NULL);
    int order = strcmp(a->name, b->name);
    order = order ? order : strcmp(a->symbol, b->symbol);
    order = order ? order : g_strcmp0(a->scope, b->scope);
    return order ? order : COMPARE(a->type, b->type);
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
    int order = parent == REFERS_TO_ROUTINE ? compare_routine_ids(catalog, a->parent, b->parent)
                : parent == REFERS_TO_TEXT  ? compare_text_ids(catalog, a->parent, b->parent)
                                            : 0;
    order = order ? order : compare_text_ids(catalog, a->file, b->file);
    order = order ? order : COMPARE(a->line, b->line);
    order = order ? order : compare_routine_ids(catalog, a->routine, b->routine);
    order = order ? order : compare_text_ids(catalog, a->label, b->label);
    return order ? order : COMPARE(a->number, b->number);
}

int catalog_compare_items(const Catalog *catalog, Kind kind, Id a, Id b)
{
    const Referent parent = kind_info(kind)->parent;
    while (a != b && a && b) {
        const ItemKey *left = &catalog_item(catalog, kind, a)->key;
        const ItemKey *right = &catalog_item(catalog, kind, b)->key;
        const int order = compare_keys(catalog, parent, left, right);
        if (order || parent != REFERS_TO_PATH)
            return order;
        a = left->parent;
        b = right->parent;
    }
    return COMPARE(a != NO_ID, b != NO_ID);
}

EventType event_of_comm_type(const char *type)
{
    for (EventType event = EVENT_SEND; type && event <= EVENT_WAIT; event++) {
        if (g_str_has_prefix(type, event_type_name(event)))
            return event;
    }
    return EVENT_COLLECTIVE;
}

const Routine *path_host(const Catalog *catalog, Id path)
{
    for (; path; path = catalog_item(catalog, KIND_PATH, path)->key.parent) {
        const Routine *routine =
            catalog_routine(catalog, catalog_item(catalog, KIND_PATH, path)->key.routine);
        if (!event_is_statement(routine->type) && !event_is_communication(routine->type))
            return routine;
    }
    return NULL;
}
