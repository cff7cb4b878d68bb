#include "formats/read/perf/namesakes.h"

#include <inttypes.h>
#include <string.h>

/* Larger addresses are run-time ones. Each process loads a file at another, but always at a page's start. */
#define LARGEST_FILE_ADDRESS ((uint64_t)1 << 30)
#define PAGE_BYTES 4096

/* Where a symbol was first seen to start. */
typedef struct {
    const char *object; /* interned, or NULL */
    uint64_t address;
    bool shared; /* it was seen to start elsewhere too */
} SymbolStart;

struct PerfNamesakes {
    GHashTable *starts; /* symbol to SymbolStart */
    GMutex lock;        /* for the preview */
};

PerfNamesakes *perf_namesakes_create(void)
{
    PerfNamesakes *namesakes = g_new(PerfNamesakes, 1);
    namesakes->starts = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    g_mutex_init(&namesakes->lock);
    return namesakes;
}

void perf_namesakes_destroy(PerfNamesakes *namesakes)
{
    if (!namesakes)
        return;
    g_hash_table_unref(namesakes->starts);
    g_mutex_clear(&namesakes->lock);
    g_free(namesakes);
}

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

/* Samples with and without call chains give one start in both forms. */
static bool is_same_start(const SymbolStart *start, const PerfFrame *frame)
{
    if (g_strcmp0(start->object, frame->object) != 0)
        return false;
    if (start->address > LARGEST_FILE_ADDRESS || start_of(frame) > LARGEST_FILE_ADDRESS)
        return start->address % PAGE_BYTES == start_of(frame) % PAGE_BYTES;
    return start->address == start_of(frame);
}

void perf_namesakes_add(PerfNamesakes *namesakes, const PerfFrame *frame)
{
    if (!tells_start(frame))
        return;
    SymbolStart *start = g_hash_table_lookup(namesakes->starts, frame->symbol);
    if (!start) {
        start = g_new(SymbolStart, 1);
        *start = (SymbolStart){.object = g_intern_string(frame->object), .address = start_of(frame)};
        g_hash_table_insert(namesakes->starts, g_strdup(frame->symbol), start);
    } else if (!is_same_start(start, frame)) {
        start->shared = true;
    }
}

char *perf_namesakes_scope(const PerfNamesakes *namesakes, const PerfFrame *frame)
{
    if (!tells_start(frame))
        return NULL;
    const SymbolStart *start = g_hash_table_lookup(namesakes->starts, frame->symbol);
    return start && start->shared ? describe_start(frame) : NULL;
}

/* The frame in a line that has an offset; NULL if there is none. */
static const char *find_frame_with_offset(const char *line)
{
    if (!strchr(line, '+'))
        return NULL;
    if (perf_is_chain_line(line))
        return perf_is_frame(line) ? skip_blanks(line) : NULL;
    const PerfHeader header = perf_parse_header(line);
    return perf_is_loose_frame(line, &header) ? skip_blanks(line) : header.frame;
}

static bool next_line_marks_inlined(const Lines *lines)
{
    g_auto(Lines) ahead = lines_start(lines->input);
    ahead.offset = lines->offset;
    const char *line = lines_next_filled(&ahead);
    PerfSourceLine source;
    return line && !perf_is_chain_line(line) && perf_parse_source_line(line, &source) && source.inlined;
}

static void add_file(void *preview, const Input *input)
{
    PerfNamesakes *namesakes = preview;
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_auto(Lines) lines = lines_start(input);
    for (char *line; (line = lines_next_filled(&lines));) {
        const char *text = find_frame_with_offset(line);
        if (!text || g_hash_table_contains(seen, text))
            continue;
        g_hash_table_add(seen, g_strdup(text));
        const PerfFrame frame = perf_split_frame(writable_at(line, text));
        /* With -F +srcline the mark of an inlined frame is on the next line, and it names no object. */
        if (!frame.object && next_line_marks_inlined(&lines))
            continue;
        g_mutex_lock(&namesakes->lock);
        perf_namesakes_add(namesakes, &frame);
        g_mutex_unlock(&namesakes->lock);
    }
}

static void *create_preview(void)
{
    return perf_namesakes_create();
}

const Preview perf_namesakes_preview = {
    .create = create_preview, .add_file = add_file, .destroy = (GDestroyNotify)perf_namesakes_destroy};
