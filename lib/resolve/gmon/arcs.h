/* A gmon file's arcs as calls between routines, by way of the arcs that are known from earlier files. Several
 * threads may use it at once, each for a file of its own. */
#pragma once

#include "lib/resolve/gmon/file.h"

typedef struct KnownArcs KnownArcs;

KnownArcs *known_arcs_create(void);
void known_arcs_destroy(KnownArcs *known);

/* Adds the peer's dense KIND_ARC rows, and marks the routines at their ends. False, with only some added, as
 * soon as it meets an arc that is not known or a sum overflows. */
bool known_arcs_add_rows(KnownArcs *known, const GmonFile *file);

/* The rest need the catalog's lock. This gives whether the file had new arcs. */
bool known_arcs_learn(KnownArcs *known, const GmonFile *file);

/* For a file whose arcs are all new, these two may come before known_arcs_learn, which then changes nothing
 * in the catalog but its arcs. The first leaves the catalog alone. */
void known_arcs_find_ends(KnownArcs *known, const GmonFile *file);
void known_arcs_add_routines(KnownArcs *known, const GmonFile *file);
