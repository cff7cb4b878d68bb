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
    /* Under the catalog's lock. */
    bool has_first_file;
    bool knows_bad_arcs; /* those of a file that was refused, which --skip-bad goes on from */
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
    bool known_to_fit;
    GArray *waiting_bins;
    bool has_all_calls;         /* its arcs have been added */
    GPtrArray *sampled_symbols; /* of a first file */
    char *mismatch;             /* why its arcs do not fit the program, or NULL */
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

static void learn_arcs(void *context)
{
    FileWork *work = context;
    const bool has_new_arcs = known_arcs_learn(work->resolver->arcs, work->file);
    const bool needs_check = has_new_arcs || work->resolver->knows_bad_arcs;
    if (needs_check && !work->known_to_fit)
        work->mismatch = arcs_mismatch(work->file->raw, work->file->program->binary);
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

static void learn_later_file(FileWork *work)
{
    learn_bins(work);
    if (!work->has_all_calls || work->resolver->knows_bad_arcs)
        learn_arcs(work);
}

/* Fails if the file's arcs do not fit the program. */
static bool learn_what_is_new(FileWork *work, Reading *reading, GError **error)
{
    GmonResolver *resolver = work->resolver;
    if (resolver->has_first_file) {
        learn_later_file(work);
    } else {
        learn_first_file(work);
    }
    resolver->has_first_file = true;
    g_autofree char *mismatch = g_steal_pointer(&work->mismatch);
    if (!mismatch || report_mismatch(work->file, reading, mismatch, error))
        return true;
    resolver->knows_bad_arcs = true;
    return false;
}

static bool add_the_rest(const FileWork *work, GError **error)
{
    const GmonFile *file = work->file;
    Peer *peer = file->peer;
    if (!work->has_all_calls) {
        dense_clear(&peer->dense[KIND_ARC]);
        if (!known_arcs_add_rows(work->resolver->arcs, file))
            return fail_overflow(error);
    }
    known_bins_add_waiting(work->resolver->bins, file, work->waiting_bins);
    /* An empty histogram is a time of 0, where a file without one has no time. */
    if (file->raw->histograms->len > 0 && dense_last_item(&peer->dense[KIND_ROUTINE]) == NO_ID)
        peer_add_time(peer, STAT_PROFILED, 0, 0);
    return add_block_rows(file, error);
}

/* Most of a file is known from earlier ones, and is added while other threads add theirs. */
static bool add_rows(GmonResolver *resolver, const GmonFile *file, bool known_to_fit, Reading *reading,
                     GError **error)
{
    g_autoptr(GArray) waiting_bins = known_bins_add_rows(resolver->bins, file);
    FileWork work = {
        .resolver = resolver, .file = file, .known_to_fit = known_to_fit, .waiting_bins = waiting_bins};
    work.has_all_calls = known_arcs_add_rows(resolver->arcs, file);

    g_autoptr(GMutexLocker) locked G_GNUC_UNUSED = catalog_lock(file->peer->catalog);
    if (!learn_what_is_new(&work, reading, error))
        return false;
    return add_the_rest(&work, error);
}

bool gmon_resolve(GmonResolver *resolver, const RawProfile *raw, Reading *reading, Peer *peer, GError **error)
{
    const char *path = reading->input->path;
    bool known_to_fit = false;
    const Module *program =
        gmon_program_choose(resolver->program, resolver->locator->modules, raw, path, &known_to_fit, error);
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
    return add_rows(resolver, &file, known_to_fit, reading, error);
}
