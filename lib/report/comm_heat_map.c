#include "lib/report/comm_heat_map.h"

#include <inttypes.h>
#include <math.h>

enum {
    MOST_BINS = 32,
    SHADES = 4,
    CELL_WIDTH = 2,       /* in characters, */
    FEWEST_CROWDED = 10,  /* so from this many bins on, */
    CROWDED_LABEL_GAP = 4 /* only one in this many has a label */
};

typedef struct {
    int64_t ranks_per_bin;
    int64_t bins;
    double bytes[MOST_BINS][MOST_BINS]; /* by the sender's bin, then the receiver's */
    double most;
    const char *const *shades; /* for none, and then for each share of the most */
} HeatMap;

static void add_bytes(HeatMap *map, int64_t sender, int64_t receiver, Figure bytes)
{
    double *cell = &map->bytes[sender / map->ranks_per_bin][receiver / map->ranks_per_bin];
    *cell += (double)bytes;
    map->most = fmax(map->most, *cell);
}

/* A message counts once: at its sender, or at its receiver where the sender's row names no one peer. */
static void add_messages(HeatMap *map, const View *view, int32_t rank, const Row *row)
{
    const ItemKey *key = &catalog_item(view->catalog, KIND_COMM_PEER, row->item)->key;
    const char *type = catalog_text(view->catalog, key->label);
    const int64_t remote = key->number;
    const Figure bytes = row->figures[SLOT_BYTES];
    if (!type || remote < 0 || bytes <= 0)
        return;
    if (!selection_keeps_item(view->selection, view->catalog, KIND_COMM_PEER, row->item))
        return;
    if (g_str_has_suffix(type, "send") || g_str_has_suffix(type, "_put") ||
        g_str_has_suffix(type, "_accumulate")) {
        add_bytes(map, rank, remote, bytes);
    } else if (g_str_has_suffix(type, "_receive") || g_str_has_suffix(type, "_get")) {
        add_bytes(map, remote, rank, bytes);
    }
}

static bool choose_bins(HeatMap *map, const View *view, GError **error)
{
    const GArray *peers = dataset_peers(view->dataset, error);
    if (!peers)
        return false;
    int64_t last_rank = g_array_index(peers, PeerInfo, peers->len - 1).rank;
    for (Id item = 1; item <= catalog_last_item(view->catalog, KIND_COMM_PEER); item++) {
        const int64_t remote = catalog_item(view->catalog, KIND_COMM_PEER, item)->key.number;
        last_rank = MAX(last_rank, remote);
    }
    map->ranks_per_bin = last_rank / MOST_BINS + 1;
    map->bins = last_rank / map->ranks_per_bin + 1;
    return true;
}

static bool fill_map(HeatMap *map, const View *view, GError **error)
{
    const GArray *peers = view_peers(view, error);
    if (!peers)
        return false;
    g_auto(Rows) rows = {0};
    for (guint peer = 0; peer < peers->len; peer++) {
        const int32_t rank = g_array_index(peers, PeerInfo, peer).rank;
        if (!dataset_rows(view->dataset, rank, KIND_COMM_PEER, &rows, error))
            return false;
        for (size_t i = 0; i < rows.count; i++)
            add_messages(map, view, rank, &rows.rows[i]);
    }
    return true;
}

typedef struct {
    const HeatMap *map;
    int64_t sender; /* a bin */
} MapRow;

static Cell print_sender(const CellSource *source)
{
    const MapRow *row = source->row;
    return integer_cell(row->sender * row->map->ranks_per_bin);
}

static Cell print_receivers(const CellSource *source)
{
    const MapRow *row = source->row;
    const HeatMap *map = row->map;
    g_autoptr(GString) line = g_string_new(NULL);
    for (int64_t receiver = 0; receiver < map->bins; receiver++) {
        const int shade = (int)ceil(map->bytes[row->sender][receiver] / map->most * SHADES);
        g_string_append(line, map->shades[shade]);
    }
    return table_copy_cell(source->table, line->str);
}

static const char *receivers_heading(const HeatMap *map, Table *table)
{
    g_autoptr(GString) heading = g_string_new(NULL);
    const int gap = map->bins < FEWEST_CROWDED ? 1 : CROWDED_LABEL_GAP;
    for (int64_t bin = 0; bin < map->bins; bin += gap)
        g_string_append_printf(heading, "%-*" PRId64, CELL_WIDTH * gap, bin * map->ranks_per_bin);
    return table_keep(table, "%s", g_strchomp(heading->str));
}

static void add_table(const HeatMap *map, Document *document)
{
    Table *table =
        document_add_table(document, NULL, "Heat map of bytes, from each peer (rows) to each peer (columns)");
    const Column columns[] = {
        {"sender", "from", COLUMN_ID, SHOW_PEOPLE, print_sender},
        {"receivers", receivers_heading(map, table), COLUMN_TEXT, SHOW_PEOPLE, print_receivers},
    };
    table_add_columns(table, columns, G_N_ELEMENTS(columns));
    for (int64_t sender = 0; sender < map->bins; sender++)
        table_add_row(table, &(MapRow){.map = map, .sender = sender}, ROW_PLAIN);
    table_remark(table, "%s %s %s %s are up to 25, 50, 75 and 100%% of %s bytes.", map->shades[1],
                 map->shades[2], map->shades[3], map->shades[4], number_words(map->most, 0).text);
    if (map->ranks_per_bin > 1)
        table_remark(table, "A row or column stands for %" PRId64 " peers.", map->ranks_per_bin);
}

bool add_comm_heat_map(View *view, GError **error)
{
    static const char *const blocks[SHADES + 1] = {". ", "░░", "▒▒", "▓▓", "██"};
    static const char *const letters[SHADES + 1] = {". ", "--", "++", "**", "##"};
    g_autofree HeatMap *map = g_new0(HeatMap, 1);
    map->shades = view->selection->shows_blocks ? blocks : letters;
    if (!choose_bins(map, view, error))
        return false;
    if (!fill_map(map, view, error))
        return false;
    if (map->most > 0)
        add_table(map, view->document);
    return true;
}
