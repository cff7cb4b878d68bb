/* Within lib/render: a table as programs see it. CSV and JSON have the same columns, unrounded, and JSON
 * short names too. */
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

/* DataColumn; those of further counters last. */
GArray *data_columns(const Document *document, const Table *table);

/* Adds a column of short names after each COLUMN_ROUTINE. */
void data_add_short_columns(GArray *columns);

/* The cell, with a time in seconds. A routine's is a text: its whole name. */
Cell data_cell(const Table *table, guint row, const DataColumn *column);
