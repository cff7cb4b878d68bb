/* A measure is what is compared, as --metric names it: a figure of each item, or the whole run's time. */
#pragma once

#include "lib/compare/run_set.h"

typedef enum {
    MEASURE_SELF,
    MEASURE_TOTAL,
    MEASURE_CALLS,
    MEASURE_LINES,
    MEASURE_IMBALANCE,
    MEASURE_RUN,
    MEASURE_SHARE, /* only in budgets */
    MEASURE_COUNT
} Measure;

/* Those that --metric takes come first. */
enum { NAMED_MEASURES = MEASURE_SHARE };

const char *measure_name(Measure measure);               /* "self", "calls", ... */
Words measure_title(const RunSet *set, Measure measure); /* "self time", "total cycles", "calls", ... */

/* Measures, as a bit for each. */
typedef unsigned MeasureSet;

static inline MeasureSet measure_bit(Measure measure)
{
    return 1U << measure;
}

static inline bool measures_hold(MeasureSet measures, Measure measure)
{
    return (measures & measure_bit(measure)) != 0;
}

/* Of a set that is not empty. */
Measure measures_first(MeasureSet measures);

static inline bool measure_is_time(Measure measure)
{
    return measure == MEASURE_SELF || measure == MEASURE_TOTAL || measure == MEASURE_RUN;
}

static inline bool measure_is_count(Measure measure)
{
    return measure == MEASURE_CALLS || measure == MEASURE_LINES;
}

/* The items that have the measure: line counts, or else the set's routines. */
Kind measure_kind(const RunSet *set, Measure measure);

/* The figure of a kind that a measure reads. A loop's total stands for its self time. */
Slot measure_slot(Measure measure, Kind kind);

/* Whether the runs have what it takes; else ERROR_NO_DATA says so. */
bool measure_available(const RunSet *set, Measure measure, Kind kind, GError **error);

/* Whether it is a count that has no noise in these runs. */
bool measure_is_exact(const RunSet *set, Measure measure);

/* The sentence to show if the figures of some run are estimated; NULL if all were measured. */
const char *measure_estimate_remark(const RunSet *set, Measure measure, Kind kind);

Unit measure_unit(const RunSet *set, Measure measure);
ColumnType measure_column_type(Measure measure);

/* A value with its unit: "1.20 s", "4000", "1.25x". */
Words measure_words(const RunSet *set, Measure measure, long double value);

/* A value as JSON has it outside tables: a time in seconds. */
double measure_data_value(const RunSet *set, Measure measure, long double value);

/* An integer if the value is whole, so that a large count stays exact. */
Cell exact_cell(long double value);

/* The percentage by which new exceeds base; not finite if only base is 0. */
double percent_change(long double base, long double new);
