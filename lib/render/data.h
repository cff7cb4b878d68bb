/* Within lib/render: a table as programs see it. CSV and JSON have the same columns, unrounded. */
#pragma once

#include "lib/document/amount.h"
#include "lib/render/render.h"
#include "lib/util/real_text.h"

typedef struct {
    const char *key;
    const char *counter; /* the name of the column's own, or NULL */
    ColumnType type;
    guint index;   /* among the table's columns */
    bool is_short; /* it has the short forms of that column's names */
    Figure scale;  /* what its numbers are divided by */
} DataColumn;

/* DataColumn; after the table's own come short names, and then further counters. */
GArray *data_columns(const Document *document, const Table *table);

/* The caller frees it. */
char *data_column_key(const DataColumn *column);

/* The cell, with a time in seconds. A routine's is a text. */
Cell data_cell(const Table *table, guint row, const DataColumn *column, const ShortNames *names);
