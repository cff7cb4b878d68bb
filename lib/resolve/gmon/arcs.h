/* A gmon file's arcs as calls between routines, by way of the arcs that are known from earlier files. Several
 * threads may use it at once, each for a file of its own. */
#pragma once

#include "lib/resolve/gmon/file.h"
#include "lib/resolve/gmon/fit.h"

typedef struct KnownArcs KnownArcs;

KnownArcs *known_arcs_create(void);
void known_arcs_destroy(KnownArcs *known);

typedef enum { ARCS_ADDED, ARCS_NOT_KNOWN, ARCS_OVERFLOW } ArcsOutcome;

/* Adds the peer's dense KIND_ARC rows, and marks the routines at their ends. It stops at the first arc that
 * is not known. */
ArcsOutcome known_arcs_add_rows(KnownArcs *known, const GmonFile *file, ArcDoubts *doubts);

/* The rest need the catalog's lock. After this one, all of the file's arcs are known. */
void known_arcs_learn(KnownArcs *known, const GmonFile *file);

/* For a file whose arcs are all new, these two may come before known_arcs_learn, which then changes nothing
 * in the catalog but its arcs. The first leaves the catalog alone. */
void known_arcs_find_ends(KnownArcs *known, const GmonFile *file);
void known_arcs_add_routines(KnownArcs *known, const GmonFile *file);
