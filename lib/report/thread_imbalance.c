#include "lib/report/thread_imbalance.h"

#include "lib/model/runtime.h"
#include "lib/select/ranked_table.h"

/* A routine's time on the threads of one peer. */
typedef struct {
    double sum;
    double min;
    double max;
    uint32_t max_thread;
    uint32_t threads; /* that have it */
} ThreadSpread;

/* Those figures added over the peers. */
typedef struct {
    double mean;
    double min;
    double max;
    uint32_t max_thread; /* on the peer with the largest loss */
} SummedSpread;

typedef struct {
    const Routine *routine;
    bool is_compared; /* it has a row in the table */
    bool shows_team;  /* a thread with time in it is one of those compared */
    ThreadSpread on_peer;
    SummedSpread summed;
    double largest_loss;
} RoutineLoss;

typedef struct {
    View *view;
    Slot slot;
    Id last_item;
    RoutineLoss *items;
    double whole; /* the busiest threads' profiled time, summed over the peers */
} ThreadLosses;

static bool has_regions(const Catalog *catalog)
{
    for (Id id = 1; id <= catalog_last_routine(catalog); id++) {
        if (parallel_body_suffix(catalog_routine(catalog, id)->symbol))
            return true;
    }
    return false;
}

static void choose_items(const ThreadLosses *threads, bool by_region)
{
    const View *view = threads->view;
    for (Id item = 1; item <= threads->last_item; item++) {
        const Routine *routine =
            catalog_routine(view->catalog, catalog_item(view->catalog, KIND_ROUTINE, item)->key.routine);
        const Runtime runtime = routine_runtime(routine);
        const bool is_work =
            by_region ? parallel_body_suffix(routine->symbol) != NULL : runtime == RUNTIME_NONE;
        threads->items[item] =
            (RoutineLoss){.routine = routine,
                          .is_compared = is_work && selection_keeps(view->selection, routine, NULL),
                          .shows_team = is_work || runtime_is_openmp(runtime)};
    }
}

/* ---- Reading the peers ---- */

/* Gives whether the thread is one of the team. */
static bool add_thread(const ThreadLosses *threads, const Row *rows, size_t count)
{
    bool is_in_team = false;
    for (size_t i = 0; i < count; i++) {
        RoutineLoss *item = &threads->items[rows[i].item];
        const double time = (double)figure_or_zero(rows[i].figures[threads->slot]);
        is_in_team |= item->shows_team;
        ThreadSpread *spread = &item->on_peer;
        if (spread->threads == 0 || time < spread->min)
            spread->min = time;
        if (time > spread->max) {
            spread->max = time;
            spread->max_thread = rows[i].thread;
        }
        spread->sum += time;
        spread->threads++;
    }
    return is_in_team;
}

static double self_time_of(const Row *rows, size_t count)
{
    double self = 0;
    for (size_t i = 0; i < count; i++)
        self += (double)figure_or_zero(rows[i].figures[SLOT_SELF]);
    return self;
}

static void end_peer(RoutineLoss *item, uint32_t team)
{
    const ThreadSpread spread = item->on_peer;
    const double mean = spread.sum / MAX(team, 1);
    item->summed.mean += mean;
    item->summed.min += spread.threads < team ? 0 : spread.min;
    item->summed.max += spread.max;
    if (spread.max - mean > item->largest_loss) {
        item->largest_loss = spread.max - mean;
        item->summed.max_thread = spread.max_thread;
    }
    item->on_peer = (ThreadSpread){0};
}

static void add_peer(ThreadLosses *threads, const Rows *rows)
{
    uint32_t team = 0;
    double longest = 0;
    for (size_t first = 0; first < rows->count;) {
        const size_t count = rows_thread_length(rows, first);
        team += add_thread(threads, &rows->rows[first], count);
        longest = MAX(longest, self_time_of(&rows->rows[first], count));
        first += count;
    }
    threads->whole += longest;
    for (size_t i = 0; i < rows->count; i++) {
        RoutineLoss *item = &threads->items[rows->rows[i].item];
        if (item->on_peer.threads > 0)
            end_peer(item, team);
    }
}

static bool read_peers(ThreadLosses *threads, GError **error)
{
    const GArray *peers = view_peers(threads->view, error);
    if (!peers)
        return false;
    g_auto(Rows) rows = {0};
    for (guint i = 0; i < peers->len; i++) {
        if (!dataset_rows(threads->view->dataset, g_array_index(peers, PeerInfo, i).rank, KIND_ROUTINE, &rows,
                          error))
            return false;
        add_peer(threads, &rows);
    }
    return true;
}

/* ---- The table ---- */

typedef struct {
    const ThreadLosses *threads;
    const RoutineLoss *item;
} LossRow;

typedef enum { AMOUNT_LOST, AMOUNT_MEAN, AMOUNT_MIN, AMOUNT_MAX } Amount;

static double loss_of(const RoutineLoss *item)
{
    return item->summed.max - item->summed.mean;
}

static Cell print_lost_share(const CellSource *source)
{
    const LossRow *row = source->row;
    return real_cell(100 * loss_of(row->item) / row->threads->whole);
}

static Cell print_amount(const CellSource *source)
{
    const LossRow *row = source->row;
    const SummedSpread *spread = &row->item->summed;
    const double amounts[] = {[AMOUNT_LOST] = loss_of(row->item),
                              [AMOUNT_MEAN] = spread->mean,
                              [AMOUNT_MIN] = spread->min,
                              [AMOUNT_MAX] = spread->max};
    return real_cell(amounts[source->argument] / row->threads->view->peers);
}

static Cell print_busiest_thread(const CellSource *source)
{
    const LossRow *row = source->row;
    return integer_cell(row->item->summed.max_thread);
}

static Cell print_name(const CellSource *source)
{
    const LossRow *row = source->row;
    return table_routine_cell(source->table, row->item->routine);
}

static Cell print_symbol(const CellSource *source)
{
    const LossRow *row = source->row;
    return text_cell(row->item->routine->symbol);
}

static int largest_loss_first(const void *left, const void *right)
{
    const RoutineLoss *a = *(const RoutineLoss *const *)left;
    const RoutineLoss *b = *(const RoutineLoss *const *)right;
    const int order = COMPARE(loss_of(b), loss_of(a));
    return order ? order : routine_compare(a->routine, b->routine);
}

static void add_table(const ThreadLosses *threads, const char *key, const char *noun)
{
    const Column columns[] = {
        {"percent", "%", COLUMN_SHARE, SHOW_ALWAYS, print_lost_share},
        {"lost", "lost", COLUMN_TIME, SHOW_ALWAYS, print_amount, .argument = AMOUNT_LOST},
        {"mean", "mean", COLUMN_TIME, SHOW_ALWAYS, print_amount, .argument = AMOUNT_MEAN},
        {"min", "min", COLUMN_TIME, SHOW_ALWAYS, print_amount, .argument = AMOUNT_MIN},
        {"max", "max", COLUMN_TIME, SHOW_ALWAYS, print_amount, .argument = AMOUNT_MAX},
        {"max_thread", "on thread", COLUMN_ID, SHOW_ALWAYS, print_busiest_thread},
        {"name", noun, COLUMN_ROUTINE, SHOW_ALWAYS, print_name},
        {"symbol", "", COLUMN_TEXT, SHOW_DATA, print_symbol},
    };
    Table *table = document_add_table(threads->view->document, key, "Imbalance over threads");
    table_add_columns(table, columns, G_N_ELEMENTS(columns));

    g_autoptr(GPtrArray) compared = g_ptr_array_new();
    for (Id item = 1; item <= threads->last_item; item++) {
        if (threads->items[item].is_compared && threads->items[item].summed.max > 0)
            g_ptr_array_add(compared, &threads->items[item]);
    }
    g_ptr_array_sort(compared, largest_loss_first);
    const ItemLimit limit = threads->view->selection->items;
    const guint shown = limit.rule == ITEMS_FIRST ? (guint)MIN(limit.amount, compared->len) : compared->len;
    for (guint i = 0; i < shown; i++)
        table_add_row(table, &(LossRow){.threads = threads, .item = compared->pdata[i]}, ROW_PLAIN);
    if (shown < compared->len)
        table->left_out = left_out_remark(compared->len - shown, noun, "");
    table_remark(table, "Lost is max - mean over a process's threads%s, and %% is of its busiest thread.",
                 threads->view->peers > 1 ? ", averaged over peers" : "");
}

bool report_thread_imbalance(View *view, const char *key, bool regions_only, GError **error)
{
    if (!dataset_summary(view->dataset, KIND_ROUTINE, error))
        return false;
    const bool by_region = has_regions(view->catalog);
    /* A timed region's total holds the wait at its end, so there the routines in it are compared. */
    if (regions_only && !by_region && !catalog_times_parallel_regions(view->catalog))
        return true;
    const Id last_item = catalog_last_item(view->catalog, KIND_ROUTINE);
    g_autofree RoutineLoss *items = g_new0(RoutineLoss, (size_t)last_item + 1);
    const bool has_totals = dataset_knows(view->dataset, KIND_ROUTINE, SLOT_TOTAL);
    ThreadLosses threads = {.view = view,
                            .slot = by_region && has_totals ? SLOT_TOTAL : SLOT_SELF,
                            .last_item = last_item,
                            .items = items};
    choose_items(&threads, by_region);
    if (!read_peers(&threads, error))
        return false;
    add_table(&threads, key, by_region ? "region" : "routine");
    return true;
}
