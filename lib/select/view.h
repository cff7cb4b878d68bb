/* A run seen through a selection: its chosen peers, with their threads folded as asked. */
#pragma once

#include "lib/document/table.h"
#include "lib/document/wording.h"
#include "lib/model/dataset.h"
#include "lib/select/selection.h"

typedef struct View View;
struct View {
    Dataset *dataset; /* these three are borrowed */
    const Selection *selection;
    Document *document; /* takes the analyses' tables and warnings; tables borrow from the view and dataset */
    const Run *run;
    const Counter *counter; /* the dataset's: what its self and total figures measure */
    Catalog *catalog;
    uint32_t peers; /* how many are selected */
    ThreadRule thread_rule;
    GArray *further; /* the counters shown beside it: see further.h */

    /* Private to lib/select. */
    GArray *selected_peers;         /* PeerInfo; NULL if the selection names none */
    Summary *summaries[KIND_COUNT]; /* those worked out from the peers' rows */
    GArray *excerpts;               /* Excerpt: what its rankings have loaded */
};

/* Fails if the selection names no peer of the run. */
View *view_create(Dataset *dataset, const Selection *selection, Document *document, GError **error);
void view_destroy(View *view);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(View, view_destroy)

/* view_create in two steps, whatever the selection says of runtimes. Folding loads the run, and must come
 * before the view is read. */
View *view_create_unfolded(Dataset *dataset, const Selection *selection, Document *document, GError **error);
bool view_fold_runtimes(View *view, GError **error);

/* Sets *other to a view of another of the run's counters, over those of the view's peers that recorded it; to
 * NULL if none did. */
bool view_in_counter(const View *view, Dataset *dataset, View **other, GError **error);

/* Makes what tables have borrowed from `other` last as long as `view`. */
void view_take_borrowed(View *view, View *other);

/* Fails with ERROR_NO_DATA, saying what input would provide the kind, unless the run has it. */
bool view_require(const View *view, Kind kind, GError **error);

/* ---- Peers ---- */

bool view_selects(const View *view, int32_t rank);

/* The selected peers: PeerInfo by rising rank. */
const GArray *view_peers(const View *view, GError **error);

/* How many peers an item's extremes and deviation are over: all of the summary's, those without the item
 * counting as 0. But a source of statistics leaves those out. */
uint32_t view_compared_peers(const View *view, const Summary *summary, const Tally *tally);

/* What a sum over the selected peers is divided by: their number, or 1 under --statistics sum. */
uint32_t view_divisor(const View *view);

/* Whether the stored summaries are the view's own: all peers, and the run's thread rule. */
bool view_is_plain(const View *view);

/* ---- The counter ---- */

static inline Wording view_wording(const View *view)
{
    return unit_wording(view->counter->unit);
}

/* What one sample stands for, on average; 0 if the counter is not sampled, or its source does not say. */
Figure view_sample_size(const View *view);

/* One standard deviation of an amount that was sampled; 0 if the counter is not. */
double view_sampling_deviation(const View *view, double amount);

/* The amount below which digits would be false precision; 0 if the figures are exact. */
double view_resolution(const View *view);

/* The kind's name, for a sentence about this counter. */
const char *view_kind_words(const View *view, Kind kind);

/* ---- Estimates ---- */

/* Whether --focus goes by shares of calls, for want of recorded paths. Every figure is then an estimate. */
bool view_estimates_focus(const View *view);

/* Whether routines' totals and the times of arcs come from shares of calls: the source's, or those of
 * --focus. */
bool view_estimates_totals(const View *view);

/* If so, what to say of routines' figures; and of those together with arcs'. */
const char *view_estimate_remark(const View *view);
const char *view_arc_estimate_remark(const View *view);

bool view_measures_arcs(const View *view); /* see RUN_MEASURED_ARCS */

/* ---- Figures ---- */

/* Over the selected peers, threads folded, unfiltered and unfocused. Owned by the view. */
const Summary *view_summary(View *view, Kind kind, GError **error);

/* One peer's rows with its threads folded. */
bool view_rows(View *view, int32_t rank, Kind kind, Rows *rows, GError **error);

/* The KIND_PROCESS item of a STAT_ label, or NO_ID. The view's summary of that kind must be loaded. */
Id view_statistic_item(const View *view, const char *statistic);

/* A STAT_ time or count summed over the selected peers; unknown if none has it. */
bool view_statistic(View *view, const char *statistic, Figure *sum, GError **error);

/* STAT_CPU, or what --cpu-time stated. That is of all peers together, and so says nothing of a few. */
bool view_cpu_time(View *view, Figure *cpu, GError **error);

/* A statistic for one peer; and from its view_rows of KIND_PROCESS, where those are at hand. */
bool view_peer_statistic(View *view, int32_t rank, const char *statistic, Figure *value, GError **error);
Figure view_statistic_in_rows(const View *view, const Rows *rows, const char *statistic);

/* Sets *statistic to STAT_ELAPSED or STAT_PROFILED: the base of percentages. */
bool view_time_base(View *view, const char **statistic, GError **error);
