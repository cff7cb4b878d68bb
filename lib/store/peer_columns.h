/* Within lib/store: the columns of the per-peer tables, and their values. */
#pragma once

#include "lib/document/table.h"
#include "lib/model/dataset.h"

typedef struct {
    Kind kind;
    bool by_thread;    /* if not, a peer's threads are folded as a report folds them */
    bool all_counters; /* if not, it has each run's primary one */
} PeerTableType;

typedef enum {
    FIELD_RUN,
    FIELD_COUNTER,
    FIELD_COUNTER_NUMBER,
    FIELD_PEER,
    FIELD_THREAD,
    FIELD_ID,
    FIELD_ROUTINE_ID,
    FIELD_NAME,
    FIELD_SYMBOL,
    FIELD_ROUTINE_FILE,
    FIELD_ROUTINE_LINE,
    FIELD_PARENT_ID,
    FIELD_PARENT_NAME,
    FIELD_PARENT_TEXT,
    FIELD_FILE,
    FIELD_SENT,
    FIELD_LINE,
    FIELD_LABEL,
    FIELD_ADDRESS,
    FIELD_REMOTE,
    FIELD_FIGURE,
} Field;

typedef struct {
    const char *name;
    Field field;
    Slot slot; /* of FIELD_FIGURE */
} PeerColumn;

/* "peer_routines", "thread_counter_arcs". The caller frees it. */
char *peer_table_name(PeerTableType type);

/* PeerColumn. */
GArray *peer_table_columns(PeerTableType type);

/* One of the rows that dataset_rows gave. */
typedef struct {
    const Dataset *dataset;
    Kind kind;
    int32_t rank;
    const Row *row;
} PeerRow;

/* A text belongs to the dataset. */
Cell peer_row_cell(const PeerRow *row, const PeerColumn *column);
