#include "lib/compare/history.h"

#include "lib/compare/history_table.h"
#include "lib/compare/steps.h"
#include "lib/report/describe.h"
#include "lib/util/plural.h"

#include <inttypes.h>
#include <math.h>

/* A sparkline of times spans at least this part of the least, lest noise look like change. */
#define LEAST_SPARKLINE_RANGE 0.25

/* Percentage points between a step as measured and beside the steady routines. */
#define ADJUSTMENT_WORTH_SAYING 5

/* ---- Steps ---- */

static void append_point(const Series *series, guint point, GString *text)
{
    const LabelledRun *first = series_run_at(series, point);
    g_string_append_printf(text, "run %" PRId64, first->run->id);
    if (first->label)
        g_string_append_printf(text, ", commit %s", first->label);
}

static void remark_on_step(const Series *series, const Step *step, Table *table)
{
    const double change = percent_change(step->base, step->new);
    const double adjusted = step_adjusted_change(step);
    const bool is_adjusted = !step_is_of_machine(step) && fabs(adjusted - change) > ADJUSTMENT_WORTH_SAYING;
    const char *direction = (is_adjusted ? adjusted : change) > 0 ? "up" : "down";

    g_autoptr(GString) text = g_string_new(NULL);
    g_string_printf(text, step_is_drift(step) ? "Drifted %s from " : "Stepped %s at ", direction);
    append_point(series, step->point, text);
    if (step_is_drift(step)) {
        g_string_append(text, " to ");
        append_point(series, step->last_point, text);
    }
    g_string_append_printf(text, ": %s to %s", measure_words(series->set, series->measure, step->base).text,
                           measure_words(series->set, series->measure, step->new).text);
    if (is_adjusted) {
        g_string_append_printf(text, " (%s; %s beside the steady routines)",
                               percent_change_words(change).text, percent_change_words(adjusted).text);
    } else if (isfinite(change)) {
        g_string_append_printf(text, " (%s)", percent_change_words(change).text);
    }
    g_string_append_c(text, '.');
    if (step_is_of_machine(step)) {
        g_string_append(text, series->measure == MEASURE_RUN ? " Its routines changed alike"
                                                             : " So did the rest of the run");
        g_string_append(text, ", as on another machine.");
    }
    table_remark(table, "%s", text->str);
}

static json_t *percent_to_json(double percent)
{
    return isfinite(percent) ? json_real(percent) : json_null();
}

static json_t *step_to_json(const Series *series, const Step *step)
{
    const RunSet *set = series->set;
    const LabelledRun *first = series_run_at(series, step->point);
    json_t *object = json_object();
    json_object_set_new(object, "run", json_integer(first->run->id));
    json_object_set_new(object, "commit", json_text(first->label));
    json_object_set_new(object, "base", json_real(measure_data_value(set, series->measure, step->base)));
    json_object_set_new(object, "new", json_real(measure_data_value(set, series->measure, step->new)));
    json_object_set_new(object, "change", percent_to_json(percent_change(step->base, step->new)));
    json_object_set_new(object, "adjusted_change", percent_to_json(step_adjusted_change(step)));
    json_object_set_new(object, "kind", json_string(step_kind(step)));
    json_object_set_new(
        object, "last_commit",
        json_text(step_is_drift(step) ? series_run_at(series, step->last_point)->label : NULL));
    return object;
}

static void describe_steps(const Series *series, const GArray *steps, Table *table)
{
    json_t *list = json_array();
    for (guint i = 0; i < steps->len; i++) {
        const Step *step = &g_array_index(steps, Step, i);
        remark_on_step(series, step, table);
        json_array_append_new(list, step_to_json(series, step));
    }
    if (steps->len == 0 && series->points->len > 1)
        table_remark(table, "No step stands out from the noise.");
    json_object_set_new(series->set->document->properties, "steps", list);
}

/* ---- The header ---- */

static char *draw_sparkline(const Series *series, const PointMean *means)
{
    static const char *const bars[] = {"▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
    const guint tallest = G_N_ELEMENTS(bars) - 1;
    double least = INFINITY;
    double most = 0;
    for (guint point = 0; point < series->points->len; point++) {
        least = fmin(least, means[point].mean);
        most = fmax(most, means[point].mean);
    }
    double range = most - least;
    if (measure_is_time(series->measure) && !run_set_is_exact(series->set))
        range = fmax(range, least * LEAST_SPARKLINE_RANGE);

    GString *line = g_string_new(NULL);
    for (guint point = 0; point < series->points->len; point++) {
        const double value = means[point].mean;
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

bool history_is_of_whole_run(const RunSet *set, const HistoryRequest *request)
{
    return !request->routine && !selection_filters(set->selection) && !set->selection->focus;
}

const char *history_subject(const RunSet *set, const HistoryRequest *request)
{
    if (request->routine)
        return request->routine;
    return history_is_of_whole_run(set, request) ? WHOLE_RUN_SUBJECT : "The routines chosen";
}

/* On a page, the subject is the table's own title: the chart above it has choosers. */
static void describe_series(const Series *series, const PointMean *means, const HistoryRequest *request,
                            Table *table)
{
    const RunSet *set = series->set;
    Document *document = set->document;
    const LabelledRun *newest = run_set_newest(set);

    const guint points = series->points->len;
    g_autofree char *sparkline = draw_sparkline(series, means);
    const char *subject = history_subject(set, request);
    g_autofree char *extent = g_strdup_printf("%s over %u %s%s%s%s", measure_title(set, series->measure).text,
                                              points, request->by_commit ? "commit" : "run", plural(points),
                                              request->benchmark ? " of benchmark " : "",
                                              request->benchmark ? request->benchmark : "");
    if (request->for_page) {
        const char *program = newest->run->program;
        document_say(document, "History%s%s", program ? " of " : "", program ? program : "");
        g_autofree char *rows = table->title;
        table->title = g_strdup_printf("%s: %s, %s", rows, subject, extent);
    } else {
        document_say(document, "%s: %s", subject, extent);
        document_say(document, "%s", sparkline);
    }
    run_set_warn_of_differences(set);

    json_object_set_new(document->properties, "run", run_to_json(newest->run, &newest->counter));
    json_object_set_new(document->properties, "routine", json_text(request->routine));
    json_object_set_new(document->properties, "benchmark", json_text(request->benchmark));
    json_object_set_new(document->properties, "metric", json_string(measure_name(series->measure)));
    json_object_set_new(document->properties, "sparkline", json_string(sparkline));
}

GArray *history_steps(const Series *series, const Settings *settings)
{
    const StepSearch search = {.set = series->set,
                               .points = series->points,
                               .measure = series->measure,
                               .values = series->values,
                               .whole_times = series->whole_times,
                               .pace = series->pace,
                               .items = series->items,
                               .settings = settings,
                               .chance = FALSE_STEP_CHANCE / 2, /* it looks with and without the machine */
                               .includes_machine = true};
    return find_steps(&search);
}

bool trace_history(RunSet *set, const HistoryRequest *request, GError **error)
{
    const bool of_whole_run = history_is_of_whole_run(set, request);
    const MeasureSet asked = request->settings->measures;
    const SeriesRequest for_series = {.measure = asked ? measures_first(asked)
                                                       : series_default_measure(set, of_whole_run),
                                      .routine = request->routine,
                                      .by_commit = request->by_commit};
    /* The series releases the runs. */
    json_auto_t *counters = counters_to_json(run_set_newest(set)->view, error);
    if (!counters)
        return false;
    g_autoptr(Series) series = series_create(set, &for_series, error);
    if (!series)
        return false;

    g_autoptr(GArray) steps = history_steps(series, request->settings);
    g_autofree PointMean *means = series_means(series);
    Table *table = tabulate_history(series, means, steps, request->by_commit);
    describe_series(series, means, request, table);
    json_object_set(json_object_get(set->document->properties, "run"), "counters", counters);
    describe_steps(series, steps, table);
    return true;
}
