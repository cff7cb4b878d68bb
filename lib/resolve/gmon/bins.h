/* A gmon file's histograms as the time of routines, lines and addresses. One worker's, which remembers the
 * bins of earlier files. */
#pragma once

#include "lib/resolve/gmon/file.h"

typedef struct KnownBins KnownBins;

KnownBins *known_bins_create(void);
void known_bins_destroy(KnownBins *known);

/* Comes after the arcs, which show what ran. */
void known_bins_add_rows(KnownBins *known, const GmonFile *file);
