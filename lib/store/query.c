#include "lib/store/query.h"

#include "lib/store/lookup_table.h"
#include "lib/store/peer_tables.h"
#include "lib/store/schema.h"
#include "lib/util/limits.h"
#include "lib/util/suggest.h"

#include <string.h>

#define FLAT_PREFIX "stored_flat_"

#define PUBLIC_TABLES                                                                                      \
    "(SELECT DISTINCT name FROM (SELECT * FROM sqlite_master UNION ALL SELECT * FROM sqlite_temp_master) " \
    "WHERE type = 'view' AND name NOT GLOB 'stored_*' "                                                    \
    "UNION ALL SELECT * FROM (SELECT name FROM " PEER_TABLE_NAMES " ORDER BY name))"

const char store_tables_query[] =
    "SELECT name, (SELECT group_concat(name, ', ') FROM pragma_table_info(t.name)) AS columns "
    "FROM " PUBLIC_TABLES " t";

typedef struct {
    Query query;
    const Matcher *matcher;
} Session;

/* sqlite3_stmt_readonly vouches for these too, though they can create files or change the connection. */
static int authorise(void *unused, int action, const char *name, const char *argument, const char *database,
                     const char *view)
{
    static const char *const harmless[] = {
        "table_info",    "table_xinfo", "table_list",      "module_list",       "index_list",
        "function_list", "quick_check", "integrity_check", "foreign_key_check", NULL};
    (void)unused, (void)database, (void)view;
    if (action == SQLITE_PRAGMA) {
        g_autofree char *pragma = g_ascii_strdown(name, -1);
        return !argument || g_strv_contains(harmless, pragma) ? SQLITE_OK : SQLITE_DENY;
    }
    const bool changes_connection = action == SQLITE_ATTACH || action == SQLITE_DETACH ||
                                    action == SQLITE_TRANSACTION || action == SQLITE_SAVEPOINT;
    return changes_connection ? SQLITE_DENY : SQLITE_OK;
}

static const char *text_of(sqlite3_value *value)
{
    return (const char *)sqlite3_value_text(value);
}

static void call_regexp(sqlite3_context *call, int argc, sqlite3_value **argv)
{
    (void)argc;
    Session *session = sqlite3_user_data(call);
    bool matches = false;
    if (!text_of(argv[0]) || !text_of(argv[1]))
        return;
    if (session->matcher->match(session->matcher->context, text_of(argv[0]), text_of(argv[1]), &matches,
                                &session->query.failure)) {
        sqlite3_result_int(call, matches);
    } else {
        sqlite3_result_error_code(call, SQLITE_ERROR);
    }
}

static void call_run_id(sqlite3_context *call, int argc, sqlite3_value **argv)
{
    (void)argc;
    Query *query = &((Session *)sqlite3_user_data(call))->query;
    if (!text_of(argv[0]))
        return;
    g_autoptr(GArray) ids = store_find_runs(query->store, text_of(argv[0]), 1, &query->failure);
    if (ids) {
        sqlite3_result_int64(call, g_array_index(ids, int64_t, 0));
    } else {
        sqlite3_result_error_code(call, SQLITE_ERROR);
    }
}

/* The views that have a flat form: see version2_views.sql. */
static GPtrArray *list_joinable_views(Store *store, GError **error)
{
    g_autoptr(GPtrArray) views = g_ptr_array_new_with_free_func(g_free);
    g_auto(Statement) select =
        statement_prepare(store, "SELECT name FROM sqlite_temp_master WHERE name GLOB '" FLAT_PREFIX "*'");
    while (statement_next(&select))
        g_ptr_array_add(views, g_strdup(statement_text(&select, 0) + strlen(FLAT_PREFIX)));
    return statement_finish(&select, error) ? g_steal_pointer(&views) : NULL;
}

static bool put_lookup_tables_under_views(Query *query, GError **error)
{
    if (!schema_overlay_views(query->store, error))
        return false;
    g_autoptr(GPtrArray) views = list_joinable_views(query->store, error);
    if (!views)
        return false;
    for (guint i = 0; i < views->len; i++) {
        const char *view = views->pdata[i];
        g_autofree char *source = g_strconcat(FLAT_PREFIX, view, NULL);
        g_autofree char *table = g_strconcat("stored_lookup_", view, NULL);
        if (!lookup_table_register(query, table, source, SOURCE_VIEW, error))
            return false;
        g_autofree char *replace =
            g_strdup_printf("DROP VIEW temp.%s; CREATE TEMP VIEW %s AS SELECT * FROM %s", view, view, table);
        if (!store_execute_script(query->store, replace, error))
            return false;
    }
    return true;
}

static bool add_functions_and_tables(Session *session, GError **error)
{
    Store *store = session->query.store;
    const int flags = SQLITE_UTF8 | SQLITE_DETERMINISTIC;
    if (!put_lookup_tables_under_views(&session->query, error))
        return false;
    if (!peer_tables_register(&session->query, error))
        return false;
    /* The views call json_extract, which SQLite before 3.42 allows only in a trusted schema. That is safe
     * here: no function or table on this connection changes anything. */
    if (!store_execute_script(store, "PRAGMA query_only = ON; PRAGMA trusted_schema = ON", error))
        return false;
    if (sqlite3_create_function(store->db, "regexp", 2, flags, session, call_regexp, NULL, NULL) != SQLITE_OK)
        return store_fail(store, error);
    if (sqlite3_create_function(store->db, "run_id", 1, flags, session, call_run_id, NULL, NULL) != SQLITE_OK)
        return store_fail(store, error);
    if (sqlite3_set_authorizer(store->db, authorise, NULL) != SQLITE_OK)
        return store_fail(store, error);
    return true;
}

/* What to add to SQLite's message about a name that it does not know. */
static char *advice_on(Store *store, const char *cause)
{
    const bool column = g_str_has_prefix(cause, "no such column: ");
    if (!column && !g_str_has_prefix(cause, "no such table: "))
        return g_strdup("");
    const char *typed = strrchr(cause, '.') ? strrchr(cause, '.') + 1 : strchr(cause, ':') + 2;
    Suggestion suggestion = {.typed = typed};
    g_autoptr(GStringChunk) names = g_string_chunk_new(1024);
    g_auto(Statement) select = statement_prepare(store, column ? "SELECT c.name FROM " PUBLIC_TABLES
                                                                 " t, pragma_table_info(t.name) c"
                                                               : "SELECT name FROM " PUBLIC_TABLES);
    while (statement_next(&select))
        suggestion_offer(&suggestion, g_string_chunk_insert_const(names, statement_text(&select, 0)));
    if (suggestion.distance == 0) /* it is another table's column */
        suggestion.best = NULL;
    return suggestion_words(&suggestion, "", "; `profkit sql --tables` lists them");
}

static bool fail_writing(GError **error)
{
    return fail(error, ERROR_USAGE,
                "sql only reads, and only this store; `profkit runs` tags and deletes runs");
}

static bool fail_query(Query *query, GError **error)
{
    if (query->failure) {
        g_propagate_error(error, g_steal_pointer(&query->failure));
        return false;
    }
    const int code = sqlite3_errcode(query->store->db) & 0xff;
    g_autofree char *cause = g_strdup(sqlite3_errmsg(query->store->db));
    if (code == SQLITE_AUTH || code == SQLITE_READONLY || g_str_has_prefix(cause, "cannot modify ") ||
        g_str_has_suffix(cause, " may not be modified"))
        return fail_writing(error);
    /* SQLITE_SCHEMA is what a fault in a statement that names no table gives. */
    if (code != SQLITE_ERROR && code != SQLITE_SCHEMA && code != SQLITE_TOOBIG && code != SQLITE_MISMATCH)
        return store_fail(query->store, error);
    g_autofree char *advice = advice_on(query->store, cause);
    return fail(error, ERROR_USAGE, "in the query: %s%s", cause, advice);
}

/* Skips the empty statements that comments and semicolons make; *handle is NULL if there is no other. */
static int prepare_next(sqlite3 *db, const char **sql, sqlite3_stmt **handle)
{
    int code = SQLITE_OK;
    while (code == SQLITE_OK && !*handle && **sql)
        code = sqlite3_prepare_v2(db, *sql, -1, handle, sql);
    return code;
}

static bool prepare(Query *query, const char *sql, Statement *statement, GError **error)
{
    g_auto(Statement) second = {0};
    if (prepare_next(query->store->db, &sql, &statement->handle) != SQLITE_OK)
        return fail_query(query, error);
    if (!statement->handle)
        return fail(error, ERROR_USAGE, "the query is empty; try: profkit sql 'SELECT * FROM runs'");
    if (!sqlite3_stmt_readonly(statement->handle) || sqlite3_column_count(statement->handle) == 0)
        return fail_writing(error);
    if (prepare_next(query->store->db, &sql, &second.handle) != SQLITE_OK || second.handle)
        return fail(error, ERROR_USAGE, "sql runs one statement, and text follows the ';' that ends it");
    if (sqlite3_bind_parameter_count(statement->handle) > 0)
        return fail(error, ERROR_USAGE, "the query has a parameter, which nothing fills in; write its value");
    return true;
}

/* Names repeat from row to row, so each is kept once. */
typedef struct {
    GHashTable *texts;
    size_t bytes;
} KeptTexts;

static const char *keep_text(Table *table, KeptTexts *kept, const char *text)
{
    enum { BYTES_OF_UPKEEP = 48 };
    char *copy = g_hash_table_lookup(kept->texts, text);
    if (copy)
        return copy;
    kept->bytes += strlen(text) + BYTES_OF_UPKEEP;
    copy = g_string_chunk_insert(table->strings, text);
    g_hash_table_add(kept->texts, copy);
    return copy;
}

/* The row that a statement has stepped to. */
typedef struct {
    sqlite3_stmt *handle;
    KeptTexts *kept;
} ResultRow;

/* The column's argument is its place in the result. */
static Cell print_result(const CellSource *source)
{
    const ResultRow *row = source->row;
    sqlite3_stmt *handle = row->handle;
    const int column = source->argument;
    const int type = sqlite3_column_type(handle, column);
    if (type == SQLITE_INTEGER)
        return integer_cell(sqlite3_column_int64(handle, column));
    if (type == SQLITE_FLOAT)
        return real_cell(sqlite3_column_double(handle, column));
    if (type == SQLITE_NULL)
        return UNKNOWN_CELL;
    table_column(source->table, (guint)column)->type = COLUMN_TEXT;
    g_autofree char *blob =
        type == SQLITE_BLOB ? g_strdup_printf("<%d bytes>", sqlite3_column_bytes(handle, column)) : NULL;
    const char *text = blob ? blob : (const char *)sqlite3_column_text(handle, column);
    return text_cell(text ? keep_text(source->table, row->kept, text) : NULL);
}

/* JSON keys must differ, so a repeated name gets a number. */
static void add_columns(Table *table, sqlite3_stmt *handle)
{
    g_autoptr(GHashTable) taken = g_hash_table_new(g_str_hash, g_str_equal);
    for (int i = 0; i < sqlite3_column_count(handle); i++) {
        g_autofree char *name = g_utf8_make_valid(sqlite3_column_name(handle, i), -1);
        const char *key = table_keep(table, "%s", name);
        for (unsigned number = 2; !g_hash_table_add(taken, (gpointer)key); number++)
            key = table_keep(table, "%s_%u", name, number);
        const Column column = {key, key, COLUMN_ID, SHOW_ALWAYS, print_result, .argument = i};
        table_add_columns(table, &column, 1);
    }
}

static bool collect_rows(Query *query, sqlite3_stmt *handle, Table *table, GError **error)
{
    g_autoptr(GHashTable) texts = g_hash_table_new(g_str_hash, g_str_equal);
    KeptTexts kept = {.texts = texts};
    int code = SQLITE_OK;
    while ((code = sqlite3_step(handle)) == SQLITE_ROW) {
        if (table->cells->len + table->columns->len > LIMIT_QUERY_CELLS || kept.bytes > LIMIT_QUERY_BYTES) {
            return fail(
                error, ERROR_USAGE,
                "the result has over %d cells or %ld MiB of text; narrow it with WHERE, GROUP BY or LIMIT",
                LIMIT_QUERY_CELLS, LIMIT_QUERY_BYTES / MEBIBYTE);
        }
        table_add_row(table, &(ResultRow){.handle = handle, .kept = &kept}, ROW_PLAIN);
    }
    if (code != SQLITE_DONE)
        return fail_query(query, error);
    return true;
}

static bool run_statement(Session *session, const char *sql, GError **error)
{
    g_auto(Statement) statement = {0};
    if (!add_functions_and_tables(session, error))
        return false;
    if (!prepare(&session->query, sql, &statement, error))
        return false;
    Table *table = document_add_table(session->query.document, "rows", NULL);
    add_columns(table, statement.handle);
    return collect_rows(&session->query, statement.handle, table, error);
}

bool store_query(Store *store, const char *sql, const Matcher *matcher, Document *document, GError **error)
{
    Session session = {.query = {.store = store, .document = document}, .matcher = matcher};
    const bool succeeded = run_statement(&session, sql, error);
    g_queue_clear_full(&session.query.idle_runs, (GDestroyNotify)dataset_destroy);
    g_clear_error(&session.query.failure);
    return succeeded;
}
