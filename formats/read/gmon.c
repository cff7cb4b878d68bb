/* gmon.out, as programs built with -pg write it. W is the size of an address, 4 or 8.
 *
 * GNU      "gmon", u32 version, 12 spare bytes; then tagged records in any order:
 *            0  low W, high W, u32 bins, u32 rate, 15 bytes of unit, 1 of abbreviation, u16 x bins
 *            1  from W, self W, u32 calls
 *            2  u32 or W count, then (address W, executions W) x count
 * 4.4BSD   low W, high W, u32 offset of the arcs, u32 0x51879, u32 rate, u32 bits in a bin, 2 x u32 spare;
 *          the bins; then (from W, self W, calls W) to the end
 * old BSD  the same without the fields from 0x51879 to the spare ones
 *
 * No layout states W, and the BSD ones do not state the byte order, so each is tried in turn. */
#include "formats/format.h"
#include "lib/model/raw.h"
#include "lib/util/bytes.h"

#include <inttypes.h>

enum {
    GNU_HEADER_BYTES = 20,
    UNIT_BYTES = 15,
    BSD_VERSION = 0x51879,
    OLD_BSD_RATE = 100,
    TAG_HISTOGRAM = 0,
    TAG_ARC = 1,
    TAG_BLOCKS = 2,
};

typedef struct {
    unsigned word_bytes;
    bool big_endian;
    bool wide_block_count; /* glibc writes the count of a block record in W bytes, gprof in 4 */
} Dialect;

static const Dialect dialects[] = {{8, false, false}, {4, false, false}, {8, true, false},
                                   {4, true, false},  {8, false, true},  {8, true, true}};

/* One attempt to read a file. After the first fault every read gives 0. */
typedef struct {
    const Input *input;
    Dialect dialect;
    size_t offset;
    size_t record; /* where the current record began */
    char *fault;
    unsigned sense; /* how much of the file made sense, to choose the fault that is reported */
    RawProfile *raw;
    char *unit; /* of the histograms; NULL before the first */
} Cursor;

static Cursor cursor_start(const Input *input, Dialect dialect)
{
    return (Cursor){input, dialect, .raw = raw_profile_create(dialect.word_bytes, dialect.big_endian)};
}

static void cursor_clear(Cursor *cursor)
{
    g_free(cursor->fault);
    g_free(cursor->unit);
    raw_profile_destroy(cursor->raw);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Cursor, cursor_clear)

G_GNUC_PRINTF(2, 3) static void cursor_fail(Cursor *cursor, const char *format, ...)
{
    if (cursor->fault)
        return;
    va_list arguments;
    va_start(arguments, format);
    cursor->fault = g_strdup_vprintf(format, arguments);
    va_end(arguments);
}

static bool cursor_has_more(const Cursor *cursor)
{
    return !cursor->fault && cursor->offset < cursor->input->size;
}

static const char *take_bytes(Cursor *cursor, uint64_t count, const char *what)
{
    if (count > cursor->input->size - cursor->offset) {
        cursor_fail(cursor,
                    "the file is cut short: it ends after %zu bytes, inside %s. Was the disk full, or the "
                    "copy interrupted? Copy it or run the program again",
                    cursor->input->size, what);
    }
    if (cursor->fault)
        return NULL;
    cursor->offset += count;
    return cursor->input->data + cursor->offset - count;
}

static inline uint64_t take(Cursor *cursor, unsigned width, const char *what)
{
    const char *bytes = take_bytes(cursor, width, what);
    return bytes ? bytes_to_integer(bytes, width, cursor->dialect.big_endian) : 0;
}

static inline uint64_t take_word(Cursor *cursor, const char *what)
{
    return cursor->dialect.word_bytes == 8 ? take(cursor, 8, what) : take(cursor, 4, what);
}

static Figure take_count(Cursor *cursor, const char *what)
{
    const uint64_t count = take_word(cursor, what);
    if (count > INT64_MAX)
        cursor_fail(cursor, "%s has a count past 2^63; the file is damaged", what);
    return (Figure)(count & INT64_MAX);
}

static void skip_string(Cursor *cursor, const char *what)
{
    while (take(cursor, 1, what) != 0)
        continue;
}

/* Most bins are empty, so they are passed over eight bytes at a time. */
static inline void collect_bins(Cursor *cursor, RawHistogram *histogram, const char *bytes, unsigned width)
{
    const size_t bins = histogram->layout.bins, group = sizeof(uint64_t) / width;
    size_t count = 0, capacity = 0;
    for (size_t first = 0; first < bins; first += group) {
        if (first + group <= bins && bytes_to_integer(bytes + first * width, 8, false) == 0)
            continue;
        if (count + group > capacity) {
            capacity = capacity * 4 + 1024;
            histogram->bins = g_renew(RawBin, histogram->bins, capacity);
        }
        for (size_t i = first; i < MIN(first + group, bins); i++) {
            const uint64_t samples = bytes_to_integer(bytes + i * width, width, cursor->dialect.big_endian);
            if (samples > UINT32_MAX)
                cursor_fail(cursor, "a histogram bin has more than 2^32 samples; the file is damaged");
            histogram->bins[count] = (RawBin){(uint32_t)i, (uint32_t)samples};
            count += samples != 0;
        }
    }
    histogram->count = count;
}

static void take_histogram(Cursor *cursor, BinLayout layout, unsigned width, uint64_t rate, const char *unit)
{
    if (layout.low > layout.high || (layout.low == layout.high && layout.bins > 0)) {
        cursor_fail(cursor, "the histogram runs from 0x%" PRIx64 " to 0x%" PRIx64 "; the file is damaged",
                    layout.low, layout.high);
    }
    const bool timed = strcmp(unit, "seconds") == 0;
    if (timed && rate > SECOND)
        cursor_fail(cursor, "the histogram claims %" PRIu64 " samples a second; the file is damaged", rate);
    if (!timed || rate == 0)
        unit = "samples";
    if (cursor->unit && strcmp(cursor->unit, unit) != 0) {
        cursor_fail(cursor, "one histogram counts %s and another %s, which cannot be added", cursor->unit,
                    unit);
    }
    const char *bytes = take_bytes(cursor, (uint64_t)layout.bins * width, "the histogram");
    if (!bytes)
        return;
    if (!cursor->unit)
        cursor->unit = g_strdup(unit);
    RawHistogram histogram = {layout, timed && rate ? figure_round(1e9 / (double)rate) : 1, NULL, 0};
    if (width == 2) { /* the usual case, compiled on its own */
        collect_bins(cursor, &histogram, bytes, 2);
    } else {
        collect_bins(cursor, &histogram, bytes, width);
    }
    g_array_append_val(cursor->raw->histograms, histogram);
}

static void take_gnu_histogram(Cursor *cursor)
{
    const char *what = "the histogram's header";
    const uint64_t low = take_word(cursor, what), high = take_word(cursor, what);
    const uint64_t bins = take(cursor, 4, what), rate = take(cursor, 4, what);
    const char *bytes = take_bytes(cursor, UNIT_BYTES + 1, what);
    if (!bytes)
        return;
    g_autofree char *unit = g_strndup(bytes, UNIT_BYTES);
    if (strcmp(unit, "seconds") == 0)
        cursor->sense += 1000;
    take_histogram(cursor, bin_layout(low, high, (uint32_t)bins, cursor->dialect.word_bytes), 2, rate, unit);
}

/* Arcs come by the hundred thousand, so a whole run of them is taken at once. */
static void take_gnu_arcs(Cursor *cursor)
{
    const Input *input = cursor->input;
    const size_t size = 2 * (size_t)cursor->dialect.word_bytes + 5;
    guint count = 1;
    for (size_t at = cursor->record + size; at < input->size && input->data[at] == TAG_ARC; at += size)
        count++;
    GArray *arcs = cursor->raw->arcs;
    g_array_set_size(arcs, arcs->len + count);
    const char *at = input->data + cursor->record;
    cursor->offset = cursor->record += (count - 1) * size; /* only the last can be cut short */
    if (!take_bytes(cursor, size, "a call arc"))
        return;
    const unsigned word = cursor->dialect.word_bytes;
    const bool big_endian = cursor->dialect.big_endian;
    for (guint i = arcs->len - count; i < arcs->len; i++, at += size) {
        RawArc *arc = &g_array_index(arcs, RawArc, i);
        arc->from = bytes_to_integer(at + 1, word, big_endian);
        arc->self = bytes_to_integer(at + 1 + word, word, big_endian);
        arc->calls = (Figure)bytes_to_integer(at + size - 4, 4, big_endian);
    }
}

static void take_gnu_blocks(Cursor *cursor, uint64_t version)
{
    const char *what = "a basic-block record";
    uint64_t count = cursor->dialect.wide_block_count ? take_word(cursor, what) : take(cursor, 4, what);
    if (version == 0)
        skip_string(cursor, what);
    for (; count > 0 && !cursor->fault; count--) {
        RawBlock block;
        if (version == 0) {
            block.count = take_count(cursor, what);
            block.address = take_word(cursor, what);
            skip_string(cursor, what);
            skip_string(cursor, what);
            take(cursor, 4, what);
        } else {
            block.address = take_word(cursor, what);
            block.count = take_count(cursor, what);
        }
        g_array_append_val(cursor->raw->blocks, block);
    }
}

static void parse_gnu(Cursor *cursor)
{
    take(cursor, 4, "the header");
    const uint64_t version = take(cursor, 4, "the header");
    if (version > 1) {
        cursor_fail(cursor, "this is version %" PRIu64 " of the gmon format; only 0 and 1 are known",
                    version);
    }
    cursor->sense += !cursor->fault;
    take_bytes(cursor, GNU_HEADER_BYTES - 8, "the header");
    if (!cursor_has_more(cursor))
        cursor_fail(cursor, "the file is cut short: nothing follows its header. Run the program again");
    while (cursor_has_more(cursor)) {
        cursor->record = cursor->offset;
        const uint64_t tag = take(cursor, 1, "a record");
        if (tag == TAG_HISTOGRAM) {
            take_gnu_histogram(cursor);
        } else if (tag == TAG_ARC) {
            take_gnu_arcs(cursor);
        } else if (tag == TAG_BLOCKS) {
            take_gnu_blocks(cursor, version);
        } else {
            cursor_fail(cursor,
                        "unknown record type %" PRIu64 "; the file is damaged. If several processes wrote it "
                        "at once, set GMON_OUT_PREFIX to give each its own",
                        tag);
        }
    }
}

static void take_bsd_arcs(Cursor *cursor)
{
    while (cursor_has_more(cursor)) {
        RawArc arc;
        cursor->record = cursor->offset;
        arc.from = take_word(cursor, "a call arc");
        arc.self = take_word(cursor, "a call arc");
        arc.calls = take_count(cursor, "a call arc");
        g_array_append_val(cursor->raw->arcs, arc);
    }
}

static void parse_bsd(Cursor *cursor, bool old)
{
    const char *what = "the header";
    const uint64_t low = take_word(cursor, what), high = take_word(cursor, what);
    const uint64_t arcs_offset = take(cursor, 4, what);
    uint64_t rate = OLD_BSD_RATE;
    int64_t bits = 0;
    if (!old) {
        if (take(cursor, 4, what) != BSD_VERSION)
            cursor_fail(cursor, "this is not a 4.4BSD profile");
        cursor->sense += !cursor->fault;
        rate = take(cursor, 4, what);
        bits = ABS((int64_t)(int32_t)take(cursor, 4, what)); /* FreeBSD; others leave anything here */
        take_bytes(cursor, 8, what);
    }
    const unsigned width = bits == 32 || bits == 64 ? (unsigned)bits / 8 : 2;
    if (arcs_offset < cursor->offset || (arcs_offset - cursor->offset) % width != 0)
        cursor_fail(cursor, "the header gives an impossible size for the histogram; the file is damaged");
    if (cursor->fault)
        return;
    cursor->raw->bsd = true;
    cursor->record = cursor->offset;
    const uint32_t bins = (uint32_t)((arcs_offset - cursor->offset) / width);
    take_histogram(cursor, bin_layout(low, high, bins, 1), width, rate, "seconds");
    take_bsd_arcs(cursor);
}

static void parse_new_bsd(Cursor *cursor)
{
    parse_bsd(cursor, false);
}

/* With no magic number to go by, everything must be as a C library would have written it. */
static void parse_old_bsd(Cursor *cursor)
{
    parse_bsd(cursor, true);
    if (cursor->fault)
        return;
    const BinLayout *layout = &g_array_index(cursor->raw->histograms, RawHistogram, 0).layout;
    const uint64_t text = layout->high - layout->low;
    bool sound = layout->bins >= 8 && text >= layout->bins && text / layout->bins <= 64;
    for (guint i = 0; i < cursor->raw->arcs->len; i++) {
        const RawArc *arc = &g_array_index(cursor->raw->arcs, RawArc, i);
        sound = sound && arc->from - layout->low <= text && arc->self - layout->low <= text;
    }
    if (!sound)
        cursor_fail(cursor, "this is not a gmon file of any known layout");
}

/* The first attempt that reads the whole file, else the one that made most sense of it. */
static Cursor parse(const Input *input, void (*layout)(Cursor *))
{
    Cursor best = {0};
    for (size_t i = 0; i < G_N_ELEMENTS(dialects) && (i == 0 || best.fault); i++) {
        Cursor attempt = cursor_start(input, dialects[i]);
        layout(&attempt);
        const bool better = i == 0 || (!attempt.fault && attempt.sense >= best.sense) ||
                            attempt.sense > best.sense ||
                            (attempt.sense == best.sense && attempt.record > best.record);
        cursor_clear(better ? &best : &attempt);
        if (better)
            best = attempt;
    }
    return best;
}

static bool is_gnu(const Input *input)
{
    /* The version's zero bytes tell it from a text that starts with the same word. */
    return input->size >= 4 && memcmp(input->data, "gmon", 4) == 0 &&
           (input->size == 4 || (unsigned char)input->data[4] < '\t');
}

static bool is_new_bsd(const Input *input)
{
    for (size_t i = 0; i < G_N_ELEMENTS(dialects); i++) {
        const size_t offset = 2 * (size_t)dialects[i].word_bytes + 4;
        if (input->size >= offset + 4 &&
            bytes_to_integer(input->data + offset, 4, dialects[i].big_endian) == BSD_VERSION)
            return true;
    }
    return false;
}

static Confidence probe_opening(const Input *opening)
{
    return confidence_if(is_gnu(opening) || is_new_bsd(opening), CONFIDENCE_CERTAIN);
}

static Confidence probe_old_bsd(const Input *input)
{
    g_auto(Cursor) cursor = parse(input, parse_old_bsd);
    return confidence_if(!cursor.fault, CONFIDENCE_POSSIBLE);
}

static void describe_run(const Cursor *cursor, Run *run)
{
    const bool unitless = cursor->unit && strcmp(cursor->unit, "seconds") != 0;
    run->method = METHOD_SAMPLING;
    run->clock = unitless ? RUN_CLOCK_UNKNOWN : RUN_CLOCK_CPU;
    run->flags |= RUN_ESTIMATED_TOTALS | (unitless ? RUN_NOT_TIME : 0);
    if (unitless)
        dictionary_set(run->facts, FACT_UNIT, cursor->unit);
    for (guint i = 0; i < cursor->raw->histograms->len; i++) {
        run->sample_period =
            MAX(run->sample_period, g_array_index(cursor->raw->histograms, RawHistogram, i).period);
    }
}

static bool read_gmon(Reading *reading, GError **error)
{
    const Input *input = reading->input;
    const bool old = !probe_opening(input);
    g_auto(Cursor) cursor = parse(input, old ? parse_old_bsd : is_gnu(input) ? parse_gnu : parse_new_bsd);
    if (cursor.fault && old)
        return reading_fail(reading, error, "this is not a gmon file of any known layout");
    if (cursor.fault)
        return reading_fail(reading, error, "at offset %zu: %s", cursor.record, cursor.fault);
    if (old) {
        run_note(reading->run, "sampling rate",
                 "The old BSD layout does not record the sampling rate; %d a second is assumed.",
                 OLD_BSD_RATE);
    }
    describe_run(&cursor, reading->run);
    Peer *peer = reading_peer(reading, NO_RANK);
    peer->raw = g_steal_pointer(&cursor.raw);
    peer->derive = DERIVE_TIMES_FROM_ARCS;
    return true;
}

const Format gmon_format = {
    .name = "gmon",
    .description = "gmon.out and gmon.sum, from programs built with -pg",
    .role = FILES_ARE_PEERS,
    .unranked = true,
    .probe_opening = probe_opening,
    .probe_whole = probe_old_bsd,
    .default_file_name = "gmon.out",
    .one_executable = true,
    .sampled_note = NOTE_SHARED_LIBRARIES,
    .derived_slots = &propagated_arc_times,
    .read = read_gmon,
};
