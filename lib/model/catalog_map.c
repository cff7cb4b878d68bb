#include "lib/model/catalog_map.h"

struct CatalogMap {
    const Catalog *from;
    Catalog *to;
    GArray *texts; /* each array gives the Id in `to` for an Id in `from` */
    GArray *routines;
    GArray *items[KIND_COUNT];
};

static GArray *id_array_create(void)
{
    return g_array_set_size(g_array_new(FALSE, TRUE, sizeof(Id)), 1);
}

CatalogMap *catalog_map_create(const Catalog *from, Catalog *to)
{
    CatalogMap *map = g_new(CatalogMap, 1);
    *map = (CatalogMap){.from = from, .to = to, .texts = id_array_create(), .routines = id_array_create()};
    for (Kind kind = 0; kind < KIND_COUNT; kind++)
        map->items[kind] = id_array_create();
    return map;
}

void catalog_map_destroy(CatalogMap *map)
{
    if (!map)
        return;
    g_array_unref(map->texts);
    g_array_unref(map->routines);
    for (Kind kind = 0; kind < KIND_COUNT; kind++)
        g_array_unref(map->items[kind]);
    g_free(map);
}

static const GArray *parent_ids(const CatalogMap *map, Kind kind)
{
    switch (kind_info(kind)->parent) {
    case REFERS_TO_SAME_KIND:
        return map->items[kind];
    case REFERS_TO_ROUTINE:
        return map->routines;
    default:
        return map->texts;
    }
}

static ItemKey map_key(const CatalogMap *map, Kind kind, ItemKey key)
{
    key.parent = g_array_index(parent_ids(map, kind), Id, key.parent);
    key.routine = g_array_index(map->routines, Id, key.routine);
    key.file = g_array_index(map->texts, Id, key.file);
    key.label = g_array_index(map->texts, Id, key.label);
    return key;
}

void catalog_map_update(CatalogMap *map)
{
    for (Id id = map->texts->len; id <= catalog_last_text(map->from); id++) {
        const Id mapped = catalog_add_text(map->to, catalog_text(map->from, id));
        g_array_append_val(map->texts, mapped);
    }
    for (Id id = map->routines->len; id <= catalog_last_routine(map->from); id++) {
        const Id mapped = catalog_add_routine(map->to, catalog_routine(map->from, id));
        g_array_append_val(map->routines, mapped);
    }
    for (Kind kind = 0; kind < KIND_COUNT; kind++) {
        for (Id id = map->items[kind]->len; id <= catalog_last_item(map->from, kind); id++) {
            const ItemKey key = map_key(map, kind, catalog_item(map->from, kind, id)->key);
            const Id mapped = catalog_add_item(map->to, kind, key);
            g_array_append_val(map->items[kind], mapped);
        }
    }
}

void catalog_map_finish(CatalogMap *map)
{
    const Id mapped_earlier = map->routines->len - 1;
    catalog_map_update(map);
    for (Id id = 1; id <= mapped_earlier; id++)
        catalog_add_routine(map->to, catalog_routine(map->from, id));
    for (Kind kind = 0; kind < KIND_COUNT; kind++) {
        for (Id id = 1; id < map->items[kind]->len; id++) {
            const Item *from = catalog_item(map->from, kind, id);
            Item *to = catalog_item(map->to, kind, g_array_index(map->items[kind], Id, id));
            to->flags |= from->flags;
            if (!to->text)
                to->text = catalog_keep(map->to, from->text);
        }
    }
}

const Id *catalog_map_items(const CatalogMap *map, Kind kind)
{
    return &g_array_index(map->items[kind], Id, 0);
}
