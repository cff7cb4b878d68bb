/* A gmon file's histograms as the time of routines, lines and addresses, by way of the bins that are known
 * from earlier files. Several threads may use it at once, each for a file of its own. */
#pragma once

#include "lib/resolve/gmon/file.h"

typedef struct KnownBins KnownBins;

KnownBins *known_bins_create(void);
void known_bins_destroy(KnownBins *known);

/* Adds the bins that are known and lie within one routine, and marks those routines as sampled. Gives the
 * others, which wait for the steps below. */
GArray *known_bins_add_rows(KnownBins *known, const GmonFile *file);

/* The rest need the catalog's lock. The first is optional: it does the part of the second that leaves the
 * catalog alone. The last comes after the arcs, which also show what ran. */
void known_bins_cut(KnownBins *known, const GmonFile *file, const GArray *waiting);
void known_bins_learn(KnownBins *known, const GmonFile *file, const GArray *waiting);
void known_bins_add_waiting(KnownBins *known, const GmonFile *file, const GArray *waiting);
