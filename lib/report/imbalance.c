/* Routines ranked by the time lost to imbalance: what the slowest peer spends in one beyond the mean, and so
 * what would be gained if the work were spread evenly and the peers met after it. */
#include "lib/document/estimate.h"
#include "lib/model/runtime.h"
#include "lib/report/analysis.h"
#include "lib/report/slow_peers.h"
#include "lib/report/thread_imbalance.h"
#include "lib/select/ranked_table.h"

#include <math.h>

enum { BINS = 8 };

typedef struct {
    Spread spread;
    uint32_t counts[BINS]; /* of peers, in equal steps from the minimum to the maximum */
} Histogram;

/* ---- Losses ---- */

/* The peers that the entry's extremes are of. */
static uint32_t compared_peers(const Ranking *ranking, const RankingEntry *entry)
{
    const Tally *tally = summary_tally(entry->over_peers, entry->item);
    return tally ? view_compared_peers(ranking->view, entry->over_peers, tally) : entry->divisor;
}

static double loss(const Ranking *ranking, const RankingEntry *entry)
{
    const uint32_t peers = compared_peers(ranking, entry);
    const WideFigure if_all_were_slowest =
        (WideFigure)figure_or_zero(entry_spread(ranking, entry).max) * peers;
    const WideFigure spent = (WideFigure)figure_or_zero(entry->figures[ranking->slot]);
    return if_all_were_slowest > spent ? (double)(if_all_were_slowest - spent) / peers : 0;
}

static int compare_losses(gconstpointer a, gconstpointer b, gpointer ranking)
{
    return COMPARE(loss(ranking, b), loss(ranking, a));
}

/* Orders and cuts anew. The sort is stable, so ties keep the ranking's order. */
static void rank_by_loss(Ranking *ranking)
{
    g_array_sort_with_data(ranking->entries, compare_losses, ranking);
    Figure cumulative = 0;
    guint known = 0;
    for (guint i = 0; i < ranking->entries->len; i++) {
        RankingEntry entry = *ranking_entry(ranking, i);
        figure_add(&cumulative, figure_round(loss(ranking, &entry)));
        entry.cumulative = cumulative;
        if (figure_known(entry.figures[ranking->slot]) && figure_known(entry_spread(ranking, &entry).max))
            *ranking_entry(ranking, known++) = entry;
    }
    const ItemLimit limit = ranking->view->selection->items;
    const size_t kept = known ? entries_within_limit(limit, ranking_entry(ranking, 0), known) : 0;
    ranking->left_out = known - kept;
    ranking->left_out_measure = FIGURE_UNKNOWN;
    g_array_set_size(ranking->entries, (guint)kept);
}

/* ---- Histograms ---- */

static void count_peer(Histogram *histogram, Figure value)
{
    const Figure range = histogram->spread.max - histogram->spread.min;
    WideFigure bin = 0;
    if (range > 0 && value > histogram->spread.min)
        bin = (WideFigure)(value - histogram->spread.min) * BINS / (WideFigure)range;
    histogram->counts[MIN(bin, BINS - 1)]++;
}

/* One pass over the peers' rows fills both the histograms, one for each entry, and `slow`. */
static bool read_peers(const Ranking *ranking, Histogram *histograms, SlowPeers *slow, GError **error)
{
    const View *view = ranking->view;
    const GArray *peers = view_peers(view, error);
    if (!peers)
        return false;
    const Id last_item = catalog_last_item(view->catalog, ranking->kind);
    g_autofree Histogram **histogram_of_item = g_new0(Histogram *, (size_t)last_item + 1);
    for (guint i = 0; i < ranking->entries->len; i++) {
        const RankingEntry *entry = ranking_entry(ranking, i);
        const uint32_t peers_without_item =
            view->peers - summary_tally(entry->over_peers, entry->item)->peers;
        histogram_of_item[entry->item] = &histograms[i];
        histograms[i].spread = entry_spread(ranking, entry);
        histograms[i].counts[0] = peers_without_item;
    }

    g_auto(Rows) rows = {0};
    for (guint place = 0; place < peers->len; place++) {
        const PeerInfo *peer = &g_array_index(peers, PeerInfo, place);
        if (!dataset_rows_of_slot(view->dataset, peer->rank, ranking->kind, ranking->slot, &rows, error))
            return false;
        if (!slow_peers_add(slow, peer, &rows, error)) /* this also folds the rows' threads */
            return false;
        for (size_t i = 0; i < rows.count; i++) {
            const Row *row = &rows.rows[i];
            if (histogram_of_item[row->item])
                count_peer(histogram_of_item[row->item], row->figures[ranking->slot]);
        }
    }
    return true;
}

/* ---- The table ---- */

typedef struct {
    RankedRow ranked;
    const Histogram *histogram; /* NULL if the peers' own figures were not kept */
    const char *label;
    bool communicates;
    bool waiting; /* it communicates, and the counter goes on while it waits */
} ImbalanceRow;

static bool ranks_estimates(const Ranking *ranking)
{
    return ranking->kind == KIND_ROUTINE && ranking->slot == SLOT_TOTAL &&
           view_estimates_totals(ranking->view);
}

static Cell print_lost_percent(const CellSource *source)
{
    const RankedRow *row = source->row;
    if (row->ranking->measure != row->ranking->slot || row->entry->base <= 0)
        return UNKNOWN_CELL;
    return real_cell(100 * loss(row->ranking, row->entry) * row->entry->divisor / (double)row->entry->base);
}

static Cell print_lost(const CellSource *source)
{
    const RankedRow *row = source->row;
    return real_cell(loss(row->ranking, row->entry));
}

/* Heights go by the square root, so that a few stragglers show beside thousands. */
static Cell print_bars(const CellSource *source)
{
    enum { FULL_HEIGHT = 8 };
    static const char *const bars[FULL_HEIGHT + 1] = {"·", "▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
    const ImbalanceRow *row = source->row;
    if (!row->histogram)
        return UNKNOWN_CELL;
    const uint32_t *counts = row->histogram->counts;
    uint32_t tallest = 1;
    for (int bin = 0; bin < BINS; bin++)
        tallest = MAX(tallest, counts[bin]);
    g_autoptr(GString) picture = g_string_new(NULL);
    for (int bin = 0; bin < BINS; bin++) {
        const int height = (int)ceil(FULL_HEIGHT * sqrt((double)counts[bin] / tallest));
        g_string_append(picture, bars[height]);
    }
    return table_copy_cell(source->table, picture->str);
}

static Cell print_counts(const CellSource *source)
{
    const ImbalanceRow *row = source->row;
    if (!row->histogram)
        return UNKNOWN_CELL;
    const char **counts = table_own(source->table, g_new0(const char *, BINS + 1));
    for (int bin = 0; bin < BINS; bin++)
        counts[bin] = table_keep(source->table, "%u", row->histogram->counts[bin]);
    return list_cell(counts);
}

static Cell print_label(const CellSource *source)
{
    const ImbalanceRow *row = source->row;
    return text_cell(row->waiting ? table_keep(source->table, "%s (waiting)", row->label) : row->label);
}

static Cell print_communicates(const CellSource *source)
{
    const ImbalanceRow *row = source->row;
    return flag_cell(row->communicates);
}

static Cell print_estimated(const CellSource *source)
{
    const RankedRow *row = source->row;
    return flag_cell(ranks_estimates(row->ranking));
}

static const char *noun_of(const Ranking *ranking)
{
    if (ranking->kind == KIND_PATH)
        return "path";
    return ranking->kind == KIND_LOOP ? "loop" : "routine";
}

static Cell print_caller(const CellSource *source)
{
    const RankedRow *row = source->row;
    const Catalog *catalog = row->ranking->catalog;
    const Item *parent = catalog_item(catalog, KIND_PATH, row->item->key.parent);
    return parent ? text_cell(catalog_routine(catalog, parent->key.routine)->name) : UNKNOWN_CELL;
}

static Table *create_table(const Ranking *ranking)
{
    Table *table = ranked_table_create(ranking, "imbalance", "Imbalance");
    const KindInfo *info = kind_info(ranking->kind);
    const ColumnType type = info->is_time[ranking->slot] ? COLUMN_TIME : COLUMN_COUNT;
    const char *mean_heading = table_keep(table, "mean %s", info->slot_names[ranking->slot]);
    const Column figures[] = {
        {"percent", "%", COLUMN_SHARE, SHOW_ALWAYS, print_lost_percent},
        {"lost", "lost", type, SHOW_ALWAYS, print_lost},
        {"mean", mean_heading, type, SHOW_ALWAYS, print_figure, .argument = (int)ranking->slot},
    };
    const bool of_paths = ranking->kind == KIND_PATH;
    const Column names[] = {
        {"picture", "histogram", COLUMN_TEXT, SHOW_PEOPLE, print_bars},
        {"histogram", "", COLUMN_COUNT, SHOW_DATA, print_counts},
        {"label", of_paths ? "routine" : noun_of(ranking), COLUMN_ROUTINE, SHOW_PEOPLE, print_label},
        {"caller", "called from", COLUMN_ROUTINE, of_paths ? SHOW_ALWAYS : SHOW_NEVER, print_caller},
        {"name", "", COLUMN_ROUTINE, SHOW_DATA, print_routine_name},
        {"symbol", "", COLUMN_TEXT, SHOW_DATA, print_routine_symbol},
        {"file", "", COLUMN_PATH, SHOW_DATA, print_routine_file},
        {"communication", "", COLUMN_TEXT, SHOW_DATA, print_communicates},
        {"estimated", "", COLUMN_TEXT, SHOW_DATA, print_estimated},
    };
    table_add_columns(table, figures, G_N_ELEMENTS(figures));
    ranked_table_add_spread(table, ranking);
    table_add_columns(table, names, G_N_ELEMENTS(names));
    return table;
}

/* Gives whether any row is of waiting. */
static bool add_rows(Table *table, const Ranking *ranking, const Histogram *histograms)
{
    g_autoptr(Namesakes) namesakes = ranking_namesakes(ranking);
    const bool counts_bytes = ranking->view->counter->unit.quantity == QUANTITY_BYTES;
    bool any_waiting = false;
    for (guint i = 0; i < ranking->entries->len; i++) {
        const RankedRow ranked = ranked_row(ranking, i);
        const bool communicates = routine_waits(ranked.routine);
        const ImbalanceRow row = {.ranked = ranked,
                                  .histogram = histograms ? &histograms[i] : NULL,
                                  .label = ranked_row_label(&ranked, namesakes, table),
                                  .communicates = communicates,
                                  .waiting = communicates && !counts_bytes};
        const bool minor = row.waiting || ranked.routine->flags & ROUTINE_OVERHEAD;
        table_add_row(table, &row, minor ? ROW_MINOR : ROW_PLAIN);
        any_waiting |= row.waiting;
    }
    return any_waiting;
}

/* Whether some listed row is compared among several peers, but not all. */
static bool has_groups_of_peers(const Ranking *ranking)
{
    for (guint i = 0; i < ranking->entries->len; i++) {
        const uint32_t peers = compared_peers(ranking, ranking_entry(ranking, i));
        if (peers > 1 && peers < ranking->view->peers)
            return true;
    }
    return false;
}

/* `histograms` is NULL if the peers' own figures were not kept. */
static void add_table(const Ranking *ranking, const Histogram *histograms)
{
    Table *table = create_table(ranking);
    const bool any_waiting = add_rows(table, ranking, histograms);
    ranked_table_finish(table, ranking, noun_of(ranking));
    const Wording wording = view_wording(ranking->view);
    if (histograms) {
        table_remark(table,
                     "Lost is max - mean. The bars count peers, from min on the left to max on the right.");
    } else if (ranking->view->run->flags & RUN_STATISTICS_ONLY) {
        table_remark(table,
                     "Lost is max - mean. The source has only statistics, so no histograms or %s peers.",
                     wording.slow);
        if (has_groups_of_peers(ranking)) {
            table_remark(table,
                         "If groups of peers do different work, a row on all of them can show a false loss.");
        }
    } else {
        table_remark(table,
                     "Lost is max - mean. Histograms and %s peers need an import without --summary-only.",
                     wording.slow);
    }
    if (ranking->slot == SLOT_TOTAL && ranking->kind != KIND_LOOP)
        table_remark(table, "A total holds what runs inside it, so one loss can show in several rows.");
    if (any_waiting) {
        table_remark(table, "In a (waiting) row the peer at max waited longest: it is not the %s one.",
                     wording.slow);
    }
    if (view_sample_size(ranking->view) > 0) {
        table_remark(table,
                     "The %s are sampled, so chance alone leaves some loss: a few times the square root of a "
                     "row's samples.",
                     wording.figures);
    }
    if (ranks_estimates(ranking))
        table_remark(table, ESTIMATE_REMARK("Totals are"));
}

static bool knows_all_extremes(const Ranking *ranking)
{
    for (guint i = 0; i < ranking->entries->len; i++) {
        if (!figure_known(entry_spread(ranking, ranking_entry(ranking, i)).max))
            return false;
    }
    return true;
}

/* Statistics have extremes only of what their source reduced: perhaps of call paths, perhaps only of totals.
 */
static Ranking *rank_with_extremes(View *view, Kind kind, GError **error)
{
    const bool by_self = kind == KIND_ROUTINE && dataset_knows_every_self(view->dataset);
    const bool may_use_paths =
        view->run->flags & RUN_STATISTICS_ONLY && dataset_has(view->dataset, KIND_PATH);
    const RankingSpec choices[] = {
        {.kind = kind, .slot = by_self ? SLOT_SELF : SLOT_TOTAL, .whole_catalog = true, .uncut = true},
        {.kind = KIND_PATH, .slot = SLOT_SELF, .whole_catalog = true, .uncut = true},
        {.kind = KIND_PATH, .slot = SLOT_TOTAL, .whole_catalog = true, .uncut = true},
    };
    const size_t last = may_use_paths ? G_N_ELEMENTS(choices) - 1 : 0;
    for (size_t choice = 0; choice < last; choice++) {
        g_autoptr(Ranking) ranking = ranking_create(view, &choices[choice], error);
        if (!ranking || knows_all_extremes(ranking))
            return g_steal_pointer(&ranking);
    }
    return ranking_create(view, &choices[last], error);
}

static bool report_imbalance(View *view, Kind kind, GError **error)
{
    g_autoptr(Ranking) ranking = rank_with_extremes(view, kind, error);
    if (!ranking)
        return false;
    if (view->run->flags & RUN_SUMMARY_ONLY) {
        rank_by_loss(ranking);
        add_table(ranking, NULL);
        return true;
    }
    g_autoptr(SlowPeers) slow = slow_peers_create(ranking, error); /* while the ranking is uncut */
    if (!slow)
        return false;
    rank_by_loss(ranking);
    g_autofree Histogram *histograms = g_new0(Histogram, ranking->entries->len + 1);
    if (!read_peers(ranking, histograms, slow, error))
        return false;
    add_table(ranking, histograms);
    slow_peers_report(slow);
    return true;
}

static void warn_of_ignored_options(const View *view)
{
    const Selection *selection = view->selection;
    if (selection->statistic != STATISTIC_AVERAGE || selection->threads == THREAD_VIEW_SPLIT) {
        document_warn(view->document, "--imbalance compares whole peers with their average, whatever "
                                      "--statistics and --threads split say");
    }
    if (selection->inlines) {
        document_warn(
            view->document,
            "--imbalance leaves inlined code in the routine that holds it, whatever --inlines says");
    }
}

static bool run(View *view, GError **error)
{
    const bool times_routines =
        dataset_knows(view->dataset, KIND_ROUTINE, SLOT_SELF) || view->run->flags & RUN_SELF_INCOMPLETE;
    const Kind kind = times_routines ? KIND_ROUTINE : KIND_LOOP;
    if (!dataset_has(view->dataset, kind)) {
        return fail(
            error, ERROR_NO_DATA,
            "this run (%s) has no times of routines or loops; they come from gmon.out, region timers or "
            "`profkit record`",
            view->run->format);
    }
    const bool has_threads =
        kind == KIND_ROUTINE && view->run->threads > 1 && !(view->run->flags & RUN_SUMMARY_ONLY);
    /* Programs that read `--all` may count on its tables' order. */
    const bool is_wanted = !view->selection->is_implied || view->selection->for_people;
    if (view->peers < 2 && has_threads && is_wanted)
        return report_thread_imbalance(view, "imbalance", false, error);
    if (view->counter->peers < 2 && view->run->peers > 1)
        return fail(error, ERROR_NO_DATA, "it compares peers, and only one recorded %s", view->counter->name);
    if (view->run->peers == 1 && view->run->threads > 1 && view->run->flags & RUN_SUMMARY_ONLY)
        return fail(error, ERROR_NO_DATA, "it compares this run's threads; import it without --summary-only");
    if (view->peers < 2) {
        return fail(error, ERROR_NO_DATA, "it compares peers, and only one is %s",
                    view->counter->peers < 2 ? "in this run; import the files of all ranks together"
                                             : "selected; give --peer-ids two or more");
    }
    warn_of_ignored_options(view);
    Selection averaged = *view->selection; /* borrows its lists and patterns */
    averaged.statistic = STATISTIC_AVERAGE;
    if (averaged.threads == THREAD_VIEW_SPLIT)
        averaged.threads = THREAD_VIEW_DEFAULT;
    g_autoptr(View) averaged_view = view_create(view->dataset, &averaged, view->document, error);
    if (!averaged_view)
        return false;
    if (!report_imbalance(averaged_view, kind, error))
        return false;
    const bool adds_threads = has_threads && view->selection->folds_runtimes;
    return !adds_threads || report_thread_imbalance(view, "thread_imbalance", true, error);
}

const Analysis imbalance_analysis = {
    .option = "imbalance",
    .summary =
        "routines by the time lost to uneven peers or threads (max - mean), and the peers that are slow",
    .run = run,
    .on_page = PAGE_USUALLY,
};
