/* How much slower the new side's machine was, told from the routines that moved together.
 *
 * Every routine votes with its own ratio, and none counts for more than a standing vote for "the same speed",
 * so the one that holds most of the time cannot decide alone. The routines near the median vote are steady.
 * A routine is then judged against the sum of the steady ones other than itself. */
#pragma once

#include "lib/compare/significance.h"

#include <glib.h>

/* The standard deviation of the logarithm of a runner's speed, where the runs cannot tell it. */
#define ASSUMED_SPEED_SPREAD 0.15

#define NO_WITNESS G_MAXUINT

typedef struct Machine Machine;

Machine *machine_create(const Design *design);
void machine_destroy(Machine *machine);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Machine, machine_destroy)

/* Gives the witness's number. `calls_ratio` is new to base, 1 if unknown: time that follows the calls says
 * nothing of the machine. */
guint machine_add_witness(Machine *machine, const double *times, double calls_ratio);

/* Call once, after the last witness. */
void machine_settle(Machine *machine);

/* The speed according to all but one witness. Unless `times` is NULL, also takes out of them the differences
 * in speed among the runs of each side, and makes a disturbed run count for less. */
Speed machine_speed(const Machine *machine, guint without, double *times);

/* Speed.scatter alone. */
Scatter machine_scatter(const Machine *machine, guint without);

/* Takes the steady routines' time out of each run's whole time. */
void machine_leave_unsteady(const Machine *machine, double *times);
