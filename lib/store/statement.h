/* Within lib/store: the connection, and SQL statements that remember their first failure.
 *
 * Arguments follow a string of types, one letter for each parameter:
 *   i  int64_t     d  int or Id     s  text, or NULL     f  a Figure: NULL if unknown     z  an Id: NULL if 0
 *   n  int64_t: NULL if 0 */
#pragma once

#include "lib/store/store.h"

#include <signal.h>
#include <sqlite3.h>

struct Store {
    sqlite3 *db;
    char *path;
    StoreMode mode;
    bool created; /* by this connection, and nothing is committed yet */
    bool committed;
    bool holds_signals;
    sigset_t earlier_mask;
    gint64 waiting_since;
};

typedef struct {
    Store *store;
    sqlite3_stmt *handle;
    GError *failure;
} Statement;

Statement statement_prepare(Store *store, const char *sql);
void statement_clear(Statement *statement);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Statement, statement_clear)

/* Starts the statement anew with these arguments. Texts are borrowed until the next start. */
void statement_start(Statement *statement, const char *types, ...);

/* True if there is a row; false at the end, or after any failure. */
bool statement_next(Statement *statement);

/* statement_start, then runs it to its end. */
void statement_run(Statement *statement, const char *types, ...);

/* Records that the row holds what no profkit wrote. */
void statement_reject(Statement *statement, const char *what);

/* Reports the first failure, if any. */
bool statement_finish(Statement *statement, GError **error);

int64_t statement_integer(const Statement *statement, int column);
Figure statement_figure(const Statement *statement, int column);
const char *statement_text(const Statement *statement, int column);

/* An integer that must lie in 0 .. largest; NULL is 0. Anything else rejects the row and gives 0. */
uint32_t statement_bounded(Statement *statement, int column, uint32_t largest);

/* Inserts many rows into one table, dozens in a statement, which SQLite takes in about half the time. */
typedef struct {
    Statement statement;
    const char *table;
    const char *types;
    size_t rows_left;
    size_t statement_rows;
    int bound; /* parameters so far */
} Inserter;

/* Exactly `rows` calls of inserter_add must follow. Their texts are borrowed until the last. */
Inserter inserter_start(Store *store, const char *table, const char *types, size_t rows);
void inserter_add(Inserter *inserter, ...);
void inserter_clear(Inserter *inserter);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Inserter, inserter_clear)

bool store_execute(Store *store, GError **error, const char *sql, const char *types, ...);
bool store_execute_script(Store *store, const char *sql, GError **error);
bool store_query_integer(Store *store, int64_t *result, GError **error, const char *sql, const char *types,
                         ...);

/* Explains the connection's last error, and gives false. */
bool store_fail(const Store *store, GError **error);
