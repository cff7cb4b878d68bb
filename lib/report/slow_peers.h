/* The peers that hold the others up. Ranks wait for one another inside MPI, so that all take about equally
 * long: a peer is judged by its time outside communication. Part of --imbalance. */
#pragma once

#include "lib/select/ranking.h"

/* Gathers what each selected peer spent, so that its rows need be read only once. */
typedef struct SlowPeers SlowPeers;

/* `ranking` is pooled, uncut, of the view's own catalog, and must outlive the result. */
SlowPeers *slow_peers_create(const Ranking *ranking, GError **error);
void slow_peers_destroy(SlowPeers *peers);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SlowPeers, slow_peers_destroy)

/* `rows` are the peer's of the ranking's kind, by thread; they are left folded. */
bool slow_peers_add(SlowPeers *peers, const PeerInfo *peer, Rows *rows, GError **error);

/* Adds the table to the view's document. */
void slow_peers_report(SlowPeers *peers);
