/* A helper is a process that a program started beside its work, such as a shell or a `mkdir`. Its time
 * belongs to the run, but an average that counted it as a peer would be too low. */
#pragma once

#include "lib/select/view.h"

/* Sets *count to the number of selected peers that are no helpers: at least 1. There are helpers only if some
 * peer has little time. They are then the peers that never ran the heaviest routine, or have next to no time.
 */
bool count_working_peers(View *view, uint32_t *count, GError **error);
