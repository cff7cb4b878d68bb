/* Entries come from one of three places: the store's excerpt of the heaviest items, where that is enough; a
 * summary over the selected peers; or each peer's own rows. They are appended a group at a time, and each
 * group is ordered and cut as soon as it is whole. */
#include "lib/select/ranking.h"

#include "lib/select/further_join.h"
#include "lib/select/sort_order.h"
#include "lib/util/array.h"
#include "lib/util/parallel.h"

#include <math.h>

typedef enum { FILTER_NOT_ASKED, FILTER_KEEPS, FILTER_DROPS } FilterResult;

typedef struct {
    Ranking *ranking;
    const RankingSpec *spec;
    View *view;
    RowSource source;
    SortRule sort_rule;
    const char *time_base;      /* the statistic that percentages are of; NULL if the measure is a count */
    bool threads_apart;         /* --threads split */
    GByteArray *filter_results; /* FilterResult by item, since an item recurs on each peer and thread */
    FurtherJoin *further;       /* NULL if there are no further counters */
} Builder;

/* The entries at the end of the ranking, which are not yet ordered and cut. */
typedef struct {
    guint first;
    Figure measure_sum; /* with the entries that the filters dropped */
} Group;

void ranking_destroy(Ranking *ranking)
{
    if (!ranking)
        return;
    g_array_unref(ranking->entries);
    summary_destroy(ranking->folded_summary);
    g_clear_pointer(&ranking->thread_summaries, g_ptr_array_unref);
    g_clear_pointer(&ranking->further_figures, g_ptr_array_unref);
    g_free(ranking);
}

/* ---- Ordering and cutting ---- */

/* An entry without calls comes after all that have some. */
static double figure_per_call(const RankingEntry *entry, Slot slot)
{
    const Figure calls = entry->figures[SLOT_CALLS];
    if (calls <= 0)
        return -1;
    const Figure figure = slot <= SLOT_TOTAL ? entry->all_threads[slot] : entry->figures[slot];
    return (double)figure / (double)calls;
}

static int compare_entries(gconstpointer left, gconstpointer right, gpointer context)
{
    const RankingEntry *a = left, *b = right;
    const Builder *builder = context;
    const Ranking *ranking = builder->ranking;
    int order = 0;
    if (builder->sort_rule == SORT_BY_NAME) {
        order = catalog_compare_items(ranking->catalog, ranking->kind, a->item, b->item);
    } else if (builder->sort_rule == SORT_BY_FIGURE_PER_CALL) {
        order = COMPARE(figure_per_call(b, ranking->slot), figure_per_call(a, ranking->slot));
    }
    if (order == 0) {
        order = compare_by_weight(ranking->catalog, ranking->kind, ranking->slot, a->item, a->figures,
                                  b->item, b->figures);
    }
    if (order == 0)
        order = COMPARE(a->peer, b->peer);
    if (order == 0)
        order = COMPARE(a->thread, b->thread);
    return order;
}

size_t entries_within_limit(ItemLimit limit, const RankingEntry *entries, size_t count)
{
    if (limit.rule == ITEMS_ALL || count == 0)
        return count;
    if (limit.rule == ITEMS_FIRST)
        return (size_t)fmin((double)count, limit.amount);
    if (limit.rule == ITEMS_PERCENT_OF_ROWS)
        return (size_t)ceil((double)count * limit.amount / 100);
    const double whole = (double)entries[count - 1].cumulative;
    size_t kept = 1;
    while (kept < count && (double)entries[kept - 1].cumulative * 100 < limit.amount * whole)
        kept++;
    return kept;
}

/* Inclusive times overlap, so they are no parts of a whole. */
static bool measure_adds_up(const Ranking *ranking)
{
    return ranking->measure != SLOT_TOTAL || ranking->kind == KIND_LOOP;
}

/* Sets `cumulative` in the entries, and gives the last one's. */
static Figure accumulate(const Ranking *ranking, RankingEntry *entries, guint count)
{
    const bool by_self = !measure_adds_up(ranking) && figure_known(entries[0].figures[SLOT_SELF]);
    const Slot slot = by_self ? SLOT_SELF : ranking->measure;
    Figure sum = FIGURE_UNKNOWN;
    for (guint i = 0; i < count; i++) {
        figure_add(&sum, entries[i].figures[slot]);
        entries[i].cumulative = sum;
    }
    return sum;
}

/* Works on the entries from `first` on. */
static void order_and_cut(const Builder *builder, guint first)
{
    Ranking *ranking = builder->ranking;
    const guint count = ranking->entries->len - first;
    if (count == 0)
        return;
    RankingEntry *entries = ranking_entry(ranking, first);
    if (!builder->spec->unordered)
        parallel_sort(entries, count, sizeof *entries, compare_entries, (gpointer)builder);
    const Figure whole = accumulate(ranking, entries, count);

    const ItemLimit limit = builder->spec->uncut ? ALL_ITEMS : builder->view->selection->items;
    const size_t kept = entries_within_limit(limit, entries, count);
    ranking->left_out += count - kept;
    if (measure_adds_up(ranking) && figure_known(whole)) {
        const Figure shown = kept > 0 ? figure_or_zero(entries[kept - 1].cumulative) : 0;
        figure_add(&ranking->left_out_measure, whole - shown);
    }
    g_array_set_size(ranking->entries, first + (guint)kept);
}

/* ---- Groups ---- */

static Group start_group(const Ranking *ranking)
{
    return (Group){.first = ranking->entries->len, .measure_sum = FIGURE_UNKNOWN};
}

static bool passes_filters(const Builder *builder, Id item)
{
    const Selection *selection = builder->view->selection;
    if (builder->spec->unfiltered || !selection_filters(selection))
        return true;
    GByteArray *results = builder->filter_results;
    const guint8 not_asked = FILTER_NOT_ASKED;
    while (results->len <= item)
        g_byte_array_append(results, &not_asked, 1);
    if (results->data[item] == FILTER_NOT_ASKED) {
        const bool kept =
            selection_keeps_item(selection, builder->ranking->catalog, builder->spec->kind, item);
        results->data[item] = kept ? FILTER_KEEPS : FILTER_DROPS;
    }
    return results->data[item] == FILTER_KEEPS;
}

static bool takes_slowest_thread(const Builder *builder)
{
    const View *view = builder->view;
    return view->run->threads > 1 && view->thread_rule == THREADS_MAX && !builder->threads_apart;
}

/* `entry` brings all but its figures. */
static void add_entry(const Builder *builder, Group *group, RankingEntry entry, const Figure *figures)
{
    figure_add(&group->measure_sum, figures[builder->ranking->measure]);
    if (!passes_filters(builder, entry.item))
        return;
    memcpy(entry.figures, figures, sizeof entry.figures);
    for (Slot slot = 0; slot <= SLOT_TOTAL; slot++)
        entry.all_threads[slot] = takes_slowest_thread(builder) ? FIGURE_UNKNOWN : figures[slot];
    g_array_append_val(builder->ranking->entries, entry);
}

static void add_summary(const Builder *builder, Group *group, const Summary *summary, int32_t thread)
{
    array_reserve(builder->ranking->entries, summary_last_item(summary));
    for (Id item = 1; item <= summary_last_item(summary); item++) {
        const Tally *tally = summary_tally(summary, item);
        if (!tally)
            continue;
        const RankingEntry entry = {.item = item,
                                    .peer = NO_RANK,
                                    .thread = thread,
                                    .divisor = view_divisor(builder->view),
                                    .over_peers = summary};
        add_entry(builder, group, entry, tally->sums);
    }
}

/* Says what the group's percentages are of: `time` if the measure is one, else the sum of the counts. */
static void set_base(const Builder *builder, const Group *group, Figure time)
{
    Ranking *ranking = builder->ranking;
    const Figure base = builder->time_base ? time : group->measure_sum;
    for (guint i = group->first; i < ranking->entries->len; i++)
        ranking_entry(ranking, i)->base = base;
    figure_add(&ranking->whole_base, base);
}

/* Summaries hold only the slowest thread's times then. Adding all threads' reads every peer, which a default
 * report of many must not; it shows no time per call. */
static bool must_add_threads(const Builder *builder)
{
    const View *view = builder->view;
    const Selection *selection = view->selection;
    if (!takes_slowest_thread(builder) || builder->spec->figures_only || view->run->flags & RUN_SUMMARY_ONLY)
        return false;
    if (builder->spec->kind == KIND_LOOP)
        return true;
    const bool needs_time_per_call = view->peers == 1 || selection->long_listing || !selection->for_people ||
                                     selection->statistic == STATISTIC_PER_PEER ||
                                     builder->sort_rule == SORT_BY_FIGURE_PER_CALL;
    return builder->spec->kind == KIND_ROUTINE && needs_time_per_call;
}

/* Sets `all_threads` in the group's entries, which are of these peers. */
static bool add_up_threads(const Builder *builder, const Group *group, const PeerInfo *peers,
                           guint peer_count, GError **error)
{
    g_autoptr(GHashTable) entry_of_item = g_hash_table_new(NULL, NULL);
    for (guint i = group->first; i < builder->ranking->entries->len; i++) {
        RankingEntry *entry = ranking_entry(builder->ranking, i);
        g_hash_table_insert(entry_of_item, GUINT_TO_POINTER(entry->item), entry);
    }
    g_auto(Rows) rows = {0};
    for (guint peer = 0; peer < peer_count; peer++) {
        if (!row_source_read(&builder->source, peers[peer].rank, &rows, error))
            return false;
        for (size_t i = 0; i < rows.count; i++) {
            const Row *row = &rows.rows[i];
            RankingEntry *entry = g_hash_table_lookup(entry_of_item, GUINT_TO_POINTER(row->item));
            if (!entry)
                continue;
            for (Slot slot = 0; slot <= SLOT_TOTAL; slot++)
                figure_add(&entry->all_threads[slot], row->figures[slot]);
        }
    }
    return true;
}

/* ---- The selected peers as one group ---- */

static const Summary *summarise_selected_peers(const Builder *builder, GError **error)
{
    if (builder->spec->pooled) {
        builder->ranking->folded_summary =
            builder->spec->pooled(builder->view, builder->spec->context, error);
        return builder->ranking->folded_summary;
    }
    if (!builder->spec->reader)
        return view_summary(builder->view, builder->spec->kind, error);
    const GArray *peers = view_peers(builder->view, error);
    if (!peers)
        return NULL;
    builder->ranking->folded_summary = row_source_summarise(&builder->source, peers, error);
    return builder->ranking->folded_summary;
}

static bool add_folded_entries(const Builder *builder, Group *group, GError **error)
{
    const Summary *summary = summarise_selected_peers(builder, error);
    if (!summary)
        return false;
    add_summary(builder, group, summary, NO_THREAD);
    if (!must_add_threads(builder))
        return true;
    const GArray *peers = view_peers(builder->view, error);
    if (!peers)
        return false;
    return add_up_threads(builder, group, &g_array_index(peers, PeerInfo, 0), peers->len, error);
}

static bool add_thread_entries(const Builder *builder, Group *group, GError **error)
{
    const GArray *peers = view_peers(builder->view, error);
    if (!peers)
        return false;
    GPtrArray *summaries = row_source_summarise_threads(&builder->source, peers, error);
    if (!summaries)
        return false;
    builder->ranking->thread_summaries = summaries;
    for (guint thread = 0; thread < summaries->len; thread++) {
        if (summaries->pdata[thread])
            add_summary(builder, group, summaries->pdata[thread], (int32_t)thread);
    }
    return true;
}

static bool rank_pooled(const Builder *builder, GError **error)
{
    Figure time = FIGURE_UNKNOWN;
    if (builder->time_base && !view_statistic(builder->view, builder->time_base, &time, error))
        return false;
    Group group = start_group(builder->ranking);
    const bool added = builder->threads_apart ? add_thread_entries(builder, &group, error)
                                              : add_folded_entries(builder, &group, error);
    if (!added)
        return false;
    if (builder->further)
        further_join_group(builder->further, group.first, NO_RANK);
    set_base(builder, &group, time);
    order_and_cut(builder, group.first);
    return true;
}

/* ---- Each peer on its own ---- */

/* A peer's row is set beside the spread over all peers, selected or not. With threads apart this fills the
 * ranking's `thread_summaries`, and otherwise *folded. */
static bool summarise_all_peers(const Builder *builder, const Summary **folded, GError **error)
{
    View *view = builder->view;
    Ranking *ranking = builder->ranking;
    const GArray *peers = dataset_peers(view->dataset, error);
    if (!peers)
        return false;
    if (builder->threads_apart) {
        ranking->thread_summaries = row_source_summarise_threads(&builder->source, peers, error);
        return ranking->thread_summaries != NULL;
    }
    const bool stored = !builder->spec->reader;
    if (stored && view->peers == view->counter->peers) {
        *folded = view_summary(view, ranking->kind, error);
    } else if (stored && view->thread_rule == counter_thread_rule(view->counter)) {
        *folded = dataset_summary(view->dataset, ranking->kind, error);
    } else {
        ranking->folded_summary = row_source_summarise(&builder->source, peers, error);
        *folded = ranking->folded_summary;
    }
    return *folded != NULL;
}

/* `rows` is only storage, which the peers share. */
static bool add_peer_entries(const Builder *builder, const PeerInfo *peer, const Summary *folded, Rows *rows,
                             GError **error)
{
    const bool read = builder->threads_apart
                          ? row_source_read(&builder->source, peer->rank, rows, error)
                          : row_source_read_folded(&builder->source, peer->rank, rows, error);
    if (!read)
        return false;
    Figure time = FIGURE_UNKNOWN;
    if (builder->time_base &&
        !view_peer_statistic(builder->view, peer->rank, builder->time_base, &time, error))
        return false;

    const GPtrArray *thread_summaries = builder->ranking->thread_summaries;
    Group group = start_group(builder->ranking);
    for (size_t i = 0; i < rows->count; i++) {
        const Row *row = &rows->rows[i];
        RankingEntry entry = {
            .item = row->item, .peer = peer->rank, .thread = NO_THREAD, .divisor = 1, .over_peers = folded};
        if (builder->threads_apart) {
            if (row->thread >= thread_summaries->len) {
                return fail(error, ERROR_STORE, "the store is damaged: peer %d has more threads than its run",
                            peer->rank);
            }
            entry.thread = (int32_t)row->thread;
            entry.over_peers = thread_summaries->pdata[row->thread];
        }
        add_entry(builder, &group, entry, row->figures);
    }
    if (builder->further)
        further_join_group(builder->further, group.first, peer->rank);
    set_base(builder, &group, time);
    return !must_add_threads(builder) || add_up_threads(builder, &group, peer, 1, error);
}

/* Where all peers' entries are one group, cutting it as it grows keeps the memory small. */
static bool is_worth_cutting_early(const Builder *builder)
{
    enum { SPARE_ENTRIES = 4096 };
    const ItemLimit limit = builder->view->selection->items;
    return !builder->spec->uncut && limit.rule == ITEMS_FIRST &&
           builder->ranking->entries->len > 2 * limit.amount + SPARE_ENTRIES;
}

static bool rank_per_peer(const Builder *builder, GError **error)
{
    const Summary *folded = NULL;
    if (!summarise_all_peers(builder, &folded, error))
        return false;
    const GArray *peers = view_peers(builder->view, error);
    if (!peers)
        return false;
    const bool group_per_peer = builder->view->selection->statistic == STATISTIC_PER_PEER;
    g_auto(Rows) rows = {0};
    for (guint i = 0; i < peers->len; i++) {
        const guint first = builder->ranking->entries->len;
        if (!add_peer_entries(builder, &g_array_index(peers, PeerInfo, i), folded, &rows, error))
            return false;
        if (group_per_peer) {
            order_and_cut(builder, first);
        } else if (is_worth_cutting_early(builder)) {
            order_and_cut(builder, 0);
        }
    }
    if (!group_per_peer)
        order_and_cut(builder, 0);
    return true;
}

/* ---- The store's excerpt ---- */

static bool excerpt_suffices(const Builder *builder)
{
    const View *view = builder->view;
    const RankingSpec *spec = builder->spec;
    const ItemLimit limit = view->selection->items;
    const bool saves_loading = view->dataset->source->load_excerpt && !view->dataset->summaries[spec->kind] &&
                               view->dataset->totals[spec->kind].items > EXCERPT_ITEMS;
    const bool stored_figures = !spec->reader && !spec->pooled && view_is_plain(view) &&
                                !builder->threads_apart && !builder->ranking->per_peer &&
                                !must_add_threads(builder);
    const bool heaviest_few = builder->sort_rule == SORT_BY_FIGURE && !selection_filters(view->selection) &&
                              !spec->uncut && limit.rule == ITEMS_FIRST && limit.amount <= EXCERPT_ITEMS;
    return saves_loading && stored_figures && heaviest_few && !spec->whole_catalog && !builder->further;
}

/* The view takes the excerpt, since tables borrow from its catalog. */
static bool rank_excerpt(const Builder *builder, Excerpt excerpt, GError **error)
{
    Ranking *ranking = builder->ranking;
    g_array_append_val(builder->view->excerpts, excerpt);
    ranking->catalog = excerpt.catalog;
    Figure time = FIGURE_UNKNOWN;
    if (builder->time_base && !view_statistic(builder->view, builder->time_base, &time, error))
        return false;
    Group group = start_group(ranking);
    add_summary(builder, &group, excerpt.summary, NO_THREAD);

    const KindTotal *total = &builder->view->dataset->totals[ranking->kind];
    const Figure in_excerpt = group.measure_sum;
    group.measure_sum = total->sums[ranking->measure];
    set_base(builder, &group, time);
    order_and_cut(builder, group.first);
    ranking->left_out += total->items - EXCERPT_ITEMS;
    if (measure_adds_up(ranking) && figure_known(in_excerpt))
        figure_add(&ranking->left_out_measure, group.measure_sum - in_excerpt);
    return true;
}

static bool add_entries(const Builder *builder, GError **error)
{
    const Ranking *ranking = builder->ranking;
    Dataset *dataset = builder->view->dataset;
    if (excerpt_suffices(builder)) {
        Excerpt excerpt = {0};
        if (!dataset->source->load_excerpt(dataset, ranking->kind, ranking->slot, &excerpt, error))
            return false;
        if (excerpt.catalog) /* the store has none for some orders */
            return rank_excerpt(builder, excerpt, error);
    }
    if (!dataset_summary(dataset, ranking->kind, error))
        return false;
    return ranking->per_peer ? rank_per_peer(builder, error) : rank_pooled(builder, error);
}

Ranking *ranking_create(View *view, const RankingSpec *spec, GError **error)
{
    SortOrder order = {.rule = SORT_BY_FIGURE, .slot = spec->slot};
    if (!spec->supporting)
        order = sort_order(view, spec->kind, spec->slot);
    const bool *is_time = kind_info(spec->kind)->is_time;
    const bool count_among_times = is_time[spec->slot] && !is_time[order.slot];

    g_autoptr(Ranking) ranking = g_new(Ranking, 1);
    *ranking = (Ranking){.view = view,
                         .kind = spec->kind,
                         .catalog = view->catalog,
                         .slot = order.slot,
                         .measure = count_among_times ? spec->slot : order.slot,
                         .per_peer = spec->peers_apart || view->selection->statistic == STATISTIC_PER_PEER,
                         .entries = g_array_new(FALSE, FALSE, sizeof(RankingEntry)),
                         .left_out_measure = FIGURE_UNKNOWN};
    g_autoptr(GByteArray) filter_results = g_byte_array_new();
    Builder builder = {
        .ranking = ranking,
        .spec = spec,
        .view = view,
        .source = {.view = view, .kind = spec->kind, .reader = spec->reader, .context = spec->context},
        .sort_rule = order.rule,
        .threads_apart = view->selection->threads == THREAD_VIEW_SPLIT,
        .filter_results = filter_results};
    const bool needs_time_base = ranking_measures_time(ranking) && !spec->figures_only;
    if (needs_time_base && !view_time_base(view, &builder.time_base, error))
        return NULL;
    g_autoptr(FurtherJoin) further = NULL;
    if (further_join_applies(view, spec->kind)) {
        further = further_join_create(ranking, spec, error);
        if (!further)
            return NULL;
        builder.further = further;
    }
    ranking->of_elapsed = builder.time_base && spec->of_elapsed;
    if (ranking->of_elapsed)
        builder.time_base = STAT_ELAPSED;
    if (!add_entries(&builder, error))
        return NULL;
    if (!selection_check(view->selection, error))
        return NULL;
    return g_steal_pointer(&ranking);
}
