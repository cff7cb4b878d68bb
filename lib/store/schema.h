/* The store's format and its history. */
#pragma once

#include "lib/store/statement.h"

enum {
    STORE_APPLICATION_ID = 0x70726f66, /* "prof" */
    STORE_VERSION = 2,                 /* version 0 is an empty file */
};

/* Takes the store to the current version, inside the open transaction. */
bool schema_migrate(Store *store, int64_t from_version, GError **error);

/* Makes a store of version 1 or later look current to this connection, and leaves its file as it is. */
bool schema_overlay(Store *store, int64_t from_version, GError **error);

/* Whether each table of the store's version is there, as its script made it. */
bool schema_has_its_tables(const Store *store);

/* Lays today's views over a store of any version. Only users' queries read views. */
bool schema_overlay_views(Store *store, GError **error);

/* Replaces the views of a store of today's version, if they differ from this build's. Other clients read
 * them.
 */
bool schema_renew_views(Store *store, GError **error);
