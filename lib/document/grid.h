/* Figures over peers, small enough to draw: neighbouring peers share a row or column if there are too many.
 */
#pragma once

#include "lib/model/figure.h"

#include <glib.h>

typedef struct {
    GPtrArray *row_labels;
    GPtrArray *column_labels;
    /* Two for each cell, row after row. In a heat map: a time and the peer that it is from. In a matrix of
     * messages: their bytes and their number. */
    Figure (*cells)[2];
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
