/* What Arcane's log and its JSON files have in common: for each thread that launched loops, a table of them.
 */
#pragma once

#include "formats/format.h"

typedef struct {
    const char *name;
    Figure calls;
    Figure chunks;
    Figure time;
} ArcaneLoop;

void arcane_add_loop(Peer *peer, const ArcaneLoop *loop, uint32_t thread);
