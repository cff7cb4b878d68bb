/* What `profkit check` asks of one benchmark. gate.h does that for each. */
#pragma once

#include "lib/compare/assessment.h"

/* Self time and the whole run's, or the nearest that the runs have. */
MeasureSet check_default_measures(const RunSet *set);

/* Adds the findings, with so much chance of a false alarm. Without a baseline only budgets apply. */
bool check_benchmark(Assessment *assessment, double chance, GError **error);

/* Whether the filters and rules left anything to compare. */
bool check_compared_anything(const Assessment *assessment);
