/* How much slower the new side's machine was, told from the routines that moved together.
 *
 * A routine whose time can tell that is a *reference*. Each votes with its own ratio, and none counts for
 * more than a standing vote for "the same speed", so the one that holds most of the time cannot decide alone.
 * The references near the median vote are *steady*. A routine is then judged against the sum of the steady
 * ones other than itself. */
#pragma once

#include "lib/compare/significance.h"

#include <glib.h>

/* References are numbered from 1. */
typedef guint ReferenceId;
#define NO_REFERENCE ((ReferenceId)0)

typedef struct Machine Machine;

Machine *machine_create(const NoiseModel *noise);
void machine_destroy(Machine *machine);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Machine, machine_destroy)

/* Gives NO_REFERENCE for a routine without time. `calls_ratio` is new to base, 1 if unknown: time that
 * follows the calls says nothing of the machine. */
ReferenceId machine_add_reference(Machine *machine, const double *times, double calls_ratio);

/* Call once, after the last reference and before what follows. */
void machine_finish(Machine *machine);

/* The speed according to all references but one, or all for NO_REFERENCE. */
Speed machine_speed(const Machine *machine, ReferenceId left_out);

/* Takes out of a figure's times the differences in speed among the runs of each side, and makes a disturbed
 * run count for less. Only for a speed that is not assumed. */
void machine_level_times(const Machine *machine, ReferenceId left_out, double *times);

/* Takes the steady routines' time out of each run's whole time. */
void machine_subtract_steady(const Machine *machine, double *times);
