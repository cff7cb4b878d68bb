/* Within lib/store: virtual tables that make a join on any columns linear. */
#pragma once

#include "lib/store/query_state.h"

typedef enum {
    SOURCE_VIEW,  /* it is cheap to read one run */
    SOURCE_PEERS, /* and one peer of it; a join should read this side once, and search the other */
} LookupSource;

/* Makes a table with the columns and rows of the table or view `source`. The query must outlive the
 * statements that read it. */
bool lookup_table_register(Query *query, const char *name, const char *source, LookupSource type,
                           GError **error);
