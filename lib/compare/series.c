#include "lib/compare/series.h"

#include "lib/model/short_name.h"
#include "lib/select/name_list.h"
#include "lib/select/runtimes/folded_away.h"
#include "lib/util/suggest.h"

#include <math.h>

/* The items that a series adds up. The shared catalog grows as runs are read, and this with it. */
typedef struct {
    Kind kind;
    const char *name; /* NULL for any */
    GArray *items;    /* Id, rising */
    Id last_considered;
    bool is_folded_away; /* in some run, the name is that of a routine inside a runtime */
} Followed;

/* A C++ name may be given without its parameters, or as tables show it. */
static bool is_named(const Routine *routine, const void *wanted)
{
    const char *name = wanted;
    if (!routine)
        return false;
    g_autofree char *alias = routine_alias(routine);
    if (strcmp(routine->symbol, name) == 0 || g_strcmp0(alias, name) == 0 ||
        short_name_fits(name, routine->name))
        return true;
    if (!g_str_has_prefix(routine->name, name))
        return false;
    const char next = routine->name[strlen(name)];
    return next == '\0' || next == '(';
}

static void consider_new_items(const RunSet *set, Followed *followed)
{
    const Id last = catalog_last_item(set->catalog, followed->kind);
    for (Id item = followed->last_considered + 1; item <= last; item++) {
        if (followed->name && !is_named(run_set_routine_of(set, followed->kind, item), followed->name))
            continue;
        if (selection_keeps_item(set->selection, set->catalog, followed->kind, item))
            g_array_append_val(followed->items, item);
    }
    followed->last_considered = last;
}

/* The followed items of one run, added up. */
typedef struct {
    bool has_any;
    bool known;
    double value;        /* under the selection's statistic */
    double average_peer; /* whatever the statistic */
    long double slowest_peer;
} FollowedSum;

static FollowedSum add_up(const LabelledRun *labelled, const Observations *observations,
                          const Followed *followed, Slot slot)
{
    FollowedSum sum = {0};
    for (guint i = 0; i < followed->items->len; i++) {
        const Observation *seen = observations_at(observations, g_array_index(followed->items, Id, i));
        const Figure figure = seen->figures[slot];
        sum.has_any |= seen->own_item != NO_ID;
        if (!seen->own_item || !figure_known(figure))
            continue;
        sum.known = true;
        sum.value += (double)labelled_run_value(labelled, figure);
        sum.average_peer += (double)figure / labelled->workers;
        sum.slowest_peer += figure_known(seen->peak) ? (double)seen->peak : NAN;
    }
    return sum;
}

static void set_value(Series *series, guint run, const Followed *followed, const Observations *observations)
{
    const LabelledRun *labelled = run_set_at(series->set, run);
    const Slot slot = measure_slot(series->measure, followed->kind);
    const FollowedSum sum = add_up(labelled, observations, followed, slot);
    series->is_absent[run] = !sum.has_any;
    const bool is_zero = !sum.has_any && dataset_knows(labelled->view->dataset, followed->kind, slot);
    if (series->measure == MEASURE_IMBALANCE) {
        series->values[run] = sum.known ? (double)sum.slowest_peer / sum.average_peer : NAN;
    } else {
        series->values[run] = sum.known || is_zero ? sum.value : NAN;
    }
}

/* The whole run's time needs the routines only for the pace. */
static bool read_run(RunSet *set, guint run, Followed *followed, Series *series, GError **error)
{
    if (!run_set_discount_helpers(set, run, error))
        return false;
    if (series->measure == MEASURE_RUN && !series->self_times)
        return true;
    g_auto(Observations) observations = {0};
    if (!run_set_read(set, run, followed->kind, &observations, error))
        return false;
    if (series->self_times)
        heavy_routines_add_run(series->self_times, run, &observations);
    if (series->each)
        heavy_routines_add_run(series->each, run, &observations);
    if (series->measure == MEASURE_RUN)
        return true;

    consider_new_items(set, followed);
    if (followed->name && find_folded_away(run_set_at(set, run)->view->dataset, is_named, followed->name))
        followed->is_folded_away = true;
    set_value(series, run, followed, &observations);
    return true;
}

static bool fail_to_find(const RunSet *set, const Followed *followed, GError **error)
{
    if (!followed->name) {
        return fail(error, ERROR_NO_DATA,
                    "none of these %u runs has any '%s'; `profkit report` lists the routines",
                    run_set_count(set), kind_info(followed->kind)->name);
    }
    Suggestion suggestion = {.typed = followed->name};
    for (Id item = 1; item <= followed->last_considered; item++) {
        const Routine *routine = run_set_routine_of(set, followed->kind, item);
        if (routine)
            suggestion_offer(&suggestion, routine->name);
    }
    g_autofree char *advice = suggestion_words(&suggestion, "", "; `profkit report` lists the routines");
    return fail(error, ERROR_NO_DATA, "none of these %u runs has a routine '%s'%s", run_set_count(set),
                followed->name, advice);
}

static bool has_any_value(const Series *series)
{
    for (guint run = 0; run < run_set_count(series->set); run++) {
        if (!series->is_absent[run] && !isnan(series->values[run]))
            return true;
    }
    return false;
}

static bool check_found(const Series *series, const Followed *followed, GError **error)
{
    const RunSet *set = series->set;
    if (!selection_check(set->selection, error))
        return false;
    if (followed->is_folded_away && !has_any_value(series))
        return fail(error, ERROR_NO_DATA, "%s " FOLDED_AWAY_ADVICE, followed->name);
    const guint found = followed->items->len;
    if (found == 0)
        return fail_to_find(set, followed, error);
    if (followed->name && found > 1 && followed->kind != KIND_LINE_COUNT && !series->each) {
        document_warn(set->document, "%u routines are called %s, and are added up; --file-list picks one",
                      found, followed->name);
    }
    return true;
}

static bool read_runs(RunSet *set, Followed *followed, Series *series, GError **error)
{
    for (guint left = run_set_count(set); left > 0; left--) {
        if (!read_run(set, left - 1, followed, series, error))
            return false;
        if (!run_set_release(set, left - 1, error))
            return false;
    }
    const char *statistic = NULL;
    if (!run_set_whole_times(set, series->whole_times, &statistic, error))
        return false;
    if (series->measure != MEASURE_RUN)
        return check_found(series, followed, error);
    for (guint run = 0; run < run_set_count(set); run++)
        series->values[run] = series->whole_times[run] > 0 ? series->whole_times[run] : NAN;
    return true;
}

/* A run without a commit is one by itself. */
static GArray *find_points(const RunSet *set, bool by_commit)
{
    GArray *points = g_array_new(FALSE, FALSE, sizeof(RunGroup));
    for (guint run = 0; run < run_set_count(set); run++) {
        const char *commit = run_set_at(set, run)->label;
        if (by_commit && commit && run > 0 && g_strcmp0(commit, run_set_at(set, run - 1)->label) == 0) {
            g_array_index(points, RunGroup, points->len - 1).count++;
        } else {
            const RunGroup alone = {.first = run, .count = 1};
            g_array_append_val(points, alone);
        }
    }
    return points;
}

static bool check_measure_fits(const SeriesRequest *request, GError **error)
{
    const Measure measure = request->measure;
    if (request->routine && measure == MEASURE_RUN)
        return fail(error, ERROR_USAGE, "--metric run is the whole run's time, and takes no routine");
    if (!request->routine && !request->keeps_each &&
        (measure == MEASURE_TOTAL || measure == MEASURE_IMBALANCE))
        return fail(error, ERROR_USAGE, "--metric %s needs a routine", measure_name(measure));
    return true;
}

Series *series_create(RunSet *set, const SeriesRequest *request, GError **error)
{
    if (!check_measure_fits(request, error))
        return NULL;
    const Measure measure = request->measure;
    const Kind kind = measure_kind(set, measure);
    g_autoptr(Series) series = g_new(Series, 1);
    *series = (Series){.set = set,
                       .measure = measure,
                       .estimate_remark = measure_estimate_remark(set, measure, kind),
                       .points = find_points(set, request->by_commit),
                       .items = g_array_new(FALSE, FALSE, sizeof(Id)),
                       .values = g_new(double, run_set_count(set)),
                       .is_absent = g_new0(bool, run_set_count(set)),
                       .whole_times = g_new(double, run_set_count(set))};
    if (request->keeps_each) {
        series->each = heavy_routines_create(set, kind, measure_slot(measure, kind));
        if (request->keeps_light)
            series->each->least_share = 0;
    }
    if (measure_is_time(measure) && run_set_follows_speed(set))
        series->self_times = heavy_routines_create(set, kind, measure_slot(MEASURE_SELF, kind));

    Followed followed = {.kind = kind, .name = request->routine, .items = series->items};
    if (!read_runs(set, &followed, series, error))
        return NULL;
    if (series->self_times)
        series->pace = pace_create(series->self_times, series->points);
    const LabelledRun *newest = run_set_newest(set);
    const Figure one_sample = newest->counter.sample_period / newest->peers;
    set->document->resolution = (double)MAX(newest->counter.rounding, one_sample);
    return g_steal_pointer(&series);
}

void series_destroy(Series *series)
{
    if (!series)
        return;
    pace_destroy(series->pace);
    heavy_routines_destroy(series->self_times);
    heavy_routines_destroy(series->each);
    g_array_unref(series->points);
    g_array_unref(series->items);
    g_free(series->values);
    g_free(series->is_absent);
    g_free(series->whole_times);
    g_free(series);
}

Measure series_default_measure(const RunSet *set, bool of_whole_run)
{
    const Dataset *newest = run_set_newest(set)->view->dataset;
    const Kind kind = run_set_routine_kind(set);
    if (dataset_knows(newest, kind, SLOT_SELF))
        return of_whole_run ? MEASURE_RUN : MEASURE_SELF;
    if (dataset_knows(newest, kind, SLOT_TOTAL))
        return of_whole_run ? MEASURE_RUN : MEASURE_TOTAL;
    if (dataset_knows(newest, kind, SLOT_CALLS) && !of_whole_run)
        return MEASURE_CALLS;
    if (dataset_has(newest, KIND_LINE_COUNT))
        return MEASURE_LINES;
    return of_whole_run ? MEASURE_RUN : MEASURE_SELF; /* it was too short for a sample */
}
