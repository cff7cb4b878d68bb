/* What a run keeps of each peer's rows. It leaves out what follows exactly from the rest, and dataset_rows
 * works that out again. The run's flags say what is left out, so their meanings can never change. */
#pragma once

#include "lib/model/dataset.h"

/* Appends what the run keeps of a peer's combined rows to `out`, which may be nothing. Items are written as
 * item_map[item] if a map is given. */
void peer_rows_pack(const Run *run, const Counter *counter, Kind kind, const Rows *rows, const Id *item_map,
                    GByteArray *out);

/* The same for dense rows, which only a run with RUN_ARCS_PROPAGATED and RUN_SAMPLES_PACKED has. Their
 * items are the run's own. */
void peer_dense_pack(const Counter *counter, Kind kind, const DenseRows *dense, GByteArray *out);

/* Like dataset_rows, but sure to give only the rows and figures that peer_rows_pack needs. */
bool dataset_kept_rows(Dataset *dataset, int32_t rank, Kind kind, Rows *rows, GError **error);

/* Whether the summaries are the rows of the run's only peer, which then need not be stored. */
static inline bool run_is_one_thread(const Run *run)
{
    return run->peers == 1 && run->threads == 1;
}

/* Whether that is so of one kind whatever the peer's threads. Line counts have none, and come by the million.
 */
static inline bool summary_stands_for_only_peer(Kind kind)
{
    return kind == KIND_LINE_COUNT;
}
