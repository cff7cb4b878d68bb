/* --imbalance over the threads of each process: by parallel region, or by routine if the run has none. */
#pragma once

#include "lib/select/view.h"

/* Adds a table under the key. With `regions_only`, adds none for a run without parallel regions. */
bool report_thread_imbalance(View *view, const char *key, bool regions_only, GError **error);
