/* A run set: runs with labels, whose items are matched in one shared catalog. The sides of a check and the
 * runs of a history are groupings of one.
 *
 * Runs are numbered from 0 in the order of adding, oldest first. Read them newest first: the first run that
 * is read gives the shared catalog its names, paths and line numbers. alignment.h reads them all and keeps
 * every figure; a caller that needs less reads and releases them one by one. */
#pragma once

#include "lib/compare/matching.h"
#include "lib/select/view.h"

/* One item in one run. Figures are sums over the selected peers. */
typedef struct {
    Figure figures[SLOT_CALLS + 1];
    Figure peak; /* the most self time on one peer */
    int32_t peak_peer;
    Id own_item; /* in the run's own catalog; NO_ID if the run lacks the item, whose figures are then 0 */
} Observation;

/* One kind in one run. */
typedef struct {
    Observation *items; /* by id in the shared catalog */
    Id last;
    bool estimated; /* paths that were worked out from arcs */
    bool capped;    /* the estimate stopped early, so light paths are missing */
} Observations;

void observations_clear(Observations *observations);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Observations, observations_clear)

/* Takes any item of the shared catalog, even one that was added after the run was read. */
const Observation *observations_at(const Observations *observations, Id item);

/* The lengths of a run, summed over the selected peers. Each may be unknown. */
typedef struct {
    Figure elapsed;
    Figure cpu;
    Figure profiled;
} RunLengths;

typedef struct {
    char *label; /* may be NULL */
    Run *run;
    Counter counter;
    bool is_primary;    /* among the run's counters */
    Figure sample_size; /* 0 if it is not sampled */
    uint32_t peers;     /* how many are selected */
    uint32_t workers;   /* those less any helper processes, once run_set_discount_helpers has looked */
    uint32_t divisor;   /* of a sum over the peers, under the selection's statistic */
    View *view;         /* NULL once the run is released */

    /* Private. */
    Matching *matching;
    RunLengths lengths;
    bool has_lengths;
} LabelledRun;

/* A figure under the selection's statistic; 0 if unknown. Precise enough to show one call in 2^63. */
long double labelled_run_value(const LabelledRun *labelled, Figure sum);

/* Runs that follow one another in a set. */
typedef struct {
    guint first;
    guint count;
} RunGroup;

static inline guint run_group_end(RunGroup group)
{
    return group.first + group.count;
}

typedef struct {
    const Selection *selection; /* these two are borrowed */
    Document *document;
    Catalog *catalog;    /* shared by the runs */
    GPtrArray *runs;     /* LabelledRun */
    bool folds_runtimes; /* each run's as it is read, so that they need not all be in memory */
    bool sizes_differ;   /* on purpose, so that peers and threads get no warning */
} RunSet;

/* ERROR_USAGE if the selection splits threads. */
RunSet *run_set_create(const Selection *selection, Document *document, GError **error);
void run_set_destroy(RunSet *set);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RunSet, run_set_destroy)

/* Takes the dataset, even on failure, and gives the document its unit. Fails if the runs differ in unit. */
bool run_set_add(RunSet *set, Dataset *dataset, const char *label, GError **error);

static inline guint run_set_count(const RunSet *set)
{
    return set->runs->len;
}

static inline LabelledRun *run_set_at(const RunSet *set, guint run)
{
    return set->runs->pdata[run];
}

static inline LabelledRun *run_set_newest(const RunSet *set)
{
    return run_set_at(set, run_set_count(set) - 1);
}

/* A count with fractions is scaled to be whole, in some runs and not in others. This brings the amounts of a
 * run's own view to the document's scale, at which the set gives them. Add all runs first. */
Figure run_set_scale_factor(const RunSet *set, const LabelledRun *labelled);

/* The first stretch of runs that have the label; empty if none has. */
RunGroup run_set_group(const RunSet *set, const char *label);

/* ---- What needs runs that are not released ---- */

/* Whether every run has the kind; has the figure. */
bool run_set_has_kind(const RunSet *set, Kind kind);
bool run_set_knows(const RunSet *set, Kind kind, Slot slot);

/* KIND_ROUTINE, or KIND_LOOP if the newest run has loops alone. */
Kind run_set_routine_kind(const RunSet *set);

/* Folds every run now, if the set folds at all. Add all runs first. */
bool run_set_fold_runtimes(RunSet *set, GError **error);

/* Undoes that, and overrules the selection. No run may have been read. */
void run_set_show_runtimes(RunSet *set);

/* Makes the run's averages ones over its working peers: see working_peers.h. Call it before the run is read.
 */
bool run_set_discount_helpers(RunSet *set, guint run, GError **error);

/* Reads a run's routines, arcs, loops, lines, line counts, or paths (recorded or estimated), and adds its
 * items to the shared catalog. It follows --focus, but no filter. */
bool run_set_read(RunSet *set, guint run, Kind kind, Observations *observations, GError **error);

/* Frees all of a run but its description and its lengths. */
bool run_set_release(RunSet *set, guint run, GError **error);

/* ---- What holds for released runs too ---- */

/* Whether any run has one of the RunFlags. */
bool run_set_has_flag(const RunSet *set, uint32_t flags);

/* Whether ROUTINE_STANDARD_LIBRARY counts: see RUN_KNOWS_LIBRARIES. */
static inline bool run_set_knows_libraries(const RunSet *set)
{
    return run_set_has_flag(set, RUN_KNOWS_LIBRARIES); /* all runs have the flag, or none */
}

/* The routine of an item in the shared catalog; NULL for a line that is in none, and for NO_ID. */
const Routine *run_set_routine_of(const RunSet *set, Kind kind, Id item);

/* Sets each run's time: elapsed or CPU time if all the runs record that, else the time seen, which is 0 where
 * a run has none. Sets *statistic to the STAT_ that all have, or to NULL. */
bool run_set_whole_times(RunSet *set, double *times, const char **statistic, GError **error);

/* For whoever shows whole runs' times: says so if some are only those of a timer. */
void run_set_warn_of_longest_timers(const RunSet *set);

/* The most that one sample adds to the group's mean; 0 if none of its runs is sampled. With `one_peer`, to
 * the mean of a figure of a single peer. */
double run_set_sample_weight(const RunSet *set, RunGroup group, bool one_peer);

/* The largest step in which a run that is not sampled printed its times; 0 if they are exact. */
double run_set_rounding(const RunSet *set);

/* Whether a slower machine would add to the runs' counter, as it does to time and cycles, but not to
 * instructions. */
bool run_set_follows_speed(const RunSet *set);

/* Whether every run's counter is exact, and does not follow the machine's speed. */
bool run_set_is_exact(const RunSet *set);

/* Whether that counter is instructions. */
bool run_set_counts_instructions(const RunSet *set);

/* The least relative standard deviation of the counter from run to run. */
double run_set_drift(const RunSet *set);

static inline Wording run_set_wording(const RunSet *set)
{
    return unit_wording(set->document->unit);
}

/* Warns of what differs in how the runs were made, and of data that they lost. JSON gets all warnings so far,
 * as `warnings`. */
void run_set_warn_of_differences(const RunSet *set);
