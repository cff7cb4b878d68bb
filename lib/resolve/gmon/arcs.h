/* A gmon file's arcs as calls between routines. One worker's, which remembers the arcs of earlier files. */
#pragma once

#include "lib/resolve/gmon/file.h"

typedef struct KnownArcs KnownArcs;

KnownArcs *known_arcs_create(void);
void known_arcs_destroy(KnownArcs *known);

/* Adds the KIND_ARC rows, and marks the routines that ran. Gives whether any arc was new. */
bool known_arcs_add_rows(KnownArcs *known, const GmonFile *file);
