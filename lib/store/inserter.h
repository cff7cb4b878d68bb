/* Within lib/store: inserts rows into one table, dozens in a statement, which SQLite takes in about half the
 * time. Flush one inserter before adding to another: a failure may have ended the transaction. */
#pragma once

#include "lib/store/statement.h"

typedef struct {
    const char *column;
    SqlValue value;
} SqlField;

typedef struct {
    Statement statement;
    const char *table;
    GString *columns; /* as the first row named them */
    size_t column_count;
    size_t prepared_rows; /* how many the statement inserts */
    SqlValue *waiting;    /* the values of the rows that are not written yet */
    size_t waiting_rows;
    SqlValue *bound; /* those that the statement last had */
} Inserter;

Inserter inserter_start(Store *store, const char *table);
void inserter_clear(Inserter *inserter);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Inserter, inserter_clear)

/* Every row names the same columns in the same order. Its texts and bytes are borrowed until the next flush.
 */
void inserter_add(Inserter *inserter, const SqlField *fields, size_t count);

/* Writes the rows that are waiting, and reports the first failure so far. More rows may follow. */
bool inserter_flush(Inserter *inserter, GError **error);

/* For a single row. */
bool store_insert(Store *store, const char *table, const SqlField *fields, size_t count, GError **error);
