/* Within runtimes/: what becomes of each routine of a run. */
#pragma once

#include "lib/model/dataset.h"
#include "lib/model/runtime.h"

typedef struct {
    Role role;
    Runtime runtime;
    bool is_standard; /* in a standard library, or a stub that leads to a library */
    Id row;           /* the routine that takes its self time, unless a frame outside it does */
    Id opener;        /* of a body: the routine that starts it, as far as names and lines tell; or NO_ID */
} RoutineRole;

typedef struct {
    Catalog *catalog;
    GArray *of_routine; /* RoutineRole by id, for the routines that folding adds too */
} Roles;

/* Whose routines give up their own rows. */
typedef enum { MERGE_MPI = 1 << 0, MERGE_OPENMP = 1 << 1, MERGE_LIBRARIES = 1 << 2 } Merging;

/* Adds the routines that stand for runtimes to the catalog, and renames the bodies. */
void roles_init(Roles *roles, Catalog *catalog, const Run *run, unsigned merging);
void roles_clear(Roles *roles);

static inline const RoutineRole *role_of(const Roles *roles, Id routine)
{
    return &g_array_index(roles->of_routine, RoutineRole, routine);
}
