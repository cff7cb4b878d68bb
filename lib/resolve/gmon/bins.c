#include "lib/resolve/gmon/bins.h"

#include "lib/binary/calls.h"

/* The part of a bin that lies in one symbol. A bin outside every symbol is one piece too. Its items are found
 * before it first gets time, and those that do not apply stay NO_ID. */
typedef struct {
    Id routine_item;
    Id line_item;
    Id address_item;
    Id inline_item;
    Id inlined_line_item;
    SymbolNumber symbol;
    uint32_t pieces_in_bin; /* which lie side by side */
    uint32_t bytes;
} Piece;

enum { NOT_CUT = 0 };

typedef struct {
    BinLayout layout;      /* at link-time addresses; first, as the key of the set */
    uint32_t *first_piece; /* by bin: an index into the pieces, or NOT_CUT */
} BinTable;

struct KnownBins {
    GHashTable *tables; /* a set of BinTable */
    GArray *pieces;     /* the one at NOT_CUT is unused */
    GArray *fresh;      /* Bin: the current file's that are new, and of one piece */
    GArray *shared;     /* Bin: those that have several pieces */
};

/* A bin with samples in the current file. */
typedef struct {
    BinTable *table;
    uint32_t index;
    Figure time;
} Bin;

typedef struct {
    uint64_t start;
    uint64_t end;
} Span;

static guint hash_layout(const void *layout)
{
    return g_int64_hash(&((const BinLayout *)layout)->low);
}

static gboolean equal_layouts(const void *a, const void *b)
{
    return bin_layout_equal(a, b);
}

static void bin_table_destroy(void *pointer)
{
    BinTable *table = pointer;
    g_free(table->first_piece);
    g_free(table);
}

KnownBins *known_bins_create(void)
{
    KnownBins *known = g_new0(KnownBins, 1);
    known->tables = g_hash_table_new_full(hash_layout, equal_layouts, bin_table_destroy, NULL);
    known->pieces = g_array_new(FALSE, FALSE, sizeof(Piece));
    g_array_set_size(known->pieces, NOT_CUT + 1);
    known->fresh = g_array_new(FALSE, FALSE, sizeof(Bin));
    known->shared = g_array_new(FALSE, FALSE, sizeof(Bin));
    return known;
}

void known_bins_destroy(KnownBins *known)
{
    if (!known)
        return;
    g_hash_table_unref(known->tables);
    g_array_unref(known->pieces);
    g_array_unref(known->fresh);
    g_array_unref(known->shared);
    g_free(known);
}

static BinTable *table_for(KnownBins *known, BinLayout layout)
{
    BinTable *table = g_hash_table_lookup(known->tables, &layout);
    if (!table) {
        table = g_new(BinTable, 1);
        *table = (BinTable){.layout = layout, .first_piece = g_new0(uint32_t, layout.bins)};
        g_hash_table_add(known->tables, table);
    }
    return table;
}

/* The bin's addresses that lie in the symbol; all of them for NULL. */
static Span span_of(const Bin *bin, const Symbol *symbol)
{
    const uint64_t start = bin_start(&bin->table->layout, bin->index);
    const uint64_t next = bin_start(&bin->table->layout, (uint64_t)bin->index + 1);
    const uint64_t end = MAX(next, start + 1);
    if (!symbol)
        return (Span){.start = start, .end = end};
    return (Span){.start = MAX(start, symbol->address), .end = MIN(end, symbol->end)};
}

static void cut_into_pieces(KnownBins *known, const GmonFile *file, const Bin *bin)
{
    const SymbolTable *table = file->symbols;
    const Span span = span_of(bin, NULL);
    const uint32_t first = symbol_table_first_from(table, span.start);
    uint32_t end = first;
    while (end < table->count && table->symbols[end].address < span.end)
        end++;

    bin->table->first_piece[bin->index] = known->pieces->len;
    if (first == end) {
        const Piece whole = {.symbol = NO_SYMBOL, .pieces_in_bin = 1};
        g_array_append_val(known->pieces, whole);
    }
    for (uint32_t position = first; position < end; position++) {
        const Symbol *symbol = &table->symbols[position];
        const Span own = span_of(bin, symbol);
        const Piece piece = {.symbol = gmon_symbol_number(file, symbol),
                             .pieces_in_bin = end - first,
                             .bytes = (uint32_t)MIN(own.end - own.start, UINT32_MAX)};
        g_array_append_val(known->pieces, piece);
    }
    if (end - first <= 1)
        g_array_append_val(known->fresh, *bin);
}

void known_bins_look_ahead(KnownBins *known, const GmonFile *file)
{
    for (guint i = 0; i < file->raw->histograms->len; i++) {
        const RawHistogram *histogram = &g_array_index(file->raw->histograms, RawHistogram, i);
        BinTable *table = table_for(known, gmon_layout(file, histogram));
        const uint32_t *first_piece = table->first_piece;
        const RawBin *end = histogram->bins + histogram->count;
        for (const RawBin *raw = histogram->bins; raw < end; raw++) {
            if (G_UNLIKELY(first_piece[raw->index] == NOT_CUT))
                cut_into_pieces(known, file, &(Bin){.table = table, .index = raw->index});
        }
    }
}

static Piece *pieces_of(const KnownBins *known, const Bin *bin)
{
    return &g_array_index(known->pieces, Piece, bin->table->first_piece[bin->index]);
}

/* The address whose line stands for a piece. A sample is the address of an instruction that starts in the
 * bin. The bin's first byte may still belong to the instruction before; its last byte cannot. But the branch
 * that closes a loop runs far more often than what follows it. */
static uint64_t likeliest_address(const GmonFile *file, const Symbol *symbol, Span span)
{
    enum { NARROW_BIN_BYTES = 8 };
    const uint64_t last = span.end - 1;
    uint64_t branch = 0;
    if (!symbol || span.end - span.start > NARROW_BIN_BYTES)
        return last;
    if (!binary_find_loop_branch(file->program->binary, symbol, span.start, span.end, &branch))
        return last;
    g_autoptr(GMutexLocker) locked G_GNUC_UNUSED = g_mutex_locker_new(&file->locator->modules->lock);
    const uint64_t line_start = source_map_line_start(file->program->sources, branch);
    return disassembler_starts_instruction(file->program->disassembler, branch, line_start) ? branch : last;
}

/* The pieces of one table start at different addresses, unless it has more bins than bytes. Their items then
 * need no search, nor the index that it would build. */
static Id add_address_item(const KnownBins *known, const Bin *bin, Catalog *catalog, ItemKey key)
{
    const BinLayout *layout = &bin->table->layout;
    const bool bins_hold_a_byte = layout->scale != 0 || layout->bins <= layout->high - layout->low;
    if (bins_hold_a_byte && g_hash_table_size(known->tables) == 1)
        return catalog_append_item(catalog, KIND_ADDRESS, key);
    return catalog_add_item(catalog, KIND_ADDRESS, key);
}

static void find_items(const KnownBins *known, const GmonFile *file, const Bin *bin, Piece *piece)
{
    Locator *locator = file->locator;
    Catalog *catalog = locator->catalog;
    const Symbol *symbol = gmon_symbol(file, piece->symbol);
    const Id routine = locator_routine(locator, file->program, symbol);
    piece->routine_item = catalog_add_item(catalog, KIND_ROUTINE, (ItemKey){.routine = routine});
    if (locator->modules->options.depth != RESOLVE_ALL)
        return;

    const Span span = span_of(bin, symbol);
    const CodePlace place =
        locator_place(locator, file->program, symbol, likeliest_address(file, symbol, span));
    const ItemKey line = {
        .routine = place.inlined ? place.inlined : routine, .file = place.file, .line = place.line};
    const ItemKey address = {
        .routine = routine, .file = place.file, .line = place.line, .number = (int64_t)span.start};
    piece->line_item = catalog_add_item(catalog, KIND_LINE, line);
    piece->address_item = add_address_item(known, bin, catalog, address);
    piece->inlined_line_item = place.inlined_line;
    if (place.inlined) {
        const ItemKey inlined = {.parent = routine, .routine = place.inlined};
        piece->inline_item = catalog_add_item(catalog, KIND_INLINE, inlined);
    }
}

/* Where a piece's time goes. */
typedef struct {
    DenseColumn routines;
    DenseColumn lines;
    DenseColumn addresses;
    DenseColumn inlines;
    DenseColumn inlined_lines;
} Times;

static DenseColumn reserve_kind(Peer *peer, Kind kind)
{
    return dense_reserve(&peer->dense[kind], SLOT_SELF, catalog_last_item(peer->catalog, kind));
}

/* With room for all the items so far. */
static Times reserve_times(Peer *peer)
{
    return (Times){.routines = reserve_kind(peer, KIND_ROUTINE),
                   .lines = reserve_kind(peer, KIND_LINE),
                   .addresses = reserve_kind(peer, KIND_ADDRESS),
                   .inlines = reserve_kind(peer, KIND_INLINE),
                   .inlined_lines = reserve_kind(peer, KIND_INLINED_LINE)};
}

/* No sum can overflow, since the file's whole time has been checked. */
static inline __attribute__((always_inline)) void add_time(const Times *times, Piece piece, Figure time)
{
    dense_column_add(times->routines, piece.routine_item, time);
    if (piece.address_item == NO_ID)
        return;
    dense_column_add(times->lines, piece.line_item, time);
    dense_column_add(times->addresses, piece.address_item, time);
    if (piece.inlined_line_item == NO_ID)
        return;
    dense_column_add(times->inlined_lines, piece.inlined_line_item, time);
    if (piece.inline_item != NO_ID)
        dense_column_add(times->inlines, piece.inline_item, time);
}

/* That one piece of a bin of several was running when a sample was taken. */
typedef enum { UNLIKELY, POSSIBLE, LIKELY } Likelihood;

static Likelihood likelihood_of(const GmonFile *file, const Piece *pieces, uint32_t position)
{
    const Piece *piece = &pieces[position];
    /* Only the start of a stub runs more than once, and that can only be a bin's last piece. */
    if (gmon_symbol(file, piece->symbol)->stub)
        return position + 1 == piece->pieces_in_bin ? LIKELY : UNLIKELY;
    return file->sampled[piece->symbol] || file->in_arc[piece->symbol] ? LIKELY : POSSIBLE;
}

/* A bin that reaches into several routines is shared by bytes among the likeliest. */
static void share_bin(const KnownBins *known, const GmonFile *file, const Bin *bin, Times *times)
{
    Piece *pieces = pieces_of(known, bin);
    const uint32_t count = pieces->pieces_in_bin;
    Likelihood best = UNLIKELY;
    for (uint32_t i = 0; i < count; i++)
        best = MAX(best, likelihood_of(file, pieces, i));
    uint64_t bytes_left = 0;
    for (uint32_t i = 0; i < count; i++) {
        if (likelihood_of(file, pieces, i) == best)
            bytes_left += pieces[i].bytes;
    }
    /* Each takes its share of what is left, so that rounding loses nothing. */
    Figure time_left = bin->time;
    for (uint32_t i = 0; i < count && bytes_left > 0; i++) {
        if (likelihood_of(file, pieces, i) != best)
            continue;
        const Figure share = (Figure)((WideFigure)time_left * pieces[i].bytes / bytes_left);
        time_left -= share;
        bytes_left -= pieces[i].bytes;
        if (share == 0)
            continue;
        if (pieces[i].routine_item == NO_ID) {
            find_items(known, file, bin, &pieces[i]);
            *times = reserve_times(file->peer);
        }
        add_time(times, pieces[i], share);
    }
}

static void add_histogram(KnownBins *known, const GmonFile *file, const RawHistogram *histogram)
{
    enum { BINS_AHEAD = 24 };
    BinTable *table = table_for(known, gmon_layout(file, histogram));
    const uint32_t *first_piece = table->first_piece;
    const Piece *pieces = &g_array_index(known->pieces, Piece, 0);
    const Times times = reserve_times(file->peer);
    bool *sampled = file->sampled;
    const Figure period = histogram->period;
    const RawBin *end = histogram->bins + histogram->count;
    for (const RawBin *raw = histogram->bins; raw < end; raw++) {
        /* A bin that the first file lacked has its pieces and items far from those of its neighbours. */
        if (end - raw > BINS_AHEAD) {
            __builtin_prefetch(&pieces[first_piece[raw[BINS_AHEAD].index]]);
            const Piece *soon = &pieces[first_piece[raw[BINS_AHEAD / 2].index]];
            __builtin_prefetch(&times.lines.figures[soon->line_item]);
            __builtin_prefetch(&times.addresses.figures[soon->address_item]);
        }
        const Piece piece = pieces[first_piece[raw->index]];
        const Figure time = raw->samples * period;
        if (piece.pieces_in_bin > 1) {
            const Bin bin = {.table = table, .index = raw->index, .time = time};
            g_array_append_val(known->shared, bin);
        } else {
            sampled[piece.symbol] = true;
            add_time(&times, piece, time);
        }
    }
}

void known_bins_start_rows(KnownBins *known, const GmonFile *file)
{
    for (guint i = 0; i < known->fresh->len; i++) {
        const Bin *bin = &g_array_index(known->fresh, Bin, i);
        find_items(known, file, bin, pieces_of(known, bin));
    }
    g_array_set_size(known->fresh, 0);
    g_array_set_size(known->shared, 0);
    for (guint i = 0; i < file->raw->histograms->len; i++)
        add_histogram(known, file, &g_array_index(file->raw->histograms, RawHistogram, i));
}

void known_bins_finish_rows(KnownBins *known, const GmonFile *file)
{
    Times times = reserve_times(file->peer);
    for (guint i = 0; i < known->shared->len; i++)
        share_bin(known, file, &g_array_index(known->shared, Bin, i), &times);
}
