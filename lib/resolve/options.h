/* What the user, and the command, ask of the resolver. */
#pragma once

#include <stdbool.h>

/* Lines and addresses are much of a gmon import, so a report that stores nothing asks for less. */
typedef enum {
    RESOLVE_ALL,
    RESOLVE_ROUTINES, /* no lines, inlines or addresses */
    RESOLVE_NAMES,    /* nor a routine's own place, unless that tells it from another */
} ResolveDepth;

typedef struct {
    ResolveDepth depth;
    const char *executable; /* NULL: look for it */
    bool allow_mismatch;
    bool keep_clones;
} ResolveOptions;
