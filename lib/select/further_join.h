/* Within lib/select: giving a ranking's entries their figures in the view's further counters. Each counter is
 * ranked on its own, by the same spec, and its entries are joined by item, peer and thread. */
#pragma once

#include "lib/select/ranking.h"

typedef struct FurtherJoin FurtherJoin;

/* Whether rankings of the kind are joined. Messages and process statistics are the same in every counter. */
bool further_join_applies(const View *view, Kind kind);

FurtherJoin *further_join_create(Ranking *ranking, const RankingSpec *spec, GError **error);
void further_join_destroy(FurtherJoin *join);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(FurtherJoin, further_join_destroy)

/* Sets `further` in the ranking's entries from `first` on, which are those of `peer`: NO_RANK, or rising
 * ranks. What passes the filters and has figures only in a further counter gets an entry too, with 0 in the
 * view's own. */
void further_join_group(FurtherJoin *join, guint first, int32_t peer);
