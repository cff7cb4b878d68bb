/* A path carries a weight: the product of its arcs' shares, which is the fraction of its last routine's time
 * that flows along it. The weights of all paths into a component add up to 1, so time is conserved. A path
 * that enters a cycle goes on along the cycle's tree (cycle_tree.h), and every member keeps the weight.
 *
 * The search is A*. Paths wait in a queue by weight x bound (path_bounds.h) to be expanded, and again by
 * their own score to be chosen. A routine's callees are sorted by bound once, and only the next of them waits
 * in the queue. */
#include "lib/select/path_search.h"

#include "lib/select/cycle_tree.h"
#include "lib/select/path_bounds.h"

#include <math.h>

/* Priorities that differ by less than this fraction differ only by rounding. */
#define ROUNDING 1e-9

/* A cycle that some path enters at one of its members. */
typedef struct {
    CycleTree *tree;
    double *totals; /* cycle_tree_totals of the search's flow */
    guint index;    /* in PathSearch.cycles */
} EnteredCycle;

typedef enum { PATH_IS_ROOT, PATH_FOLLOWS_EDGE, PATH_STAYS_IN_CYCLE } LastStep;

typedef struct {
    LastStep step;
    guint parent;              /* its index among the paths; not of a root */
    uint32_t edge;             /* of PATH_FOLLOWS_EDGE */
    uint32_t vertex;           /* its last routine */
    const EnteredCycle *cycle; /* that the routine is in, or NULL */
    TreeNode member;           /* the routine's node in that cycle's tree */
    double weight;
    bool focused; /* see path_bounds.h */
    bool chosen;
    bool needed; /* it is chosen, or leads to a path that is */
    Id item;     /* in the catalog, if it is needed */
} Path;

typedef enum { TASK_CHOOSE, TASK_EXPAND, TASK_FOLLOW_EDGE } TaskType;

typedef struct {
    TaskType type;
    guint path;
    guint edge_place; /* of TASK_FOLLOW_EDGE: in the path's edges_by_bound */
    double priority;
    uint64_t sequence;
} Task;

struct PathSearch {
    View *view;
    const CallGraph *calls;
    const Flow *flow;
    Slot slot;
    PathBounds *bounds;
    GPtrArray *cycles;         /* EnteredCycle */
    EnteredCycle **cycle_from; /* by the vertex entered; made on first use */
    GArray *paths;             /* Path; each comes after its parent */
    GSequence *queue;          /* Task */
    uint64_t tasks_made;
    double current_priority; /* of the task in hand; nothing that follows from it can have more */
    bool stopped_early;
};

static Path *path_at(const PathSearch *search, guint index)
{
    return &g_array_index(search->paths, Path, index);
}

/* ---- Cycles ---- */

static void entered_cycle_destroy(gpointer pointer)
{
    EnteredCycle *cycle = pointer;
    cycle_tree_destroy(cycle->tree);
    g_free(cycle->totals);
    g_free(cycle);
}

/* NULL if the vertex is in no cycle. */
static const EnteredCycle *enter_cycle(PathSearch *search, uint32_t vertex)
{
    if (!call_graph_in_cycle(search->calls, vertex))
        return NULL;
    if (!search->cycle_from[vertex]) {
        EnteredCycle *cycle = g_new(EnteredCycle, 1);
        cycle->tree = cycle_tree_create(search->calls, search->flow, vertex);
        cycle->totals = cycle_tree_totals(cycle->tree, search->flow);
        cycle->index = search->cycles->len;
        g_ptr_array_add(search->cycles, cycle);
        search->cycle_from[vertex] = cycle;
    }
    return search->cycle_from[vertex];
}

/* ---- The queue ---- */

/* Among equals the newest goes first, so that a lattice of tied paths is listed in depth, not in breadth. */
static int compare_tasks(gconstpointer left, gconstpointer right, gpointer unused)
{
    (void)unused;
    const Task *a = left, *b = right;
    const int by_priority = COMPARE(b->priority, a->priority);
    return by_priority ? by_priority : COMPARE(b->sequence, a->sequence);
}

static void enqueue(PathSearch *search, Task task)
{
    task.sequence = search->tasks_made++;
    if (task.priority >= search->current_priority * (1 - ROUNDING))
        task.priority = search->current_priority;
    g_sequence_insert_sorted(search->queue, g_memdup2(&task, sizeof task), compare_tasks, NULL);
}

static Task dequeue(PathSearch *search)
{
    GSequenceIter *first = g_sequence_get_begin_iter(search->queue);
    const Task task = *(const Task *)g_sequence_get(first);
    g_sequence_remove(first);
    search->current_priority = task.priority;
    return task;
}

/* ---- The search ---- */

/* Drops a path from which no score can be reached. */
static void add_path(PathSearch *search, Path path)
{
    if (path_bounds_focuses(search->bounds, path.vertex))
        path.focused = true;
    double bound = bound_at_vertex(search->bounds, path.vertex, path.focused);
    if (bound == NO_SCORE)
        return;
    if (path.cycle)
        bound = fmin(bound, path.cycle->totals[path.member]);
    enqueue(search, (Task){.type = TASK_EXPAND, .path = search->paths->len, .priority = path.weight * bound});
    g_array_append_val(search->paths, path);
}

/* Does nothing if the path has no edge at that place. */
static void enqueue_edge(PathSearch *search, guint index, guint place)
{
    const Path *path = path_at(search, index);
    const GArray *edges = edges_by_bound(search->bounds, path->vertex, path->focused);
    if (place >= edges->len)
        return;
    const double bound =
        bound_along_edge(search->bounds, g_array_index(edges, uint32_t, place), path->focused);
    enqueue(search, (Task){.type = TASK_FOLLOW_EDGE,
                           .path = index,
                           .edge_place = place,
                           .priority = path->weight * bound});
}

static void follow_edge(PathSearch *search, guint index, guint place)
{
    enqueue_edge(search, index, place + 1);
    const Path caller = *path_at(search, index);
    const GArray *edges = edges_by_bound(search->bounds, caller.vertex, caller.focused);
    const uint32_t edge = g_array_index(edges, uint32_t, place);
    const uint32_t callee = search->calls->edges[edge].to;
    add_path(search, (Path){.step = PATH_FOLLOWS_EDGE,
                            .parent = index,
                            .edge = edge,
                            .vertex = callee,
                            .cycle = enter_cycle(search, callee),
                            .member = TREE_ROOT,
                            .weight = caller.weight * search->flow->share[edge],
                            .focused = caller.focused});
}

static void go_on_within_cycle(PathSearch *search, guint index)
{
    const Path caller = *path_at(search, index);
    const CycleTree *tree = caller.cycle->tree;
    TreeNode child = tree_links(tree->shape, caller.member)->first_child;
    while (child != NO_NODE) {
        add_path(search, (Path){.step = PATH_STAYS_IN_CYCLE,
                                .parent = index,
                                .vertex = cycle_tree_vertex(tree, child),
                                .cycle = caller.cycle,
                                .member = child,
                                .weight = caller.weight,
                                .focused = caller.focused});
        child = tree_links(tree->shape, child)->next_sibling;
    }
}

static double score_of(const PathSearch *search, const Path *path)
{
    if (search->slot == SLOT_SELF)
        return path->weight * search->flow->self[path->vertex];
    if (path->cycle)
        return path->weight * path->cycle->totals[path->member];
    return path->weight * search->flow->total[path->vertex];
}

static void expand(PathSearch *search, guint index)
{
    const Path path = *path_at(search, index); /* a copy, since the array grows */
    enqueue_edge(search, index, 0);
    if (path.cycle)
        go_on_within_cycle(search, index);
    if (path.focused && path_bounds_keeps(search->bounds, path.vertex))
        enqueue(search, (Task){.type = TASK_CHOOSE, .path = index, .priority = score_of(search, &path)});
}

/* A cycle that nothing calls was entered from uncounted code, most likely at its least-called member. */
static uint32_t likeliest_entry(const PathSearch *search, const uint32_t *members, uint32_t count)
{
    const double *inner_calls = search->flow->inner_calls;
    uint32_t best = members[0];
    for (uint32_t i = 1; i < count; i++) {
        int order = COMPARE(inner_calls[members[i]], inner_calls[best]);
        if (order == 0)
            order = call_graph_compare_vertices(search->calls, members[i], best);
        if (order < 0)
            best = members[i];
    }
    return best;
}

static int compare_names_falling(gconstpointer left, gconstpointer right, gpointer calls)
{
    return call_graph_compare_vertices(calls, *(const uint32_t *)right, *(const uint32_t *)left);
}

static void add_roots(PathSearch *search)
{
    const Graph *graph = search->calls->graph;
    g_autoptr(GArray) roots = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    const uint32_t *members = graph->by_component;
    for (uint32_t component = 0; component < graph->components; component++) {
        const uint32_t root = likeliest_entry(search, members, graph->component_size[component]);
        if (search->flow->ran[root] && !search->flow->entered[component])
            g_array_append_val(roots, root);
        members += graph->component_size[component];
    }
    /* The queue turns ties round, so that they come out by rising name. */
    g_array_sort_with_data(roots, compare_names_falling, (gpointer)search->calls);
    for (guint i = 0; i < roots->len; i++) {
        const uint32_t root = g_array_index(roots, uint32_t, i);
        add_path(search, (Path){.step = PATH_IS_ROOT,
                                .vertex = root,
                                .cycle = enter_cycle(search, root),
                                .member = TREE_ROOT,
                                .weight = 1,
                                .focused = !search->view->selection->focus});
    }
}

static void choose_paths(PathSearch *search, size_t wanted)
{
    size_t chosen = 0;
    while (!g_sequence_is_empty(search->queue)) {
        const Task task = dequeue(search);
        switch (task.type) {
        case TASK_EXPAND:
            expand(search, task.path);
            break;
        case TASK_FOLLOW_EDGE:
            follow_edge(search, task.path, task.edge_place);
            break;
        case TASK_CHOOSE:
            if (chosen == wanted) {
                search->stopped_early = true;
                return;
            }
            path_at(search, task.path)->chosen = true;
            chosen++;
            break;
        }
    }
}

static void mark_needed_paths(const PathSearch *search)
{
    for (guint i = search->paths->len; i-- > 0;) {
        Path *path = path_at(search, i);
        if (path->chosen)
            path->needed = true;
        if (path->needed && path->step != PATH_IS_ROOT)
            path_at(search, path->parent)->needed = true;
    }
}

static void add_to_catalog(const PathSearch *search)
{
    Catalog *catalog = search->view->catalog;
    for (guint i = 0; i < search->paths->len; i++) {
        Path *path = path_at(search, i);
        if (!path->needed)
            continue;
        const Id parent = path->step == PATH_IS_ROOT ? NO_ID : path_at(search, path->parent)->item;
        path->item =
            catalog_add_item(catalog, KIND_PATH, (ItemKey){.parent = parent, .routine = path->vertex});
        if (search->flow->inner_calls[path->vertex] > 0)
            catalog_item(catalog, KIND_PATH, path->item)->flags |= ITEM_RECURSIVE;
    }
}

PathSearch *path_search_create(View *view, const CallGraph *calls, const Flow *flow, Slot slot, size_t wanted)
{
    PathSearch *search = g_new(PathSearch, 1);
    *search = (PathSearch){.view = view,
                           .calls = calls,
                           .flow = flow,
                           .slot = slot,
                           .bounds = path_bounds_create(view->selection, calls, flow, slot),
                           .cycles = g_ptr_array_new_with_free_func(entered_cycle_destroy),
                           .cycle_from = g_new0(EnteredCycle *, calls->vertices),
                           .paths = g_array_new(FALSE, FALSE, sizeof(Path)),
                           .queue = g_sequence_new(g_free),
                           .current_priority = INFINITY};
    add_roots(search);
    choose_paths(search, wanted);
    mark_needed_paths(search);
    add_to_catalog(search);
    return search;
}

void path_search_destroy(PathSearch *search)
{
    if (!search)
        return;
    path_bounds_destroy(search->bounds);
    g_ptr_array_unref(search->cycles);
    g_free(search->cycle_from);
    g_array_unref(search->paths);
    g_sequence_free(search->queue);
    g_free(search);
}

bool path_search_stopped_early(const PathSearch *search)
{
    return search->stopped_early;
}

/* ---- The paths' figures ---- */

/* For each of the search's cycles, its cycle_tree_totals. */
static GPtrArray *totals_of_cycles(const PathSearch *search, const Flow *flow)
{
    GPtrArray *totals = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < search->cycles->len; i++) {
        const EnteredCycle *cycle = search->cycles->pdata[i];
        g_ptr_array_add(totals, cycle_tree_totals(cycle->tree, flow));
    }
    return totals;
}

/* Whether all calls into the routine, or its cycle, come by the arc that the path took. */
static bool has_sole_entry(const PathSearch *search, const Flow *flow, const Path *path)
{
    while (path->step == PATH_STAYS_IN_CYCLE)
        path = path_at(search, path->parent);
    return path->step == PATH_IS_ROOT ||
           flow->calls[path->edge] == flow->calls_into[callee_component(search->calls, path->edge)];
}

/* Nothing records which of several entries led to a recursive call, so those count only under a sole one. */
static double calls_of(const PathSearch *search, const Flow *flow, const Path *path, double outer_weight)
{
    const double recursive = flow->inner_calls[path->vertex];
    const bool takes_recursive = recursive > 0 && has_sole_entry(search, flow, path);
    if (path->step == PATH_STAYS_IN_CYCLE)
        return takes_recursive ? outer_weight * recursive : NAN;
    if (path->step == PATH_IS_ROOT || flow->uncounted[path->edge])
        return NAN;
    return outer_weight * (flow->calls[path->edge] + (takes_recursive ? recursive : 0));
}

void path_search_rows(const PathSearch *search, const Flow *flow, Rows *rows)
{
    g_autoptr(GPtrArray) cycle_totals = totals_of_cycles(search, flow);
    g_autofree double *weights = g_new0(double, search->paths->len + 1); /* under this flow */
    rows->count = 0;
    for (guint i = 0; i < search->paths->len; i++) {
        const Path *path = path_at(search, i);
        if (!path->needed)
            continue;
        const double outer_weight = path->step == PATH_IS_ROOT ? 1 : weights[path->parent];
        const double weight = outer_weight * (path->step == PATH_FOLLOWS_EDGE ? flow->share[path->edge] : 1);
        const double calls = calls_of(search, flow, path, outer_weight);
        weights[i] = weight;
        if (!path->chosen || !flow->ran[path->vertex] || (weight == 0 && !(calls > 0)))
            continue;

        double total = flow->total[path->vertex];
        if (path->cycle) {
            const double *member_totals = cycle_totals->pdata[path->cycle->index];
            total = member_totals[path->member];
        }
        Figure *figures = rows_add(rows, path->item, 0);
        figures[SLOT_SELF] = figure_round(weight * flow->self[path->vertex]);
        figures[SLOT_TOTAL] = figure_round(weight * total);
        if (!isnan(calls))
            figures[SLOT_CALLS] = figure_round(calls);
    }
}
