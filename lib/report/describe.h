/* What stands above a report's tables: which run it is, how much time it saw, and how far to trust that. */
#pragma once

#include "lib/select/view.h"

/* Adds the header, the `run` object and the run's notes to the view's document. */
bool describe_run(View *view, GError **error);

/* The `run` object without the figures that depend on a selection. */
json_t *run_to_json(const Run *run, const Counter *counter);

/* "CPU time", "wall-clock time", ... */
const char *clock_words(const Counter *counter);
