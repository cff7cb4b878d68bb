/* Grids over peers: routines against peers, and senders against receivers. */
#include "lib/report/depict.h"

#include "lib/select/focus.h"
#include "lib/select/paths.h"

#include <inttypes.h>
#include <math.h>

enum {
    HEAT_ROWS = 24,
    FEWEST_HEAT_ROWS = 8, /* or waiting could crowd out the work that causes it */
    HEAT_COLUMNS = 512,
    MATRIX_SIDE = 128,
    FAINTEST_PEAK = 15 /* times less than the highest */
};

/* The selected peers, in runs of neighbours. */
typedef struct {
    const GArray *peers; /* PeerInfo, by rising rank */
    guint size;
    guint count;
} Bins;

static int32_t rank_at(const Bins *bins, guint place)
{
    return g_array_index(bins->peers, PeerInfo, place).rank;
}

static guint divide_up(guint number, guint divisor)
{
    return (number + divisor - 1) / divisor;
}

static bool bin_peers(const View *view, guint most_bins, Bins *bins, GError **error)
{
    bins->peers = view_peers(view, error);
    if (!bins->peers)
        return false;
    bins->size = MAX(1, divide_up(bins->peers->len, most_bins));
    bins->count = divide_up(bins->peers->len, bins->size);
    return true;
}

static GPtrArray *label_bins(const Bins *bins)
{
    GPtrArray *labels = g_ptr_array_new_with_free_func(g_free);
    for (guint first = 0; first < bins->peers->len; first += bins->size) {
        const guint last = MIN(first + bins->size, bins->peers->len) - 1;
        if (first == last) {
            g_ptr_array_add(labels, g_strdup_printf("%d", rank_at(bins, first)));
        } else {
            g_ptr_array_add(labels, g_strdup_printf("%d-%d", rank_at(bins, first), rank_at(bins, last)));
        }
    }
    return labels;
}

static Grid *grid_create(GPtrArray *row_labels, const Bins *columns)
{
    Grid *grid = g_new(Grid, 1);
    *grid = (Grid){.row_labels = row_labels,
                   .column_labels = label_bins(columns),
                   .cells = g_new0(GridCell, (size_t)row_labels->len * columns->count),
                   .remarks = g_ptr_array_new_with_free_func(g_free)};
    return grid;
}

static GridCell *grid_cell(const Grid *grid, guint row, guint column)
{
    return &grid->cells[row * grid->column_labels->len + column];
}

static bool has_peer_detail(const View *view)
{
    return view->peers > 1 && !(view->run->flags & RUN_SUMMARY_ONLY);
}

/* ---- Routines by peer ---- */

/* An average within a column would hide the one odd peer that the map is there to show. So a cell keeps the
 * peer that is furthest from the row's average. `times` is by row. */
static void add_peer_to_heat_map(Grid *grid, const Bins *bins, guint place, const Figure *times)
{
    const bool first_in_column = place % bins->size == 0;
    for (guint row = 0; row < grid->row_labels->len; row++) {
        GridCell *cell = grid_cell(grid, row, place / bins->size);
        const double average = grid->row_averages[row];
        const bool is_further = fabs((double)times[row] - average) > fabs((double)cell->amount - average);
        if (first_in_column || is_further) {
            cell->amount = times[row];
            cell->peer = rank_at(bins, place);
        }
    }
}

static bool fill_heat_map(Grid *grid, const Ranking *ranking, const Bins *bins, GError **error)
{
    View *view = ranking->view;
    RowSource source = {.view = view, .kind = KIND_ROUTINE};
    g_autoptr(Focus) focus = NULL;
    if (view->selection->focus) {
        focus = focus_create(view, KIND_ROUTINE, error);
        if (!focus)
            return false;
        source.reader = focus_rows;
        source.context = focus;
    }
    g_autofree Figure *times = g_new0(Figure, grid->row_labels->len);
    const Id last_item = catalog_last_item(view->catalog, KIND_ROUTINE);
    g_autofree Figure **time_of_item = g_new0(Figure *, (size_t)last_item + 1); /* NULL unless it is shown */
    for (guint row = 0; row < grid->row_labels->len; row++)
        time_of_item[ranking_entry(ranking, row)->item] = &times[row];

    g_auto(Rows) rows = {0};
    for (guint place = 0; place < bins->peers->len; place++) {
        if (!row_source_read_folded(&source, rank_at(bins, place), &rows, error))
            return false;
        memset(times, 0, grid->row_labels->len * sizeof *times);
        for (size_t i = 0; i < rows.count; i++) {
            Figure *time = time_of_item[rows.rows[i].item];
            if (time)
                *time = figure_or_zero(rows.rows[i].figures[ranking->slot]);
        }
        add_peer_to_heat_map(grid, bins, place, times);
    }
    return true;
}

static Figure peak_of(const Ranking *ranking, const RankingEntry *entry)
{
    return figure_or_zero(entry_spread(ranking, entry).max);
}

static int compare_peaks(gconstpointer a, gconstpointer b, gpointer ranking)
{
    return COMPARE(peak_of(ranking, b), peak_of(ranking, a));
}

/* Of entries in the order of their peaks. */
static guint count_worth_a_row(const Ranking *ranking)
{
    if (ranking->entries->len == 0)
        return 0;
    const Figure faintest = peak_of(ranking, ranking_entry(ranking, 0)) / FAINTEST_PEAK;
    const guint most = MIN(ranking->entries->len, HEAT_ROWS);
    guint count = 0;
    for (; count < most; count++) {
        const Figure least = count < FEWEST_HEAT_ROWS ? 0 : faintest;
        if (peak_of(ranking, ranking_entry(ranking, count)) <= least)
            break;
    }
    return count;
}

static Grid *empty_heat_map(const Ranking *ranking, guint rows, const Bins *bins)
{
    GPtrArray *labels = g_ptr_array_new_with_free_func(g_free);
    double *averages = g_new0(double, rows);
    for (guint row = 0; row < rows; row++) {
        const RankingEntry *entry = ranking_entry(ranking, row);
        g_ptr_array_add(labels, g_strdup(entry_routine(ranking, entry)->name));
        averages[row] = (double)entry->figures[ranking->slot] / ranking->view->peers;
    }
    Grid *grid = grid_create(labels, bins);
    grid->row_averages = averages;
    grid->figure = kind_info(KIND_ROUTINE)->slot_names[ranking->slot];
    if (rows < ranking->entries->len) {
        g_ptr_array_add(grid->remarks,
                        g_strdup_printf("Pruned to the %u of %u routines with the most %s on any one peer.",
                                        rows, ranking->entries->len,
                                        unit_noun(ranking->view->counter->unit)));
    }
    if (bins->size > 1) {
        g_ptr_array_add(
            grid->remarks,
            g_strdup_printf("Each column stands for %u peers, and shows the one furthest from the average.",
                            bins->size));
    }
    return grid;
}

bool depict_heat_map(View *view, Grid **grid, GError **error)
{
    *grid = NULL;
    const Slot slot = dataset_knows_every_self(view->dataset) ? SLOT_SELF : SLOT_TOTAL;
    if (!has_peer_detail(view) || !dataset_knows(view->dataset, KIND_ROUTINE, slot))
        return true;
    const Selection combined = selection_combined(view->selection);
    g_autoptr(View) combined_view = view_create(view->dataset, &combined, view->document, error);
    if (!combined_view)
        return false;
    const RankingSpec spec = {.kind = KIND_ROUTINE, .slot = slot, .whole_catalog = true};
    g_autoptr(Ranking) ranking = rank_in_focus(combined_view, spec, error);
    if (!ranking)
        return false;
    /* By their average, a routine that holds up one peer in thousands would not make the map. */
    g_array_sort_with_data(ranking->entries, compare_peaks, ranking);
    const guint rows = count_worth_a_row(ranking);
    if (rows == 0)
        return true;

    Bins bins = {0};
    if (!bin_peers(view, HEAT_COLUMNS, &bins, error))
        return false;
    g_autoptr(Grid) heat_map = empty_heat_map(ranking, rows, &bins);
    if (view_estimates_focus(view))
        g_ptr_array_add(heat_map->remarks, g_strdup(view_estimate_remark(view)));
    if (!fill_heat_map(heat_map, ranking, &bins, error))
        return false;
    *grid = g_steal_pointer(&heat_map);
    return true;
}

/* ---- Messages ---- */

typedef struct {
    Grid *grid;
    Bins bins;
    Figure messages_drawn;
    Figure messages_elsewhere;
} Matrix;

static int compare_ranks(gconstpointer left, gconstpointer right)
{
    const PeerInfo *a = left, *b = right;
    return COMPARE(a->rank, b->rank);
}

/* `sender` is a place among the selected peers. */
static void add_messages(Matrix *matrix, guint sender, const ItemKey *key, const Figure *figures)
{
    const Bins *bins = &matrix->bins;
    const PeerInfo wanted = {.rank = (int32_t)key->number};
    guint receiver = 0;
    if (!g_array_binary_search((GArray *)bins->peers, &wanted, compare_ranks, &receiver)) {
        figure_add(&matrix->messages_elsewhere, figures[SLOT_CALLS]);
        return;
    }
    GridCell *cell = grid_cell(matrix->grid, sender / bins->size, receiver / bins->size);
    figure_add(&cell->amount, figures[SLOT_BYTES]);
    figure_add(&cell->messages, figures[SLOT_CALLS]);
    figure_add(&matrix->messages_drawn, figures[SLOT_CALLS]);
}

/* Both ends record a message, so only the sender's row counts. */
static bool fill_matrix(Matrix *matrix, View *view, GError **error)
{
    g_auto(Rows) rows = {0};
    for (guint sender = 0; sender < matrix->bins.peers->len; sender++) {
        if (!view_rows(view, rank_at(&matrix->bins, sender), KIND_COMM_PEER, &rows, error))
            return false;
        for (size_t i = 0; i < rows.count; i++) {
            const ItemKey *key = &catalog_item(view->catalog, KIND_COMM_PEER, rows.rows[i].item)->key;
            if (g_strcmp0(catalog_text(view->catalog, key->label), event_type_name(EVENT_SEND)) == 0)
                add_messages(matrix, sender, key, rows.rows[i].figures);
        }
    }
    return true;
}

static void add_matrix_remarks(const Matrix *matrix)
{
    GPtrArray *remarks = matrix->grid->remarks;
    g_ptr_array_add(remarks, g_strdup("Point-to-point messages of all routines; collectives are not drawn."));
    if (matrix->bins.size > 1) {
        g_ptr_array_add(remarks,
                        g_strdup_printf("Each row and column is the sum of %u peers.", matrix->bins.size));
    }
    if (matrix->messages_elsewhere > 0) {
        g_ptr_array_add(remarks,
                        g_strdup_printf("Messages to peers that are unknown or not shown: %" PRId64 ".",
                                        matrix->messages_elsewhere));
    }
}

bool depict_messages(View *view, Grid **grid, GError **error)
{
    *grid = NULL;
    if (!has_peer_detail(view) || !dataset_has(view->dataset, KIND_COMM_PEER))
        return true;
    Bins bins = {0};
    if (!bin_peers(view, MATRIX_SIDE, &bins, error))
        return false;
    g_autoptr(Grid) messages = grid_create(label_bins(&bins), &bins);
    Matrix matrix = {.grid = messages, .bins = bins};
    if (!fill_matrix(&matrix, view, error))
        return false;
    if (matrix.messages_drawn == 0)
        return true;
    add_matrix_remarks(&matrix);
    *grid = g_steal_pointer(&messages);
    return true;
}
