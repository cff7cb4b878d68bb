/* Reading a plan's units on all cores. Each worker has summaries of its own, which are merged at the end. */
#pragma once

#include "lib/import/plan.h"

/* Fills the spooled dataset's catalog, summaries and peers, and adds what the readers learnt to its run. */
bool read_units(Plan *plan, const ImportOptions *options, Executables *executables, Dataset *dataset,
                GError **error);
