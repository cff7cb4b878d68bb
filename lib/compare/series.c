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
        if (!seen->own_item || !figure_known(figure))
            continue;
        sum.known = true;
        sum.value += (double)labelled_run_value(labelled, figure);
        sum.average_peer += (double)figure / labelled->peers;
        sum.slowest_peer += figure_known(seen->peak) ? (double)seen->peak : NAN;
    }
    return sum;
}

static bool read_value(RunSet *set, guint run, Followed *followed, Series *series, GError **error)
{
    g_auto(Observations) observations = {0};
    if (!run_set_read(set, run, followed->kind, &observations, error))
        return false;
    consider_new_items(set, followed);
    if (followed->name && find_folded_away(run_set_at(set, run)->view->dataset, is_named, followed->name))
        followed->is_folded_away = true;
    const Slot slot = measure_slot(series->measure, followed->kind);
    const FollowedSum sum = add_up(run_set_at(set, run), &observations, followed, slot);
    if (!sum.known) {
        series->values[run] = NAN;
    } else if (series->measure == MEASURE_IMBALANCE) {
        series->values[run] = (double)sum.slowest_peer / sum.average_peer;
    } else {
        series->values[run] = sum.value;
    }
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
        if (!isnan(series->values[run]))
            return true;
    }
    return false;
}

static bool read_routines(RunSet *set, const char *name, Series *series, GError **error)
{
    g_autoptr(GArray) items = g_array_new(FALSE, FALSE, sizeof(Id));
    Followed followed = {.kind = measure_kind(set, series->measure), .name = name, .items = items};
    series->estimate_remark = measure_estimate_remark(set, series->measure, followed.kind);
    for (guint left = run_set_count(set); left > 0; left--) {
        const guint run = left - 1;
        if (!read_value(set, run, &followed, series, error))
            return false;
        if (!run_set_release(set, run, error))
            return false;
    }
    if (!selection_check(set->selection, error))
        return false;
    if (followed.is_folded_away && !has_any_value(series))
        return fail(error, ERROR_NO_DATA, "%s " FOLDED_AWAY_ADVICE, name);
    if (items->len == 0)
        return fail_to_find(set, &followed, error);
    if (name && items->len > 1 && followed.kind != KIND_LINE_COUNT) {
        document_warn(set->document, "%u routines are called %s, and are added up; --file-list picks one",
                      items->len, name);
    }
    const char *statistic = NULL;
    return run_set_whole_times(set, series->whole_times, &statistic, error);
}

static bool read_whole_runs(RunSet *set, Series *series, GError **error)
{
    for (guint run = 0; run < run_set_count(set); run++) {
        if (!run_set_release(set, run, error))
            return false;
    }
    const char *statistic = NULL;
    if (!run_set_whole_times(set, series->whole_times, &statistic, error))
        return false;
    for (guint run = 0; run < run_set_count(set); run++)
        series->values[run] = series->whole_times[run] > 0 ? series->whole_times[run] : NAN;
    return true;
}

static bool check_measure_fits(Measure measure, const char *routine, GError **error)
{
    if (routine && measure == MEASURE_RUN)
        return fail(error, ERROR_USAGE, "--metric run is the whole run's time, and takes no routine");
    if (!routine && (measure == MEASURE_TOTAL || measure == MEASURE_IMBALANCE))
        return fail(error, ERROR_USAGE, "--metric %s needs a routine", measure_name(measure));
    return true;
}

Series *series_create(RunSet *set, Measure measure, const char *routine, GError **error)
{
    if (!check_measure_fits(measure, routine, error))
        return NULL;
    g_autoptr(Series) series = g_new(Series, 1);
    *series = (Series){.set = set,
                       .measure = measure,
                       .values = g_new(double, run_set_count(set)),
                       .whole_times = g_new(double, run_set_count(set))};
    const bool read = measure == MEASURE_RUN ? read_whole_runs(set, series, error)
                                             : read_routines(set, routine, series, error);
    return read ? g_steal_pointer(&series) : NULL;
}

void series_destroy(Series *series)
{
    if (!series)
        return;
    g_free(series->values);
    g_free(series->whole_times);
    g_free(series);
}
