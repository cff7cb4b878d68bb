/* The verdict on the whole run's time. */
#pragma once

#include "lib/compare/assessment.h"

/* Adds its finding. The assessment must have whole times and a baseline. `chance` is the finding's part of
 * the false alarms. */
void assess_whole_run(Assessment *assessment, double chance);
