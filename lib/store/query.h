/* Users' own SQL. docs/sql.md describes the views and tables that it may rely on. */
#pragma once

#include "lib/document/table.h"
#include "lib/store/store.h"

/* What stands behind `text REGEXP expression`. */
typedef struct {
    bool (*match)(void *context, const char *expression, const char *text, bool *matches, GError **error);
    void *context;
} Matcher;

/* Runs one statement that only reads, and adds its result to the document as the table "rows". A fault of the
 * statement is ERROR_USAGE. The store is good for nothing but closing afterwards. */
bool store_query(Store *store, const char *sql, const Matcher *matcher, Document *document, GError **error);

/* A statement that lists the views and per-peer tables with their columns. */
extern const char store_tables_query[];
