/* A binary in the terms of its source: which routine each symbol belongs to, under an identity that survives
 * a rebuild in another folder, and which line each address. binary.h's rule on threads applies. The answers
 * do not depend on the order of the questions, last as long as the map, and never change. A routine's `id`
 * numbers it within the map, from 1. */
#pragma once

#include "lib/binary/binary.h"
#include "lib/model/catalog.h"

/* A line, and the routine in whose text it stands. */
typedef struct {
    const Routine *inlined; /* NULL for the routine of the address's symbol */
    const char *file;       /* or NULL; equal paths share one pointer */
    uint32_t line;
} SourceFrame;

typedef struct {
    bool keep_clones;
    bool skip_inlines; /* the frames of an address may be only its own line */
    bool names_only;   /* a routine whose name is sure to be unique may be left without its place */
} SourceMapOptions;

typedef struct SourceMap SourceMap;

/* Borrows the binary, whose symbols are loaded. */
SourceMap *source_map_create(Binary *binary, SourceMapOptions options);
void source_map_destroy(SourceMap *map);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SourceMap, source_map_destroy)

/* Reads the debug information that these Symbols will need, on several cores. It only saves time. */
void source_map_prepare(SourceMap *map, const GPtrArray *symbols);

/* The clones of a routine give the same pointer, unless they are kept. */
const Routine *source_map_routine(SourceMap *map, const Symbol *symbol);
const Routine *source_map_routine_if_known(const SourceMap *map, const Symbol *symbol);

/* Makes `frames` the address's SourceFrames: its own line, then the line of each inlined call that leads
 * there, outward. There is at least one, and only the last is not inlined. */
void source_map_frames(SourceMap *map, uint64_t address, GArray *frames);

/* Where an instruction starts, at the address or shortly before; 0 if unknown. */
uint64_t source_map_line_start(SourceMap *map, uint64_t address);

/* The git checkout that holds the main program's source, else that file's folder; NULL without debug
 * information. */
const char *source_map_root(SourceMap *map);
