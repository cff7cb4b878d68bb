/* Figures over peers, small enough to draw: a heat map of routines by peer, or a matrix of messages. If there
 * are too many peers, neighbours share a row or column. */
#pragma once

#include "lib/model/figure.h"

#include <glib.h>

typedef struct {
    Figure amount; /* in a heat map, a time; in a matrix, bytes */
    union {
        Figure peer;     /* that the time is from */
        Figure messages; /* that the bytes were sent in */
    };
} GridCell;

typedef struct {
    GPtrArray *row_labels;
    GPtrArray *column_labels;
    GridCell *cells;      /* row after row */
    double *row_averages; /* of a heat map, over all peers */
    const char *figure;   /* of a heat map: "self" or "total" */
    GPtrArray *remarks;
} Grid;

static inline void grid_destroy(Grid *grid)
{
    if (!grid)
        return;
    g_ptr_array_unref(grid->row_labels);
    g_ptr_array_unref(grid->column_labels);
    g_ptr_array_unref(grid->remarks);
    g_free(grid->cells);
    g_free(grid->row_averages);
    g_free(grid);
}
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Grid, grid_destroy)
