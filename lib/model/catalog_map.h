/* Carries one catalog's ids into another: a worker's into the run's, a shard's into the whole. */
#pragma once

#include "lib/model/catalog.h"

typedef struct CatalogMap CatalogMap;

CatalogMap *catalog_map_create(const Catalog *from, Catalog *to);
void catalog_map_destroy(CatalogMap *map);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(CatalogMap, catalog_map_destroy)

/* Adds to `to` whatever `from` has gained since the last call. */
void catalog_map_update(CatalogMap *map);

/* The same, and also carries over flags, places and texts that older entries have gained. */
void catalog_map_finish(CatalogMap *map);

/* Indexed by an item id of `from`, valid until the next update. Entry 0 is NO_ID. */
const Id *catalog_map_items(const CatalogMap *map, Kind kind);
