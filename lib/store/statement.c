#include "lib/store/statement.h"

#include <errno.h>

bool store_fail(const Store *store, GError **error)
{
    const char *cause = sqlite3_errmsg(store->db), *path = store->path;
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
                    g_strerror(sqlite3_system_errno(store->db) ? sqlite3_system_errno(store->db) : EIO));
    case SQLITE_CORRUPT:
    case SQLITE_NOTADB:
    case SQLITE_CONSTRAINT:
    case SQLITE_ERROR:
        return fail(error, ERROR_STORE,
                    "%s: the store is damaged (%s); restore a copy, or import into a new one", path, cause);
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

void statement_clear(Statement *statement)
{
    sqlite3_finalize(g_steal_pointer(&statement->handle));
    g_clear_error(&statement->failure);
}

static int bind_argument(sqlite3_stmt *handle, int index, char type, va_list *arguments)
{
    if (type == 's')
        return sqlite3_bind_text(handle, index, va_arg(*arguments, const char *), -1, SQLITE_STATIC);
    const int64_t value = type == 'i' || type == 'f' || type == 'n' ? va_arg(*arguments, int64_t)
                          : type == 'z'                             ? va_arg(*arguments, Id)
                                                                    : (int64_t)va_arg(*arguments, int);
    const bool null = (type == 'f' && !figure_known(value)) || ((type == 'z' || type == 'n') && value == 0);
    return null ? sqlite3_bind_null(handle, index) : sqlite3_bind_int64(handle, index, value);
}

static void start(Statement *statement, const char *types, va_list *arguments)
{
    if (statement->failure)
        return;
    sqlite3_reset(statement->handle);
    for (int index = 0; types[index]; index++)
        check(statement, bind_argument(statement->handle, index + 1, types[index], arguments));
}

#define START(statement, types)              \
    do {                                     \
        va_list arguments;                   \
        va_start(arguments, types);          \
        start(statement, types, &arguments); \
        va_end(arguments);                   \
    } while (0)

void statement_start(Statement *statement, const char *types, ...)
{
    START(statement, types);
}

bool statement_next(Statement *statement)
{
    if (statement->failure)
        return false;
    const int code = sqlite3_step(statement->handle);
    check(statement, code);
    return code == SQLITE_ROW;
}

void statement_run(Statement *statement, const char *types, ...)
{
    START(statement, types);
    statement_next(statement);
}

Inserter inserter_start(Store *store, const char *table, const char *types, size_t rows)
{
    return (Inserter){.statement.store = store, .table = table, .types = types, .rows_left = rows};
}

static void prepare_rows(Inserter *inserter, size_t rows)
{
    g_autoptr(GString) sql = g_string_new(NULL);
    g_string_printf(sql, "INSERT OR FAIL INTO %s VALUES ",
                    inserter->table); /* FAIL needs no statement journal */
    for (size_t row = 0; row < rows; row++) {
        for (size_t column = 0; inserter->types[column]; column++)
            g_string_append(sql, column ? ",?" : row ? ",(?" : "(?");
        g_string_append_c(sql, ')');
    }
    statement_clear(&inserter->statement);
    inserter->statement = statement_prepare(inserter->statement.store, sql->str);
    inserter->statement_rows = rows;
}

void inserter_add(Inserter *inserter, ...)
{
    enum { ROWS_AT_ONCE = 48 };
    Statement *statement = &inserter->statement;
    const size_t batch = inserter->rows_left >= ROWS_AT_ONCE ? ROWS_AT_ONCE : 1;
    if (!statement->failure && inserter->bound == 0 && inserter->statement_rows != batch)
        prepare_rows(inserter, batch);
    if (statement->failure)
        return;
    va_list arguments;
    va_start(arguments, inserter);
    for (const char *type = inserter->types; *type; type++)
        check(statement, bind_argument(statement->handle, ++inserter->bound, *type, &arguments));
    va_end(arguments);
    inserter->rows_left--;
    if (inserter->bound == sqlite3_bind_parameter_count(statement->handle)) {
        statement_next(statement);
        sqlite3_reset(statement->handle);
        inserter->bound = 0;
    }
}

void inserter_clear(Inserter *inserter)
{
    g_assert(inserter->statement.failure || inserter->rows_left == 0);
    statement_clear(&inserter->statement);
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

bool store_execute(Store *store, GError **error, const char *sql, const char *types, ...)
{
    g_auto(Statement) statement = statement_prepare(store, sql);
    START(&statement, types);
    statement_next(&statement);
    return statement_finish(&statement, error);
}

bool store_execute_script(Store *store, const char *sql, GError **error)
{
    return sqlite3_exec(store->db, sql, NULL, NULL, NULL) == SQLITE_OK || store_fail(store, error);
}

bool store_query_integer(Store *store, int64_t *result, GError **error, const char *sql, const char *types,
                         ...)
{
    g_auto(Statement) statement = statement_prepare(store, sql);
    START(&statement, types);
    *result = statement_next(&statement) ? statement_integer(&statement, 0) : 0;
    return statement_finish(&statement, error);
}
