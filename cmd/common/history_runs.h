/* The stored runs that `history` follows. */
#pragma once

#include "cmd/common/open_run.h"
#include "lib/compare/run_set.h"

typedef struct {
    guint most;          /* runs, or commits */
    bool by_commit;      /* the runs of a commit then follow one another, in the place of its oldest */
    bool all_benchmarks; /* else only that of the newest run */
} HistoryScope;

typedef struct {
    GPtrArray *sets;       /* a RunSet for each benchmark, whose runs are labelled by commit */
    GPtrArray *benchmarks; /* their names; one may be NULL */
} HistoryRuns;

/* The document is warned of runs that are left out. */
bool open_history_runs(const Arguments *arguments, Store *store, const HistoryScope *scope,
                       const Selection *selection, Document *document, HistoryRuns *runs, GError **error);
void history_runs_clear(HistoryRuns *runs);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(HistoryRuns, history_runs_clear)
