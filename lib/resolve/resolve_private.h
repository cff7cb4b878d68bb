/* Shared by the resolve*.c files. */
#pragma once

#include "lib/binary/source_map.h"
#include "lib/model/raw.h"
#include "lib/resolve/resolve.h"

/* An executable or library in use. Its fields do not change once it is listed. */
typedef struct {
    char *path; /* as the profile gives it, like the build id */
    char *build_id;
    bool gmon;
    Binary *binary; /* NULL if it cannot be used */
    SourceMap *sources;
    char *trouble; /* why not */
    unsigned index;
} Module;

/* What the gmon files of a run showed, for the notes. */
typedef struct {
    BinLayout layout; /* the finest, at link-time addresses; no bins if there was no histogram */
    uint32_t fullest_bin;
    double oldest; /* when a file was written; 0 if unknown */
} GmonFindings;

struct Executables {
    ResolveOptions options;
    GMutex lock; /* guards everything below, and libbfd */
    GPtrArray *modules;
    Module *program; /* of the gmon files */
    GmonFindings findings;
};

Module *executables_adopt(Executables *executables, Binary *binary); /* under the lock */

typedef struct GmonCache GmonCache;

struct Resolver {
    CodeResolver base; /* first, so that the two convert */
    Executables *executables;
    Catalog *catalog;
    GPtrArray *routine_ids; /* for each module, a GArray from the source map's ids to the catalog's */
    GHashTable *file_ids;   /* by a source map's pointer */
    GHashTable *symbol_ids; /* by name */
    GmonCache *gmon;
};

/* These take the lock. A NULL symbol gives the placeholder for addresses outside every symbol. */
Id resolver_routine(Resolver *resolver, const Module *module, const Symbol *symbol);
CodePlace resolver_place(Resolver *resolver, const Module *module, const Symbol *symbol, uint64_t address);
CodePlace resolver_line(Resolver *resolver, const Module *module, uint64_t address); /* file and line only */

void gmon_cache_destroy(GmonCache *cache);

/* resolve_fit.c: whether a profile was written by a program. None of these enters libbfd. */

/* What to subtract from the profile's addresses. */
uint64_t profile_bias(const RawProfile *raw, const Binary *binary);

/* Each gives NULL, or the reason why not, for the caller to free. The first needs no symbols. */
char *machine_misfit(const RawProfile *raw, const Binary *binary);
char *range_misfit(const RawProfile *raw, const Binary *binary);
char *arcs_misfit(const RawProfile *raw, const Binary *binary);

typedef struct {
    const Symbol *caller; /* either is NULL outside every symbol */
    const Symbol *callee;
    bool direct; /* the caller's code names the callee there */
} ArcEnds;

/* Stands for every `self` beyond the program's code: a routine of a shared library that was built with -pg.
 */
#define IN_LIBRARY UINT64_MAX

/* An arc's `self` as a link-time address, or IN_LIBRARY. */
static inline uint64_t arc_self(const RawArc *arc, uint64_t bias, const BinaryInfo *info)
{
    return arc->self - bias > info->code_end ? IN_LIBRARY : arc->self - bias;
}

ArcEnds arc_ends(const RawProfile *raw, const Binary *binary, uint64_t from, uint64_t self);

/* resolve_search.c. Both run under the lock. */

/* The one program near the profile that fits it, with its symbols loaded. */
Binary *find_program(const RawProfile *raw, const char *profile_path, bool allow_mismatch, GError **error);
Binary *open_program(const char *path, GError **error);

/* resolve_notes.c, resolve_suspects.c */

#define SAMPLING_COMMAND "profkit record --method sampling -- PROGRAM"

typedef struct {
    const Module *program;
    const GmonFindings *findings;
    Run *run;
    Catalog *catalog;
    Summary *const *summaries;
    Figure time; /* over all peers */
} GmonRun;

void note_gmon_run(GmonRun *gmon);

/* Names the shared-library calls that may hold time which the profile could not see. */
void note_suspects(const GmonRun *gmon);
