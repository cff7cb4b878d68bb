/* What the three tables of communication share. */
#pragma once

#include "lib/report/analysis.h"
#include "lib/select/ranking.h"

/* By time, or by bytes in a run that has no times. ERROR_NO_DATA if the run lacks the kind. */
Ranking *comm_rank(View *view, Kind kind, GError **error);

/* The columns of figures, and then a row's cells for them. */
void comm_add_columns(Table *table);
void comm_put_figures(const Ranking *ranking, Table *table, const RankingEntry *entry);

static inline const char *comm_type(const Ranking *ranking, const RankingEntry *entry)
{
    return catalog_text(ranking->catalog, entry_item(ranking, entry)->key.label);
}
