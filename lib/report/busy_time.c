#include "lib/report/busy_time.h"

BusyTime *busy_times_read(const View *view, const PeerInfo *peer, GError **error)
{
    g_auto(Rows) rows = {0};
    if (!dataset_rows(view->dataset, peer->rank, KIND_PROCESS, &rows, error))
        return NULL;
    BusyTime *threads = g_new(BusyTime, MAX(1, peer->threads));
    for (uint32_t thread = 0; thread < peer->threads; thread++)
        threads[thread] = (BusyTime){.busy = 0, .communication = FIGURE_UNKNOWN};

    const Id profiled = view_statistic_item(view, STAT_PROFILED);
    const Id communication = view_statistic_item(view, STAT_COMMUNICATION);
    for (size_t i = 0; i < rows.count; i++) {
        const Row *row = &rows.rows[i];
        if (row->thread >= peer->threads)
            break;
        if (row->item == profiled) {
            threads[row->thread].busy = figure_or_zero(row->figures[SLOT_SELF]);
        } else if (row->item == communication) {
            threads[row->thread].communication = row->figures[SLOT_SELF];
        }
    }
    for (uint32_t thread = 0; thread < peer->threads; thread++) {
        BusyTime *time = &threads[thread];
        time->busy = MAX(0, time->busy - figure_or_zero(time->communication));
    }
    return threads;
}

/* By the wall clock, a worker thread's time holds its waiting for the thread that communicates. So where some
 * threads communicate, only they tell how long the peer worked. */
BusyTime busy_times_fold(const BusyTime *threads, uint32_t count, ThreadRule rule)
{
    bool any_communicates = false;
    for (uint32_t i = 0; i < count; i++)
        any_communicates |= threads[i].communication > 0;
    BusyTime peer = {.busy = 0, .communication = FIGURE_UNKNOWN};
    for (uint32_t i = 0; i < count; i++) {
        const BusyTime *thread = &threads[i];
        if (rule == THREADS_SUM) {
            figure_add(&peer.busy, thread->busy);
            figure_add(&peer.communication, thread->communication);
        } else if (!any_communicates || thread->communication > 0) {
            peer.busy = MAX(peer.busy, thread->busy);
            peer.communication = MAX(peer.communication, thread->communication);
        }
    }
    return peer;
}
