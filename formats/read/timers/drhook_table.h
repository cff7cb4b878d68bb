/* The rows of one of DrHook's tables. Whether they are routines or call paths shows only in the table as a
 * whole, so they are gathered first. */
#pragma once

#include "formats/read/timers/region.h"

typedef enum { DRHOOK_INSTRUCTIONS, DRHOOK_FLOPS, DRHOOK_DIVISIONS, DRHOOK_OPERATIONS } DrHookOperation;

typedef struct {
    char *name;
    const char *file; /* or NULL */
    uint32_t thread;  /* from 0 */
    RegionFigures figures;
    guint first_caller; /* in the table's callers, where the nearest comes first */
    guint caller_count;
    Id item; /* set by drhook_table_fill_peer */

    /* For drhook_counters.h. The sizes are unknown unless the row has them. */
    Figure size;
    Figure smallest_size;
    Figure largest_size;
    Figure operations[DRHOOK_OPERATIONS];
} DrHookRow;

typedef struct {
    GArray *rows;       /* DrHookRow */
    GPtrArray *callers; /* names */
    GStringChunk *strings;
    bool has_sizes;
    bool has_rates;
    Kind kind; /* of the rows' items */
} DrHookTable;

static inline DrHookRow *drhook_row_at(const DrHookTable *table, guint index)
{
    return &g_array_index(table->rows, DrHookRow, index);
}

void drhook_table_init(DrHookTable *table);
void drhook_table_clear(DrHookTable *table);

/* False, with nothing added, if the row's name is not `*name@thread:file [cluster,size]`, of which only the
 * name and thread need be there. `has_clusters` is what the heading says. */
bool drhook_table_add_row(DrHookTable *table, const HookRow *row, bool has_clusters);

/* Adds the next caller outwards to the last row. */
void drhook_table_add_caller(DrHookTable *table, const char *name);

/* Gives the peer rows of paths, setting its `derive`, or else of routines. Changes the table's names. */
bool drhook_table_fill_peer(DrHookTable *table, Reading *reading, Peer *peer, GError **error);
