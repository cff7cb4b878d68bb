/* One kind in every run of a set, item by item. Items are those of the set's catalog. */
#pragma once

#include "lib/compare/run_set.h"

typedef struct {
    const RunSet *set; /* borrowed */
    Kind kind;
    Id last;
    bool estimated;       /* some run's paths were worked out from arcs */
    bool capped;          /* so that a light path may be missing from a run that has it */
    Observations *by_run; /* private */
} Alignment;

/* Reads every run; see run_set_read. */
Alignment *alignment_create(RunSet *set, Kind kind, GError **error);
void alignment_destroy(Alignment *alignment);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Alignment, alignment_destroy)

const Observation *alignment_at(const Alignment *alignment, Id item, guint run);

/* Whether any run of the group has the item; has it, and knows that figure of it. A run that lacks an item
 * spent nothing in it, but one that has it without the figure did not record that. */
bool alignment_has(const Alignment *alignment, Id item, RunGroup group);
bool alignment_knows(const Alignment *alignment, Id item, Slot slot, RunGroup group);

/* Sets a value for each run of the set, under the selection's statistic; 0 where the run lacks the item. */
void alignment_values(const Alignment *alignment, Id item, Slot slot, double *values);

/* Adds a fraction of each to `values`. */
void alignment_add_values(const Alignment *alignment, Id item, Slot slot, double fraction, double *values);

/* Their mean over a group; NAN if that is empty. */
long double alignment_mean(const Alignment *alignment, Id item, Slot slot, RunGroup group);
