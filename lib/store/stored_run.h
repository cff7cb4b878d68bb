/* Within lib/store: the state of a dataset that comes from a store, one for each counter. */
#pragma once

#include "lib/store/statement.h"

typedef struct {
    Store *store;
    int64_t run;             /* its id in this store, which a merge changes in the Run */
    int32_t lowest_rank;     /* of those that recorded the counter; NO_RANK if the run lists no peers */
    Statement select_detail; /* prepared at first use */

    /* The catalog is loaded through the primary counter, which alone uses these. */
    Id last_item[KIND_COUNT]; /* as the store states it */
    bool has_texts;
    bool has_routines;
} StoredRun;
