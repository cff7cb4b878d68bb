#include "lib/resolve/gmon/bins.h"

#include "lib/binary/calls.h"

/* The part of a bin that lies in one symbol. A bin outside every symbol is one piece too. Its items are found
 * when it first gets time, and those that do not apply stay NO_ID. */
typedef struct {
    Id routine_item;
    Id line_item;
    Id address_item;
    Id inline_item;
    Id inlined_line_item;
    SymbolNumber symbol;
    uint32_t pieces_in_bin; /* which lie side by side */
} Piece;

enum { NOT_CUT = 0 };

typedef struct {
    BinLayout layout;      /* at link-time addresses; first, as the key of the set */
    uint32_t *first_piece; /* by bin: an index into the pieces, or NOT_CUT */
} BinTable;

struct KnownBins {
    GHashTable *tables; /* a set of BinTable */
    GArray *pieces;     /* the one at NOT_CUT is unused */
    GArray *shared;     /* Bin: the current file's that have several pieces */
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
    known->shared = g_array_new(FALSE, FALSE, sizeof(Bin));
    return known;
}

void known_bins_destroy(KnownBins *known)
{
    if (!known)
        return;
    g_hash_table_unref(known->tables);
    g_array_unref(known->pieces);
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
        const Piece piece = {.symbol = gmon_symbol_number(file, &table->symbols[position]),
                             .pieces_in_bin = end - first};
        g_array_append_val(known->pieces, piece);
    }
}

/* The pointer lasts until another bin is cut. */
static inline Piece *pieces_of(KnownBins *known, const GmonFile *file, const Bin *bin)
{
    if (bin->table->first_piece[bin->index] == NOT_CUT)
        cut_into_pieces(known, file, bin);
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
    return disassembler_starts_instruction(file->program->disassembler, branch) ? branch : last;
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

/* No sum can overflow, since the file's whole time has been checked. */
static inline void add_time(KnownBins *known, const GmonFile *file, const Bin *bin, Piece *piece, Figure time)
{
    if (piece->routine_item == NO_ID)
        find_items(known, file, bin, piece);
    DenseRows *dense = file->peer->dense;
    dense_add(&dense[KIND_ROUTINE], SLOT_SELF, piece->routine_item, time);
    if (piece->address_item == NO_ID)
        return;
    dense_add(&dense[KIND_LINE], SLOT_SELF, piece->line_item, time);
    dense_add(&dense[KIND_ADDRESS], SLOT_SELF, piece->address_item, time);
    if (piece->inline_item != NO_ID)
        dense_add(&dense[KIND_INLINE], SLOT_SELF, piece->inline_item, time);
    if (piece->inlined_line_item != NO_ID)
        dense_add(&dense[KIND_INLINED_LINE], SLOT_SELF, piece->inlined_line_item, time);
}

/* That one piece of a bin of several was running when a sample was taken. */
typedef enum { UNLIKELY, POSSIBLE, LIKELY } Likelihood;

static Likelihood likelihood_of(const GmonFile *file, const Piece *pieces, uint32_t position)
{
    const Piece *piece = &pieces[position];
    /* Only the start of a stub runs more than once, and that can only be a bin's last piece. */
    if (gmon_symbol(file, piece->symbol)->stub)
        return position + 1 == piece->pieces_in_bin ? LIKELY : UNLIKELY;
    return file->ran[piece->symbol] ? LIKELY : POSSIBLE;
}

static uint64_t bytes_of(const GmonFile *file, const Bin *bin, const Piece *piece)
{
    const Span span = span_of(bin, gmon_symbol(file, piece->symbol));
    return span.end - span.start;
}

/* A bin that reaches into several routines is shared by bytes among the likeliest. */
static void share_bin(KnownBins *known, const GmonFile *file, const Bin *bin)
{
    Piece *pieces = pieces_of(known, file, bin);
    const uint32_t count = pieces->pieces_in_bin;
    Likelihood best = UNLIKELY;
    for (uint32_t i = 0; i < count; i++)
        best = MAX(best, likelihood_of(file, pieces, i));
    uint64_t bytes_left = 0;
    for (uint32_t i = 0; i < count; i++) {
        if (likelihood_of(file, pieces, i) == best)
            bytes_left += bytes_of(file, bin, &pieces[i]);
    }
    /* Each takes its share of what is left, so that rounding loses nothing. */
    Figure time_left = bin->time;
    for (uint32_t i = 0; i < count && bytes_left > 0; i++) {
        if (likelihood_of(file, pieces, i) != best)
            continue;
        const uint64_t bytes = bytes_of(file, bin, &pieces[i]);
        const Figure share = (Figure)((WideFigure)time_left * bytes / bytes_left);
        if (share > 0)
            add_time(known, file, bin, &pieces[i], share);
        time_left -= share;
        bytes_left -= bytes;
    }
}

/* A bin that the first file lacked has its pieces far from those of its neighbours. The compiler would drop a
 * call of this, which has no effect that it knows of. */
static inline __attribute__((always_inline)) void
prefetch_pieces(const KnownBins *known, const BinTable *table, const RawHistogram *histogram, size_t position)
{
    enum { PIECES_AHEAD = 16, TABLE_AHEAD = 48 };
    if (position + TABLE_AHEAD >= histogram->count)
        return;
    __builtin_prefetch(&table->first_piece[histogram->bins[position + TABLE_AHEAD].index]);
    const uint32_t first = table->first_piece[histogram->bins[position + PIECES_AHEAD].index];
    const Piece *piece = &g_array_index(known->pieces, Piece, first);
    __builtin_prefetch(piece);
    __builtin_prefetch(&piece->pieces_in_bin);
}

void known_bins_start_rows(KnownBins *known, const GmonFile *file)
{
    static const Kind timed_kinds[] = {KIND_ROUTINE, KIND_LINE, KIND_ADDRESS, KIND_INLINE, KIND_INLINED_LINE};
    Peer *peer = file->peer;
    for (size_t i = 0; i < G_N_ELEMENTS(timed_kinds); i++) {
        const Kind kind = timed_kinds[i];
        dense_reserve(&peer->dense[kind], SLOT_SELF, catalog_last_item(peer->catalog, kind));
    }

    g_array_set_size(known->shared, 0);
    for (guint i = 0; i < file->raw->histograms->len; i++) {
        const RawHistogram *histogram = &g_array_index(file->raw->histograms, RawHistogram, i);
        BinTable *table = table_for(known, gmon_layout(file, histogram));
        for (size_t j = 0; j < histogram->count; j++) {
            prefetch_pieces(known, table, histogram, j);
            const RawBin *raw = &histogram->bins[j];
            const Bin bin = {.table = table, .index = raw->index, .time = raw->samples * histogram->period};
            Piece *piece = pieces_of(known, file, &bin);
            if (piece->pieces_in_bin > 1) {
                g_array_append_val(known->shared, bin);
            } else {
                file->ran[piece->symbol] = true;
                add_time(known, file, &bin, piece, bin.time);
            }
        }
    }
}

void known_bins_finish_rows(KnownBins *known, const GmonFile *file)
{
    for (guint i = 0; i < known->shared->len; i++)
        share_bin(known, file, &g_array_index(known->shared, Bin, i));

    /* Routines are few, and get their other figures as rows. */
    Peer *peer = file->peer;
    rows_append_dense(&peer->rows[KIND_ROUTINE], &peer->dense[KIND_ROUTINE]);
    dense_clear(&peer->dense[KIND_ROUTINE]);
}
