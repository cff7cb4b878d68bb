/* What stands above a report's tables: which run it is, how much time it saw, and how far to trust that. */
#pragma once

#include "lib/select/view.h"

/* Adds the header, the `run` object and the run's notes to the view's document. */
bool describe_run(View *view, GError **error);

/* The `run` object without the figures that depend on a selection. */
json_t *run_to_json(const Run *run, const Counter *counter);

/* All that one of the run's counters saw on the view's peers. */
typedef struct {
    const Counter *counter;
    Figure sum; /* may be unknown */
    uint32_t divisor;
} CounterTotal;

bool read_counter_total(const View *view, Dataset *dataset, CounterTotal *total, GError **error);

/* What the `run` object has as `counters`. */
json_t *counters_to_json(const View *view, GError **error);
