/* From the costs of functions to the rows of routines, arcs and lines.
 *
 * A function's inclusive cost is its own and that of its calls. A routine's total must count what is nested
 * in the routine only once, so it leaves out the functions with a recursion number, and what the routine's
 * functions spent in one another. That leaves one doubt: a call from within its cycle to a function without a
 * number. It is not nested if the file numbers recursion and the routine has no second function to be entered
 * by. Otherwise the file cannot tell, and the total is unknown.
 *
 * As with stacks, an arc carries the cost of its outermost calls, so the arcs into a routine add up to its
 * total. The static functions that give a bool give false when a sum overflows. */
#include "formats/read/callgrind/costs.h"
#include "lib/binary/names.h"
#include "lib/util/graph.h"
#include "lib/util/limits.h"

/* ---- What holds for all events ---- */

typedef struct {
    const CallgrindCosts *costs;
    Id *routine_items; /* by function */
    Id *arc_items;     /* by call; NO_ID where it only leads on within one call of a routine */
    bool *is_doubtful; /* by routine: whether its total is unknown */
    Graph *graph;      /* its vertices are routines, and its edges the calls */
    bool counts_calls;
} Shape;

static void shape_clear(Shape *shape)
{
    g_free(shape->routine_items);
    g_free(shape->arc_items);
    g_free(shape->is_doubtful);
    graph_destroy(shape->graph);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Shape, shape_clear)

static const CallgrindFunction *function_at(const CallgrindCosts *costs, guint index)
{
    return costs->functions->pdata[index];
}

static const CallgrindCall *call_at(const CallgrindCosts *costs, guint index)
{
    return costs->calls->pdata[index];
}

static const CallgrindLine *line_at(const CallgrindCosts *costs, guint index)
{
    return costs->lines->pdata[index];
}

static bool stays_in_routine(const CallgrindCall *call)
{
    return call->caller->routine == call->callee->routine;
}

static bool stays_in_cycle(const Shape *shape, const CallgrindCall *call)
{
    const uint32_t *component = shape->graph->component;
    return component[call->caller->routine] == component[call->callee->routine];
}

static CloneKind clone_kind(const CallgrindFunction *function)
{
    g_autofree char *symbol = callgrind_plain_symbol(function->symbol);
    return symbol_parts(symbol).clone;
}

/* Callgrind takes the jump from a routine's head to its split-off body or its cold blocks for a call. */
static bool is_call_of_routine(const Catalog *catalog, const CallgrindCall *call)
{
    if (!stays_in_routine(call))
        return true;
    if (catalog_routine(catalog, call->callee->routine)->flags & ROUTINE_PLACEHOLDER)
        return false;
    return call->caller->symbol == call->callee->symbol || clone_kind(call->callee) < CLONE_PART;
}

static void find_items(Shape *shape, Catalog *catalog)
{
    const CallgrindCosts *costs = shape->costs;
    shape->routine_items = g_new(Id, costs->functions->len);
    for (guint i = 0; i < costs->functions->len; i++) {
        const ItemKey key = {.routine = function_at(costs, i)->routine};
        shape->routine_items[i] = catalog_add_item(catalog, KIND_ROUTINE, key);
    }
    shape->arc_items = g_new0(Id, costs->calls->len);
    for (guint i = 0; i < costs->calls->len; i++) {
        const CallgrindCall *call = call_at(costs, i);
        if (call->calls > 0 && !costs->calls_made_up)
            shape->counts_calls = true;
        if (!is_call_of_routine(catalog, call))
            continue;
        const ItemKey key = {.parent = call->caller->routine, .routine = call->callee->routine};
        shape->arc_items[i] = catalog_add_item(catalog, KIND_ARC, key);
        if (stays_in_routine(call))
            catalog_routine(catalog, key.routine)->flags |= ROUTINE_RECURSIVE;
    }
}

static Graph *graph_of_routines(const CallgrindCosts *costs, uint32_t vertices)
{
    g_autofree Edge *edges = g_new(Edge, costs->calls->len + 1);
    for (guint i = 0; i < costs->calls->len; i++) {
        const CallgrindCall *call = call_at(costs, i);
        edges[i] = (Edge){.from = call->caller->routine, .to = call->callee->routine};
    }
    return graph_create(vertices, edges, costs->calls->len);
}

/* By routine: whether it is entered by functions that Callgrind numbers apart, as it does clones. */
static bool *find_second_entries(const CallgrindCosts *costs, uint32_t routines)
{
    g_autofree bool *called_within = g_new0(bool, costs->functions->len);
    g_autofree bool *called_from_outside = g_new0(bool, costs->functions->len);
    for (guint i = 0; i < costs->calls->len; i++) {
        const CallgrindCall *call = call_at(costs, i);
        bool *called = stays_in_routine(call) ? called_within : called_from_outside;
        called[call->callee->index] = true;
    }
    g_autofree const CallgrindFunction **entries = g_new0(const CallgrindFunction *, routines);
    bool *has_second = g_new0(bool, routines);
    for (guint i = 0; i < costs->functions->len; i++) {
        const CallgrindFunction *function = function_at(costs, i);
        if (called_within[i] && !called_from_outside[i])
            continue;
        const CallgrindFunction *other = entries[function->routine];
        if (other && (other->symbol != function->symbol || other->file != function->file))
            has_second[function->routine] = true;
        entries[function->routine] = function;
    }
    return has_second;
}

static bool numbers_recursion(const CallgrindCosts *costs)
{
    for (guint i = 0; i < costs->functions->len; i++) {
        if (function_at(costs, i)->reentered)
            return true;
    }
    return false;
}

static void find_doubtful_totals(Shape *shape, uint32_t routines)
{
    const CallgrindCosts *costs = shape->costs;
    const bool numbered = numbers_recursion(costs);
    g_autofree bool *has_second_entry = find_second_entries(costs, routines);
    shape->is_doubtful = g_new0(bool, routines);
    for (guint i = 0; i < costs->calls->len; i++) {
        const CallgrindCall *call = call_at(costs, i);
        if (call->callee->reentered || stays_in_routine(call) || !stays_in_cycle(shape, call))
            continue;
        if (!numbered || has_second_entry[call->callee->routine])
            shape->is_doubtful[call->callee->routine] = true;
    }
}

/* ---- Lines. They are many, so all events are taken in one pass ---- */

static bool has_lines(const CallgrindCosts *costs)
{
    for (guint i = 0; i < costs->lines->len; i++) {
        if (line_at(costs, i)->line)
            return true;
    }
    return false;
}

static void add_line_rows(const CallgrindCosts *costs, Peer *peer)
{
    Rows *rows[LIMIT_COUNTERS];
    for (guint event = 0; event < costs->events->len; event++)
        rows[event] = &peer_in_counter(peer, event)->rows[KIND_LINE];
    const char *last_file = NULL;
    Id file = NO_ID;
    for (guint i = 0; i < costs->lines->len; i++) {
        const CallgrindLine *line = line_at(costs, i);
        if (line->file != last_file)
            file = catalog_add_text(peer->catalog, line->file);
        last_file = line->file;
        const ItemKey key = {.routine = line->function->routine, .file = file, .line = line->line};
        const Id item = catalog_add_item(peer->catalog, KIND_LINE, key);
        for (guint event = 0; event < costs->events->len; event++) {
            if (line->self[event] > 0)
                rows_add(rows[event], item, line->function->thread)[SLOT_SELF] = line->self[event];
        }
    }
}

/* `self` is by function, and then by event. */
static bool add_up_lines(const CallgrindCosts *costs, Figure *self)
{
    const guint events = costs->events->len;
    for (guint i = 0; i < costs->lines->len; i++) {
        const CallgrindLine *line = line_at(costs, i);
        Figure *sums = &self[(size_t)line->function->index * events];
        for (guint event = 0; event < events; event++) {
            if (!figure_add(&sums[event], line->self[event]))
                return false;
        }
    }
    return true;
}

/* ---- The routines and arcs of one event ---- */

typedef struct {
    Figure self;
    Figure inclusive;
    Figure nested; /* the cost of the calls to it from its own routine */
} FunctionCost;

static bool add_up_functions(const CallgrindCosts *costs, const Figure *self, guint event, FunctionCost *sums)
{
    for (guint i = 0; i < costs->functions->len; i++) {
        sums[i].self = self[(size_t)i * costs->events->len + event];
        sums[i].inclusive = sums[i].self;
    }
    for (guint i = 0; i < costs->calls->len; i++) {
        const CallgrindCall *call = call_at(costs, i);
        if (!figure_add(&sums[call->caller->index].inclusive, call->inclusive[event]))
            return false;
        if (stays_in_routine(call) && !figure_add(&sums[call->callee->index].nested, call->inclusive[event]))
            return false;
    }
    return true;
}

/* The first rows, so that a function's index is its row's. */
static void add_routine_rows(const Shape *shape, const FunctionCost *sums, Rows *rows)
{
    const CallgrindCosts *costs = shape->costs;
    rows_reserve(rows, costs->functions->len);
    for (guint i = 0; i < costs->functions->len; i++) {
        const CallgrindFunction *function = function_at(costs, i);
        Figure *row = rows_add(rows, shape->routine_items[i], function->thread);
        row[SLOT_SELF] = sums[i].self;
        if (costs->calls->len > 0 && !function->reentered && !shape->is_doubtful[function->routine])
            row[SLOT_TOTAL] = MAX(0, sums[i].inclusive - sums[i].nested);
    }
}

static bool is_outermost(const Shape *shape, const CallgrindCall *call)
{
    if (call->callee->reentered || stays_in_routine(call))
        return false;
    return !shape->is_doubtful[call->callee->routine] || !stays_in_cycle(shape, call);
}

/* The file gives a call's whole cost. It is divided as that of all the callee's calls is. */
static Figure own_part_of(Figure cost, const FunctionCost *callee)
{
    if (cost >= callee->inclusive)
        return MIN(cost, callee->self);
    return (Figure)((WideFigure)cost * (WideFigure)callee->self / (WideFigure)callee->inclusive);
}

static bool add_arc_rows(const Shape *shape, const FunctionCost *sums, guint event, Peer *peer)
{
    const CallgrindCosts *costs = shape->costs;
    rows_reserve(&peer->rows[KIND_ARC], costs->calls->len);
    for (guint i = 0; i < costs->calls->len; i++) {
        if (!shape->arc_items[i])
            continue;
        const CallgrindCall *call = call_at(costs, i);
        Figure *arc = rows_add(&peer->rows[KIND_ARC], shape->arc_items[i], call->caller->thread);
        if (is_outermost(shape, call)) {
            arc[SLOT_SELF] = own_part_of(call->inclusive[event], &sums[call->callee->index]);
            arc[SLOT_CHILDREN] = call->inclusive[event] - arc[SLOT_SELF];
        }
        if (!shape->counts_calls)
            continue;
        arc[SLOT_CALLS] = call->calls;
        Figure *callee = peer->rows[KIND_ROUTINE].rows[call->callee->index].figures;
        if (!figure_add(&callee[SLOT_CALLS], call->calls))
            return false;
        if (!figure_add(&callee[SLOT_SELF_CALLS], stays_in_routine(call) ? call->calls : 0))
            return false;
    }
    return true;
}

static bool multiply_costs(Peer *peer, Figure factor)
{
    for (Kind kind = 0; kind < KIND_COUNT; kind++) {
        for (size_t i = 0; i < peer->rows[kind].count; i++) {
            Figure *figures = peer->rows[kind].rows[i].figures;
            for (Slot slot = 0; slot < MAX_SLOTS; slot++) {
                if (!kind_info(kind)->is_time[slot] || !figure_known(figures[slot]))
                    continue;
                if (__builtin_mul_overflow(figures[slot], factor, &figures[slot]))
                    return false;
            }
        }
    }
    return true;
}

static bool add_rows_of_event(const Shape *shape, const Figure *self, guint event, Peer *peer)
{
    const CallgrindCosts *costs = shape->costs;
    g_autofree FunctionCost *sums = g_new0(FunctionCost, costs->functions->len + 1);
    if (!add_up_functions(costs, self, event, sums))
        return false;
    add_routine_rows(shape, sums, &peer->rows[KIND_ROUTINE]);
    if (!add_arc_rows(shape, sums, event, peer))
        return false;
    const Figure nanoseconds = callgrind_event_nanoseconds(costs->events->pdata[event]);
    return nanoseconds <= 1 || multiply_costs(peer, nanoseconds);
}

bool callgrind_add_rows(const CallgrindCosts *costs, Peer *peer)
{
    const uint32_t routines = catalog_last_routine(peer->catalog) + 1;
    g_auto(Shape) shape = {.costs = costs, .graph = graph_of_routines(costs, routines)};
    find_items(&shape, peer->catalog);
    find_doubtful_totals(&shape, routines);
    if (has_lines(costs))
        add_line_rows(costs, peer);

    g_autofree Figure *self = g_new0(Figure, (size_t)costs->functions->len * costs->events->len);
    if (!add_up_lines(costs, self))
        return false;
    for (guint event = 0; event < costs->events->len; event++) {
        if (!add_rows_of_event(&shape, self, event, peer_in_counter(peer, event)))
            return false;
    }
    return true;
}
