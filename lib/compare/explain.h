/* A finding in words: more calls or slower calls, from which caller, on which lines, on which peers. */
#pragma once

#include "lib/compare/findings.h"

/* A text for each of the judge's first `count` findings. */
GPtrArray *explain_findings(const Judge *judge, guint count, GError **error);
