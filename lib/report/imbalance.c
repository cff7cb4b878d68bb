/* Routines ranked by the time lost to imbalance: what the slowest peer spends in one beyond the mean, and so
 * what would be gained if the work were spread evenly and the peers met after it. */
#include "lib/report/analysis.h"
#include "lib/report/slow_peers.h"

#include <math.h>

enum { BINS = 8 };

typedef struct {
    Spread spread;
    uint32_t counts[BINS]; /* of peers, in equal steps from the minimum to the maximum */
} Histogram;

static Spread spread_of(const Ranking *ranking, const RankingEntry *entry)
{
    return summary_spread(entry->over_peers, entry->item, ranking->slot);
}

/* max - mean, times the number of peers so that it is exact. */
static WideFigure loss_of(const Ranking *ranking, const RankingEntry *entry)
{
    const WideFigure even = (WideFigure)figure_or_zero(spread_of(ranking, entry).max) * entry->divisor;
    return even - MIN(even, (uint64_t)figure_or_zero(entry->figures[ranking->slot]));
}

static double lost(const Ranking *ranking, const RankingEntry *entry)
{
    return (double)loss_of(ranking, entry) / entry->divisor;
}

static int compare_losses(gconstpointer a, gconstpointer b, gpointer ranking)
{
    return COMPARE(loss_of(ranking, b), loss_of(ranking, a));
}

/* The sort is stable, so ties keep the ranking's order. */
static void rank_by_loss(Ranking *ranking)
{
    g_array_sort_with_data(ranking->entries, compare_losses, ranking);
    Figure cumulative = 0;
    guint known = 0;
    for (guint i = 0; i < ranking->entries->len; i++) {
        RankingEntry entry = *ranking_entry(ranking, i);
        figure_add(&cumulative, figure_round(lost(ranking, &entry)));
        entry.cumulative = cumulative;
        if (figure_known(entry.figures[ranking->slot]))
            *ranking_entry(ranking, known++) = entry;
    }
    const size_t kept = entries_within_limit(ranking->view->selection->items,
                                             (RankingEntry *)(void *)ranking->entries->data, known);
    ranking->left_out = known - kept;
    ranking->left_out_measure = FIGURE_UNKNOWN;
    g_array_set_size(ranking->entries, (guint)kept);
}

static void count_peer(Histogram *histogram, Figure value)
{
    const Figure range = histogram->spread.max - histogram->spread.min;
    const WideFigure above = (uint64_t)MAX(0, value - histogram->spread.min);
    histogram->counts[range > 0 ? MIN(above * BINS / (uint64_t)range, BINS - 1) : 0]++;
}

static bool read_peers(const Ranking *ranking, Histogram *histograms, SlowPeers *slow, GError **error)
{
    View *view = ranking->view;
    const GArray *peers = dataset_peers(view->dataset, error);
    g_autofree Histogram **of_item =
        g_new0(Histogram *, (size_t)catalog_last_item(view->catalog, ranking->kind) + 1);
    for (guint i = 0; i < ranking->entries->len; i++) {
        const RankingEntry *entry = ranking_entry(ranking, i);
        of_item[entry->item] = &histograms[i];
        histograms[i].spread = spread_of(ranking, entry);
        histograms[i].counts[0] = view->peers - summary_tally(entry->over_peers, entry->item)->peers;
    }
    g_auto(Rows) rows = {0};
    for (guint i = 0; peers && i < peers->len; i++) {
        const PeerInfo *peer = &g_array_index(peers, PeerInfo, i);
        if (!view_selects(view, peer->rank))
            continue;
        if (!dataset_rows(view->dataset, peer->rank, ranking->kind, &rows, error) ||
            !slow_peers_add(slow, peer, &rows, error))
            return false;
        for (const Row *row = rows.rows; row && row < rows.rows + rows.count; row++) {
            if (of_item[row->item])
                count_peer(of_item[row->item], row->figures[ranking->slot]);
        }
    }
    return peers != NULL;
}

/* Heights go by the square root, so that a few stragglers show beside thousands. */
static Cell picture_cell(Table *table, const Histogram *histogram)
{
    static const char *const bars[] = {"·", "▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
    uint32_t tallest = 1;
    for (int bin = 0; bin < BINS; bin++)
        tallest = MAX(tallest, histogram->counts[bin]);
    g_autoptr(GString) picture = g_string_new(NULL);
    for (int bin = 0; bin < BINS; bin++)
        g_string_append(picture, bars[(int)ceil(8 * sqrt((double)histogram->counts[bin] / tallest))]);
    return text_cell(table_keep(table, "%s", picture->str));
}

static Cell counts_cell(Table *table, const Histogram *histogram)
{
    const char **counts = table_own(table, g_new0(const char *, BINS + 1));
    for (int bin = 0; bin < BINS; bin++)
        counts[bin] = table_keep(table, "%u", histogram->counts[bin]);
    return list_cell(counts);
}

static Table *start_table(const Ranking *ranking)
{
    const KindInfo *info = kind_info(ranking->kind);
    const ColumnType type = info->is_time[ranking->slot] ? COLUMN_TIME : COLUMN_COUNT;
    Table *table = ranking_start_table(ranking, "imbalance", "Imbalance");
    const Column figures[] = {
        {"percent", "%", COLUMN_SHARE, SHOW_ALWAYS},
        {"lost", "lost", type, SHOW_ALWAYS},
        {"mean", table_keep(table, "mean %s", info->slot_names[ranking->slot]), type, SHOW_ALWAYS},
    };
    const Column names[] = {
        {"picture", "histogram", COLUMN_TEXT, SHOW_PEOPLE},
        {"histogram", "", COLUMN_COUNT, SHOW_DATA},
        {"label", ranking->kind == KIND_LOOP ? "loop" : "routine", COLUMN_NAME, SHOW_PEOPLE},
        {"name", "", COLUMN_TEXT, SHOW_DATA},
        {"symbol", "", COLUMN_TEXT, SHOW_DATA},
        {"file", "", COLUMN_PATH, SHOW_DATA},
        {"communication", "", COLUMN_TEXT, SHOW_DATA},
    };
    table_add_columns(table, figures, G_N_ELEMENTS(figures));
    ranking_add_spread_columns(ranking, table);
    table_add_columns(table, names, G_N_ELEMENTS(names));
    return table;
}

/* `histograms` is NULL if the peers' own figures were not kept. */
static void add_table(const Ranking *ranking, const Histogram *histograms)
{
    Table *table = start_table(ranking);
    g_autoptr(GHashTable) namesakes = ranking_namesakes(ranking);
    bool any_waiting = false;
    for (guint i = 0; i < ranking->entries->len; i++) {
        const RankingEntry *entry = ranking_entry(ranking, i);
        const Routine *routine = entry_routine(ranking, entry);
        const bool waiting = routine->flags & ROUTINE_COMMUNICATION;
        const char *label = entry_label(ranking, table, entry, namesakes);
        any_waiting |= waiting;
        ranking_start_row(ranking, table, i, waiting || routine->flags & ROUTINE_OVERHEAD ? ROW_MINOR : 0);
        table_put(table, ranking->measure == ranking->slot && entry->base > 0
                             ? real_cell(100 * (double)loss_of(ranking, entry) / (double)entry->base)
                             : UNKNOWN_CELL);
        table_put(table, real_cell(lost(ranking, entry)));
        table_put(table, entry_cell(entry, ranking->slot));
        ranking_put_spread(ranking, table, entry);
        table_put(table, histograms ? picture_cell(table, &histograms[i]) : UNKNOWN_CELL);
        table_put(table, histograms ? counts_cell(table, &histograms[i]) : UNKNOWN_CELL);
        table_put(table, text_cell(waiting ? table_keep(table, "%s (waiting)", label) : label));
        table_put(table, text_cell(routine->name));
        table_put(table, text_cell(routine->symbol));
        table_put(table, text_cell(routine->file));
        table_put(table, flag_cell(waiting));
    }
    ranking_finish_table(ranking, table, ranking->kind == KIND_LOOP ? "loop" : "routine");
    table_remark(
        table, histograms
                   ? "Lost is max - mean. The bars count peers, from min on the left to max on the right."
                   : "Lost is max - mean. Histograms and slow peers need an import without --summary-only.");
    if (any_waiting)
        table_remark(table, "In a (waiting) row the peer at max waited longest: it is not the slow one.");
    if (ranking->view->run->sample_period) {
        table_remark(
            table,
            "The times are sampled, so chance alone leaves some loss: a few times the square root of a "
            "row's samples.");
    }
}

static bool report(View *view, Kind kind, GError **error)
{
    const RankingSpec spec = {.kind = kind,
                              .slot = kind == KIND_LOOP ? SLOT_TOTAL : SLOT_SELF,
                              .whole_catalog = true,
                              .uncut = true};
    g_autoptr(Ranking) ranking = ranking_create(view, &spec, error);
    if (!ranking)
        return false;
    g_autoptr(SlowPeers) slow = slow_peers_create(ranking);
    rank_by_loss(ranking);
    const bool detailed = !(view->run->flags & RUN_SUMMARY_ONLY);
    g_autofree Histogram *histograms = detailed ? g_new0(Histogram, ranking->entries->len + 1) : NULL;
    if (detailed && !read_peers(ranking, histograms, slow, error))
        return false;
    add_table(ranking, histograms);
    if (detailed)
        slow_peers_report(slow);
    return true;
}

static bool run(View *view, GError **error)
{
    const Kind kind = dataset_knows(view->dataset, KIND_ROUTINE, SLOT_SELF) ? KIND_ROUTINE : KIND_LOOP;
    if (!dataset_has(view->dataset, kind)) {
        return fail(
            error, ERROR_NO_DATA,
            "this run (%s) has no times of routines or loops; they come from gmon.out, region timers or "
            "`profkit record`",
            view->run->format);
    }
    if (view->peers < 2) {
        return fail(error, ERROR_NO_DATA, "it compares peers, and only one is %s",
                    view->run->peers < 2 ? "in this run; import the files of all ranks together"
                                         : "selected; give --peer-ids two or more");
    }
    Selection selection = *view->selection; /* borrows its lists and patterns */
    if (selection.statistic != STATISTIC_AVERAGE || selection.threads == THREAD_VIEW_SPLIT) {
        document_warn(view->document, "--imbalance compares whole peers with their average, whatever "
                                      "--statistics and --threads split say");
    }
    if (selection.inlines) {
        document_warn(
            view->document,
            "--imbalance leaves inlined code in the routine that holds it, whatever --inlines says");
    }
    selection.statistic = STATISTIC_AVERAGE;
    selection.threads = selection.threads == THREAD_VIEW_SPLIT ? 0 : selection.threads;
    g_autoptr(View) pooled = view_create(view->dataset, &selection, view->document, error);
    return pooled && report(pooled, kind, error);
}

const Analysis imbalance_analysis = {
    "imbalance", "routines by the time lost to uneven peers (max - mean), and the peers that are slow", run,
    false};
