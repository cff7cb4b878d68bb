#include "lib/select/ranking.h"

#include <math.h>

typedef enum { BY_FIGURE, BY_FIGURE_PER_CALL, BY_NAME } Order;

typedef struct {
    Ranking *ranking;
    const RankingSpec *spec;
    View *view;
    Order order;
    const char *time_base; /* NULL if the measure is a count */
    bool split;
    GByteArray *verdicts; /* of the filters, by item: 0 not yet asked, 1 kept, 2 dropped */
} Builder;

void ranking_destroy(Ranking *ranking)
{
    if (!ranking)
        return;
    g_array_unref(ranking->entries);
    g_ptr_array_unref(ranking->summaries);
    g_free(ranking);
}

static bool find_metric(Kind kind, const char *name, Slot *found)
{
    for (Slot slot = 0; name && slot < MAX_SLOTS; slot++) {
        const char *own = kind_info(kind)->slot_names[slot];
        const bool is_calls =
            slot == SLOT_CALLS && (strcmp(name, "calls") == 0 || strcmp(name, "count") == 0);
        if (own && (is_calls || strcmp(name, own) == 0 ||
                    (g_str_has_prefix(name, own) && strcmp(name + strlen(own), "_per_call") == 0))) {
            *found = slot;
            return true;
        }
    }
    return false;
}

Slot sort_slot(const View *view, Kind kind, Slot otherwise)
{
    Slot slot = otherwise;
    find_metric(kind, view->selection->sort, &slot);
    return slot;
}

static Order choose_order(const View *view, Kind kind)
{
    const char *sort = view->selection->sort;
    Slot slot = 0;
    if (g_strcmp0(sort, "name") == 0)
        return BY_NAME;
    if (find_metric(kind, sort, &slot))
        return g_str_has_suffix(sort, "_per_call") ? BY_FIGURE_PER_CALL : BY_FIGURE;
    if (sort) {
        document_warn(view->document, "%s have no '%s' to sort by, and keep their usual order",
                      kind_info(kind)->name, sort);
    }
    return BY_FIGURE;
}

static double per_call(const RankingEntry *entry, Slot slot)
{
    return entry->figures[SLOT_CALLS] > 0
               ? (double)(slot <= SLOT_TOTAL ? entry->all_threads[slot] : entry->figures[slot]) /
                     (double)entry->figures[SLOT_CALLS]
               : -1;
}

static int compare_entries(gconstpointer left, gconstpointer right, gpointer context)
{
    const RankingEntry *a = left, *b = right;
    const Builder *builder = context;
    const Ranking *ranking = builder->ranking;
    int order = builder->order == BY_NAME
                    ? catalog_compare_items(ranking->catalog, ranking->kind, a->item, b->item)
                : builder->order == BY_FIGURE_PER_CALL
                    ? COMPARE(per_call(b, ranking->slot), per_call(a, ranking->slot))
                    : 0;
    order = order ? order
                  : compare_by_weight(ranking->catalog, ranking->kind, ranking->slot, a->item, a->figures,
                                      b->item, b->figures);
    order = order ? order : COMPARE(a->peer, b->peer);
    return order ? order : COMPARE(a->thread, b->thread);
}

static bool keeps(const Builder *builder, Id item)
{
    const Ranking *ranking = builder->ranking;
    if (builder->spec->unfiltered || !selection_filters(builder->view->selection))
        return true;
    while (builder->verdicts->len <= item)
        g_byte_array_append(builder->verdicts, &(guint8){0}, 1);
    guint8 *verdict = &builder->verdicts->data[item];
    if (!*verdict) {
        *verdict =
            selection_keeps_item(builder->view->selection, ranking->catalog, ranking->kind, item) ? 1 : 2;
    }
    return *verdict == 1;
}

static bool ranks_peers_together(const Builder *builder)
{
    return builder->spec->peers_apart && builder->view->selection->statistic != STATISTIC_PER_PEER;
}

/* Inclusive times overlap, so they are no parts of a whole. */
static bool measure_adds_up(const Ranking *ranking)
{
    return ranking->measure != SLOT_TOTAL || ranking->kind == KIND_LOOP;
}

size_t entries_within_limit(ItemLimit limit, const RankingEntry *entries, size_t count)
{
    if (limit.rule == ITEMS_ALL || count == 0)
        return count;
    if (limit.rule == ITEMS_FIRST)
        return (size_t)fmin((double)count, limit.amount);
    if (limit.rule == ITEMS_PERCENT_OF_ROWS)
        return (size_t)ceil((double)count * limit.amount / 100);
    size_t kept = 1;
    while (kept < count &&
           (double)entries[kept - 1].cumulative * 100 < limit.amount * (double)entries[count - 1].cumulative)
        kept++;
    return kept;
}

/* Orders and cuts the entries from `first` on. `base` is unknown where percentages are of the entries' sum.
 */
static void close_group(const Builder *builder, guint first, Figure base)
{
    Ranking *ranking = builder->ranking;
    const guint count = ranking->entries->len - first;
    figure_add(&ranking->whole_base, base);
    if (count == 0)
        return;
    RankingEntry *entries = ranking_entry(ranking, first);
    if (!builder->spec->unordered)
        g_qsort_with_data(entries, (gint)count, sizeof *entries, compare_entries, (gpointer)builder);
    const Slot summed = measure_adds_up(ranking) || !figure_known(entries[0].figures[SLOT_SELF])
                            ? ranking->measure
                            : SLOT_SELF;
    Figure cumulative = FIGURE_UNKNOWN;
    for (guint i = 0; i < count; i++) {
        figure_add(&cumulative, entries[i].figures[summed]);
        entries[i].cumulative = cumulative;
        entries[i].base = ranks_peers_together(builder) ? entries[i].base : base;
    }
    const size_t kept =
        builder->spec->uncut ? count : entries_within_limit(builder->view->selection->items, entries, count);
    ranking->left_out += count - kept;
    if (measure_adds_up(ranking) && figure_known(cumulative)) {
        figure_add(&ranking->left_out_measure,
                   cumulative - (kept ? figure_or_zero(entries[kept - 1].cumulative) : 0));
    }
    g_array_set_size(ranking->entries, first + (guint)kept);
}

static bool takes_slowest_thread(const Builder *builder)
{
    return builder->view->run->threads > 1 && builder->view->thread_rule == THREADS_MAX && !builder->split;
}

/* Summaries hold only the slowest thread's times then. Adding all threads' reads every peer, which a default
 * report of many must not; it shows no time per call. */
static bool must_add_threads(const Builder *builder)
{
    const View *view = builder->view;
    const Kind kind = builder->spec->kind;
    return takes_slowest_thread(builder) && !(view->run->flags & RUN_SUMMARY_ONLY) &&
           (kind == KIND_LOOP ||
            (kind == KIND_ROUTINE &&
             (view->peers == 1 || view->selection->long_listing || !view->selection->for_people ||
              view->selection->statistic == STATISTIC_PER_PEER || builder->order == BY_FIGURE_PER_CALL)));
}

static void add_entry(const Builder *builder, RankingEntry entry, const Figure *figures, Figure *count_base)
{

    figure_add(count_base, figures[builder->ranking->measure]);
    if (!keeps(builder, entry.item))
        return;
    memcpy(entry.figures, figures, sizeof entry.figures);
    for (Slot slot = 0; slot <= SLOT_TOTAL; slot++)
        entry.all_threads[slot] = takes_slowest_thread(builder) ? FIGURE_UNKNOWN : figures[slot];
    g_array_append_val(builder->ranking->entries, entry);
}

static void add_summary(const Builder *builder, const Summary *summary, int32_t thread, Figure *count_base)
{
    for (Id item = 1; summary && item <= summary_last_item(summary); item++) {
        const Tally *tally = summary_tally(summary, item);
        const RankingEntry entry = {item, NO_RANK, thread, view_divisor(builder->view),
                                    .over_peers = summary};
        if (tally)
            add_entry(builder, entry, tally->sums, count_base);
    }
}

static bool read_rows(const Builder *builder, int32_t rank, Rows *rows, GError **error)
{
    const RankingSpec *spec = builder->spec;
    return spec->source ? spec->source(builder->view, rank, rows, spec->context, error)
                        : dataset_rows(builder->view->dataset, rank, spec->kind, rows, error);
}

/* Sets all_threads in the entries from `first` on, which are one peer's or, for NO_RANK, the selection's. */
static bool add_threads(const Builder *builder, guint first, int32_t rank, GError **error)
{
    if (!must_add_threads(builder))
        return true;
    const Ranking *ranking = builder->ranking;
    const GArray *peers = dataset_peers(builder->view->dataset, error);
    g_autoptr(GHashTable) entries = g_hash_table_new(NULL, NULL);
    for (guint i = first; i < ranking->entries->len; i++) {
        g_hash_table_insert(entries, GUINT_TO_POINTER(ranking_entry(ranking, i)->item),
                            ranking_entry(ranking, i));
    }
    g_auto(Rows) rows = {0};
    for (guint i = 0; peers && i < (rank == NO_RANK ? peers->len : 1); i++) {
        const int32_t next = rank == NO_RANK ? g_array_index(peers, PeerInfo, i).rank : rank;
        if (!view_selects(builder->view, next))
            continue;
        if (!read_rows(builder, next, &rows, error))
            return false;
        for (size_t j = 0; j < rows.count; j++) {
            RankingEntry *entry = g_hash_table_lookup(entries, GUINT_TO_POINTER(rows.rows[j].item));
            for (Slot slot = 0; entry && slot <= SLOT_TOTAL; slot++)
                figure_add(&entry->all_threads[slot], rows.rows[j].figures[slot]);
        }
    }
    return peers != NULL;
}

/* For a thread that none of the peers before `end` had. */
static Summary *late_summary(const Builder *builder, const GArray *peers, guint end, bool all_peers)
{
    Summary *summary = summary_create(builder->spec->kind);
    for (guint i = 0; i < end; i++) {
        const int32_t rank = g_array_index(peers, PeerInfo, i).rank;
        if (all_peers || view_selects(builder->view, rank))
            summary_add_peer(summary, rank, &(Rows){0}, NULL);
    }
    return summary;
}

/* Leaves a summary for each thread number in ranking->summaries, or NULL if no peer has rows on it. */
static bool summarise_threads(const Builder *builder, const GArray *peers, bool all_peers, GError **error)
{
    GPtrArray *summaries = builder->ranking->summaries;
    g_ptr_array_set_size(summaries, (gint)builder->view->run->threads);
    g_auto(Rows) rows = {0};
    for (guint i = 0; i < peers->len; i++) {
        const int32_t rank = g_array_index(peers, PeerInfo, i).rank;
        if (!all_peers && !view_selects(builder->view, rank))
            continue;
        if (!read_rows(builder, rank, &rows, error))
            return false;
        size_t at = 0;
        for (guint thread = 0; thread < summaries->len; thread++) {
            const size_t count =
                at < rows.count && rows.rows[at].thread == thread ? rows_thread_length(&rows, at) : 0;
            if (count && !summaries->pdata[thread])
                summaries->pdata[thread] = late_summary(builder, peers, i, all_peers);
            if (summaries->pdata[thread] &&
                !summary_add_peer(summaries->pdata[thread], rank,
                                  &(Rows){count ? rows.rows + at : NULL, count, count}, error))
                return false;
            at += count;
        }
    }
    for (guint thread = 0; thread < summaries->len; thread++) {
        if (summaries->pdata[thread])
            summary_settle(summaries->pdata[thread]);
    }
    return true;
}

static const Summary *summarise_folded(const Builder *builder, bool all_peers, GError **error)
{
    View *view = builder->view;
    const RankingSpec *spec = builder->spec;
    if (spec->pooled && !all_peers)
        return spec->pooled;
    if (!spec->source && (!all_peers || view->peers == view->run->peers))
        return view_summary(view, spec->kind, error);
    if (!spec->source && view->thread_rule == run_thread_rule(view->run))
        return dataset_summary(view->dataset, spec->kind, error);
    Summary *summary = view_summarise(view, spec->kind, spec->source, spec->context, all_peers, error);
    if (summary)
        g_ptr_array_add(builder->ranking->summaries, summary);
    return summary;
}

static bool rank_pooled(const Builder *builder, GError **error)
{
    Figure count_base = FIGURE_UNKNOWN, time_base = FIGURE_UNKNOWN;
    if (builder->time_base && !view_statistic(builder->view, builder->time_base, &time_base, error))
        return false;
    if (builder->split) {
        const GArray *peers = dataset_peers(builder->view->dataset, error);
        if (!peers || !summarise_threads(builder, peers, false, error))
            return false;
        for (guint thread = 0; thread < builder->ranking->summaries->len; thread++)
            add_summary(builder, builder->ranking->summaries->pdata[thread], (int32_t)thread, &count_base);
    } else {
        const Summary *summary = summarise_folded(builder, false, error);
        if (!summary)
            return false;
        add_summary(builder, summary, NO_THREAD, &count_base);
    }
    if (!add_threads(builder, 0, NO_RANK, error))
        return false;
    close_group(builder, 0, builder->time_base ? time_base : count_base);
    return true;
}

/* Adds a peer's entries to the one group of all peers. Cutting as it grows keeps the memory small. */
static void join_group(const Builder *builder, guint first, Figure base)
{
    enum { SLACK = 4096 };
    Ranking *ranking = builder->ranking;
    const ItemLimit limit = builder->view->selection->items;
    for (guint i = first; i < ranking->entries->len; i++)
        ranking_entry(ranking, i)->base = base;
    figure_add(&ranking->whole_base, base);
    if (limit.rule == ITEMS_FIRST && ranking->entries->len > 2 * limit.amount + SLACK)
        close_group(builder, 0, FIGURE_UNKNOWN);
}

static bool rank_one_peer(const Builder *builder, int32_t rank, const Summary *folded, Rows *rows,
                          GError **error)
{
    const GPtrArray *by_thread = builder->ranking->summaries;
    Figure count_base = FIGURE_UNKNOWN, time_base = FIGURE_UNKNOWN;
    if (!read_rows(builder, rank, rows, error) ||
        (folded && !rows_fold_threads(rows, builder->spec->kind, builder->view->thread_rule, error)) ||
        (builder->time_base &&
         !view_peer_statistic(builder->view, rank, builder->time_base, &time_base, error)))
        return false;
    const guint first = builder->ranking->entries->len;
    for (size_t i = 0; i < rows->count; i++) {
        const Row *row = &rows->rows[i];
        if (!folded && row->thread >= by_thread->len) {
            return fail(error, ERROR_STORE, "the store is damaged: peer %d has more threads than its run",
                        rank);
        }
        const RankingEntry entry = {row->item, rank, folded ? NO_THREAD : (int32_t)row->thread, 1,
                                    .over_peers = folded ? folded : by_thread->pdata[row->thread]};
        add_entry(builder, entry, row->figures, &count_base);
    }
    if (!add_threads(builder, first, rank, error))
        return false;
    const Figure base = builder->time_base ? time_base : count_base;
    if (ranks_peers_together(builder)) {
        join_group(builder, first, base);
    } else {
        close_group(builder, first, base);
    }
    return true;
}

static bool rank_per_peer(const Builder *builder, GError **error)
{
    const GArray *peers = dataset_peers(builder->view->dataset, error);
    const Summary *folded = peers && !builder->split ? summarise_folded(builder, true, error) : NULL;
    if (!peers || (builder->split ? !summarise_threads(builder, peers, true, error) : !folded))
        return false;
    g_auto(Rows) rows = {0};
    for (guint i = 0; i < peers->len; i++) {
        const int32_t rank = g_array_index(peers, PeerInfo, i).rank;
        if (view_selects(builder->view, rank) && !rank_one_peer(builder, rank, folded, &rows, error))
            return false;
    }
    if (ranks_peers_together(builder))
        close_group(builder, 0, FIGURE_UNKNOWN);
    return true;
}

static bool excerpt_suffices(const Builder *builder)
{
    const View *view = builder->view;
    const RankingSpec *spec = builder->spec;
    const Selection *selection = view->selection;
    return !view->dataset->summaries[spec->kind] && view->dataset->totals[spec->kind].items > EXCERPT_ITEMS &&
           !spec->source && !spec->pooled && !spec->whole_catalog && !spec->uncut && !builder->split &&
           builder->order == BY_FIGURE && selection->items.rule == ITEMS_FIRST &&
           selection->items.amount <= EXCERPT_ITEMS && !builder->ranking->per_peer &&
           !selection_filters(selection) && view_is_plain(view) && !must_add_threads(builder);
}

/* Leaves the ranking empty if the store has no such excerpt. */
static bool rank_excerpt(const Builder *builder, GError **error)
{
    Ranking *ranking = builder->ranking;
    Dataset *dataset = builder->view->dataset;
    const KindTotal *total = &dataset->totals[ranking->kind];
    Figure base = total->sums[ranking->measure], counted = FIGURE_UNKNOWN;
    Excerpt excerpt = {0};
    if ((builder->time_base && !view_statistic(builder->view, builder->time_base, &base, error)) ||
        !dataset->source->load_excerpt(dataset, ranking->kind, ranking->slot, &excerpt, error))
        return false;
    if (!excerpt.catalog)
        return true;
    g_array_append_val(builder->view->excerpts, excerpt);
    ranking->catalog = excerpt.catalog;
    add_summary(builder, excerpt.summary, NO_THREAD, &counted);
    close_group(builder, 0, base);
    ranking->left_out += total->items - EXCERPT_ITEMS;
    if (measure_adds_up(ranking) && figure_known(counted))
        figure_add(&ranking->left_out_measure, total->sums[ranking->measure] - counted);
    return true;
}

Ranking *ranking_create(View *view, const RankingSpec *spec, GError **error)
{
    const bool *is_time = kind_info(spec->kind)->is_time;
    const Slot slot = spec->supporting ? spec->slot : sort_slot(view, spec->kind, spec->slot);
    g_autoptr(Ranking) ranking = g_new(Ranking, 1);
    *ranking = (Ranking){.view = view,
                         .kind = spec->kind,
                         .catalog = view->catalog,
                         .slot = slot,
                         .measure = is_time[slot] || !is_time[spec->slot] ? slot : spec->slot,
                         .per_peer = spec->peers_apart || view->selection->statistic == STATISTIC_PER_PEER,
                         .entries = g_array_new(FALSE, FALSE, sizeof(RankingEntry)),
                         .left_out_measure = FIGURE_UNKNOWN,
                         .summaries = g_ptr_array_new_with_free_func((GDestroyNotify)summary_destroy)};
    g_autoptr(GByteArray) verdicts = g_byte_array_new();
    Builder builder = {ranking, spec,
                       view,    spec->supporting ? BY_FIGURE : choose_order(view, spec->kind),
                       NULL,    view->selection->threads == THREAD_VIEW_SPLIT,
                       verdicts};
    if (is_time[ranking->measure] && !view_time_base(view, &builder.time_base, error))
        return NULL;
    if (excerpt_suffices(&builder) && !rank_excerpt(&builder, error))
        return NULL;
    if (ranking->catalog == view->catalog) {
        if (!dataset_summary(view->dataset, spec->kind, error) ||
            !(ranking->per_peer ? rank_per_peer : rank_pooled)(&builder, error))
            return NULL;
    }
    return selection_check(view->selection, error) ? g_steal_pointer(&ranking) : NULL;
}
