#include "lib/store/statement.h"

#include "lib/store/schema.h"
#include "lib/util/limits.h"

#include <errno.h>

static bool fail_damaged(const Store *store, const char *cause, GError **error)
{
    return fail(error, ERROR_STORE, "%s: the store is damaged (%s); restore a copy, or import into a new one",
                store->path, cause);
}

/* With every table as profkit made it, a statement that SQLite refuses is no fault of the store. */
static bool fail_refused_statement(const Store *store, const char *cause, GError **error)
{
    if (!schema_has_its_tables(store))
        return fail_damaged(store, cause, error);
    return fail(
        error, ERROR_STORE,
        "%s: SQLite %s refused a statement of profkit's (%s). That is a fault in profkit or in this build "
        "of SQLite; the store is as it was",
        store->path, sqlite3_libversion(), cause);
}

bool store_fail(const Store *store, GError **error)
{
    g_autofree char *cause = g_strdup(sqlite3_errmsg(store->db));
    const char *path = store->path;
    const int system_error = sqlite3_system_errno(store->db);
    switch (sqlite3_errcode(store->db) & 0xff) {
    case SQLITE_FULL:
        return fail(error, ERROR_STORE, "%s: the disk is full; the store is as it was", path);
    case SQLITE_BUSY:
        return fail(error, ERROR_STORE,
                    "%s: another process keeps the store locked; try again when it has finished", path);
    case SQLITE_READONLY:
        return fail(error, ERROR_STORE,
                    "%s: the store or its folder cannot be written to; choose another with --store", path);
    case SQLITE_INTERRUPT:
        return fail(error, ERROR_STORE, "%s: interrupted; the store is as it was", path);
    case SQLITE_IOERR:
    case SQLITE_CANTOPEN:
        return fail(error, ERROR_STORE, "%s: %s (%s)", path, cause,
                    g_strerror(system_error ? system_error : EIO));
    case SQLITE_CORRUPT:
    case SQLITE_NOTADB:
        return fail_damaged(store, cause, error);
    case SQLITE_CONSTRAINT:
    case SQLITE_ERROR:
        return fail_refused_statement(store, cause, error);
    default:
        return fail(error, ERROR_STORE, "%s: %s", path, cause);
    }
}

static void check(Statement *statement, int code)
{
    if (code != SQLITE_OK && code != SQLITE_ROW && code != SQLITE_DONE && !statement->failure)
        store_fail(statement->store, &statement->failure);
}

Statement statement_prepare(Store *store, const char *sql)
{
    Statement statement = {.store = store};
    check(&statement, sqlite3_prepare_v2(store->db, sql, -1, &statement.handle, NULL));
    return statement;
}

Statement statement_prepare_select(Store *store, const char *const *columns, const char *rest)
{
    g_autofree char *list = g_strjoinv(", ", (char **)columns);
    g_autofree char *sql = g_strdup_printf("SELECT %s %s", list, rest);
    return statement_prepare(store, sql);
}

void statement_clear(Statement *statement)
{
    sqlite3_finalize(g_steal_pointer(&statement->handle));
    g_clear_error(&statement->failure);
}

static int bind_value(sqlite3_stmt *handle, int index, SqlValue value)
{
    switch (value.type) {
    case SQL_INTEGER:
        return sqlite3_bind_int64(handle, index, value.integer);
    case SQL_TEXT:
        return sqlite3_bind_text(handle, index, value.text, -1, SQLITE_STATIC);
    case SQL_BLOB:
        return sqlite3_bind_blob64(handle, index, value.blob->data, value.blob->len, SQLITE_STATIC);
    default:
        return sqlite3_bind_null(handle, index);
    }
}

void statement_bind(Statement *statement, int parameter, SqlValue value)
{
    if (!statement->failure)
        check(statement, bind_value(statement->handle, parameter, value));
}

void statement_start(Statement *statement, SqlParameters parameters)
{
    if (statement->failure)
        return;
    sqlite3_reset(statement->handle);
    for (size_t i = 0; i < parameters.count; i++)
        statement_bind(statement, (int)i + 1, parameters.values[i]);
}

void statement_bind_value(Statement *statement, int parameter, const sqlite3_value *value)
{
    if (!statement->failure)
        check(statement, sqlite3_bind_value(statement->handle, parameter, value));
}

bool statement_next(Statement *statement)
{
    if (statement->failure)
        return false;
    const int code = sqlite3_step(statement->handle);
    check(statement, code);
    return code == SQLITE_ROW;
}

void statement_reject(Statement *statement, const char *what)
{
    if (!statement->failure) {
        g_set_error(&statement->failure, PROFKIT_ERROR, ERROR_STORE,
                    "%s: the store is damaged (%s); restore a copy, or import the run again",
                    statement->store->path, what);
    }
}

bool statement_finish(Statement *statement, GError **error)
{
    if (!statement->failure)
        return true;
    g_propagate_error(error, g_error_copy(statement->failure));
    return false;
}

int64_t statement_integer(const Statement *statement, int column)
{
    return sqlite3_column_int64(statement->handle, column);
}

Figure statement_figure(const Statement *statement, int column)
{
    /* SQLite allows this only on a connection opened with SQLITE_OPEN_NOMUTEX. */
    sqlite3_value *value = sqlite3_column_value(statement->handle, column);
    const Figure figure =
        sqlite3_value_type(value) == SQLITE_INTEGER ? sqlite3_value_int64(value) : FIGURE_UNKNOWN;
    return MAX(figure, FIGURE_UNKNOWN);
}

const char *statement_text(const Statement *statement, int column)
{
    return (const char *)sqlite3_column_text(statement->handle, column);
}

uint32_t statement_bounded(Statement *statement, int column, uint32_t largest)
{
    const int64_t value = statement_integer(statement, column);
    if (value >= 0 && value <= largest)
        return (uint32_t)value;
    g_autofree char *what =
        g_strdup_printf("a value of '%s' is out of range", sqlite3_column_name(statement->handle, column));
    statement_reject(statement, what);
    return 0;
}

int32_t statement_rank(Statement *statement, int column)
{
    if (sqlite3_column_type(statement->handle, column) == SQLITE_NULL)
        return NO_RANK;
    return (int32_t)statement_bounded(statement, column, LIMIT_PEERS);
}

bool store_execute(Store *store, const char *sql, SqlParameters parameters, GError **error)
{
    g_auto(Statement) statement = statement_prepare(store, sql);
    statement_start(&statement, parameters);
    statement_next(&statement);
    return statement_finish(&statement, error);
}

bool store_execute_script(Store *store, const char *sql, GError **error)
{
    if (sqlite3_exec(store->db, sql, NULL, NULL, NULL) != SQLITE_OK)
        return store_fail(store, error);
    return true;
}

bool store_query_integer(Store *store, const char *sql, SqlParameters parameters, int64_t *result,
                         GError **error)
{
    g_auto(Statement) statement = statement_prepare(store, sql);
    statement_start(&statement, parameters);
    *result = statement_next(&statement) ? statement_integer(&statement, 0) : 0;
    return statement_finish(&statement, error);
}
