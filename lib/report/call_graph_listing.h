/* The call graph as people read it: each routine, with its callers above and its callees below. */
#pragma once

#include "lib/select/view.h"

/* Adds the table to the view's document. `cycle_of_routine` is 0 for a routine that is in no cycle. */
bool list_callers_and_callees(View *view, const uint32_t *cycle_of_routine, GError **error);
