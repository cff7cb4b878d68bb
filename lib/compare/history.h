/* `profkit history`: one figure over runs or commits, and where it stepped. */
#pragma once

#include "lib/compare/series.h"
#include "lib/compare/settings.h"

#define WHOLE_RUN_SUBJECT "Whole run"

typedef struct {
    const char *routine;      /* a name or symbol, or NULL for the whole run */
    const char *benchmark;    /* of the runs; may be NULL */
    bool by_commit;           /* see SeriesRequest */
    bool for_page;            /* whose chart may show another subject than the table */
    const Settings *settings; /* the measure is theirs, if they have one */
} HistoryRequest;

bool history_is_of_whole_run(const RunSet *set, const HistoryRequest *request);

/* The routine, or words for all that are added up. */
const char *history_subject(const RunSet *set, const HistoryRequest *request);

/* An array of Step, with those of the machine. */
GArray *history_steps(const Series *series, const Settings *settings);

/* Adds the header and the table to the set's document, and releases the runs. Their labels are their commits.
 */
bool trace_history(RunSet *set, const HistoryRequest *request, GError **error);
