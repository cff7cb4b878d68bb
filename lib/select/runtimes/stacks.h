/* Within runtimes/: folding a run that has sampled stacks. */
#pragma once

#include "lib/select/runtimes/roles.h"

/* Where each of a run's call paths goes. */
typedef struct StackFolding StackFolding;

/* `paths` is the summary of them in the run's primary counter. Borrows the roles. */
StackFolding *stack_folding_create(const Roles *roles, const Summary *paths);
void stack_folding_destroy(StackFolding *folding);

/* Whether some worker's time is shared among several call paths, or placed by a name alone. */
bool stack_folding_estimates(const StackFolding *folding);

/* Replaces the peer's paths, routines and arcs. */
bool fold_stacks(const StackFolding *folding, Peer *peer, GError **error);
