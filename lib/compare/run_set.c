#include "lib/compare/run_set.h"

#include "lib/compare/shared_counter.h"
#include "lib/compare/significance.h"
#include "lib/compare/working_peers.h"
#include "lib/select/paths.h"
#include "lib/select/runtimes/fold.h"

#include <inttypes.h>
#include <math.h>

void observations_clear(Observations *observations)
{
    g_clear_pointer(&observations->items, g_free);
}

const Observation *observations_at(const Observations *observations, Id item)
{
    static const Observation absent = {.own_item = NO_ID};
    return item <= observations->last ? &observations->items[item] : &absent;
}

long double labelled_run_value(const LabelledRun *labelled, Figure sum)
{
    return (long double)figure_or_zero(sum) / labelled->divisor;
}

/* The Run leaves its dataset, and belongs to `labelled` from here on. */
static void free_figures(LabelledRun *labelled)
{
    Dataset *dataset = labelled->view->dataset;
    g_clear_pointer(&labelled->matching, matching_destroy);
    g_clear_pointer(&labelled->view, view_destroy);
    dataset->run = NULL;
    dataset_destroy(dataset);
}

static void labelled_run_destroy(gpointer pointer)
{
    LabelledRun *labelled = pointer;
    if (labelled->view)
        free_figures(labelled);
    run_destroy(labelled->run);
    g_free(labelled->label);
    g_free(labelled);
}

RunSet *run_set_create(const Selection *selection, Document *document, GError **error)
{
    if (selection->threads == THREAD_VIEW_SPLIT) {
        g_set_error(error, PROFKIT_ERROR, ERROR_USAGE,
                    "runs are compared with --threads sum or max, not split");
        return NULL;
    }
    RunSet *set = g_new(RunSet, 1);
    *set = (RunSet){.selection = selection,
                    .document = document,
                    .folds_runtimes = selection->folds_runtimes,
                    .catalog = catalog_create(),
                    .runs = g_ptr_array_new_with_free_func(labelled_run_destroy)};
    return set;
}

void run_set_destroy(RunSet *set)
{
    if (!set)
        return;
    g_ptr_array_unref(set->runs);
    catalog_destroy(set->catalog);
    g_free(set);
}

static Figure sample_size(const View *view)
{
    return unit_equal(view->counter->unit, unit_counting("samples")) ? 1 : view_sample_size(view);
}

/* Were malloc's inner routines folded in one run and not in another, they would seem to have come or gone. */
static void fold_alike(const RunSet *set, const Run *added)
{
    const bool agree = !((run_set_at(set, 0)->run->flags ^ added->flags) & RUN_KNOWS_LIBRARIES);
    for (guint run = 0; !agree && run < run_set_count(set); run++)
        run_set_at(set, run)->run->flags &= ~(uint32_t)RUN_KNOWS_LIBRARIES;
}

bool run_set_add(RunSet *set, Dataset *dataset, const char *label, GError **error)
{
    View *view = view_create_unfolded(dataset, set->selection, set->document, error);
    if (!view) {
        dataset_destroy(dataset);
        return false;
    }
    LabelledRun *added = g_new(LabelledRun, 1);
    *added = (LabelledRun){.label = g_strdup(label),
                           .run = dataset->run,
                           .counter = dataset->counter,
                           .is_primary = dataset->number == 0,
                           .sample_size = sample_size(view),
                           .peers = view->peers,
                           .workers = view->peers,
                           .divisor = view_divisor(view),
                           .view = view};
    g_ptr_array_add(set->runs, added);
    fold_alike(set, added->run);

    const LabelledRun *first = run_set_at(set, 0);
    if (!counters_are_comparable(&first->counter, &added->counter)) {
        return fail(error, ERROR_NO_DATA, "'%s' is in %s and '%s' in %s, which cannot be compared",
                    first->run->name, unit_name(first->counter.unit), added->run->name,
                    unit_name(added->counter.unit));
    }
    const Figure finest_scale = MAX(set->document->unit.scale, added->counter.unit.scale);
    set->document->unit = added->counter.unit;
    set->document->unit.scale = finest_scale;
    return true;
}

Figure run_set_scale_factor(const RunSet *set, const LabelledRun *labelled)
{
    return unit_data_scale(set->document->unit) / unit_data_scale(labelled->counter.unit);
}

static bool rescale(Figure *figure, Figure factor, GError **error)
{
    if (figure_known(*figure) && __builtin_mul_overflow(*figure, factor, figure))
        return fail_overflow(error);
    return true;
}

RunGroup run_set_group(const RunSet *set, const char *label)
{
    RunGroup group = {0};
    for (guint run = 0; run < run_set_count(set); run++) {
        if (g_strcmp0(run_set_at(set, run)->label, label) == 0) {
            if (group.count == 0)
                group.first = run;
            group.count++;
        } else if (group.count > 0) {
            break;
        }
    }
    return group;
}

bool run_set_has_kind(const RunSet *set, Kind kind)
{
    for (guint run = 0; run < run_set_count(set); run++) {
        if (!dataset_has(run_set_at(set, run)->view->dataset, kind))
            return false;
    }
    return true;
}

bool run_set_knows(const RunSet *set, Kind kind, Slot slot)
{
    for (guint run = 0; run < run_set_count(set); run++) {
        const Dataset *dataset = run_set_at(set, run)->view->dataset;
        const bool from_arcs = kind == KIND_PATH && !dataset_has(dataset, kind) && paths_available(dataset);
        if (!dataset_knows(dataset, from_arcs ? KIND_ROUTINE : kind, slot))
            return false;
    }
    return true;
}

Kind run_set_routine_kind(const RunSet *set)
{
    const Dataset *dataset = run_set_newest(set)->view->dataset;
    if (!dataset_has(dataset, KIND_ROUTINE) && dataset_has(dataset, KIND_LOOP))
        return KIND_LOOP;
    return KIND_ROUTINE;
}

bool run_set_fold_runtimes(RunSet *set, GError **error)
{
    for (guint run = 0; set->folds_runtimes && run < run_set_count(set); run++) {
        if (!dataset_fold_runtimes(run_set_at(set, run)->view->dataset, error))
            return false;
    }
    return true;
}

void run_set_show_runtimes(RunSet *set)
{
    set->folds_runtimes = false;
    for (guint run = 0; run < run_set_count(set); run++)
        dataset_unfold_runtimes(run_set_at(set, run)->view->dataset);
}

bool run_set_discount_helpers(RunSet *set, guint run, GError **error)
{
    LabelledRun *labelled = run_set_at(set, run);
    if (set->folds_runtimes && !view_fold_runtimes(labelled->view, error))
        return false;
    if (!count_working_peers(labelled->view, &labelled->workers, error))
        return false;
    labelled->divisor = MIN(labelled->divisor, labelled->workers);
    return true;
}

/* ---- Reading a run ---- */

/* Several of a run's items may be one shared item; their figures add up. */
static void observe(Observation *seen, Kind kind, Id own_item, const Figure *figures, const Summary *summary)
{
    const Spread spread = summary_spread(summary, own_item, kind == KIND_LOOP ? SLOT_TOTAL : SLOT_SELF);
    if (!seen->own_item) {
        *seen = (Observation){.figures = {FIGURE_UNKNOWN, FIGURE_UNKNOWN, FIGURE_UNKNOWN},
                              .peak = spread.max,
                              .peak_peer = spread.max_peer,
                              .own_item = own_item};
    } else if (spread.max > seen->peak) {
        seen->peak = spread.max;
        seen->peak_peer = spread.max_peer;
    }
    for (Slot slot = 0; slot <= SLOT_CALLS; slot++)
        figure_add(&seen->figures[slot], figures[slot]);
}

static void observe_ranking(const Ranking *ranking, const Id *shared_ids, Observation *items)
{
    for (guint i = 0; i < ranking->entries->len; i++) {
        const RankingEntry *entry = ranking_entry(ranking, i);
        observe(&items[shared_ids[entry->item]], ranking->kind, entry->item, entry->figures,
                entry->over_peers);
    }
}

static void observe_summary(const Summary *summary, const Id *shared_ids, Observation *items)
{
    for (Id item = 1; item <= summary_last_item(summary); item++) {
        const Tally *tally = summary_tally(summary, item);
        if (tally)
            observe(&items[shared_ids[item]], summary_kind(summary), item, tally->sums, summary);
    }
}

static bool rescale_observations(const Observations *observations, Figure factor, GError **error)
{
    for (Id item = 1; item <= observations->last; item++) {
        Observation *seen = &observations->items[item];
        Figure *amounts[] = {&seen->figures[SLOT_SELF], &seen->figures[SLOT_TOTAL], &seen->peak};
        for (size_t i = 0; i < G_N_ELEMENTS(amounts); i++) {
            if (!rescale(amounts[i], factor, error))
                return false;
        }
    }
    return true;
}

/* Paths and --focus need a ranking. Leaves paths->ranking NULL where the run's summary will do. */
static bool rank_if_needed(View *view, Kind kind, Paths *paths, GError **error)
{
    if (kind == KIND_PATH && paths_available(view->dataset))
        return paths_rank(view, true, paths, error);
    if (view->selection->focus && (kind == KIND_ROUTINE || kind == KIND_ARC)) {
        const RankingSpec spec = {.kind = kind, .whole_catalog = true, .unfiltered = true, .uncut = true};
        paths->ranking = rank_in_focus(view, spec, error);
        return paths->ranking != NULL;
    }
    return true;
}

bool run_set_read(RunSet *set, guint run, Kind kind, Observations *observations, GError **error)
{
    LabelledRun *labelled = run_set_at(set, run);
    View *view = labelled->view;
    if (set->folds_runtimes && !view_fold_runtimes(view, error))
        return false;
    const Summary *summary = view_summary(view, kind, error);
    if (!summary)
        return false;
    /* Matching needs all of the run's routines, whatever the kind. */
    if (!dataset_summary(view->dataset, KIND_ROUTINE, error))
        return false;
    g_auto(Paths) paths = {0};
    if (!rank_if_needed(view, kind, &paths, error))
        return false;

    if (!labelled->matching)
        labelled->matching = matching_create(view->catalog, set->catalog);
    g_autofree Id *shared_ids = matching_items(labelled->matching, kind);
    const Id last = catalog_last_item(set->catalog, kind);
    *observations = (Observations){.items = g_new0(Observation, (size_t)last + 1),
                                   .last = last,
                                   .estimated = paths.estimated,
                                   .capped = paths.capped};
    if (paths.ranking) {
        observe_ranking(paths.ranking, shared_ids, observations->items);
    } else {
        observe_summary(summary, shared_ids, observations->items);
    }
    const Figure factor = run_set_scale_factor(set, labelled);
    return factor == 1 || rescale_observations(observations, factor, error);
}

static bool read_lengths(const RunSet *set, LabelledRun *labelled, GError **error)
{
    if (labelled->has_lengths)
        return true;
    if (!view_statistic(labelled->view, STAT_ELAPSED, &labelled->lengths.elapsed, error))
        return false;
    if (!view_cpu_time(labelled->view, &labelled->lengths.cpu, error))
        return false;
    if (!view_statistic(labelled->view, STAT_PROFILED, &labelled->lengths.profiled, error))
        return false;
    labelled->has_lengths = true;
    return rescale(&labelled->lengths.profiled, run_set_scale_factor(set, labelled), error);
}

bool run_set_release(RunSet *set, guint run, GError **error)
{
    LabelledRun *labelled = run_set_at(set, run);
    if (!read_lengths(set, labelled, error))
        return false;
    free_figures(labelled);
    return true;
}

/* ---- The runs as wholes ---- */

bool run_set_has_flag(const RunSet *set, uint32_t flags)
{
    for (guint run = 0; run < run_set_count(set); run++) {
        if (run_set_at(set, run)->run->flags & flags)
            return true;
    }
    return false;
}

const Routine *run_set_routine_of(const RunSet *set, Kind kind, Id item)
{
    if (!item)
        return NULL;
    return catalog_routine(set->catalog, catalog_item(set->catalog, kind, item)->key.routine);
}

static Figure length_by_statistic(const RunLengths *lengths, const char *statistic)
{
    if (strcmp(statistic, STAT_ELAPSED) == 0)
        return lengths->elapsed;
    if (strcmp(statistic, STAT_CPU) == 0)
        return lengths->cpu;
    return lengths->profiled;
}

/* Gives whether every run has the statistic. */
static bool fill_whole_times(const RunSet *set, const char *statistic, double *times)
{
    bool all_known = true;
    for (guint run = 0; run < run_set_count(set); run++) {
        const LabelledRun *labelled = run_set_at(set, run);
        const Figure sum = length_by_statistic(&labelled->lengths, statistic);
        times[run] = (double)labelled_run_value(labelled, sum);
        if (!figure_known(sum))
            all_known = false;
    }
    return all_known;
}

void run_set_warn_of_longest_timers(const RunSet *set)
{
    if (!run_set_has_flag(set, RUN_LONGEST_TIMER_ONLY))
        return;
    document_warn(set->document,
                  "where the source does not say which timers overlap, the longest stands for the "
                  "whole run; it may cover only a part, and be another timer in each run");
}

bool run_set_whole_times(RunSet *set, double *times, const char **statistic, GError **error)
{
    for (guint run = 0; run < run_set_count(set); run++) {
        if (!read_lengths(set, run_set_at(set, run), error))
            return false;
    }
    const Counter *newest = &run_set_newest(set)->counter;
    const char *process_time = newest->clock == RUN_CLOCK_WALL ? STAT_ELAPSED : STAT_CPU;
    if (unit_is_time(newest->unit) && fill_whole_times(set, process_time, times)) {
        *statistic = process_time;
    } else if (fill_whole_times(set, STAT_PROFILED, times)) {
        *statistic = STAT_PROFILED;
        run_set_warn_of_longest_timers(set);
    } else {
        *statistic = NULL;
    }
    return true;
}

bool run_set_follows_speed(const RunSet *set)
{
    return counter_follows_speed(&run_set_newest(set)->counter);
}

bool run_set_is_exact(const RunSet *set)
{
    for (guint run = 0; run < run_set_count(set); run++) {
        if (!counter_is_exact(&run_set_at(set, run)->counter))
            return false;
    }
    return !run_set_follows_speed(set);
}

bool run_set_counts_instructions(const RunSet *set)
{
    return run_set_is_exact(set) && counter_counts_instructions(&run_set_newest(set)->counter);
}

double run_set_drift(const RunSet *set)
{
    return run_set_is_exact(set) ? EXACT_DRIFT : TIME_DRIFT;
}

double run_set_sample_weight(const RunSet *set, RunGroup group, bool one_peer)
{
    double weight = 0;
    for (guint run = group.first; run < run_group_end(group); run++) {
        const LabelledRun *labelled = run_set_at(set, run);
        const double divisor = (double)group.count * (one_peer ? 1 : labelled->divisor);
        const double size = (double)labelled->sample_size * (double)run_set_scale_factor(set, labelled);
        weight = fmax(weight, size / divisor);
    }
    return weight;
}

double run_set_rounding(const RunSet *set)
{
    double rounding = 0;
    for (guint i = 0; i < run_set_count(set); i++) {
        const LabelledRun *labelled = run_set_at(set, i);
        if (labelled->sample_size == 0) {
            rounding = fmax(rounding,
                            (double)labelled->counter.rounding * (double)run_set_scale_factor(set, labelled));
        }
    }
    return rounding;
}

static void warn_of_size(Document *document, const Run *run, const Run *newest)
{
    if (run->peers != newest->peers) {
        document_warn(document, "the runs differ in peers: %u in '%s', %u in '%s'", run->peers, run->name,
                      newest->peers, newest->name);
    }
    if (run->threads != newest->threads) {
        document_warn(document, "the runs differ in threads: %u in '%s', %u in '%s'", run->threads, run->name,
                      newest->threads, newest->name);
    }
}

static void warn_of_run(Document *document, const LabelledRun *labelled, const LabelledRun *labelled_newest)
{
    const Run *run = labelled->run;
    const Run *newest = labelled_newest->run;
    if (labelled->counter.method != labelled_newest->counter.method ||
        strcmp(run->format, newest->format) != 0) {
        document_warn(document, "the runs differ in method: %s (%s) in '%s', %s (%s) in '%s'",
                      method_names[labelled->counter.method], run->format, run->name,
                      method_names[labelled_newest->counter.method], newest->format, newest->name);
    }
    if (strcmp(labelled->counter.name, labelled_newest->counter.name) != 0 &&
        !unit_is_time(labelled->counter.unit)) {
        document_warn(document, "the runs differ in counter: %s in '%s', %s in '%s'", labelled->counter.name,
                      run->name, labelled_newest->counter.name, newest->name);
    }
    if (labelled->counter.clock != labelled_newest->counter.clock) {
        document_warn(document, "the runs differ in clock: %s in '%s', %s in '%s'",
                      run_clock_names[labelled->counter.clock], run->name,
                      run_clock_names[labelled_newest->counter.clock], newest->name);
    }
    if (run->flags & RUN_PARTIAL)
        document_warn(document, "'%s' was ended early, so its figures are short", run->name);
}

/* Of repeats that have the same note, the newest is named. */
static void warn_of_doubtful_data(const RunSet *set)
{
    enum { MOST_NOTES = 10 };
    g_autoptr(GHashTable) said = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint left = run_set_count(set); left > 0; left--) {
        const LabelledRun *labelled = run_set_at(set, left - 1);
        const Run *run = labelled->run;
        DICTIONARY_EACH (note, run->notes) {
            const char *topic = g_tree_node_key(note);
            const char *text = g_tree_node_value(note);
            if (note_is_hint(topic) ||
                !note_concerns_counter(topic, &labelled->counter, labelled->is_primary))
                continue;
            if (!g_hash_table_add(said, g_strconcat(run->name, "\n", text, NULL)))
                continue;
            if (g_hash_table_size(said) > MOST_NOTES) {
                document_warn(set->document,
                              "the runs have more such notes; `profkit runs show` gives a run's");
                return;
            }
            if (run->id) {
                document_warn(set->document, "in run %" PRId64 " '%s': %s", run->id, run->name, text);
            } else {
                document_warn(set->document, "in '%s': %s", run->name, text);
            }
        }
    }
}

void run_set_warn_of_differences(const RunSet *set)
{
    Document *document = set->document;
    for (guint run = 0; run < run_set_count(set); run++) {
        if (!set->sizes_differ)
            warn_of_size(document, run_set_at(set, run)->run, run_set_newest(set)->run);
        warn_of_run(document, run_set_at(set, run), run_set_newest(set));
    }
    warn_of_doubtful_data(set);
    document_list_warnings(document);
}
