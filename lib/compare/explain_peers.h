/* On which peers a routine regressed, told from the newest run of each side, rank by rank. */
#pragma once

#include "lib/compare/assessment.h"

typedef struct PeerGrowth PeerGrowth;

/* Reads the peers once for all of the assessment's first `count` findings. Borrows the assessment. */
PeerGrowth *peer_growth_create(const Assessment *assessment, guint count, GError **error);
void peer_growth_destroy(PeerGrowth *growth);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PeerGrowth, peer_growth_destroy)

/* Appends sentences on one of those findings, which is a regressed routine; none if the runs' peers cannot be
 * paired. */
void explain_peers(const PeerGrowth *growth, guint finding_index, GString *text);
