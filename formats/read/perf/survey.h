/* What the first lines of a file show of it as the text of `perf script`. */
#pragma once

#include "formats/format.h"

typedef struct {
    Confidence confidence;
    /* The fields that its samples' headers have, which tell a header from a stray line. */
    bool has_time;
    bool has_event;
    bool blank_headers; /* they have no field at all */
} PerfSurvey;

PerfSurvey perf_survey(const Input *input);
