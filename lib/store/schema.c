#include "lib/store/schema.h"

#include "lib/util/embed.h"

#include <string.h>

#define TABLE_START "\nCREATE TABLE "
#define VIEW_START "\nCREATE VIEW "

EMBED(schema_version1, "lib/store/version1.sql");
EMBED(schema_version2, "lib/store/version2.sql");
EMBED(schema_version2_views, "lib/store/version2_views.sql");

/* Step i takes a store from version i to i + 1. A released script never changes. */
static const struct {
    const char *tables;
    const char *views; /* apart, since only users' queries need them */
} steps[STORE_VERSION] = {
    {.tables = schema_version1, .views = ""}, /* one script has both */
    {.tables = schema_version2, .views = schema_version2_views},
};

bool schema_migrate(Store *store, int64_t from_version, GError **error)
{
    for (int64_t version = from_version; version < STORE_VERSION; version++) {
        if (!store_execute_script(store, steps[version].tables, error))
            return false;
        if (!store_execute_script(store, steps[version].views, error))
            return false;
    }
    g_autofree char *stamp = g_strdup_printf("PRAGMA application_id = %d; PRAGMA user_version = %d",
                                             STORE_APPLICATION_ID, STORE_VERSION);
    return store_execute_script(store, stamp, error);
}

static int count_statements(const char *script, const char *start)
{
    int count = 0;
    for (const char *at = strstr(script, start); at; at = strstr(at + 1, start))
        count++;
    return count;
}

bool schema_renew_views(Store *store, GError **error)
{
    const char *views = steps[STORE_VERSION - 1].views;
    int64_t same = 0;
    if (!store_query_integer(
            store, "SELECT count(*) FROM sqlite_master WHERE type = 'view' AND instr(?, sql || ';')",
            PARAMETERS(sql_text(views)), &same, error))
        return false;
    if (same == count_statements(views, VIEW_START))
        return true;
    g_autoptr(GRegex) creation = g_regex_new(VIEW_START "(\\w+)", 0, 0, NULL);
    g_autofree char *with_drops = g_regex_replace(creation, views, -1, 0, "\nDROP VIEW \\1;\\0", 0, NULL);
    g_autoptr(GString) script = g_string_new(with_drops);
    g_string_replace(script, "\nDROP VIEW ", "\nDROP VIEW IF EXISTS ", 0);
    return store_execute_script(store, script->str, error);
}

/* SQLite keeps the text that made each table. Its own calls are used here, since a failed Statement asks
 * this. */
bool schema_has_its_tables(const Store *store)
{
    static const char *const sql = "SELECT (SELECT user_version FROM pragma_user_version), count(*) "
                                   "FROM sqlite_master WHERE type = 'table' AND instr(?, sql)";
    sqlite3_stmt *check = NULL;
    bool whole = sqlite3_prepare_v2(store->db, sql, -1, &check, NULL) == SQLITE_OK;
    for (int step = 0; whole && step < STORE_VERSION; step++) {
        sqlite3_bind_text(check, 1, steps[step].tables, -1, SQLITE_STATIC);
        whole = sqlite3_step(check) == SQLITE_ROW;
        if (whole && step < sqlite3_column_int(check, 0))
            whole = sqlite3_column_int(check, 1) == count_statements(steps[step].tables, TABLE_START);
        sqlite3_reset(check);
    }
    sqlite3_finalize(check);
    return whole;
}

/* A temporary view hides the stored one of its name, which therefore need not be dropped. */
static bool execute_as_temporary(Store *store, const char *script, GError **error)
{
    g_autoptr(GString) temporary = g_string_new(script);
    g_string_replace(temporary, "\nCREATE ", "\nCREATE TEMP ", 0);
    g_string_replace(temporary, "\nDROP VIEW ", "\nDROP VIEW IF EXISTS temp.", 0);
    return store_execute_script(store, temporary->str, error);
}

bool schema_overlay(Store *store, int64_t from_version, GError **error)
{
    for (int64_t version = from_version; version < STORE_VERSION; version++) {
        if (!execute_as_temporary(store, steps[version].tables, error))
            return false;
    }
    return true;
}

bool schema_overlay_views(Store *store, GError **error)
{
    for (size_t i = 0; i < G_N_ELEMENTS(steps); i++) {
        if (!execute_as_temporary(store, steps[i].views, error))
            return false;
    }
    return true;
}
