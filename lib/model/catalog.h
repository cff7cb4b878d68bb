/* A catalog gives small numbers to the texts, routines and items of a run, so that figures live in arrays.
 * Ids start at 1, and 0 means none. They depend on the order of reading: never let them decide an order that
 * a user sees. Pointers into a catalog stay valid until it is destroyed. It is not thread-safe. */
#pragma once

#include "lib/model/kind.h"

#include <glib.h>
#include <stdint.h>

typedef uint32_t Id;
#define NO_ID ((Id)0)

/* Stored: append, never renumber. */
typedef enum {
    EVENT_ROUTINE,
    EVENT_REGION,
    EVENT_DO_LOOP,
    EVENT_FORALL,
    EVENT_ARRAY_ASSIGNMENT,
    EVENT_SEND,
    EVENT_RECEIVE,
    EVENT_BROADCAST,
    EVENT_COLLECTIVE,
    EVENT_SOCKET_SEND,
    EVENT_SOCKET_RECEIVE,
    EVENT_WAIT,
    EVENT_TYPE_COUNT
} EventType;

const char *event_type_name(EventType type); /* "routine", "do_loop", ... */

/* Loops and array statements are parts of a routine: a trace spells them `routine.DO_LOOP`, and in the flat
 * profile their self time belongs to the routine around them. */
bool event_is_statement(EventType type);

static inline bool event_is_communication(EventType type)
{
    return type >= EVENT_SEND && type <= EVENT_WAIT;
}

/* The event that a type of communication, such as "broadcast_receive" or "gather", belongs to. */
EventType event_of_comm_type(const char *type);

typedef enum {
    ROUTINE_OVERHEAD = 1 << 0,      /* the profiler itself, not user code */
    ROUTINE_PLACEHOLDER = 1 << 1,   /* stands for no single routine: "<no symbol>", an overflow row */
    ROUTINE_COMMUNICATION = 1 << 2, /* time in it may be waiting for other peers; set for MPI_* by itself */
    ROUTINE_RECURSIVE = 1 << 3,
    ROUTINE_LIBRARY = 1 << 4, /* in a shared library, or the stub that leads there */
    ROUTINE_INLINED = 1 << 5, /* under --inlines: the copies of a routine within others */
} RoutineFlags;

/* Anything that can be a frame: a function, a timed region, a loop, a message.
 * Symbol, scope and type identify it. The rest describes it, and may be filled in later. */
typedef struct {
    const char *symbol; /* as the source spells it, without clone suffixes */
    const char
        *scope; /* NULL, or what tells it from its namesakes: a local symbol's file, and host procedure */
    EventType type;
    const char *name; /* for display; the symbol when NULL is given */
    const char *file;
    uint32_t line;
    uint32_t end_line;
    uint32_t flags; /* RoutineFlags */
    Id id;
} Routine;

/* kind.h says which fields each kind uses. The others are 0. */
typedef struct {
    Id routine;
    Id parent;
    Id file;  /* a text */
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

/* Finds or adds the item. A path's parent always has a lower id than the path. */
Id catalog_add_item(Catalog *catalog, Kind kind, ItemKey key);
Id catalog_find_item(Catalog *catalog, Kind kind, ItemKey key);
Item *catalog_item(const Catalog *catalog, Kind kind, Id id); /* NULL for NO_ID */
Id catalog_last_item(const Catalog *catalog, Kind kind);

/* The routine or region that a path's event ran in: its own, unless it is a statement or a message. May be
 * NULL. */
const Routine *path_host(const Catalog *catalog, Id path);

/* Loading a stored catalog: entries are known to be distinct, so nothing is hashed until it is searched. */
Id catalog_append_routine(Catalog *catalog, const Routine *routine);
void catalog_resize_items(Catalog *catalog, Kind kind, Id last);

/* Flags a routine as communication if the module is MPI or a transport under it, where ranks spin as they
 * wait. */
void routine_note_module(Routine *routine, const char *module_path);

/* Orders that do not depend on ids, for ties. NULL sorts first. */
int routine_compare(const Routine *a, const Routine *b);
int catalog_compare_items(const Catalog *catalog, Kind kind, Id a, Id b);

#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))
