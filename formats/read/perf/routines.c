/* The routines of perf's frames. They go by symbol, since addresses may be run-time ones. But a frame's
 * address less its offset is where its routine starts, and that tells apart routines of one name. */
#include "formats/read/perf/samples.h"
#include "lib/model/no_symbol.h"

#include <inttypes.h>
#include <string.h>

/* Larger addresses are run-time ones. Each process loads a file at another, but always at a page's start. */
#define LARGEST_FILE_ADDRESS ((uint64_t)1 << 30)
#define PAGE_BYTES 4096

/* Code made at run time is listed in perf-PID.map or jitted-PID-N.so, and moves when it is compiled again. */
static bool is_compiled_at_run_time(const char *object)
{
    return g_str_has_suffix(object, ".map") || g_str_has_prefix(object, "jitted-");
}

/* An inlined frame's offset is from its host's start, and every file has its own stub for a routine. */
static bool tells_start(const PerfFrame *frame)
{
    if (!frame->symbol || !frame->has_offset || frame->inlined || g_str_has_suffix(frame->symbol, "@plt"))
        return false;
    return !frame->object || !is_compiled_at_run_time(frame->object);
}

static uint64_t start_of(const PerfFrame *frame)
{
    return frame->address - frame->offset;
}

/* `sim+0x1159`, or of a run-time address the part that all processes share: `sim+0x..159`. */
static char *describe_start(const PerfFrame *frame)
{
    const char *object = frame->object ? frame->object : "";
    if (start_of(frame) > LARGEST_FILE_ADDRESS)
        return g_strdup_printf("%s+0x..%03" PRIx64, object, start_of(frame) % PAGE_BYTES);
    return g_strdup_printf("%s+0x%" PRIx64, object, start_of(frame));
}

/* A file that has samples with and without call chains gives one start in both forms. */
static bool is_same_start(const PerfFrame *a, const PerfFrame *b)
{
    if (g_strcmp0(a->object, b->object) != 0)
        return false;
    if (start_of(a) > LARGEST_FILE_ADDRESS || start_of(b) > LARGEST_FILE_ADDRESS)
        return start_of(a) % PAGE_BYTES == start_of(b) % PAGE_BYTES;
    return start_of(a) == start_of(b);
}

/* The set of symbols that start in more than one place. */
static GHashTable *find_shared_symbols(const GPtrArray *sites)
{
    GHashTable *shared = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) first_frames = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < sites->len; i++) {
        PerfSite *site = sites->pdata[i];
        if (!tells_start(&site->frame))
            continue;
        char *symbol = (char *)site->frame.symbol;
        const PerfFrame *first = g_hash_table_lookup(first_frames, symbol);
        if (!first) {
            g_hash_table_insert(first_frames, symbol, &site->frame);
        } else if (!is_same_start(first, &site->frame)) {
            g_hash_table_add(shared, symbol);
        }
    }
    return shared;
}

static Id add_routine(Reading *reading, const PerfFrame *frame, GHashTable *shared_symbols)
{
    if (!frame->symbol)
        return catalog_add_no_symbol(reading->catalog, frame->object);
    const Id by_symbol = reading->resolver->routine(reading->resolver, frame->symbol);
    if (!tells_start(frame) || !g_hash_table_contains(shared_symbols, frame->symbol))
        return by_symbol;
    g_autofree char *start = describe_start(frame);
    Routine namesake = *catalog_routine(reading->catalog, by_symbol);
    namesake.scope = start;
    return catalog_add_routine(reading->catalog, &namesake);
}

static void note_object(Routine *routine, const char *object)
{
    if (strstr(object, ".so") || g_str_has_prefix(object, "[kernel"))
        routine->flags |= ROUTINE_LIBRARY;
    routine_note_module(routine, object);
}

void perf_name_routines(const PerfSamples *samples, Reading *reading)
{
    g_autoptr(GHashTable) shared_symbols = find_shared_symbols(samples->sites);
    for (guint i = 0; i < samples->sites->len; i++) {
        PerfSite *site = samples->sites->pdata[i];
        site->routine = add_routine(reading, &site->frame, shared_symbols);
        if (site->frame.object)
            note_object(catalog_routine(reading->catalog, site->routine), site->frame.object);
    }
}
