/* Within runtimes/: the routines that compilers make of OpenMP regions. gcc calls one solve._omp_fn.0, and
 * clang .omp_outlined. or solve.omp_outlined. */
#pragma once

#include "lib/model/catalog.h"
#include "lib/model/run.h"

typedef struct Openers Openers;

/* Borrows both. */
Openers *openers_create(Catalog *catalog, const Run *run);
void openers_destroy(Openers *openers);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Openers, openers_destroy)

/* The routine whose code starts the body: the one that the import found there, else the one that it is named
 * after. NO_ID if the run has neither. */
Id openers_find(const Openers *openers, const Routine *body);

/* Gives it a name such as "solve [omp solve.c:9]", and ROUTINE_PARALLEL_BODY. */
void name_body(Catalog *catalog, Routine *body, Id opener);
