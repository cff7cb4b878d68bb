/* What stands above a report's tables: which run it is, how much time it saw, and how far to trust that. */
#include "lib/report/analysis.h"
#include "lib/util/plural.h"

#include <inttypes.h>
#include <math.h>

const char *run_time_words(const Run *run)
{
    return run->clock == RUN_CLOCK_CPU    ? "CPU time"
           : run->clock == RUN_CLOCK_WALL ? "wall-clock time"
                                          : "time";
}

static json_t *dictionary_to_json(Dictionary *dictionary)
{
    json_t *object = json_object();
    DICTIONARY_EACH (node, dictionary) {
        g_autofree char *key = g_utf8_make_valid(g_tree_node_key(node), -1);
        json_object_set_new(object, key, json_text(g_tree_node_value(node)));
    }
    return object;
}

static json_t *time_to_json(const Run *run, Figure sum, uint32_t divisor)
{
    return figure_known(sum) ? json_real((double)sum / divisor / (double)unit_data_scale(run_unit(run)))
                             : json_null();
}

json_t *run_to_json(const Run *run)
{
    return json_pack(
        "{so so so so so sI sI so ss so so sb sb so}", "id", run->id ? json_integer(run->id) : json_null(),
        "name", json_text(run->name), "tags", dictionary_to_json(run->tags), "program",
        json_text(run->program), "format", json_text(run->format), "peers", (json_int_t)run->peers, "threads",
        (json_int_t)run->threads, "clock",
        run->clock == RUN_CLOCK_CPU || run->clock == RUN_CLOCK_WALL ? json_string(run_clock_names[run->clock])
                                                                    : json_null(),
        "method", method_names[run->method], "unit", json_text(unit_name(run_unit(run))), "sample_period",
        time_to_json(run, run->sample_period ? run->sample_period : FIGURE_UNKNOWN, 1), "estimated_totals",
        (run->flags & RUN_ESTIMATED_TOTALS) != 0, "partial", (run->flags & RUN_PARTIAL) != 0, "notes",
        dictionary_to_json(run->notes));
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
    DICTIONARY_EACH (node, run->tags)
        g_string_append_printf(title, ", %s=%s", (const char *)g_tree_node_key(node),
                               (const char *)g_tree_node_value(node));
    document_say(view->document, "%s", title->str);
}

static void say_time(const View *view, Figure profiled)
{
    const Run *run = view->run;
    const double seen = (double)profiled / view_divisor(view);
    g_autoptr(GString) line = g_string_new(NULL);
    g_string_append(line, amount_words(seen, run_unit(run)).text);
    if (unit_is_time(run_unit(run)))
        g_string_append_printf(line, " of %s", run_time_words(run));
    g_string_append(line, " seen");
    if (view->peers > 1) {
        g_string_append_printf(line, view_divisor(view) > 1 ? " (average of %u peers)" : " (sum of %u peers)",
                               view->peers);
    }
    if (run->threads > 1 && view->selection->threads != THREAD_VIEW_SPLIT) {
        g_string_append(line,
                        view->thread_rule == THREADS_MAX ? ", each row's slowest thread" : ", threads added");
    }
    if (run->sample_period && profiled > 0) {
        const double samples = round((double)profiled / (double)run->sample_period);
        if (unit_is_time(run_unit(run))) {
            g_string_append_printf(line, ", from %.0f sample%s of %s", samples, plural((int64_t)samples),
                                   amount_words((double)run->sample_period, UNIT_TIME).text);
        }
        /* A row's samples are binomial; the error is largest for a row with half of them. */
        g_string_append_printf(line, "; shares are within %.*f points (95%%)", samples < 1e6 ? 1 : 2,
                               fmax(0.01, 98 / sqrt(fmax(1, samples))));
    } else if (run->rounding >= MILLISECOND) {
        g_string_append_printf(line, "; the source rounds times to %s",
                               amount_words((double)run->rounding, UNIT_TIME).text);
    }
    document_say(view->document, "%s", line->str);
}

static void say_unseen(const View *view, Figure profiled, Figure cpu)
{
    const double divisor = view_divisor(view);
    const bool stated = dictionary_get(view->run->facts, FACT_CPU_TIME) != NULL;
    const double share = 100 * (double)profiled / (double)MAX(cpu, 1);
    if (cpu > profiled && (stated || (double)profiled < 0.98 * (double)cpu)) {
        document_say(view->document, "That is %.*f%% of the run's %s of CPU time: %s is unaccounted for",
                     share < 1 || share > 99 ? 2 : 0, share,
                     amount_words((double)cpu / divisor, UNIT_TIME).text,
                     amount_words((double)(cpu - profiled) / divisor, UNIT_TIME).text);
    } else if ((double)cpu < 0.9 * (double)profiled && stated) {
        document_warn(
            view->document,
            "--cpu-time (%s) is less than the profile saw (%s); it should be the user and system time "
            "of all processes and threads together",
            amount_words((double)cpu, UNIT_TIME).text, amount_words((double)profiled, UNIT_TIME).text);
    } else if (stated) {
        document_say(view->document, "That is all of the run's %s of CPU time",
                     amount_words((double)cpu / divisor, UNIT_TIME).text);
    }
}

/* What the user stated is of all peers together, and so says nothing of a few. */
static bool cpu_time_of(View *view, Figure *cpu, GError **error)
{
    const char *stated = dictionary_get(view->run->facts, FACT_CPU_TIME);
    if (!stated || view->peers != view->run->peers)
        return view_statistic(view, STAT_CPU, cpu, error);
    *cpu = figure_round(fmax(0, g_ascii_strtod(stated, NULL)) * (double)SECOND);
    return true;
}

bool describe_run(View *view, GError **error)
{
    const Run *run = view->run;
    Figure profiled = 0, cpu = 0, elapsed = 0;
    const char *base = NULL;
    if (!view_statistic(view, STAT_PROFILED, &profiled, error) || !cpu_time_of(view, &cpu, error) ||
        !view_statistic(view, STAT_ELAPSED, &elapsed, error) || !view_time_base(view, &base, error))
        return false;
    const bool comparable = run->clock == RUN_CLOCK_CPU && view->thread_rule == THREADS_SUM &&
                            figure_known(cpu) && figure_known(profiled) && unit_is_time(run_unit(run));

    say_title(view);
    if (figure_known(profiled))
        say_time(view, profiled);
    if (comparable)
        say_unseen(view, profiled, cpu);
    if (strcmp(base, STAT_ELAPSED) == 0) {
        document_say(view->document, "Percentages are of the elapsed time, %s",
                     amount_words((double)elapsed / view_divisor(view), UNIT_TIME).text);
    }

    json_t *object = run_to_json(run);
    json_object_set_new(object, "self", time_to_json(run, profiled, view_divisor(view)));
    json_object_set_new(
        object, "unaccounted",
        time_to_json(run, comparable ? MAX(0, cpu - profiled) : FIGURE_UNKNOWN, view_divisor(view)));
    json_object_set_new(
        object, "elapsed",
        time_to_json(run, unit_is_time(run_unit(run)) ? elapsed : FIGURE_UNKNOWN, view_divisor(view)));
    json_object_set_new(view->document->properties, "run", object);

    const bool averaged = view_divisor(view) > 1 && view->selection->statistic != STATISTIC_PER_PEER;
    view->document->unit = run_unit(run);
    view->document->resolution =
        (double)MAX(run->sample_period, run->rounding) / (averaged ? MIN(view->peers, 10) : 1);
    DICTIONARY_EACH (node, run->notes)
        document_warn(view->document, "%s", (const char *)g_tree_node_value(node));
    return true;
}
