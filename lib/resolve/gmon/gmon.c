/* A gmon file's bins and arcs as rows. The files of one run name nearly the same addresses, so a worker
 * resolves each bin and arc once and then goes straight from it to its items. */
#include "lib/resolve/gmon/gmon.h"

#include "lib/binary/names.h"

#include <glib/gstdio.h>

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
                         .arcs = g_hash_table_new(hash_arc, equal_arcs),
                         .arc_blocks = g_ptr_array_new_with_free_func(g_free),
                         .ran = g_new0(uint32_t, binary_info(program->binary)->symbol_count + 1)};
    return cache;
}

void gmon_cache_destroy(GmonCache *cache)
{
    if (!cache)
        return;
    g_hash_table_unref(cache->bin_tables);
    g_hash_table_unref(cache->arcs);
    g_ptr_array_unref(cache->arc_blocks);
    for (Kind kind = 0; kind < KIND_COUNT; kind++) {
        g_free(cache->times[kind].times);
        g_free(cache->times[kind].touched);
    }
    g_array_unref(cache->pieces);
    g_free(cache->ran);
    g_free(cache);
}

static bool is_part(const Symbol *symbol)
{
    return symbol && strstr(symbol->name, ".part") && symbol_parts(symbol->name).clone == CLONE_PART;
}

static KnownArc *new_arc(GmonCache *cache)
{
    enum { BLOCK_ARCS = 1024 };
    if (cache->arc_count % BLOCK_ARCS == 0)
        g_ptr_array_add(cache->arc_blocks, g_new(KnownArc, BLOCK_ARCS));
    return (KnownArc *)cache->arc_blocks->pdata[cache->arc_blocks->len - 1] + cache->arc_count++ % BLOCK_ARCS;
}

static KnownArc *learn_arc(GmonJob *job, uint64_t from, uint64_t self)
{
    Resolver *resolver = job->resolver;
    const Module *program = job->cache->program;
    const ArcEnds ends = arc_ends(job->raw, program->binary, from, self);
    const ItemKey key = {.parent = resolver_routine(resolver, program, ends.caller),
                         .routine = resolver_routine(resolver, program, ends.callee)};
    const bool folded_part = is_part(ends.callee) && !resolver->executables->options.keep_clones;
    /* A routine's head entering its own body is one call, not two. */
    const bool internal = folded_part && key.parent == key.routine && !strstr(ends.caller->name, ".part");
    KnownArc *arc = new_arc(job->cache);
    *arc = (KnownArc){.from = from,
                      .self = self,
                      .item = internal ? NO_ID : catalog_add_item(resolver->catalog, KIND_ARC, key),
                      .caller = index_of(job, ends.caller),
                      .callee = index_of(job, ends.callee),
                      .may_be_jump = folded_part && !ends.direct};

    job->news = true;
    return arc;
}

/* A new arc is listed after `previous`. */
static KnownArc *known_arc(GmonJob *job, const RawArc *raw, KnownArc *previous)
{
    enum { STEPS_TRIED = 4 };
    const uint64_t from = raw->from - job->bias, self = arc_self(raw, job->bias, job->info);
    KnownArc *arc = previous->next;
    for (int step = 0; arc && step < STEPS_TRIED; step++, arc = arc->next) {
        if (arc->from == from && arc->self == self)
            return arc;
    }
    GHashTable *index = job->cache->number > 1 ? job->cache->arcs : NULL;
    if (index && (arc = g_hash_table_lookup(index, &(KnownArc){.from = from, .self = self})))
        return arc;
    arc = learn_arc(job, from, self);
    arc->next = previous->next;
    previous->next = arc;
    if (index)
        g_hash_table_add(index, arc);
    return arc;
}

/* A head that jumps to its .part makes the call site count both. The site's arcs are neighbours in the file.
 */
static bool counted_at_head(GmonJob *job, guint index, KnownArc *arc)
{
    const RawArc *arcs = &g_array_index(job->raw->arcs, RawArc, 0);
    guint first = index;
    while (first > 0 && arcs[first - 1].from == arcs[index].from)
        first--;
    for (guint i = first; i < job->raw->arcs->len && arcs[i].from == arcs[index].from; i++) {
        const KnownArc *other = known_arc(job, &arcs[i], arc);
        if (other->item == arc->item && !other->may_be_jump)
            return true;
    }
    return false;
}

static void add_arcs(GmonJob *job)
{
    GmonCache *cache = job->cache;
    KnownArc *previous = &cache->before_first;
    for (KnownArc *arc = previous->next; cache->number == 2 && arc; arc = arc->next)
        g_hash_table_add(cache->arcs, arc);
    rows_reserve(&job->peer->rows[KIND_ARC], job->raw->arcs->len);
    for (guint i = 0; i < job->raw->arcs->len; i++) {
        const RawArc *raw = &g_array_index(job->raw->arcs, RawArc, i);
        KnownArc *arc = known_arc(job, raw, previous);
        cache->ran[arc->caller] = cache->ran[arc->callee] = cache->number;
        if (arc->item && !(arc->may_be_jump && counted_at_head(job, i, arc)))
            rows_add(&job->peer->rows[KIND_ARC], arc->item, 0)[SLOT_CALLS] = raw->calls;
        previous = arc;
    }
}

static int compare_blocks(const void *a, const void *b)
{
    return COMPARE(((const RawBlock *)a)->address, ((const RawBlock *)b)->address);
}

/* Repeats of one block add up. A line of several blocks ran as often as the busiest of them. */
static bool add_blocks(GmonJob *job, GError **error)
{
    GArray *blocks = job->raw->blocks;
    Rows *rows = &job->peer->rows[KIND_LINE_COUNT];
    g_autoptr(GHashTable) row_of = g_hash_table_new(NULL, NULL);
    g_array_sort(blocks, compare_blocks);
    for (guint i = 0; i < blocks->len;) {
        const uint64_t address = g_array_index(blocks, RawBlock, i).address;
        Figure count = 0;
        for (; i < blocks->len && g_array_index(blocks, RawBlock, i).address == address; i++) {
            if (!figure_add(&count, g_array_index(blocks, RawBlock, i).count))
                return fail_overflow(error);
        }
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
        Figure *executions = &rows->rows[row - 1].figures[SLOT_CALLS];
        *executions = MAX(*executions, count);
    }
    return true;
}

/* Also makes sure that the file's time fits in a figure, so that no sum of its bins needs checking. */
static bool record_findings(const GmonJob *job, const Input *input, GError **error)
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
static bool tolerate(const GmonJob *job, Reading *reading, char *misfit, GError **error)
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
    GmonJob job = {resolver, resolver->gmon, binary_info(binary), raw, profile_bias(raw, binary),
                   peer,     false};
    char *misfit = machine_misfit(raw, binary);
    if (!tolerate(&job, reading, misfit ? misfit : range_misfit(raw, binary), error) ||
        !record_findings(&job, reading->input, error))
        return false;
    if (resolver->gmon->number == 1)
        gmon_look_ahead(&job);
    add_arcs(&job);
    if (job.news && !checked && !tolerate(&job, reading, arcs_misfit(raw, binary), error))
        return false;
    gmon_add_samples(&job);
    if (raw->histograms->len > 0 && peer->rows[KIND_ROUTINE].count == 0)
        peer_add_time(peer, STAT_PROFILED, 0, 0);
    return raw->blocks->len == 0 || add_blocks(&job, error);
}
