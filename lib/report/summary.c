/* One screen: where the time went, how efficient that was, what leads, and what to look at next. */
#include "lib/report/summary.h"

#include "lib/document/amount.h"
#include "lib/report/advice.h"
#include "lib/report/analysis.h"
#include "lib/report/peer_times.h"
#include "lib/select/ranked_table.h"
#include "lib/util/plural.h"

#include <math.h>

enum { HEAVIEST_ROUTINES = 5, HEAVIEST_LINES = 3 };

/* One of the parts that add up to the whole. */
typedef struct {
    const char *key;
    const char *label;
    double amount;
} Part;

enum { SPLIT_PARTS = 11 };

typedef struct {
    Part parts[SPLIT_PARTS];
} Parts;

static Parts parts_of(const TimeSplit *split)
{
    const double *spent = split->spent;
    return (Parts){{
        {"compute", "computation", spent[RUNTIME_NONE]},
        {"mpi_point_to_point", "MPI, point to point", spent[RUNTIME_MPI_POINT_TO_POINT]},
        {"mpi_collective", "MPI, collective", spent[RUNTIME_MPI_COLLECTIVE]},
        {"mpi_startup", "MPI, start-up and end", spent[RUNTIME_MPI_STARTUP]},
        {"mpi_other", "MPI, other", spent[RUNTIME_MPI_OTHER]},
        {"openmp_idle", "OpenMP idle", spent[RUNTIME_OPENMP_IDLE]},
        {"openmp_overhead", "OpenMP overhead", spent[RUNTIME_OPENMP_OVERHEAD]},
        {"io", "input and output", spent[RUNTIME_IO]},
        {"profiler", "the profiler's own cost", spent[RUNTIME_PROFILER]},
        {"off_cpu", "off the CPU", split->off_cpu},
        {"unseen", "not seen by the profile", split->unseen},
    }};
}

/* ---- For programs ---- */

typedef struct {
    const char *name;
    double value;
    bool estimated;
} NamedValue;

static Cell print_name(const CellSource *source)
{
    const NamedValue *row = source->row;
    return text_cell(row->name);
}

static Cell print_value(const CellSource *source)
{
    const NamedValue *row = source->row;
    return real_cell(row->value);
}

static Cell print_estimated(const CellSource *source)
{
    const NamedValue *row = source->row;
    return flag_cell(row->estimated);
}

static void add_data_table(const View *view, const TimeSplit *split)
{
    const Column columns[] = {
        {"name", "", COLUMN_TEXT, SHOW_DATA, print_name},
        {"value", "", COLUMN_NUMBER, SHOW_DATA, print_value},
        {"estimated", "", COLUMN_TEXT, SHOW_DATA, print_estimated},
    };
    Table *table = document_add_table(view->document, "summary", NULL);
    table_add_columns(table, columns, G_N_ELEMENTS(columns));

    const double scale = (double)unit_data_scale(view->counter->unit);
    const bool knows_starvation = split->starvation != STARVATION_UNKNOWN;
    const NamedValue values[] = {
        {"elapsed", split->elapsed / scale},
        {"peers", view->peers},
        {"threads", split->threads},
        {"starved_peers", knows_starvation ? (double)split->starved_peers : NAN},
        {"slowest_peer", advice_finds_slow_peer(view, split) ? (double)split->busiest_peer : NAN},
        {"load_balance", split->load_balance, split->estimated},
        {"communication_efficiency", split->communication_efficiency, split->estimated},
        {"parallel_efficiency", split->parallel_efficiency, split->estimated},
        {"whole", split->whole / scale},
        {"mpi", time_split_mpi(split) / scale},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(values); i++)
        table_add_row(table, &values[i], ROW_PLAIN);
    const Parts all = parts_of(split);
    for (size_t i = 0; i < G_N_ELEMENTS(all.parts); i++)
        table_add_row(table, &(NamedValue){all.parts[i].key, all.parts[i].amount / scale}, ROW_PLAIN);
}

/* ---- For people ---- */

static void say_setting(const View *view, const TimeSplit *split)
{
    g_autoptr(GString) line = g_string_new(NULL);
    if (isnan(split->elapsed)) {
        g_string_append(line, "Elapsed time unknown");
    } else {
        g_string_printf(line, "%s elapsed", amount_words(split->elapsed, view->counter->unit).text);
    }
    g_string_append_printf(line, ", on %u peer%s", view->peers, plural(view->peers));
    if (split->threads > 1)
        g_string_append_printf(line, " of %u working threads", split->threads);
    if (split->starvation == STARVATION_SOME) {
        g_string_append_printf(line, "; %u starved of CPU, running only %s of the time", split->starved_peers,
                               percent_words(100 * split->share_on_cpu, 0).text);
    } else {
        g_string_append(line, split->starvation == STARVATION_NONE ? "; not starved of CPU"
                                                                   : "; whether starved of CPU is unknown");
    }
    document_say(view->document, "%s", line->str);
}

typedef struct {
    const Part *part;
    double whole;
} PartRow;

static Cell print_share(const CellSource *source)
{
    const PartRow *row = source->row;
    return real_cell(100 * row->part->amount / row->whole);
}

static Cell print_amount(const CellSource *source)
{
    const PartRow *row = source->row;
    const double amount = row->part->amount;
    const bool is_whole = amount == floor(amount) && amount < 0x1p63;
    return is_whole ? integer_cell((int64_t)amount) : real_cell(amount);
}

static Cell print_part(const CellSource *source)
{
    const PartRow *row = source->row;
    return text_cell(row->part->label);
}

static void remark_on_unknown_parts(Table *table, const TimeSplit *split)
{
    g_autoptr(GPtrArray) unknown = g_ptr_array_new();
    if (isnan(time_split_mpi(split)))
        g_ptr_array_add(unknown, "MPI");
    if (isnan(split->spent[RUNTIME_OPENMP_IDLE]))
        g_ptr_array_add(unknown, "OpenMP idle");
    if (isnan(split->spent[RUNTIME_IO]))
        g_ptr_array_add(unknown, "input and output");
    if (unknown->len == 0)
        return;
    g_ptr_array_add(unknown, NULL);
    g_autofree char *listed = g_strjoinv(", ", (char **)unknown->pdata);
    table_remark(table, "Unknown from this source: %s.", listed);
}

static void remark_on_efficiencies(Table *table, const TimeSplit *split)
{
    if (isnan(split->load_balance))
        return;
    const char *doubt = split->estimated ? " (estimated)" : "";
    const Words balance = percent_words(100 * split->load_balance, 0);
    if (isnan(split->parallel_efficiency)) {
        table_remark(table, "Load balance %s%s; communication and parallel efficiency are unknown.",
                     balance.text, doubt);
        return;
    }
    table_remark(table, "Parallel efficiency %s = load balance %s x communication efficiency %s%s.",
                 percent_words(100 * split->parallel_efficiency, 0).text, balance.text,
                 percent_words(100 * split->communication_efficiency, 0).text, doubt);
}

static void remark_on_slow_peer(Table *table, const View *view, const TimeSplit *split)
{
    if (!advice_finds_slow_peer(view, split))
        return;
    const Unit unit = view->counter->unit;
    table_remark(table, "The %s is peer %d, with %s of computation; the average is %s.",
                 view_wording(view).slowest, split->busiest_peer, amount_words(split->most_useful, unit).text,
                 amount_words(split->mean_useful, unit).text);
}

static void remark_on_threads(Table *table, const View *view, const TimeSplit *split)
{
    if (split->threads <= 1)
        return;
    /* A summary holds the threads as the counter combines them, whatever is selected. */
    if (view->run->flags & RUN_SUMMARY_ONLY && counter_thread_rule(view->counter) == THREADS_MAX) {
        table_remark(table, "Each routine has the time of its slowest thread.");
    } else {
        table_remark(table, "The threads of a peer are added.");
    }
}

static const char *amount_heading(const TimeSplit *split)
{
    if (split->whole_is != WHOLE_ELAPSED)
        return "profiled";
    return split->threads > 1 ? "all threads" : "elapsed";
}

static void add_split_table(const View *view, const TimeSplit *split)
{
    const double least_share = 0.0005;
    const Column columns[] = {
        {"percent", "%", COLUMN_SHARE, SHOW_ALWAYS, print_share},
        {"amount", amount_heading(split), COLUMN_TIME, SHOW_ALWAYS, print_amount},
        {"name", "spent in", COLUMN_TEXT, SHOW_ALWAYS, print_part},
    };
    Table *table = document_add_table(view->document, "summary", "Summary");
    table_add_columns(table, columns, G_N_ELEMENTS(columns));
    const Parts all = parts_of(split);
    for (size_t i = 0; i < G_N_ELEMENTS(all.parts); i++) {
        if (all.parts[i].amount >= least_share * split->whole)
            table_add_row(table, &(PartRow){.part = &all.parts[i], .whole = split->whole}, ROW_PLAIN);
    }
    remark_on_threads(table, view, split);
    remark_on_unknown_parts(table, split);
    remark_on_efficiencies(table, split);
    if (view->run->flags & RUN_STATISTICS_ONLY) {
        table_remark(table,
                     "Efficiencies need each peer's computation, and the source gives only statistics.");
    }
    remark_on_slow_peer(table, view, split);
}

static void make_brief(Table *table)
{
    table->is_brief = true;
    ranked_table_hide_spread(table);
}

/* The first rows of another analysis, if the run has data for it. */
static bool add_first_rows(View *view, const char *option, unsigned rows, GError **error)
{
    Selection brief = selection_combined(view->selection);
    brief.items = (ItemLimit){.rule = ITEMS_FIRST, .amount = rows};
    brief.sort = dataset_knows_every_self(view->dataset) ? "self" : NULL;
    brief.own_code |= dataset_has(view->dataset, KIND_OWN_LINE);
    g_autoptr(View) brief_view = view_create(view->dataset, &brief, view->document, error);
    if (!brief_view)
        return false;
    const bool added = analysis_named(option)->run(brief_view, error);
    view_take_borrowed(view, brief_view);
    if (added)
        make_brief(view->document->tables->pdata[view->document->tables->len - 1]);
    return added;
}

static bool add_heaviest(View *view, GError **error)
{
    if (dataset_has(view->dataset, KIND_ROUTINE) &&
        !add_first_rows(view, "routines", HEAVIEST_ROUTINES, error))
        return false;
    const bool has_lines =
        dataset_has(view->dataset, KIND_LINE) || dataset_has(view->dataset, KIND_LINE_COUNT);
    return !has_lines || add_first_rows(view, "statements", HEAVIEST_LINES, error);
}

static bool run(View *view, GError **error)
{
    TimeSplit split;
    if (!time_split_find(view, &split, error))
        return false;
    if (view->selection->for_people) {
        if (unit_is_time(view->counter->unit))
            say_setting(view, &split);
        if (split.whole_is != WHOLE_UNKNOWN) {
            add_split_table(view, &split);
        } else if (view->run->flags & RUN_SELF_INCOMPLETE) {
            document_say(view->document,
                         "Without self times, the time cannot be split into computation and waiting");
        }
    } else {
        add_data_table(view, &split);
    }
    if (view->selection->has_one_analysis && !add_heaviest(view, error))
        return false;
    return add_advice(view, &split, error);
}

const Analysis summary_analysis = {
    .option = "summary",
    .summary = "one screen: where the elapsed time went, efficiencies, and what to look at next",
    .run = run,
    .is_digest = true,
    .on_page = PAGE_USUALLY,
};

/* ---- The header's line ---- */

bool say_time_split(View *view, GError **error)
{
    const double least_share = 0.005;
    if ((view->run->peers < 2 && view->run->threads < 2) || !view_sees_libraries(view))
        return true;
    /* The split loads every routine, which a default report otherwise need not. */
    Figure communication = FIGURE_UNKNOWN;
    if (!view_statistic(view, STAT_COMMUNICATION, &communication, error))
        return false;
    if (communication <= 0 && view->run->threads < 2)
        return true;
    if (!dataset_summary(view->dataset, KIND_ROUTINE, error))
        return false;
    TimeSplit split;
    const bool needs_threads = view->run->threads > 1 && (view->counter->method == METHOD_SAMPLING ||
                                                          view_times_parallel_regions(view));
    if (!(needs_threads ? time_split_find(view, &split, error) : time_split_of_average(view, &split, error)))
        return false;
    const Part parts[] = {
        {.label = "MPI", .amount = time_split_mpi(&split)},
        {.label = "OpenMP idle", .amount = split.spent[RUNTIME_OPENMP_IDLE]},
        {.label = "input and output", .amount = split.spent[RUNTIME_IO]},
        {.label = "the profiler", .amount = split.spent[RUNTIME_PROFILER]},
    };
    g_autoptr(GString) rest = g_string_new(NULL);
    double other = split.whole - split.spent[RUNTIME_NONE];
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++) {
        if (!(parts[i].amount >= least_share * split.whole))
            continue;
        g_string_append_printf(rest, ", %s %s", parts[i].label,
                               percent_words(100 * parts[i].amount / split.whole, 0).text);
        other -= parts[i].amount;
    }
    const bool uses_runtime = time_split_mpi(&split) > 0 || split.spent[RUNTIME_OPENMP_IDLE] > 0;
    if (rest->len == 0 && !uses_runtime)
        return true;
    if (other >= least_share * split.whole)
        g_string_append_printf(rest, ", other %s", percent_words(100 * other / split.whole, 0).text);
    document_say(view->document, "Of the %s %s: computation %s%s; see --summary",
                 split.whole_is == WHOLE_ELAPSED ? "elapsed" : "profiled", view_wording(view).noun,
                 percent_words(100 * split.spent[RUNTIME_NONE] / split.whole, 0).text, rest->str);
    return true;
}
