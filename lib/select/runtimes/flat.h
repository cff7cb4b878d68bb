/* Within runtimes/: folding a run without stacks, where all of a runtime's own code is one row. Each function
 * replaces the peer's routines and arcs. */
#pragma once

#include "lib/select/runtimes/roles.h"

/* For times that were estimated from calls. They are estimated again, with each body under its opener. */
bool fold_estimated_graph(const Roles *roles, Peer *peer, GError **error);

/* For measured arcs, or none. */
bool fold_flat(const Roles *roles, Peer *peer, GError **error);
