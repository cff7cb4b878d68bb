/* A run set grouped into two sides: a baseline and the new runs, each with its repeats. */
#pragma once

#include "lib/compare/alignment.h"
#include "lib/compare/benchmark.h"
#include "lib/compare/significance.h"

typedef struct {
    RunSet *set;                       /* the base's runs, and then the new side's */
    RunGroup sides[SIDE_COUNT];        /* the base may be empty */
    GArray *ids[SIDE_COUNT];           /* int64_t: of a side's stored runs, any copies included */
    const char *benchmark;             /* borrowed; may be NULL */
    Alignment *alignments[KIND_COUNT]; /* NULL until comparison_align has given that kind */
    bool lost_workers; /* every new run has fewer working peers than every base run, though as many peers */
} Comparison;

/* Takes the benchmark's runs, of which the new side must have one. They are compared in the counter that
 * shared_counter.h finds. A run that has the very figures of another on its side is a copy, and is dropped.
 */
Comparison *comparison_create(Benchmark *benchmark, const Selection *selection, Document *document,
                              GError **error);
void comparison_destroy(Comparison *comparison);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Comparison, comparison_destroy)

static inline bool comparison_has_base(const Comparison *comparison)
{
    return comparison->sides[SIDE_BASE].count > 0;
}

/* The number of a side's newest run. The side must have one. */
static inline guint comparison_newest(const Comparison *comparison, Side side)
{
    return run_group_end(comparison->sides[side]) - 1;
}

/* Whether some runs have more of the selected peers than others. */
bool comparison_peers_differ(const Comparison *comparison);

/* Whether the side's profiler sees no time in shared libraries. The side must have a run. */
bool comparison_misses_libraries(const Comparison *comparison, Side side);

/* See run_set_discount_helpers. */
bool comparison_discount_helpers(Comparison *comparison, GError **error);

/* Made on first use, and owned by the comparison. */
const Alignment *comparison_align(Comparison *comparison, Kind kind, GError **error);

/* The noise of the runs' times. With `one_peer`, of a time on a single peer. */
NoiseModel comparison_noise(const Comparison *comparison, bool one_peer);

/* Says which runs these are and warns of what differs in how they were made. JSON gets `run` and `baseline`,
 * the newest of each side, each with the ids of all in `runs`. */
bool comparison_describe(const Comparison *comparison, GError **error);
