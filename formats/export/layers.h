/* The pictures of several counters, laid over the first, for formats that hold them all. */
#pragma once

#include "lib/document/picture.h"
#include "lib/util/graph.h"

typedef struct {
    const Picture *picture;
    Id *routines; /* these two give the first picture's id for each of this one's */
    Id *frames;
} Layer;

/* A Layer for each picture, in order. The first picture gains the others' routines and frames, with no
 * figures, and their remarks. */
GArray *layers_create(const GPtrArray *pictures);

static inline const Layer *layer_at(const GArray *layers, guint index)
{
    return &g_array_index(layers, Layer, index);
}

/* Whether the layer is the only one, or the only one of time. Its name can then be the format's usual one. */
bool layer_stands_alone(const GArray *layers, guint index);

/* The first picture's id for the file of one of the layer's lines. */
Id layer_file(const GArray *layers, guint index, const PictureLine *line);

/* Rows of a figure for each layer, found by a key of the writer's choice. They count from 1, in the order
 * in which they were added. */
typedef struct {
    Catalog *keys;
    GArray *figures;
} CostTable;

CostTable cost_table_make(const GArray *layers);
void cost_table_clear(CostTable *table);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(CostTable, cost_table_clear)

/* Finds the row, or adds one of zeros. */
Id cost_table_add(CostTable *table, ItemKey key);

Id cost_table_last(const CostTable *table);
const ItemKey *cost_table_key(const CostTable *table, Id row);
Figure *cost_table_figures(const CostTable *table, Id row); /* until the next row is added */

/* Edge n - 1 stands for row n, and leaves the vertex that is its key's parent. */
Graph *cost_table_by_parent(const CostTable *table, uint32_t parents);
