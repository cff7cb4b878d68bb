/* The tables of `profkit runs`. */
#pragma once

#include "lib/model/table.h"
#include "lib/store/store.h"

/* One row for each of the runs (ids, newest first), oldest first. */
bool list_runs(Store *store, const GArray *ids, Document *document, GError **error);

/* Everything known of one run but its figures. `peer_limit` cuts the table of peers. */
bool show_run(Dataset *dataset, guint peer_limit, Document *document, GError **error);
