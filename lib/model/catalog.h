/* A catalog gives small numbers to the texts, routines and items of a run, so that figures live in arrays.
 * Ids start at 1, and 0 means none. They depend on the order of reading: never let them decide an order that
 * a user sees. Pointers into a catalog stay valid until it is destroyed. Threads that share one hold its lock
 * while they use it. The items of a kind are apart from all else, though: a thread may add arcs while another
 * adds anything else, and any may count those of a kind to which none adds. */
#pragma once

#include "lib/model/kind.h"
#include "lib/model/routine.h"

#include <glib.h>
#include <stdint.h>

/* kind.h says which fields each kind uses. The others are 0. */
typedef struct {
    Id routine;
    union {
        Id parent;            /* KindInfo.parent says of what it is the id */
        Id received_variable; /* a text; of KIND_COMM_VARIABLE */
    };
    union {
        Id file;          /* a text */
        Id sent_variable; /* a text; of KIND_COMM_VARIABLE */
    };
    Id label; /* a text */
    uint32_t line;
    int64_t number;
} ItemKey;

typedef enum {
    ITEM_APPROXIMATE = 1 << 0, /* the source rounded the figures, or stopped counting part-way */
    ITEM_PARTIAL = 1 << 1,     /* a path whose outer frames were not recorded */
    ITEM_RECURSIVE = 1 << 2,   /* a path into which recursive calls were folded */
} ItemFlags;

typedef struct {
    ItemKey key;
    const char *text; /* a line's source or an address's disassembly, owned by the catalog; often NULL */
    uint32_t flags;   /* ItemFlags */
    Id id;
} Item;

typedef struct Catalog Catalog;

Catalog *catalog_create(void);
void catalog_destroy(Catalog *catalog);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Catalog, catalog_destroy)

GMutexLocker *catalog_lock(Catalog *catalog);

/* A copy of the text that lives as long as the catalog; NULL for NULL. */
const char *catalog_keep(Catalog *catalog, const char *text);

Id catalog_add_text(Catalog *catalog, const char *text); /* NO_ID for NULL */
Id catalog_find_text(const Catalog *catalog, const char *text);
const char *catalog_text(const Catalog *catalog, Id id); /* NULL for NO_ID */
Id catalog_last_text(const Catalog *catalog);

/* Finds or adds the routine, copying its strings. A known routine gains the flags and any missing place. */
Id catalog_add_routine(Catalog *catalog, const Routine *routine);
Id catalog_find_routine(Catalog *catalog, const Routine *routine);
Routine *catalog_routine(const Catalog *catalog, Id id); /* NULL for NO_ID */
Id catalog_last_routine(const Catalog *catalog);
const GArray *catalog_communication_routines(const Catalog *catalog); /* their ids */

/* Finds or adds the item. A path's parent always has a lower id than the path. */
Id catalog_add_item(Catalog *catalog, Kind kind, ItemKey key);
Id catalog_find_item(Catalog *catalog, Kind kind, ItemKey key);
Item *catalog_item(const Catalog *catalog, Kind kind, Id id); /* NULL for NO_ID */
Id catalog_last_item(const Catalog *catalog, Kind kind);

/* A reference for the caller. It is made again if items of routines or arcs have been added since the last
 * call. */
struct ArcGraph *catalog_arc_graph(Catalog *catalog);

/* The routine or region that a path's event ran in: its own, unless it is a statement or a message. May be
 * NULL. */
const Routine *path_host(const Catalog *catalog, Id path);

/* For entries that are known to be distinct, as a stored catalog's are: nothing is hashed until it is
 * searched. */
Id catalog_append_routine(Catalog *catalog, const Routine *routine);
Id catalog_append_item(Catalog *catalog, Kind kind, ItemKey key);
void catalog_resize_items(Catalog *catalog, Kind kind, Id last);

/* An order that does not depend on ids, for ties. NO_ID sorts first. */
int catalog_compare_items(const Catalog *catalog, Kind kind, Id a, Id b);
