/* A gmon file's histograms as the time of routines, lines and addresses. One worker's, which remembers the
 * bins of earlier files. */
#pragma once

#include "lib/resolve/gmon/file.h"

typedef struct KnownBins KnownBins;

KnownBins *known_bins_create(void);
void known_bins_destroy(KnownBins *known);

/* A file takes these three steps. The first finds the symbols of new bins. It needs no catalog, and is safe
 * on any thread. */
void known_bins_look_ahead(KnownBins *known, const GmonFile *file);

/* Adds the bins that lie within one routine, and marks those routines as sampled. */
void known_bins_start_rows(KnownBins *known, const GmonFile *file);

/* Adds the bins that reach into several. It comes after the arcs, which also show what ran. */
void known_bins_finish_rows(KnownBins *known, const GmonFile *file);
