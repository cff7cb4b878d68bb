#include "lib/store/inserter.h"

/* With the widest table's columns, this stays below the 999 parameters that any SQLite allows. */
enum { ROWS_AT_ONCE = 48 };

Inserter inserter_start(Store *store, const char *table)
{
    return (Inserter){.statement.store = store, .table = table, .columns = g_string_new(NULL)};
}

void inserter_clear(Inserter *inserter)
{
    statement_clear(&inserter->statement);
    g_string_free(inserter->columns, TRUE);
    g_free(inserter->waiting);
    g_free(inserter->bound);
}

static void learn_columns(Inserter *inserter, const SqlField *fields, size_t count)
{
    for (size_t i = 0; i < count; i++)
        g_string_append_printf(inserter->columns, "%s%s", i ? ", " : "", fields[i].column);
    inserter->column_count = count;
    inserter->waiting = g_new(SqlValue, ROWS_AT_ONCE * count);
    inserter->bound = g_new(SqlValue, ROWS_AT_ONCE * count);
}

static void prepare_for_waiting_rows(Inserter *inserter)
{
    g_autoptr(GString) sql = g_string_new(NULL);
    /* OR FAIL needs no statement journal. */
    g_string_printf(sql, "INSERT OR FAIL INTO %s (%s) VALUES ", inserter->table, inserter->columns->str);
    for (size_t row = 0; row < inserter->waiting_rows; row++) {
        g_string_append(sql, row ? ",(?" : "(?");
        for (size_t column = 1; column < inserter->column_count; column++)
            g_string_append(sql, ",?");
        g_string_append_c(sql, ')');
    }
    statement_clear(&inserter->statement);
    inserter->statement = statement_prepare(inserter->statement.store, sql->str);
    inserter->prepared_rows = inserter->waiting_rows;
}

/* A statement keeps its parameters, and many of them are the same in every row: the run, the kind, NULLs. */
static bool is_bound_already(const SqlValue *bound, const SqlValue *value)
{
    if (bound->type != value->type)
        return false;
    return value->type == SQL_NULL || (value->type == SQL_INTEGER && bound->integer == value->integer);
}

static void write_waiting_rows(Inserter *inserter)
{
    Statement *statement = &inserter->statement;
    if (inserter->waiting_rows > 0 && !statement->failure) {
        const bool is_new = inserter->prepared_rows != inserter->waiting_rows;
        if (is_new)
            prepare_for_waiting_rows(inserter);
        statement_start(statement, NO_PARAMETERS);
        const size_t count = inserter->waiting_rows * inserter->column_count;
        for (size_t i = 0; i < count; i++) {
            if (is_new || !is_bound_already(&inserter->bound[i], &inserter->waiting[i]))
                statement_bind(statement, (int)i + 1, inserter->waiting[i]);
        }
        memcpy(inserter->bound, inserter->waiting, count * sizeof(SqlValue));
        statement_next(statement);
    }
    inserter->waiting_rows = 0;
}

void inserter_add(Inserter *inserter, const SqlField *fields, size_t count)
{
    if (!inserter->waiting)
        learn_columns(inserter, fields, count);
    g_assert(count == inserter->column_count);
    SqlValue *row = inserter->waiting + inserter->waiting_rows * count;
    for (size_t i = 0; i < count; i++)
        row[i] = fields[i].value;
    inserter->waiting_rows++;
    if (inserter->waiting_rows == ROWS_AT_ONCE)
        write_waiting_rows(inserter);
}

bool inserter_flush(Inserter *inserter, GError **error)
{
    write_waiting_rows(inserter);
    return statement_finish(&inserter->statement, error);
}

bool store_insert(Store *store, const char *table, const SqlField *fields, size_t count, GError **error)
{
    g_auto(Inserter) inserter = inserter_start(store, table);
    inserter_add(&inserter, fields, count);
    return inserter_flush(&inserter, error);
}
