/* A histogram's bins as the time of routines, lines and addresses. */
#include "lib/binary/calls.h"
#include "lib/resolve/gmon/gmon.h"

static BinTable *bin_table(GmonJob *job, const RawHistogram *histogram)
{
    BinTable wanted = {histogram->layout, NULL};
    wanted.layout.low -= job->bias;
    wanted.layout.high -= job->bias;
    BinTable *table = g_hash_table_lookup(job->cache->bin_tables, &wanted);
    if (!table) {
        wanted.first_piece = g_new0(uint32_t, wanted.layout.bins);
        g_hash_table_add(job->cache->bin_tables, table = g_memdup2(&wanted, sizeof wanted));
    }
    return table;
}

typedef struct {
    uint64_t start;
    uint64_t end;
} Span;

static Span span_of(const BinTable *table, uint32_t bin, const Symbol *symbol)
{
    const uint64_t start = bin_start(&table->layout, bin),
                   next = bin_start(&table->layout, (uint64_t)bin + 1);
    const Span span = {start, MAX(next, start + 1)};
    return symbol ? (Span){MAX(span.start, symbol->address), MIN(span.end, symbol->end)} : span;
}

/* A sample is the address of an instruction that starts in the bin. The bin's first byte may still belong to
 * the instruction before; its last byte cannot. But the branch that closes a loop runs far more often than
 * what follows. */
static uint64_t probe_of(const GmonJob *job, const Symbol *symbol, Span span)
{
    enum { NARROW_BIN = 8 };
    Binary *binary = job->cache->program->binary;
    const uint64_t branch = symbol && span.end - span.start <= NARROW_BIN
                                ? binary_loop_branch(binary, symbol, span.start, span.end)
                                : span.end;
    if (branch == span.end)
        return span.end - 1;
    g_autoptr(GMutexLocker) locked G_GNUC_UNUSED = g_mutex_locker_new(&job->resolver->executables->lock);
    return binary_starts_instruction(binary, branch) ? branch : span.end - 1;
}

static bool wants_lines(const GmonJob *job)
{
    return job->resolver->executables->options.depth == RESOLVE_ALL;
}

static void cut_bin(GmonJob *job, BinTable *table, uint32_t bin)
{
    const Span span = span_of(table, bin, NULL);
    const uint32_t first = binary_symbol_from(job->cache->program->binary, span.start);
    uint32_t count = 0;
    while (first + count < job->info->symbol_count && job->info->symbols[first + count].address < span.end)
        count++;
    table->first_piece[bin] = job->cache->pieces->len + 1;
    for (uint32_t i = 0; i < MAX(count, 1); i++) {
        const Symbol *symbol = count ? symbol_of(job, first + i) : NULL;
        const Piece piece = {.symbol = index_of(job, symbol),
                             .following = MAX(count, 1) - 1 - i,
                             .probe =
                                 wants_lines(job) ? probe_of(job, symbol, span_of(table, bin, symbol)) : 0};
        g_array_append_val(job->cache->pieces, piece);
    }
}

static inline Piece *pieces_of(GmonJob *job, BinTable *table, uint32_t bin)
{
    if (!table->first_piece[bin])
        cut_bin(job, table, bin);
    return &g_array_index(job->cache->pieces, Piece, table->first_piece[bin] - 1);
}

static void name_piece(GmonJob *job, const BinTable *table, uint32_t bin, Piece *piece)
{
    Catalog *catalog = job->resolver->catalog;
    const Symbol *symbol = symbol_of(job, piece->symbol);
    if (!wants_lines(job)) {
        const Id routine = resolver_routine(job->resolver, job->cache->program, symbol);
        piece->routine_item = catalog_add_item(catalog, KIND_ROUTINE, (ItemKey){.routine = routine});
        return;
    }
    const Span span = span_of(table, bin, symbol);
    const CodePlace place = resolver_place(job->resolver, job->cache->program, symbol, piece->probe);
    const ItemKey line = {
        .routine = place.inlined ? place.inlined : place.routine, .file = place.file, .line = place.line};
    const ItemKey address = {
        .routine = place.routine, .file = place.file, .line = place.line, .number = (int64_t)span.start};
    piece->routine_item = catalog_add_item(catalog, KIND_ROUTINE, (ItemKey){.routine = place.routine});
    piece->line_item = catalog_add_item(catalog, KIND_LINE, line);
    piece->address_item = catalog_add_item(catalog, KIND_ADDRESS, address);
    if (place.inlined) {
        piece->inline_item = catalog_add_item(catalog, KIND_INLINE,
                                              (ItemKey){.parent = place.routine, .routine = place.inlined});
    }
}

static void make_room(ItemTimes *all, Id item)
{
    const size_t words = 2 * ((size_t)item / 64 + 1);
    all->times = g_renew(Figure, all->times, 64 * words);
    all->touched = g_renew(uint64_t, all->touched, words);
    memset(all->times + 64 * all->words, 0, 64 * (words - all->words) * sizeof *all->times);
    memset(all->touched + all->words, 0, (words - all->words) * sizeof *all->touched);
    all->words = words;
}

static inline void add_self(ItemTimes *all, Id item, Figure time)
{
    if (item / 64 >= all->words)
        make_room(all, item);
    all->times[item] += time;
    all->touched[item / 64] |= (uint64_t)1 << item % 64;
}

static void move_to_rows(ItemTimes *all, Rows *rows)
{
    size_t count = rows->count;
    for (size_t word = 0; word < all->words; word++)
        count += (size_t)__builtin_popcountll(all->touched[word]);
    rows_reserve(rows, count);
    for (size_t word = 0; word < all->words; all->touched[word++] = 0) {
        for (uint64_t bits = all->touched[word]; bits; bits &= bits - 1) {
            const Id item = (Id)(64 * word + (size_t)__builtin_ctzll(bits));
            rows_add(rows, item, 0)[SLOT_SELF] = all->times[item];
            all->times[item] = 0;
        }
    }
}

static inline void credit(GmonJob *job, const BinTable *table, uint32_t bin, Piece *piece, Figure time)
{
    if (!piece->routine_item)
        name_piece(job, table, bin, piece);
    ItemTimes *times = job->cache->times;
    add_self(&times[KIND_ROUTINE], piece->routine_item, time);
    if (!piece->address_item)
        return;
    add_self(&times[KIND_LINE], piece->line_item, time);
    add_self(&times[KIND_ADDRESS], piece->address_item, time);
    if (piece->inline_item)
        add_self(&times[KIND_INLINE], piece->inline_item, time);
}

/* Only the start of a stub runs more than once. */
static unsigned likelihood(const GmonJob *job, const Piece *piece)
{
    const Symbol *symbol = symbol_of(job, piece->symbol);
    if (symbol->stub)
        return piece->following ? 0 : 2;
    return job->cache->ran[piece->symbol] == job->cache->number ? 2 : 1;
}

static uint64_t piece_weight(const GmonJob *job, const BinTable *table, uint32_t bin, const Piece *piece,
                             unsigned best)
{
    const Span span = span_of(table, bin, symbol_of(job, piece->symbol));
    return likelihood(job, piece) == best ? span.end - span.start : 0;
}

/* A bin that reaches into several routines is shared by bytes among those known to have run, else among all.
 */
static void share_bin(GmonJob *job, BinTable *table, uint32_t bin, Figure time)
{
    Piece *pieces = pieces_of(job, table, bin);
    unsigned best = 0;
    for (uint32_t i = 0; i <= pieces->following; i++)
        best = MAX(best, likelihood(job, &pieces[i]));
    uint64_t weights = 0;
    for (uint32_t i = 0; i <= pieces->following; i++)
        weights += piece_weight(job, table, bin, &pieces[i], best);
    for (uint32_t i = 0; i <= pieces->following && weights > 0; i++) {
        const uint64_t weight = piece_weight(job, table, bin, &pieces[i], best);
        const Figure share = (Figure)((WideFigure)time * weight / weights);
        if (share > 0)
            credit(job, table, bin, &pieces[i], share);
        time -= share;
        weights -= weight;
    }
}

/* Bins within one routine go first, being evidence for the others. */
void gmon_add_samples(GmonJob *job)
{
    typedef struct {
        BinTable *table;
        uint32_t bin;
        Figure time;
    } Straddler;
    g_autoptr(GArray) straddlers = g_array_new(FALSE, FALSE, sizeof(Straddler));
    for (guint i = 0; i < job->raw->histograms->len; i++) {
        const RawHistogram *histogram = &g_array_index(job->raw->histograms, RawHistogram, i);
        BinTable *table = bin_table(job, histogram);
        for (size_t j = 0; j < histogram->count; j++) {
            const uint32_t bin = histogram->bins[j].index;
            const Figure time = histogram->bins[j].samples * histogram->period;
            Piece *piece = pieces_of(job, table, bin);
            if (piece->following) {
                g_array_append_vals(straddlers, &(Straddler){table, bin, time}, 1);
                continue;
            }
            job->cache->ran[piece->symbol] = job->cache->number;
            credit(job, table, bin, piece, time);
        }
    }
    for (guint i = 0; i < straddlers->len; i++) {
        const Straddler *straddler = &g_array_index(straddlers, Straddler, i);
        share_bin(job, straddler->table, straddler->bin, straddler->time);
    }
    for (Kind kind = 0; kind < KIND_COUNT; kind++)
        move_to_rows(&job->cache->times[kind], &job->peer->rows[kind]);
}

static void want_address(GArray *addresses, uint64_t address)
{
    if (addresses->len == 0 || g_array_index(addresses, uint64_t, addresses->len - 1) < address)
        g_array_append_val(addresses, address);
}

/* For a profile that touches much of a large program: the start of every symbol, and the probe of every
 * piece.
 */
void gmon_look_ahead(GmonJob *job)
{
    enum { MANY_BINS = 1 << 15 };
    const RawHistogram *histogram =
        job->raw->histograms->len ? &g_array_index(job->raw->histograms, RawHistogram, 0) : NULL;
    if (!wants_lines(job) || !histogram ||
        histogram->count + job->raw->arcs->len < MAX(MANY_BINS, job->info->symbol_count))
        return;
    BinTable *table = bin_table(job, histogram);
    g_autoptr(GArray) addresses = g_array_new(FALSE, FALSE, sizeof(uint64_t));
    uint32_t next = 0;
    for (size_t i = 0; i < histogram->count; i++) {
        const uint32_t bin = histogram->bins[i].index;
        const Piece *pieces = pieces_of(job, table, bin);
        for (uint32_t j = 0; j <= pieces->following && symbol_of(job, pieces[j].symbol); j++) {
            while (next <= pieces[j].symbol)
                want_address(addresses, job->info->symbols[next++].address);
            want_address(addresses, pieces[j].probe);
        }
    }
    while (next < job->info->symbol_count)
        want_address(addresses, job->info->symbols[next++].address);
    g_autoptr(GMutexLocker) locked G_GNUC_UNUSED = g_mutex_locker_new(&job->resolver->executables->lock);
    binary_look_ahead(job->cache->program->binary, addresses);
}
