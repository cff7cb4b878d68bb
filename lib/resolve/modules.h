/* The executables and libraries that an import has opened, which its workers share. */
#pragma once

#include "formats/format.h"
#include "lib/binary/disassembler.h"
#include "lib/binary/source_map.h"
#include "lib/resolve/options.h"

/* Its fields do not change once it is listed. */
typedef struct {
    char *path; /* as the profile gives it, like the build id */
    char *build_id;
    unsigned position; /* in the list */
    bool sole;         /* the profile can see no other module, so its addresses name none */
    char *failure;     /* why it cannot be used; then the rest are NULL */
    Binary *binary;
    SourceMap *sources;
    Disassembler *disassembler;
} Module;

typedef struct {
    ResolveOptions options;
    GMutex lock;           /* guards the list, and every call into lib/binary that is not thread-safe */
    GPtrArray *list;       /* Module */
    const Module *changed; /* NULL, or one without a build id whose date is not that of the run */
} Modules;

Modules *modules_create(const ResolveOptions *options);
void modules_destroy(Modules *modules);

/* Opens it if it is new. Takes the lock. */
const Module *modules_find(Modules *modules, const CodeModule *wanted);

/* Takes the binary, whose symbols are loaded. The caller holds the lock. */
const Module *modules_add_sole(Modules *modules, Binary *binary);
