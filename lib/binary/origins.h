/* Which source routine each of a binary's symbols was compiled from. Only for lib/binary.
 *
 * A symbol's stem is its name without suffixes, and symbols with one stem are namesakes. Among the namesakes
 * that come from one source routine, the principal is the one that best shows where the routine starts. A
 * contained routine is a Fortran internal procedure, a nested function or an OpenMP body; it has a host.
 *
 * A local routine's identity in stored runs rests on these rules, so their answers must never change. */
#pragma once

#include "lib/binary/debug_info.h"
#include "lib/binary/names.h"

typedef struct Origin {
    const Symbol *symbol;
    SymbolParts parts;
    const char *stem;
    const char *file; /* of its first instruction, once placed; NULL if unknown */
    uint32_t line;
    bool placed;
    struct Origin *next_namesake; /* by rising address, once origins_first_namesake has been called */
    struct Origin *principal;     /* NULL until asked for */
} Origin;

typedef struct Origins Origins;

/* Borrows both. With `keep_clones`, every symbol is its own principal. */
Origins *origins_create(const SymbolTable *symbols, DebugInfo *debug_info, bool keep_clones);
void origins_destroy(Origins *origins);

Origin *origins_of(Origins *origins, const Symbol *symbol);

/* Sets the origin's file and line, and gives the file. */
const char *origins_place(Origins *origins, Origin *origin);

Origin *origins_first_namesake(Origins *origins, const char *stem); /* NULL if there is none */
Origin *origins_principal(Origins *origins, Origin *origin);
const Origin *origins_host(Origins *origins, Origin *origin); /* NULL unless contained, with a known place */

/* How many earlier namesakes are other routines, although file and host do not tell them from this one, which
 * must be placed. */
unsigned origins_earlier_twins(Origins *origins, Origin *origin);

/* The file of `main`, else the first that is not the system's; NULL without debug information. */
const char *origins_main_source(Origins *origins);

/* True for an OpenMP body, task or reduction that clang has not named after its host. */
bool origin_is_outlined(const Origin *origin);
