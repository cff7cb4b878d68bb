/* A finding in words: what changed, what is in doubt, and where to look for the cause. */
#pragma once

#include "lib/compare/assessment.h"
#include "lib/compare/item_labels.h"

/* A text for each of the assessment's first `count` findings. */
GPtrArray *explain_findings(const Assessment *assessment, ItemLabels *labels, guint count, GError **error);
