/* Each part of the page has a budget of bytes, and takes its heaviest entries until that is spent. With the
 * grids (under 0.8 MB at their largest) and the plain tables, they stay under 5 MB. All text is made visible.
 */
#include "lib/render/html_data.h"

#include "lib/render/cells.h"

#include <string.h>

enum {
    TABLE_BYTES = 2000 * 1000,
    FRAME_BYTES = 600 * 1000,
    CALL_BYTES = 800 * 1000,
    SOURCE_BYTES = 400 * 1000,
    LONGEST_TEXT = 2000
};

const char *page_clip(GString *text, size_t start)
{
    if (text->len - start > LONGEST_TEXT) {
        g_string_truncate(text, (gsize)(g_utf8_prev_char(text->str + start + LONGEST_TEXT) - text->str));
        g_string_append(text, "…");
    }
    return text->str;
}

static json_t *page_text(const char *text)
{
    g_autoptr(GString) visible = g_string_new(NULL);
    append_visible(visible, text ? text : "");
    return json_string(page_clip(visible, 0));
}

static json_t *page_texts(const GPtrArray *texts)
{
    json_t *array = json_array();
    for (guint i = 0; i < texts->len; i++)
        json_array_append_new(array, page_text(texts->pdata[i]));
    return array;
}

static json_t *page_figure(Figure figure)
{
    return figure_known(figure) ? json_integer(figure) : json_null();
}

#define REMARK(remarks, ...)                                  \
    do {                                                      \
        g_autofree char *said = g_strdup_printf(__VA_ARGS__); \
        json_array_append_new(remarks, page_text(said));      \
    } while (0)

static int count_bytes(const char *bytes, size_t length, void *budget)
{
    for (size_t i = 0; i < length; i++)
        *(int64_t *)budget -= bytes[i] == '<' ? (int64_t)strlen(ESCAPED_LESS_THAN) : 1;
    return 0;
}

/* Takes the entry. The last one may overdraw the budget. */
static void spend(int64_t *budget, json_t *array, json_t *entry)
{
    json_dump_callback(entry, count_bytes, budget, JSON_COMPACT | JSON_ENCODE_ANY);
    --*budget;
    json_array_append_new(array, entry);
}

/* ---- Tables ---- */

static const char *column_class(const Column *column)
{
    return column->type == COLUMN_SHARE    ? "share"
           : column->type == COLUMN_CHANGE ? "change"
           : column->type == COLUMN_NAME   ? "name"
           : column_is_text(column)        ? "text"
                                           : "number";
}

/* Its RowStyle, then its cells as people read them, between tabs: no cell can hold one. */
static json_t *row_to_json(const Display *display, guint row, GString *text)
{
    g_string_printf(text, "%u", display->table->styles->data[row]);
    for (guint shown = 0; shown < display->columns->len; shown++) {
        const size_t start = g_string_append_c(text, '\t')->len;
        display_cell(display, row, shown, text);
        page_clip(text, start);
    }
    return json_string_nocheck(text->str);
}

static json_t *table_to_json(const Document *document, const Table *table, const Style *style,
                             int64_t *budget)
{
    g_auto(Display) display = display_make(document, table, style);
    g_autoptr(GString) text = g_string_new(NULL);
    json_t *columns = json_array(), *rows = json_array(), *remarks = page_texts(table->remarks);
    for (guint shown = 0; shown < display.columns->len; shown++) {
        const Column *column = display_column(&display, shown);
        json_array_append_new(columns, json_pack("{so so ss}", "key", page_text(column->key), "heading",
                                                 page_text(column->heading), "kind", column_class(column)));
    }
    guint row = 0;
    for (; row < table_rows(table) && *budget > 0; row++)
        spend(budget, rows, row_to_json(&display, row, text));
    if (row < table_rows(table)) {
        REMARK(remarks,
               "Pruned to the first %u of %u rows, to keep the page small; --format csv has them all.", row,
               table_rows(table));
    }
    if (table->left_out)
        json_array_append_new(remarks, page_text(table->left_out));
    return json_pack("{so so so so so so}", "key", page_text(table->key), "title", page_text(table->title),
                     "unit", page_text(display.has_amounts ? display.scale.name : NULL), "columns", columns,
                     "rows", rows, "remarks", remarks);
}

static int compare_sizes(gconstpointer a, gconstpointer b)
{
    return COMPARE(table_rows(*(Table *const *)a), table_rows(*(Table *const *)b));
}

/* The smallest go first, and leave what they do not need of an equal share to the others. */
static json_t *tables_to_json(const Document *document, const GPtrArray *tables, const Style *style,
                              int64_t budget)
{
    json_t *array = json_array();
    g_autoptr(GPtrArray) by_size = g_ptr_array_new();
    for (guint i = 0; i < tables->len; i++) {
        json_array_append_new(array, json_null());
        g_ptr_array_add(by_size, tables->pdata[i]);
    }
    g_ptr_array_sort(by_size, compare_sizes);
    for (guint i = 0, place = 0; i < by_size->len; i++) {
        int64_t share = budget / (by_size->len - i);
        budget -= share;
        g_ptr_array_find((GPtrArray *)tables, by_size->pdata[i], &place);
        json_array_set_new(array, place, table_to_json(document, by_size->pdata[i], style, &share));
        budget += share;
    }
    return array;
}

/* ---- Routines, frames and calls ---- */

typedef struct {
    guint place; /* among the page's routines, + 1 */
    guint callers, callees;
} Role;

typedef struct {
    const Picture *picture;
    json_t *routines; /* [label, file, line, self, total, calls, callers, callees] */
    json_t *files;
    GHashTable *file_places;
    Role *roles; /* by routine */
    int64_t budget;
} Cast;

static json_int_t file_place(Cast *cast, const char *file)
{
    if (!g_hash_table_contains(cast->file_places, file)) {
        g_hash_table_insert(cast->file_places, (gpointer)file,
                            GSIZE_TO_POINTER(json_array_size(cast->files)));
        spend(&cast->budget, cast->files, page_text(file));
    }
    return GPOINTER_TO_INT(g_hash_table_lookup(cast->file_places, file));
}

static json_int_t place_of(Cast *cast, Id routine)
{
    Role *role = &cast->roles[routine];
    if (!role->place) {
        const Box *box = picture_box(cast->picture, routine);
        const Routine *own = catalog_routine(cast->picture->catalog, routine);
        const json_int_t file = file_place(cast, own->file ? own->file : "");
        spend(&cast->budget, cast->routines,
              json_pack("[o I I o o s i i]", page_text(box->label), file, (json_int_t)own->line,
                        page_figure(box->self), page_figure(box->total),
                        picture_calls(cast->picture, box->calls).text, (int)role->callers,
                        (int)role->callees));
        role->place = (guint)json_array_size(cast->routines);
    }
    return role->place - 1;
}

static Figure frame_weight(const Picture *picture, Id id)
{
    return MAX(picture_frame(picture, id)->total[SIDE_NEW], picture_frame(picture, id)->total[SIDE_BASE]);
}

static int compare_frames(gconstpointer a, gconstpointer b, gpointer picture)
{
    return COMPARE(frame_weight(picture, *(const Id *)b), frame_weight(picture, *(const Id *)a));
}

/* Heaviest first. The sort is stable, so that a parent comes before a child as heavy; the root stays first.
 */
static GArray *order_frames(const Picture *picture)
{
    GArray *order = g_array_new(FALSE, FALSE, sizeof(Id));
    for (Id id = 0; (id = picture_next_frame(picture, id, true));) {
        if (frame_weight(picture, id))
            g_array_append_val(order, id);
    }
    g_array_sort_with_data(order, compare_frames, (gpointer)picture);
    return g_array_prepend_vals(order, &(Id){0}, 1);
}

/* A frame is [parent, routine, self, total], and with a base its self and total too: sums over `runs`. */
static json_t *flame_to_json(Cast *cast)
{
    const Picture *picture = cast->picture;
    g_autoptr(GArray) order = order_frames(picture);
    if (order->len == 1 || !(picture->has_paths || picture->runs[SIDE_BASE]))
        return json_null();
    g_autofree guint *places = g_new0(guint, picture->frames->len);
    json_t *frames = json_array(), *remarks = page_texts(picture->path_remarks);
    guint kept = 0;
    for (cast->budget = FRAME_BYTES; kept < order->len && cast->budget > 0; kept++) {
        const Id id = g_array_index(order, Id, kept);
        const Frame *frame = picture_frame(picture, id);
        places[id] = kept;
        spend(&cast->budget, frames,
              json_pack(picture->runs[SIDE_BASE] ? "[IIIIII]" : "[IIII]", (json_int_t)places[frame->parent],
                        id ? place_of(cast, frame->routine) : -1, (json_int_t)frame->self[SIDE_NEW],
                        (json_int_t)frame->total[SIDE_NEW], (json_int_t)frame->self[SIDE_BASE],
                        (json_int_t)frame->total[SIDE_BASE]));
    }
    if (kept < order->len) {
        REMARK(remarks,
               "Pruned to the heaviest %u of %u paths; the time of the rest is under " OTHER_PATHS ".",
               kept - 1, order->len - 1);
    }
    return json_pack("{so so s[ii]}", "frames", frames, "remarks", remarks, "runs",
                     (int)picture->runs[SIDE_NEW], (int)picture->runs[SIDE_BASE]);
}

/* A call is [caller, callee, time, calls]. */
static json_t *calls_to_json(Cast *cast)
{
    const Picture *picture = cast->picture;
    if (!picture->arrows->len)
        return json_null();
    json_t *calls = json_array(), *remarks = json_array();
    guint kept = 0;
    for (cast->budget = CALL_BYTES; kept < picture->arrows->len && cast->budget > 0; kept++) {
        const Arrow *arrow = &g_array_index(picture->arrows, Arrow, kept);
        const json_int_t caller = place_of(cast, arrow->caller), callee = place_of(cast, arrow->callee);
        spend(&cast->budget, calls,
              json_pack("[I I o s]", caller, callee, page_figure(arrow->time),
                        picture_calls(picture, arrow->calls).text));
    }
    g_autoptr(GArray) order = picture_heaviest(picture);
    for (guint i = 0; i < order->len && cast->budget > 0; i++)
        place_of(cast, g_array_index(order, Id, i));
    if (picture->arc_remark)
        json_array_append_new(remarks, page_text(picture->arc_remark));
    if (kept < picture->arrows->len) {
        REMARK(remarks, "Pruned to the heaviest %u of %u pairs of caller and callee.", kept,
               picture->arrows->len);
    }
    return json_pack("{so so sI}", "calls", calls, "remarks", remarks, "whole", (json_int_t)picture->whole);
}

static void add_picture(json_t *data, const Picture *picture)
{
    g_autofree Role *roles = g_new0(Role, picture->boxes->len);
    for (guint i = 0; i < picture->arrows->len; i++) {
        roles[g_array_index(picture->arrows, Arrow, i).caller].callees++;
        roles[g_array_index(picture->arrows, Arrow, i).callee].callers++;
    }
    g_autoptr(GHashTable) file_places = g_hash_table_new(g_str_hash, g_str_equal);
    Cast cast = {picture, json_object_get(data, "routines"), json_array(), file_places, roles};
    json_object_set_new(data, "files", cast.files);
    json_object_set_new(data, "flame", flame_to_json(&cast));
    json_object_set_new(data, "graph", calls_to_json(&cast));
}

/* ---- The rest ---- */

static json_t *grid_to_json(const Grid *grid)
{
    if (!grid)
        return json_null();
    json_t *cells = json_array(), *averages = json_array();
    for (size_t i = 0; i < (size_t)grid->row_labels->len * grid->column_labels->len; i++) {
        for (size_t half = 0; half < G_N_ELEMENTS(grid->cells[i]); half++)
            json_array_append_new(cells, json_integer(grid->cells[i][half]));
    }
    for (guint row = 0; grid->row_averages && row < grid->row_labels->len; row++)
        json_array_append_new(averages, json_real(grid->row_averages[row]));
    return json_pack("{so so so so ss? so}", "rows", page_texts(grid->row_labels), "columns",
                     page_texts(grid->column_labels), "cells", cells, "averages", averages, "figure",
                     grid->figure, "remarks", page_texts(grid->remarks));
}

static json_t *sources_to_json(const Document *document, const Illustrations *illustrations,
                               const Style *style)
{
    const GPtrArray *sources = illustrations->sources;
    if (!sources || !sources->len)
        return json_null();
    json_t *remarks = json_array();
    if (illustrations->other_sources) {
        REMARK(remarks, "Pruned to the hottest %u of %u files; `profkit annotate` shows any.", sources->len,
               sources->len + illustrations->other_sources);
    }
    return json_pack("{so so}", "files", tables_to_json(document, sources, style, SOURCE_BYTES), "remarks",
                     remarks);
}

json_t *page_data(const Document *document, const Illustrations *illustrations, const Style *style)
{
    json_t *data =
        json_pack("{so so s[] so so so}", "unit", page_text(document->unit.counted), "tables",
                  tables_to_json(document, document->tables, style, TABLE_BYTES), "routines", "sources",
                  sources_to_json(document, illustrations, style), "heatMap",
                  grid_to_json(illustrations->heat_map), "messages", grid_to_json(illustrations->messages));
    if (illustrations->picture)
        add_picture(data, illustrations->picture);
    return data;
}
