#include "lib/report/slow_peers.h"

#include "lib/model/runtime.h"
#include "lib/report/busy_time.h"

#include <math.h>

enum {
    MOST_HEAVY_ITEMS = 20,   /* "throughout" looks at this many of the heaviest items at most, */
    HEAVY_PERCENT = 1,       /* each with this much of the work */
    ENOUGH_HEAVY_ITEMS = 5,  /* with fewer, being slow in most of them may be chance */
    MARGIN_PERCENT = 5,      /* less than this is not called slow */
    NEGLIGIBLE_PARTS = 1000, /* nor is less than one such part of the time that the peer waits */
    ITEM_SIGMAS = 2          /* of sampling error, by which a peer is slower in one item */
};

/* A routine or loop, over the selected peers. */
typedef struct {
    bool is_idle;  /* in the OpenMP runtime */
    bool is_work;  /* it passes the filters, and is not communication */
    bool is_heavy; /* of those, one of the heaviest */
    double mean;
} ItemWeight;

typedef struct {
    const PeerInfo *info;
    BusyTime time;
    unsigned slower_in; /* how many heavy items */
    Id worst_item;      /* in which it is furthest above the mean, or NO_ID */
    double worst_excess;
} PeerLoad;

struct SlowPeers {
    const Ranking *ranking;
    Slot slot;         /* a time that adds up, whatever the ranking is sorted by */
    ItemWeight *items; /* by id */
    unsigned heavy_items;
    bool knows_communication;
    Id closing_item; /* NO_ID, or a row that only the peers whose files were cut lack */
    uint32_t whole_peers;
    GArray *loads; /* PeerLoad */
};

static int compare_weights(gconstpointer left, gconstpointer right, gpointer context)
{
    const SlowPeers *peers = context;
    const RankingEntry *a = left, *b = right;
    return compare_by_weight(peers->ranking->catalog, peers->ranking->kind, peers->slot, a->item, a->figures,
                             b->item, b->figures);
}

static bool find_closing_item(SlowPeers *peers, GError **error)
{
    View *view = peers->ranking->view;
    if (!dictionary_get(view->run->notes, NOTE_CUT_FILES))
        return true;
    const Summary *routines = view_summary(view, KIND_ROUTINE, error);
    if (!routines)
        return false;
    for (Id item = 1; item <= summary_last_item(routines); item++) {
        const Tally *tally = summary_tally(routines, item);
        const Id routine = catalog_item(view->catalog, KIND_ROUTINE, item)->key.routine;
        if (tally && catalog_routine(view->catalog, routine)->flags & ROUTINE_OVERHEAD) {
            peers->closing_item = item;
            peers->whole_peers = tally->peers;
        }
    }
    return true;
}

static bool is_cut(const SlowPeers *peers, const Rows *rows)
{
    for (size_t i = 0; peers->closing_item && i < rows->count; i++) {
        if (rows->rows[i].item == peers->closing_item)
            return false;
    }
    return peers->closing_item != NO_ID;
}

/* What cut files hold is counted to the whole ones, so that their lost rows make no peer seem slow. */
static void weigh_items(SlowPeers *peers)
{
    const Ranking *ranking = peers->ranking;
    g_autoptr(GArray) heaviest_first = g_array_copy(ranking->entries);
    g_array_sort_with_data(heaviest_first, compare_weights, peers);
    double all_work = 0;
    for (guint i = 0; i < heaviest_first->len; i++) {
        const RankingEntry *entry = &g_array_index(heaviest_first, RankingEntry, i);
        ItemWeight *item = &peers->items[entry->item];
        item->is_work = !routine_waits(entry_routine(ranking, entry));
        item->is_idle = routine_runtime(entry_routine(ranking, entry)) == RUNTIME_OPENMP_IDLE;
        item->mean = (double)figure_or_zero(entry->figures[peers->slot]) / peers->whole_peers;
        if (item->is_work)
            all_work += item->mean;
    }
    for (guint i = 0; i < heaviest_first->len && peers->heavy_items < MOST_HEAVY_ITEMS; i++) {
        ItemWeight *item = &peers->items[g_array_index(heaviest_first, RankingEntry, i).item];
        if (item->is_work && item->mean * 100 > all_work * HEAVY_PERCENT) {
            item->is_heavy = true;
            peers->heavy_items++;
        }
    }
}

SlowPeers *slow_peers_create(const Ranking *ranking, GError **error)
{
    const Id last_item = catalog_last_item(ranking->catalog, ranking->kind);
    g_autoptr(SlowPeers) peers = g_new(SlowPeers, 1);
    *peers = (SlowPeers){.ranking = ranking,
                         .slot = ranking->kind == KIND_LOOP ? SLOT_TOTAL : SLOT_SELF,
                         .whole_peers = ranking->view->peers,
                         .items = g_new0(ItemWeight, (size_t)last_item + 1),
                         .loads = g_array_new(FALSE, FALSE, sizeof(PeerLoad))};
    if (!find_closing_item(peers, error))
        return NULL;
    weigh_items(peers);
    return g_steal_pointer(&peers);
}

void slow_peers_destroy(SlowPeers *peers)
{
    if (!peers)
        return;
    g_free(peers->items);
    g_array_unref(peers->loads);
    g_free(peers);
}

/* ---- One peer's load ---- */

/* With filters, only the rows that pass them count: that is how a user names waiting that the run hides. */
static void count_only_selected_work(const SlowPeers *peers, const Rows *rows, BusyTime *threads,
                                     uint32_t count)
{
    for (uint32_t thread = 0; thread < count; thread++)
        threads[thread].busy = 0;
    for (size_t i = 0; i < rows->count; i++) {
        const Row *row = &rows->rows[i];
        if (peers->items[row->item].is_work && row->thread < count)
            figure_add(&threads[row->thread].busy, row->figures[peers->slot]);
    }
}

static void take_off_idle_time(const SlowPeers *peers, const Rows *rows, BusyTime *threads, uint32_t count)
{
    for (size_t i = 0; i < rows->count; i++) {
        const Row *row = &rows->rows[i];
        if (peers->items[row->item].is_idle && row->thread < count) {
            threads[row->thread].busy =
                MAX(0, threads[row->thread].busy - figure_or_zero(row->figures[SLOT_SELF]));
        }
    }
}

/* Above the reference by more than the margin, and by more than sampling or rounding explains. */
static bool is_clearly_above(const View *view, double time, double reference, double sigmas)
{
    const double sampling_error = view_sampling_deviation(view, time);
    const double by_chance = sigmas * sampling_error + (double)view->counter->rounding;
    return time - reference > fmax(reference * MARGIN_PERCENT / 100, by_chance);
}

static bool is_worse(const Ranking *ranking, Id item, double excess, const PeerLoad *load)
{
    if (excess != load->worst_excess)
        return excess > load->worst_excess;
    return catalog_compare_items(ranking->catalog, ranking->kind, item, load->worst_item) < 0;
}

static void compare_with_means(const SlowPeers *peers, const Rows *rows, PeerLoad *load)
{
    for (size_t i = 0; i < rows->count; i++) {
        const Row *row = &rows->rows[i];
        const ItemWeight *item = &peers->items[row->item];
        const double time = (double)row->figures[peers->slot];
        const double excess = time - item->mean;
        if (!item->is_work || excess <= 0)
            continue;
        if (item->is_heavy && is_clearly_above(peers->ranking->view, time, item->mean, ITEM_SIGMAS))
            load->slower_in++;
        if (is_worse(peers->ranking, row->item, excess, load)) {
            load->worst_item = row->item;
            load->worst_excess = excess;
        }
    }
}

bool slow_peers_add(SlowPeers *peers, const PeerInfo *peer, Rows *rows, GError **error)
{
    if (is_cut(peers, rows))
        return true;
    const View *view = peers->ranking->view;
    g_autofree BusyTime *threads = busy_times_read(view, peer, error);
    if (!threads)
        return false;
    take_off_idle_time(peers, rows, threads, peer->threads);
    if (selection_filters(view->selection))
        count_only_selected_work(peers, rows, threads, peer->threads);
    PeerLoad load = {.info = peer, .time = busy_times_fold(threads, peer->threads, view->thread_rule)};

    if (!rows_fold_threads(rows, peers->ranking->kind, view->thread_rule, error))
        return false;
    compare_with_means(peers, rows, &load);
    peers->knows_communication |= load.time.communication > 0;
    g_array_append_val(peers->loads, load);
    return true;
}

/* ---- Which peers are slow ---- */

/* In two thirds of the heavy items. */
static bool is_slow_throughout(const SlowPeers *peers, const PeerLoad *load)
{
    return peers->heavy_items > 1 && load->slower_in * 3 >= peers->heavy_items * 2;
}

static bool is_slow(const SlowPeers *peers, const PeerLoad *load, Figure median)
{
    /* By chance alone, the largest of n is about sqrt(2 ln n) deviations up. */
    const double sigmas = 1 + sqrt(2 * log(peers->loads->len));
    const Figure negligible = figure_or_zero(load->time.communication) / NEGLIGIBLE_PARTS;
    if (load->time.busy - median > negligible &&
        is_clearly_above(peers->ranking->view, (double)load->time.busy, (double)median, sigmas))
        return true;
    /* Where waiting hides in ordinary routines all peers take equally long, and only breadth gives a slow one
     * away. */
    return !peers->knows_communication && peers->heavy_items >= ENOUGH_HEAVY_ITEMS &&
           is_slow_throughout(peers, load);
}

/* ---- The table ---- */

typedef struct {
    const SlowPeers *peers;
    const PeerLoad *load;
    Figure median; /* of all peers' busy times */
} SlowRow;

static Cell print_peer(const CellSource *source)
{
    const SlowRow *row = source->row;
    return integer_cell(row->load->info->rank);
}

static Cell print_host(const CellSource *source)
{
    const SlowRow *row = source->row;
    return text_cell(row->load->info->host);
}

static Cell print_label(const CellSource *source)
{
    const SlowRow *row = source->row;
    return text_cell(row->load->info->label);
}

static Cell print_busy(const CellSource *source)
{
    const SlowRow *row = source->row;
    return integer_cell(row->load->time.busy);
}

static Cell print_over_median(const CellSource *source)
{
    const SlowRow *row = source->row;
    return real_cell(100 * (double)(row->load->time.busy - row->median) / (double)row->median);
}

static Cell print_communication(const CellSource *source)
{
    const SlowRow *row = source->row;
    return figure_cell(row->load->time.communication, 1);
}

static Cell print_breadth(const CellSource *source)
{
    const SlowRow *row = source->row;
    const char *verdict = is_slow_throughout(row->peers, row->load) ? ": throughout" : "";
    return text_cell(
        table_keep(source->table, "%u of %u%s", row->load->slower_in, row->peers->heavy_items, verdict));
}

static Cell print_slower_in(const CellSource *source)
{
    const SlowRow *row = source->row;
    return integer_cell(row->load->slower_in);
}

static Cell print_compared(const CellSource *source)
{
    const SlowRow *row = source->row;
    return integer_cell(row->peers->heavy_items);
}

static Cell print_throughout(const CellSource *source)
{
    const SlowRow *row = source->row;
    return flag_cell(is_slow_throughout(row->peers, row->load));
}

static Cell print_worst_excess(const CellSource *source)
{
    const SlowRow *row = source->row;
    return row->load->worst_item ? real_cell(row->load->worst_excess) : UNKNOWN_CELL;
}

static Cell print_worst_item(const CellSource *source)
{
    const SlowRow *row = source->row;
    const Ranking *ranking = row->peers->ranking;
    const Item *item = catalog_item(ranking->catalog, ranking->kind, row->load->worst_item);
    return item ? table_routine_cell(source->table, catalog_routine(ranking->catalog, item->key.routine))
                : UNKNOWN_CELL;
}

static char *busy_words(const SlowPeers *peers)
{
    const View *view = peers->ranking->view;
    const char *cost = view_wording(view).cost;
    if (selection_filters(view->selection))
        return g_strconcat(cost, " in the selected rows", NULL);
    if (peers->knows_communication)
        return g_strconcat(cost, " outside communication", NULL);
    return g_strconcat("profiled ", cost, NULL);
}

static void add_remarks(const SlowPeers *peers, Table *table, Figure median)
{
    const View *view = peers->ranking->view;
    const char *nouns = kind_info(peers->ranking->kind)->name;
    const Words median_words = amount_words((double)median, view->counter->unit);
    const Wording wording = view_wording(view);
    g_autofree char *busy = busy_words(peers);
    if (table_rows(table) > 0) {
        table_remark(table, "Busy is %s; the median is %s. \"%s in\" counts the heaviest %s.", busy,
                     median_words.text, capitalised(wording.slower).text, nouns);
    } else {
        table_remark(table, "None: no peer's %s is above the median, %s, by more than %d%%%s.", busy,
                     median_words.text, MARGIN_PERCENT,
                     view_sample_size(view) > 0 ? " and its sampling error" : "");
    }
    const uint32_t cut = view->peers - peers->whole_peers;
    if (cut > 0) {
        table_remark(table, "%u peer%s left out, for a file that was cut short.", cut,
                     cut == 1 ? " is" : "s are");
    }
    /* gprof does not see into a shared MPI library, so its times hold no waiting. */
    const bool may_hold_waiting = !peers->knows_communication && !(view->run->flags & RUN_ESTIMATED_TOTALS);
    if (may_hold_waiting && !selection_filters(view->selection)) {
        table_remark(table,
                     "The run does not say which %s is waiting for other peers: --exclude the %s that wait.",
                     wording.cost, nouns);
    }
}

static int compare_loads(gconstpointer left, gconstpointer right)
{
    const PeerLoad *a = left, *b = right;
    const int by_time = COMPARE(b->time.busy, a->time.busy);
    return by_time ? by_time : COMPARE(a->info->rank, b->info->rank);
}

void slow_peers_report(SlowPeers *peers)
{
    const View *view = peers->ranking->view;
    const Wording wording = view_wording(view);
    g_autofree char *title = g_strconcat(capitalised(wording.slow).text, " peers", NULL);
    Table *table = document_add_table(view->document, "slow_peers", title);
    const Column columns[] = {
        {"peer", "peer", COLUMN_ID, SHOW_ALWAYS, print_peer},
        {"host", "host", COLUMN_TEXT, SHOW_ALWAYS, print_host},
        {"label", "from", COLUMN_TEXT, SHOW_LONG, print_label},
        {"busy", "busy", COLUMN_TIME, SHOW_ALWAYS, print_busy},
        {"over_median", "over median", COLUMN_CHANGE, SHOW_ALWAYS, print_over_median},
        {"communication", "communication", COLUMN_TIME, SHOW_ALWAYS, print_communication},
        {"breadth", table_keep(table, "%s in", wording.slower), COLUMN_TEXT, SHOW_PEOPLE, print_breadth},
        {"slower_in", "", COLUMN_COUNT, SHOW_DATA, print_slower_in},
        {"compared", "", COLUMN_COUNT, SHOW_DATA, print_compared},
        {"throughout", "", COLUMN_TEXT, SHOW_DATA, print_throughout},
        {"excess", "largest excess", COLUMN_TIME, SHOW_ALWAYS, print_worst_excess},
        {"excess_in", "in routine", COLUMN_ROUTINE, SHOW_ALWAYS, print_worst_item},
    };
    table_add_columns(table, columns, G_N_ELEMENTS(columns));

    g_array_sort(peers->loads, compare_loads);
    const Figure median = g_array_index(peers->loads, PeerLoad, peers->loads->len / 2).time.busy;
    const ItemLimit limit = view->selection->items;
    guint left_out = 0;
    for (guint i = 0; i < peers->loads->len; i++) {
        const SlowRow row = {
            .peers = peers, .load = &g_array_index(peers->loads, PeerLoad, i), .median = median};
        if (!is_slow(peers, row.load, median))
            continue;
        if (limit.rule == ITEMS_FIRST && table_rows(table) >= limit.amount) {
            left_out++;
        } else {
            table_add_row(table, &row, ROW_PLAIN);
        }
    }
    if (left_out > 0)
        table->left_out = left_out_remark(left_out, table_keep(table, "%s peer", wording.slow), "");
    add_remarks(peers, table, median);
}
