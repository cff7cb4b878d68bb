#include "lib/resolve/gmon/bins.h"

#include "lib/binary/calls.h"
#include "lib/util/array.h"

/* Where a piece's time goes. Those that do not apply stay NO_ID. */
typedef struct {
    Id routine;
    Id line;
    Id address;
    Id inlined;
    Id inlined_line;
} PieceItems;

/* The part of a bin that lies in one symbol. A bin outside every symbol is one piece too. */
typedef struct {
    PieceItems items; /* found before it first gets time */
    SymbolNumber symbol;
    uint32_t bytes;
    bool is_usual;   /* it is alone in its bin, and has its items */
    bool shares_bin; /* with other pieces, which lie beside it */
    bool ends_bin;
    bool is_stub;
} Piece;

enum { NOT_CUT = 0 };

typedef struct {
    BinLayout layout;      /* at link-time addresses; first, as the key of the set */
    uint32_t *first_piece; /* by bin: an index into the pieces, or NOT_CUT */
} BinTable;

/* Whoever changes these holds both this lock and the catalog's, so either will do for reading. Only the items
 * of a piece that shares its bin, which the usual path never reads, are under the catalog's alone. */
struct KnownBins {
    GRWLock lock;
    GHashTable *tables;    /* a set of BinTable */
    GArray *pieces;        /* the one at NOT_CUT is all zeros */
    PieceItems last_items; /* no usual piece has a higher one */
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
    const Piece not_cut = {0};
    g_array_append_val(known->pieces, not_cut);
    g_rw_lock_init(&known->lock);
    return known;
}

void known_bins_destroy(KnownBins *known)
{
    if (!known)
        return;
    g_hash_table_unref(known->tables);
    g_array_unref(known->pieces);
    g_rw_lock_clear(&known->lock);
    g_free(known);
}

static BinTable *find_table(KnownBins *known, const BinLayout *layout)
{
    g_autoptr(GRWLockReaderLocker) locked G_GNUC_UNUSED = g_rw_lock_reader_locker_new(&known->lock);
    return g_hash_table_lookup(known->tables, layout);
}

static BinTable *table_for(KnownBins *known, const GmonFile *file, const RawHistogram *histogram)
{
    const BinLayout layout = gmon_layout(file, histogram);
    BinTable *table = find_table(known, &layout);
    if (table)
        return table;
    g_autoptr(GMutexLocker) catalog_locked G_GNUC_UNUSED = catalog_lock(file->peer->catalog);
    g_autoptr(GRWLockWriterLocker) locked G_GNUC_UNUSED = g_rw_lock_writer_locker_new(&known->lock);
    table = g_hash_table_lookup(known->tables, &layout); /* another thread may have come between */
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
        const Piece whole = {.symbol = NO_SYMBOL, .ends_bin = true};
        g_array_append_val(known->pieces, whole);
    }
    for (uint32_t position = first; position < end; position++) {
        const Symbol *symbol = &table->symbols[position];
        const Span own = span_of(bin, symbol);
        const Piece piece = {.symbol = gmon_symbol_number(file, symbol),
                             .bytes = (uint32_t)MIN(own.end - own.start, UINT32_MAX),
                             .shares_bin = end - first > 1,
                             .ends_bin = position + 1 == end,
                             .is_stub = symbol->stub};
        g_array_append_val(known->pieces, piece);
    }
}

static void cut_new_bins(KnownBins *known, const GmonFile *file, const GArray *waiting)
{
    for (guint i = 0; i < waiting->len; i++) {
        const Bin *bin = &g_array_index(waiting, Bin, i);
        if (bin->table->first_piece[bin->index] == NOT_CUT)
            cut_into_pieces(known, file, bin);
    }
}

void known_bins_cut(KnownBins *known, const GmonFile *file, const GArray *waiting)
{
    g_autoptr(GRWLockWriterLocker) locked G_GNUC_UNUSED = g_rw_lock_writer_locker_new(&known->lock);
    array_reserve(known->pieces, waiting->len);
    cut_new_bins(known, file, waiting);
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
    piece->items.routine = catalog_add_item(catalog, KIND_ROUTINE, (ItemKey){.routine = routine});
    if (locator->modules->options.depth != RESOLVE_ALL)
        return;

    const Span span = span_of(bin, symbol);
    const CodePlace place =
        locator_place(locator, file->program, symbol, likeliest_address(file, symbol, span));
    const ItemKey line = {
        .routine = place.inlined ? place.inlined : routine, .file = place.file, .line = place.line};
    const ItemKey address = {
        .routine = routine, .file = place.file, .line = place.line, .number = (int64_t)span.start};
    piece->items.line = catalog_add_item(catalog, KIND_LINE, line);
    piece->items.address = add_address_item(known, bin, catalog, address);
    piece->items.inlined_line = place.inlined_line;
    if (place.inlined) {
        const ItemKey inlined = {.parent = routine, .routine = place.inlined};
        piece->items.inlined = catalog_add_item(catalog, KIND_INLINE, inlined);
    }
}

static PieceItems last_items_of(const Catalog *catalog)
{
    return (PieceItems){.routine = catalog_last_item(catalog, KIND_ROUTINE),
                        .line = catalog_last_item(catalog, KIND_LINE),
                        .address = catalog_last_item(catalog, KIND_ADDRESS),
                        .inlined = catalog_last_item(catalog, KIND_INLINE),
                        .inlined_line = catalog_last_item(catalog, KIND_INLINED_LINE)};
}

static bool is_new(const Piece *piece)
{
    return !piece->is_usual && !piece->shares_bin;
}

static bool has_new_bin(const KnownBins *known, const GArray *waiting)
{
    for (guint i = 0; i < waiting->len; i++) {
        if (is_new(pieces_of(known, &g_array_index(waiting, Bin, i))))
            return true;
    }
    return false;
}

void known_bins_learn(KnownBins *known, const GmonFile *file, const GArray *waiting)
{
    if (!has_new_bin(known, waiting))
        return;
    g_autoptr(GRWLockWriterLocker) locked G_GNUC_UNUSED = g_rw_lock_writer_locker_new(&known->lock);
    cut_new_bins(known, file, waiting);
    for (guint i = 0; i < waiting->len; i++) {
        const Bin *bin = &g_array_index(waiting, Bin, i);
        Piece *piece = pieces_of(known, bin);
        if (!is_new(piece))
            continue;
        find_items(known, file, bin, piece);
        piece->is_usual = true;
    }
    known->last_items = last_items_of(file->peer->catalog);
}

/* A peer's columns for those items. */
typedef struct {
    DenseColumn routines;
    DenseColumn lines;
    DenseColumn addresses;
    DenseColumn inlines;
    DenseColumn inlined_lines;
} Times;

static Times reserve_times(Peer *peer, PieceItems last)
{
    DenseRows *dense = peer->dense;
    return (Times){.routines = dense_reserve(&dense[KIND_ROUTINE], SLOT_SELF, last.routine),
                   .lines = dense_reserve(&dense[KIND_LINE], SLOT_SELF, last.line),
                   .addresses = dense_reserve(&dense[KIND_ADDRESS], SLOT_SELF, last.address),
                   .inlines = dense_reserve(&dense[KIND_INLINE], SLOT_SELF, last.inlined),
                   .inlined_lines = dense_reserve(&dense[KIND_INLINED_LINE], SLOT_SELF, last.inlined_line)};
}

/* No sum can overflow, since the file's whole time has been checked. */
static inline __attribute__((always_inline)) void add_time(const Times *times, const Piece *piece,
                                                           Figure time)
{
    dense_column_add(times->routines, piece->items.routine, time);
    if (piece->items.address == NO_ID)
        return;
    dense_column_add(times->addresses, piece->items.address, time);
    dense_column_add(times->lines, piece->items.line, time);
    if (piece->items.inlined_line == NO_ID)
        return;
    dense_column_add(times->inlined_lines, piece->items.inlined_line, time);
    if (piece->items.inlined != NO_ID)
        dense_column_add(times->inlines, piece->items.inlined, time);
}

static inline __attribute__((always_inline)) void add_whole_bin(bool *sampled, const Times *times,
                                                                const Piece *piece, Figure time)
{
    sampled[piece->symbol] = true;
    add_time(times, piece, time);
}

/* That one piece of a bin of several was running when a sample was taken. */
typedef enum { UNLIKELY, POSSIBLE, LIKELY } Likelihood;

static Likelihood likelihood_of(const GmonFile *file, const Piece *piece)
{
    /* Only the start of a stub runs more than once, and that can only be a bin's last piece. */
    if (piece->is_stub)
        return piece->ends_bin ? LIKELY : UNLIKELY;
    return file->sampled[piece->symbol] || file->in_arc[piece->symbol] ? LIKELY : POSSIBLE;
}

static uint32_t count_pieces(const Piece *pieces)
{
    uint32_t count = 1;
    while (!pieces[count - 1].ends_bin)
        count++;
    return count;
}

/* A bin that reaches into several routines is shared by bytes among the likeliest. */
static void share_bin(const KnownBins *known, const GmonFile *file, const Bin *bin, Times *times)
{
    Piece *pieces = pieces_of(known, bin);
    const uint32_t count = count_pieces(pieces);
    Likelihood best = UNLIKELY;
    for (uint32_t i = 0; i < count; i++)
        best = MAX(best, likelihood_of(file, &pieces[i]));
    uint64_t bytes_left = 0;
    for (uint32_t i = 0; i < count; i++) {
        if (likelihood_of(file, &pieces[i]) == best)
            bytes_left += pieces[i].bytes;
    }
    /* Each takes its share of what is left, so that rounding loses nothing. */
    Figure time_left = bin->time;
    for (uint32_t i = 0; i < count && bytes_left > 0; i++) {
        if (likelihood_of(file, &pieces[i]) != best)
            continue;
        const Figure share = (Figure)((WideFigure)time_left * pieces[i].bytes / bytes_left);
        time_left -= share;
        bytes_left -= pieces[i].bytes;
        if (share == 0)
            continue;
        if (pieces[i].items.routine == NO_ID) {
            find_items(known, file, bin, &pieces[i]);
            *times = reserve_times(file->peer, last_items_of(file->peer->catalog));
        }
        add_time(times, &pieces[i], share);
    }
}

void known_bins_add_waiting(KnownBins *known, const GmonFile *file, const GArray *waiting)
{
    Times times = reserve_times(file->peer, last_items_of(file->peer->catalog));
    for (guint i = 0; i < waiting->len; i++) {
        const Bin *bin = &g_array_index(waiting, Bin, i);
        const Piece *piece = pieces_of(known, bin);
        if (piece->is_usual)
            add_whole_bin(file->sampled, &times, piece, bin->time);
    }
    for (guint i = 0; i < waiting->len; i++) {
        const Bin *bin = &g_array_index(waiting, Bin, i);
        if (pieces_of(known, bin)->shares_bin)
            share_bin(known, file, bin, &times);
    }
}

static inline __attribute__((always_inline)) void prefetch_times(const Times *times, const Piece *piece)
{
    if (!piece->is_usual)
        return;
    __builtin_prefetch(&times->lines.figures[piece->items.line]);
    __builtin_prefetch(&times->addresses.figures[piece->items.address]);
}

static __attribute__((noinline)) void add_histogram(KnownBins *known, const GmonFile *file,
                                                    const RawHistogram *histogram, GArray *waiting)
{
    enum { BINS_AHEAD = 64 };
    if (histogram->count == 0)
        return;
    BinTable *table = table_for(known, file, histogram);
    g_autoptr(GRWLockReaderLocker) locked G_GNUC_UNUSED = g_rw_lock_reader_locker_new(&known->lock);
    const uint32_t *first_piece = table->first_piece;
    const Piece *pieces = &g_array_index(known->pieces, Piece, 0);
    const Times times = reserve_times(file->peer, known->last_items);
    bool *sampled = file->sampled;
    const Figure period = histogram->period;
    const RawBin *end = histogram->bins + histogram->count;
    for (const RawBin *raw = histogram->bins; raw < end; raw++) {
        /* A bin that the first file lacked has its piece far from those of its neighbours. */
        if (end - raw > BINS_AHEAD) {
            __builtin_prefetch(&first_piece[raw[BINS_AHEAD].index]);
            __builtin_prefetch(&pieces[first_piece[raw[BINS_AHEAD / 2].index]]);
            prefetch_times(&times, &pieces[first_piece[raw[BINS_AHEAD / 4].index]]);
        }
        const Piece *piece = &pieces[first_piece[raw->index]];
        const Figure time = raw->samples * period;
        if (G_LIKELY(piece->is_usual)) {
            add_whole_bin(sampled, &times, piece, time);
        } else {
            const Bin bin = {.table = table, .index = raw->index, .time = time};
            g_array_append_val(waiting, bin);
        }
    }
}

GArray *known_bins_add_rows(KnownBins *known, const GmonFile *file)
{
    /* All of a first file's bins wait, and an array that grows leaves holes in the heap. */
    const GArray *histograms = file->raw->histograms;
    const size_t most = histograms->len > 0 ? g_array_index(histograms, RawHistogram, 0).count : 0;
    GArray *waiting = g_array_sized_new(FALSE, FALSE, sizeof(Bin), (guint)most);
    for (guint i = 0; i < file->raw->histograms->len; i++)
        add_histogram(known, file, &g_array_index(file->raw->histograms, RawHistogram, i), waiting);
    return waiting;
}
