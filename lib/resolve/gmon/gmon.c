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

/* Adds the symbol at a link-time address, if there is one, and gives where it ends. */
static uint64_t add_symbol_at(const GmonFile *file, uint64_t address, GPtrArray *symbols)
{
    const Symbol *symbol = symbol_table_at(file->symbols, address);
    if (!symbol)
        return address;
    g_ptr_array_add(symbols, (void *)symbol);
    return symbol->end;
}

/* Has the debug information of what was sampled or made calls read on all cores. Bins and arcs come by rising
 * address, so most lie in the symbol of the one before. What this misses is read when it is needed. */
static void prepare_debug_information(const GmonFile *file)
{
    g_autoptr(GPtrArray) symbols = g_ptr_array_new();
    for (guint i = 0; i < file->raw->histograms->len; i++) {
        const RawHistogram *histogram = &g_array_index(file->raw->histograms, RawHistogram, i);
        const BinLayout layout = gmon_layout(file, histogram);
        uint64_t covered = 0;
        for (size_t j = 0; j < histogram->count; j++) {
            const uint64_t address = bin_start(&layout, histogram->bins[j].index);
            if (address >= covered)
                covered = add_symbol_at(file, address, symbols);
        }
    }
    uint64_t covered = 0;
    for (guint i = 0; i < file->raw->arcs->len; i++) {
        const uint64_t address = g_array_index(file->raw->arcs, RawArc, i).from - file->bias;
        if (address >= covered)
            covered = add_symbol_at(file, address, symbols);
    }
    g_mutex_lock(&file->locator->modules->lock);
    source_map_prepare(file->program->sources, symbols);
    g_mutex_unlock(&file->locator->modules->lock);
}

/* Adding one file's bins and arcs. */
typedef struct {
    GmonResolver *resolver;
    const GmonFile *file;
    bool known_to_fit;
    char *mismatch; /* why its arcs do not fit the program, or NULL */
} FileWork;

static void start_bins(void *context)
{
    const FileWork *work = context;
    known_bins_start_rows(work->resolver->bins, work->file);
}

static void look_for_mismatch(FileWork *work)
{
    if (!work->known_to_fit)
        work->mismatch = arcs_mismatch(work->file->raw, work->file->program->binary);
}

static void study_arcs(void *context)
{
    FileWork *work = context;
    known_arcs_look_ahead(work->resolver->arcs, work->file);
    look_for_mismatch(work);
}

/* All of a worker's first file is new, so one core reads the code of its calls while another puts its bins in
 * the catalog. That pays where it is the only file, and costs little where other workers are busy too. */
static bool add_first_file(FileWork *work, GError **error)
{
    GmonResolver *resolver = work->resolver;
    resolver->arcs = known_arcs_create();
    resolver->bins = known_bins_create();
    prepare_debug_information(work->file);
    parallel_pair(start_bins, study_arcs, work);
    return known_arcs_add_rows(resolver->arcs, work->file, error);
}

static bool add_later_file(FileWork *work, GError **error)
{
    KnownArcs *arcs = work->resolver->arcs;
    start_bins(work);
    const size_t checked_arcs = known_arcs_count(arcs);
    if (!known_arcs_add_rows(arcs, work->file, error))
        return false;
    if (known_arcs_count(arcs) > checked_arcs || work->resolver->knows_bad_arcs)
        look_for_mismatch(work);
    return true;
}

bool gmon_resolve(GmonResolver *resolver, const RawProfile *raw, Reading *reading, Peer *peer, GError **error)
{
    const char *path = reading->input->path;
    bool known_to_fit = false;
    const Module *program =
        gmon_program_choose(resolver->program, resolver->locator->modules, raw, path, &known_to_fit, error);
    if (!program)
        return false;
    g_autofree bool *ran = g_new0(bool, (size_t)program->binary->symbols->count + 1);
    const GmonFile file = {.raw = raw,
                           .bias = profile_bias(raw, program->binary),
                           .program = program,
                           .symbols = program->binary->symbols,
                           .locator = resolver->locator,
                           .peer = peer,
                           .ran = ran};
    if (!check_machine_and_range(&file, reading, error))
        return false;
    if (!gmon_program_add_file(resolver->program, &file, path, error))
        return false;

    FileWork work = {.resolver = resolver, .file = &file, .known_to_fit = known_to_fit};
    const bool added = resolver->arcs ? add_later_file(&work, error) : add_first_file(&work, error);
    g_autofree char *mismatch = work.mismatch;
    if (!added || (mismatch && !report_mismatch(&file, reading, mismatch, error))) {
        resolver->knows_bad_arcs = true;
        return false;
    }
    known_bins_finish_rows(resolver->bins, &file);
    /* An empty histogram is a time of 0, where a file without one has no time. */
    if (raw->histograms->len > 0 && peer->rows[KIND_ROUTINE].count == 0)
        peer_add_time(peer, STAT_PROFILED, 0, 0);
    return add_block_rows(&file, error);
}
