/* Rows from the paths of an interval file. */
#include "formats/read/native_rows.h"

#include "lib/model/derive.h"

#include <string.h>

/* What is worked out for a path; in an array beside the thread's paths. */
typedef struct {
    Id item;
    Id host;               /* the nearest routine that is not a statement */
    Figure overhead_below; /* in it and under it */
} TimedPath;

static void move_rows(Rows *into, const Rows *from)
{
    for (size_t i = 0; i < from->count; i++) {
        const Row *row = &from->rows[i];
        memcpy(rows_add(into, row->item, row->thread), row->figures, sizeof row->figures);
    }
}

static void make_nodes(const ThreadRows *rows, TimedPath *nodes)
{
    for (uint32_t place = 1; place < rows->thread->paths->len; place++) {
        const NativePath *path = native_path(rows->thread, place);
        const TimedPath *parent = &nodes[path->parent];
        const ItemKey key = {.parent = parent->item,
                             .routine = path->routine,
                             .file = path->site_file,
                             .line = path->site_line};
        const bool is_part_of_host = event_is_statement(routine_of(rows, path)->type) && parent->host;
        nodes[place].item = catalog_add_item(rows->peer->catalog, KIND_PATH, key);
        nodes[place].host = is_part_of_host ? parent->host : path->routine;
        if (path->recursive)
            mark_recursive(rows, nodes[place].item);
    }
}

/* Once the times that the file left out have been worked out. */
static void add_times_of_paths(ThreadRows *rows, const Rows *paths)
{
    Catalog *catalog = rows->peer->catalog;
    for (size_t i = 0; i < paths->count; i++) {
        const Row *row = &paths->rows[i];
        const Item *item = catalog_item(catalog, KIND_PATH, row->item);
        const Routine *routine = catalog_routine(catalog, item->key.routine);
        add_to_sum(rows, &rows->self, row->figures[SLOT_SELF]);
        if (routine->flags & ROUTINE_COMMUNICATION)
            add_to_sum(rows, &rows->communication, row->figures[SLOT_SELF]);
        if (routine->type == EVENT_DO_LOOP) {
            add_row(rows, KIND_LOOP, (ItemKey){.routine = routine->id})[SLOT_TOTAL] =
                row->figures[SLOT_TOTAL];
        }
    }
}

/* The tree as its callers entered it: calls that were folded in belong to other arcs, and come later. */
static bool add_tree(ThreadRows *rows, const TimedPath *nodes, GError **error)
{
    const NativeThread *thread = rows->thread;
    g_autoptr(Peer) tree = peer_create(rows->peer->catalog, NO_RANK);
    for (uint32_t place = 1; place < thread->paths->len; place++) {
        const NativePath *path = native_path(thread, place);
        Figure *row = rows_add(&tree->rows[KIND_PATH], nodes[place].item, thread->number);
        row[SLOT_SELF] = path->self - figure_or_zero(path->overhead);
        row[SLOT_TOTAL] = path->total;
        row[SLOT_CALLS] = path->calls - path->recursive;
        row[SLOT_ITERATIONS] = path->iterations;
    }
    tree->derive = DERIVE_ROUTINES_FROM_PATHS | DERIVE_ARCS_FROM_PATHS;
    if (!rows_combine(&tree->rows[KIND_PATH], error))
        return false;
    if (!derive_from_paths(tree, error))
        return false;
    add_times_of_paths(rows, &tree->rows[KIND_PATH]);
    for (Kind kind = 0; kind < KIND_COUNT; kind++)
        move_rows(&rows->peer->rows[kind], &tree->rows[kind]);
    return true;
}

static Figure *add_routine_row(const ThreadRows *rows, Id routine)
{
    return add_row(rows, KIND_ROUTINE, (ItemKey){.routine = routine});
}

static void add_recursion(const ThreadRows *rows, const TimedPath *nodes)
{
    const NativeThread *thread = rows->thread;
    for (uint32_t place = 1; place < thread->paths->len; place++) {
        const NativePath *path = native_path(thread, place);
        if (!path->recursive)
            continue;
        add_path_row(rows, nodes[place].item)[SLOT_CALLS] = path->recursive;
        if (nodes[place].host == path->routine)
            add_routine_row(rows, path->routine)[SLOT_CALLS] = path->recursive;
    }
    for (guint i = 0; i < thread->reentries->len; i++) {
        const NativeReentry *reentry = &g_array_index(thread->reentries, NativeReentry, i);
        const Id caller = nodes[reentry->from].host;
        const Id callee = native_path(thread, reentry->to)->routine;
        if (nodes[reentry->to].host != callee)
            continue;
        add_row(rows, KIND_ARC, (ItemKey){.parent = caller, .routine = callee})[SLOT_CALLS] = reentry->calls;
        if (caller == callee)
            add_routine_row(rows, callee)[SLOT_SELF_CALLS] = reentry->calls;
    }
}

/* A row's overhead is all that its total holds, so that total minus overhead is the corrected total. */
static void add_overhead(ThreadRows *rows, TimedPath *nodes)
{
    for (uint32_t place = rows->thread->paths->len - 1; place > 0; place--) {
        const NativePath *path = native_path(rows->thread, place);
        TimedPath *node = &nodes[place];
        if (!figure_known(path->overhead))
            continue;
        add_to_sum(rows, &rows->overhead, path->overhead);
        add_to_sum(rows, &node->overhead_below, path->overhead);
        add_to_sum(rows, &nodes[path->parent].overhead_below, node->overhead_below);
        const Figure overhead = MIN(node->overhead_below, path->total);
        add_path_row(rows, node->item)[SLOT_OVERHEAD] = overhead;
        if (node->host == path->routine)
            add_routine_row(rows, path->routine)[SLOT_OVERHEAD] = overhead;
    }
}

static void count_events(const ThreadRows *rows, const NativePath *path)
{
    static const char *const labels[EVENT_TYPE_COUNT] = {
        [EVENT_ROUTINE] = "routine calls",
        [EVENT_REGION] = "region calls",
        [EVENT_DO_LOOP] = "DO loop executions",
        [EVENT_FORALL] = "FORALL executions",
        [EVENT_ARRAY_ASSIGNMENT] = "array assignment executions",
    };
    const EventType type = routine_of(rows, path)->type;
    add_count(rows, "profiled events", path->calls);
    if (labels[type])
        add_count(rows, labels[type], path->calls);
    if (type != EVENT_DO_LOOP)
        return;
    add_count(rows, "DO loop iterations", path->iterations);
    Figure *loop = add_row(rows, KIND_LOOP, (ItemKey){.routine = path->routine});
    loop[SLOT_CALLS] = path->calls;
    loop[SLOT_ITERATIONS] = path->iterations;
    loop[SLOT_CHUNKS] = path->chunks;
}

bool native_add_intervals(ThreadRows *rows, GError **error)
{
    g_autofree TimedPath *nodes = g_new0(TimedPath, rows->thread->paths->len);
    make_nodes(rows, nodes);
    if (!add_tree(rows, nodes, error))
        return false;
    add_recursion(rows, nodes);
    add_overhead(rows, nodes);
    for (uint32_t place = 1; place < rows->thread->paths->len; place++) {
        const NativePath *path = native_path(rows->thread, place);
        count_events(rows, path);
        /* Time from another clock was not the thread's, unless nothing else was timed there. */
        if (path->parent && path->external)
            rows->self = MAX(0, rows->self - path->external);
    }
    return true;
}
