/* How much slower the new side's machine was, told from the routines that moved together.
 *
 * 1. A *reference* is a routine with a real share of the time; the lighter ones together make one more.
 * 2. Each reference of the program's own votes with its ratio of new time to old. None counts for more than a
 *    standing vote for "the same speed", so the one that holds most of the time cannot decide alone.
 * 3. The references near the median vote are *steady*, and a figure is judged against the sum of those that
 *    are no part of it.
 * 4. If the program's own code has too little of that sum, the speed is assumed to be about the same. */
#pragma once

#include "lib/compare/significance.h"
#include "lib/model/catalog.h"

typedef enum {
    WITNESS_NONE,   /* waiting, and the profiler: their time does not follow the machine's speed */
    WITNESS_SYSTEM, /* the kernel and the standard libraries, part of whose time follows the run's length */
    WITNESS_OWN
} Witness;

Witness routine_witness(const Routine *routine, bool run_knows_libraries);

typedef struct Machine Machine;

/* `whole_times` has each run's time in all routines that are witnesses. */
Machine *machine_create(const NoiseModel *noise, const double *whole_times);
void machine_destroy(Machine *machine);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Machine, machine_destroy)

/* `item` is NO_ID for a sum of light routines. `calls_ratio` is new to base, 1 if unknown: time that follows
 * the calls says nothing of the machine. */
void machine_add_routine(Machine *machine, Id item, Witness witness, const double *times, double calls_ratio);

/* Call once, after the last routine and before what follows. */
void machine_finish(Machine *machine);

/* A reference stays steady only if the other machine, which has the same routines, does not find otherwise.
 */
void machine_share_doubts(Machine *machine, const Machine *other);

/* The speed according to the steady references but for the items (Id) of `left_out`, which may be NULL.
 * Unless it is NULL, `steady_times` gets their sum in each run. */
Speed machine_speed(const Machine *machine, const GArray *left_out, double *steady_times);
