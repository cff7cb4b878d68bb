/* A file that was imported twice is not a repeat: it would make the runs seem steadier than they are. */
#pragma once

#include "lib/document/table.h"
#include "lib/model/dataset.h"

/* Of datasets (oldest first) with the very same figures, keeps the newest. It warns of the others, unless
 * their counter is exact, so that true repeats agree too. */
bool drop_copies(GPtrArray *datasets, Document *document, GError **error);
