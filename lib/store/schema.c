#include "lib/store/schema.h"

#include "lib/util/embed.h"

#include <inttypes.h>

EMBED(schema_version1, "lib/store/version1.sql");

const Schema *schema_current(void)
{
    static const char *const scripts[] = {schema_version1};
    static const Schema schema = {scripts, G_N_ELEMENTS(scripts)};
    return &schema;
}

bool schema_migrate(Store *store, const Schema *schema, int64_t from_version, GError **error)
{
    for (int64_t version = from_version; version < schema->version; version++) {
        if (!store_execute_script(store, schema->scripts[version], error))
            return false;
    }
    g_autofree char *stamp = g_strdup_printf("PRAGMA application_id = %d; PRAGMA user_version = %" PRId64,
                                             STORE_APPLICATION_ID, schema->version);
    return store_execute_script(store, stamp, error);
}
