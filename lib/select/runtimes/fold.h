/* --runtimes fold: a run in the program's own terms. Time inside MPI or a standard library belongs to the
 * call that the program made, time inside the OpenMP runtime is idle time or overhead, and a parallel body
 * hangs under the routine that opened its region. Every thread keeps its total. docs/runtimes.md gives the
 * rules. */
#pragma once

#include "lib/model/dataset.h"

/* From here on the datasets of all the run's counters give folded figures. They cannot be stored. A second
 * call does nothing. */
bool dataset_fold_runtimes(Dataset *dataset, GError **error);
