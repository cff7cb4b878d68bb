/* Grids over peers: routines against peers, and senders against receivers. */
#include "lib/report/depict.h"

#include "lib/select/focus.h"
#include "lib/select/paths.h"

#include <math.h>

enum {
    HEAT_ROWS = 24,
    HEAT_COLUMNS = 512,
    MATRIX_SIDE = 128,
    FAINTEST_PEAK = 15 /* times less than the highest */
};

/* The selected peers, in runs of `size` neighbours. */
typedef struct {
    GArray *ranks; /* int32_t, rising */
    guint size;
    guint count;
} Bins;

static void bins_clear(Bins *bins)
{
    g_clear_pointer(&bins->ranks, g_array_unref);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Bins, bins_clear)

static int32_t rank_at(const Bins *bins, guint place)
{
    return g_array_index(bins->ranks, int32_t, place);
}

static bool bin_peers(View *view, guint most, Bins *bins, GError **error)
{
    const GArray *peers = dataset_peers(view->dataset, error);
    if (!peers)
        return false;
    bins->ranks = g_array_new(FALSE, FALSE, sizeof(int32_t));
    for (guint i = 0; i < peers->len; i++) {
        if (view_selects(view, g_array_index(peers, PeerInfo, i).rank))
            g_array_append_val(bins->ranks, g_array_index(peers, PeerInfo, i).rank);
    }
    bins->size = MAX(1, (bins->ranks->len + most - 1) / most);
    bins->count = (bins->ranks->len + bins->size - 1) / bins->size;
    return true;
}

static GPtrArray *label_bins(const Bins *bins)
{
    GPtrArray *labels = g_ptr_array_new_with_free_func(g_free);
    for (guint first = 0; first < bins->ranks->len; first += bins->size) {
        const int32_t low = rank_at(bins, first),
                      high = rank_at(bins, MIN(first + bins->size, bins->ranks->len) - 1);
        g_ptr_array_add(labels,
                        low == high ? g_strdup_printf("%d", low) : g_strdup_printf("%d-%d", low, high));
    }
    return labels;
}

static Grid *grid_create(GPtrArray *row_labels, const Bins *columns)
{
    Grid *grid = g_new(Grid, 1);
    *grid = (Grid){.row_labels = row_labels,
                   .column_labels = label_bins(columns),
                   .cells = g_malloc0_n((size_t)row_labels->len * columns->count, sizeof *grid->cells),
                   .remarks = g_ptr_array_new_with_free_func(g_free)};
    return grid;
}

static bool has_peer_detail(const View *view)
{
    return view->peers > 1 && !(view->run->flags & RUN_SUMMARY_ONLY);
}

/* ---- Routines by peer ---- */

static bool read_routines(View *view, Focus *focus, int32_t rank, Rows *rows, GError **error)
{
    if (!focus)
        return view_rows(view, rank, KIND_ROUTINE, rows, error);
    return focus_rows(view, rank, rows, focus, error) &&
           rows_fold_threads(rows, KIND_ROUTINE, view->thread_rule, error);
}

/* An average within a column would hide the one odd peer that the map is there to show. */
static bool fill_heat_map(const Ranking *ranking, const Bins *bins, Grid *grid, GError **error)
{
    View *view = ranking->view;
    g_autoptr(Focus) focus = NULL;
    if (view->selection->focus && !(focus = focus_create(view, KIND_ROUTINE, error)))
        return false;
    g_auto(Rows) rows = {0};
    g_autofree guint8 *row_of = g_new0(guint8, (size_t)catalog_last_item(view->catalog, KIND_ROUTINE) + 1);
    for (guint row = 0; row < grid->row_labels->len; row++)
        row_of[ranking_entry(ranking, row)->item] = (guint8)(row + 1);

    for (guint place = 0; place < bins->ranks->len; place++) {
        Figure times[HEAT_ROWS + 1] = {0}; /* the first takes the routines not shown */
        if (!read_routines(view, focus, rank_at(bins, place), &rows, error))
            return false;
        for (size_t i = 0; i < rows.count; i++)
            times[row_of[rows.rows[i].item]] = figure_or_zero(rows.rows[i].figures[ranking->slot]);
        const guint column = place / bins->size;
        for (guint row = 0; row < grid->row_labels->len; row++) {
            GridCell *cell = &grid->cells[row * bins->count + column];
            const double average = grid->row_averages[row];
            if (place > column * bins->size &&
                fabs((double)times[row + 1] - average) <= fabs((double)cell->amount - average))
                continue;
            cell->amount = times[row + 1];
            cell->peer = rank_at(bins, place);
        }
    }
    return true;
}

static Figure peak_of(const Ranking *ranking, const RankingEntry *entry)
{
    return figure_or_zero(summary_spread(entry->over_peers, entry->item, ranking->slot).max);
}

static int compare_peaks(gconstpointer a, gconstpointer b, gpointer ranking)
{
    return COMPARE(peak_of(ranking, b), peak_of(ranking, a));
}

/* By their average, a routine that holds up one peer in thousands would not make the map. Gives how many are
 * worth a row. */
static guint order_by_peak(Ranking *ranking)
{
    g_array_sort_with_data(ranking->entries, compare_peaks, ranking);
    guint count = 0;
    while (count < MIN(ranking->entries->len, HEAT_ROWS) &&
           peak_of(ranking, ranking_entry(ranking, count)) >
               peak_of(ranking, ranking_entry(ranking, 0)) / FAINTEST_PEAK)
        count++;
    return count;
}

static bool make_heat_map(View *view, Slot slot, Grid **grid, GError **error)
{
    g_auto(Bins) bins = {0};
    g_autoptr(Ranking) ranking =
        rank_in_focus(view, (RankingSpec){.kind = KIND_ROUTINE, .slot = slot, .whole_catalog = true}, error);
    if (!ranking || !bin_peers(view, HEAT_COLUMNS, &bins, error))
        return false;
    const guint count = order_by_peak(ranking);
    if (!count)
        return true;
    GPtrArray *labels = g_ptr_array_new_with_free_func(g_free);
    double *averages = g_new0(double, HEAT_ROWS);
    for (guint row = 0; row < count; row++) {
        g_ptr_array_add(labels, g_strdup(entry_routine(ranking, ranking_entry(ranking, row))->name));
        averages[row] = (double)ranking_entry(ranking, row)->figures[slot] / view->peers;
    }
    *grid = grid_create(labels, &bins);
    (*grid)->row_averages = averages;
    (*grid)->figure = kind_info(KIND_ROUTINE)->slot_names[slot];
    if (count < ranking->entries->len) {
        g_ptr_array_add((*grid)->remarks,
                        g_strdup_printf("Pruned to the %u of %u routines with the most time on any one peer.",
                                        count, ranking->entries->len));
    }
    if (bins.count < bins.ranks->len) {
        g_ptr_array_add(
            (*grid)->remarks,
            g_strdup_printf("Each column stands for %u peers, and shows the one furthest from the average.",
                            bins.size));
    }
    return fill_heat_map(ranking, &bins, *grid, error);
}

bool depict_heat_map(View *view, Grid **grid, GError **error)
{
    const Slot slot = dataset_knows(view->dataset, KIND_ROUTINE, SLOT_SELF) ? SLOT_SELF : SLOT_TOTAL;
    *grid = NULL;
    if (!has_peer_detail(view) || !dataset_knows(view->dataset, KIND_ROUTINE, slot))
        return true;
    const Selection combined = selection_combined(view->selection);
    g_autoptr(View) whole = view_create(view->dataset, &combined, view->document, error);
    return whole && make_heat_map(whole, slot, grid, error);
}

/* ---- Messages ---- */

static int compare_ranks(gconstpointer a, gconstpointer b)
{
    return COMPARE(*(const int32_t *)a, *(const int32_t *)b);
}

/* Both ends record a message, so only the sender's row counts. */
static bool fill_matrix(View *view, const Bins *bins, Grid *grid, Figure *drawn, GError **error)
{
    g_auto(Rows) rows = {0};
    Figure elsewhere = 0;
    for (guint sender = 0; sender < bins->ranks->len; sender++) {
        if (!view_rows(view, rank_at(bins, sender), KIND_COMM_PEER, &rows, error))
            return false;
        for (const Row *row = rows.rows; row && row < rows.rows + rows.count; row++) {
            const ItemKey *key = &catalog_item(view->catalog, KIND_COMM_PEER, row->item)->key;
            guint receiver = 0;
            if (g_strcmp0(catalog_text(view->catalog, key->label), event_type_name(EVENT_SEND)) != 0)
                continue;
            if (!g_array_binary_search(bins->ranks, &(int32_t){(int32_t)key->number}, compare_ranks,
                                       &receiver)) {
                figure_add(&elsewhere, row->figures[SLOT_CALLS]);
                continue;
            }
            GridCell *cell = &grid->cells[sender / bins->size * bins->count + receiver / bins->size];
            figure_add(&cell->amount, row->figures[SLOT_BYTES]);
            figure_add(&cell->messages, row->figures[SLOT_CALLS]);
            figure_add(drawn, row->figures[SLOT_CALLS]);
        }
    }
    if (elsewhere) {
        g_ptr_array_add(grid->remarks,
                        g_strdup_printf("Messages to peers that are unknown or not shown: %" G_GINT64_FORMAT
                                        ".",
                                        elsewhere));
    }
    return true;
}

bool depict_messages(View *view, Grid **grid, GError **error)
{
    g_auto(Bins) bins = {0};
    *grid = NULL;
    if (!has_peer_detail(view) || !dataset_has(view->dataset, KIND_COMM_PEER))
        return true;
    if (!bin_peers(view, MATRIX_SIDE, &bins, error))
        return false;
    g_autoptr(Grid) matrix = grid_create(label_bins(&bins), &bins);
    g_ptr_array_add(matrix->remarks,
                    g_strdup("Point-to-point messages of all routines; collectives are not drawn."));
    if (bins.size > 1) {
        g_ptr_array_add(matrix->remarks,
                        g_strdup_printf("Each row and column is the sum of %u peers.", bins.size));
    }
    Figure drawn = 0;
    if (!fill_matrix(view, &bins, matrix, &drawn, error))
        return false;
    *grid = drawn ? g_steal_pointer(&matrix) : NULL;
    return true;
}
