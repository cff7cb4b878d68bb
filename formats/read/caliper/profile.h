/* Within caliper/: the state that place.c and profile.c share. */
#pragma once

#include "formats/read/caliper/metrics.h"
#include "formats/stack.h"

struct CaliperProfile {
    Reading *reading;
    GPtrArray *attributes;
    Dictionary *globals;
    Metrics metrics;
    int32_t ranks;    /* of the job; 0 if the file does not say */
    int32_t rank;     /* of rows that name none; NO_RANK leaves it to the import */
    bool counts_ends; /* it is a trace, whose rows at the ends of regions count the calls */
    uint64_t row;     /* the number of the row that is being added, from 1 */
    bool has_paths;
    double time_in_all; /* of all rows so far, in the self times of the first counter */
    double time_outside;
    Stack stack;
    GHashTable *thread_of_handle; /* "RANK HANDLE" to a thread's number */
    GHashTable *handles_of_rank;  /* how many each has so far */
};

/* Where a row's figures belong. */
typedef struct {
    bool repeats_others; /* it is of a time series, which counts the same time again */
    int32_t rank;
    uint32_t thread;
    Id path;          /* NO_ID outside all regions */
    bool has_end;     /* in a trace, something ends here: a region, or another mark such as an iteration */
    bool ends_region; /* the innermost one */
    const char *line; /* "FILE:LINE" of a sample, or NULL */
} RowPlace;

/* Also gives each attribute of a figure its value in this row. */
bool caliper_place_row(CaliperProfile *profile, const GArray *entries, RowPlace *place, GError **error);
