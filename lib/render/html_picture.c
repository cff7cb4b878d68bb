/* A picture as the page's data. Entries are lists, which are smaller than objects:
 *
 *   files     paths
 *   routines  each [label, file, line, last line, self, total, inlined, calls, number of callers, number of
 *             callees]
 *   flame     {frames: each [parent, routine, self, total], remarks, runs: [new, base], unit}, or null.
 *             With a base, a frame also has that side's self and total. The figures are sums over the runs.
 *             The unit is null unless they count calls
 *   graph     {calls: each [caller, callee, time, calls], remarks, whole, inlinesApart, isOfNewest}, or null
 *
 * A file, routine or parent is an index into its list. A routine enters the page with the first frame or call
 * that needs it, and is charged to that part's budget. */
#include "lib/render/html_budget.h"
#include "lib/render/html_data.h"

enum { ROUTINE_OF_ROOT = -1 };

typedef struct {
    bool on_page;
    json_int_t index;   /* once it is */
    json_int_t callers; /* these two count those that are pruned as well */
    json_int_t callees;
} RoutineOnPage;

typedef struct {
    const Picture *picture;
    const ShortNames *names;
    json_t *routines;
    json_t *files;
    RoutineOnPage *on_page;   /* by id */
    GHashTable *file_indexes; /* by path */
    Budget budget;            /* of the part being written */
    double portion;
} PictureWriter;

static json_t *figure_to_json(Figure figure)
{
    return figure_known(figure) ? json_integer(figure) : json_null();
}

static json_t *calls_words(const Picture *picture, Figure calls)
{
    g_autoptr(GString) text = g_string_new(picture_calls(picture, calls).text);
    if ((double)figure_or_zero(calls) / picture->divisor >= LEAST_GROUPED)
        group_digits(text, 0);
    return json_string(text->str);
}

/* ---- Routines ---- */

/* Finds or adds. */
static json_int_t file_index(PictureWriter *writer, const char *path)
{
    gpointer known = NULL;
    if (g_hash_table_lookup_extended(writer->file_indexes, path, NULL, &known))
        return GPOINTER_TO_INT(known);
    const size_t index = json_array_size(writer->files);
    g_hash_table_insert(writer->file_indexes, (gpointer)path, GSIZE_TO_POINTER(index));
    budget_append(&writer->budget, writer->files, page_text(path));
    return (json_int_t)index;
}

static json_t *routine_to_json(PictureWriter *writer, Id id)
{
    const PictureRoutine *drawn = picture_routine(writer->picture, id);
    const Routine *routine = catalog_routine(writer->picture->catalog, id);
    json_t *entry = json_array();
    json_array_append_new(entry, page_text(short_names_find(writer->names, drawn->shown_name)));
    json_array_append_new(entry, json_integer(file_index(writer, routine->file ? routine->file : "")));
    json_array_append_new(entry, json_integer(routine->line));
    json_array_append_new(entry, json_integer(routine->end_line));
    json_array_append_new(entry, figure_to_json(drawn->listed ? drawn->self : FIGURE_UNKNOWN));
    json_array_append_new(entry, figure_to_json(drawn->listed ? drawn->total : FIGURE_UNKNOWN));
    json_array_append_new(entry, json_integer(drawn->inlined));
    const Figure calls = drawn->listed ? drawn->calls : FIGURE_UNKNOWN;
    json_array_append_new(entry, calls_words(writer->picture, calls));
    json_array_append_new(entry, json_integer(writer->on_page[id].callers));
    json_array_append_new(entry, json_integer(writer->on_page[id].callees));
    return entry;
}

/* Finds or adds. */
static json_int_t routine_index(PictureWriter *writer, Id id)
{
    RoutineOnPage *routine = &writer->on_page[id];
    if (!routine->on_page) {
        routine->on_page = true;
        routine->index = (json_int_t)json_array_size(writer->routines);
        budget_append(&writer->budget, writer->routines, routine_to_json(writer, id));
    }
    return routine->index;
}

/* ---- Frames ---- */

static Figure frame_weight(const Picture *picture, Id id)
{
    const Frame *frame = picture_frame(picture, id);
    return MAX(frame->total[SIDE_NEW], frame->total[SIDE_BASE]);
}

static int compare_heaviest_first(gconstpointer left, gconstpointer right, gpointer picture)
{
    return COMPARE(frame_weight(picture, *(const Id *)right), frame_weight(picture, *(const Id *)left));
}

/* The root, and then the frames that have time, heaviest first. The sort is stable, so that a parent comes
 * before a child as heavy. */
static GArray *order_frames(const Picture *picture)
{
    GArray *order = g_array_new(FALSE, FALSE, sizeof(Id));
    for (Id id = tree_next(picture->tree, TREE_ROOT); id != NO_NODE; id = tree_next(picture->tree, id)) {
        if (frame_weight(picture, id) > 0)
            g_array_append_val(order, id);
    }
    g_array_sort_with_data(order, compare_heaviest_first, (gpointer)picture);
    const Id root = TREE_ROOT;
    g_array_prepend_val(order, root);
    return order;
}

static json_t *frame_to_json(PictureWriter *writer, Id id, guint parent_index)
{
    const Frame *frame = picture_frame(writer->picture, id);
    const json_int_t routine = id == TREE_ROOT ? ROUTINE_OF_ROOT : routine_index(writer, frame->routine);
    json_t *entry = json_array();
    json_array_append_new(entry, json_integer(parent_index));
    json_array_append_new(entry, json_integer(routine));
    json_array_append_new(entry, json_integer(frame->self[SIDE_NEW]));
    json_array_append_new(entry, json_integer(frame->total[SIDE_NEW]));
    if (writer->picture->runs[SIDE_BASE] > 0) {
        json_array_append_new(entry, json_integer(frame->self[SIDE_BASE]));
        json_array_append_new(entry, json_integer(frame->total[SIDE_BASE]));
    }
    return entry;
}

static json_t *frames_to_json(PictureWriter *writer, const GArray *order)
{
    json_t *frames = json_array();
    g_autofree guint *indexes = g_new0(guint, writer->picture->frames->len); /* by id */
    for (guint i = 0; i < order->len && budget_has_room(&writer->budget); i++) {
        const Id id = g_array_index(order, Id, i);
        const Id parent = picture_frame(writer->picture, id)->parent;
        indexes[id] = i;
        budget_append(&writer->budget, frames, frame_to_json(writer, id, indexes[parent]));
    }
    return frames;
}

static json_t *flame_to_json(PictureWriter *writer)
{
    const Picture *picture = writer->picture;
    /* Routines side by side add nothing to the table, unless their colours show a change. */
    if (!picture->has_paths && picture->runs[SIDE_BASE] == 0)
        return json_null();
    g_autoptr(GArray) order = order_frames(picture);
    const size_t paths = order->len - 1; /* the root is none */
    if (paths == 0)
        return json_null();

    writer->budget = (Budget){.bytes_left = budget_portion(BUDGET_OF_FRAMES, writer->portion)};
    json_t *frames = frames_to_json(writer, order);
    const size_t kept = json_array_size(frames) - 1;
    json_t *remarks = page_texts(picture->path_remarks);
    if (kept < paths) {
        json_t *pruned = page_text_printf(
            "Pruned to the heaviest %zu of %zu paths; the %s of the rest is under " OTHER_PATHS ".", kept,
            paths, picture->frames_count_calls ? "count" : picture_noun(picture));
        json_array_append_new(remarks, pruned);
    }
    json_t *runs = json_array();
    json_array_append_new(runs, json_integer(picture->runs[SIDE_NEW]));
    json_array_append_new(runs, json_integer(picture->runs[SIDE_BASE]));

    json_t *flame = json_object();
    json_object_set_new(flame, "frames", frames);
    json_object_set_new(flame, "remarks", remarks);
    json_object_set_new(flame, "runs", runs);
    json_object_set_new(flame, "unit",
                        picture->frames_count_calls ? page_unit(UNIT_OF_FRAME_CALLS) : json_null());
    return flame;
}

/* ---- Calls ---- */

static json_t *call_to_json(PictureWriter *writer, const PictureArc *arc)
{
    json_t *entry = json_array();
    json_array_append_new(entry, json_integer(routine_index(writer, arc->caller)));
    json_array_append_new(entry, json_integer(routine_index(writer, arc->callee)));
    json_array_append_new(entry, figure_to_json(arc->time));
    json_array_append_new(entry, calls_words(writer->picture, arc->calls));
    return entry;
}

/* So that a table's row can lead to a routine that has no calls on the page. */
static void add_other_routines(PictureWriter *writer)
{
    g_autoptr(GArray) order = picture_heaviest(writer->picture);
    for (guint i = 0; i < order->len && budget_has_room(&writer->budget); i++)
        routine_index(writer, g_array_index(order, Id, i));
}

static json_t *graph_to_json(PictureWriter *writer)
{
    const Picture *picture = writer->picture;
    if (picture->arcs->len == 0)
        return json_null();
    writer->budget = (Budget){.bytes_left = budget_portion(BUDGET_OF_CALLS, writer->portion)};
    json_t *calls = json_array();
    for (guint i = 0; i < picture->arcs->len && budget_has_room(&writer->budget); i++)
        budget_append(&writer->budget, calls, call_to_json(writer, picture_arc(picture, i)));
    add_other_routines(writer);

    json_t *remarks = json_array();
    if (picture->arc_remark)
        json_array_append_new(remarks, page_text(picture->arc_remark));
    if (json_array_size(calls) < picture->arcs->len) {
        json_t *pruned = page_text_printf("Pruned to the heaviest %zu of %u pairs of caller and callee.",
                                          json_array_size(calls), picture->arcs->len);
        json_array_append_new(remarks, pruned);
    }
    json_t *graph = json_object();
    json_object_set_new(graph, "calls", calls);
    json_object_set_new(graph, "remarks", remarks);
    json_object_set_new(graph, "whole", json_integer(picture->whole));
    json_object_set_new(graph, "inlinesApart", json_boolean(picture->inlines_apart));
    json_object_set_new(graph, "isOfNewest", json_boolean(picture->is_of_comparison));
    return graph;
}

void page_data_add_picture(json_t *data, const Picture *picture, const ShortNames *names, double portion)
{
    g_autofree RoutineOnPage *on_page = g_new0(RoutineOnPage, picture->routines->len);
    for (guint i = 0; i < picture->arcs->len; i++) {
        const PictureArc *arc = picture_arc(picture, i);
        on_page[arc->caller].callees++;
        on_page[arc->callee].callers++;
    }
    g_autoptr(GHashTable) file_indexes = g_hash_table_new(g_str_hash, g_str_equal);
    PictureWriter writer = {
        .picture = picture,
        .names = names,
        .routines = json_array(),
        .files = json_array(),
        .on_page = on_page,
        .portion = portion,
        .file_indexes = file_indexes,
    };
    json_object_set_new(data, "routines", writer.routines);
    json_object_set_new(data, "files", writer.files);
    json_object_set_new(data, "flame", flame_to_json(&writer));
    json_object_set_new(data, "graph", graph_to_json(&writer));
}
