/* Within lib/store: the virtual tables peer_* and thread_*, which show the packed rows. */
#pragma once

#include "lib/store/query_state.h"

/* The query must outlive the statements that read the tables. */
bool peer_tables_register(Query *query, GError **error);

/* A temporary table in which that lists them. SQLite before 3.30 has no list of its own. */
#define PEER_TABLE_NAMES "stored_peer_table"
