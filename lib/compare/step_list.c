#include "lib/compare/step_list.h"

#include "lib/compare/item_labels.h"
#include "lib/compare/series.h"
#include "lib/compare/steps.h"
#include "lib/util/plural.h"

#include <math.h>

#define LEAST_SHARE 0.01   /* of the run, that a routine's step must come to */
#define WHOLE_RUN_PART 0.1 /* of the chance of a false step */

typedef struct {
    Step step;
    const char *benchmark;
    const LabelledRun *first; /* the first run of its point */
    const LabelledRun *last;  /* and of its last point */
    const Routine *routine;   /* NULL for the whole run */
    const char *label;        /* kept by the list's table */
} StepRow;

typedef struct {
    const HistoryRequest *request;
    Measure measure;
    double chance; /* for each benchmark */
    Table *table;
    GArray *rows;  /* StepRow */
    guint commits; /* the most of any benchmark */
} StepList;

/* ---- One benchmark's steps ---- */

typedef struct {
    StepList *list;
    const char *benchmark;
    const Series *series;
    ItemLabels *labels;
    GArray *of_routines; /* Step */
} BenchmarkSteps;

static StepSearch start_search(const BenchmarkSteps *benchmark)
{
    const Series *series = benchmark->series;
    return (StepSearch){.set = series->set,
                        .points = series->points,
                        .measure = series->measure,
                        .whole_times = series->whole_times,
                        .pace = series->pace,
                        .settings = benchmark->list->request->settings};
}

static void add_row(const BenchmarkSteps *benchmark, Id item, const Step *step)
{
    const Series *series = benchmark->series;
    const Kind kind = series->each->kind;
    const StepRow row = {
        .step = *step,
        .benchmark = benchmark->benchmark,
        .first = series_run_at(series, step->point),
        .last = series_run_at(series, step->last_point),
        .routine = run_set_routine_of(series->set, kind, item),
        .label = table_keep(benchmark->list->table, "%s", item_label(benchmark->labels, kind, item))};
    g_array_append_val(benchmark->list->rows, row);
}

/* The largest mean of any commit. */
static double peak_of(const Series *series, const double *values)
{
    double peak = 0;
    for (guint point = 0; point < series->points->len; point++) {
        const RunGroup runs = series_point(series, point);
        double sum = 0;
        for (guint run = runs.first; run < run_group_end(runs); run++)
            sum += values[run];
        peak = fmax(peak, sum / runs.count);
    }
    return peak;
}

/* The least that any run has. */
static double smallest_whole(const Series *series)
{
    const double *wholes = measure_is_time(series->measure) ? series->whole_times : series->each->sums;
    double smallest = NAN;
    for (guint run = 0; run < run_set_count(series->set); run++) {
        if (wholes[run] > 0)
            smallest = fmin(smallest, wholes[run]);
    }
    return smallest;
}

static int compare_ids(gconstpointer left, gconstpointer right)
{
    return COMPARE(*(const Id *)left, *(const Id *)right);
}

/* The chance of a false step is shared out by the routines' sizes. */
static void add_steps_of_routines(const BenchmarkSteps *benchmark)
{
    const Series *series = benchmark->series;
    const HeavyRoutines *each = series->each;
    StepSearch search = start_search(benchmark);
    search.absolute_floor = LEAST_SHARE * smallest_whole(series);
    double sum_of_peaks = 0;
    for (guint i = 0; i < each->routines->len; i++)
        sum_of_peaks += peak_of(series, heavy_routine_at(each, i)->values);

    for (guint i = 0; i < each->routines->len; i++) {
        const HeavyRoutine *routine = heavy_routine_at(each, i);
        const double peak = peak_of(series, routine->values);
        if (!(peak > search.absolute_floor) ||
            !g_array_binary_search(series->items, &routine->item, compare_ids, NULL))
            continue;
        g_autoptr(GArray) items = g_array_new(FALSE, FALSE, sizeof(Id));
        search.items = g_array_append_val(items, routine->item);
        search.values = routine->values;
        search.chance = benchmark->list->chance * (1 - WHOLE_RUN_PART) * peak / sum_of_peaks;
        g_autoptr(GArray) steps = find_steps(&search);
        for (guint number = 0; number < steps->len; number++)
            add_row(benchmark, routine->item, &g_array_index(steps, Step, number));
        g_array_append_vals(benchmark->of_routines, steps->data, steps->len);
    }
}

/* Those that no routine's step accounts for. */
static void add_steps_of_whole_run(const BenchmarkSteps *benchmark)
{
    const Series *series = benchmark->series;
    g_autofree double *values = g_new(double, run_set_count(series->set));
    for (guint run = 0; run < run_set_count(series->set); run++)
        values[run] = series->whole_times[run] > 0 ? series->whole_times[run] : NAN;
    StepSearch search = start_search(benchmark);
    search.measure = MEASURE_RUN;
    search.values = values;
    search.chance = benchmark->list->chance * WHOLE_RUN_PART;
    search.includes_machine = true;
    g_autoptr(GArray) steps = find_steps(&search);
    for (guint i = 0; i < steps->len; i++) {
        const Step *step = &g_array_index(steps, Step, i);
        if (step_is_of_machine(step) || !steps_hold_one_near(benchmark->of_routines, step))
            add_row(benchmark, NO_ID, step);
    }
}

static bool add_benchmark(StepList *list, RunSet *set, const char *name, GError **error)
{
    const SeriesRequest request = {
        .measure = list->measure, .routine = list->request->routine, .by_commit = true, .keeps_each = true};
    g_autoptr(Series) series = series_create(set, &request, error);
    if (!series)
        return false;
    g_autoptr(ItemLabels) labels = item_labels_create(set);
    g_autoptr(GArray) of_routines = g_array_new(FALSE, FALSE, sizeof(Step));
    const BenchmarkSteps benchmark = {
        .list = list, .benchmark = name, .series = series, .labels = labels, .of_routines = of_routines};
    add_steps_of_routines(&benchmark);
    if (measure_is_time(list->measure) && !request.routine && !selection_filters(set->selection))
        add_steps_of_whole_run(&benchmark);

    list->commits = MAX(list->commits, series->points->len);
    if (series->estimate_remark && list->table->remarks->len == 0)
        table_remark(list->table, "%s", series->estimate_remark);
    run_set_warn_of_differences(set);
    return true;
}

/* ---- The table ---- */

static const StepRow *row_of(const CellSource *source)
{
    return source->row;
}

static Cell print_commit(const CellSource *source)
{
    return text_cell(row_of(source)->first->label);
}

static Cell print_last_commit(const CellSource *source)
{
    const StepRow *row = row_of(source);
    return step_is_drift(&row->step) ? text_cell(row->last->label) : UNKNOWN_CELL;
}

static Cell print_run(const CellSource *source)
{
    return integer_cell(row_of(source)->first->run->id);
}

static Cell print_kind(const CellSource *source)
{
    return text_cell(step_kind(&row_of(source)->step));
}

static Cell print_base(const CellSource *source)
{
    return exact_cell(row_of(source)->step.base);
}

static Cell print_new(const CellSource *source)
{
    return exact_cell(row_of(source)->step.new);
}

static Cell print_difference(const CellSource *source)
{
    const Step *step = &row_of(source)->step;
    return exact_cell(step->new - step->base);
}

static Cell print_change(const CellSource *source)
{
    const Step *step = &row_of(source)->step;
    return real_cell(percent_change(step->base, step->new));
}

static Cell print_adjusted_change(const CellSource *source)
{
    return real_cell(step_adjusted_change(&row_of(source)->step));
}

static Cell print_benchmark(const CellSource *source)
{
    return text_cell(row_of(source)->benchmark);
}

static Cell print_label(const CellSource *source)
{
    return text_cell(row_of(source)->label);
}

static Cell print_routine(const CellSource *source)
{
    const Routine *routine = row_of(source)->routine;
    return routine ? text_cell(routine->name) : UNKNOWN_CELL;
}

static Table *add_table(Document *document, Measure measure)
{
    const ColumnType type = measure_column_type(measure);
    const Column columns[] = {
        {"commit", "commit", COLUMN_NAME, SHOW_ALWAYS, print_commit},
        {"last_commit", "until", COLUMN_NAME, SHOW_ALWAYS, print_last_commit},
        {"run", "run", COLUMN_ID, SHOW_ALWAYS, print_run},
        {"kind", "kind", COLUMN_TEXT, SHOW_ALWAYS, print_kind},
        {"base", "before", type, SHOW_ALWAYS, print_base},
        {"new", "after", type, SHOW_ALWAYS, print_new},
        {"difference", "difference", type, SHOW_ALWAYS, print_difference},
        {"change", "change", COLUMN_CHANGE, SHOW_ALWAYS, print_change},
        {"adjusted_change", "adjusted", COLUMN_CHANGE, SHOW_ALWAYS, print_adjusted_change},
        {"benchmark", "benchmark", COLUMN_NAME, SHOW_ALWAYS, print_benchmark},
        {"name", "routine", COLUMN_ROUTINE, SHOW_ALWAYS, print_label},
        {"routine", "", COLUMN_TEXT, SHOW_DATA, print_routine},
    };
    Table *table = document_add_table(document, "steps", "Steps");
    table_add_columns(table, columns, G_N_ELEMENTS(columns));
    return table;
}

/* The whole runs come last: their steps are mostly the machine's. */
static int compare_rows(gconstpointer left, gconstpointer right)
{
    const StepRow *a = left;
    const StepRow *b = right;
    if (!a->routine != !b->routine)
        return a->routine ? -1 : 1;
    const double a_size = fabs(a->step.new - a->step.base);
    const double b_size = fabs(b->step.new - b->step.base);
    return a_size != b_size ? COMPARE(b_size, a_size) : strcmp(a->label, b->label);
}

static void fill_table(const StepList *list)
{
    g_array_sort(list->rows, compare_rows);
    bool any_is_adjusted = false;
    for (guint i = 0; i < list->rows->len; i++) {
        const StepRow *row = &g_array_index(list->rows, StepRow, i);
        table_add_row(list->table, row, ROW_PLAIN);
        any_is_adjusted |= isfinite(step_adjusted_change(&row->step));
    }
    if (list->rows->len == 0)
        table_remark(list->table, "No step stands out from the noise.");
    if (any_is_adjusted) {
        table_remark(list->table,
                     "The adjusted change is beside the steady routines, so without the machine's part.");
    }
}

bool list_steps(const GPtrArray *sets, const GPtrArray *benchmarks, const HistoryRequest *request,
                GError **error)
{
    const RunSet *first = sets->pdata[0];
    Document *document = first->document;
    const MeasureSet asked = request->settings->measures;
    const Measure measure = asked ? measures_first(asked) : series_default_measure(first, false);
    if (measure != MEASURE_SELF && measure != MEASURE_TOTAL && measure != MEASURE_CALLS) {
        return fail(error, ERROR_USAGE, "--steps follows routines' self, total or calls, not %s",
                    measure_name(measure));
    }

    g_autoptr(GArray) rows = g_array_new(FALSE, FALSE, sizeof(StepRow));
    StepList list = {.request = request,
                     .measure = measure,
                     .chance = FALSE_STEP_CHANCE / sets->len,
                     .table = add_table(document, measure),
                     .rows = rows};
    /* A routine need not be in every benchmark. */
    g_autoptr(GError) absence = NULL;
    for (guint i = 0; i < sets->len; i++) {
        g_autoptr(GError) cause = NULL;
        if (add_benchmark(&list, sets->pdata[i], benchmarks->pdata[i], &cause))
            continue;
        if (!g_error_matches(cause, PROFKIT_ERROR, ERROR_NO_DATA)) {
            g_propagate_error(error, g_steal_pointer(&cause));
            return false;
        }
        if (!absence)
            absence = g_steal_pointer(&cause);
    }
    if (list.commits == 0) {
        g_propagate_error(error, g_steal_pointer(&absence));
        return false;
    }

    g_autofree char *of_benchmarks =
        sets->len > 1 ? g_strdup_printf(" of %u benchmarks", sets->len) : g_strdup("");
    document_say(document, "Steps in %s over %u commit%s%s", measure_title(first, measure).text, list.commits,
                 plural(list.commits), of_benchmarks);
    json_object_set_new(document->properties, "metric", json_string(measure_name(measure)));
    fill_table(&list);
    return true;
}
