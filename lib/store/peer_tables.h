/* Within lib/store: the virtual tables peer_* and thread_*, which show the packed rows. */
#pragma once

#include "lib/document/table.h"
#include "lib/store/statement.h"

typedef struct {
    Store *store;
    Document *document; /* for warnings */
    GError *failure;    /* why a table or function of ours stopped the statement */
} Query;

/* The query must outlive the statements that read the tables. */
bool peer_tables_register(Query *query, GError **error);
