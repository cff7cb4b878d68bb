/* Call paths, whether the run recorded them or they must be estimated from its arcs. */
#pragma once

#include "lib/select/flow.h"
#include "lib/select/ranking.h"

typedef struct {
    Ranking *ranking; /* of KIND_PATH, in the view's own catalog: an item's key.parent leads to the root */
    bool estimated;
    bool capped; /* the estimate stopped before the last path, whether at --item or LIMIT_ESTIMATED_PATHS */
    Figure unplaced;           /* if so, the self time on all other paths, summed over the selected peers */
    CycleShare heaviest_cycle; /* of an estimate */
} Paths;

void paths_clear(Paths *paths);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Paths, paths_clear)

bool paths_available(const Dataset *dataset);

/* Ranks the paths that pass the filters and the focus, by total unless --sort says otherwise. With `uncut`,
 * --item is ignored. ERROR_NO_DATA if the run has neither paths nor arcs. */
bool paths_rank(View *view, bool uncut, Paths *paths, GError **error);

/* The ranking of KIND_ROUTINE or KIND_ARC, with only the time on paths through --focus if it is given. */
Ranking *rank_in_focus(View *view, RankingSpec spec, GError **error);
