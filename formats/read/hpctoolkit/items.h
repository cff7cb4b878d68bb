/* Where the cost of each context goes. As for other samples, inlined code belongs to the routine that holds
 * it, and a library's code to the program's line that called it. */
#pragma once

#include "formats/read/hpctoolkit/meta.h"
#include "formats/reading.h"

/* Ids of items, or NO_ID. */
typedef struct {
    /* These take the context's own cost. */
    Id path; /* NO_ID outside any frame */
    Id line;
    Id inlined;
    Id inlined_line;

    Id loop; /* takes its cost with all that lies below it */
} HpcItems;

/* An HpcItems for each context. The caller frees the array. */
HpcItems *hpc_items_create(const HpcMeta *meta, Reading *reading);
