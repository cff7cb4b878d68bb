/* Who calls whom. Programs get one row for each arc; people get each routine between its callers and callees
 * (call_graph_listing.c). */
#include "lib/report/analysis.h"
#include "lib/report/call_graph_listing.h"
#include "lib/select/flow.h"
#include "lib/select/paths.h"
#include "lib/select/ranked_table.h"

static int compare_routine_pointers(gconstpointer a, gconstpointer b)
{
    return routine_compare(*(const Routine *const *)a, *(const Routine *const *)b);
}

/* By routine: the number of its cycle, or 0. Cycles count from 1, in the order of their first members' names.
 */
static uint32_t *number_cycles(const CallGraph *calls)
{
    g_autoptr(GPtrArray) members = g_ptr_array_new();
    for (Id routine = 1; routine < calls->vertices; routine++) {
        if (call_graph_in_cycle(calls, routine))
            g_ptr_array_add(members, catalog_routine(calls->catalog, routine));
    }
    g_ptr_array_sort(members, compare_routine_pointers);

    g_autofree uint32_t *cycle_of_component = g_new0(uint32_t, calls->vertices);
    uint32_t *cycle_of_routine = g_new0(uint32_t, calls->vertices);
    uint32_t cycles = 0;
    for (guint i = 0; i < members->len; i++) {
        const Routine *member = members->pdata[i];
        const uint32_t component = calls->graph->component[member->id];
        if (cycle_of_component[component] == 0) {
            cycles++;
            cycle_of_component[component] = cycles;
        }
        cycle_of_routine[member->id] = cycle_of_component[component];
    }
    return cycle_of_routine;
}

typedef enum { CALLER, CALLEE, END_COUNT } ArcEnd;

/* The printers' argument is an ArcEnd. */
typedef struct {
    RankedRow ranked;
    const Routine *ends[END_COUNT];
    const uint32_t *cycle_of_routine;
} ArcRow;

static Cell print_name(const CellSource *source)
{
    const ArcRow *row = source->row;
    return table_routine_cell(source->table, row->ends[source->argument]);
}

static Cell print_file(const CellSource *source)
{
    const ArcRow *row = source->row;
    return text_cell(row->ends[source->argument]->file);
}

static Cell print_cycle(const CellSource *source)
{
    const ArcRow *row = source->row;
    const uint32_t cycle = row->cycle_of_routine[row->ends[source->argument]->id];
    return cycle ? integer_cell(cycle) : UNKNOWN_CELL;
}

static Cell print_estimated(const CellSource *source)
{
    const ArcRow *row = source->row;
    const View *view = row->ranked.ranking->view;
    return flag_cell(view_estimates_totals(view) || view_measures_arcs(view));
}

static bool list_arcs(View *view, const uint32_t *cycle_of_routine, GError **error)
{
    static const Column columns[] = {
        {"caller", "caller", COLUMN_ROUTINE, SHOW_ALWAYS, print_name, .argument = CALLER},
        {"callee", "callee", COLUMN_ROUTINE, SHOW_ALWAYS, print_name, .argument = CALLEE},
        {"calls", "calls", COLUMN_COUNT, SHOW_ALWAYS, print_figure, .argument = SLOT_CALLS},
        {"self", "self", COLUMN_TIME, SHOW_ALWAYS, print_figure, .argument = SLOT_SELF},
        {"children", "children", COLUMN_TIME, SHOW_ALWAYS, print_figure, .argument = SLOT_CHILDREN},
        {"caller_file", "", COLUMN_PATH, SHOW_DATA, print_file, .argument = CALLER},
        {"callee_file", "", COLUMN_PATH, SHOW_DATA, print_file, .argument = CALLEE},
        {"caller_cycle", "", COLUMN_ID, SHOW_DATA, print_cycle, .argument = CALLER},
        {"callee_cycle", "", COLUMN_ID, SHOW_DATA, print_cycle, .argument = CALLEE},
        {"estimated", "", COLUMN_TEXT, SHOW_DATA, print_estimated},
    };
    const RankingSpec spec = {.kind = KIND_ARC, .slot = SLOT_SELF, .whole_catalog = true};
    g_autoptr(Ranking) arcs = rank_in_focus(view, spec, error);
    if (!arcs)
        return false;
    Table *table = ranked_table_create(arcs, "call_graph", "Call graph");
    table_add_columns(table, columns, G_N_ELEMENTS(columns));
    ranked_table_add_further(table, arcs);
    ranked_table_add_spread(table, arcs);
    for (guint i = 0; i < arcs->entries->len; i++) {
        ArcRow row = {.ranked = ranked_row(arcs, i), .cycle_of_routine = cycle_of_routine};
        row.ends[CALLER] = catalog_routine(arcs->catalog, row.ranked.item->key.parent);
        row.ends[CALLEE] = row.ranked.routine;
        table_add_row(table, &row, row.ranked.style);
    }
    ranked_table_finish(table, arcs, "arc");
    return true;
}

static bool run(View *view, GError **error)
{
    if (!view_require(view, KIND_ARC, error))
        return false;
    g_autoptr(CallGraph) calls = call_graph_create(view, error);
    if (!calls)
        return false;
    g_autofree uint32_t *cycle_of_routine = number_cycles(calls);
    if (view->selection->for_people)
        return list_callers_and_callees(view, cycle_of_routine, error);
    return list_arcs(view, cycle_of_routine, error);
}

const Analysis call_graph_analysis = {
    .option = "call-graph",
    .summary = "each routine's callers and callees, and cycles of recursion",
    .run = run,
    .shows_further = true,
    .follows_focus = true,
    .needs = RESOLVE_NAMES,
    .layout_part = LAYOUT_PART_GRAPH,
};
