/* `profkit diff`: every change between two sides, the largest first. */
#pragma once

#include "lib/compare/assessment.h"

typedef enum { DIFF_BY_ROUTINE, DIFF_BY_PATH, DIFF_BY_LINE } DiffRows;

/* Adds the header and the table to the comparison's document. The measure is the one in the rules' defaults;
 * without one it is the first that the runs have of self time, total time and counts, and is put there. */
bool diff_runs(Comparison *comparison, DiffRows rows, Rules *rules, bool same_machine, GError **error);
