/* Within lib/store: the connection, and SQL statements that remember their first failure, so that a run of
 * calls needs one check, at its end. */
#pragma once

#include "lib/store/store.h"
#include "lib/util/ending_signals.h"

#include <sqlite3.h>

struct Store {
    sqlite3 *db;
    char *path;
    StoreMode mode;
    bool created; /* by this connection, and nothing is committed yet */
    bool committed;
    int own_descriptor; /* of the file, or -1. Closing it would drop SQLite's locks, so it outlasts them */
    EndingSignals signals;
    gint64 waiting_since; /* for a lock, by the monotonic clock */
};

/* What the `kind` column of the tables of figures holds. */
enum { KINDS_PER_COUNTER = 256 };

static inline int64_t stored_kind(const Dataset *dataset, Kind kind)
{
    return (int64_t)dataset->number * KINDS_PER_COUNTER + kind;
}

/* ---- Values for a statement's parameters. Texts and bytes are borrowed. ---- */

typedef enum { SQL_NULL, SQL_INTEGER, SQL_TEXT, SQL_BLOB } SqlType;

typedef struct {
    SqlType type;
    union {
        int64_t integer;
        const char *text;
        const GByteArray *blob;
    };
} SqlValue;

static inline SqlValue sql_integer(int64_t integer)
{
    return (SqlValue){.type = SQL_INTEGER, .integer = integer};
}

static inline SqlValue sql_null_if_zero(int64_t integer)
{
    return (SqlValue){.type = integer ? SQL_INTEGER : SQL_NULL, .integer = integer};
}

static inline SqlValue sql_figure(Figure figure) /* NULL if unknown */
{
    return (SqlValue){.type = figure_known(figure) ? SQL_INTEGER : SQL_NULL, .integer = figure};
}

static inline SqlValue sql_text(const char *text)
{
    return (SqlValue){.type = text ? SQL_TEXT : SQL_NULL, .text = text};
}

static inline SqlValue sql_blob(const GByteArray *blob)
{
    return (SqlValue){.type = SQL_BLOB, .blob = blob};
}

/* A sum of squares is high * 2^63 + low, since SQLite's integers are signed. */
typedef struct {
    Figure high;
    Figure low;
} StoredSquares;

static inline StoredSquares squares_to_store(WideFigure squares)
{
    if (squares == SQUARES_UNKNOWN)
        return (StoredSquares){.high = FIGURE_UNKNOWN, .low = FIGURE_UNKNOWN};
    return (StoredSquares){.high = (Figure)(squares >> 63), .low = (Figure)(squares & INT64_MAX)};
}

static inline WideFigure squares_from_store(StoredSquares squares)
{
    if (!figure_known(squares.high) || !figure_known(squares.low))
        return SQUARES_UNKNOWN;
    return (WideFigure)squares.high << 63 | (WideFigure)squares.low;
}

typedef struct {
    const SqlValue *values; /* for ?1, ?2, ... */
    size_t count;
} SqlParameters;

#define PARAMETERS(...)                               \
    ((SqlParameters){(const SqlValue[]){__VA_ARGS__}, \
                     sizeof((const SqlValue[]){__VA_ARGS__}) / sizeof(SqlValue)})
#define NO_PARAMETERS ((SqlParameters){0})

/* ---- Statements ---- */

typedef struct {
    Store *store;
    sqlite3_stmt *handle;
    GError *failure;
} Statement;

Statement statement_prepare(Store *store, const char *sql);

/* "SELECT columns rest". The list ends with NULL; index it by an enumeration, and read the row by the same.
 */
Statement statement_prepare_select(Store *store, const char *const *columns, const char *rest);

void statement_clear(Statement *statement);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Statement, statement_clear)

/* Starts the statement anew. Texts are borrowed until the next start. */
void statement_start(Statement *statement, SqlParameters parameters);

/* Copies a value of another statement into a parameter, counted from 1, of one that has been started. */
void statement_bind(Statement *statement, int parameter, SqlValue value);
void statement_bind_value(Statement *statement, int parameter, const sqlite3_value *value);

/* True if there is a row; false at the end, or after any failure. */
bool statement_next(Statement *statement);

/* Records that the row holds what no profkit wrote. */
void statement_reject(Statement *statement, const char *what);

/* Reports the first failure, if any. */
bool statement_finish(Statement *statement, GError **error);

int64_t statement_integer(const Statement *statement, int column);
Figure statement_figure(const Statement *statement, int column);
const char *statement_text(const Statement *statement, int column);

/* An integer that must lie in 0 .. largest; NULL is 0. Anything else rejects the row and gives 0. */
uint32_t statement_bounded(Statement *statement, int column, uint32_t largest);

int32_t statement_rank(Statement *statement, int column); /* NO_RANK for NULL */

/* ---- In one call ---- */

bool store_execute(Store *store, const char *sql, SqlParameters parameters, GError **error);
bool store_execute_script(Store *store, const char *sql, GError **error);

/* *result is 0 if there is no row. */
bool store_query_integer(Store *store, const char *sql, SqlParameters parameters, int64_t *result,
                         GError **error);

/* Explains the connection's last error, and gives false. */
bool store_fail(const Store *store, GError **error);
