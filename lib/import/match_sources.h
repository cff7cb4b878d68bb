/* Which of a run's source files each file of some line counts is, when their paths may differ. */
#pragma once

#include "lib/model/dataset.h"
#include "lib/source/text.h"

typedef struct {
    Id file;            /* a text of the counts' catalog */
    const char *path;   /* that text */
    const char *target; /* the run's file that agrees with it best, or NULL */
    unsigned score;     /* higher for a closer agreement; 0 without a target */
    const char *rival;  /* if not NULL: a file, of either side, that makes the match ambiguous */
} SourceMatch;

/* A SourceMatch for each file that has counted lines, by rising `file`. The paths belong to the catalogs. */
GArray *match_sources(const Dataset *timed, const Dataset *counts, const SourcePlaces *places);

/* The file must have counted lines. */
const SourceMatch *source_match_of(const GArray *matches, Id file);
