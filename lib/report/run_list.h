/* The tables of `profkit runs`. */
#pragma once

#include "lib/document/table.h"
#include "lib/store/store.h"

/* One row for each of the runs (ids, newest first), oldest first. */
bool list_runs(Store *store, const GArray *ids, Document *document, GError **error);

/* Everything known of one run but its figures. `peer_limit` cuts the table of peers. */
bool show_run(Dataset *dataset, guint peer_limit, Document *document, GError **error);

/* When a run was imported, and its tags. */
Cell date_cell(Table *table, int64_t seconds);
Cell tags_cell(Table *table, Dictionary *tags);
