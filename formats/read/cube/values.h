/* The values of one metric: a row for each call path that has any, and in it a column for each location. */
#pragma once

#include "formats/odd_figure.h"
#include "formats/read/cube/archive.h"
#include "formats/read/cube/threads.h"

typedef enum { VALUE_REAL, VALUE_SIGNED, VALUE_UNSIGNED } CubeValueKind;

typedef struct {
    const CubeMetric *metric;
    bool inclusive; /* a path's value includes those of the paths below it */
    GArray *nodes;  /* TreeNode, by row */
    Figure scale;   /* what a value is multiplied by to give a figure; 1 until the caller sets it */
    Oddity oddity;  /* of a value that was loaded as 0 */

    /* The rest is private. */
    CubeValueKind kind;
    unsigned width;
    bool big_endian;
    const Input *input;
    size_t row_bytes;
    const uint8_t *rows; /* plain or compressed */
    size_t rows_size;
    const uint8_t *row_table; /* NULL if they are plain */
    uint8_t *inflated;        /* the latest row */
    size_t released;          /* the input's pages before this have been given back */
    Figure *loaded;
} CubeValues;

/* Whether its values are stored numbers that can be added: no formula, tuple, minimum or maximum. */
bool cube_metric_adds_up(const CubeMetric *metric);

/* For such a metric. Checks the index and the size of the data, which must outlive the result. */
CubeValues *cube_values_open(const Input *input, const CubeAnchor *anchor, const CubeMetric *metric,
                             const CubeMember *index, const CubeMember *data, GError **error);
void cube_values_destroy(CubeValues *values);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(CubeValues, cube_values_destroy)

/* The Unit.scale that keeps the values' fractions. */
bool cube_values_find_scale(CubeValues *values, Figure *scale, GError **error);

/* Takes those threads' columns out of every row, in place of the ones loaded before. Little of the file
 * stays in memory. */
bool cube_values_load(CubeValues *values, const CubeThread *threads, guint count, GError **error);

/* `thread` counts among those that were loaded. */
static inline Figure cube_values_figure(const CubeValues *values, guint thread, guint row)
{
    return values->loaded[(size_t)thread * values->nodes->len + row];
}
