/* Budgets: limits on the new side alone, which need no baseline. */
#pragma once

#include "lib/compare/assessment.h"

/* Adds a finding for each budget of each routine, and for the whole run's. ERROR_NO_DATA if the runs do not
 * record what a budget limits. */
bool assess_budgets(Assessment *assessment, GError **error);
