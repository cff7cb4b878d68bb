/* Questions to the shared modules, answered in the ids of one catalog. Each function takes the modules' lock
 * when it must. Threads that share a locator must hold its catalog's. */
#pragma once

#include "lib/resolve/modules.h"

typedef struct {
    Modules *modules;
    Catalog *catalog;
    GPtrArray *module_ids;   /* by a module's position: the ids of its routines that are known so far */
    GHashTable *file_ids;    /* by a source map's pointer */
    GArray *frames;          /* SourceFrame: room for one answer */
    const char *source_root; /* of the module in that answer */
} Locator;

Locator *locator_create(Modules *modules, Catalog *catalog); /* borrows both */
void locator_destroy(Locator *locator);

/* In both, a NULL symbol stands for an address outside every symbol. */
Id locator_routine(Locator *locator, const Module *module, const Symbol *symbol);
CodePlace locator_place(Locator *locator, const Module *module, const Symbol *symbol, uint64_t address);

/* The file and line only. */
CodePlace locator_line(Locator *locator, const Module *module, uint64_t address);
