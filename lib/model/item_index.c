/* Most routines have only a few lines and callees. Those are kept in a list for
 * the routine, their *owner*, since a large hash table takes several times as long to fill. All else is
 * hashed. */
#include "lib/model/item_index.h"

enum { LONGEST_LIST = 12 };

typedef struct {
    const Item *item;
    Id earlier; /* in its owner's list, or NO_ID */
} Link;

typedef struct {
    Id latest;
    uint32_t count; /* past LONGEST_LIST, all its items are hashed */
} Owner;

struct ItemIndex {
    Kind kind;
    GArray *owners;     /* Owner, by routine */
    GArray *links;      /* Link; the first is unused */
    GHashTable *hashed; /* a set of Item */
};

/* An Item starts with its key, so these two serve for both. */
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
    return a->routine == b->routine && a->line == b->line && a->parent == b->parent && a->file == b->file &&
           a->label == b->label && a->number == b->number;
}

ItemIndex *item_index_create(Kind kind)
{
    ItemIndex *index = g_new(ItemIndex, 1);
    *index = (ItemIndex){.kind = kind,
                         .owners = g_array_new(FALSE, TRUE, sizeof(Owner)),
                         .links = g_array_set_size(g_array_new(FALSE, FALSE, sizeof(Link)), 1),
                         .hashed = g_hash_table_new(key_hash, key_equal)};
    return index;
}

void item_index_destroy(ItemIndex *index)
{
    g_array_unref(index->owners);
    g_array_unref(index->links);
    g_hash_table_unref(index->hashed);
    g_free(index);
}

/* NO_ID for a key that is always hashed. */
static Id owner_of(const ItemIndex *index, const ItemKey *key)
{
    if (index->kind == KIND_ARC)
        return key->parent;
    return index->kind == KIND_LINE ? key->routine : NO_ID;
}

static const Link *link_at(const ItemIndex *index, Id position)
{
    return &g_array_index(index->links, Link, position);
}

void item_index_add(ItemIndex *index, const Item *item)
{
    const Id routine = owner_of(index, &item->key);
    if (routine == NO_ID) {
        g_hash_table_add(index->hashed, (gpointer)item);
        return;
    }
    if (routine >= index->owners->len)
        g_array_set_size(index->owners, routine + 1);
    Owner *owner = &g_array_index(index->owners, Owner, routine);
    owner->count++;
    if (owner->count <= LONGEST_LIST) {
        const Link link = {.item = item, .earlier = owner->latest};
        owner->latest = index->links->len;
        g_array_append_val(index->links, link);
        return;
    }
    for (; owner->latest; owner->latest = link_at(index, owner->latest)->earlier)
        g_hash_table_add(index->hashed, (gpointer)link_at(index, owner->latest)->item);
    g_hash_table_add(index->hashed, (gpointer)item);
}

static const Item *find_in_list(const ItemIndex *index, const Owner *owner, const ItemKey *key)
{
    for (Id position = owner->latest; position; position = link_at(index, position)->earlier) {
        if (key_equal(link_at(index, position)->item, key))
            return link_at(index, position)->item;
    }
    return NULL;
}

Id item_index_find(const ItemIndex *index, const ItemKey *key)
{
    const Id routine = owner_of(index, key);
    if (routine != NO_ID && routine >= index->owners->len)
        return NO_ID;
    const Owner *owner = routine == NO_ID ? NULL : &g_array_index(index->owners, Owner, routine);
    const bool is_listed = owner && owner->count <= LONGEST_LIST;
    const Item *item = is_listed ? find_in_list(index, owner, key) : g_hash_table_lookup(index->hashed, key);
    return item ? item->id : NO_ID;
}
