/* Why a routine regressed: more calls or slower calls, from which callers, on which lines. */
#pragma once

#include "lib/compare/assessment.h"

/* Appends as many sentences as the runs allow, each after a blank. */
bool explain_cause(const Assessment *assessment, const Finding *finding, GString *text, GError **error);
