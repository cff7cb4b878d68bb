/* Routines that the user asks for by name, and that have no row once runtimes are folded. */
#pragma once

#include "lib/model/dataset.h"
#include "lib/select/selection.h"

/* To follow the name of one. */
#define FOLDED_AWAY_ADVICE "is folded into the program's own call; --runtimes show gives it a row"

typedef bool (*RoutineTest)(const Routine *routine, const void *wanted);

/* A routine that passes the test and has lost its row, unless one that still has a row passes too; or NULL.
 */
const Routine *find_folded_away(const Dataset *dataset, RoutineTest test, const void *wanted);

/* The same for --match, --focus and each entry of --routine-list. */
const Routine *selection_find_folded_away(const Selection *selection, const Dataset *dataset);
