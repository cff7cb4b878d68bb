/* Within lib/store: what a user's query shares with the functions and virtual tables that it reads. */
#pragma once

#include "lib/document/table.h"
#include "lib/store/statement.h"

typedef struct {
    Store *store;
    Document *document; /* for warnings */
    GError *failure;    /* why a table or function of ours stopped the statement */
    GQueue idle_runs;   /* Dataset: loaded by scans of the per-peer tables that have ended; newest first */
} Query;
