/* How many samples a report rests on, and whether the usual bound on their error holds. */
#pragma once

#include "lib/select/view.h"

typedef struct {
    Figure size;              /* what one sample stands for; 0 if there are none */
    bool samples_are_counted; /* and not worked out from that */
    double samples;           /* as counted, or else the time over the period; 0 if the run was not sampled */
    double points;            /* the 95% bound on any row's share, unless there is a warning */
    char warning[320];        /* why there is no bound; empty if there is one */
} SamplingError;

/* `profiled` is the time that the view's peers saw. */
bool sampling_error_find(View *view, Figure profiled, SamplingError *result, GError **error);
