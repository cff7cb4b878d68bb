#include "lib/document/chart.h"

static void series_clear(gpointer pointer)
{
    ChartSeries *series = pointer;
    g_free(series->name);
    g_free(series->values);
}

static void point_clear(gpointer pointer)
{
    ChartPoint *point = pointer;
    g_free(point->label);
}

Chart *chart_create(ChartKind kind, const char *title, const char *axis)
{
    Chart *chart = g_new(Chart, 1);
    *chart = (Chart){.kind = kind,
                     .title = g_strdup(title),
                     .axis = g_strdup(axis),
                     .positions = g_array_new(FALSE, FALSE, sizeof(double)),
                     .points = g_array_new(FALSE, FALSE, sizeof(ChartPoint)),
                     .series = g_array_new(FALSE, FALSE, sizeof(ChartSeries))};
    g_array_set_clear_func(chart->series, series_clear);
    g_array_set_clear_func(chart->points, point_clear);
    return chart;
}

void chart_destroy(Chart *chart)
{
    if (!chart)
        return;
    g_free(chart->title);
    g_free(chart->axis);
    g_array_unref(chart->positions);
    g_array_unref(chart->series);
    g_array_unref(chart->points);
    g_free(chart->benchmark);
    g_free(chart);
}

double *chart_add_series(Chart *chart, const char *name, bool is_reference)
{
    const ChartSeries series = {.name = g_strdup(name),
                                .values = g_new0(double, chart->positions->len),
                                .is_reference = is_reference};
    g_array_append_val(chart->series, series);
    return series.values;
}
