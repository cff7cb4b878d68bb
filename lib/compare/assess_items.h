/* The verdict on one measure of every routine, path or line. */
#pragma once

#include "lib/compare/assessment.h"

/* Adds a finding for each item whose rules ask for the measure. `chance` is their part of the false alarms.
 * The first call that tests routines' times sets the assessment's sensitivity. */
bool assess_items(Assessment *assessment, Kind kind, Measure measure, double chance, GError **error);
