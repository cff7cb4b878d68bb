/* Recognising one run's routines, paths and lines in a catalog shared with other runs, although the checkout
 * has moved and lines have shifted. The run that is matched first names and numbers everything. */
#pragma once

#include "lib/model/catalog.h"

typedef struct Matching Matching;

/* `own` must hold all its texts and routines already. Both catalogs are borrowed. */
Matching *matching_create(const Catalog *own, Catalog *shared);
void matching_destroy(Matching *matching);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Matching, matching_destroy)

/* The shared item for each of a kind's items, by id; the caller frees it. Paths that differ only in their
 * call sites become one. */
Id *matching_items(Matching *matching, Kind kind);
