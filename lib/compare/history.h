/* `profkit history`: one figure over runs, and where it stepped. */
#pragma once

#include "lib/compare/findings.h"

/* The runs are the comparison's new side. `routine` is a name or symbol, or NULL for the whole run. The
 * measure is the one in the settings, if any. */
bool trace_history(Comparison *comparison, const char *routine, const Settings *settings, GError **error);

/* Sets stepped[i] for each value that starts a new level. `one_run` is the design of one run a side. */
void find_steps(const double *values, guint count, Design one_run, double relative_floor,
                double absolute_floor, bool *stepped);
