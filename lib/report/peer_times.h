/* What each thread of a peer spent in the program's work and in each runtime. time_split.h puts it on one
 * clock. Amounts are in the view's counter, and NAN where they are unknown. */
#pragma once

#include "lib/model/runtime.h"
#include "lib/select/view.h"

typedef struct {
    double spent[RUNTIME_COUNT]; /* under RUNTIME_NONE, its computation */
    double seen;                 /* the sum of those */
    double communication;        /* the part of that in calls to MPI, those on files included */
    double in_regions;           /* the part of its computation in OpenMP's parallel regions */
    double timed[RUNTIME_COUNT]; /* beside samples: the same calls by the wall clock */
    bool fills_elapsed_time;     /* what its timers did not see is known to be idle, and is in `spent` */
} ThreadTimes;

typedef struct {
    int32_t rank;    /* NO_RANK for the average of several peers */
    GArray *threads; /* ThreadTimes: thread 0, and then the others that have rows */
    double elapsed;
    double cpu;
    double preemptions;
    double region_imbalance; /* over its parallel regions: the busiest thread's time less the average */
} PeerTimes;

/* False for gmon.out and the like, whose samples miss all that runs in a shared library. */
bool view_sees_libraries(const View *view);

/* Whether it has timers around OpenMP's parallel regions, and call paths that show what ran in them.
 * Expects the routines to be loaded. */
bool view_times_parallel_regions(const View *view);

typedef struct PeerTimesReader PeerTimesReader;

PeerTimesReader *peer_times_reader_create(View *view, GError **error);
void peer_times_reader_destroy(PeerTimesReader *reader);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PeerTimesReader, peer_times_reader_destroy)

/* The result belongs to the reader, and lasts until it next reads. */
const PeerTimes *peer_times_read(PeerTimesReader *reader, const PeerInfo *peer, GError **error);

/* The average of the selected peers, with its threads folded into one. It needs no peer's rows. */
const PeerTimes *peer_times_read_average(PeerTimesReader *reader, GError **error);

/* The routine with most computation outside parallel regions, on the peers read so far; or NULL. */
const Routine *peer_times_heaviest_serial(const PeerTimesReader *reader);
