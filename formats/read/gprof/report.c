#include "formats/read/gprof/report.h"

#include "formats/text_table.h"
#include "lib/document/amount.h"

#define HUNDRED_PERCENT ((Figure)100 * GPROF_HUNDREDTHS)

/* What one table says of a routine. */
typedef struct {
    bool listed;
    Figure self;
    Figure total;
    Figure calls;
} TableFigures;

typedef struct {
    bool seen;
    TableFigures flat;
    TableFigures graph;
    Figure self_calls;
    /* Between its own clones, which the sums above count twice. */
    Figure clone_calls;
    Figure clone_time;
} RoutineFigures;

/* A caller or a callee. */
typedef struct {
    Id routine;   /* NO_ID for a cycle as a whole */
    Figure index; /* unknown if it is not printed */
} Node;

/* An arc as it is printed beside an entry, which is its one end. */
typedef struct {
    Node other_end;
    Figure self;
    Figure children;
    Figure calls;
} Arc;

struct GprofReport {
    Reading *reading;
    Peer *peer;
    GArray *routines; /* RoutineFigures, by routine */
    bool by_line;     /* from gprof -l, whose call graph has no times of routines */
    bool overflowed;
    /* The flat profile. */
    unsigned flat_rows;
    Figure top_percent;
    Figure top_self;
    Figure percent_listed;
    Figure time_listed;
    Figure cumulative;
    /* The call graph. */
    bool has_graph;
    GHashTable *arcs_seen; /* pairs of indexes: each arc is printed under its caller and its callee */
    GArray *callers;       /* Arc, above the entry's own line */
    Node entry;            /* its index is unknown between entries */
};

GprofReport *gprof_report_create(Reading *reading)
{
    GprofReport *report = g_new(GprofReport, 1);
    *report = (GprofReport){.reading = reading,
                            .peer = reading_peer(reading, NO_RANK),
                            .routines = g_array_new(FALSE, TRUE, sizeof(RoutineFigures)),
                            .arcs_seen = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL),
                            .callers = g_array_new(FALSE, FALSE, sizeof(Arc)),
                            .entry = {.index = FIGURE_UNKNOWN}};
    return report;
}

void gprof_report_destroy(GprofReport *report)
{
    if (!report)
        return;
    g_array_unref(report->routines);
    g_hash_table_unref(report->arcs_seen);
    g_array_unref(report->callers);
    g_free(report);
}

bool gprof_report_overflowed(const GprofReport *report)
{
    return report->overflowed;
}

static void add_up(GprofReport *report, Figure *sum, Figure term)
{
    if (!figure_add(sum, term))
        report->overflowed = true;
}

/* The pointer lasts until the next call. */
static RoutineFigures *figures_of(const GprofReport *report, Id routine)
{
    if (routine >= report->routines->len)
        g_array_set_size(report->routines, routine + 1);
    RoutineFigures *figures = &g_array_index(report->routines, RoutineFigures, routine);
    if (!figures->seen) {
        const TableFigures unlisted = {
            .self = FIGURE_UNKNOWN, .total = FIGURE_UNKNOWN, .calls = FIGURE_UNKNOWN};
        *figures =
            (RoutineFigures){.seen = true, .flat = unlisted, .graph = unlisted, .self_calls = FIGURE_UNKNOWN};
    }
    return figures;
}

static Id add_routine(GprofReport *report, const GprofName *name)
{
    if (!name->symbol)
        return NO_ID;
    Reading *reading = report->reading;
    const Id id = reading->resolver->routine(reading->resolver, name->symbol);
    Routine *routine = catalog_routine(reading->catalog, id);
    if (name->in_cycle)
        routine->flags |= ROUTINE_RECURSIVE;
    if (name->file && !routine->file) {
        routine->file = catalog_keep(reading->catalog, name->file);
        routine->line = name->by_line ? 0 : name->line;
    }
    if (name->by_line)
        report->by_line = true;
    return id;
}

static Node add_node(GprofReport *report, char *text)
{
    const GprofName name = gprof_split_name(text);
    return (Node){.routine = add_routine(report, &name), .index = name.index};
}

/* Time per call gives the total only where its rounding, times the calls, is as fine as the other times'. */
static Figure total_of_flat_row(const GprofFlatRow *row, double per_call_unit)
{
    const double step = (double)row->calls * per_call_unit / GPROF_HUNDREDTHS;
    if (row->calls <= 0 || !figure_known(row->total_per_call) || step > (double)GPROF_PRINTED_STEP)
        return FIGURE_UNKNOWN;
    return figure_round((double)row->total_per_call * step);
}

void gprof_report_add_flat_row(GprofReport *report, const GprofFlatRow *row, double per_call_unit)
{
    const GprofName name = gprof_split_name(row->name);
    const Id routine = add_routine(report, &name);
    if (!routine)
        return;
    if (name.by_line && row->self > 0) {
        const ItemKey key = {.routine = routine,
                             .file = catalog_add_text(report->peer->catalog, name.file),
                             .line = name.line};
        peer_add(report->peer, KIND_LINE, key, 0)[SLOT_SELF] = row->self;
    }
    TableFigures *flat = &figures_of(report, routine)->flat;
    flat->listed = true;
    flat->total = MAX(flat->total, total_of_flat_row(row, per_call_unit));
    add_up(report, &flat->self, row->self);
    add_up(report, &flat->calls, row->calls);

    if (report->flat_rows == 0) {
        report->top_percent = row->percent;
        report->top_self = row->self;
    }
    report->flat_rows++;
    report->cumulative = MAX(report->cumulative, row->cumulative);
    add_up(report, &report->time_listed, row->self);
    add_up(report, &report->percent_listed, row->percent);
}

static bool is_indexed_routine(Node node)
{
    return node.routine != NO_ID && figure_known(node.index);
}

/* False if the arc was marked before. */
static bool mark_arc_seen(GprofReport *report, Node caller, Node callee)
{
    /* An odd multiplier keeps pairs distinct, and spreads them for a hash that only folds the halves. */
    const uint64_t spreading_multiplier = 0x9e3779b97f4a7c15U;
    const uint64_t pair = ((uint64_t)caller.index << 32 | (uint64_t)callee.index) * spreading_multiplier;
    return g_hash_table_add(report->arcs_seen, g_memdup2(&pair, sizeof pair));
}

static void add_call_between_clones(GprofReport *report, Id routine, const Arc *arc)
{
    RoutineFigures *figures = figures_of(report, routine);
    add_up(report, &figures->clone_calls, arc->calls);
    add_up(report, &figures->clone_time, arc->self);
    add_up(report, &figures->clone_time, arc->children);
}

static void add_call(GprofReport *report, Node caller, Node callee, const Arc *arc)
{
    if (!is_indexed_routine(caller) || !is_indexed_routine(callee))
        return;
    if (!mark_arc_seen(report, caller, callee))
        return;
    if (caller.routine == callee.routine) {
        if (caller.index != callee.index && !report->by_line) {
            add_call_between_clones(report, callee.routine, arc);
            return;
        }
        catalog_routine(report->peer->catalog, callee.routine)->flags |= ROUTINE_RECURSIVE;
        add_up(report, &figures_of(report, callee.routine)->self_calls, arc->calls);
    }
    const ItemKey key = {.parent = caller.routine, .routine = callee.routine};
    Figure *row = peer_add(report->peer, KIND_ARC, key, 0);
    row[SLOT_CALLS] = arc->calls;
    if (!report->by_line) {
        row[SLOT_SELF] = arc->self;
        row[SLOT_CHILDREN] = arc->children;
    }
}

void gprof_report_add_entry(GprofReport *report, const GprofGraphRow *row)
{
    const Node entry = add_node(report, row->name);
    report->entry = entry;
    report->has_graph = true;
    for (guint i = 0; i < report->callers->len; i++) {
        const Arc *arc = &g_array_index(report->callers, Arc, i);
        add_call(report, arc->other_end, entry, arc);
    }
    g_array_set_size(report->callers, 0);
    if (!entry.routine)
        return;
    if (row->self_calls > 0) {
        const Arc recursion = {.self = FIGURE_UNKNOWN, .children = FIGURE_UNKNOWN, .calls = row->self_calls};
        add_call(report, entry, entry, &recursion);
    }
    TableFigures *graph = &figures_of(report, entry.routine)->graph;
    graph->listed = true;
    add_up(report, &graph->self, row->self);
    add_up(report, &graph->calls, row->calls);
    if (figure_known(row->self) && figure_known(row->children)) {
        add_up(report, &graph->total, row->self);
        add_up(report, &graph->total, row->children);
    }
}

void gprof_report_add_arc(GprofReport *report, const GprofGraphRow *row)
{
    const Arc arc = {.other_end = add_node(report, row->name),
                     .self = row->self,
                     .children = row->children,
                     .calls = row->calls};
    const bool below_entry = figure_known(report->entry.index);
    if (below_entry) {
        add_call(report, report->entry, arc.other_end, &arc);
    } else {
        g_array_append_val(report->callers, arc);
    }
}

void gprof_report_end_entry(GprofReport *report)
{
    report->entry.index = FIGURE_UNKNOWN;
    g_array_set_size(report->callers, 0);
}

static Figure total_of_routine(const RoutineFigures *figures)
{
    if (figure_known(figures->graph.total))
        return MAX(0, figures->graph.total - figures->clone_time);
    return figures->flat.total;
}

/* gprof's calls leave out a routine's calls to itself, except by line; ours have them. */
static void add_routine_row(const GprofReport *report, Id routine, const RoutineFigures *figures)
{
    const TableFigures *table = figures->flat.listed ? &figures->flat : &figures->graph;
    if (!table->listed)
        return;
    Figure *row = peer_add(report->peer, KIND_ROUTINE, (ItemKey){.routine = routine}, 0);
    row[SLOT_SELF] = table->self;
    if (figure_known(table->calls))
        row[SLOT_CALLS] = MAX(0, table->calls - figures->clone_calls);
    if (!report->by_line)
        figure_add(&row[SLOT_CALLS], figures->self_calls);
    if (report->has_graph && figure_known(row[SLOT_CALLS]))
        row[SLOT_SELF_CALLS] = figure_or_zero(figures->self_calls);
    const Figure total = total_of_routine(figures);
    if (figure_known(total) && !report->by_line)
        row[SLOT_TOTAL] = MAX(total, table->self);
}

/* Each percentage may have lost 0.05 to rounding, and half a percent more is allowed. */
static bool lists_only_the_top(const GprofReport *report)
{
    enum { ROW_ROUNDING = 5, MARGIN = 50 };
    const Figure rounding = ROW_ROUNDING * (Figure)report->flat_rows + MARGIN;
    return report->top_percent > 0 && figure_known(report->top_self) &&
           report->percent_listed < HUNDRED_PERCENT - rounding;
}

static Figure whole_time(const GprofReport *report, Figure stated_time)
{
    if (report->flat_rows == 0)
        return stated_time;
    if (!lists_only_the_top(report))
        return report->cumulative;
    if (stated_time > 0)
        return stated_time;
    return figure_round((double)report->top_self * (double)HUNDRED_PERCENT / (double)report->top_percent);
}

/* The percentages stay those of the report even if only the top of its table was kept. */
static void add_profiled_time(const GprofReport *report, Figure stated_time)
{
    const Figure whole = whole_time(report, stated_time);
    if (whole > report->time_listed)
        peer_add_time(report->peer, STAT_PROFILED, 0, whole);
    if (lists_only_the_top(report)) {
        run_note(report->reading->run, NOTE_MISSING_ROWS,
                 "the flat profile in %s lists only %s of the time; percentages are of the whole, about %s",
                 input_name(report->reading->input),
                 percent_words((double)report->percent_listed / GPROF_HUNDREDTHS, 1).text,
                 amount_words((double)whole, UNIT_TIME).text);
    }
}

bool gprof_report_finish(GprofReport *report, Figure stated_time)
{
    for (Id routine = 1; routine < report->routines->len; routine++)
        add_routine_row(report, routine, &g_array_index(report->routines, RoutineFigures, routine));
    if (report->peer->rows[KIND_ROUTINE].count == 0)
        return false;
    add_profiled_time(report, stated_time);
    return true;
}
