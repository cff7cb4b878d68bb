/* A user's SQL as a table. */
#pragma once

#include "lib/store/query.h"

/* store_query with PCRE2 behind REGEXP. For people, fractions are rounded and NULL is spelt out. */
bool run_query(Store *store, const char *sql, bool for_people, Document *document, GError **error);
