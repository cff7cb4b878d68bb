/* The workers of an import share one resolver and one catalog. What they learn of a bin or arc depends only
 * on the program, so no figure depends on which of them meets it first. Locks are taken in this order:
 *
 * 1. The import's own.
 * 2. The catalog's, which also guards the locator. Helpers that a holder calls work under its hold.
 * 3. That of the known bins, or of the known arcs.
 * 4. The modules'. */
#include "lib/resolve/gmon/gmon.h"

#include "lib/resolve/gmon/arcs.h"
#include "lib/resolve/gmon/bins.h"
#include "lib/resolve/gmon/blocks.h"
#include "lib/resolve/gmon/fit.h"
#include "lib/util/parallel.h"

struct GmonResolver {
    GmonProgram *program;
    Locator *locator;
    KnownArcs *arcs;
    KnownBins *bins;
    bool has_first_file; /* under the catalog's lock */
};

GmonResolver *gmon_resolver_create(GmonProgram *program, Locator *locator)
{
    GmonResolver *resolver = g_new(GmonResolver, 1);
    *resolver = (GmonResolver){
        .program = program, .locator = locator, .arcs = known_arcs_create(), .bins = known_bins_create()};
    return resolver;
}

void gmon_resolver_destroy(GmonResolver *resolver)
{
    if (!resolver)
        return;
    known_arcs_destroy(resolver->arcs);
    known_bins_destroy(resolver->bins);
    g_free(resolver);
}

/* A failure, unless the user has allowed it; then a note. */
static bool report_mismatch(const GmonFile *file, Reading *reading, const char *reason, GError **error)
{
    const ResolveOptions *options = &file->locator->modules->options;
    const char *path = file->program->binary->path;
    if (options->allow_mismatch) {
        run_note(reading->run, "mismatch",
                 "%s does not match the profile. Unless the program chose its own range with monstartup, the "
                 "names are wrong.",
                 path);
        return true;
    }
    const char *advice = options->executable ? "Use the build that wrote the file, or run this one again"
                                             : "The files of one run must come from one build";
    return reading_fail(reading, error,
                        "mismatch: %s does not match this profile: %s. %s; for a program that chooses its "
                        "own range with monstartup, give --allow-mismatch",
                        path, reason, advice);
}

static bool check_machine_and_range(const GmonFile *file, Reading *reading, GError **error)
{
    g_autofree char *reason = machine_mismatch(file->raw, file->program->binary);
    if (!reason)
        reason = range_mismatch(file->raw, file->program->binary);
    return reason ? report_mismatch(file, reading, reason, error) : true;
}

/* Bins come by rising address, so most lie in the symbol of the one before. */
static void list_sampled_symbols(const GmonFile *file, const RawHistogram *histogram, GPtrArray *symbols)
{
    const BinLayout layout = gmon_layout(file, histogram);
    uint64_t covered = 0;
    for (size_t i = 0; i < histogram->count; i++) {
        const uint64_t start = bin_start(&layout, histogram->bins[i].index);
        const Symbol *symbol = start >= covered ? symbol_table_at(file->symbols, start) : NULL;
        /* A bin that reaches further may be all another's. */
        if (!symbol || bin_start(&layout, (uint64_t)histogram->bins[i].index + 1) > symbol->end)
            continue;
        g_ptr_array_add(symbols, (void *)symbol);
        covered = symbol->end;
    }
}

/* Arcs come by rising call site, so most lie in the symbol of the one before. */
static void list_calling_symbols(const GmonFile *file, GPtrArray *symbols)
{
    uint64_t covered = 0;
    for (guint i = 0; i < file->raw->arcs->len; i++) {
        const uint64_t site = g_array_index(file->raw->arcs, RawArc, i).from - file->bias;
        const Symbol *symbol = site >= covered ? symbol_table_at(file->symbols, site) : NULL;
        if (!symbol)
            continue;
        g_ptr_array_add(symbols, (void *)symbol);
        covered = symbol->end;
    }
}

/* Has the debug information of what was sampled or made calls read on all cores. What this misses is read
 * when it is needed. */
static void prepare_debug_information(const GmonFile *file, GPtrArray *sampled_symbols)
{
    g_autoptr(GPtrArray) symbols = g_ptr_array_copy(sampled_symbols, NULL, NULL);
    list_calling_symbols(file, symbols);
    g_mutex_lock(&file->locator->modules->lock);
    source_map_prepare(file->program->sources, symbols);
    g_mutex_unlock(&file->locator->modules->lock);
}

/* Adding one file's bins and arcs. */
typedef struct {
    GmonResolver *resolver;
    const GmonFile *file;
    GArray *waiting_bins;
    ArcsOutcome arcs_outcome;
    ArcDoubts doubts;
    GPtrArray *sampled_symbols; /* of a first file */
} FileWork;

static void add_sampled_routines(void *context)
{
    const FileWork *work = context;
    for (guint i = 0; i < work->sampled_symbols->len; i++)
        locator_routine(work->file->locator, work->file->program, work->sampled_symbols->pdata[i]);
}

static void find_symbols(void *context)
{
    const FileWork *work = context;
    known_bins_cut(work->resolver->bins, work->file, work->waiting_bins);
    known_arcs_find_ends(work->resolver->arcs, work->file);
}

static void learn_bins(void *context)
{
    const FileWork *work = context;
    known_bins_learn(work->resolver->bins, work->file, work->waiting_bins);
}

/* And adds the file's afresh. */
static void learn_arcs(void *context)
{
    FileWork *work = context;
    if (work->arcs_outcome != ARCS_NOT_KNOWN)
        return;
    known_arcs_learn(work->resolver->arcs, work->file);
    dense_clear(&work->file->peer->dense[KIND_ARC]);
    work->arcs_outcome = known_arcs_add_rows(work->resolver->arcs, work->file, &work->doubts);
}

/* All of it is new, so it takes two cores: for routines beside symbols, and then for bins beside arcs. */
static void learn_first_file(FileWork *work)
{
    const GmonFile *file = work->file;
    g_autoptr(GPtrArray) sampled_symbols = g_ptr_array_new();
    for (guint i = 0; i < file->raw->histograms->len; i++)
        list_sampled_symbols(file, &g_array_index(file->raw->histograms, RawHistogram, i), sampled_symbols);
    prepare_debug_information(file, sampled_symbols);
    work->sampled_symbols = sampled_symbols;
    parallel_pair(add_sampled_routines, find_symbols, work);
    work->sampled_symbols = NULL;
    known_arcs_add_routines(work->resolver->arcs, file);
    parallel_pair(learn_bins, learn_arcs, work);
}

static bool add_the_rest(FileWork *work, GError **error)
{
    const GmonFile *file = work->file;
    Peer *peer = file->peer;
    g_autoptr(GMutexLocker) locked G_GNUC_UNUSED = catalog_lock(peer->catalog);
    if (work->resolver->has_first_file) {
        learn_bins(work);
        learn_arcs(work);
    } else {
        learn_first_file(work);
        work->resolver->has_first_file = true;
    }
    if (work->arcs_outcome != ARCS_ADDED)
        return fail_overflow(error);
    known_bins_add_waiting(work->resolver->bins, file, work->waiting_bins);
    /* An empty histogram is a time of 0, where a file without one has no time. */
    if (file->raw->histograms->len > 0 && dense_last_item(&peer->dense[KIND_ROUTINE]) == NO_ID)
        peer_add_time(peer, STAT_PROFILED, 0, 0);
    return add_block_rows(file, error);
}

static bool check_arcs(const GmonFile *file, ArcDoubts doubts, Reading *reading, GError **error)
{
    if (arcs_surely_fit(file->raw, doubts))
        return true;
    g_autofree char *reason = arcs_mismatch(file->raw, file->program->binary);
    return reason ? report_mismatch(file, reading, reason, error) : true;
}

/* Most of a file is known from earlier ones, and is added while other threads add theirs. */
static bool add_rows(GmonResolver *resolver, const GmonFile *file, Reading *reading, GError **error)
{
    g_autoptr(GArray) waiting_bins = known_bins_add_rows(resolver->bins, file);
    FileWork work = {.resolver = resolver, .file = file, .waiting_bins = waiting_bins};
    work.arcs_outcome = known_arcs_add_rows(resolver->arcs, file, &work.doubts);
    if (!add_the_rest(&work, error))
        return false;
    return check_arcs(file, work.doubts, reading, error);
}

bool gmon_resolve(GmonResolver *resolver, const RawProfile *raw, Reading *reading, Peer *peer, GError **error)
{
    const char *path = reading->input->path;
    const Module *program =
        gmon_program_choose(resolver->program, resolver->locator->modules, raw, path, error);
    if (!program)
        return false;
    const size_t symbol_numbers = (size_t)program->binary->symbols->count + 1;
    g_autofree bool *in_arc = g_new0(bool, symbol_numbers);
    g_autofree bool *sampled = g_new0(bool, symbol_numbers);
    const GmonFile file = {.raw = raw,
                           .bias = profile_bias(raw, program->binary),
                           .program = program,
                           .symbols = program->binary->symbols,
                           .locator = resolver->locator,
                           .peer = peer,
                           .in_arc = in_arc,
                           .sampled = sampled};
    if (!check_machine_and_range(&file, reading, error))
        return false;
    if (!gmon_program_add_file(resolver->program, &file, path, error))
        return false;
    return add_rows(resolver, &file, reading, error);
}
