/* Working out the figures that a source leaves implicit, within one peer. */
#pragma once

#include "lib/model/peer.h"

/* Combines repeated rows, carries out peer->derive, and adds the profiled and communication time of each
 * thread unless the reader gave them. Rows are combined afterwards. */
bool peer_complete(Peer *peer, GError **error);

/* The same for each of the peer's first `counters` counters. */
bool peer_complete_counters(Peer *peer, guint counters, GError **error);

/* The steps of peer_complete. Each expects combined rows. */
bool derive_from_paths(Peer *peer, GError **error);
/* Of one thread. It keeps only the routines' self and the arcs' calls, and takes an unknown one for 0. */
bool derive_from_arcs(Peer *peer, GError **error);

/* For a stored peer of one thread: rows of KIND_LINE and KIND_INLINE, whose items the catalog must have. */
bool derive_lines(Peer *peer, GError **error);
bool derive_inlines(Peer *peer, GError **error);
