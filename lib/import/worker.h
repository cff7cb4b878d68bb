/* Reading a plan's units on all cores. Each worker has a catalog and summaries of its own, and takes the one
 * lock only to hand a packed peer to the run. */
#pragma once

#include "lib/import/plan.h"

/* Fills the spooled dataset's catalog, summaries and peers, and adds what the readers learnt to its run. */
bool read_units(Plan *plan, const ImportOptions *options, Executables *executables, Dataset *dataset,
                GError **error);
