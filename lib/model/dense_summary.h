/* A Summary in the making, of peers that come as DenseRows and by rising rank. */
#pragma once

#include "lib/model/summary.h"

typedef struct DenseSummary DenseSummary;

DenseSummary *dense_summary_create(Kind kind);
void dense_summary_destroy(DenseSummary *summary);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(DenseSummary, dense_summary_destroy)

/* Call once for every peer. Takes the rows over, and leaves them empty. All peers' rows have the same slots.
 */
bool dense_summary_add(DenseSummary *summary, int32_t rank, DenseRows *rows, GError **error);

/* Settled, and to be merged rather than added to. NULL on failure. */
Summary *dense_summary_finish(DenseSummary *summary, GError **error);
