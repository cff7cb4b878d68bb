#include "lib/compare/history_charts.h"

#include "lib/compare/benchmark.h"
#include "lib/compare/history_table.h"
#include "lib/compare/item_labels.h"
#include "lib/compare/steps.h"
#include "lib/document/chart.h"

#include <inttypes.h>
#include <math.h>

/* A point takes about 120 bytes of the page. */
enum { ROUTINES_CHARTED = 30, POINTS_OF_ROUTINES = 20000 };

typedef struct {
    const HistoryRequest *request;
    const char *benchmark;
    guint most_points; /* in the charts of its routines */
    GPtrArray *charts;
} Charting;

static char *point_label(const Series *series, guint point)
{
    const LabelledRun *first = series_run_at(series, point);
    return first->label ? g_strdup(first->label) : g_strdup_printf("run %" PRId64, first->run->id);
}

static void add_chart(const Charting *charting, const Series *series, const char *subject)
{
    Chart *chart = chart_create(CHART_HISTORY, subject, measure_title(series->set, series->measure).text);
    chart->benchmark = g_strdup(benchmark_words(charting->benchmark));
    chart->unit = measure_unit(series->set, series->measure);
    g_ptr_array_add(charting->charts, chart);

    g_autofree PointMean *means = series_means(series);
    for (guint point = 0; point < series->points->len; point++) {
        const ChartPoint drawn = {
            .label = point_label(series, point), .mean = means[point].mean, .error = means[point].error};
        g_array_append_val(chart->points, drawn);
    }

    g_autoptr(GArray) steps = history_steps(series, charting->request->settings);
    for (guint i = 0; i < steps->len; i++) {
        const Step *step = &g_array_index(steps, Step, i);
        for (guint point = step->point; point <= step->last_point; point++)
            g_array_index(chart->points, ChartPoint, point).mark = step_kind(step);
    }
}

static void chart_whole_run(const Charting *charting, const Series *all)
{
    const guint runs = run_set_count(all->set);
    g_autofree double *values = g_new(double, runs);
    g_autofree bool *is_absent = g_new0(bool, runs);
    for (guint run = 0; run < runs; run++)
        values[run] = all->whole_times[run] > 0 ? all->whole_times[run] : NAN;
    g_autoptr(GArray) no_items = g_array_new(FALSE, FALSE, sizeof(Id));
    Series whole = *all;
    whole.measure = MEASURE_RUN;
    whole.items = no_items;
    whole.values = values;
    whole.is_absent = is_absent;
    add_chart(charting, &whole, WHOLE_RUN_SUBJECT);
}

static void chart_routine(const Charting *charting, const Series *all, const HeavyRoutine *routine,
                          const char *label)
{
    const guint runs = run_set_count(all->set);
    g_autofree bool *is_absent = g_new(bool, runs);
    for (guint run = 0; run < runs; run++)
        is_absent[run] = routine->values[run] == 0;
    g_autoptr(GArray) items = g_array_new(FALSE, FALSE, sizeof(Id));
    Series one = *all;
    one.items = g_array_append_val(items, routine->item);
    one.values = routine->values;
    one.is_absent = is_absent;
    add_chart(charting, &one, label);
}

typedef struct {
    const HeavyRoutine *routine;
    double peak;
} Candidate;

static int heavier_first(gconstpointer left, gconstpointer right)
{
    return COMPARE(((const Candidate *)right)->peak, ((const Candidate *)left)->peak);
}

static int compare_ids(gconstpointer left, gconstpointer right)
{
    return COMPARE(*(const Id *)left, *(const Id *)right);
}

static void chart_heaviest(const Charting *charting, const Series *all)
{
    g_autoptr(GArray) candidates = g_array_new(FALSE, FALSE, sizeof(Candidate));
    for (guint i = 0; i < all->each->routines->len; i++) {
        Candidate candidate = {.routine = heavy_routine_at(all->each, i)};
        for (guint run = 0; run < run_set_count(all->set); run++)
            candidate.peak = fmax(candidate.peak, candidate.routine->values[run]);
        if (candidate.peak > 0 &&
            g_array_binary_search(all->items, &candidate.routine->item, compare_ids, NULL))
            g_array_append_val(candidates, candidate);
    }
    g_array_sort(candidates, heavier_first);

    g_autoptr(ItemLabels) labels = item_labels_create(all->set);
    const guint most = CLAMP(charting->most_points / all->points->len, 1, ROUTINES_CHARTED);
    for (guint i = 0; i < MIN(candidates->len, most); i++) {
        const HeavyRoutine *routine = g_array_index(candidates, Candidate, i).routine;
        chart_routine(charting, all, routine, item_label(labels, all->each->kind, routine->item));
    }
}

static bool chart_benchmark(const Charting *charting, RunSet *set, GError **error)
{
    const HistoryRequest *request = charting->request;
    const MeasureSet asked = request->settings->measures;
    Measure measure = asked ? measures_first(asked) : MEASURE_RUN;
    if (measure == MEASURE_RUN)
        measure = series_default_measure(set, false);
    const bool charts_each = measure == MEASURE_SELF || measure == MEASURE_TOTAL || measure == MEASURE_CALLS;

    const SeriesRequest wanted = {.measure = measure,
                                  .routine = request->routine,
                                  .by_commit = true,
                                  .keeps_each = charts_each,
                                  .keeps_light = true};
    g_autoptr(Series) all = series_create(set, &wanted, error);
    if (!all)
        return false;

    /* The first chart is of what the table follows. Totals of several routines overlap, so have no sum. */
    const bool has_sum = request->routine ? all->items->len > 1 : measure != MEASURE_TOTAL;
    if (measure_is_time(measure) && history_is_of_whole_run(set, request)) {
        chart_whole_run(charting, all);
    } else if (has_sum || !charts_each) {
        add_chart(charting, all, history_subject(set, request));
    }
    if (charts_each)
        chart_heaviest(charting, all);
    return true;
}

GPtrArray *history_charts(const GPtrArray *sets, const GPtrArray *benchmarks, const HistoryRequest *request,
                          GError **error)
{
    g_autoptr(GPtrArray) charts = g_ptr_array_new_with_free_func((GDestroyNotify)chart_destroy);
    for (guint i = 0; i < sets->len; i++) {
        const Charting charting = {.request = request,
                                   .benchmark = benchmarks->pdata[i],
                                   .most_points = POINTS_OF_ROUTINES / sets->len,
                                   .charts = charts};
        const guint earlier = charts->len;
        g_autoptr(GError) cause = NULL;
        /* A routine need not be in every benchmark. */
        if (!chart_benchmark(&charting, sets->pdata[i], &cause) &&
            !g_error_matches(cause, PROFKIT_ERROR, ERROR_NO_DATA)) {
            g_propagate_error(error, g_steal_pointer(&cause));
            return NULL;
        }
        const bool is_tabulated = g_strcmp0(charting.benchmark, request->benchmark) == 0;
        if (is_tabulated && charts->len > earlier)
            g_ptr_array_insert(charts, 0, g_ptr_array_steal_index(charts, earlier));
    }
    return g_steal_pointer(&charts);
}
