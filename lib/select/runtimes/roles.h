/* Within runtimes/: what becomes of each routine of a run. */
#pragma once

#include "lib/model/dataset.h"
#include "lib/model/runtime.h"

typedef struct {
    Role role;
    Runtime runtime;
    Id row;    /* the routine that takes its self time, unless a frame outside it does */
    Id opener; /* of a body: the routine that starts it, as far as names and lines tell; or NO_ID */
} RoutineRole;

typedef struct {
    Catalog *catalog;
    GArray *of_routine; /* RoutineRole by id, for the routines that folding adds too */
} Roles;

/* The roles that keep their own rows, as bits. */
enum { KEEP_NO_ROLE = 0, KEEP_OPENMP = 1U << ROLE_OPENMP, KEEP_EVERY_ROLE = ~0U >> 1 };

/* Adds the routines that stand for runtimes to the catalog, and renames the bodies. */
void roles_init(Roles *roles, Catalog *catalog, const Run *run, unsigned kept);
void roles_clear(Roles *roles);

static inline const RoutineRole *role_of(const Roles *roles, Id routine)
{
    return &g_array_index(roles->of_routine, RoutineRole, routine);
}
