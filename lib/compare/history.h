/* `profkit history`: one figure over runs, and where it stepped. */
#pragma once

#include "lib/compare/settings.h"

/* Adds the header and the table to the set's document, and releases the runs. Their labels are their commits.
 * `routine` is a name or symbol, or NULL for the whole run. The measure is the one in the settings, if any.
 */
bool trace_history(RunSet *set, const char *routine, const Settings *settings, GError **error);
