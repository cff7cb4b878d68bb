/* What the three tables of communication share. */
#pragma once

#include "lib/report/analysis.h"
#include "lib/select/ranked_table.h"

/* By time, or by bytes in a run that has no times. ERROR_NO_DATA if the run lacks the kind. */
Ranking *comm_rank(View *view, Kind kind, GError **error);

/* The columns of times, counts and bytes. */
void comm_add_figures(Table *table, const Ranking *ranking);
