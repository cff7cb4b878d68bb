/* Series of values over a row of positions, for the page to draw. */
#pragma once

#include "lib/model/unit.h"

#include <glib.h>
#include <stdbool.h>

typedef enum {
    CHART_RATIOS,  /* a line for each series, with both axes logarithmic */
    CHART_HISTORY, /* `points` in place of positions and series; the axis names their figure */
    CHART_STACKED  /* amounts in the document's unit: a bar at each position, with a part for each series */
} ChartKind;

typedef struct {
    char *name;
    double *values;    /* by position; finite */
    bool is_reference; /* drawn faintly: an ideal, or all the rest */
} ChartSeries;

typedef struct {
    char *label;
    double mean; /* these two are NAN if unknown */
    double error;
    const char *mark; /* static: "step", or NULL */
} ChartPoint;

typedef struct {
    ChartKind kind;
    char *title;
    char *axis;        /* what the positions are: "ranks" */
    GArray *positions; /* double, rising */
    GArray *series;    /* ChartSeries */
    GArray *points;    /* ChartPoint; these three are of a history */
    char *benchmark;
    Unit unit; /* borrows its words */
} Chart;

Chart *chart_create(ChartKind kind, const char *title, const char *axis);
void chart_destroy(Chart *chart);

/* All positions come first. Gives the series' values, which start as 0. */
double *chart_add_series(Chart *chart, const char *name, bool is_reference);
