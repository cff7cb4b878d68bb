/* Findings as tables. */
#pragma once

#include "lib/compare/assessment.h"
#include "lib/compare/item_labels.h"

/* Adds the first `count` findings to the document: as `findings` for programs, or as a table for each measure
 * for people. `explanations` is NULL, or has a text for each of the first few. Gives the last table, or NULL
 * if people get none. */
Table *tabulate_findings(const Assessment *assessment, ItemLabels *labels, guint count,
                         const GPtrArray *explanations);
