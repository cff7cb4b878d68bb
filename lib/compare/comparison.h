/* Several runs side by side: a baseline and a new side, each with its repeats. */
#pragma once

#include "lib/compare/matching.h"
#include "lib/compare/significance.h"
#include "lib/select/view.h"

/* One item in one run. Figures are sums over the selected peers. */
typedef struct {
    Figure figures[SLOT_CALLS + 1];
    Figure peak; /* the most self time on one peer */
    int32_t peak_peer;
    Id own; /* the item in the run's own catalog; NO_ID if the run lacks it */
} Observation;

/* One kind in every run. Items are those of the comparison's catalog. */
typedef struct {
    Kind kind;
    Id last;
    guint runs;
    GArray *observations; /* private */
    bool estimated;       /* paths that were worked out from arcs */
    bool capped;          /* so that a light one may be missing from a run that has it */
} Aligned;

typedef struct {
    const Selection *selection; /* these two are borrowed */
    Document *document;
    Catalog *catalog;       /* shared by the runs; it has the newest's names, paths and line numbers */
    guint runs[SIDE_COUNT]; /* the base may have none */
    GPtrArray *views;       /* the base's and then the new side's, each oldest first */
    GPtrArray *matchings;   /* private, as is the next */
    Aligned *aligned[KIND_COUNT];
} Comparison;

/* Borrows the datasets, which come oldest first. Fails if some are times and others plain weights. */
Comparison *comparison_create(const GPtrArray *base, const GPtrArray *new, const Selection *selection,
                              Document *document, GError **error);
void comparison_destroy(Comparison *comparison);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Comparison, comparison_destroy)

static inline View *comparison_view(const Comparison *comparison, guint run)
{
    return comparison->views->pdata[run];
}

static inline guint side_start(const Comparison *comparison, Side side)
{
    return side == SIDE_BASE ? 0 : comparison->runs[SIDE_BASE];
}

static inline guint side_end(const Comparison *comparison, Side side)
{
    return side_start(comparison, side) + comparison->runs[side];
}

static inline View *side_newest(const Comparison *comparison, Side side)
{
    return comparison_view(comparison, side_end(comparison, side) - 1);
}

/* Whether every run has the figure; any run has the RunFlags. */
bool comparison_knows(const Comparison *comparison, Kind kind, Slot slot);
bool comparison_flagged(const Comparison *comparison, uint32_t flags);

/* KIND_ROUTINE, or KIND_LOOP for runs that have loops alone. */
Kind comparison_routine_kind(const Comparison *comparison);

/* Routines, arcs, loops, lines, line counts, or paths (recorded or estimated). It follows --focus, but no
 * filter. Owned by the comparison. */
const Aligned *comparison_align(Comparison *comparison, Kind kind, GError **error);

const Observation *observation(const Aligned *aligned, Id item, guint run);

/* Whether any of the side's runs has the item. */
bool side_has(const Comparison *comparison, const Aligned *aligned, Id item, Side side);

/* Sets a value for each run, under the selection's statistic; 0 where the run lacks the item. */
void item_values(const Comparison *comparison, const Aligned *aligned, Id item, Slot slot, double *values);

/* Their mean on one side, precise enough to show one call in 2^63. */
long double item_mean(const Comparison *comparison, const Aligned *aligned, Id item, Slot slot, Side side);

/* The same for the whole run: its elapsed or CPU time if all the runs record that, else the time seen.
 * Sets *statistic to which; NULL if the runs have no time. */
bool whole_run_values(const Comparison *comparison, double *values, const char **statistic, GError **error);

/* How the runs' times were measured. With `one_peer`, for a figure of a single peer. */
Design comparison_design(const Comparison *comparison, bool one_peer);

/* Says which runs these are and warns of what differs in how they were made. JSON gets `run` and `baseline`,
 * the newest of each side, each with the ids of all in `runs`. */
void comparison_describe(const Comparison *comparison);

/* The warnings alone, which JSON gets too. */
void comparison_warn(const Comparison *comparison);
