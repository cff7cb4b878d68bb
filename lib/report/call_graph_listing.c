#include "lib/report/call_graph_listing.h"

#include "lib/select/paths.h"
#include "lib/select/ranked_table.h"

enum { NEIGHBOURS_IN_A_CUT_TABLE = 12 };

/* ---- A routine's neighbours: its callers, or its callees ---- */

typedef enum { CALLERS, CALLEES } Direction;

/* An arc as one of its ends sees it. */
typedef struct {
    Figure time; /* self and children */
    Figure self;
    Figure calls;
    Id routine; /* the other end */
    int32_t thread;
    const FurtherFigures *further;
} Neighbour;

/* Routine r's neighbours are all[first[r] .. first[r + 1]). */
typedef struct {
    Neighbour *all;
    uint32_t *first;
} Neighbours;

static void neighbours_clear(Neighbours *neighbours)
{
    g_clear_pointer(&neighbours->all, g_free);
    g_clear_pointer(&neighbours->first, g_free);
}

/* The end of the arc that has the other among its neighbours. */
static Id own_end(const ItemKey *arc, Direction direction)
{
    return direction == CALLERS ? arc->routine : arc->parent;
}

static Id other_end(const ItemKey *arc, Direction direction)
{
    return direction == CALLERS ? arc->parent : arc->routine;
}

/* A counting sort of the arcs from `start` up to `end`. */
static Neighbours neighbours_make(const Ranking *arcs, guint start, guint end, Direction direction)
{
    const Id last = catalog_last_routine(arcs->catalog);
    uint32_t *first = g_new0(uint32_t, (size_t)last + 2);
    for (guint i = start; i < end; i++) {
        const ItemKey *key = &entry_item(arcs, ranking_entry(arcs, i))->key;
        first[own_end(key, direction) + 1]++;
    }
    for (Id routine = 0; routine <= last; routine++)
        first[routine + 1] += first[routine];

    Neighbour *all = g_new(Neighbour, end - start + 1);
    g_autofree uint32_t *next_free = g_memdup2(first, ((size_t)last + 1) * sizeof *first);
    for (guint i = start; i < end; i++) {
        const RankingEntry *arc = ranking_entry(arcs, i);
        const ItemKey *key = &entry_item(arcs, arc)->key;
        Neighbour neighbour = {.time = arc->figures[SLOT_SELF],
                               .self = arc->figures[SLOT_SELF],
                               .calls = arc->figures[SLOT_CALLS],
                               .routine = other_end(key, direction),
                               .thread = arc->thread,
                               .further = arc->further};
        figure_add(&neighbour.time, arc->figures[SLOT_CHILDREN]);
        const Id own = own_end(key, direction);
        all[next_free[own]] = neighbour;
        next_free[own]++;
    }
    return (Neighbours){.all = all, .first = first};
}

static int compare_neighbours(const void *left, const void *right, void *catalog)
{
    const Neighbour *a = left, *b = right;
    int order = COMPARE(b->time, a->time);
    if (order == 0)
        order = COMPARE(b->calls, a->calls);
    if (order == 0)
        order = routine_compare(catalog_routine(catalog, a->routine), catalog_routine(catalog, b->routine));
    return order;
}

/* ---- Columns ---- */

typedef enum { ROW_OF_ROUTINE, ROW_OF_NEIGHBOUR, ROW_OF_COUNT_LEFT_OUT } GraphRowType;

typedef struct {
    RankedRow ranked; /* the routine's, in its neighbours' rows too */
    GraphRowType type;
    const Neighbour *neighbour; /* of ROW_OF_NEIGHBOUR */
    const char *label;
} GraphRow;

static Cell print_routine_percent(const CellSource *source)
{
    const GraphRow *row = source->row;
    return row->type == ROW_OF_ROUTINE ? print_percent(source) : BLANK_CELL;
}

/* The column's argument is a routine's slot: total, self or calls. */
static Cell print_routine_or_arc(const CellSource *source)
{
    const GraphRow *row = source->row;
    if (row->type == ROW_OF_ROUTINE)
        return print_figure(source);
    if (row->type == ROW_OF_COUNT_LEFT_OUT)
        return BLANK_CELL;
    const Neighbour *arc = row->neighbour;
    const uint32_t divisor = row->ranked.entry->divisor;
    if (source->argument == SLOT_CALLS)
        return figure_cell(arc->calls, divisor);
    if (!figure_known(arc->time))
        return BLANK_CELL;
    return figure_cell(source->argument == SLOT_TOTAL ? arc->time : arc->self, divisor);
}

static Cell print_further_routine_or_arc(const CellSource *source)
{
    const GraphRow *row = source->row;
    if (row->type == ROW_OF_ROUTINE)
        return print_further(source);
    if (row->type == ROW_OF_COUNT_LEFT_OUT)
        return BLANK_CELL;

    const FurtherArgument argument = further_argument(source);
    const FurtherFigures *arc = &row->neighbour->further[argument.index];
    FurtherSum sum = arc->slots[SLOT_SELF];
    if (argument.slot == SLOT_TOTAL) {
        for (FurtherPart part = 0; part < PART_COUNT; part++)
            figure_add(&sum.parts[part], arc->slots[SLOT_CHILDREN].parts[part]);
    }
    const Ranking *routines = row->ranked.ranking;
    return further_cell(further_at(routines->view, argument.index), sum, routines->per_peer);
}

static Cell print_label(const CellSource *source)
{
    const GraphRow *row = source->row;
    return text_cell(row->label);
}

static Table *create_table(const Ranking *routines)
{
    static const Column figures[] = {
        {"percent", "%", COLUMN_SHARE, SHOW_ALWAYS, print_routine_percent},
        {"total", "total", COLUMN_TIME, SHOW_ALWAYS, print_routine_or_arc, .argument = SLOT_TOTAL},
        {"self", "self", COLUMN_TIME, SHOW_ALWAYS, print_routine_or_arc, .argument = SLOT_SELF},
        {"calls", "calls", COLUMN_COUNT, SHOW_ALWAYS, print_routine_or_arc, .argument = SLOT_CALLS},
    };
    static const Column name = {"name", "routine", COLUMN_ROUTINE, SHOW_ALWAYS, print_label};
    Table *table = ranked_table_create(
        routines, "call_graph", "Call graph: each routine, with its callers above and its callees below");
    table_add_columns(table, figures, G_N_ELEMENTS(figures));
    ranked_table_add_further_with(table, routines, print_further_routine_or_arc);
    ranked_table_add_spread(table, routines);
    table_add_columns(table, &name, 1);
    return table;
}

/* ---- Rows ---- */

typedef struct {
    const Ranking *routines;
    const Ranking *arcs; /* like the routines, by rising peer */
    Table *table;
    const char **labels; /* by routine: its name, with its cycle */
    Neighbours callers;  /* these two are of the peer being listed, or of the peers together */
    Neighbours callees;
    guint next_arc; /* the first after that peer's */
    bool gap_due;   /* the next row starts a routine's block */
} GraphTable;

static const char **label_routines(const Catalog *catalog, const uint32_t *cycle_of_routine, Table *table)
{
    const Id last = catalog_last_routine(catalog);
    const char **labels = g_new0(const char *, (size_t)last + 1);
    for (Id id = 1; id <= last; id++) {
        labels[id] = table_routine_name(table, catalog_routine(catalog, id));
        if (cycle_of_routine[id])
            labels[id] = table_keep(table, "%s <cycle %u>", labels[id], cycle_of_routine[id]);
    }
    return labels;
}

static void start_peer(GraphTable *graph, int32_t peer)
{
    const Ranking *arcs = graph->arcs;
    guint start = graph->next_arc;
    while (start < arcs->entries->len && ranking_entry(arcs, start)->peer < peer)
        start++;
    guint end = start;
    while (end < arcs->entries->len && ranking_entry(arcs, end)->peer == peer)
        end++;
    graph->next_arc = end;
    neighbours_clear(&graph->callers);
    neighbours_clear(&graph->callees);
    graph->callers = neighbours_make(arcs, start, end, CALLERS);
    graph->callees = neighbours_make(arcs, start, end, CALLEES);
}

static void add_row(GraphTable *graph, const GraphRow *row)
{
    unsigned style = ROW_PLAIN;
    if (graph->gap_due)
        style |= ROW_GAP_ABOVE;
    if (row->type != ROW_OF_ROUTINE)
        style |= ROW_MINOR | ROW_INDENTED;
    table_add_row(graph->table, row, style);
    graph->gap_due = false;
}

static void add_neighbour_rows(GraphTable *graph, const RankedRow *routine, const Neighbours *neighbours)
{
    const Id id = routine->routine->id;
    Neighbour *own = &neighbours->all[neighbours->first[id]];
    const size_t count = neighbours->first[id + 1] - neighbours->first[id];
    qsort_r(own, count, sizeof *own, compare_neighbours, (void *)graph->arcs->catalog);

    const bool cut = graph->routines->view->selection->items.rule != ITEMS_ALL;
    GraphRow row = {.ranked = *routine, .type = ROW_OF_NEIGHBOUR};
    ranked_row_fill_spread(&row.ranked, BLANK_CELL);
    unsigned shown = 0;
    unsigned left_out = 0;
    for (size_t i = 0; i < count; i++) {
        if (own[i].thread != routine->entry->thread)
            continue;
        if (cut && shown == NEIGHBOURS_IN_A_CUT_TABLE) {
            left_out++;
            continue;
        }
        row.neighbour = &own[i];
        row.label = graph->labels[own[i].routine];
        add_row(graph, &row);
        shown++;
    }
    if (left_out > 0) {
        row.type = ROW_OF_COUNT_LEFT_OUT;
        row.label = table_keep(graph->table, "(%u more)", left_out);
        add_row(graph, &row);
    }
}

static void add_routine_rows(GraphTable *graph, guint index)
{
    const RankedRow routine = ranked_row(graph->routines, index);
    graph->gap_due = index > 0;
    add_neighbour_rows(graph, &routine, &graph->callers);
    const GraphRow row = {
        .ranked = routine, .type = ROW_OF_ROUTINE, .label = graph->labels[routine.routine->id]};
    add_row(graph, &row);
    add_neighbour_rows(graph, &routine, &graph->callees);
}

bool list_callers_and_callees(View *view, const uint32_t *cycle_of_routine, GError **error)
{
    const RankingSpec arc_spec = {.kind = KIND_ARC,
                                  .slot = SLOT_SELF,
                                  .whole_catalog = true,
                                  .uncut = true,
                                  .unordered = true,
                                  .supporting = true};
    g_autoptr(Ranking) arcs = rank_in_focus(view, arc_spec, error);
    if (!arcs)
        return false;
    const RankingSpec routine_spec = {.kind = KIND_ROUTINE, .slot = SLOT_TOTAL, .whole_catalog = true};
    g_autoptr(Ranking) routines = rank_in_focus(view, routine_spec, error);
    if (!routines)
        return false;

    Table *table = create_table(routines);
    g_autofree const char **labels = label_routines(view->catalog, cycle_of_routine, table);
    GraphTable graph = {.routines = routines, .arcs = arcs, .table = table, .labels = labels};
    for (guint i = 0; i < routines->entries->len; i++) {
        const int32_t peer = ranking_entry(routines, i)->peer;
        if (i == 0 || peer != ranking_entry(routines, i - 1)->peer)
            start_peer(&graph, peer);
        add_routine_rows(&graph, i);
    }
    neighbours_clear(&graph.callers);
    neighbours_clear(&graph.callees);

    ranked_table_finish(table, routines, "routine");
    if (view_estimates_totals(view) || view_measures_arcs(view))
        table_remark(table, "%s", view_arc_estimate_remark(view));
    return true;
}
