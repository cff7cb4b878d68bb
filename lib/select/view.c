#include "lib/select/view.h"

#include "lib/util/plural.h"
#include "lib/util/ranges.h"

static bool count_selected(View *view, GError **error)
{
    const GArray *peers = dataset_peers(view->dataset, error);
    if (!peers)
        return false;
    RangeList present = {0};
    view->peers = 0;
    for (guint i = 0; i < peers->len; i++) {
        const int32_t rank = g_array_index(peers, PeerInfo, i).rank;
        view->peers += view_selects(view, rank);
        range_list_add(&present, rank, rank);
    }
    int64_t asked = 0;
    for (guint i = 0; i < view->selection->peers->len; i++) {
        const Range *range = &g_array_index(view->selection->peers, Range, i);
        asked += (int64_t)range->last - range->first + 1;
    }
    g_autofree char *listed = range_list_words(&present);
    if (view->peers == 0)
        return fail(error, ERROR_USAGE, "--peer-ids names no peer of this run, whose peers are %s", listed);
    if (view->peers < asked) {
        document_warn(view->document, "--peer-ids selects %u peer%s; the run's peers are %s", view->peers,
                      plural(view->peers), listed);
    }
    return true;
}

View *view_create(Dataset *dataset, const Selection *selection, Document *document, GError **error)
{
    if (dataset->run->peers == 0) {
        g_set_error(error, PROFKIT_ERROR, ERROR_NO_DATA,
                    "this shard got none of the run's files; `profkit merge` joins it to the others");
        return NULL;
    }
    g_autoptr(View) view = g_new(View, 1);
    *view = (View){.dataset = dataset,
                   .selection = selection,
                   .document = document,
                   .run = dataset->run,
                   .catalog = dataset->catalog,
                   .peers = dataset->run->peers,
                   .thread_rule = selection->threads == THREAD_VIEW_SUM   ? THREADS_SUM
                                  : selection->threads == THREAD_VIEW_MAX ? THREADS_MAX
                                                                          : run_thread_rule(dataset->run),
                   .excerpts = g_array_new(FALSE, FALSE, sizeof(Excerpt))};
    g_array_set_clear_func(view->excerpts, (GDestroyNotify)excerpt_clear);
    return !selection->peers || count_selected(view, error) ? g_steal_pointer(&view) : NULL;
}

void view_destroy(View *view)
{
    if (!view)
        return;
    for (Kind kind = 0; kind < KIND_COUNT; kind++)
        summary_destroy(view->summaries[kind]);
    g_array_unref(view->excerpts);
    g_free(view);
}

bool view_require(const View *view, Kind kind, GError **error)
{
    return dataset_has(view->dataset, kind) ||
           fail(error, ERROR_NO_DATA, "this run (%s) has no %s; they come from %s", view->run->format,
                kind_info(kind)->name, kind_info(kind)->provided_by);
}

bool view_selects(const View *view, int32_t rank)
{
    return !view->selection->peers || ranges_contain(view->selection->peers, rank);
}

uint32_t view_divisor(const View *view)
{
    return view->selection->statistic == STATISTIC_SUM ? 1 : view->peers;
}

static bool folds_as_stored(const View *view)
{
    return view->run->threads <= 1 || view->thread_rule == run_thread_rule(view->run);
}

bool view_is_plain(const View *view)
{
    return view->peers == view->run->peers && folds_as_stored(view);
}

bool view_rows(View *view, int32_t rank, Kind kind, Rows *rows, GError **error)
{
    return dataset_rows(view->dataset, rank, kind, rows, error) &&
           rows_fold_threads(rows, kind, view->thread_rule, error);
}

Summary *view_summarise(View *view, Kind kind, RowSource source, void *context, bool all_peers,
                        GError **error)
{
    const GArray *peers = dataset_peers(view->dataset, error);
    if (!peers || !dataset_summary(view->dataset, kind, error))
        return NULL;
    g_autoptr(Summary) summary = summary_create(kind);
    g_auto(Rows) rows = {0};
    for (guint i = 0; i < peers->len; i++) {
        const int32_t rank = g_array_index(peers, PeerInfo, i).rank;
        if (!all_peers && !view_selects(view, rank))
            continue;
        const bool read = source ? source(view, rank, &rows, context, error)
                                 : dataset_rows(view->dataset, rank, kind, &rows, error);
        if (!read || !rows_fold_threads(&rows, kind, view->thread_rule, error) ||
            !summary_add_peer(summary, rank, &rows, error))
            return NULL;
    }
    summary_settle(summary);
    return g_steal_pointer(&summary);
}

const Summary *view_summary(View *view, Kind kind, GError **error)
{
    if (view_is_plain(view))
        return dataset_summary(view->dataset, kind, error);
    if (!view->summaries[kind])
        view->summaries[kind] = view_summarise(view, kind, NULL, NULL, false, error);
    return view->summaries[kind];
}

static Id statistic_item(const View *view, const char *statistic)
{
    const Id label = catalog_find_text(view->catalog, statistic);
    return label ? catalog_find_item(view->catalog, KIND_PROCESS, (ItemKey){.label = label}) : NO_ID;
}

static Figure statistic_value(const Figure *figures)
{
    return figure_known(figures[SLOT_SELF]) ? figures[SLOT_SELF] : figures[SLOT_CALLS];
}

bool view_statistic(View *view, const char *statistic, Figure *sum, GError **error)
{
    const Summary *summary = view_summary(view, KIND_PROCESS, error);
    const Tally *tally = summary ? summary_tally(summary, statistic_item(view, statistic)) : NULL;
    *sum = tally ? statistic_value(tally->sums) : FIGURE_UNKNOWN;
    return summary != NULL;
}

bool view_peer_statistic(View *view, int32_t rank, const char *statistic, Figure *value, GError **error)
{
    g_auto(Rows) rows = {0};
    *value = FIGURE_UNKNOWN;
    if (!view_rows(view, rank, KIND_PROCESS, &rows, error))
        return false;
    const Id item = statistic_item(view, statistic);
    for (size_t i = 0; i < rows.count; i++) {
        if (rows.rows[i].item == item)
            *value = statistic_value(rows.rows[i].figures);
    }
    return true;
}

bool view_time_base(View *view, const char **statistic, GError **error)
{
    const Summary *summary = view_summary(view, KIND_PROCESS, error);
    if (!summary)
        return false;
    const Tally *elapsed = summary_tally(summary, statistic_item(view, STAT_ELAPSED));
    const bool recorded = elapsed && elapsed->peers == view->peers && !(view->run->flags & RUN_NOT_TIME);
    if (!recorded && view->selection->time_base == TIME_BASE_ELAPSED) {
        return fail(
            error, ERROR_NO_DATA,
            "this run (%s) does not record elapsed time; `profkit record` does. Use --time-base profiled",
            view->run->format);
    }
    /* Samples are CPU time, whose share of the elapsed time follows the machine's load and the threads. */
    const bool wanted = view->selection->time_base ? view->selection->time_base == TIME_BASE_ELAPSED
                                                   : view->run->method != METHOD_SAMPLING;
    *statistic = recorded && wanted ? STAT_ELAPSED : STAT_PROFILED;
    return true;
}
