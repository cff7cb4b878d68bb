/* Within lib/render: a table as programs see it. CSV and JSON have the same columns, unrounded. */
#pragma once

#include "lib/document/amount.h"
#include "lib/render/render.h"
#include "lib/util/real_text.h"

typedef struct {
    const char *key;
    const char *counter; /* the name of the column's own, or NULL */
    ColumnType type;
    guint index;  /* among the table's columns */
    Figure scale; /* what its numbers are divided by */
} DataColumn;

GArray *data_columns(const Document *document,
                     const Table *table); /* DataColumn; those of further counters last */

/* The cell, with a time in seconds. */
Cell data_cell(const Table *table, guint row, const DataColumn *column);
