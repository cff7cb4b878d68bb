/* The lines of Vernier's output, each taken by itself. */
#pragma once

#include "formats/read/timers/region.h"

typedef enum {
    VERNIER_SELF,
    VERNIER_TOTAL,
    VERNIER_RAW_TOTAL, /* the total less the overhead */
    VERNIER_OVERHEAD,
    VERNIER_CALLS,
    VERNIER_OTHER, /* a count that is not kept, as a PAPI build adds */
    VERNIER_COLUMN_KINDS
} VernierColumn;

typedef enum { VERNIER_DEFAULT_LAYOUT, VERNIER_DRHOOK_LAYOUT } VernierLayout;

enum { VERNIER_MOST_COLUMNS = 16 };

typedef struct {
    VernierLayout layout;
    VernierColumn columns[VERNIER_MOST_COLUMNS]; /* those after the name, in the default layout */
    unsigned column_count;
    bool old_style;       /* it starts with `Thread:` */
    Figure thread;        /* of a `Thread: N` table, else unknown */
    bool unnamed_threads; /* names lack @thread. Only the rows show this, so the reader sets it */
} VernierHeading;

typedef struct {
    char *name;
    Figure thread;                        /* unknown if neither the row nor its heading says */
    Figure figures[VERNIER_COLUMN_KINDS]; /* unknown where the table has no such column */
    Oddity oddity;
} VernierRow;

/* `Task 2 of 4 : MPI rank ID 1` */
typedef struct {
    Figure tasks;
    Figure rank;
} VernierTask;

bool vernier_parse_task(const char *after_task, VernierTask *task);
bool vernier_parse_heading(const char *line, VernierHeading *heading);

/* Leaves the line as it was unless it is a row. */
bool vernier_parse_row(const VernierHeading *heading, char *line, size_t length, VernierRow *row);

bool vernier_name_has_thread(const char *name);
