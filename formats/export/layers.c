#include "formats/export/layers.h"

#include "lib/util/visible.h"

/* A catalog keeps keys by kind, and any one will do. */
#define KIND_OF_KEYS KIND_LINE

static void layer_clear(void *data)
{
    const Layer *layer = data;
    g_free(layer->routines);
    g_free(layer->frames);
}

static Layer lay_over(Picture *first, const Picture *picture)
{
    const Layer layer = {.picture = picture,
                         .routines = g_new0(Id, picture->routines->len),
                         .frames = g_new0(Id, picture->frames->len)};
    for (Id id = 1; id < picture->routines->len; id++)
        layer.routines[id] = picture_add_routine(first, catalog_routine(picture->catalog, id));
    for (Id id = TREE_ROOT + 1; id < picture->frames->len; id++) {
        const Frame *frame = picture_frame(picture, id);
        layer.frames[id] =
            picture_add_frame(first, layer.frames[frame->parent], layer.routines[frame->routine]);
    }
    return layer;
}

static void take_remarks(const Picture *first, const Picture *other)
{
    g_autofree char *counter = visible_text(other->counter->name);
    for (guint i = 0; i < other->path_remarks->len; i++) {
        const char *remark = other->path_remarks->pdata[i];
        if (!g_ptr_array_find_with_equal_func(first->path_remarks, remark, g_str_equal, NULL))
            g_ptr_array_add(first->path_remarks, g_strdup_printf("%s: %s", counter, remark));
    }
}

GArray *layers_create(const GPtrArray *pictures)
{
    Picture *first = pictures->pdata[0];
    GArray *layers = g_array_new(FALSE, FALSE, sizeof(Layer));
    g_array_set_clear_func(layers, layer_clear);
    /* The first comes last, so that its layer covers what it has gained. */
    for (guint i = 1; i < pictures->len; i++) {
        const Layer layer = lay_over(first, pictures->pdata[i]);
        g_array_append_val(layers, layer);
        take_remarks(first, layer.picture);
    }
    const Layer own = lay_over(first, first);
    g_array_prepend_val(layers, own);
    if (pictures->len > 1)
        picture_finish(first);
    return layers;
}

bool layer_stands_alone(const GArray *layers, guint index)
{
    for (guint other = 0; other < layers->len; other++) {
        const bool is_time = unit_is_time(layer_at(layers, other)->picture->counter->unit);
        if (is_time != (other == index))
            return layers->len == 1;
    }
    return true;
}

Id layer_file(const GArray *layers, guint index, const PictureLine *line)
{
    const char *path = catalog_text(layer_at(layers, index)->picture->catalog, line->file);
    return catalog_add_text(layer_at(layers, 0)->picture->catalog, path);
}

CostTable cost_table_make(const GArray *layers)
{
    const guint row_size = layers->len * (guint)sizeof(Figure);
    return (CostTable){.keys = catalog_create(), .figures = g_array_new(FALSE, TRUE, row_size)};
}

void cost_table_clear(CostTable *table)
{
    catalog_destroy(table->keys);
    g_array_unref(table->figures);
}

Id cost_table_add(CostTable *table, ItemKey key)
{
    const Id row = catalog_add_item(table->keys, KIND_OF_KEYS, key);
    if (row >= table->figures->len)
        g_array_set_size(table->figures, row + 1);
    return row;
}

Id cost_table_last(const CostTable *table)
{
    return catalog_last_item(table->keys, KIND_OF_KEYS);
}

const ItemKey *cost_table_key(const CostTable *table, Id row)
{
    return &catalog_item(table->keys, KIND_OF_KEYS, row)->key;
}

Figure *cost_table_figures(const CostTable *table, Id row)
{
    const size_t layers = g_array_get_element_size(table->figures) / sizeof(Figure);
    return &g_array_index(table->figures, Figure, row * layers);
}

Graph *cost_table_by_parent(const CostTable *table, uint32_t parents)
{
    const Id rows = cost_table_last(table);
    g_autofree Edge *edges = g_new(Edge, (size_t)rows + 1);
    for (Id row = 1; row <= rows; row++) {
        const Id parent = cost_table_key(table, row)->parent;
        edges[row - 1] = (Edge){.from = parent, .to = parent};
    }
    return graph_create(parents, edges, rows);
}
