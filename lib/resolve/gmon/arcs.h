/* A gmon file's arcs as calls between routines. One worker's, which remembers the arcs of earlier files. */
#pragma once

#include "lib/resolve/gmon/file.h"

typedef struct KnownArcs KnownArcs;

KnownArcs *known_arcs_create(void);
void known_arcs_destroy(KnownArcs *known);

size_t known_arcs_count(const KnownArcs *known);

/* Optional, before known_arcs_add_rows: does the part of its work that needs no catalog, for a file whose
 * arcs are all new. Safe on any thread. */
void known_arcs_look_ahead(KnownArcs *known, const GmonFile *file);

/* Adds the peer's dense KIND_ARC rows, and marks the routines that ran. */
bool known_arcs_add_rows(KnownArcs *known, const GmonFile *file, GError **error);
