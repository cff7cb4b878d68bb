/* `profkit history --steps`: the steps of all routines in all benchmarks, the largest first. */
#pragma once

#include "lib/compare/history.h"

/* `sets` has a RunSet for each benchmark, all with one document, and `benchmarks` their names. The runs are
 * by commit, and are released. The request's own benchmark is not used. */
bool list_steps(const GPtrArray *sets, const GPtrArray *benchmarks, const HistoryRequest *request,
                GError **error);
