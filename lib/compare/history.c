#include "lib/compare/history.h"

#include "lib/compare/finding_table.h"
#include "lib/report/analysis.h"
#include "lib/report/run_list.h"
#include "lib/util/plural.h"
#include "lib/util/suggest.h"

#include <inttypes.h>
#include <math.h>

#define NORMAL_QUARTILE 0.6745

typedef struct {
    guint first;
    guint end;
} Stretch;

static double mean_of(const double *values, guint first, guint end)
{
    long double sum = 0;
    for (guint i = first; i < end; i++)
        sum += values[i];
    return (double)(sum / (end - first));
}

/* Where two levels fit the stretch best; its start if it is level. */
static guint best_split(const double *values, Stretch stretch)
{
    const double mean = mean_of(values, stretch.first, stretch.end);
    double drift = 0, most = 0;
    guint best = stretch.first;
    for (guint split = stretch.first + 1; split < stretch.end; split++) {
        drift += values[split - 1] - mean;
        const double gain = drift * drift / (split - stretch.first) / (stretch.end - split);
        if (gain > most) {
            most = gain;
            best = split;
        }
    }
    return best;
}

/* The spread from run to run, from the median change between neighbours, which a few steps leave alone. */
static double neighbour_spread(const double *values, guint count, const Design *one_run)
{
    g_autofree double *changes = g_new(double, count);
    for (guint i = 1; i < count; i++)
        changes[i - 1] = fabs(log_ratio(one_run, values[i - 1], values[i]));
    return count < 4 ? 0 : median_of(changes, count - 1) / (NORMAL_QUARTILE * M_SQRT2);
}

/* Binary segmentation. Each level is known by its mean alone, lest a second step pass for noise. */
void find_steps(const double *values, guint count, Design one_run, double relative_floor,
                double absolute_floor, bool *stepped)
{
    const double spread = one_run.drift > 0 ? neighbour_spread(values, count, &one_run) : 0;
    g_autoptr(GArray) pending = g_array_new(FALSE, FALSE, sizeof(Stretch));
    g_array_append_vals(pending, &(Stretch){0, count}, 1);
    for (guint next = 0; next < pending->len; next++) {
        const Stretch stretch = g_array_index(pending, Stretch, next);
        const guint split = best_split(values, stretch);
        if (split == stretch.first)
            continue;
        g_array_append_vals(pending, (Stretch[]){{stretch.first, split}, {split, stretch.end}}, 2);
        const double before = mean_of(values, stretch.first, split),
                     after = mean_of(values, split, stretch.end);
        const double change = fabs(after - before),
                     runs = 1.0 / (split - stretch.first) + 1.0 / (stretch.end - split);
        const double known = counting_variance(&one_run, (before + after) / 2, (before + after) / 2) / 2 +
                             one_run.drift * one_run.drift;
        const double variance = fmax(known, spread * spread);
        /* A median makes do with about a third of the values. */
        const double freedom =
            variance > known ? count / 3.0 * pow(variance / (variance - known), 2) : INFINITY;
        const double score = fabs(log_ratio(&one_run, before, after)) / sqrt(variance * runs);
        stepped[split] =
            change > absolute_floor && change > fmin(before, after) * relative_floor &&
            (one_run.drift == 0 || 2 * student_tail(score, freedom) < FALSE_ALARM_CHANCE / (count - 1));
    }
}

typedef struct {
    Comparison *comparison;
    Measure measure;

    guint count;
    double *values; /* by run; NAN where the run lacks the figure */
    double *whole;
    bool *stepped;
} Series;

static bool is_named(const Routine *routine, const char *name)
{
    const size_t length = strlen(name);
    return strcmp(routine->symbol, name) == 0 || (g_str_has_prefix(routine->name, name) &&
                                                  (!routine->name[length] || routine->name[length] == '('));
}

static void add_item(Series *series, const Aligned *aligned, Id item, long double *peaks)
{
    for (guint run = 0; run < series->count; run++) {
        const Observation *seen = observation(aligned, item, run);
        const Figure figure = seen->figures[measure_slot(series->measure, aligned->kind)];
        const View *view = comparison_view(series->comparison, run);
        if (!seen->own || !figure_known(figure))
            continue;
        const uint32_t divisor = series->measure == MEASURE_IMBALANCE ? view->peers : view_divisor(view);
        series->values[run] =
            (isnan(series->values[run]) ? 0 : series->values[run]) + (double)figure / divisor;
        peaks[run] += seen->peak;
    }
}

/* Adds up the routines of the name, or all if it is NULL, as far as the filters keep them. */
static bool add_routines(Series *series, const char *name, GError **error)
{
    Comparison *comparison = series->comparison;
    const Kind kind =
        series->measure == MEASURE_LINES ? KIND_LINE_COUNT : comparison_routine_kind(comparison);
    const Aligned *aligned = comparison_align(comparison, kind, error);
    if (!aligned)
        return false;
    g_autofree long double *peaks = g_new0(long double, series->count);
    Suggestion suggestion = {.typed = name};
    guint found = 0;
    for (Id item = 1; item <= aligned->last; item++) {
        const Routine *routine =
            catalog_routine(comparison->catalog, catalog_item(comparison->catalog, kind, item)->key.routine);
        if (name && routine && !found)
            suggestion_offer(&suggestion, routine->name);
        if ((name && !(routine && is_named(routine, name))) ||
            !selection_keeps_item(comparison->selection, comparison->catalog, kind, item))
            continue;
        add_item(series, aligned, item, peaks);
        found++;
    }
    for (guint run = 0; run < series->count && series->measure == MEASURE_IMBALANCE; run++)
        series->values[run] = (double)peaks[run] / series->values[run];
    if (found > 1 && name && kind != KIND_LINE_COUNT) {
        document_warn(comparison->document,
                      "%u routines are called %s, and are added up; --file-list picks one", found, name);
    }
    g_autofree char *advice = suggestion_words(&suggestion, "", "; `profkit report` lists the routines");
    return selection_check(comparison->selection, error) &&
           (found || fail(error, ERROR_NO_DATA, "none of these %u runs has %s '%s'%s", series->count,
                          name ? "a routine" : "any", name ? name : kind_info(kind)->name, advice));
}

static Measure default_measure(const Comparison *comparison, bool whole_run)
{
    const Dataset *newest = side_newest(comparison, SIDE_NEW)->dataset;
    const Kind kind = comparison_routine_kind(comparison);
    const bool has_self = dataset_knows(newest, kind, SLOT_SELF),
               has_total = dataset_knows(newest, kind, SLOT_TOTAL);
    if (has_self || has_total)
        return whole_run ? MEASURE_RUN : has_self ? MEASURE_SELF : MEASURE_TOTAL;
    return dataset_knows(newest, kind, SLOT_CALLS) && !whole_run ? MEASURE_CALLS : MEASURE_LINES;
}

static bool fill_series(Series *series, const char *routine, GError **error)
{
    const char *statistic = NULL;
    if (!whole_run_values(series->comparison, series->whole, &statistic, error))
        return false;
    for (guint run = 0; run < series->count; run++) {
        series->values[run] =
            series->measure == MEASURE_RUN && series->whole[run] > 0 ? series->whole[run] : NAN;
    }
    if (series->measure == MEASURE_RUN) {
        return !routine ||
               fail(error, ERROR_USAGE, "--metric run is the whole run's time, and takes no routine");
    }
    if (!routine && (series->measure == MEASURE_TOTAL || series->measure == MEASURE_IMBALANCE))
        return fail(error, ERROR_USAGE, "--metric %s needs a routine", measure_names[series->measure]);
    return add_routines(series, routine, error);
}

/* Runs that lack the figure are passed over. */
static void mark_steps(Series *series, const Settings *settings)
{
    g_autofree double *known = g_new(double, series->count);
    g_autofree bool *stepped = g_new0(bool, series->count);
    guint count = 0;
    for (guint run = 0; run < series->count; run++) {
        if (isfinite(series->values[run]))
            known[count++] = series->values[run];
    }
    const bool timed = measure_is_time(series->measure),
               exact = measure_slot(series->measure, KIND_ROUTINE) == SLOT_CALLS;
    const Design all = comparison_design(series->comparison, false);
    const double quantum = all.quantum[SIDE_NEW] * series->count;
    const double lossy =
        series->measure == MEASURE_CALLS && comparison_flagged(series->comparison, RUN_LOSSY_CALLS)
            ? LOSSY_CALLS_DRIFT
            : 0;
    const Design one_run = timed ? (Design){{1, 1}, {quantum, quantum}, all.rounding, TIME_DRIFT}
                                 : (Design){{1, 1}, .drift = exact ? lossy : TIME_DRIFT};
    const double relative = exact && !setting_given(settings, SETTING_MAX_REGRESSION)
                                ? 0
                                : (double)settings->values[SETTING_MAX_REGRESSION];
    if (count)
        find_steps(known, count, one_run, relative, timed ? all.rounding : 0, stepped);
    for (guint run = 0, i = 0; run < series->count; run++)
        series->stepped[run] = isfinite(series->values[run]) && stepped[i++];
}

static char *draw_sparkline(const Series *series)
{
    static const char *const marks[] = {"▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
    double least = INFINITY, most = 0;
    for (guint run = 0; run < series->count; run++) {
        least = fmin(least, series->values[run]);
        most = fmax(most, series->values[run]);
    }
    /* Stretching a small range to the full height would make noise look like change. */
    const double range = measure_is_time(series->measure) ? fmax(most - least, least / 4) : most - least;
    GString *line = g_string_new(NULL);
    for (guint run = 0; run < series->count; run++) {
        g_string_append(line, !isfinite(series->values[run])
                                  ? " "
                                  : marks[range > 0 ? lround(7 * (series->values[run] - least) / range) : 0]);
    }
    return g_string_free(line, FALSE);
}

/* The mean from a run up to the next step in the direction given. */
static double level_from(const Series *series, const double *values, guint start, int direction)
{
    double sum = 0, count = 0;
    for (guint run = start; run < series->count && (direction < 0 || run == start || !series->stepped[run]);
         run += (guint)direction) {
        if (isfinite(series->values[run])) {
            sum += values[run];
            count++;
        }
        if (direction < 0 && series->stepped[run])
            break;
    }
    return sum / count;
}

static json_t *say_step(const Series *series, guint at, Table *table)
{
    const Comparison *comparison = series->comparison;
    const Run *run = comparison_view(comparison, at)->run;
    const char *commit = dictionary_get(run->tags, TAG_COMMIT);
    const Finding step = {.base = level_from(series, series->values, at - 1, -1),
                          .new = level_from(series, series->values, at, 1)};
    const double rest = (level_from(series, series->whole, at, 1) - (double)step.new) /
                        (level_from(series, series->whole, at - 1, -1) - (double)step.base);
    const bool with_rest =
        series->measure == MEASURE_SELF && log(rest) / log((double)(step.new / step.base)) > 0.7;
    const double change = finding_change(&step),
                 scale = (double)unit_data_scale(measure_unit(comparison, series->measure));
    table_remark(table, "Stepped %s at run %" PRId64 "%s%s: %s to %s%s.%s",
                 step.new > step.base ? "up" : "down", run->id, commit ? ", commit " : "",
                 commit ? commit : "", measure_words(comparison, series->measure, step.base).text,
                 measure_words(comparison, series->measure, step.new).text,
                 isfinite(change) ? table_keep(table, fabs(change) < 1 ? " (%+.2g%%)" : " (%+.0f%%)", change)
                                  : "",
                 with_rest ? " So did the rest of the run, as on another machine." : "");
    return json_pack("{sI so sf sf so}", "run", (json_int_t)run->id, "commit", json_text(commit), "base",
                     (double)step.base / scale, "new", (double)step.new / scale, "change",
                     isfinite(change) ? json_real(change) : json_null());
}

static void add_table(const Series *series)
{
    const bool timed = measure_is_time(series->measure);
    const Column columns[] = {
        {"run", "run", COLUMN_ID},
        {"name", "name", COLUMN_NAME},
        {"imported", "imported", COLUMN_TEXT},
        {"value", series->measure == MEASURE_RUN ? "time" : measure_names[series->measure],
         timed                                  ? COLUMN_TIME
         : series->measure == MEASURE_IMBALANCE ? COLUMN_NUMBER
                                                : COLUMN_COUNT},
        {"percent", "%", COLUMN_PERCENT},
        {"change", "change", COLUMN_CHANGE},
        {"step", "", COLUMN_TEXT, SHOW_DATA},
        {"mark", "", COLUMN_TEXT, SHOW_PEOPLE},
        {"tags", "tags", COLUMN_NAME},
    };
    Document *document = series->comparison->document;
    Table *table = table_create("history", "Runs");
    json_t *steps = json_array();
    g_ptr_array_add(document->tables, table);
    table_add_columns(table, columns, G_N_ELEMENTS(columns));
    for (guint i = 0; i < series->count; i++) {
        const Run *run = comparison_view(series->comparison, i)->run;
        const double value = series->values[i];
        table_start_row(table, 0);
        table_put(table, integer_cell(run->id));
        table_put(table, text_cell(run->name));
        table_put(table, date_cell(table, run->imported));
        table_put(table, amount_cell(value));
        table_put(table, timed && series->measure != MEASURE_RUN ? real_cell(100 * value / series->whole[i])
                                                                 : UNKNOWN_CELL);
        table_put(table, i ? real_cell(100 * (value / series->values[i - 1] - 1)) : BLANK_CELL);
        table_put(table, flag_cell(series->stepped[i]));
        table_put(table, series->stepped[i] ? text_cell("step") : BLANK_CELL);
        table_put(table, tags_cell(table, run->tags));
        if (series->stepped[i])
            json_array_append_new(steps, say_step(series, i, table));
    }
    if (json_array_size(steps) == 0 && series->count > 1)
        table_remark(table, "No step stands out from the noise.");
    json_object_set_new(document->properties, "steps", steps);
}

bool trace_history(Comparison *comparison, const char *routine, const Settings *settings, GError **error)
{
    const guint count = comparison->views->len;
    const unsigned asked = (unsigned)settings->values[SETTING_METRIC];
    const bool whole_run =
        !routine && !selection_filters(comparison->selection) && !comparison->selection->focus;
    g_autofree double *values = g_new(double, count), *whole = g_new(double, count);
    g_autofree bool *stepped = g_new0(bool, count);
    Series series = {
        comparison, asked ? (Measure)g_bit_nth_lsf(asked, -1) : default_measure(comparison, whole_run),
        count,      values,
        whole,      stepped};
    if (!fill_series(&series, routine, error))
        return false;
    mark_steps(&series, settings);

    Document *document = comparison->document;
    g_autofree char *sparkline = draw_sparkline(&series);
    document->resolution = (double)MAX(side_newest(comparison, SIDE_NEW)->run->rounding,
                                       side_newest(comparison, SIDE_NEW)->run->sample_period /
                                           side_newest(comparison, SIDE_NEW)->peers);
    document_say(document, "%s: %s over %u run%s",
                 routine     ? routine
                 : whole_run ? "Whole run"
                             : "The routines chosen",
                 measure_title(series.measure), count, plural(count));
    document_say(document, "%s", sparkline);
    comparison_warn(comparison);
    json_object_set_new(document->properties, "run", run_to_json(side_newest(comparison, SIDE_NEW)->run));
    json_object_set_new(document->properties, "routine", json_text(routine));
    json_object_set_new(document->properties, "metric", json_string(measure_names[series.measure]));
    json_object_set_new(document->properties, "sparkline", json_string(sparkline));
    add_table(&series);
    return true;
}
