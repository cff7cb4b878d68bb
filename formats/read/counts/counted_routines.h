/* A section's routines: their calls, and which of them each line belongs to. */
#pragma once

#include "formats/read/counts/section.h"

/* Walks down a source beside its routines. */
typedef struct {
    GPtrArray *routines; /* those whose place is known, by first line */
    guint next;          /* the first that has not begun */
    GPtrArray *open;     /* those that have begun, innermost last */
} RoutineWalk;

/* Adds the routines to the catalog and their calls to the peer, and starts a walk at the top of the source.
 * `path` is the catalog's own copy of the source's path. */
RoutineWalk add_counted_routines(Reading *reading, Peer *peer, const Section *section, const char *path);

void routine_walk_clear(RoutineWalk *walk);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(RoutineWalk, routine_walk_clear)

/* The innermost routine around the line, or NO_ID. Lines must rise from call to call. */
Id routine_walk_to(RoutineWalk *walk, uint32_t line);

/* Which of the routines that two sections give for one line it belongs to. Either may be NO_ID. */
Id choose_line_owner(const Catalog *catalog, Id earlier, Id later);
