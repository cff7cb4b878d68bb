/* Where the peers' rows of one kind come from: the dataset, or a function that works them out at report time.
 */
#pragma once

#include "lib/select/view.h"

/* Replaces the contents of `rows` with one peer's, combined and by thread. */
typedef bool (*RowReader)(View *view, int32_t rank, Rows *rows, void *context, GError **error);

typedef struct {
    View *view;
    Kind kind;
    RowReader reader; /* NULL for the stored rows */
    void *context;    /* the reader's */
} RowSource;

/* One peer's rows by thread; and with its threads folded by the view's rule. */
bool row_source_read(const RowSource *source, int32_t rank, Rows *rows, GError **error);
bool row_source_read_folded(const RowSource *source, int32_t rank, Rows *rows, GError **error);

/* A new summary over `peers` (PeerInfo), threads folded. */
Summary *row_source_summarise(const RowSource *source, const GArray *peers, GError **error);

/* A new summary over `peers` for each thread number of the run; NULL for one on which no peer has rows. */
GPtrArray *row_source_summarise_threads(const RowSource *source, const GArray *peers, GError **error);
