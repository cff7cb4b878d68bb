#include "lib/report/call_graph_listing.h"

#include "lib/select/paths.h"
#include "lib/select/ranked_table.h"
#include "lib/util/parallel.h"

enum { NEIGHBOURS_IN_A_CUT_TABLE = 12, ARCS_WORTH_A_THREAD = 10000, ROUTINES_AT_ONCE = 1000 };

/* ---- A routine's neighbours: its callers, or its callees ---- */

typedef enum { CALLERS, CALLEES, DIRECTION_COUNT } Direction;

/* An arc as one of its ends sees it. */
typedef struct {
    Figure time; /* self and children */
    Figure self;
    Figure calls;
    const char *label; /* of the other end */
    Id routine;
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
static Neighbours neighbours_make(const Ranking *arcs, guint start, guint end, Direction direction,
                                  const char *const *labels)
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
                               .label = labels[other_end(key, direction)],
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
    int order = COMPARE(a->thread, b->thread);
    if (order == 0)
        order = COMPARE(b->time, a->time);
    if (order == 0)
        order = COMPARE(b->calls, a->calls);
    if (order == 0)
        order = routine_compare(catalog_routine(catalog, a->routine), catalog_routine(catalog, b->routine));
    return order;
}

/* Most routines have a few, which qsort takes longer to prepare for than to sort. */
static void sort_neighbours(Neighbour *neighbours, size_t count, const Catalog *catalog)
{
    enum { MOST_INSERTED = 12 };
    if (count > MOST_INSERTED) {
        qsort_r(neighbours, count, sizeof(Neighbour), compare_neighbours, (void *)catalog);
        return;
    }
    for (size_t next = 1; next < count; next++) {
        const Neighbour inserted = neighbours[next];
        size_t place = next;
        for (; place > 0 && compare_neighbours(&inserted, &neighbours[place - 1], (void *)catalog) < 0;
             place--)
            neighbours[place] = neighbours[place - 1];
        neighbours[place] = inserted;
    }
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

/* A routine's neighbours in one direction, on its own thread. */
typedef struct {
    const Neighbour *first;
    guint shown;
    const char *left_out; /* "(3 more)", or NULL */
} NeighbourRows;

/* A routine between its callers and its callees. */
typedef struct {
    guint first_row;
    NeighbourRows neighbours[DIRECTION_COUNT];
} Block;

typedef struct {
    const Ranking *routines;
    const Ranking *arcs; /* like the routines, by rising peer */
    Table *table;
    const char **labels; /* by routine: its name, with its cycle */

    /* Of the peer being listed, or of the peers together. */
    guint first_routine;
    guint routine_count;
    guint first_arc;
    guint end_arc;
    bool *is_listed; /* by routine */
    Neighbours neighbours[DIRECTION_COUNT];
    Block *blocks; /* for each of those routines */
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

/* Of the entries from `start` on, which come by rising peer. */
static guint first_past_peer(const Ranking *ranking, guint start, int32_t peer)
{
    guint end = start;
    while (end < ranking->entries->len && ranking_entry(ranking, end)->peer <= peer)
        end++;
    return end;
}

static bool *mark_listed(const GraphTable *graph)
{
    const Ranking *routines = graph->routines;
    bool *is_listed = g_new0(bool, (size_t)catalog_last_routine(routines->catalog) + 1);
    for (guint i = 0; i < graph->routine_count; i++) {
        const Item *item = entry_item(routines, ranking_entry(routines, graph->first_routine + i));
        is_listed[item->key.routine] = true;
    }
    return is_listed;
}

static void order_neighbours(void *context, guint direction)
{
    GraphTable *graph = context;
    const Catalog *catalog = graph->arcs->catalog;
    const Neighbours neighbours =
        neighbours_make(graph->arcs, graph->first_arc, graph->end_arc, direction, graph->labels);
    for (Id routine = 1; routine <= catalog_last_routine(catalog); routine++) {
        if (!graph->is_listed[routine])
            continue;
        const size_t count = neighbours.first[routine + 1] - neighbours.first[routine];
        sort_neighbours(&neighbours.all[neighbours.first[routine]], count, catalog);
    }
    graph->neighbours[direction] = neighbours;
}

static NeighbourRows choose_neighbours(const GraphTable *graph, const RankingEntry *entry,
                                       Direction direction)
{
    const Neighbours *neighbours = &graph->neighbours[direction];
    const Id routine = entry_item(graph->routines, entry)->key.routine;
    const Neighbour *first = &neighbours->all[neighbours->first[routine]];
    const Neighbour *end = &neighbours->all[neighbours->first[routine + 1]];
    if (entry->thread != NO_THREAD) {
        while (first < end && first->thread < entry->thread)
            first++;
        while (first < end && end[-1].thread > entry->thread)
            end--;
    }
    const guint count = (guint)(end - first);
    const bool cut = graph->routines->view->selection->items.rule != ITEMS_ALL;
    if (!cut || count <= NEIGHBOURS_IN_A_CUT_TABLE)
        return (NeighbourRows){.first = first, .shown = count};
    const char *left_out = table_keep(graph->table, "(%u more)", count - NEIGHBOURS_IN_A_CUT_TABLE);
    return (NeighbourRows){.first = first, .shown = NEIGHBOURS_IN_A_CUT_TABLE, .left_out = left_out};
}

static void lay_out_blocks(GraphTable *graph)
{
    const guint earlier_rows = table_rows(graph->table);
    guint next_row = earlier_rows;
    for (guint i = 0; i < graph->routine_count; i++) {
        const RankingEntry *entry = ranking_entry(graph->routines, graph->first_routine + i);
        Block *block = &graph->blocks[i];
        block->first_row = next_row;
        next_row++;
        for (Direction direction = 0; direction < DIRECTION_COUNT; direction++) {
            const NeighbourRows rows = choose_neighbours(graph, entry, direction);
            block->neighbours[direction] = rows;
            next_row += rows.shown + (rows.left_out ? 1 : 0);
        }
    }
    table_extend(graph->table, next_row - earlier_rows);
}

typedef struct {
    const GraphTable *graph;
    const Block *block;
    guint next_row;
} BlockWriter;

static void write_row(BlockWriter *writer, const GraphRow *row)
{
    unsigned style = ROW_PLAIN;
    if (writer->next_row == writer->block->first_row && writer->next_row > 0)
        style |= ROW_GAP_ABOVE;
    if (row->type != ROW_OF_ROUTINE)
        style |= ROW_MINOR | ROW_INDENTED;
    table_fill_row(writer->graph->table, writer->next_row, row, style);
    writer->next_row++;
}

static void write_neighbours(BlockWriter *writer, const RankedRow *routine, Direction direction)
{
    const NeighbourRows *rows = &writer->block->neighbours[direction];
    GraphRow row = {.ranked = *routine, .type = ROW_OF_NEIGHBOUR};
    ranked_row_fill_spread(&row.ranked, BLANK_CELL);
    for (guint i = 0; i < rows->shown; i++) {
        row.neighbour = &rows->first[i];
        row.label = row.neighbour->label;
        write_row(writer, &row);
    }
    if (rows->left_out) {
        row.type = ROW_OF_COUNT_LEFT_OUT;
        row.label = rows->left_out;
        write_row(writer, &row);
    }
}

static void write_blocks(void *context, guint batch)
{
    const GraphTable *graph = context;
    const guint end = MIN((batch + 1) * ROUTINES_AT_ONCE, graph->routine_count);
    for (guint i = batch * ROUTINES_AT_ONCE; i < end; i++) {
        /* Neighbours lie in the order of ids, and not of blocks. */
        if (i + 1 < end) {
            __builtin_prefetch(graph->blocks[i + 1].neighbours[CALLERS].first);
            __builtin_prefetch(graph->blocks[i + 1].neighbours[CALLEES].first);
        }
        BlockWriter writer = {
            .graph = graph, .block = &graph->blocks[i], .next_row = graph->blocks[i].first_row};
        GraphRow row = {.ranked = ranked_row(graph->routines, graph->first_routine + i),
                        .type = ROW_OF_ROUTINE};
        row.label = graph->labels[row.ranked.item->key.routine];
        write_neighbours(&writer, &row.ranked, CALLERS);
        write_row(&writer, &row);
        write_neighbours(&writer, &row.ranked, CALLEES);
    }
}

/* A large program has half a million rows, so they are ordered and filled on several cores. */
static void add_rows_of_next_peer(GraphTable *graph)
{
    const int32_t peer = ranking_entry(graph->routines, graph->first_routine)->peer;
    graph->routine_count =
        first_past_peer(graph->routines, graph->first_routine, peer) - graph->first_routine;
    graph->first_arc = first_past_peer(graph->arcs, graph->end_arc, peer - 1);
    graph->end_arc = first_past_peer(graph->arcs, graph->first_arc, peer);
    graph->is_listed = mark_listed(graph);
    if (graph->end_arc - graph->first_arc >= ARCS_WORTH_A_THREAD) {
        parallel_each(DIRECTION_COUNT, order_neighbours, graph);
    } else {
        order_neighbours(graph, CALLERS);
        order_neighbours(graph, CALLEES);
    }
    graph->blocks = g_new(Block, graph->routine_count);
    lay_out_blocks(graph);
    parallel_each((graph->routine_count + ROUTINES_AT_ONCE - 1) / ROUTINES_AT_ONCE, write_blocks, graph);

    g_clear_pointer(&graph->is_listed, g_free);
    g_clear_pointer(&graph->blocks, g_free);
    neighbours_clear(&graph->neighbours[CALLERS]);
    neighbours_clear(&graph->neighbours[CALLEES]);
    graph->first_routine += graph->routine_count;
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
    while (graph.first_routine < routines->entries->len)
        add_rows_of_next_peer(&graph);

    ranked_table_finish(table, routines, "routine");
    if (view_estimates_totals(view) || view_measures_arcs(view))
        table_remark(table, "%s", view_arc_estimate_remark(view));
    return true;
}
