/* A gmon file's bins and arcs as rows. The files of one run name nearly the same addresses, so a worker
 * resolves each bin and arc once and then goes straight from it to its items. */
#include "lib/binary/calls.h"
#include "lib/binary/names.h"
#include "lib/import/resolve_private.h"

#include <glib/gstdio.h>

/* The part of a bin that lies in one symbol. A bin outside every symbol is one piece too. */
typedef struct {
    Id address_item; /* NO_ID until the piece gets a sample */
    Id line_item;
    Id inline_item;
    Id routine_item;
    uint32_t symbol;    /* an index; the symbol count for none */
    uint32_t following; /* more pieces of the same bin */
    uint64_t probe;     /* the address whose line stands for the piece */
} Piece;

typedef struct {
    BinLayout layout;      /* at link-time addresses */
    uint32_t *first_piece; /* by bin: an index into the pieces, plus 1 */
} BinTable;

typedef struct KnownArc {
    uint64_t from;
    uint64_t self;
    struct KnownArc *next; /* the arc that followed it in the last file: nearly always the next one again */
    Id item;               /* NO_ID if it is no call in the source */
    uint32_t caller;       /* symbol indexes, as in Piece */
    uint32_t callee;
    bool may_be_jump; /* into a .part, from a site that does not call it by name */
} KnownArc;

struct GmonCache {
    const Module *program;
    GHashTable *bin_tables; /* a set of BinTable */
    GArray *pieces;
    GHashTable *arcs; /* a set of KnownArc */
    KnownArc before_first;
    uint32_t *ran;   /* by symbol: the number of the last file that showed it running */
    uint32_t number; /* of the current file */
};

/* The work on one file. */
typedef struct {
    Resolver *resolver;
    GmonCache *cache;
    const BinaryInfo *info;
    const RawProfile *raw;
    uint64_t bias;
    Peer *peer;
    bool news; /* it had arcs that this worker had not seen */
} Job;

static guint hash_table(const void *table)
{
    return g_int64_hash(&((const BinTable *)table)->layout.low);
}

static gboolean equal_tables(const void *a, const void *b)
{
    return bin_layout_equal(&((const BinTable *)a)->layout, &((const BinTable *)b)->layout);
}

static void destroy_table(void *table)
{
    g_free(((BinTable *)table)->first_piece);
    g_free(table);
}

static guint hash_arc(const void *pointer)
{
    const KnownArc *arc = pointer;
    return (guint)(arc->from * 2654435761U + arc->self);
}

static gboolean equal_arcs(const void *left, const void *right)
{
    const KnownArc *a = left, *b = right;
    return a->from == b->from && a->self == b->self;
}

static GmonCache *gmon_cache_create(const Module *program)
{
    GmonCache *cache = g_new(GmonCache, 1);
    *cache = (GmonCache){.program = program,
                         .bin_tables = g_hash_table_new_full(hash_table, equal_tables, destroy_table, NULL),
                         .pieces = g_array_new(FALSE, FALSE, sizeof(Piece)),
                         .arcs = g_hash_table_new_full(hash_arc, equal_arcs, g_free, NULL),
                         .ran = g_new0(uint32_t, binary_info(program->binary)->symbol_count + 1)};
    return cache;
}

void gmon_cache_destroy(GmonCache *cache)
{
    if (!cache)
        return;
    g_hash_table_unref(cache->bin_tables);
    g_hash_table_unref(cache->arcs);
    g_array_unref(cache->pieces);
    g_free(cache->ran);
    g_free(cache);
}

static const Symbol *symbol_of(const Job *job, uint32_t index)
{
    return index < job->info->symbol_count ? &job->info->symbols[index] : NULL;
}

static uint32_t index_of(const Job *job, const Symbol *symbol)
{
    return symbol ? (uint32_t)(symbol - job->info->symbols) : job->info->symbol_count;
}

static bool is_part(const Symbol *symbol)
{
    return symbol && strstr(symbol->name, ".part") && symbol_parts(symbol->name).clone == CLONE_PART;
}

static KnownArc *learn_arc(Job *job, uint64_t from, uint64_t self)
{
    Resolver *resolver = job->resolver;
    const Module *program = job->cache->program;
    const ArcEnds ends = arc_ends(job->raw, program->binary, from, self);
    const ItemKey key = {.parent = resolver_routine(resolver, program, ends.caller),
                         .routine = resolver_routine(resolver, program, ends.callee)};
    const bool folded_part = is_part(ends.callee) && !resolver->executables->options.keep_clones;
    /* A routine's head entering its own body is one call, not two. */
    const bool internal = folded_part && key.parent == key.routine && !strstr(ends.caller->name, ".part");
    KnownArc *arc = g_new(KnownArc, 1);
    *arc = (KnownArc){.from = from,
                      .self = self,
                      .item = internal ? NO_ID : catalog_add_item(resolver->catalog, KIND_ARC, key),
                      .caller = index_of(job, ends.caller),
                      .callee = index_of(job, ends.callee),
                      .may_be_jump = folded_part && !ends.direct};
    g_hash_table_add(job->cache->arcs, arc);
    job->news = true;
    return arc;
}

static KnownArc *known_arc(Job *job, const RawArc *raw, KnownArc *guess)
{
    const uint64_t from = raw->from - job->bias, self = arc_self(raw, job->bias, job->info);
    if (guess && guess->from == from && guess->self == self)
        return guess;
    KnownArc *arc = g_hash_table_lookup(job->cache->arcs, &(KnownArc){.from = from, .self = self});
    return arc ? arc : learn_arc(job, from, self);
}

/* A head that jumps to its .part makes the call site count both. The site's arcs are neighbours in the file.
 */
static bool counted_at_head(Job *job, guint index, const KnownArc *arc)
{
    const RawArc *arcs = &g_array_index(job->raw->arcs, RawArc, 0);
    guint first = index;
    while (first > 0 && arcs[first - 1].from == arcs[index].from)
        first--;
    for (guint i = first; i < job->raw->arcs->len && arcs[i].from == arcs[index].from; i++) {
        const KnownArc *other = known_arc(job, &arcs[i], NULL);
        if (other->item == arc->item && !other->may_be_jump)
            return true;
    }
    return false;
}

static void add_arcs(Job *job)
{
    GmonCache *cache = job->cache;
    KnownArc *previous = &cache->before_first;
    for (guint i = 0; i < job->raw->arcs->len; i++) {
        const RawArc *raw = &g_array_index(job->raw->arcs, RawArc, i);
        KnownArc *arc = previous->next = known_arc(job, raw, previous->next);
        cache->ran[arc->caller] = cache->ran[arc->callee] = cache->number;
        if (arc->item && !(arc->may_be_jump && counted_at_head(job, i, arc)))
            rows_add(&job->peer->rows[KIND_ARC], arc->item, 0)[METRIC_CALLS] = raw->calls;
        previous = arc;
    }
}

static BinTable *bin_table(Job *job, const RawHistogram *histogram)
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
static uint64_t probe_of(const Job *job, const Symbol *symbol, Span span)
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

static void cut_bin(Job *job, BinTable *table, uint32_t bin)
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
                             .probe = probe_of(job, symbol, span_of(table, bin, symbol))};
        g_array_append_val(job->cache->pieces, piece);
    }
}

static inline Piece *pieces_of(Job *job, BinTable *table, uint32_t bin)
{
    if (!table->first_piece[bin])
        cut_bin(job, table, bin);
    return &g_array_index(job->cache->pieces, Piece, table->first_piece[bin] - 1);
}

static void name_piece(Job *job, const BinTable *table, uint32_t bin, Piece *piece)
{
    Catalog *catalog = job->resolver->catalog;
    const Symbol *symbol = symbol_of(job, piece->symbol);
    const Span span = span_of(table, bin, symbol);
    const CodePlace place = resolver_place(job->resolver, job->cache->program, symbol, piece->probe);
    const ItemKey line = {
        .routine = place.inlined ? place.inlined : place.routine, .file = place.file, .line = place.line};
    const ItemKey address = {
        .routine = place.routine, .file = place.file, .line = place.line, .number = (int64_t)span.start};
    piece->routine_item = catalog_add_item(catalog, KIND_ROUTINE, (ItemKey){.routine = place.routine});
    piece->line_item = catalog_add_item(catalog, KIND_LINE, line);
    piece->address_item = catalog_add_item(catalog, KIND_ADDRESS, address);
    if (place.inlined)
        piece->inline_item = catalog_add_item(catalog, KIND_INLINE,
                                              (ItemKey){.parent = place.routine, .routine = place.inlined});
}

/* Neighbouring bins mostly share their routine and line. */
static inline void add_self(Rows *rows, Id item, Figure time)
{
    if (rows->count > 0 && rows->rows[rows->count - 1].item == item)
        rows->rows[rows->count - 1].figures[METRIC_SELF] += time;
    else
        rows_add(rows, item, 0)[METRIC_SELF] = time;
}

static inline void credit(Job *job, const BinTable *table, uint32_t bin, Piece *piece, Figure time)
{
    if (!piece->address_item)
        name_piece(job, table, bin, piece);
    Rows *rows = job->peer->rows;
    add_self(&rows[KIND_ROUTINE], piece->routine_item, time);
    add_self(&rows[KIND_LINE], piece->line_item, time);
    add_self(&rows[KIND_ADDRESS], piece->address_item, time);
    if (piece->inline_item)
        add_self(&rows[KIND_INLINE], piece->inline_item, time);
}

/* Only the start of a stub runs more than once. */
static unsigned likelihood(const Job *job, const Piece *piece)
{
    const Symbol *symbol = symbol_of(job, piece->symbol);
    if (symbol->stub)
        return piece->following ? 0 : 2;
    return job->cache->ran[piece->symbol] == job->cache->number ? 2 : 1;
}

static uint64_t piece_weight(const Job *job, const BinTable *table, uint32_t bin, const Piece *piece,
                             unsigned best)
{
    const Span span = span_of(table, bin, symbol_of(job, piece->symbol));
    return likelihood(job, piece) == best ? span.end - span.start : 0;
}

/* A bin that reaches into several routines is shared by bytes among those known to have run, else among all.
 */
static void share_bin(Job *job, BinTable *table, uint32_t bin, Figure time)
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
static void add_samples(Job *job)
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
}

static void want_address(GArray *addresses, uint64_t address)
{
    if (addresses->len == 0 || g_array_index(addresses, uint64_t, addresses->len - 1) < address)
        g_array_append_val(addresses, address);
}

/* For a profile that touches much of a large program: the start of every symbol, and the probe of every
 * piece.
 */
static void look_ahead(Job *job)
{
    enum { MANY_BINS = 1 << 15 };
    const RawHistogram *histogram =
        job->raw->histograms->len ? &g_array_index(job->raw->histograms, RawHistogram, 0) : NULL;
    if (!histogram || histogram->count + job->raw->arcs->len < MAX(MANY_BINS, job->info->symbol_count))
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

static int compare_blocks(const void *a, const void *b)
{
    return COMPARE(((const RawBlock *)a)->address, ((const RawBlock *)b)->address);
}

/* Repeats of one block add up. A line of several blocks ran as often as the busiest of them. */
static bool add_blocks(Job *job, GError **error)
{
    GArray *blocks = job->raw->blocks;
    Rows *rows = &job->peer->rows[KIND_LINE_COUNT];
    g_autoptr(GHashTable) row_of = g_hash_table_new(NULL, NULL);
    g_array_sort(blocks, compare_blocks);
    for (guint i = 0; i < blocks->len;) {
        const uint64_t address = g_array_index(blocks, RawBlock, i).address;
        Figure count = 0;
        for (; i < blocks->len && g_array_index(blocks, RawBlock, i).address == address; i++)
            if (!figure_add(&count, g_array_index(blocks, RawBlock, i).count))
                return fail_overflow(error);
        const CodePlace place = resolver_line(job->resolver, job->cache->program, address - job->bias);
        if (!place.file)
            continue;
        const Id item = catalog_add_item(job->resolver->catalog, KIND_LINE_COUNT,
                                         (ItemKey){.file = place.file, .line = place.line});
        size_t row = GPOINTER_TO_SIZE(g_hash_table_lookup(row_of, GUINT_TO_POINTER(item)));
        if (!row) {
            rows_add(rows, item, 0);
            g_hash_table_insert(row_of, GUINT_TO_POINTER(item), GSIZE_TO_POINTER(row = rows->count));
        }
        Figure *executions = &rows->rows[row - 1].figures[METRIC_CALLS];
        *executions = MAX(*executions, count);
    }
    return true;
}

/* Also makes sure that the file's time fits in a figure, so that no sum of its bins needs checking. */
static bool record_findings(const Job *job, const Input *input, GError **error)
{
    GStatBuf status;
    const bool dated = g_stat(input->path, &status) == 0 && S_ISREG(status.st_mode);
    const double written = dated ? (double)status.st_mtim.tv_sec + 1e-9 * (double)status.st_mtim.tv_nsec : 0;
    WideFigure time = 0;
    GmonFindings own = {.oldest = written};
    for (guint i = 0; i < job->raw->histograms->len; i++) {
        const RawHistogram *histogram = &g_array_index(job->raw->histograms, RawHistogram, i);
        uint64_t samples = 0;
        for (size_t j = 0; j < histogram->count; j++) {
            samples += histogram->bins[j].samples;
            own.fullest_bin = MAX(own.fullest_bin, histogram->bins[j].samples);
        }
        time += (WideFigure)samples * (uint64_t)histogram->period;
    }
    Executables *executables = job->resolver->executables;
    GmonFindings *all = &executables->findings;
    g_autoptr(GMutexLocker) locked G_GNUC_UNUSED = g_mutex_locker_new(&executables->lock);
    all->fullest_bin = MAX(all->fullest_bin, own.fullest_bin);
    if (dated && (all->oldest == 0 || written < all->oldest))
        all->oldest = written;
    for (guint i = 0; i < job->raw->histograms->len; i++) {
        BinLayout layout = g_array_index(job->raw->histograms, RawHistogram, i).layout;
        layout.low -= job->bias;
        layout.high -= job->bias;
        if (layout.bins > all->layout.bins ||
            (layout.bins == all->layout.bins && layout.low < all->layout.low))
            all->layout = layout;
    }
    return time <= INT64_MAX || fail_overflow(error);
}

/* `checked` is set if the program was chosen because it fits this very file. */
static const Module *program_for(Executables *executables, const RawProfile *raw, const char *path,
                                 bool *checked, GError **error)
{
    const ResolveOptions *options = &executables->options;
    g_autoptr(GMutexLocker) locked G_GNUC_UNUSED = g_mutex_locker_new(&executables->lock);
    if (executables->program)
        return executables->program;
    Binary *binary = options->executable ? open_program(options->executable, error)
                                         : find_program(raw, path, options->allow_mismatch, error);
    *checked = !options->executable && !options->allow_mismatch;
    return executables->program = binary ? executables_adopt(executables, binary) : NULL;
}

/* Takes the reason, which is NULL if all is well. */
static bool tolerate(const Job *job, Reading *reading, char *misfit, GError **error)
{
    g_autofree char *reason = misfit;
    const ResolveOptions *options = &job->resolver->executables->options;
    if (!reason)
        return true;
    if (options->allow_mismatch) {
        run_note(reading->run, "mismatch",
                 "%s does not match the profile. Unless the program chose its own range with monstartup, the "
                 "names "
                 "are wrong.",
                 job->info->path);
        return true;
    }
    return reading_fail(
        reading, error,
        "mismatch: %s does not match this profile: %s. %s; for a program that chooses its own range "
        "with monstartup, give --allow-mismatch",
        job->info->path, reason,
        options->executable ? "Use the build that wrote the file, or run this one again"
                            : "The files of one run must come from one build");
}

bool resolver_resolve(Resolver *resolver, Reading *reading, Peer *peer, GError **error)
{
    g_autoptr(RawProfile) raw = g_steal_pointer(&peer->raw);
    bool checked = false;
    const Module *program = program_for(resolver->executables, raw, reading->input->path, &checked, error);
    if (!program)
        return false;
    if (!resolver->gmon)
        resolver->gmon = gmon_cache_create(program);
    resolver->gmon->number++;
    const Binary *binary = program->binary;
    Job job = {resolver, resolver->gmon, binary_info(binary), raw, profile_bias(raw, binary), peer, false};
    char *misfit = machine_misfit(raw, binary);
    if (!tolerate(&job, reading, misfit ? misfit : range_misfit(raw, binary), error) ||
        !record_findings(&job, reading->input, error))
        return false;
    if (resolver->gmon->number == 1)
        look_ahead(&job);
    add_arcs(&job);
    if (job.news && !checked && !tolerate(&job, reading, arcs_misfit(raw, binary), error))
        return false;
    add_samples(&job);
    if (raw->histograms->len > 0 && peer->rows[KIND_ROUTINE].count == 0)
        peer_add_time(peer, STAT_PROFILED, 0, 0);
    return raw->blocks->len == 0 || add_blocks(&job, error);
}
