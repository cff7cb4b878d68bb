#include "lib/compare/measure.h"

#include "lib/document/estimate.h"

#include <inttypes.h>
#include <math.h>

static const struct {
    const char *name;
    const char *title; /* without the words that depend on the counter */
    ColumnType column_type;
} measure_info[MEASURE_COUNT] = {
    [MEASURE_SELF] = {"self", "self ", COLUMN_TIME},
    [MEASURE_TOTAL] = {"total", "total ", COLUMN_TIME},
    [MEASURE_CALLS] = {"calls", "calls", COLUMN_COUNT},
    [MEASURE_LINES] = {"lines", "executions", COLUMN_COUNT},
    [MEASURE_IMBALANCE] = {"imbalance", " peer over the average", COLUMN_NUMBER},
    [MEASURE_RUN] = {"run", "", COLUMN_TIME},
    [MEASURE_SHARE] = {"share", "share of the ", COLUMN_PERCENT},
};

const char *measure_name(Measure measure)
{
    return measure_info[measure].name;
}

Words measure_title(const RunSet *set, Measure measure)
{
    const Wording wording = run_set_wording(set);
    const char *before = measure == MEASURE_IMBALANCE ? wording.slowest : "";
    const char *after = measure_is_time(measure) || measure == MEASURE_SHARE ? wording.noun : "";
    Words title;
    g_snprintf(title.text, sizeof title.text, "%s%s%s", before, measure_info[measure].title, after);
    return title;
}

ColumnType measure_column_type(Measure measure)
{
    return measure_info[measure].column_type;
}

Measure measures_first(MeasureSet measures)
{
    return (Measure)__builtin_ctz(measures);
}

Kind measure_kind(const RunSet *set, Measure measure)
{
    return measure == MEASURE_LINES ? KIND_LINE_COUNT : run_set_routine_kind(set);
}

Slot measure_slot(Measure measure, Kind kind)
{
    if (measure_is_count(measure))
        return SLOT_CALLS;
    if (measure == MEASURE_TOTAL || kind == KIND_LOOP)
        return SLOT_TOTAL;
    return SLOT_SELF;
}

static bool has_or_estimates(const Dataset *dataset, Kind kind)
{
    return dataset_has(dataset, kind) || (kind == KIND_PATH && dataset_has(dataset, KIND_ARC));
}

bool measure_available(const RunSet *set, Measure measure, Kind kind, GError **error)
{
    for (guint i = 0; i < run_set_count(set); i++) {
        const LabelledRun *labelled = run_set_at(set, i);
        const Run *run = labelled->run;
        if (measure == MEASURE_IMBALANCE && labelled->peers < 2)
            return fail(error, ERROR_NO_DATA, "imbalance needs several peers, and '%s' has one", run->name);
        if (!has_or_estimates(labelled->view->dataset, kind)) {
            return fail(error, ERROR_NO_DATA, "'%s' (%s) has no %s; they come from %s", run->name,
                        run->format, view_kind_words(labelled->view, kind), kind_info(kind)->provided_by);
        }
    }
    if (!run_set_knows(set, kind, measure_slot(measure, kind))) {
        const Measure lacking = measure == MEASURE_IMBALANCE ? MEASURE_SELF : measure;
        return fail(error, ERROR_NO_DATA,
                    "not all of these runs record '%s' for their %s; choose another --metric",
                    measure_name(lacking), kind_info(kind)->name);
    }
    return true;
}

bool measure_is_exact(const RunSet *set, Measure measure)
{
    if (measure == MEASURE_CALLS)
        return !run_set_has_flag(set, RUN_LOSSY_CALLS);
    return measure == MEASURE_LINES;
}

const char *measure_estimate_remark(const RunSet *set, Measure measure, Kind kind)
{
    if (measure == MEASURE_RUN)
        return NULL;
    const bool measured_arcs = run_set_has_flag(set, RUN_MEASURED_ARCS);
    if (kind == KIND_PATH && !run_set_has_kind(set, KIND_PATH))
        return PATH_ESTIMATE_REMARK("Call paths are", measured_arcs);
    if (kind == KIND_ROUTINE && set->selection->focus && !run_set_has_kind(set, KIND_PATH))
        return PATH_ESTIMATE_REMARK("Every figure is", measured_arcs);
    if (measure == MEASURE_TOTAL && run_set_has_flag(set, RUN_ESTIMATED_TOTALS))
        return ESTIMATE_REMARK("Totals are");
    return NULL;
}

Unit measure_unit(const RunSet *set, Measure measure)
{
    return measure_is_time(measure) ? set->document->unit : UNIT_NUMBER;
}

static bool is_integer(long double value)
{
    return value == floorl(value) && fabsl(value) < 0x1p63L;
}

Words measure_words(const RunSet *set, Measure measure, long double value)
{
    if (measure == MEASURE_SHARE)
        return percent_words((double)value, 1);
    if (measure == MEASURE_IMBALANCE) {
        Words factor = number_words((double)value, 2);
        g_strlcat(factor.text, "x", sizeof factor.text);
        return factor;
    }
    if (measure_is_count(measure) && is_integer(value)) {
        /* A double would lose the last digits of a large count, and those may be the whole change. */
        Words count;
        g_snprintf(count.text, sizeof count.text, "%" PRId64, (int64_t)value);
        return count;
    }
    return amount_words((double)value, measure_unit(set, measure));
}

double measure_data_value(const RunSet *set, Measure measure, long double value)
{
    return (double)value / (double)unit_data_scale(measure_unit(set, measure));
}

Cell exact_cell(long double value)
{
    return is_integer(value) ? integer_cell((int64_t)value) : real_cell((double)value);
}

double percent_change(long double base, long double new)
{
    if (new == base)
        return 0;
    return (double)(100 * (new - base) / base);
}
