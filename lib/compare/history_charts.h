/* The charts of `history`'s page: by commit, for each benchmark's whole run and heaviest routines. */
#pragma once

#include "lib/compare/history.h"

/* Gives Charts, and releases the runs. `sets` has a RunSet for each of `benchmarks`, ordered by commit. */
GPtrArray *history_charts(const GPtrArray *sets, const GPtrArray *benchmarks, const HistoryRequest *request,
                          GError **error);
