/* A path carries a weight: the product of its arcs' shares, which is the fraction of its last routine's time
 * that flows along it. The weights of all paths into a component add up to 1, so time is conserved. A path
 * that enters a cycle goes on along a spanning tree of the heaviest arcs from the member entered, and every
 * member keeps the weight.
 *
 * The search is A*. A vertex's `promise` is the best score that a path of weight 1 can reach from it; paths
 * wait in a queue by weight x promise, first to be expanded, and again by their own score to be chosen. A
 * routine's callees are sorted by promise once, and only the next of them waits in the queue. */
#include "lib/select/path_search.h"

#include <math.h>

#define NONE UINT32_MAX
#define HOPELESS (-1.0)
#define ROUNDING 1e-9

/* A cycle as a tree. Members come after their parents. */
typedef struct {
    uint32_t vertex, parent, first_child, next_sibling;
} Member;

typedef struct {
    uint32_t parent; /* a step, or NONE */
    uint32_t vertex;
    uint32_t edge; /* by which it leaves the parent's cycle; NONE at a root and within a cycle */
    uint32_t tree; /* NONE outside cycles */
    uint32_t member;
    double weight;
    bool focused; /* it has passed through a match of --focus, or there is none */
    bool chosen;
    Id item;
} Step;

typedef enum { CHOOSE, EXPAND, NEXT_CALLEE } Action;

typedef struct {
    double priority;
    uint64_t sequence;
    Action action;
    uint32_t step;
    uint32_t callee; /* for NEXT_CALLEE: its place among the step's sorted callees */
} Task;

struct PathSearch {
    View *view;
    const CallGraph *calls;
    const Graph *graph;
    const Flow *flow;
    Slot slot;
    bool *kept, *in_focus; /* by vertex */
    double *promise[2];    /* by component, for a path that is not yet or is already focused */
    GArray **callees[2];   /* by vertex: its edges by falling promise, made on first use */
    GPtrArray *trees;      /* GArray of Member */
    GPtrArray *subtotals;  /* for each tree, doubles: its members' totals under `flow` */
    uint32_t *tree_of;     /* by the vertex entered: a tree + 1 */
    GArray *steps;
    GSequence *queue;
    uint64_t sequence;
    bool stopped_early;
};

static Step *step_at(const PathSearch *search, uint32_t index)
{
    return &g_array_index(search->steps, Step, index);
}

static const Member *members_of(const PathSearch *search, uint32_t tree)
{
    return &g_array_index((GArray *)search->trees->pdata[tree], Member, 0);
}

static int compare_vertices(const PathSearch *search, uint32_t a, uint32_t b)
{
    return routine_compare(catalog_routine(search->view->catalog, a),
                           catalog_routine(search->view->catalog, b));
}

static int compare_edge_names(const PathSearch *search, uint32_t a, uint32_t b)
{
    const Edge *edges = search->calls->edges;
    const int order = compare_vertices(search, edges[a].to, edges[b].to);
    return order ? order : compare_vertices(search, edges[a].from, edges[b].from);
}

/* ---- Cycles ---- */

static int compare_inner_edges(gconstpointer left, gconstpointer right, gpointer context)
{
    const PathSearch *search = context;
    const uint32_t a = GPOINTER_TO_UINT(left), b = GPOINTER_TO_UINT(right);
    const int order = COMPARE(search->flow->calls[b], search->flow->calls[a]);
    return order ? order : compare_edge_names(search, a, b);
}

static GArray *span_cycle(PathSearch *search, uint32_t entry)
{
    GArray *members = g_array_new(FALSE, FALSE, sizeof(Member));
    g_autoptr(GHashTable) places = g_hash_table_new(NULL, NULL); /* vertex to member */
    g_autoptr(GSequence) frontier = g_sequence_new(NULL);
    for (Member next = {entry, NONE, NONE, NONE}; next.vertex != NONE;) {
        if (next.parent != NONE) {
            next.next_sibling = g_array_index(members, Member, next.parent).first_child;
            g_array_index(members, Member, next.parent).first_child = members->len;
        }
        g_hash_table_insert(places, GUINT_TO_POINTER(next.vertex), GUINT_TO_POINTER(members->len));
        g_array_append_val(members, next);
        EDGES_FROM (edge, search->graph, next.vertex)
            if (!call_graph_leaves_cycle(search->calls, edge) &&
                !g_hash_table_contains(places, GUINT_TO_POINTER(search->calls->edges[edge].to)))
                g_sequence_insert_sorted(frontier, GUINT_TO_POINTER(edge), compare_inner_edges, search);
        for (next.vertex = NONE; next.vertex == NONE && !g_sequence_is_empty(frontier);) {
            const Edge edge =
                search->calls->edges[GPOINTER_TO_UINT(g_sequence_get(g_sequence_get_begin_iter(frontier)))];
            g_sequence_remove(g_sequence_get_begin_iter(frontier));
            if (!g_hash_table_contains(places, GUINT_TO_POINTER(edge.to))) {
                next = (Member){edge.to,
                                GPOINTER_TO_UINT(g_hash_table_lookup(places, GUINT_TO_POINTER(edge.from))),
                                NONE, NONE};
            }
        }
    }
    return members;
}

static double *add_up_tree(const GArray *members, const Flow *flow)
{
    double *totals = g_new0(double, members->len);
    for (guint i = members->len; i-- > 0;) {
        const Member *member = &g_array_index(members, Member, i);
        totals[i] += flow->total[member->vertex];
        if (member->parent != NONE)
            totals[member->parent] += totals[i];
    }
    return totals;
}

static uint32_t tree_from(PathSearch *search, uint32_t entry)
{
    if (search->graph->component_size[search->graph->component[entry]] == 1)
        return NONE;
    if (!search->tree_of[entry]) {
        GArray *members = span_cycle(search, entry);
        g_ptr_array_add(search->trees, members);
        g_ptr_array_add(search->subtotals, add_up_tree(members, search->flow));
        search->tree_of[entry] = search->trees->len;
    }
    return search->tree_of[entry] - 1;
}

static double unit_total(const Step *step, const Flow *flow, const GPtrArray *subtotals)
{
    return step->tree == NONE ? flow->total[step->vertex]
                              : ((const double *)subtotals->pdata[step->tree])[step->member];
}

/* ---- Promises ---- */

static double edge_promise(const PathSearch *search, uint32_t edge, bool focused)
{
    const double promise = search->promise[focused][search->graph->component[search->calls->edges[edge].to]];
    const bool taken = search->flow->share[edge] > 0 ||
                       (search->flow->calls[edge] > 0 && call_graph_leaves_cycle(search->calls, edge));
    return taken && promise != HOPELESS ? search->flow->share[edge] * promise : HOPELESS;
}

static void work_out_promises(PathSearch *search)
{
    const Graph *graph = search->graph;
    for (uint32_t first = 0, size; first < graph->vertices; first += size) {
        const uint32_t component = graph->component[graph->by_component[first]];
        size = graph->component_size[component];
        double best[2] = {HOPELESS, HOPELESS};
        bool has_match = false;
        for (uint32_t i = first; i < first + size; i++) {
            const uint32_t vertex = graph->by_component[i];
            has_match |= search->in_focus[vertex];
            if (search->kept[vertex]) {
                best[true] =
                    fmax(best[true], search->slot == SLOT_SELF ? search->flow->self[vertex]
                                                               : search->flow->component_total[component]);
            }
            EDGES_FROM (edge, graph, vertex) {
                best[true] = fmax(best[true], edge_promise(search, edge, true));
                best[false] = fmax(best[false], edge_promise(search, edge, false));
            }
        }
        search->promise[true][component] = best[true];
        search->promise[false][component] = has_match ? best[true] : best[false];
    }
}

typedef struct {
    const PathSearch *search;
    bool focused;
} CalleeOrder;

static int compare_callees(gconstpointer left, gconstpointer right, gpointer context)
{
    const CalleeOrder *by = context;
    const uint32_t a = *(const uint32_t *)left, b = *(const uint32_t *)right;
    int order = COMPARE(edge_promise(by->search, b, by->focused), edge_promise(by->search, a, by->focused));
    order = order ? order : COMPARE(by->search->flow->calls[b], by->search->flow->calls[a]);
    return order ? order : compare_edge_names(by->search, a, b);
}

static const GArray *callees_of(PathSearch *search, const Step *step)
{
    GArray **callees = &search->callees[step->focused][step->vertex];
    if (!*callees) {
        *callees = g_array_new(FALSE, FALSE, sizeof(uint32_t));
        EDGES_FROM (edge, search->graph, step->vertex)
            if (edge_promise(search, edge, step->focused) != HOPELESS)
                g_array_append_val(*callees, edge);
        g_array_sort_with_data(*callees, compare_callees, &(CalleeOrder){search, step->focused});
    }
    return *callees;
}

/* ---- The search ---- */

/* Among equals the newest goes first: going deep keeps a lattice of tied paths from being listed breadthwise.
 */
static int compare_tasks(gconstpointer left, gconstpointer right, gpointer unused)
{
    (void)unused;
    const Task *a = left, *b = right;
    return a->priority != b->priority ? COMPARE(b->priority, a->priority) : COMPARE(b->sequence, a->sequence);
}

static void enqueue(PathSearch *search, Task task, double ceiling)
{
    task.sequence = search->sequence++;
    if (task.priority >= ceiling * (1 - ROUNDING))
        task.priority = ceiling;
    g_sequence_insert_sorted(search->queue, g_memdup2(&task, sizeof task), compare_tasks, NULL);
}

static void add_step(PathSearch *search, Step step, double ceiling)
{
    step.focused |= search->in_focus[step.vertex];
    double promise = search->promise[step.focused][search->graph->component[step.vertex]];
    if (promise == HOPELESS)
        return;
    if (step.tree != NONE)
        promise = fmin(promise, unit_total(&step, search->flow, search->subtotals));
    g_array_append_val(search->steps, step);
    enqueue(search,
            (Task){.priority = step.weight * promise, .action = EXPAND, .step = search->steps->len - 1},
            ceiling);
}

static void offer_callee(PathSearch *search, uint32_t index, uint32_t place, double ceiling)
{
    const Step *step = step_at(search, index);
    const GArray *callees = callees_of(search, step);
    if (place >= callees->len)
        return;
    const double promise = edge_promise(search, g_array_index(callees, uint32_t, place), step->focused);
    enqueue(search,
            (Task){.priority = step->weight * promise, .action = NEXT_CALLEE, .step = index, .callee = place},
            ceiling);
}

static void take_callee(PathSearch *search, const Task *task)
{
    offer_callee(search, task->step, task->callee + 1, task->priority);
    const Step caller = *step_at(search, task->step);
    const uint32_t edge = g_array_index(callees_of(search, &caller), uint32_t, task->callee);
    const uint32_t callee = search->calls->edges[edge].to;
    add_step(search,
             (Step){task->step, callee, edge, tree_from(search, callee), 0,
                    caller.weight * search->flow->share[edge], .focused = caller.focused},
             task->priority);
}

static void expand(PathSearch *search, const Task *task)
{
    const Step step = *step_at(search, task->step);
    offer_callee(search, task->step, 0, task->priority);
    if (step.tree != NONE) {
        const Member *members = members_of(search, step.tree);
        for (uint32_t child = members[step.member].first_child; child != NONE;
             child = members[child].next_sibling) {
            add_step(search,
                     (Step){task->step, members[child].vertex, NONE, step.tree, child, step.weight,
                            .focused = step.focused},
                     task->priority);
        }
    }
    const double score = search->slot == SLOT_SELF ? search->flow->self[step.vertex]
                                                   : unit_total(&step, search->flow, search->subtotals);
    if (step.focused && search->kept[step.vertex]) {
        enqueue(search, (Task){.priority = step.weight * score, .action = CHOOSE, .step = task->step},
                task->priority);
    }
}

static int compare_roots(gconstpointer left, gconstpointer right, gpointer search)
{
    return compare_vertices(search, *(const uint32_t *)right, *(const uint32_t *)left);
}

/* A cycle that nothing calls was entered from uncounted code; its least-called member is the likeliest door.
 */
static void add_roots(PathSearch *search)
{
    const Graph *graph = search->graph;
    const Flow *flow = search->flow;
    g_autoptr(GArray) roots = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    for (uint32_t first = 0, size; first < graph->vertices; first += size) {
        uint32_t root = graph->by_component[first];
        size = graph->component_size[graph->component[root]];
        for (uint32_t i = first + 1; i < first + size; i++) {
            const uint32_t other = graph->by_component[i];
            const int order = COMPARE(flow->inner_calls[other], flow->inner_calls[root]);
            root = (order ? order : compare_vertices(search, other, root)) < 0 ? other : root;
        }
        if (flow->ran[root] && !flow->entered[graph->component[root]])
            g_array_append_val(roots, root);
    }
    g_array_sort_with_data(roots, compare_roots, search);
    for (guint i = 0; i < roots->len; i++) {
        const uint32_t root = g_array_index(roots, uint32_t, i);
        add_step(search,
                 (Step){NONE, root, NONE, tree_from(search, root), 0, 1,
                        .focused = !search->view->selection->focus},
                 INFINITY);
    }
}

static void run_search(PathSearch *search, size_t wanted)
{
    add_roots(search);
    for (size_t chosen = 0; !g_sequence_is_empty(search->queue);) {
        const Task task = *(const Task *)g_sequence_get(g_sequence_get_begin_iter(search->queue));
        g_sequence_remove(g_sequence_get_begin_iter(search->queue));
        if (task.action == EXPAND) {
            expand(search, &task);
        } else if (task.action == NEXT_CALLEE) {
            take_callee(search, &task);
        } else if (chosen++ < wanted) {
            step_at(search, task.step)->chosen = true;
        } else {
            search->stopped_early = true;
            return;
        }
    }
}

/* Steps come after their parents. Those that neither were chosen nor lead to one keep no item. */
static void add_items(PathSearch *search)
{
    for (guint i = search->steps->len; i-- > 0;) {
        Step *step = step_at(search, i);
        step->item |= step->chosen;
        if (step->item && step->parent != NONE)
            step_at(search, step->parent)->item = 1;
    }
    Catalog *catalog = search->view->catalog;
    for (guint i = 0; i < search->steps->len; i++) {
        Step *step = step_at(search, i);
        if (!step->item)
            continue;
        const Id parent = step->parent == NONE ? NO_ID : step_at(search, step->parent)->item;
        step->item =
            catalog_add_item(catalog, KIND_PATH, (ItemKey){.parent = parent, .routine = step->vertex});
        if (search->flow->inner_calls[step->vertex] > 0)
            catalog_item(catalog, KIND_PATH, step->item)->flags |= ITEM_RECURSIVE;
    }
}

PathSearch *path_search_create(View *view, const CallGraph *calls, const Flow *flow, Slot slot, size_t wanted)
{
    const uint32_t vertices = calls->vertices;
    PathSearch *search = g_new(PathSearch, 1);
    *search = (PathSearch){.view = view,
                           .calls = calls,
                           .graph = calls->graph,
                           .flow = flow,
                           .slot = slot,
                           .kept = g_new0(bool, vertices),
                           .in_focus = g_new0(bool, vertices),
                           .promise = {g_new0(double, vertices), g_new0(double, vertices)},
                           .callees = {g_new0(GArray *, vertices), g_new0(GArray *, vertices)},
                           .trees = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref),
                           .subtotals = g_ptr_array_new_with_free_func(g_free),
                           .tree_of = g_new0(uint32_t, vertices),
                           .steps = g_array_new(FALSE, FALSE, sizeof(Step)),
                           .queue = g_sequence_new(g_free)};
    for (Id vertex = 1; vertex < vertices; vertex++) {
        const Routine *routine = catalog_routine(view->catalog, vertex);
        search->kept[vertex] = flow->ran[vertex] && selection_keeps(view->selection, routine, NULL);
        search->in_focus[vertex] = view->selection->focus && routine_matches(routine, view->selection->focus);
    }
    work_out_promises(search);
    run_search(search, wanted);
    add_items(search);
    return search;
}

void path_search_destroy(PathSearch *search)
{
    if (!search)
        return;
    for (int focused = 0; focused < 2; focused++) {
        for (uint32_t vertex = 0; vertex < search->calls->vertices; vertex++)
            g_clear_pointer(&search->callees[focused][vertex], g_array_unref);
        g_free(search->callees[focused]);
        g_free(search->promise[focused]);
    }
    g_free(search->kept);
    g_free(search->in_focus);
    g_ptr_array_unref(search->trees);
    g_ptr_array_unref(search->subtotals);
    g_free(search->tree_of);
    g_array_unref(search->steps);
    g_sequence_free(search->queue);
    g_free(search);
}

bool path_search_stopped_early(const PathSearch *search)
{
    return search->stopped_early;
}

void path_search_rows(const PathSearch *search, const Flow *flow, bool ancestors, Rows *rows)
{
    g_autoptr(GPtrArray) subtotals = g_ptr_array_new_with_free_func(g_free);
    for (guint tree = 0; tree < search->trees->len; tree++)
        g_ptr_array_add(subtotals, add_up_tree(search->trees->pdata[tree], flow));
    g_autofree double *weights = g_new0(double, search->steps->len + 1);
    rows->count = 0;
    for (guint i = 0; i < search->steps->len; i++) {
        const Step *step = step_at(search, i);
        if (!step->item)
            continue;
        const double above = step->parent == NONE ? 1 : weights[step->parent];
        weights[i] = step->edge == NONE ? above : above * flow->share[step->edge];
        const double calls = weights[i] * flow->inner_calls[step->vertex] +
                             (step->edge == NONE ? 0 : above * flow->calls[step->edge]);
        if (!(step->chosen || ancestors) || !flow->ran[step->vertex] || (weights[i] == 0 && calls == 0))
            continue;
        Figure *figures = rows_add(rows, step->item, 0);
        figures[SLOT_SELF] = figure_round(weights[i] * flow->self[step->vertex]);
        figures[SLOT_TOTAL] = figure_round(weights[i] * unit_total(step, flow, subtotals));
        if (step->parent != NONE)
            figures[SLOT_CALLS] = figure_round(calls);
    }
}
