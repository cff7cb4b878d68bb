#include "lib/select/view.h"

#include "lib/document/estimate.h"
#include "lib/select/row_source.h"
#include "lib/select/runtimes/fold.h"
#include "lib/select/runtimes/folded_away.h"
#include "lib/util/plural.h"
#include "lib/util/ranges.h"

#include <math.h>

static int64_t ranks_in(const GArray *ranges)
{
    int64_t count = 0;
    for (guint i = 0; i < ranges->len; i++) {
        const Range *range = &g_array_index(ranges, Range, i);
        count += (int64_t)range->last - range->first + 1;
    }
    return count;
}

static bool select_peers(View *view, GError **error)
{
    const GArray *peers = view_peers(view, error);
    if (!peers)
        return false;
    RangeList present = {0};
    view->selected_peers = g_array_new(FALSE, FALSE, sizeof(PeerInfo));
    for (guint i = 0; i < peers->len; i++) {
        const PeerInfo *peer = &g_array_index(peers, PeerInfo, i);
        range_list_add(&present, peer->rank, peer->rank);
        if (view_selects(view, peer->rank))
            g_array_append_vals(view->selected_peers, peer, 1);
    }
    view->peers = view->selected_peers->len;

    g_autofree char *listed = range_list_words(&present);
    if (view->peers == 0 && view->counter->peers < view->run->peers) {
        return fail(error, ERROR_USAGE, "--peer-ids names no peer that recorded %s; those are %s",
                    view->counter->name, listed);
    }
    if (view->peers == 0)
        return fail(error, ERROR_USAGE, "--peer-ids names no peer of this run, whose peers are %s", listed);
    if (view->peers < ranks_in(view->selection->peers)) {
        const char *whose = view->counter->peers < view->run->peers ? "counter" : "run";
        document_warn(view->document, "--peer-ids selects %u peer%s; the %s's peers are %s", view->peers,
                      plural(view->peers), whose, listed);
    }
    return true;
}

static ThreadRule choose_thread_rule(const Counter *counter, ThreadView asked)
{
    if (asked == THREAD_VIEW_SUM)
        return THREADS_SUM;
    if (asked == THREAD_VIEW_MAX)
        return THREADS_MAX;
    return counter_thread_rule(counter);
}

static View *view_of_all_peers(Dataset *dataset, const Selection *selection, Document *document)
{
    View *view = g_new(View, 1);
    *view = (View){.dataset = dataset,
                   .selection = selection,
                   .document = document,
                   .run = dataset->run,
                   .catalog = dataset->catalog,
                   .counter = &dataset->counter,
                   .peers = dataset->counter.peers,
                   .thread_rule = choose_thread_rule(&dataset->counter, selection->threads),
                   .excerpts = g_array_new(FALSE, FALSE, sizeof(Excerpt))};
    return view;
}

View *view_create_unfolded(Dataset *dataset, const Selection *selection, Document *document, GError **error)
{
    if (dataset->run->peers == 0) {
        g_set_error(error, PROFKIT_ERROR, ERROR_NO_DATA,
                    "this shard got none of the run's files; `profkit merge` joins it to the others");
        return NULL;
    }
    g_autoptr(View) view = view_of_all_peers(dataset, selection, document);
    if (selection->peers && !select_peers(view, error))
        return NULL;
    return g_steal_pointer(&view);
}

bool view_fold_runtimes(View *view, GError **error)
{
    if (!dataset_fold_runtimes(view->dataset, error))
        return false;
    const Routine *wanted = selection_find_folded_away(view->selection, view->dataset);
    if (wanted)
        document_warn(view->document, "%s " FOLDED_AWAY_ADVICE, wanted->name);
    return true;
}

View *view_create(Dataset *dataset, const Selection *selection, Document *document, GError **error)
{
    g_autoptr(View) view = view_create_unfolded(dataset, selection, document, error);
    if (!view)
        return NULL;
    if (selection->folds_runtimes && !view_fold_runtimes(view, error))
        return NULL;
    return g_steal_pointer(&view);
}

static bool keep_shared_peers(View *view, const View *other, GError **error)
{
    const GArray *own_peers = dataset_peers(view->dataset, error);
    if (!own_peers)
        return false;
    const GArray *other_peers = view_peers(other, error);
    if (!other_peers)
        return false;
    view->selected_peers = g_array_new(FALSE, FALSE, sizeof(PeerInfo));
    for (guint i = 0; i < own_peers->len; i++) {
        const PeerInfo *peer = &g_array_index(own_peers, PeerInfo, i);
        if (peers_have_rank(other_peers, peer->rank))
            g_array_append_vals(view->selected_peers, peer, 1);
    }
    view->peers = view->selected_peers->len;
    return true;
}

bool view_in_counter(const View *view, Dataset *dataset, View **other, GError **error)
{
    g_autoptr(View) created = view_of_all_peers(dataset, view->selection, view->document);
    if (view->peers < view->run->peers && !keep_shared_peers(created, view, error))
        return false;
    *other = created->peers > 0 ? g_steal_pointer(&created) : NULL;
    return true;
}

void view_destroy(View *view)
{
    if (!view)
        return;
    g_clear_pointer(&view->further, g_array_unref);
    g_clear_pointer(&view->selected_peers, g_array_unref);
    for (Kind kind = 0; kind < KIND_COUNT; kind++)
        summary_destroy(view->summaries[kind]);
    for (guint i = 0; i < view->excerpts->len; i++)
        excerpt_clear(&g_array_index(view->excerpts, Excerpt, i));
    g_array_unref(view->excerpts);
    g_free(view);
}

void view_take_borrowed(View *view, View *other)
{
    g_array_append_vals(view->excerpts, other->excerpts->data, other->excerpts->len);
    g_array_set_size(other->excerpts, 0);
}

bool view_require(const View *view, Kind kind, GError **error)
{
    if (dataset_has(view->dataset, kind))
        return true;
    for (guint number = 0; number < dataset_counter_count(view->dataset); number++) {
        const Dataset *other = dataset_at(view->dataset, number);
        if (dataset_has(other, kind)) {
            return fail(error, ERROR_NO_DATA, "this run (%s) has no %s in %s; try --counter %s",
                        view->run->format, view_kind_words(view, kind), view->counter->name,
                        other->counter.name);
        }
    }
    if (kind == KIND_ROUTINE && view->counter->method == METHOD_SAMPLING) {
        return fail(error, ERROR_NO_DATA,
                    "this run (%s) has no %s, since no sample was taken; it needs a longer run",
                    view->run->format, view_kind_words(view, kind));
    }
    return fail(error, ERROR_NO_DATA, "this run (%s) has no %s; they come from %s", view->run->format,
                view_kind_words(view, kind), kind_info(kind)->provided_by);
}

/* ---- Peers ---- */

bool view_selects(const View *view, int32_t rank)
{
    return !view->selection->peers || ranges_contain(view->selection->peers, rank);
}

const GArray *view_peers(const View *view, GError **error)
{
    if (!run_check_has_peers(view->run, error))
        return NULL;
    return view->selected_peers ? view->selected_peers : dataset_peers(view->dataset, error);
}

uint32_t view_compared_peers(const View *view, const Summary *summary, const Tally *tally)
{
    return view->run->flags & RUN_STATISTICS_ONLY ? tally->peers : summary_peers(summary);
}

uint32_t view_divisor(const View *view)
{
    return view->selection->statistic == STATISTIC_SUM ? 1 : view->peers;
}

bool view_is_plain(const View *view)
{
    const bool folds_as_stored =
        view->run->threads <= 1 || view->thread_rule == counter_thread_rule(view->counter);
    return view->peers == view->counter->peers && folds_as_stored;
}

/* ---- The counter ---- */

Figure view_sample_size(const View *view)
{
    const Counter *counter = view->counter;
    if (counter->sample_period || counter->samples == 0)
        return counter->sample_period;
    const Figure seen = figure_or_zero(view->dataset->totals[KIND_ROUTINE].sums[SLOT_SELF]);
    return figure_round((double)seen / (double)counter->samples);
}

double view_sampling_deviation(const View *view, double amount)
{
    return sqrt(amount * (double)view_sample_size(view));
}

double view_resolution(const View *view)
{
    /* An average over peers shows finer steps than one peer's figures, but only by a digit. */
    enum { MOST_GAIN = 10 };
    const double step = (double)MAX(view->counter->sample_period, view->counter->rounding);
    const bool averaged = view_divisor(view) > 1 && view->selection->statistic != STATISTIC_PER_PEER;
    return averaged ? step / MIN(view->peers, MOST_GAIN) : step;
}

const char *view_kind_words(const View *view, Kind kind)
{
    if (kind == KIND_LINE && !unit_is_time(view->counter->unit))
        return "figures of source lines";
    return kind_info(kind)->name;
}

/* ---- Estimates ---- */

bool view_measures_arcs(const View *view)
{
    return view->run->flags & RUN_MEASURED_ARCS;
}

bool view_estimates_focus(const View *view)
{
    return view->selection->focus && !dataset_has(view->dataset, KIND_PATH);
}

bool view_estimates_totals(const View *view)
{
    const bool has_totals =
        dataset_knows(view->dataset, KIND_ROUTINE, SLOT_TOTAL) || dataset_has(view->dataset, KIND_ARC);
    return (has_totals && view->run->flags & RUN_ESTIMATED_TOTALS) || view_estimates_focus(view);
}

const char *view_estimate_remark(const View *view)
{
    if (view_estimates_focus(view))
        return PATH_ESTIMATE_REMARK("Every figure is", view_measures_arcs(view));
    return ESTIMATE_REMARK("Totals are");
}

const char *view_arc_estimate_remark(const View *view)
{
    if (view_measures_arcs(view))
        return view_estimates_focus(view) ? view_estimate_remark(view) : MEASURED_ARCS_REMARK;
    if (view_estimates_focus(view))
        return ESTIMATE_REMARK("Every figure is") CYCLE_REMARK;
    return ESTIMATE_REMARK("Totals and the times of calls are") CYCLE_REMARK;
}

/* ---- Figures ---- */

const Summary *view_summary(View *view, Kind kind, GError **error)
{
    if (view_is_plain(view))
        return dataset_summary(view->dataset, kind, error);
    if (!view->summaries[kind]) {
        const GArray *peers = view_peers(view, error);
        if (!peers)
            return NULL;
        view->summaries[kind] = row_source_summarise(&(RowSource){.view = view, .kind = kind}, peers, error);
    }
    return view->summaries[kind];
}

bool view_rows(View *view, int32_t rank, Kind kind, Rows *rows, GError **error)
{
    return row_source_read_folded(&(RowSource){.view = view, .kind = kind}, rank, rows, error);
}

Id view_statistic_item(const View *view, const char *statistic)
{
    const Id label = catalog_find_text(view->catalog, statistic);
    return label ? catalog_find_item(view->catalog, KIND_PROCESS, (ItemKey){.label = label}) : NO_ID;
}

/* A statistic is either a time or a count. */
static Figure statistic_value(const Figure *figures)
{
    return figure_known(figures[SLOT_SELF]) ? figures[SLOT_SELF] : figures[SLOT_CALLS];
}

bool view_statistic(View *view, const char *statistic, Figure *sum, GError **error)
{
    *sum = FIGURE_UNKNOWN;
    const Summary *summary = view_summary(view, KIND_PROCESS, error);
    if (!summary)
        return false;
    const Tally *tally = summary_tally(summary, view_statistic_item(view, statistic));
    if (tally)
        *sum = statistic_value(tally->sums);
    return true;
}

Figure view_statistic_in_rows(const View *view, const Rows *rows, const char *statistic)
{
    const Id item = view_statistic_item(view, statistic);
    for (size_t i = 0; i < rows->count; i++) {
        if (rows->rows[i].item == item)
            return statistic_value(rows->rows[i].figures);
    }
    return FIGURE_UNKNOWN;
}

bool view_peer_statistic(View *view, int32_t rank, const char *statistic, Figure *value, GError **error)
{
    g_auto(Rows) rows = {0};
    if (!view_rows(view, rank, KIND_PROCESS, &rows, error))
        return false;
    *value = view_statistic_in_rows(view, &rows, statistic);
    return true;
}

static bool wants_elapsed_time(const View *view)
{
    if (view->selection->time_base != TIME_BASE_DEFAULT)
        return view->selection->time_base == TIME_BASE_ELAPSED;
    /* Samples are CPU time, whose share of the elapsed time follows the machine's load and the threads. */
    return view->counter->method != METHOD_SAMPLING;
}

bool view_cpu_time(View *view, Figure *cpu, GError **error)
{
    const char *stated = dictionary_get(view->run->facts, FACT_CPU_TIME);
    if (!stated || view->peers != view->counter->peers)
        return view_statistic(view, STAT_CPU, cpu, error);
    const double seconds = fmax(0, g_ascii_strtod(stated, NULL));
    *cpu = figure_round(seconds * (double)SECOND);
    return true;
}

bool view_time_base(View *view, const char **statistic, GError **error)
{
    const Summary *summary = view_summary(view, KIND_PROCESS, error);
    if (!summary)
        return false;
    const Tally *elapsed = summary_tally(summary, view_statistic_item(view, STAT_ELAPSED));
    const bool recorded = elapsed && elapsed->peers == view->peers && unit_is_time(view->counter->unit);
    if (!unit_is_time(view->counter->unit) && view->selection->time_base == TIME_BASE_ELAPSED) {
        return fail(error, ERROR_NO_DATA,
                    "%s cannot be a share of the elapsed time; use --time-base profiled",
                    unit_name(view->counter->unit));
    }
    if (!recorded && view->selection->time_base == TIME_BASE_ELAPSED) {
        return fail(
            error, ERROR_NO_DATA,
            "this run (%s) does not record elapsed time; `profkit record` does. Use --time-base profiled",
            view->run->format);
    }
    *statistic = recorded && wants_elapsed_time(view) ? STAT_ELAPSED : STAT_PROFILED;
    return true;
}
