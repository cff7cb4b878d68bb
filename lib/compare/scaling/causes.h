/* Why the rows of a scaling study lose time, where the data tells. */
#pragma once

#include "lib/compare/scaling/study.h"

/* Sets each row's `cause` and `awaited`. */
void study_find_causes(Study *study);

/* "serial", "growing communication"; NULL for CAUSE_UNKNOWN. */
const char *cause_name(Cause cause);

/* By how much the row's busiest worker outlasts its average one at the largest size; NAN if unknown. */
double row_imbalance(const StudyRow *row);

/* Whether the computation of a worker changes with size as under the other kind of scaling. */
bool study_looks_like_other_kind(const Study *study);
