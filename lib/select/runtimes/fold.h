/* --runtimes fold: a run in the program's own terms. Time inside MPI or a standard library belongs to the
 * call that the program made, time inside the OpenMP runtime is idle time or overhead, and a parallel body
 * hangs under the routine that opened its region. Every thread keeps its total. docs/runtimes.md gives the
 * rules. */
#pragma once

#include "lib/model/dataset.h"

/* From here on the datasets of all the run's counters give folded figures. They cannot be stored. A second
 * call does nothing. */
bool dataset_fold_runtimes(Dataset *dataset, GError **error);

/* Brings back the figures as recorded, for good. Bodies keep their new names. No view may have read any. */
void dataset_unfold_runtimes(Dataset *dataset);

/* False also if there was nothing to fold. */
bool dataset_is_folded(const Dataset *dataset);

typedef enum { ROW_ABSENT, ROW_SHOWN, ROW_FOLDED_AWAY } RowFate;

/* What folding did to a routine's row in the run's primary counter. The dataset must be folded. */
RowFate dataset_row_fate(const Dataset *dataset, Id routine);
