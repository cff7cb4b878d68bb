#include "lib/report/describe.h"

#include "lib/report/sampling_error.h"
#include "lib/select/further.h"
#include "lib/util/plural.h"

#include <inttypes.h>
#include <math.h>

/* The profile is said to miss time if it saw less than this part of the CPU time; and a stated CPU time is
 * doubted if it is less than this part of what the profile saw. */
#define NEARLY_ALL_SEEN 0.98
#define LEAST_BELIEVABLE_CPU_TIME 0.9

/* Each is summed over the selected peers, and may be unknown. */
typedef struct {
    Figure profiled;
    Figure elapsed;
    Figure cpu; /* also unknown if it cannot be set beside the profiled time */
} RunTimes;

static const char *clock_words(const Counter *counter)
{
    if (counter->clock == RUN_CLOCK_CPU)
        return "CPU time";
    if (counter->clock == RUN_CLOCK_WALL)
        return "wall-clock time";
    return "time";
}

/* ---- JSON ---- */

static json_t *dictionary_to_json(Dictionary *dictionary)
{
    json_t *object = json_object();
    DICTIONARY_EACH (node, dictionary) {
        g_autofree char *key = g_utf8_make_valid(g_tree_node_key(node), -1);
        json_object_set_new(object, key, json_text(g_tree_node_value(node)));
    }
    return object;
}

static json_t *amount_to_json(const Counter *counter, Figure sum, uint32_t divisor)
{
    if (!figure_known(sum))
        return json_null();
    /* A real has too few digits for a large count. */
    if (unit_data_scale(counter->unit) == 1 && sum % divisor == 0)
        return json_integer(sum / divisor);
    return json_real((double)sum / divisor / (double)unit_data_scale(counter->unit));
}

json_t *run_to_json(const Run *run, const Counter *counter)
{
    const bool has_clock = counter->clock == RUN_CLOCK_CPU || counter->clock == RUN_CLOCK_WALL;
    const Figure sample_period = counter->sample_period ? counter->sample_period : FIGURE_UNKNOWN;
    json_t *object = json_object();
    json_object_set_new(object, "id", run->id ? json_integer(run->id) : json_null());
    json_object_set_new(object, "name", json_text(run->name));
    json_object_set_new(object, "tags", dictionary_to_json(run->tags));
    json_object_set_new(object, "program", json_text(run->program));
    json_object_set_new(object, "format", json_text(run->format));
    json_object_set_new(object, "peers", json_integer(run->peers));
    json_object_set_new(object, "threads", json_integer(run->threads));
    json_object_set_new(object, "clock",
                        has_clock ? json_text(run_clock_names[counter->clock]) : json_null());
    json_object_set_new(object, "method", json_text(method_names[counter->method]));
    json_object_set_new(object, "counter", json_text(counter_is_measured(counter) ? counter->name : NULL));
    json_object_set_new(object, "unit", json_text(unit_name(counter->unit)));
    json_object_set_new(object, "sample_period", amount_to_json(counter, sample_period, 1));
    json_object_set_new(object, "estimated_totals", json_boolean(run->flags & RUN_ESTIMATED_TOTALS));
    json_object_set_new(object, "partial", json_boolean(run->flags & RUN_PARTIAL));
    json_object_set_new(object, "notes", dictionary_to_json(run->notes));
    return object;
}

bool read_counter_total(const View *view, Dataset *dataset, CounterTotal *total, GError **error)
{
    *total = (CounterTotal){.counter = &dataset->counter, .sum = FIGURE_UNKNOWN, .divisor = 1};
    g_autoptr(View) other = NULL;
    if (!view_in_counter(view, dataset, &other, error))
        return false;
    const bool needs_rows_not_kept = other && !view_is_plain(other) && view->run->flags & RUN_SUMMARY_ONLY;
    if (!other || needs_rows_not_kept)
        return true;
    total->divisor = view_divisor(other);
    return view_statistic(other, STAT_PROFILED, &total->sum, error);
}

json_t *counters_to_json(const View *view, GError **error)
{
    json_auto_t *list = json_array();
    for (guint number = 0; number < dataset_counter_count(view->dataset); number++) {
        Dataset *dataset = dataset_at(view->dataset, number);
        if (!counter_is_measured(&dataset->counter))
            continue;
        CounterTotal total;
        if (!read_counter_total(view, dataset, &total, error))
            return NULL;
        json_t *object = json_object();
        json_object_set_new(object, "name", json_text(total.counter->name));
        json_object_set_new(object, "unit", json_text(unit_name(total.counter->unit)));
        json_object_set_new(object, "self", amount_to_json(total.counter, total.sum, total.divisor));
        json_array_append_new(list, object);
    }
    return json_incref(list);
}

static json_t *view_to_json(const View *view, const RunTimes *times)
{
    const Counter *counter = view->counter;
    const uint32_t divisor = view_divisor(view);
    const Figure unaccounted =
        figure_known(times->cpu) ? MAX(0, times->cpu - times->profiled) : FIGURE_UNKNOWN;
    const Figure elapsed = unit_is_time(counter->unit) ? times->elapsed : FIGURE_UNKNOWN;
    json_t *object = run_to_json(view->run, counter);
    json_object_set_new(object, "self", amount_to_json(counter, times->profiled, divisor));
    json_object_set_new(object, "unaccounted", amount_to_json(counter, unaccounted, divisor));
    json_object_set_new(object, "elapsed", amount_to_json(counter, elapsed, divisor));
    return object;
}

/* ---- The header ---- */

/* Of a sum over the selected peers: their average, unless the user asks for sums. */
static Words time_words(const View *view, Figure sum)
{
    return amount_words((double)sum / view_divisor(view), view->counter->unit);
}

static void say_title(const View *view)
{
    const Run *run = view->run;
    g_autoptr(GString) title = g_string_new(run->program ? run->program : run->name);
    g_string_append(title, ": ");
    if (run->id)
        g_string_append_printf(title, "run %" PRId64 " \"%s\", ", run->id, run->name);
    g_string_append(title, run->format);
    if (run->peers > 1)
        g_string_append_printf(title, ", %u peers", run->peers);
    if (run->threads > 1)
        g_string_append_printf(title, ", %s%u threads", run->peers > 1 ? "up to " : "", run->threads);
    DICTIONARY_EACH (node, run->tags) {
        const char *key = g_tree_node_key(node);
        const char *value = g_tree_node_value(node);
        g_string_append_printf(title, ", %s=%s", key, value);
    }
    document_say(view->document, "%s", title->str);
}

static void append_samples(GString *line, const Counter *counter, const SamplingError *sampling)
{
    if (unit_is_time(counter->unit)) {
        g_string_append_printf(line, ", from %s sample%s of %s", number_words(sampling->samples, 0).text,
                               plural((int64_t)sampling->samples),
                               amount_words((double)sampling->size, UNIT_TIME).text);
    } else if (!unit_equal(counter->unit, unit_counting("samples"))) {
        g_string_append_printf(line, ", from %s%s sample%s", sampling->samples_are_counted ? "" : "about ",
                               number_words(sampling->samples, 0).text, plural((int64_t)sampling->samples));
    }
    if (*sampling->warning)
        return;
    const int decimals = sampling->samples < 1e6 ? 1 : 2;
    g_string_append_printf(line, "; shares are within %s points (95%%)",
                           number_words(sampling->points, decimals).text);
}

static void say_time_seen(const View *view, Figure profiled, const SamplingError *sampling)
{
    const Run *run = view->run;
    g_autoptr(GString) line = g_string_new(time_words(view, profiled).text);
    if (unit_is_time(view->counter->unit))
        g_string_append_printf(line, " of %s", clock_words(view->counter));
    g_string_append(line, run->flags & RUN_LONGEST_TIMER_ONLY ? " in the longest timer" : " seen");
    if (view->peers > 1) {
        g_string_append_printf(line, " (%s of %u peers)", view_divisor(view) > 1 ? "average" : "sum",
                               view->peers);
    }
    const bool combines_threads = run->threads > 1 && !(run->flags & RUN_STATISTICS_ONLY);
    if (combines_threads && view->selection->threads != THREAD_VIEW_SPLIT) {
        if (view->thread_rule == THREADS_MAX) {
            g_string_append_printf(line, ", each row's %s thread", view_wording(view).slowest);
        } else {
            g_string_append(line, ", threads added");
        }
    }
    if (sampling->size > 0) {
        append_samples(line, view->counter, sampling);
    } else if (unit_is_time(view->counter->unit) && view->counter->rounding >= MILLISECOND) {
        g_string_append_printf(line, "; the source rounds times to %s",
                               amount_words((double)view->counter->rounding, UNIT_TIME).text);
    }
    document_say(view->document, "%s", line->str);
}

static void say_counters(const View *view)
{
    if (dataset_counter_count(view->dataset) < 2)
        return;
    g_autoptr(GString) others = g_string_new(NULL);
    for (guint number = 0; number < dataset_counter_count(view->dataset); number++) {
        const Counter *counter = &dataset_at(view->dataset, number)->counter;
        if (counter != view->counter)
            g_string_append_printf(others, "%s%s", others->len > 0 ? ", " : "", counter->name);
    }
    document_say(view->document, "Counter: %s; --counter also takes %s", view->counter->name, others->str);
}

static void say_time_unaccounted(const View *view, const RunTimes *times)
{
    const double percent = 100 * (double)times->profiled / (double)times->cpu;
    const int decimals = percent < 1 || percent > 99 ? 2 : 0; /* so that it reads as neither none nor all */
    document_say(view->document, "That is %s of the run's %s of CPU time: %s is unaccounted for",
                 percent_words(percent, decimals).text, time_words(view, times->cpu).text,
                 time_words(view, times->cpu - times->profiled).text);
}

static void compare_with_cpu_time(const View *view, const RunTimes *times)
{
    const double profiled = (double)times->profiled;
    const double cpu = (double)times->cpu;
    const bool stated_by_user = dictionary_get(view->run->facts, FACT_CPU_TIME) != NULL;
    if (!stated_by_user) {
        if (profiled < NEARLY_ALL_SEEN * cpu)
            say_time_unaccounted(view, times);
    } else if (times->cpu > times->profiled) {
        say_time_unaccounted(view, times);
    } else if (cpu < LEAST_BELIEVABLE_CPU_TIME * profiled) {
        document_warn(
            view->document,
            "--cpu-time (%s) is less than the profile saw (%s); it should be the user and system time "
            "of all processes and threads together",
            amount_words(cpu, UNIT_TIME).text, amount_words(profiled, UNIT_TIME).text);
    } else {
        document_say(view->document, "That is all of the run's %s of CPU time",
                     time_words(view, times->cpu).text);
    }
}

/* ---- The figures ---- */

static bool read_times(View *view, RunTimes *times, GError **error)
{
    if (!view_statistic(view, STAT_PROFILED, &times->profiled, error))
        return false;
    if (!view_statistic(view, STAT_ELAPSED, &times->elapsed, error))
        return false;
    const bool profiled_cpu_time = figure_known(times->profiled) && unit_is_time(view->counter->unit) &&
                                   view->counter->clock == RUN_CLOCK_CPU && view->thread_rule == THREADS_SUM;
    if (profiled_cpu_time)
        return view_cpu_time(view, &times->cpu, error);
    times->cpu = FIGURE_UNKNOWN;
    return true;
}

static bool note_concerns_view(const char *topic, const View *view)
{
    if (note_concerns_counter(topic, view->counter, view->dataset->number == 0))
        return true;
    for (guint index = 0; index < further_count(view); index++) {
        for (FurtherPart part = 0; part < PART_COUNT; part++) {
            const View *other = further_at(view, index)->views[part];
            if (other && note_concerns_view(topic, other))
                return true;
        }
    }
    return false;
}

bool describe_run(View *view, GError **error)
{
    RunTimes times = {0};
    if (!read_times(view, &times, error))
        return false;
    const char *time_base = NULL;
    if (!view_time_base(view, &time_base, error))
        return false;
    SamplingError sampling;
    if (!sampling_error_find(view, times.profiled, &sampling, error))
        return false;

    Document *document = view->document;
    say_title(view);
    if (figure_known(times.profiled))
        say_time_seen(view, times.profiled, &sampling);
    if (figure_known(times.cpu))
        compare_with_cpu_time(view, &times);
    if (strcmp(time_base, STAT_ELAPSED) == 0) {
        document_say(document, "Percentages are of the elapsed time, %s",
                     time_words(view, times.elapsed).text);
    }

    say_counters(view);
    if (view->run->flags & RUN_OPENERS_ESTIMATED)
        document_say(document, "Estimated: which calls led to each parallel region");

    json_t *run = view_to_json(view, &times);
    json_object_set_new(document->properties, "run", run);
    if (!view->selection->for_people) {
        json_t *counters = counters_to_json(view, error);
        if (!counters)
            return false;
        json_object_set_new(run, "counters", counters);
    }
    document->unit = view->counter->unit;
    document->resolution = view_resolution(view);
    if (*sampling.warning) {
        document_warn(document, "%s", sampling.warning);
        json_object_set_new(json_object_get(run, "notes"), "sampling error", json_text(sampling.warning));
    }
    DICTIONARY_EACH (node, view->run->notes) {
        if (note_concerns_view(g_tree_node_key(node), view))
            document_warn(document, "%s", (const char *)g_tree_node_value(node));
    }
    return true;
}
