#include "lib/report/slow_peers.h"

#include <math.h>

enum {
    HEAVY_ROWS = 20,         /* "throughout" looks at this many of the heaviest rows at most, */
    HEAVY_PERCENT = 1,       /* each with this much of the time */
    TELLING_ROWS = 5,        /* with fewer, being slow in most of them may be chance */
    MARGIN_PERCENT = 5,      /* less than this is not called slow */
    NEGLIGIBLE_PARTS = 1000, /* nor is less than one such part of the time that the peer waits */
    ROW_SIGMAS = 2           /* of sampling error, by which a peer is slower in one row */
};

typedef enum { ROLE_FILTERED, ROLE_WAITING, ROLE_WORK, ROLE_HEAVY_WORK } Role;

typedef struct {
    const PeerInfo *info;
    Figure busy;
    Figure communication;
    unsigned slower_in; /* heavy rows */
    Id worst;           /* the item in which it is furthest above the mean */
    double worst_excess;
} Standing;

typedef struct {
    Figure busy, communication;
} ThreadTime;

struct SlowPeers {
    const Ranking *ranking;
    Slot slot;     /* a time that adds up, whatever the ranking is sorted by */
    guint8 *roles; /* by item */
    double *means;
    unsigned heavy;
    bool knows_communication;
    GArray *standings;
};

static int compare_weights(gconstpointer a, gconstpointer b, gpointer context)
{
    const SlowPeers *peers = context;
    const RankingEntry *left = a, *right = b;
    return compare_by_weight(peers->ranking->catalog, peers->ranking->kind, peers->slot, left->item,
                             left->figures, right->item, right->figures);
}

SlowPeers *slow_peers_create(const Ranking *ranking)
{
    const size_t items = (size_t)catalog_last_item(ranking->catalog, ranking->kind) + 1;
    SlowPeers *peers = g_new(SlowPeers, 1);
    *peers = (SlowPeers){.ranking = ranking,
                         .slot = ranking->kind == KIND_LOOP ? SLOT_TOTAL : SLOT_SELF,
                         .roles = g_new0(guint8, items),
                         .means = g_new0(double, items),
                         .standings = g_array_new(FALSE, FALSE, sizeof(Standing))};
    g_autoptr(GArray) entries = g_array_copy(ranking->entries);
    g_array_sort_with_data(entries, compare_weights, peers);
    double work = 0;
    for (guint i = 0; i < entries->len; i++) {
        const RankingEntry *entry = &g_array_index(entries, RankingEntry, i);
        const bool waiting = entry_routine(ranking, entry)->flags & ROUTINE_COMMUNICATION;
        peers->roles[entry->item] = waiting ? ROLE_WAITING : ROLE_WORK;
        peers->means[entry->item] =
            (double)figure_or_zero(entry->figures[peers->slot]) / ranking->view->peers;
        work += waiting ? 0 : peers->means[entry->item];
    }
    for (guint i = 0; i < entries->len && peers->heavy < HEAVY_ROWS; i++) {
        const Id item = g_array_index(entries, RankingEntry, i).item;
        if (peers->roles[item] == ROLE_WORK && peers->means[item] * 100 > work * HEAVY_PERCENT) {
            peers->roles[item] = ROLE_HEAVY_WORK;
            peers->heavy++;
        }
    }
    return peers;
}

void slow_peers_destroy(SlowPeers *peers)
{
    if (!peers)
        return;
    g_free(peers->roles);
    g_free(peers->means);
    g_array_unref(peers->standings);
    g_free(peers);
}

/* With filters, only the rows that pass them count: that is how a user names the waiting that we cannot see.
 */
static void sum_selected_rows(const SlowPeers *peers, const Rows *rows, ThreadTime *times, uint32_t threads)
{
    for (uint32_t thread = 0; thread < threads; thread++)
        times[thread].busy = 0;
    for (const Row *row = rows->rows; row && row < rows->rows + rows->count; row++) {
        if (peers->roles[row->item] >= ROLE_WORK && row->thread < threads)
            figure_add(&times[row->thread].busy, row->figures[peers->slot]);
    }
}

static bool read_thread_times(const SlowPeers *peers, const PeerInfo *peer, ThreadTime *times, GError **error)
{
    const View *view = peers->ranking->view;
    g_auto(Rows) rows = {0};
    if (!dataset_rows(view->dataset, peer->rank, KIND_PROCESS, &rows, error))
        return false;
    for (uint32_t thread = 0; thread < peer->threads; thread++)
        times[thread] = (ThreadTime){0, FIGURE_UNKNOWN};
    for (const Row *row = rows.rows; row && row < rows.rows + rows.count && row->thread < peer->threads;
         row++) {
        const char *label =
            catalog_text(view->catalog, catalog_item(view->catalog, KIND_PROCESS, row->item)->key.label);
        if (g_strcmp0(label, STAT_PROFILED) == 0) {
            times[row->thread].busy = figure_or_zero(row->figures[SLOT_SELF]);
        } else if (g_strcmp0(label, STAT_COMMUNICATION) == 0) {
            times[row->thread].communication = row->figures[SLOT_SELF];
        }
    }
    for (uint32_t thread = 0; thread < peer->threads; thread++)
        times[thread].busy = MAX(0, times[thread].busy - figure_or_zero(times[thread].communication));
    return true;
}

/* By the wall clock, a worker thread's time holds its waiting for the thread that communicates. So where some
 * threads communicate, only they tell how long the peer worked. */
static void fold_times(const ThreadTime *times, uint32_t threads, ThreadRule rule, Standing *standing)
{
    bool communicates = false;
    for (uint32_t thread = 0; thread < threads; thread++)
        communicates |= times[thread].communication > 0;
    for (const ThreadTime *time = times; time < times + threads; time++) {
        if (rule == THREADS_SUM) {
            figure_add(&standing->busy, time->busy);
            figure_add(&standing->communication, time->communication);
        } else if (!communicates || time->communication > 0) {
            standing->busy = MAX(standing->busy, time->busy);
            standing->communication = MAX(standing->communication, time->communication);
        }
    }
}

/* Above the reference by more than the margin, and by more than sampling or rounding explains. */
static bool is_above(const Run *run, double time, double reference, double sigmas)
{
    const double chance = sigmas * sqrt(time * (double)run->sample_period) + (double)run->rounding;
    return time - reference > fmax(reference * MARGIN_PERCENT / 100, chance);
}

static void compare_rows(const SlowPeers *peers, const Rows *rows, Standing *standing)
{
    const Ranking *ranking = peers->ranking;
    for (const Row *row = rows->rows; row && row < rows->rows + rows->count; row++) {
        const double time = (double)row->figures[peers->slot], excess = time - peers->means[row->item];
        if (peers->roles[row->item] < ROLE_WORK || excess <= 0)
            continue;
        standing->slower_in += peers->roles[row->item] == ROLE_HEAVY_WORK &&
                               is_above(ranking->view->run, time, peers->means[row->item], ROW_SIGMAS);
        if (excess > standing->worst_excess ||
            (excess == standing->worst_excess &&
             catalog_compare_items(ranking->catalog, ranking->kind, row->item, standing->worst) < 0)) {
            standing->worst = row->item;
            standing->worst_excess = excess;
        }
    }
}

bool slow_peers_add(SlowPeers *peers, const PeerInfo *peer, Rows *rows, GError **error)
{
    const View *view = peers->ranking->view;
    g_autofree ThreadTime *times = g_new(ThreadTime, peer->threads);
    if (!read_thread_times(peers, peer, times, error))
        return false;
    if (selection_filters(view->selection))
        sum_selected_rows(peers, rows, times, peer->threads);
    if (!rows_fold_threads(rows, peers->ranking->kind, view->thread_rule, error))
        return false;
    Standing standing = {.info = peer, .communication = FIGURE_UNKNOWN};
    fold_times(times, peer->threads, view->thread_rule, &standing);
    compare_rows(peers, rows, &standing);
    peers->knows_communication |= standing.communication > 0;
    g_array_append_val(peers->standings, standing);
    return true;
}

static int compare_standings(gconstpointer left, gconstpointer right)
{
    const Standing *a = left, *b = right;
    return a->busy != b->busy ? COMPARE(b->busy, a->busy) : COMPARE(a->info->rank, b->info->rank);
}

static bool is_slow_throughout(const SlowPeers *peers, const Standing *standing)
{
    return peers->heavy > 1 && standing->slower_in * 3 >= peers->heavy * 2;
}

/* Where waiting hides in ordinary routines all peers take equally long, and only breadth gives a slow one
 * away. */
static bool is_slow(const SlowPeers *peers, const Standing *standing, Figure median)
{
    /* By chance alone, the largest of n is about sqrt(2 ln n) deviations up. */
    const double sigmas = 1 + sqrt(2 * log(peers->standings->len));
    const bool matters = standing->busy - median > figure_or_zero(standing->communication) / NEGLIGIBLE_PARTS;
    return (matters && is_above(peers->ranking->view->run, (double)standing->busy, (double)median, sigmas)) ||
           (!peers->knows_communication && peers->heavy >= TELLING_ROWS &&
            is_slow_throughout(peers, standing));
}

static void add_row(const SlowPeers *peers, Table *table, const Standing *standing, Figure median)
{
    const Ranking *ranking = peers->ranking;
    const Item *worst = catalog_item(ranking->catalog, ranking->kind, standing->worst);
    const bool throughout = is_slow_throughout(peers, standing);
    table_start_row(table, 0);
    table_put(table, integer_cell(standing->info->rank));
    table_put(table, text_cell(standing->info->host));
    table_put(table, text_cell(standing->info->label));
    table_put(table, integer_cell(standing->busy));
    table_put(table, real_cell(100 * (double)(standing->busy - median) / (double)median));
    table_put(table, figure_cell(standing->communication, 1));
    table_put(table, text_cell(table_keep(table, "%u of %u%s", standing->slower_in, peers->heavy,
                                          throughout ? ": throughout" : "")));
    table_put(table, integer_cell(standing->slower_in));
    table_put(table, integer_cell(peers->heavy));
    table_put(table, flag_cell(throughout));
    table_put(table, worst ? real_cell(standing->worst_excess) : UNKNOWN_CELL);
    table_put(table, text_cell(worst ? catalog_routine(ranking->catalog, worst->key.routine)->name : NULL));
}

static void add_remarks(const SlowPeers *peers, Table *table, Figure median)
{
    const View *view = peers->ranking->view;
    const char *nouns = kind_info(peers->ranking->kind)->name;
    const char *busy = selection_filters(view->selection) ? "time in the selected rows"
                       : peers->knows_communication       ? "time outside communication"
                                                          : "profiled time";
    const char *typical = table_keep(table, "%s", amount_words((double)median, run_unit(view->run)).text);
    if (table_rows(table)) {
        table_remark(table, "Busy is %s; the median is %s. \"Slower in\" counts the heaviest %s.", busy,
                     typical, nouns);
    } else {
        table_remark(table, "None: no peer's %s is above the median, %s, by more than %d%%%s.", busy, typical,
                     MARGIN_PERCENT, view->run->sample_period ? " and its sampling error" : "");
    }
    /* gprof does not see into a shared MPI library, so its times hold no waiting. */
    if (!peers->knows_communication && !selection_filters(view->selection) &&
        !(view->run->flags & RUN_ESTIMATED_TOTALS)) {
        table_remark(
            table, "The run does not say which time is waiting for other peers: --exclude the %s that wait.",
            nouns);
    }
}

void slow_peers_report(SlowPeers *peers)
{
    static const Column columns[] = {
        {"peer", "peer", COLUMN_ID, SHOW_ALWAYS},
        {"host", "host", COLUMN_TEXT, SHOW_ALWAYS},
        {"label", "from", COLUMN_TEXT, SHOW_LONG},
        {"busy", "busy", COLUMN_TIME, SHOW_ALWAYS},
        {"over_median", "over median", COLUMN_CHANGE, SHOW_ALWAYS},
        {"communication", "communication", COLUMN_TIME, SHOW_ALWAYS},
        {"breadth", "slower in", COLUMN_TEXT, SHOW_PEOPLE},
        {"slower_in", "", COLUMN_COUNT, SHOW_DATA},
        {"compared", "", COLUMN_COUNT, SHOW_DATA},
        {"throughout", "", COLUMN_TEXT, SHOW_DATA},
        {"excess", "most by", COLUMN_TIME, SHOW_ALWAYS},
        {"excess_in", "in", COLUMN_NAME, SHOW_ALWAYS},
    };
    const View *view = peers->ranking->view;
    Table *table = table_create("slow_peers", "Slow peers");
    g_ptr_array_add(view->document->tables, table);
    table_add_columns(table, columns, G_N_ELEMENTS(columns));
    g_array_sort(peers->standings, compare_standings);
    const Figure median = g_array_index(peers->standings, Standing, peers->standings->len / 2).busy;
    const ItemLimit limit = view->selection->items;
    guint left_out = 0;
    for (guint i = 0; i < peers->standings->len; i++) {
        const Standing *standing = &g_array_index(peers->standings, Standing, i);
        if (!is_slow(peers, standing, median))
            continue;
        if (limit.rule == ITEMS_FIRST && table_rows(table) >= limit.amount) {
            left_out++;
        } else {
            add_row(peers, table, standing, median);
        }
    }
    if (left_out) {
        table->left_out = g_strdup_printf("%u more slow peer%s left out; --item all shows every one.",
                                          left_out, left_out == 1 ? " is" : "s are");
    }
    add_remarks(peers, table, median);
}
