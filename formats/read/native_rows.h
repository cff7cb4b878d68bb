/* What the files that turn a thread's records into rows share. */
#pragma once

#include "formats/read/native.h"

typedef struct {
    Peer *peer;
    const NativeThread *thread;
    bool overflowed;                      /* some sum has */
    Figure self, overhead, communication; /* the thread's sums */
} ThreadRows;

static inline void add_to_sum(ThreadRows *rows, Figure *sum, Figure term)
{
    if (!figure_add(sum, term))
        rows->overflowed = true;
}

static inline Figure *add_row(const ThreadRows *rows, Kind kind, ItemKey key)
{
    return peer_add(rows->peer, kind, key, rows->thread->number);
}

static inline Figure *add_path_row(const ThreadRows *rows, Id item)
{
    return rows_add(&rows->peer->rows[KIND_PATH], item, rows->thread->number);
}

static inline void add_time(const ThreadRows *rows, const char *statistic, Figure time)
{
    if (figure_known(time))
        peer_add_time(rows->peer, statistic, rows->thread->number, time);
}

static inline void add_count(const ThreadRows *rows, const char *statistic, Figure count)
{
    if (figure_known(count))
        peer_add_count(rows->peer, statistic, rows->thread->number, count);
}

static inline Routine *routine_of(const ThreadRows *rows, const NativePath *path)
{
    return catalog_routine(rows->peer->catalog, path->routine);
}

static inline void mark_recursive(const ThreadRows *rows, Id item)
{
    catalog_item(rows->peer->catalog, KIND_PATH, item)->flags |= ITEM_RECURSIVE;
}

/* native_intervals.c */
bool native_add_intervals(ThreadRows *rows, GError **error);
/* native_samples.c; it may change the paths' parents. */
void native_add_samples(ThreadRows *rows);
/* native_comm.c; returns the time in all the calls, which is unknown if there were none. */
Figure native_add_comms(ThreadRows *rows);
