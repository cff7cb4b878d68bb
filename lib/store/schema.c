#include "lib/store/schema.h"

#include "lib/util/embed.h"

EMBED(schema_version1, "lib/store/version1.sql");
EMBED(schema_version2, "lib/store/version2.sql");

/* Script i takes a store from version i to i + 1. A released script never changes. */
static const char *const scripts[STORE_VERSION] = {schema_version1, schema_version2};

bool schema_migrate(Store *store, int64_t from_version, GError **error)
{
    for (int64_t version = from_version; version < STORE_VERSION; version++) {
        if (!store_execute_script(store, scripts[version], error))
            return false;
    }
    g_autofree char *stamp = g_strdup_printf("PRAGMA application_id = %d; PRAGMA user_version = %d",
                                             STORE_APPLICATION_ID, STORE_VERSION);
    return store_execute_script(store, stamp, error);
}

/* A temporary view hides the stored one of its name, which therefore need not be dropped. */
bool schema_overlay(Store *store, int64_t from_version, GError **error)
{
    for (int64_t version = from_version; version < STORE_VERSION; version++) {
        g_autoptr(GString) script = g_string_new(scripts[version]);
        g_string_replace(script, "\nCREATE ", "\nCREATE TEMP ", 0);
        g_string_replace(script, "\nDROP VIEW ", "\nDROP VIEW IF EXISTS temp.", 0);
        if (!store_execute_script(store, script->str, error))
            return false;
    }
    return true;
}
