/* What a linker symbol says by itself: which source routine it belongs to, and how a person spells that.
 * Safe on any thread. */
#pragma once

#include "lib/model/catalog.h"

/* By rising distance from the routine's entry. */
typedef enum {
    CLONE_NONE,
    CLONE_WHOLE, /* .isra, .constprop: another version of all of it */
    CLONE_PART,  /* .part: the body, entered from the routine or from a copy of its head inlined elsewhere */
    CLONE_COLD,  /* .cold: rarely run blocks, reached by jumps */
} CloneKind;

enum { NOT_NESTED = -1 };

typedef struct {
    size_t length; /* of the source routine's symbol, with which the name starts */
    CloneKind clone;
    long nested; /* N of a contained procedure's `name.N`, else NOT_NESTED */
} SymbolParts;

SymbolParts symbol_parts(const char *symbol);

/* True if the mangling itself keeps the symbol apart from its namesakes in other files. */
bool symbol_is_unique(const char *symbol);

/* C++, and Fortran from gfortran, Intel and flang. A suffix such as ._omp_fn.0 or @plt is kept.
 * NULL if the symbol is spelled as it stands; otherwise the caller frees the text. */
char *symbol_demangle(const char *symbol);

/* ROUTINE_OVERHEAD for the -pg counting routines, ROUTINE_LIBRARY for a stub. */
uint32_t symbol_flags(const char *symbol);

/* A routine that is known only by its symbol. */
Id catalog_add_symbol(Catalog *catalog, const char *symbol, bool keep_clones);
