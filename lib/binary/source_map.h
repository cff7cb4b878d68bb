/* A binary in the terms of its source: which routine each symbol belongs to, under an identity that survives
 * a rebuild in another folder, and which line each address. It calls libbfd, once for each address, so
 * binary.h's rule on threads applies. The answers do not depend on the order of the questions. */
#pragma once

#include "lib/binary/binary.h"
#include "lib/model/catalog.h"

/* A routine's `id` numbers it within the map, from 1. Everything lives as long as the map, and never changes.
 */
typedef struct {
    const Routine *inlined; /* the innermost routine inlined there, or NULL */
    const char *file;       /* or NULL; equal paths share one pointer */
    uint32_t line;
} SourcePlace;

typedef struct SourceMap SourceMap;

/* Borrows the binary, whose symbols are loaded. */
/* With `names_only`, a routine whose name is sure to be unique may be left without its place. */
SourceMap *source_map_create(Binary *binary, bool keep_clones, bool names_only);
void source_map_destroy(SourceMap *map);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SourceMap, source_map_destroy)

/* The clones of a routine give the same pointer, unless they are kept. */
const Routine *source_map_routine(SourceMap *map, const Symbol *symbol);
const Routine *source_map_routine_if_known(const SourceMap *map, const Symbol *symbol);

SourcePlace source_map_place(SourceMap *map, uint64_t address);

/* The git checkout that holds the main program's source, else that file's folder; NULL without debug
 * information. */
const char *source_map_root(SourceMap *map);
