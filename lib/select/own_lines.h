/* --own-code: the time of library code, given to the nearest line of the user's own. A run with stacks has it
 * as KIND_OWN_LINE. In another, only inlined code can be traced to its line. */
#pragma once

#include "lib/select/view.h"

/* Loads what the others need. Their rows and items are of KIND_LINE. */
bool own_lines_prepare(View *view, GError **error);

/* A RowReader and a PooledReader, which need no context. */
bool own_lines_of_peer(View *view, int32_t rank, Rows *rows, void *unused, GError **error);
Summary *own_lines_pooled(View *view, void *unused, GError **error);

/* Every line with the time of all code that was inlined at it, the user's own too. That code keeps its lines,
 * so they overlap. The selected peers are one. */
Summary *lines_with_inlined_code(View *view, GError **error);
