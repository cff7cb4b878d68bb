/* A finding in words: what changed, what is in doubt, and where to look for the cause. */
#pragma once

#include "lib/compare/assessment.h"

/* Gives an explanation to each of the assessment's first `count` findings, which are alarms. */
bool explain_alarms(const Assessment *assessment, guint count, GError **error);

/* And to every finding that has none, and whose time moved. */
void explain_moves(const Assessment *assessment);

/* Gives one to the first `most` of the assessment's findings that are inconclusive. */
void explain_doubts(const Assessment *assessment, guint most);
