#include "lib/compare/scaling/run_times.h"

#include "lib/compare/working_peers.h"
#include "lib/report/time_split.h"

#include <math.h>

/* From a run's figures to a study's amounts. */
typedef struct {
    double per_peer; /* of one peer's figure, with its threads folded */
    double over_peers;
    double scale;
} Factors;

static double amount_of(Figure figure, double factor)
{
    return figure_known(figure) ? (double)figure * factor : NAN;
}

/* Threads that were added up run side by side, so the clock sees their average. */
static Factors factors_of(const RunSet *set, const LabelledRun *labelled, const RunTimes *times)
{
    const double per_peer = labelled->view->thread_rule == THREADS_SUM ? 1.0 / times->threads : 1;
    return (Factors){.per_peer = per_peer,
                     .over_peers = per_peer / times->peers,
                     .scale = (double)run_set_scale_factor(set, labelled)};
}

/* Samples see a library's helper threads too. A run without its peers' rows cannot tell those from workers,
 * unless one thread would have done all. */
static uint32_t working_threads(const View *view, const TimeSplit *split)
{
    const double slack = 1.05;
    if (view->counter->method != METHOD_SAMPLING)
        return MAX(view->run->threads, 1);
    if (!(view->run->flags & RUN_SUMMARY_ONLY) || split->threads <= 1)
        return MAX(split->threads, 1);
    if (!split->uses_openmp && split->whole <= slack * split->elapsed)
        return 1;
    document_warn(view->document,
                  "'%s' has only summaries, so its %u threads may include a library's helpers",
                  view->run->name, split->threads);
    return split->threads;
}

/* Only a sampler that follows a whole command meets the processes that it starts. Elsewhere a peer with
 * little time is a rank with little work. */
static bool count_ranks(View *view, RunTimes *times, GError **error)
{
    const int32_t stated = run_expected_peers(view->run);
    times->ranks = stated > 0 ? (uint32_t)stated : view->run->peers;
    times->peers = MIN(view->peers, times->ranks);
    Figure elapsed = FIGURE_UNKNOWN;
    if (!view_statistic(view, STAT_ELAPSED, &elapsed, error))
        return false;
    if (stated > 0 || view->counter->method != METHOD_SAMPLING || !figure_known(elapsed))
        return true;
    if (!count_working_peers(view, &times->peers, error))
        return false;
    times->ranks -= view->peers - times->peers;
    return true;
}

static bool read_split(View *view, double scale, RunTimes *times, GError **error)
{
    TimeSplit split;
    if (!time_split_find(view, &split, error))
        return false;
    times->threads = working_threads(view, &split);
    times->is_starved = split.starvation == STARVATION_SOME;
    const bool has_one_worker = times->ranks == 1 && times->threads == 1;
    times->load_balance = has_one_worker ? 1 : split.load_balance;
    times->imbalance = (split.most_useful - split.mean_useful) * scale;
    const bool split_counts_helpers = times->peers < view->peers && run_expected_peers(view->run) == 0;
    if (split_counts_helpers && !has_one_worker)
        times->load_balance = NAN;
    if (split_counts_helpers)
        times->imbalance = NAN;
    return true;
}

static bool read_length(View *view, const char *statistic, double factor, Length *length, GError **error)
{
    const Summary *summary = view_summary(view, KIND_PROCESS, error);
    if (!summary)
        return false;
    *length = (Length){.mean = NAN, .longest = NAN};
    const Id item = view_statistic_item(view, statistic);
    const Tally *tally = summary_tally(summary, item);
    if (!tally || tally->peers < view->peers)
        return true;
    length->mean = amount_of(tally->sums[SLOT_SELF], factor / view->peers);
    length->longest = fmax(length->mean, amount_of(summary_spread(summary, item, SLOT_SELF).max, factor));
    return true;
}

/* Sets what only the run's own summaries have. --focus changes figures, and leaves those unknown. */
static bool add_spreads(View *view, const Observations *seen, Kind kind, Slot slot, Factors factors,
                        RunTimes *times, GError **error)
{
    if (view->selection->focus || !dataset_has(view->dataset, kind))
        return true;
    const Summary *summary = view_summary(view, kind, error);
    if (!summary)
        return false;
    Selection adding_threads = *view->selection;
    adding_threads.threads = THREAD_VIEW_SUM;
    g_autoptr(View) added = view_create_unfolded(view->dataset, &adding_threads, view->document, error);
    if (!added)
        return false;
    const bool has_sums = view_is_plain(added) || !(view->run->flags & RUN_SUMMARY_ONLY);
    const Summary *sums = has_sums ? view_summary(added, kind, error) : NULL;
    if (has_sums && !sums)
        return false;

    const double per_worker = factors.scale / times->peers / times->threads;
    for (Id id = 1; id <= seen->last; id++) {
        const Id own_item = observations_at(seen, id)->own_item;
        if (!own_item)
            continue;
        ItemTimes *item = &g_array_index(times->items, ItemTimes, id);
        const Spread spread = summary_spread(summary, own_item, slot);
        item->most = amount_of(spread.max, factors.per_peer * factors.scale);
        item->least = amount_of(spread.min, factors.per_peer * factors.scale);
        const Tally *tally = sums ? summary_tally(sums, own_item) : NULL;
        if (tally && times->threads > 1)
            item->average = amount_of(tally->sums[slot], per_worker);
    }
    return true;
}

static bool read_timed_calls(View *view, Kind kind, Factors factors, RunTimes *times, GError **error)
{
    times->timed_calls = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    const bool rows_are_calls =
        kind == KIND_ROUTINE && view->selection->folds_runtimes && !view->selection->focus;
    const bool is_sampled_time =
        view->counter->method == METHOD_SAMPLING && unit_is_time(view->counter->unit);
    if (!rows_are_calls || !is_sampled_time || isnan(times->elapsed.mean))
        return true;
    const Summary *summary = view_summary(view, KIND_COMM_SITE, error);
    if (!summary)
        return false;
    for (Id site = 1; site <= summary_last_item(summary); site++) {
        const Tally *tally = summary_tally(summary, site);
        const char *name =
            catalog_text(view->catalog, catalog_item(view->catalog, KIND_COMM_SITE, site)->key.parent);
        if (!tally || !name)
            continue;
        double *time = g_hash_table_lookup(times->timed_calls, name);
        if (!time) {
            time = g_new0(double, 1);
            g_hash_table_insert(times->timed_calls, g_strdup(name), time);
        }
        *time += amount_of(figure_or_zero(tally->sums[SLOT_COMM_TOTAL]), factors.over_peers);
    }
    return true;
}

static GArray *item_times_create(const Observations *seen, Slot slot, Factors factors)
{
    GArray *items = g_array_new(FALSE, TRUE, sizeof(ItemTimes));
    g_array_set_size(items, seen->last + 1);
    for (Id id = 1; id <= seen->last; id++) {
        const Observation *observation = observations_at(seen, id);
        if (!observation->own_item)
            continue;
        const double time = amount_of(observation->figures[slot], factors.over_peers);
        g_array_index(items, ItemTimes, id) =
            (ItemTimes){.time = time,
                        .total = amount_of(observation->figures[SLOT_TOTAL], factors.over_peers),
                        .average = time,
                        .most = NAN,
                        .least = NAN};
    }
    return items;
}

bool run_times_read(RunSet *set, guint run, Kind kind, Slot slot, RunTimes *times, GError **error)
{
    g_auto(Observations) seen = {0};
    if (!run_set_read(set, run, kind, &seen, error))
        return false;
    const LabelledRun *labelled = run_set_at(set, run);
    View *view = labelled->view;
    if (!count_ranks(view, times, error))
        return false;
    if (!read_split(view, (double)run_set_scale_factor(set, labelled), times, error))
        return false;
    const Factors factors = factors_of(set, labelled, times);
    if (!read_length(view, STAT_ELAPSED, 1, &times->elapsed, error))
        return false;
    if (!read_length(view, STAT_PROFILED, factors.per_peer * factors.scale, &times->profiled, error))
        return false;
    if (times->peers < view->peers) { /* a helper's length says nothing of the ranks' average */
        times->elapsed.mean = times->elapsed.longest;
        times->profiled.mean = times->profiled.longest;
    }
    if (!read_timed_calls(view, kind, factors, times, error))
        return false;
    times->is_capped = seen.capped;
    times->items = item_times_create(&seen, slot, factors);
    if (!add_spreads(view, &seen, kind, slot, factors, times, error))
        return false;
    return run_set_release(set, run, error);
}

void run_times_clear(RunTimes *times)
{
    g_clear_pointer(&times->items, g_array_unref);
    g_clear_pointer(&times->timed_calls, g_hash_table_unref);
}

void run_times_use_timed_calls(RunTimes *times, const Catalog *catalog)
{
    const double spinning_share = 0.8;
    if (g_hash_table_size(times->timed_calls) == 0)
        return;
    g_array_set_size(times->items, catalog_last_item(catalog, KIND_ROUTINE) + 1);
    for (Id id = 1; id < times->items->len; id++) {
        const Routine *routine =
            catalog_routine(catalog, catalog_item(catalog, KIND_ROUTINE, id)->key.routine);
        const double *timed = g_hash_table_lookup(times->timed_calls, routine->name);
        ItemTimes *item = &g_array_index(times->items, ItemTimes, id);
        if (!timed || *timed <= item->time)
            continue;
        /* The samples' extremes stand only if they saw most of the call. */
        if (item->time < spinning_share * *timed) {
            item->average = NAN;
            item->most = NAN;
            item->least = NAN;
        }
        item->total += *timed - item->time;
        item->time = *timed;
        g_hash_table_remove(times->timed_calls, routine->name);
    }
}

ItemTimes run_times_of(const RunTimes *times, Id item)
{
    return item < times->items->len ? g_array_index(times->items, ItemTimes, item) : (ItemTimes){0};
}
