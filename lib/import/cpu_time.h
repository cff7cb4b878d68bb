/* `--cpu-time`: what the whole run cost, to set beside what the profile saw. */
#pragma once

#include "lib/model/dataset.h"

/* Takes 88, 88s, 1m28s, 1h2m, 1:28 or 1:02:03, or the name of a file with the output of `time`: that of bash,
 * zsh, csh or GNU time (also -p and -v). User and system time add up, as do several outputs in one file. */
bool parse_cpu_time(const char *text, Figure *time, GError **error);

/* Sets FACT_CPU_TIME. Fails unless the run measures CPU time. */
bool dataset_set_cpu_time(Dataset *dataset, Figure time, GError **error);
