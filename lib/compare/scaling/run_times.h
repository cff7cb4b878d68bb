/* What a scaling study takes from one run. Amounts are at the document's scale, and NAN where unknown. */
#pragma once

#include "lib/compare/run_set.h"

/* A worker is a thread of a peer. */
typedef struct {
    double time;    /* on the average peer's clock */
    double total;   /* the same with its callees */
    double average; /* over all workers */
    double most;    /* on one peer */
    double least;
} ItemTimes;

typedef struct {
    double mean; /* over peers */
    double longest;
} Length;

typedef struct {
    uint32_t ranks;   /* of the job, even if the run lacks the files of some */
    uint32_t peers;   /* those selected, less any helper processes */
    uint32_t threads; /* the most that work on any peer */
    bool is_starved;
    double load_balance;
    double imbalance; /* the busiest peer's computation less the average */
    Length elapsed;
    Length profiled;
    GArray *items; /* ItemTimes, by id in the set's catalog; 0 for an item that the run lacks */
    bool is_capped;
    GHashTable *timed_calls; /* private: a call's name to its mean time, a double */
} RunTimes;

/* Reads that figure of each item, and releases the run. */
bool run_times_read(RunSet *set, guint run, Kind kind, Slot slot, RunTimes *times, GError **error);
void run_times_clear(RunTimes *times);

/* Samples miss a rank that sleeps in MPI. Where the recorder also timed the calls, this gives their routines
 * those times. Call it once all runs are read, since a call may have samples in only some. */
void run_times_use_timed_calls(RunTimes *times, const Catalog *catalog);

/* Takes any item of the set's catalog, even one that was added after the run was read. */
ItemTimes run_times_of(const RunTimes *times, Id item);
