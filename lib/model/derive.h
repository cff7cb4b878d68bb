/* Working out the figures that a source leaves implicit, within one peer. */
#pragma once

#include "lib/model/arc_graph.h"
#include "lib/model/peer.h"

/* Combines repeated rows, carries out peer->derive, and adds the profiled and communication time of each
 * thread unless the reader gave them. Rows are combined afterwards. */
bool peer_complete(Peer *peer, GError **error);

/* The same for each of the peer's first `counters` counters. */
bool peer_complete_counters(Peer *peer, guint counters, GError **error);

/* In its place, for a peer from the gmon resolver: one counter, whose routines and arcs are dense and whose
 * times are to be propagated. It takes the catalog's lock when it must. */
bool peer_complete_dense(Peer *peer, GError **error);

/* The steps of peer_complete. Each expects combined rows. */
bool derive_from_paths(Peer *peer, GError **error);
/* Of one thread. It keeps only the routines' self and the arcs' calls, and takes an unknown one for 0. */
bool derive_from_arcs(Peer *peer, GError **error);

/* The two halves of that, on dense rows. The first takes long, and needs no catalog. It appends the items of
 * routines that are in a cycle to `recursive`, and gives false if a sum overflows. */
bool propagate_times(const ArcGraph *graph, DenseRows *routines, DenseRows *arcs, GArray *recursive);
void mark_recursive_routines(Catalog *catalog, const GArray *recursive);

/* For a stored peer of one thread: rows of KIND_LINE and KIND_INLINE, whose items the catalog must have. */
bool derive_lines(Peer *peer, GError **error);
bool derive_inlines(Peer *peer, GError **error);
