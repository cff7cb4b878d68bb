/* The store's format and its history. */
#pragma once

#include "lib/store/statement.h"

enum { STORE_APPLICATION_ID = 0x70726f66 /* "prof" */ };

/* Script i takes a store from version i to i + 1; version 0 is an empty file. Released scripts never change.
 */
typedef struct {
    const char *const *scripts;
    int64_t version; /* the number of scripts */
} Schema;

const Schema *schema_current(void);

/* Runs the missing scripts inside the open transaction. */
bool schema_migrate(Store *store, const Schema *schema, int64_t from_version, GError **error);

/* store_open for any schema, so that migration can be tested before there is a second version. */
Store *store_open_with(const char *path, StoreMode mode, const Schema *schema, GError **error);
