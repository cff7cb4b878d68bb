/* A run seen through a selection: its chosen peers, with their threads folded as asked. */
#pragma once

#include "lib/document/table.h"
#include "lib/model/dataset.h"
#include "lib/select/selection.h"

typedef struct View View;
struct View {
    Dataset *dataset; /* these three are borrowed */
    const Selection *selection;
    Document *document; /* takes the analyses' tables and warnings; tables borrow from the view and dataset */
    const Run *run;
    Catalog *catalog;
    uint32_t peers; /* how many are selected */
    ThreadRule thread_rule;
    Summary *summaries[KIND_COUNT]; /* private: those worked out from the peers' rows */
    GArray *excerpts;               /* private */
};

/* Fails if the selection names no peer of the run. */
View *view_create(Dataset *dataset, const Selection *selection, Document *document, GError **error);
void view_destroy(View *view);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(View, view_destroy)

/* Fails with ERROR_NO_DATA, saying what input would provide the kind, unless the run has it. */
bool view_require(const View *view, Kind kind, GError **error);

bool view_selects(const View *view, int32_t rank);

/* What a sum over the selected peers is divided by: their number, or 1 under --statistics sum. */
uint32_t view_divisor(const View *view);

/* Whether the stored summaries are the view's own: all peers, and the run's thread rule. */
bool view_is_plain(const View *view);

/* Over the selected peers, threads folded, unfiltered and unfocused. Owned by the view. */
const Summary *view_summary(View *view, Kind kind, GError **error);

/* One peer's rows with its threads folded. */
bool view_rows(View *view, int32_t rank, Kind kind, Rows *rows, GError **error);

/* A STAT_ time or count summed over the selected peers; unknown if none has it. */
bool view_statistic(View *view, const char *statistic, Figure *sum, GError **error);

/* The same for one peer. */
bool view_peer_statistic(View *view, int32_t rank, const char *statistic, Figure *value, GError **error);

/* Sets *statistic to STAT_ELAPSED or STAT_PROFILED: the base of percentages. */
bool view_time_base(View *view, const char **statistic, GError **error);

/* Gives an analysis one peer's rows in place of the stored ones, combined and by thread, for figures that are
 * worked out at report time. `rows` may hold earlier ones. */
typedef bool (*RowSource)(View *view, int32_t rank, Rows *rows, void *context, GError **error);

/* A new summary of a source's rows (NULL: the stored ones) over the selected peers, or over all. */
Summary *view_summarise(View *view, Kind kind, RowSource source, void *context, bool all_peers,
                        GError **error);
