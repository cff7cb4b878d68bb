#include "lib/report/trace_tree.h"

#include "lib/util/tree.h"

static const Item *path_item(const TraceTree *tree, Id path)
{
    return catalog_item(tree->catalog, KIND_PATH, path);
}

static Id parent_of(const TraceTree *tree, Id path)
{
    return path_item(tree, path)->key.parent;
}

static const Routine *routine_of(const TraceTree *tree, Id path)
{
    return catalog_routine(tree->catalog, path_item(tree, path)->key.routine);
}

static bool is_statement(const TraceTree *tree, Id path)
{
    return parent_of(tree, path) != NO_ID && event_is_statement(routine_of(tree, path)->type);
}

TracePlace trace_place(const TraceTree *tree, Id path)
{
    const ItemKey *key = &path_item(tree, path)->key;
    if (key->file)
        return (TracePlace){.file = catalog_text(tree->catalog, key->file), .line = key->line};
    const Routine *routine = routine_of(tree, path);
    return (TracePlace){.file = routine->file, .line = routine->line};
}

bool trace_is_partial(const TraceTree *tree, Id path)
{
    const Item *root = path_item(tree, tree->positions[path].root);
    return (path_item(tree, path)->flags | root->flags) & ITEM_PARTIAL;
}

/* ---- Order ---- */

/* The ids of the ranked paths and of those that lead to them. */
static GArray *needed_paths(const TraceTree *tree, const Ranking *ranking)
{
    const Id last = catalog_last_item(tree->catalog, KIND_PATH);
    g_autofree bool *needed = g_new0(bool, (size_t)last + 1);
    for (guint i = 0; i < ranking->entries->len; i++)
        needed[ranking_entry(ranking, i)->item] = true;
    GArray *paths = g_array_new(FALSE, FALSE, sizeof(Id));
    for (Id path = last; path > 0; path--) { /* a parent's id is lower */
        if (needed[path]) {
            needed[parent_of(tree, path)] = true;
            g_array_append_val(paths, path);
        }
    }
    return paths;
}

/* An unknown line comes after all others. */
static uint32_t line_for_sorting(const TraceTree *tree, Id path)
{
    const uint32_t line = trace_place(tree, path).line;
    return line ? line : UINT32_MAX;
}

/* Siblings come together, in the order of the source. */
static int compare_paths(gconstpointer left, gconstpointer right, gpointer context)
{
    const TraceTree *tree = context;
    const Id a = *(const Id *)left, b = *(const Id *)right;
    int order = COMPARE(parent_of(tree, a), parent_of(tree, b));
    if (order == 0)
        order = COMPARE(line_for_sorting(tree, a), line_for_sorting(tree, b));
    if (order == 0)
        order = catalog_compare_items(tree->catalog, KIND_PATH, a, b);
    return order;
}

/* Its nodes are path ids. */
static Tree *link_paths(TraceTree *tree, const Ranking *ranking)
{
    g_autoptr(GArray) paths = needed_paths(tree, ranking);
    g_array_sort_with_data(paths, compare_paths, tree);
    Tree *shape = tree_create();
    for (guint i = paths->len; i-- > 0;) {
        const Id path = g_array_index(paths, Id, i);
        tree_prepend_child(shape, parent_of(tree, path), path);
    }
    return shape;
}

TraceTree *trace_tree_create(const Ranking *paths)
{
    const Id last = catalog_last_item(paths->catalog, KIND_PATH);
    TraceTree *tree = g_new(TraceTree, 1);
    *tree = (TraceTree){.catalog = paths->catalog,
                        .selection = paths->view->selection,
                        .positions = g_new0(TracePosition, (size_t)last + 1)};
    g_autoptr(Tree) shape = link_paths(tree, paths);
    uint32_t order = 0;
    for (Id path = tree_next(shape, TREE_ROOT); path != NO_NODE; path = tree_next(shape, path)) {
        const Id parent = parent_of(tree, path);
        const TracePosition *above = &tree->positions[parent];
        tree->positions[path] =
            (TracePosition){.root = parent ? above->root : path,
                            .depth = is_statement(tree, path) ? above->depth : above->depth + 1,
                            .order = order};
        order++;
    }
    return tree;
}

void trace_tree_destroy(TraceTree *tree)
{
    if (!tree)
        return;
    g_free(tree->positions);
    g_free(tree);
}

/* ---- Spelling ---- */

/* What joins a frame to the one that it is in. */
static const char *separator_above(const TraceTree *tree, Id path)
{
    const Selection *selection = tree->selection;
    if (is_statement(tree, path))
        return ".";
    if (selection->forward)
        return selection->forward_symbol ? selection->forward_symbol : "/";
    return selection->backward_symbol ? selection->backward_symbol : "\\";
}

static TraceFrame describe_frame(const TraceTree *tree, Id path, Table *table)
{
    const Routine *routine = routine_of(tree, path);
    TraceFrame frame = {.joint = separator_above(tree, path), .is_statement = is_statement(tree, path)};
    if (frame.is_statement) {
        frame.name = table_own(table, g_ascii_strup(event_type_name(routine->type), -1));
        return frame;
    }
    frame.name = tree->selection->for_people ? table_routine_name(table, routine) : routine->name;
    frame.recursive = path_item(tree, path)->flags & ITEM_RECURSIVE;
    return frame;
}

Cell trace_cell(const TraceTree *tree, Id path, Table *table)
{
    const uint32_t limit = tree->selection->depth ? tree->selection->depth : DEFAULT_TRACE_DEPTH;
    const uint32_t depth = tree->positions[path].depth;
    const uint32_t dropped = depth - MIN(depth, limit);
    g_autoptr(GArray) frames = g_array_new(FALSE, FALSE, sizeof(TraceFrame));
    for (Id id = path; id && tree->positions[id].depth > dropped; id = parent_of(tree, id)) {
        const TraceFrame frame = describe_frame(tree, id, table);
        g_array_append_val(frames, frame);
    }
    Trace trace = {.frames = (const TraceFrame *)frames->data,
                   .count = frames->len,
                   .dropped = dropped,
                   .partial = trace_is_partial(tree, path),
                   .forward = tree->selection->forward};
    if (!tree->selection->for_people) {
        g_autofree char *spelt = trace_spell(&trace, NULL);
        return table_copy_cell(table, spelt);
    }
    trace.frames = table_own(table, g_array_steal(frames, NULL));
    return (Cell){.type = CELL_TRACE, .trace = table_own(table, g_memdup2(&trace, sizeof trace))};
}
