#include "lib/compare/history_table.h"

#include "lib/compare/steps.h"
#include "lib/report/run_list.h"

#include <math.h>

/* The error is what the repeats show, and at least that of counting samples. */
static PointMean mean_of_point(const Series *series, const double *values, RunGroup runs)
{
    PointMean point = {0};
    double squares = 0;
    for (guint run = runs.first; run < run_group_end(runs); run++) {
        if (isnan(values[run]))
            continue;
        const double deviation = values[run] - point.mean;
        point.runs++;
        point.mean += deviation / point.runs;
        squares += deviation * (values[run] - point.mean);
    }
    if (point.runs == 0)
        return (PointMean){.mean = NAN, .error = NAN};

    const RunGroup first = {.first = runs.first, .count = 1};
    const double sample =
        measure_is_time(series->measure) ? run_set_sample_weight(series->set, first, false) : 0;
    const double of_counting = sample > 0 ? sample * point.mean : NAN;
    const double of_repeats = point.runs > 1 ? squares / (point.runs - 1) : NAN;
    point.error = sqrt(fmax(of_counting, of_repeats) / point.runs);
    return point;
}

PointMean *series_means(const Series *series)
{
    g_autofree double *without_copies =
        values_without_copies(series->set, series->values, series->whole_times);
    PointMean *means = g_new(PointMean, series->points->len);
    for (guint point = 0; point < series->points->len; point++) {
        const RunGroup runs = series_point(series, point);
        const bool has_copies =
            runs.count > 1 && !run_set_is_exact(series->set) && !measure_is_count(series->measure);
        means[point] = mean_of_point(series, has_copies ? without_copies : series->values, runs);
        bool is_absent = true;
        for (guint run = runs.first; run < run_group_end(runs); run++)
            is_absent &= series->is_absent[run];
        if (is_absent) {
            means[point].mean = NAN;
            means[point].error = NAN;
        }
    }
    return means;
}

typedef struct {
    const Series *series;
    guint point;
    const LabelledRun *first; /* of its runs */
    const PointMean *mean;    /* in the array of all */
    const Step *step;         /* that is at it, or drifts through it; may be NULL */
} HistoryRow;

static Cell print_run(const CellSource *source)
{
    const HistoryRow *row = source->row;
    return integer_cell(row->first->run->id);
}

static Cell print_commit(const CellSource *source)
{
    const HistoryRow *row = source->row;
    return text_cell(row->first->label);
}

static Cell print_name(const CellSource *source)
{
    const HistoryRow *row = source->row;
    return text_cell(row->first->run->name);
}

static Cell print_imported(const CellSource *source)
{
    const HistoryRow *row = source->row;
    return date_cell(source->table, row->first->run->imported);
}

static Cell print_runs(const CellSource *source)
{
    const HistoryRow *row = source->row;
    return integer_cell(row->mean->runs);
}

static Cell print_value(const CellSource *source)
{
    const HistoryRow *row = source->row;
    return exact_cell(row->mean->mean);
}

static Cell print_error(const CellSource *source)
{
    const HistoryRow *row = source->row;
    return real_cell(row->mean->error);
}

static Cell print_percent(const CellSource *source)
{
    const HistoryRow *row = source->row;
    const Series *series = row->series;
    if (series->measure != MEASURE_SELF && series->measure != MEASURE_TOTAL)
        return UNKNOWN_CELL;
    const PointMean whole = mean_of_point(series, series->whole_times, series_point(series, row->point));
    return real_cell(100 * row->mean->mean / whole.mean);
}

static Cell print_change(const CellSource *source)
{
    const HistoryRow *row = source->row;
    if (row->point == 0)
        return BLANK_CELL;
    const PointMean *previous = row->mean - 1;
    return real_cell(100 * (row->mean->mean / previous->mean - 1));
}

static Cell print_step(const CellSource *source)
{
    const HistoryRow *row = source->row;
    return flag_cell(row->step && !step_is_drift(row->step));
}

static Cell print_step_mark(const CellSource *source)
{
    const HistoryRow *row = source->row;
    if (!row->step)
        return BLANK_CELL;
    return text_cell(step_is_drift(row->step) ? "drift" : "step");
}

static Cell print_tags(const CellSource *source)
{
    const HistoryRow *row = source->row;
    return tags_cell(source->table, row->first->run->tags);
}

static Cell print_estimated(const CellSource *source)
{
    const HistoryRow *row = source->row;
    return flag_cell(row->series->estimate_remark != NULL);
}

static const Step *step_at(const GArray *steps, guint point)
{
    for (guint i = 0; i < steps->len; i++) {
        const Step *step = &g_array_index(steps, Step, i);
        if (step->point <= point && point <= step->last_point)
            return step;
    }
    return NULL;
}

Table *tabulate_history(const Series *series, const PointMean *means, const GArray *steps, bool by_commit)
{
    const char *figure =
        series->measure == MEASURE_RUN ? run_set_wording(series->set).noun : measure_name(series->measure);
    const ColumnType type = measure_column_type(series->measure);
    const Visibility of_commits = by_commit ? SHOW_ALWAYS : SHOW_NEVER;
    const Visibility of_runs = by_commit ? SHOW_NEVER : SHOW_ALWAYS;
    const Column columns[] = {
        {"commit", "commit", COLUMN_NAME, of_commits, print_commit},
        {"run", by_commit ? "first run" : "run", COLUMN_ID, SHOW_ALWAYS, print_run},
        {"name", "name", COLUMN_NAME, of_runs, print_name},
        {"imported", "imported", COLUMN_TEXT, SHOW_ALWAYS, print_imported},
        {"runs", "runs", COLUMN_COUNT, of_commits, print_runs},
        {"value", figure, type, by_commit ? SHOW_DATA : SHOW_ALWAYS, print_value},
        {"mean", "mean", type, of_commits, print_value},
        {"error", "error", type, of_commits, print_error},
        {"percent", "%", COLUMN_PERCENT, SHOW_ALWAYS, print_percent},
        {"change", "change", COLUMN_CHANGE, SHOW_ALWAYS, print_change},
        {"step", "", COLUMN_TEXT, SHOW_DATA, print_step},
        {"mark", "", COLUMN_TEXT, SHOW_PEOPLE, print_step_mark},
        {"tags", "tags", COLUMN_NAME, of_runs, print_tags},
        {"estimated", "", COLUMN_TEXT, SHOW_DATA, print_estimated},
    };
    Table *table = document_add_table(series->set->document, "history", by_commit ? "Commits" : "Runs");
    table_add_columns(table, columns, G_N_ELEMENTS(columns));
    for (guint point = 0; point < series->points->len; point++) {
        const HistoryRow row = {.series = series,
                                .point = point,
                                .first = series_run_at(series, point),
                                .mean = &means[point],
                                .step = step_at(steps, point)};
        table_add_row(table, &row, ROW_PLAIN);
    }
    if (series->estimate_remark)
        table_remark(table, "%s", series->estimate_remark);
    return table;
}
