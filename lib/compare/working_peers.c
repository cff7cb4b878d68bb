#include "lib/compare/working_peers.h"

/* Parts of the time of the peer that has most. */
#define LITTLE_TIME 0.25
#define NEXT_TO_NO_TIME 0.02

static bool count_peers_of_heaviest(View *view, uint32_t *count, GError **error)
{
    const Summary *routines = view_summary(view, KIND_ROUTINE, error);
    if (!routines)
        return false;
    Figure most = 0;
    *count = view->peers;
    for (Id item = 1; item <= summary_last_item(routines); item++) {
        const Tally *tally = summary_tally(routines, item);
        if (tally && figure_or_zero(tally->sums[SLOT_SELF]) > most) {
            most = tally->sums[SLOT_SELF];
            *count = tally->peers;
        }
    }
    return true;
}

static bool count_peers_with_time(View *view, double least_time, uint32_t *count, GError **error)
{
    *count = view->peers;
    if (view->run->flags & RUN_SUMMARY_ONLY)
        return true;
    const GArray *peers = view_peers(view, error);
    if (!peers)
        return false;
    for (guint i = 0; i < peers->len; i++) {
        Figure time = 0;
        if (!view_peer_statistic(view, g_array_index(peers, PeerInfo, i).rank, STAT_PROFILED, &time, error))
            return false;
        if ((double)figure_or_zero(time) < least_time)
            (*count)--;
    }
    return true;
}

bool count_working_peers(View *view, uint32_t *count, GError **error)
{
    *count = view->peers;
    if (view->peers < 2 || view->run->flags & RUN_STATISTICS_ONLY)
        return true;
    const Summary *statistics = view_summary(view, KIND_PROCESS, error);
    if (!statistics)
        return false;
    const Id profiled = view_statistic_item(view, STAT_PROFILED);
    if (!profiled)
        return true;
    const Spread spread = summary_spread(statistics, profiled, SLOT_SELF);
    const double least = (double)figure_or_zero(spread.min);
    const double most = (double)figure_or_zero(spread.max);
    if (least >= LITTLE_TIME * most)
        return true;

    uint32_t of_heaviest = 0;
    if (!count_peers_of_heaviest(view, &of_heaviest, error))
        return false;
    uint32_t with_time = view->peers;
    if (least < NEXT_TO_NO_TIME * most &&
        !count_peers_with_time(view, NEXT_TO_NO_TIME * most, &with_time, error))
        return false;
    *count = MAX(1, MIN(of_heaviest, with_time));
    return true;
}
