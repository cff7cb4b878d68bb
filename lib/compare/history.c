#include "lib/compare/history.h"

#include "lib/compare/series.h"
#include "lib/compare/significance.h"
#include "lib/compare/steps.h"
#include "lib/report/describe.h"
#include "lib/report/run_list.h"
#include "lib/util/plural.h"

#include <inttypes.h>
#include <math.h>

/* The rest of the run stepped too if it made this part of the routine's step, both as logarithms. */
#define SHARED_STEP_PART 0.7

/* A sparkline of times spans at least this part of the least, lest noise look like change. */
#define LEAST_SPARKLINE_RANGE 0.25

static Measure default_measure(const RunSet *set, bool of_whole_run)
{
    const Dataset *newest = run_set_newest(set)->view->dataset;
    const Kind kind = run_set_routine_kind(set);
    if (dataset_knows(newest, kind, SLOT_SELF))
        return of_whole_run ? MEASURE_RUN : MEASURE_SELF;
    if (dataset_knows(newest, kind, SLOT_TOTAL))
        return of_whole_run ? MEASURE_RUN : MEASURE_TOTAL;
    if (dataset_knows(newest, kind, SLOT_CALLS) && !of_whole_run)
        return MEASURE_CALLS;
    return MEASURE_LINES;
}

/* ---- Steps ---- */

static StepCriteria step_criteria(const Series *series, const Settings *settings)
{
    const RunSet *set = series->set;
    StepCriteria criteria = {.relative_floor = (double)settings_floor_for_listing(settings, series->measure)};
    if (measure_is_count(series->measure)) {
        criteria.drift = measure_is_exact(set, series->measure) ? 0 : LOSSY_CALLS_DRIFT;
        return criteria;
    }
    criteria.drift = run_set_drift(set);
    if (series->measure == MEASURE_IMBALANCE)
        return criteria;

    for (guint run = 0; run < run_set_count(set); run++) {
        const RunGroup alone = {.first = run, .count = 1};
        criteria.sample_weight = fmax(criteria.sample_weight, run_set_sample_weight(set, alone, false));
    }
    criteria.rounding = run_set_rounding(set);
    criteria.absolute_floor = criteria.rounding;
    return criteria;
}

/* Whether each run starts a new level. Runs that lack the figure are passed over. */
static bool *find_stepped_runs(const Series *series, const Settings *settings)
{
    const guint runs = run_set_count(series->set);
    g_autofree double *known_values = g_new(double, runs);
    g_autofree guint *known_runs = g_new(guint, runs);
    guint known = 0;
    for (guint run = 0; run < runs; run++) {
        if (isfinite(series->values[run])) {
            known_values[known] = series->values[run];
            known_runs[known] = run;
            known++;
        }
    }

    const StepCriteria criteria = step_criteria(series, settings);
    g_autofree bool *starts_level = g_new0(bool, runs);
    find_steps(known_values, known, &criteria, starts_level);
    bool *stepped = g_new0(bool, runs);
    for (guint i = 0; i < known; i++)
        stepped[known_runs[i]] = starts_level[i];
    return stepped;
}

/* The runs from one step to the next. Means are over those that have the figure. */
typedef struct {
    RunGroup runs;
    double mean;
    double mean_whole_time;
} Level;

static Level level_from(const Series *series, const bool *stepped, guint first)
{
    guint end = first + 1;
    while (end < run_set_count(series->set) && !stepped[end])
        end++;

    double sum = 0;
    double sum_of_whole_times = 0;
    guint known = 0;
    for (guint run = first; run < end; run++) {
        if (isfinite(series->values[run])) {
            sum += series->values[run];
            sum_of_whole_times += series->whole_times[run];
            known++;
        }
    }
    return (Level){.runs = {.first = first, .count = end - first},
                   .mean = known > 0 ? sum / known : NAN,
                   .mean_whole_time = known > 0 ? sum_of_whole_times / known : NAN};
}

static bool rest_stepped_too(const Level *before, const Level *after)
{
    const double rest_before = before->mean_whole_time - before->mean;
    const double rest_after = after->mean_whole_time - after->mean;
    return log(rest_after / rest_before) / log(after->mean / before->mean) > SHARED_STEP_PART;
}

static void remark_on_step(const Series *series, const Level *before, const Level *after, Table *table)
{
    const RunSet *set = series->set;
    const LabelledRun *first = run_set_at(set, after->runs.first);
    const double change = percent_change(before->mean, after->mean);

    g_autoptr(GString) text = g_string_new(NULL);
    g_string_printf(text, "Stepped %s at run %" PRId64, after->mean > before->mean ? "up" : "down",
                    first->run->id);
    if (first->label)
        g_string_append_printf(text, ", commit %s", first->label);
    g_string_append_printf(text, ": %s to %s", measure_words(set, series->measure, before->mean).text,
                           measure_words(set, series->measure, after->mean).text);
    if (isfinite(change))
        g_string_append_printf(text, " (%s)", percent_change_words(change).text);
    g_string_append_c(text, '.');
    if (series->measure == MEASURE_SELF && run_set_follows_speed(set) && rest_stepped_too(before, after))
        g_string_append(text, " So did the rest of the run, as on another machine.");
    table_remark(table, "%s", text->str);
}

static json_t *step_to_json(const Series *series, const Level *before, const Level *after)
{
    const RunSet *set = series->set;
    const LabelledRun *first = run_set_at(set, after->runs.first);
    const double change = percent_change(before->mean, after->mean);
    json_t *step = json_object();
    json_object_set_new(step, "run", json_integer(first->run->id));
    json_object_set_new(step, "commit", json_text(first->label));
    json_object_set_new(step, "base", json_real(measure_data_value(set, series->measure, before->mean)));
    json_object_set_new(step, "new", json_real(measure_data_value(set, series->measure, after->mean)));
    json_object_set_new(step, "change", isfinite(change) ? json_real(change) : json_null());
    return step;
}

static void describe_steps(const Series *series, const bool *stepped, Table *table)
{
    const guint runs = run_set_count(series->set);
    json_t *steps = json_array();
    Level before = level_from(series, stepped, 0);
    while (run_group_end(before.runs) < runs) {
        const Level after = level_from(series, stepped, run_group_end(before.runs));
        remark_on_step(series, &before, &after, table);
        json_array_append_new(steps, step_to_json(series, &before, &after));
        before = after;
    }
    if (json_array_size(steps) == 0 && runs > 1)
        table_remark(table, "No step stands out from the noise.");
    json_object_set_new(series->set->document->properties, "steps", steps);
}

/* ---- The table ---- */

typedef struct {
    const Series *series;
    guint number; /* in the set */
    const Run *run;
    double value;
    bool stepped;
} HistoryRow;

static Cell print_run(const CellSource *source)
{
    const HistoryRow *row = source->row;
    return integer_cell(row->run->id);
}

static Cell print_name(const CellSource *source)
{
    const HistoryRow *row = source->row;
    return text_cell(row->run->name);
}

static Cell print_imported(const CellSource *source)
{
    const HistoryRow *row = source->row;
    return date_cell(source->table, row->run->imported);
}

static Cell print_value(const CellSource *source)
{
    const HistoryRow *row = source->row;
    return exact_cell(row->value);
}

static Cell print_percent(const CellSource *source)
{
    const HistoryRow *row = source->row;
    const Measure measure = row->series->measure;
    if (measure != MEASURE_SELF && measure != MEASURE_TOTAL)
        return UNKNOWN_CELL;
    return real_cell(100 * row->value / row->series->whole_times[row->number]);
}

static Cell print_change(const CellSource *source)
{
    const HistoryRow *row = source->row;
    if (row->number == 0)
        return BLANK_CELL;
    const double previous = row->series->values[row->number - 1];
    return real_cell(100 * (row->value / previous - 1));
}

static Cell print_step(const CellSource *source)
{
    const HistoryRow *row = source->row;
    return flag_cell(row->stepped);
}

static Cell print_step_mark(const CellSource *source)
{
    const HistoryRow *row = source->row;
    return row->stepped ? text_cell("step") : BLANK_CELL;
}

static Cell print_tags(const CellSource *source)
{
    const HistoryRow *row = source->row;
    return tags_cell(source->table, row->run->tags);
}

static Cell print_estimated(const CellSource *source)
{
    const HistoryRow *row = source->row;
    return flag_cell(row->series->estimate_remark != NULL);
}

static Table *add_table(const Series *series, const bool *stepped)
{
    const char *value_heading =
        series->measure == MEASURE_RUN ? run_set_wording(series->set).noun : measure_name(series->measure);
    const Column columns[] = {
        {"run", "run", COLUMN_ID, SHOW_ALWAYS, print_run},
        {"name", "name", COLUMN_NAME, SHOW_ALWAYS, print_name},
        {"imported", "imported", COLUMN_TEXT, SHOW_ALWAYS, print_imported},
        {"value", value_heading, measure_column_type(series->measure), SHOW_ALWAYS, print_value},
        {"percent", "%", COLUMN_PERCENT, SHOW_ALWAYS, print_percent},
        {"change", "change", COLUMN_CHANGE, SHOW_ALWAYS, print_change},
        {"step", "", COLUMN_TEXT, SHOW_DATA, print_step},
        {"mark", "", COLUMN_TEXT, SHOW_PEOPLE, print_step_mark},
        {"tags", "tags", COLUMN_NAME, SHOW_ALWAYS, print_tags},
        {"estimated", "", COLUMN_TEXT, SHOW_DATA, print_estimated},
    };
    const RunSet *set = series->set;
    Table *table = document_add_table(set->document, "history", "Runs");
    table_add_columns(table, columns, G_N_ELEMENTS(columns));
    for (guint run = 0; run < run_set_count(set); run++) {
        const HistoryRow row = {.series = series,
                                .number = run,
                                .run = run_set_at(set, run)->run,
                                .value = series->values[run],
                                .stepped = stepped[run]};
        table_add_row(table, &row, ROW_PLAIN);
    }
    if (series->estimate_remark)
        table_remark(table, "%s", series->estimate_remark);
    return table;
}

/* ---- The header ---- */

static char *draw_sparkline(const Series *series)
{
    static const char *const bars[] = {"▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
    const guint tallest = G_N_ELEMENTS(bars) - 1;
    const guint runs = run_set_count(series->set);
    double least = INFINITY;
    double most = 0;
    for (guint run = 0; run < runs; run++) {
        least = fmin(least, series->values[run]);
        most = fmax(most, series->values[run]);
    }
    double range = most - least;
    if (measure_is_time(series->measure) && !run_set_is_exact(series->set))
        range = fmax(range, least * LEAST_SPARKLINE_RANGE);

    GString *line = g_string_new(NULL);
    for (guint run = 0; run < runs; run++) {
        const double value = series->values[run];
        if (!isfinite(value)) {
            g_string_append_c(line, ' ');
        } else if (range > 0) {
            g_string_append(line, bars[lround(tallest * (value - least) / range)]);
        } else {
            g_string_append(line, bars[0]);
        }
    }
    return g_string_free(line, FALSE);
}

static void describe_series(const Series *series, const char *routine, bool of_whole_run)
{
    const RunSet *set = series->set;
    Document *document = set->document;
    const LabelledRun *newest = run_set_newest(set);
    const Figure one_sample = newest->counter.sample_period / newest->peers;
    document->resolution = (double)MAX(newest->counter.rounding, one_sample);

    const char *subject = routine;
    if (!subject)
        subject = of_whole_run ? "Whole run" : "The routines chosen";
    g_autofree char *sparkline = draw_sparkline(series);
    document_say(document, "%s: %s over %u run%s", subject, measure_title(set, series->measure).text,
                 run_set_count(set), plural(run_set_count(set)));
    document_say(document, "%s", sparkline);
    run_set_warn_of_differences(set);

    json_object_set_new(document->properties, "run", run_to_json(newest->run, &newest->counter));
    json_object_set_new(document->properties, "routine", json_text(routine));
    json_object_set_new(document->properties, "metric", json_string(measure_name(series->measure)));
    json_object_set_new(document->properties, "sparkline", json_string(sparkline));
}

bool trace_history(RunSet *set, const char *routine, const Settings *settings, GError **error)
{
    const bool of_whole_run = !routine && !selection_filters(set->selection) && !set->selection->focus;
    const Measure measure =
        settings->measures ? measures_first(settings->measures) : default_measure(set, of_whole_run);
    /* The series releases the runs. */
    json_auto_t *counters = counters_to_json(run_set_newest(set)->view, error);
    if (!counters)
        return false;
    g_autoptr(Series) series = series_create(set, measure, routine, error);
    if (!series)
        return false;
    g_autofree bool *stepped = find_stepped_runs(series, settings);
    describe_series(series, routine, of_whole_run);
    json_object_set(json_object_get(set->document->properties, "run"), "counters", counters);
    Table *table = add_table(series, stepped);
    describe_steps(series, stepped, table);
    return true;
}
