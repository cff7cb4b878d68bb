/* How long a peer worked, and how long it communicated, from the times of its threads. */
#pragma once

#include "lib/select/view.h"

typedef struct {
    Figure busy;          /* profiled time outside communication */
    Figure communication; /* unknown if the run does not tell it from work */
} BusyTime;

/* One for each of the peer's threads. The caller frees them. */
BusyTime *busy_times_read(const View *view, const PeerInfo *peer, GError **error);

/* The peer's own. */
BusyTime busy_times_fold(const BusyTime *threads, uint32_t count, ThreadRule rule);
