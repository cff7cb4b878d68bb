/* One peer's profile (an MPI rank or a process) in one counter: rows of figures for each kind of item, by
 * thread. */
#pragma once

#include "lib/model/catalog.h"
#include "lib/model/dense.h"
#include "lib/model/figure.h"
#include "lib/util/error.h"

#include <stddef.h>

/* Initialises an array of MAX_SLOTS figures. */
// clang-format off
#define UNKNOWN_FIGURES {FIGURE_UNKNOWN, FIGURE_UNKNOWN, FIGURE_UNKNOWN, FIGURE_UNKNOWN, FIGURE_UNKNOWN}
// clang-format on

typedef struct {
    Id item;
    uint32_t thread;
    Figure figures[MAX_SLOTS];
} Row;

typedef struct {
    Row *rows;
    size_t count;
    size_t capacity;
} Rows;

void rows_clear(Rows *rows);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Rows, rows_clear)

void rows_reserve(Rows *rows, size_t capacity);

/* Appends a row and gives its figures, all unknown. The pointer lasts until the next row is added. */
static inline Figure *rows_add(Rows *rows, Id item, uint32_t thread)
{
    if (rows->count == rows->capacity)
        rows_reserve(rows, rows->capacity * 2 + 16);
    Row *row = &rows->rows[rows->count++];
    *row = (Row){.item = item, .thread = thread, .figures = UNKNOWN_FIGURES};
    return row->figures;
}

/* Appends a row on thread 0 for each of the dense ones, by rising item. */
void rows_append_dense(Rows *rows, const DenseRows *dense);

/* Adds one figure of each row to that of its item. False if a sum overflows. */
bool rows_add_to_dense(const Rows *rows, Slot slot, DenseRows *dense);

/* Groups the rows by rising thread, and adds up those of one item and thread. */
bool rows_combine(Rows *rows, GError **error);

/* The number of rows from `first` on that share its thread. */
size_t rows_thread_length(const Rows *rows, size_t first);

typedef enum { THREADS_SUM, THREADS_MAX } ThreadRule;

/* Leaves one row per item, on thread 0. Counts add; times follow the rule. Expects combined rows. */
bool rows_fold_threads(Rows *rows, Kind kind, ThreadRule rule, GError **error);

/* Always false: the error for a sum past 64 bits. */
bool fail_overflow(GError **error);

#define NO_RANK (-1)

/* What the import must work out, because the source does not record it. */
typedef enum {
    DERIVE_ROUTINES_FROM_PATHS = 1 << 0, /* routine rows; a path's missing self or total is worked out too */
    DERIVE_ARCS_FROM_PATHS = 1 << 1,
    DERIVE_TIMES_FROM_ARCS =
        1 << 2,                   /* routines' calls and totals and arcs' times, from self and arcs' calls */
    DERIVE_FOLDED_PATHS = 1 << 3, /* after those: recursive frames join the outermost of their routine */
    DERIVE_ALL_FROM_PATHS = DERIVE_ROUTINES_FROM_PATHS | DERIVE_ARCS_FROM_PATHS | DERIVE_FOLDED_PATHS,
} Derivation;

typedef struct {
    Catalog *catalog; /* borrowed */
    int32_t rank;     /* from 0; NO_RANK leaves the numbering to the import */
    char *label;      /* the file's name unless the reader says otherwise */
    char *host;       /* or NULL */
    char *details;    /* one line about the host or process, or NULL */

    bool partial;    /* the process was ended early */
    unsigned derive; /* Derivation */
    Rows rows[KIND_COUNT];
    /* In place of a kind's rows, and only during an import: what the gmon resolver gives. */
    DenseRows dense[KIND_COUNT];
    struct RawProfile *raw;    /* owned; NULL once resolved */
    GArray *reduced;           /* ReducedRow, or NULL: see reduced.h */
    GPtrArray *other_counters; /* private: see peer_in_counter */
} Peer;

Peer *peer_create(Catalog *catalog, int32_t rank);
void peer_destroy(Peer *peer);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Peer, peer_destroy)

static inline bool peer_is_dense(const Peer *peer, Kind kind)
{
    return peer->dense[kind].room > 0;
}

/* The same rank's rows in another of the counters that its reader declared; 0 gives the peer itself. It
 * belongs to the peer, which alone holds the label, host, details, `partial` and `derive`. Calls are not
 * shared: set them in each counter's rows. */
Peer *peer_in_counter(Peer *peer, guint counter);

void peer_clear_rows(Peer *peer);

void peer_keep_counters(Peer *peer, guint count); /* destroys the rows of all later ones */

/* rows_add for a key. Repeats of one key and thread are allowed, and add up. */
Figure *peer_add(Peer *peer, Kind kind, ItemKey key, uint32_t thread);

/* Says in the details that this thread and those after it are a device's streams, unless there are details.
 */
void peer_note_streams(Peer *peer, uint32_t thread);

/* Process statistics; those of the whole process go on thread 0. */
void peer_add_time(Peer *peer, const char *statistic, uint32_t thread, Figure time);
void peer_add_count(Peer *peer, const char *statistic, uint32_t thread, Figure count);
