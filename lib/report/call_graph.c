/* Who calls whom. Programs get one row for each arc; people get each routine between its callers and callees.
 */
#include "lib/report/analysis.h"
#include "lib/select/flow.h"
#include "lib/select/paths.h"

enum { NEIGHBOURS_IN_A_CUT_TABLE = 12 };

static const char *const estimate_remark = "Estimated: a routine's time is shared among its callers by their "
                                           "calls. Calls within a cycle carry no time.";

static int compare_routine_pointers(gconstpointer a, gconstpointer b)
{
    return routine_compare(*(const Routine *const *)a, *(const Routine *const *)b);
}

/* Numbers the cycles from 1 in the order of their first members' names; 0 for a component that is none. */
static uint32_t *number_cycles(const CallGraph *calls)
{
    const Graph *graph = calls->graph;
    g_autoptr(GPtrArray) members = g_ptr_array_new();
    for (Id routine = 1; routine < graph->vertices; routine++) {
        if (graph->component_size[graph->component[routine]] > 1)
            g_ptr_array_add(members, catalog_routine(calls->catalog, routine));
    }
    g_ptr_array_sort(members, compare_routine_pointers);
    uint32_t *numbers = g_new0(uint32_t, graph->vertices), cycles = 0;
    for (guint i = 0; i < members->len; i++) {
        uint32_t *number = &numbers[graph->component[((const Routine *)members->pdata[i])->id]];
        *number = *number ? *number : ++cycles;
    }
    return numbers;
}

static void list_arcs(const Ranking *arcs, const CallGraph *calls, const uint32_t *cycles)
{
    static const Column columns[] = {
        {"caller", "caller", COLUMN_NAME, SHOW_ALWAYS},     {"callee", "callee", COLUMN_NAME, SHOW_ALWAYS},
        {"calls", "calls", COLUMN_COUNT, SHOW_ALWAYS},      {"self", "self", COLUMN_TIME, SHOW_ALWAYS},
        {"children", "children", COLUMN_TIME, SHOW_ALWAYS}, {"caller_file", "", COLUMN_PATH, SHOW_DATA},
        {"callee_file", "", COLUMN_PATH, SHOW_DATA},        {"caller_cycle", "", COLUMN_ID, SHOW_DATA},
        {"callee_cycle", "", COLUMN_ID, SHOW_DATA},         {"estimated", "", COLUMN_TEXT, SHOW_DATA},
    };
    Table *table = ranking_start_table(arcs, "call_graph", "Call graph");
    table_add_columns(table, columns, G_N_ELEMENTS(columns));
    ranking_add_spread_columns(arcs, table);
    for (guint i = 0; i < arcs->entries->len; i++) {
        const RankingEntry *entry = ranking_entry(arcs, i);
        const Routine *caller = catalog_routine(arcs->catalog, entry_item(arcs, entry)->key.parent),
                      *callee = entry_routine(arcs, entry);
        ranking_start_row(arcs, table, i, 0);
        table_put(table, text_cell(caller->name));
        table_put(table, text_cell(callee->name));
        table_put(table, entry_cell(entry, SLOT_CALLS));
        table_put(table, entry_cell(entry, SLOT_SELF));
        table_put(table, entry_cell(entry, SLOT_CHILDREN));
        table_put(table, text_cell(caller->file));
        table_put(table, text_cell(callee->file));
        table_put(table, line_cell(cycles[calls->graph->component[caller->id]]));
        table_put(table, line_cell(cycles[calls->graph->component[callee->id]]));
        table_put(table, flag_cell(arcs->view->run->flags & RUN_ESTIMATED_TOTALS));
        ranking_put_spread(arcs, table, entry);
    }
    ranking_finish_table(arcs, table, "arc");
}

/* ---- For people ---- */

/* An arc as one of its ends sees it. */
typedef struct {
    Figure time; /* self and children */
    Figure self;
    Figure calls;
    Id other;
    int32_t thread;
} Neighbour;

/* Routine r's are all[first[r] .. first[r + 1]). */
typedef struct {
    Neighbour *all;
    uint32_t *first;
} Neighbours;

typedef struct {
    const Ranking *routines;
    const Ranking *arcs;
    Table *table;
    const char **labels;         /* by routine: its name, with its cycle */
    Neighbours callers, callees; /* of one peer, or of the peers together */
    guint next_arc;
} GraphTable;

static void neighbours_clear(Neighbours *neighbours)
{
    g_free(neighbours->all);
    g_free(neighbours->first);
}

static Neighbours gather(const Ranking *arcs, guint start, guint end, bool callers)
{
    const Id last = catalog_last_routine(arcs->catalog);
    Neighbours neighbours = {g_new(Neighbour, end - start + 1), g_new0(uint32_t, (size_t)last + 2)};
    for (guint i = start; i < end; i++) {
        const ItemKey *key = &entry_item(arcs, ranking_entry(arcs, i))->key;
        neighbours.first[callers ? key->routine : key->parent]++;
    }
    for (Id routine = 0; routine <= last; routine++)
        neighbours.first[routine + 1] += neighbours.first[routine];
    for (guint i = start; i < end; i++) {
        const RankingEntry *arc = ranking_entry(arcs, i);
        const ItemKey *key = &entry_item(arcs, arc)->key;
        Neighbour *neighbour = &neighbours.all[--neighbours.first[callers ? key->routine : key->parent]];
        *neighbour = (Neighbour){arc->figures[SLOT_SELF], arc->figures[SLOT_SELF], arc->figures[SLOT_CALLS],
                                 callers ? key->parent : key->routine, arc->thread};
        figure_add(&neighbour->time, arc->figures[SLOT_CHILDREN]);
    }
    return neighbours;
}

static void index_peer(GraphTable *listing, int32_t peer)
{
    const Ranking *arcs = listing->arcs;
    guint start = listing->next_arc;
    for (; listing->next_arc < arcs->entries->len && ranking_entry(arcs, listing->next_arc)->peer <= peer;
         listing->next_arc++)
        start += ranking_entry(arcs, listing->next_arc)->peer < peer;
    neighbours_clear(&listing->callers);
    neighbours_clear(&listing->callees);
    listing->callers = gather(arcs, start, listing->next_arc, true);
    listing->callees = gather(arcs, start, listing->next_arc, false);
}

static int compare_neighbours(const void *left, const void *right, void *catalog)
{
    const Neighbour *a = left, *b = right;
    int order = COMPARE(b->time, a->time);
    order = order ? order : COMPARE(b->calls, a->calls);
    return order ? order
                 : routine_compare(catalog_routine(catalog, a->other), catalog_routine(catalog, b->other));
}

static void put_figures(const GraphTable *listing, Cell percent, Cell total, Cell self, Cell calls)
{
    const Cell cells[] = {percent, total, self, calls};
    g_array_append_vals(listing->table->cells, cells, G_N_ELEMENTS(cells));
}

static void finish_minor_row(const GraphTable *listing, const char *label)
{
    while ((listing->table->cells->len + 1) % listing->table->columns->len)
        table_put(listing->table, BLANK_CELL);
    table_put(listing->table, text_cell(label));
}

static void list_neighbours(const GraphTable *listing, guint index, const Neighbours *neighbours,
                            unsigned *style)
{
    const RankingEntry *entry = ranking_entry(listing->routines, index);
    const bool cut = listing->routines->view->selection->items.rule != ITEMS_ALL;
    const Id routine = entry_item(listing->routines, entry)->key.routine;
    Neighbour *first = &neighbours->all[neighbours->first[routine]],
              *end = &neighbours->all[neighbours->first[routine + 1]];
    qsort_r(first, (size_t)(end - first), sizeof *first, compare_neighbours, (void *)listing->arcs->catalog);
    unsigned count = 0;
    for (const Neighbour *arc = first; arc < end; arc++) {
        if (arc->thread != entry->thread || (++count > NEIGHBOURS_IN_A_CUT_TABLE && cut))
            continue;
        const bool timed = figure_known(arc->time);
        ranking_start_row(listing->routines, listing->table, index, *style | ROW_MINOR | ROW_INDENTED);
        put_figures(listing, BLANK_CELL, timed ? figure_cell(arc->time, entry->divisor) : BLANK_CELL,
                    timed ? figure_cell(arc->self, entry->divisor) : BLANK_CELL,
                    figure_cell(arc->calls, entry->divisor));
        finish_minor_row(listing, listing->labels[arc->other]);
        *style = 0;
    }
    if (cut && count > NEIGHBOURS_IN_A_CUT_TABLE) {
        ranking_start_row(listing->routines, listing->table, index, ROW_MINOR | ROW_INDENTED);
        finish_minor_row(listing, table_keep(listing->table, "(%u more)", count - NEIGHBOURS_IN_A_CUT_TABLE));
    }
}

static void list_routine(const GraphTable *listing, guint index)
{
    const Ranking *routines = listing->routines;
    const RankingEntry *entry = ranking_entry(routines, index);
    unsigned style = index ? ROW_GAP_ABOVE : 0;
    list_neighbours(listing, index, &listing->callers, &style);
    ranking_start_row(routines, listing->table, index, style);
    put_figures(listing, entry_percent(routines, entry), entry_cell(entry, SLOT_TOTAL),
                entry_cell(entry, SLOT_SELF), entry_cell(entry, SLOT_CALLS));
    ranking_put_spread(routines, listing->table, entry);
    table_put(listing->table, text_cell(listing->labels[entry_routine(routines, entry)->id]));
    list_neighbours(listing, index, &listing->callees, &(unsigned){0});
}

static void list_routines(const Ranking *routines, const Ranking *arcs, const CallGraph *calls,
                          const uint32_t *cycles)
{
    static const Column figures[] = {
        {"percent", "%", COLUMN_SHARE, SHOW_ALWAYS},
        {"total", "total", COLUMN_TIME, SHOW_ALWAYS},
        {"self", "self", COLUMN_TIME, SHOW_ALWAYS},
        {"calls", "calls", COLUMN_COUNT, SHOW_ALWAYS},
    };
    Table *table = ranking_start_table(
        routines, "call_graph", "Call graph: each routine, with its callers above and its callees below");
    table_add_columns(table, figures, G_N_ELEMENTS(figures));
    ranking_add_spread_columns(routines, table);
    table_add_column(table, "name", "routine", COLUMN_NAME, SHOW_ALWAYS);
    g_autofree const char **labels = g_new0(const char *, calls->vertices);
    for (Id id = 1; id < calls->vertices; id++) {
        const char *name = catalog_routine(calls->catalog, id)->name;
        const uint32_t cycle = cycles[calls->graph->component[id]];
        labels[id] = cycle ? table_keep(table, "%s <cycle %u>", name, cycle) : name;
    }

    GraphTable listing = {.routines = routines, .arcs = arcs, .table = table, .labels = labels};
    for (guint i = 0; i < routines->entries->len; i++) {
        if (i == 0 || ranking_entry(routines, i)->peer != ranking_entry(routines, i - 1)->peer)
            index_peer(&listing, ranking_entry(routines, i)->peer);
        list_routine(&listing, i);
    }
    neighbours_clear(&listing.callees);
    neighbours_clear(&listing.callers);
    ranking_finish_table(routines, table, "routine");
    if (routines->view->run->flags & RUN_ESTIMATED_TOTALS)
        table_remark(table, "%s", estimate_remark);
}

static bool run(View *view, GError **error)
{
    const bool for_people = view->selection->for_people;
    g_autoptr(CallGraph) calls = view_require(view, KIND_ARC, error) ? call_graph_create(view, error) : NULL;
    const RankingSpec spec = {.kind = KIND_ARC,
                              .slot = SLOT_SELF,
                              .whole_catalog = true,
                              .uncut = for_people,
                              .unordered = for_people,
                              .supporting = for_people};
    g_autoptr(Ranking) arcs = calls ? rank_in_focus(view, spec, error) : NULL;
    if (!arcs)
        return false;
    g_autofree uint32_t *cycles = number_cycles(calls);
    if (!for_people) {
        list_arcs(arcs, calls, cycles);
        return true;
    }
    g_autoptr(Ranking) routines = rank_in_focus(
        view, (RankingSpec){.kind = KIND_ROUTINE, .slot = SLOT_TOTAL, .whole_catalog = true}, error);
    if (routines)
        list_routines(routines, arcs, calls, cycles);
    return routines != NULL;
}

const Analysis call_graph_analysis = {"call-graph", "each routine's callers and callees, with cycles", run,
                                      true};
