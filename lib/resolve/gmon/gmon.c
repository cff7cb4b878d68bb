#include "lib/resolve/gmon/gmon.h"

#include "lib/resolve/gmon/arcs.h"
#include "lib/resolve/gmon/bins.h"
#include "lib/resolve/gmon/blocks.h"
#include "lib/resolve/gmon/fit.h"
#include "lib/util/parallel.h"

struct GmonResolver {
    GmonProgram *program;
    Locator *locator;
    KnownArcs *arcs; /* both NULL until the first file */
    KnownBins *bins;
    bool knows_bad_arcs; /* those of a file that was refused, which --skip-bad goes on from */
};

GmonResolver *gmon_resolver_create(GmonProgram *program, Locator *locator)
{
    GmonResolver *resolver = g_new(GmonResolver, 1);
    *resolver = (GmonResolver){.program = program, .locator = locator};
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
    GPtrArray *sampled_symbols; /* of a first file */
    bool known_to_fit;
    GError *failure;
    char *mismatch; /* why its arcs do not fit the program, or NULL */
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
    known_bins_look_ahead(work->resolver->bins, work->file);
    known_arcs_find_ends(work->resolver->arcs, work->file);
}

static void add_bins(void *context)
{
    const FileWork *work = context;
    known_bins_start_rows(work->resolver->bins, work->file);
}

static void add_arcs(void *context)
{
    FileWork *work = context;
    KnownArcs *arcs = work->resolver->arcs;
    const size_t checked_arcs = known_arcs_count(arcs);
    if (!known_arcs_add_rows(arcs, work->file, &work->failure))
        return;
    const bool needs_check = known_arcs_count(arcs) > checked_arcs || work->resolver->knows_bad_arcs;
    if (needs_check && !work->known_to_fit)
        work->mismatch = arcs_mismatch(work->file->raw, work->file->program->binary);
}

/* All of a worker's first file is new, so it takes two cores: for routines beside symbols, and then for bins
 * beside arcs. That pays where it is the only file, and costs little where other workers are busy too. */
static void add_first_file(FileWork *work)
{
    const GmonFile *file = work->file;
    work->resolver->arcs = known_arcs_create();
    work->resolver->bins = known_bins_create();
    g_autoptr(GPtrArray) sampled_symbols = g_ptr_array_new();
    for (guint i = 0; i < file->raw->histograms->len; i++)
        list_sampled_symbols(file, &g_array_index(file->raw->histograms, RawHistogram, i), sampled_symbols);
    prepare_debug_information(file, sampled_symbols);
    work->sampled_symbols = sampled_symbols;
    parallel_pair(add_sampled_routines, find_symbols, work);
    work->sampled_symbols = NULL;
    known_arcs_add_routines(work->resolver->arcs, file);
    parallel_pair(add_bins, add_arcs, work);
}

static void add_later_file(FileWork *work)
{
    known_bins_look_ahead(work->resolver->bins, work->file);
    add_bins(work);
    add_arcs(work);
}

static bool add_bins_and_arcs(FileWork *work, Reading *reading, GError **error)
{
    if (work->resolver->arcs) {
        add_later_file(work);
    } else {
        add_first_file(work);
    }
    if (work->failure) {
        g_propagate_error(error, work->failure);
        return false;
    }
    g_autofree char *mismatch = work->mismatch;
    return !mismatch || report_mismatch(work->file, reading, mismatch, error);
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

    FileWork work = {.resolver = resolver, .file = &file, .known_to_fit = known_to_fit};
    if (!add_bins_and_arcs(&work, reading, error)) {
        resolver->knows_bad_arcs = true;
        return false;
    }
    known_bins_finish_rows(resolver->bins, &file);
    /* An empty histogram is a time of 0, where a file without one has no time. */
    if (raw->histograms->len > 0 && dense_last_item(&peer->dense[KIND_ROUTINE]) == NO_ID)
        peer_add_time(peer, STAT_PROFILED, 0, 0);
    return add_block_rows(&file, error);
}
