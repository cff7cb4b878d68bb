/* A gmon file's arcs as calls between routines. One worker's, which remembers the arcs of earlier files. */
#pragma once

#include "lib/resolve/gmon/file.h"

typedef struct KnownArcs KnownArcs;

KnownArcs *known_arcs_create(void);
void known_arcs_destroy(KnownArcs *known);

size_t known_arcs_count(const KnownArcs *known);

/* For a file whose arcs are all new, these two may come before known_arcs_add_rows, which then changes
 * nothing in the catalog but its arcs. The first needs no catalog, and is safe on any thread. */
void known_arcs_find_ends(KnownArcs *known, const GmonFile *file);
void known_arcs_add_routines(KnownArcs *known, const GmonFile *file);

/* Adds the peer's dense KIND_ARC rows, and marks the routines at their ends. */
bool known_arcs_add_rows(KnownArcs *known, const GmonFile *file, GError **error);
