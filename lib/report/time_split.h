/* Where a run's time went, on one clock, and the efficiencies that follow. docs/summary.md gives the method.
 *
 * Amounts are in the view's counter, averaged over the selected peers. What is unknown is NAN. */
#pragma once

#include "lib/model/runtime.h"
#include "lib/select/view.h"

/* What the parts of a split add up to. */
typedef enum {
    WHOLE_UNKNOWN, /* the run has no self times */
    WHOLE_ELAPSED, /* the elapsed time of every thread that works */
    WHOLE_PROFILED /* what the counter saw on all threads, and what it is known to have missed */
} SplitWhole;

typedef enum { STARVATION_UNKNOWN, STARVATION_NONE, STARVATION_SOME } Starvation;

typedef struct {
    double elapsed;         /* as recorded: the average peer's */
    double longest_elapsed; /* the run's length */
    uint32_t threads;       /* the most that work on any peer; 0 if unknown */
    bool uses_openmp;

    Starvation starvation;
    uint32_t starved_peers;
    double share_on_cpu; /* of the elapsed time, on the starved peers' busiest threads */

    /* Summed over threads. */
    SplitWhole whole_is;
    double whole;
    double spent[RUNTIME_COUNT]; /* under RUNTIME_NONE, computation */
    double off_cpu;              /* outside the runtimes: blocked, asleep or waiting for a CPU */
    double unseen;               /* known to have passed, but in no sample or timed event */

    /* From 0 to 1. Useful time is computation, with the profiler's cost inside it. */
    double load_balance;
    double communication_efficiency;
    double parallel_efficiency;
    bool over_threads; /* they are of every thread; else of whole peers */
    bool estimated;    /* for starvation, or because the run lacks its elapsed time or its waiting */

    /* For advice. These are of one thread, so that they compare with `span`. */
    double span;          /* the run's length, on the clock of useful time */
    int32_t busiest_peer; /* NO_RANK if unknown */
    double most_useful;   /* that peer's */
    double mean_useful;
    double serial; /* a threaded peer's computation outside parallel regions */
    const Routine *heaviest_serial;
    double region_imbalance; /* see PeerTimes */
} TimeSplit;

/* Reads each selected peer's rows, where the run has kept them. */
bool time_split_find(View *view, TimeSplit *split, GError **error);

/* The same from the average peer alone, which costs no more for many peers than for one. It cannot tell
 * threads apart. */
bool time_split_of_average(View *view, TimeSplit *split, GError **error);

/* All of MPI's parts. */
double time_split_mpi(const TimeSplit *split);
