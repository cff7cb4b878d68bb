/* Why a routine regressed: more calls or slower calls, from which callers, on which lines. */
#pragma once

#include "lib/compare/assessment.h"
#include "lib/compare/item_labels.h"

/* Appends as many sentences as the runs allow, each after a blank. */
bool explain_cause(const Assessment *assessment, ItemLabels *labels, const Finding *finding, GString *text,
                   GError **error);
