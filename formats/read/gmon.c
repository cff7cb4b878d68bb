/* gmon.out, as programs built with -pg write it. W is the size of an address, 4 or 8.
 *
 * GNU      "gmon", u32 version, 12 spare bytes; then tagged records in any order:
 *            0  low W, high W, u32 bins, u32 rate, 15 bytes of unit, 1 of abbreviation, u16 x bins
 *            1  from W, self W, u32 calls
 *            2  u32 or W count, then (address W, executions W) x count
 *               In version 0: the count, a string, then
 *               (executions W, address W, 2 strings, u32 line) x count
 * 4.4BSD   low W, high W, u32 offset of the arcs, u32 0x51879, u32 rate, u32 bits in a bin, 2 x u32 spare;
 *          the bins; then (from W, self W, calls W) to the end
 * old BSD  the same without the fields from 0x51879 to the spare ones
 *
 * No layout states W, and the BSD ones do not state the byte order, so each dialect is tried in turn. */
#include "formats/format.h"
#include "lib/model/raw.h"
#include "lib/util/bits.h"
#include "lib/util/byte_cursor.h"

#include <inttypes.h>

#define GNU_MAGIC "gmon"
#define UNIT_OF_TIME "seconds"

enum { U16 = 2, U32 = 4, U64 = 8 }; /* widths in bytes */
enum { GNU_SPARE_BYTES = 12, GNU_UNIT_BYTES = 15, GNU_ABBREVIATION_BYTES = 1, GNU_LAST_VERSION = 1 };
enum { TAG_BYTES = 1, TAG_HISTOGRAM = 0, TAG_ARC = 1, TAG_BLOCKS = 2 };
enum { BSD_VERSION = 0x51879, BSD_SPARE_BYTES = 8, OLD_BSD_RATE = 100 };

typedef struct {
    unsigned word_bytes;
    bool big_endian;
    bool wide_block_count; /* glibc writes the count of a block record in W bytes, gprof in 4 */
} Dialect;

static const Dialect dialects[] = {
    {.word_bytes = 8},
    {.word_bytes = 4},
    {.word_bytes = 8, .big_endian = true},
    {.word_bytes = 4, .big_endian = true},
    {.word_bytes = 8, .wide_block_count = true},
    {.word_bytes = 8, .big_endian = true, .wide_block_count = true},
};

/* An attempt to read the file in one dialect. */
typedef struct {
    Dialect dialect;
    ByteCursor cursor;
    size_t record_offset; /* where the current record began */
    GError *fault;        /* why the attempt failed, without the file's name; NULL if it did not */
    unsigned evidence;    /* for the dialect: a point for the version, and for each histogram of seconds */
    RawProfile *raw;
    const char *unit; /* of the histograms; NULL before the first */
} Attempt;

static Attempt attempt_start(const Input *input, Dialect dialect)
{
    return (Attempt){
        .dialect = dialect,
        .cursor = byte_cursor_start(input->data, input->size, dialect.big_endian),
        .raw = raw_profile_create(dialect.word_bytes, dialect.big_endian),
    };
}

static void attempt_clear(Attempt *attempt)
{
    g_clear_error(&attempt->fault);
    raw_profile_destroy(attempt->raw);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Attempt, attempt_clear)

#define attempt_fail(attempt, ...) fail(&(attempt)->fault, ERROR_INPUT, __VA_ARGS__)

/* Call after taking the fields of `what`. */
static bool check_not_cut(Attempt *attempt, const char *what)
{
    if (!attempt->cursor.failed)
        return true;
    return attempt_fail(
        attempt,
        "the file is cut short: it ends after %zu bytes, inside %s. Was the disk full, or the "
        "copy interrupted? Copy it or run the program again",
        attempt->cursor.size, what);
}

static uint32_t take_u32(Attempt *attempt)
{
    return (uint32_t)byte_cursor_take_integer(&attempt->cursor, U32);
}

static uint64_t take_word(Attempt *attempt)
{
    return byte_cursor_take_integer(&attempt->cursor, attempt->dialect.word_bytes);
}

static bool take_count(Attempt *attempt, const char *what, Figure *count)
{
    const uint64_t word = take_word(attempt);
    if (word > INT64_MAX)
        return attempt_fail(attempt, "%s has a count past 2^63; the file is damaged", what);
    *count = (Figure)word;
    return true;
}

enum { BINS_AT_ONCE = 64 };

/* A bit for each of the bins that have samples. The usual ones are tested in vector code. */
static inline __attribute__((always_inline)) uint64_t sampled_bins(const uint8_t *bytes, size_t bins_left,
                                                                   unsigned width)
{
    uint8_t is_sampled[BINS_AT_ONCE];
    if (width == U16 && bins_left >= BINS_AT_ONCE) {
        for (size_t i = 0; i < BINS_AT_ONCE; i++) {
            uint16_t samples = 0;
            memcpy(&samples, bytes + i * U16, U16);
            is_sampled[i] = samples != 0;
        }
    } else {
        for (size_t i = 0; i < BINS_AT_ONCE; i++)
            is_sampled[i] = i < bins_left && bytes_to_integer(bytes + i * width, width, false) != 0;
    }
    return bits_of_bytes(is_sampled);
}

/* Keeps the bins that have samples, which are few. False if one has more than 32 bits of them. */
static inline __attribute__((always_inline)) bool collect_bins(RawHistogram *histogram, const uint8_t *bytes,
                                                               unsigned width, bool big_endian)
{
    enum { FIRST_CAPACITY = 1024, GROWTH = 4 };
    const size_t bins = histogram->layout.bins;
    size_t count = 0;
    size_t capacity = 0;
    uint64_t all_samples = 0;
    uint64_t fullest = 0;
    for (size_t first = 0; first < bins; first += BINS_AT_ONCE) {
        const uint8_t *block = bytes + first * width;
        uint64_t sampled = sampled_bins(block, bins - first, width);
        if (count + BINS_AT_ONCE > capacity) {
            capacity = capacity * GROWTH + FIRST_CAPACITY;
            histogram->bins = g_renew(RawBin, histogram->bins, capacity);
        }
        RawBin *kept = histogram->bins;
        for (unsigned bit; take_lowest_bit(&sampled, &bit);) {
            const uint64_t samples = bytes_to_integer(block + (size_t)bit * width, width, big_endian);
            kept[count++] = (RawBin){.index = (uint32_t)first + bit, .samples = (uint32_t)samples};
            all_samples += samples;
            fullest = MAX(fullest, samples);
        }
    }
    histogram->count = count;
    histogram->samples = all_samples;
    histogram->fullest_bin = (uint32_t)fullest;
    return fullest <= UINT32_MAX;
}

typedef struct {
    BinLayout layout;
    unsigned bin_bytes;
    uint32_t rate; /* samples for each unit; 0 if the writer did not know */
    bool in_seconds;
} HistogramHeader;

/* Sets what one sample stands for, and the attempt's unit. */
static bool settle_unit(Attempt *attempt, const HistogramHeader *header, Figure *period)
{
    if (header->in_seconds && header->rate > SECOND) {
        return attempt_fail(attempt, "the histogram claims %" PRIu32 " samples a second; the file is damaged",
                            header->rate);
    }
    const bool timed = header->in_seconds && header->rate > 0;
    const char *unit = timed ? UNIT_OF_TIME : "samples";
    if (attempt->unit && strcmp(attempt->unit, unit) != 0) {
        return attempt_fail(attempt, "one histogram counts %s and another %s, which cannot be added",
                            attempt->unit, unit);
    }
    attempt->unit = unit;
    *period = timed ? figure_round((double)SECOND / header->rate) : 1;
    return true;
}

static bool take_bins(Attempt *attempt, const HistogramHeader *header)
{
    const BinLayout *layout = &header->layout;
    if (layout->low > layout->high || (layout->low == layout->high && layout->bins > 0)) {
        return attempt_fail(attempt,
                            "the histogram runs from 0x%" PRIx64 " to 0x%" PRIx64 "; the file is damaged",
                            layout->low, layout->high);
    }
    RawHistogram histogram = {.layout = *layout};
    if (!settle_unit(attempt, header, &histogram.period))
        return false;
    const uint8_t *bytes =
        byte_cursor_take_bytes(&attempt->cursor, (uint64_t)layout->bins * header->bin_bytes);
    if (!check_not_cut(attempt, "the histogram"))
        return false;

    /* The usual width and order are given as constants, so that they are compiled on their own. */
    const bool big_endian = attempt->dialect.big_endian;
    const bool fits = header->bin_bytes == U16 && !big_endian
                          ? collect_bins(&histogram, bytes, U16, false)
                          : collect_bins(&histogram, bytes, header->bin_bytes, big_endian);
    g_array_append_val(attempt->raw->histograms, histogram);
    if (!fits)
        return attempt_fail(attempt, "a histogram bin has more than 2^32 samples; the file is damaged");
    return true;
}

static bool take_gnu_histogram(Attempt *attempt)
{
    const uint64_t low = take_word(attempt);
    const uint64_t high = take_word(attempt);
    const uint32_t bins = take_u32(attempt);
    const uint32_t rate = take_u32(attempt);
    const uint8_t *unit = byte_cursor_take_bytes(&attempt->cursor, GNU_UNIT_BYTES + GNU_ABBREVIATION_BYTES);
    if (!check_not_cut(attempt, "the histogram's header"))
        return false;
    const HistogramHeader header = {
        .layout = bin_layout(low, high, bins, attempt->dialect.word_bytes),
        .bin_bytes = U16,
        .rate = rate,
        .in_seconds = strncmp((const char *)unit, UNIT_OF_TIME, GNU_UNIT_BYTES) == 0,
    };
    if (header.in_seconds)
        attempt->evidence++;
    return take_bins(attempt, &header);
}

static inline __attribute__((always_inline)) void convert_gnu_arcs(RawArc *arcs,
                                                                   const uint8_t *after_first_tag,
                                                                   guint count, unsigned word_bytes,
                                                                   bool big_endian)
{
    const size_t record_bytes = TAG_BYTES + 2 * (size_t)word_bytes + U32;
    for (guint i = 0; i < count; i++) {
        const uint8_t *from = after_first_tag + i * record_bytes;
        const uint8_t *self = from + word_bytes;
        const uint8_t *calls = self + word_bytes;
        arcs[i].from = bytes_to_integer(from, word_bytes, big_endian);
        arcs[i].self = bytes_to_integer(self, word_bytes, big_endian);
        arcs[i].calls = (Figure)bytes_to_integer(calls, U32, big_endian);
    }
}

/* Arcs come by the hundred thousand, so all that follow one another are taken at once. */
static bool take_gnu_arcs(Attempt *attempt)
{
    ByteCursor *cursor = &attempt->cursor;
    const unsigned word_bytes = attempt->dialect.word_bytes;
    const size_t record_bytes = TAG_BYTES + 2 * (size_t)word_bytes + U32;
    guint count = 1;
    for (size_t next = attempt->record_offset + record_bytes; next < cursor->size; next += record_bytes) {
        if (cursor->bytes[next] != TAG_ARC)
            break;
        count++;
    }
    attempt->record_offset += (count - 1) * record_bytes; /* only the last can be cut short */
    const uint8_t *after_first_tag = byte_cursor_take_bytes(cursor, count * record_bytes - TAG_BYTES);
    if (!check_not_cut(attempt, "a call arc"))
        return false;

    GArray *all_arcs = attempt->raw->arcs;
    g_array_set_size(all_arcs, all_arcs->len + count);
    RawArc *arcs = &g_array_index(all_arcs, RawArc, all_arcs->len - count);
    /* As with bins, the usual dialect is compiled on its own. */
    if (word_bytes == U64 && !cursor->big_endian) {
        convert_gnu_arcs(arcs, after_first_tag, count, U64, false);
    } else {
        convert_gnu_arcs(arcs, after_first_tag, count, word_bytes, cursor->big_endian);
    }
    return true;
}

#define BLOCK_RECORD "a basic-block record"

static bool take_gnu_block(Attempt *attempt, uint32_t version)
{
    RawBlock block = {0};
    if (version == 0) {
        if (!take_count(attempt, BLOCK_RECORD, &block.count))
            return false;
        block.address = take_word(attempt);
        /* Its file, routine and line are known better from the executable. */
        byte_cursor_take_string(&attempt->cursor);
        byte_cursor_take_string(&attempt->cursor);
        take_u32(attempt);
    } else {
        block.address = take_word(attempt);
        if (!take_count(attempt, BLOCK_RECORD, &block.count))
            return false;
    }
    g_array_append_val(attempt->raw->blocks, block);
    return true;
}

static bool take_gnu_blocks(Attempt *attempt, uint32_t version)
{
    const uint64_t count = attempt->dialect.wide_block_count ? take_word(attempt) : take_u32(attempt);
    if (version == 0)
        byte_cursor_take_string(&attempt->cursor);
    for (uint64_t i = 0; i < count && !attempt->cursor.failed; i++) {
        if (!take_gnu_block(attempt, version))
            return false;
    }
    return check_not_cut(attempt, BLOCK_RECORD);
}

static bool take_gnu_record(Attempt *attempt, uint32_t version)
{
    const uint64_t tag = byte_cursor_take_integer(&attempt->cursor, TAG_BYTES);
    attempt->record_offset = attempt->cursor.value_offset;
    switch (tag) {
    case TAG_HISTOGRAM:
        return take_gnu_histogram(attempt);
    case TAG_ARC:
        return take_gnu_arcs(attempt);
    case TAG_BLOCKS:
        return take_gnu_blocks(attempt, version);
    default:
        return attempt_fail(attempt,
                            "unknown record type %" PRIu64
                            "; the file is damaged. If several processes wrote "
                            "it at once, set GMON_OUT_PREFIX to give each its own",
                            tag);
    }
}

static bool parse_gnu(Attempt *attempt)
{
    ByteCursor *cursor = &attempt->cursor;
    byte_cursor_take_bytes(cursor, strlen(GNU_MAGIC));
    const uint32_t version = take_u32(attempt);
    if (version > GNU_LAST_VERSION) {
        return attempt_fail(attempt, "this is version %" PRIu32 " of the gmon format; only 0 and 1 are known",
                            version);
    }
    attempt->evidence++;
    byte_cursor_take_bytes(cursor, GNU_SPARE_BYTES);
    if (!check_not_cut(attempt, "the header"))
        return false;
    if (!byte_cursor_has_more(cursor)) {
        return attempt_fail(attempt,
                            "the file is cut short: nothing follows its header. Run the program again");
    }
    while (byte_cursor_has_more(cursor)) {
        if (!take_gnu_record(attempt, version))
            return false;
    }
    return true;
}

static bool take_bsd_arcs(Attempt *attempt)
{
    while (byte_cursor_has_more(&attempt->cursor)) {
        attempt->record_offset = attempt->cursor.offset;
        RawArc arc = {0};
        arc.from = take_word(attempt);
        arc.self = take_word(attempt);
        if (!take_count(attempt, "a call arc", &arc.calls))
            return false;
        g_array_append_val(attempt->raw->arcs, arc);
    }
    return check_not_cut(attempt, "a call arc");
}

typedef struct {
    uint64_t low;
    uint64_t high;
    size_t arcs_offset;
    uint32_t rate;
    unsigned bin_bytes;
} BsdHeader;

static BsdHeader take_old_bsd_header(Attempt *attempt)
{
    BsdHeader header = {.rate = OLD_BSD_RATE, .bin_bytes = U16};
    header.low = take_word(attempt);
    header.high = take_word(attempt);
    header.arcs_offset = take_u32(attempt);
    return header;
}

static bool take_bsd_body(Attempt *attempt, const BsdHeader *header)
{
    if (!check_not_cut(attempt, "the header"))
        return false;
    const size_t bins_offset = attempt->cursor.offset;
    if (header->arcs_offset < bins_offset || (header->arcs_offset - bins_offset) % header->bin_bytes != 0) {
        return attempt_fail(attempt,
                            "the header gives an impossible size for the histogram; the file is damaged");
    }
    attempt->raw->bsd = true;
    attempt->record_offset = bins_offset;
    const uint32_t bins = (uint32_t)((header->arcs_offset - bins_offset) / header->bin_bytes);
    const HistogramHeader histogram = {
        .layout = bin_layout(header->low, header->high, bins, 1),
        .bin_bytes = header->bin_bytes,
        .rate = header->rate,
        .in_seconds = true,
    };
    if (!take_bins(attempt, &histogram))
        return false;
    return take_bsd_arcs(attempt);
}

static bool parse_new_bsd(Attempt *attempt)
{
    BsdHeader header = take_old_bsd_header(attempt);
    if (take_u32(attempt) != BSD_VERSION)
        return attempt_fail(attempt, "this is not a 4.4BSD profile");
    attempt->evidence++;
    header.rate = take_u32(attempt);
    /* FreeBSD gives the bits in a bin, negated if bins are signed. Other systems leave anything here. */
    const int64_t signed_bits = (int32_t)take_u32(attempt);
    const int64_t bits = ABS(signed_bits);
    if (bits == 32 || bits == 64)
        header.bin_bytes = (unsigned)bits / CHAR_BIT;
    byte_cursor_take_bytes(&attempt->cursor, BSD_SPARE_BYTES);
    return take_bsd_body(attempt, &header);
}

static bool is_as_a_c_library_writes(const RawProfile *raw)
{
    enum { FEWEST_BINS = 8, MOST_BYTES_IN_A_BIN = 64 };
    const BinLayout *layout = &g_array_index(raw->histograms, RawHistogram, 0).layout;
    if (layout->bins < FEWEST_BINS)
        return false;
    const uint64_t bytes_in_a_bin = (layout->high - layout->low) / layout->bins;
    if (bytes_in_a_bin < 1 || bytes_in_a_bin > MOST_BYTES_IN_A_BIN)
        return false;
    for (guint i = 0; i < raw->arcs->len; i++) {
        const RawArc *arc = &g_array_index(raw->arcs, RawArc, i);
        if (MIN(arc->from, arc->self) < layout->low || MAX(arc->from, arc->self) > layout->high)
            return false;
    }
    return true;
}

/* There is no magic number to go by. */
static bool parse_old_bsd(Attempt *attempt)
{
    const BsdHeader header = take_old_bsd_header(attempt);
    if (!take_bsd_body(attempt, &header))
        return false;
    if (!is_as_a_c_library_writes(attempt->raw))
        return attempt_fail(attempt, "its addresses are not those of a program");
    return true;
}

static bool is_better(const Attempt *attempt, const Attempt *failed)
{
    if (attempt->evidence != failed->evidence)
        return attempt->evidence > failed->evidence;
    return !attempt->fault || attempt->record_offset > failed->record_offset;
}

/* The first attempt that reads the whole file, unless an earlier one has more evidence. Else the one that
 * made most sense of it, for its fault. */
static Attempt try_dialects(const Input *input, bool (*parse)(Attempt *attempt))
{
    Attempt best = attempt_start(input, dialects[0]);
    parse(&best);
    for (size_t i = 1; i < G_N_ELEMENTS(dialects) && best.fault; i++) {
        Attempt attempt = attempt_start(input, dialects[i]);
        parse(&attempt);
        if (is_better(&attempt, &best)) {
            attempt_clear(&best);
            best = attempt;
        } else {
            attempt_clear(&attempt);
        }
    }
    return best;
}

static bool is_gnu(const Input *input)
{
    if (!input_starts_with(input, GNU_MAGIC))
        return false;
    /* The version's first byte tells it from a text that starts with the same word. */
    const size_t version_offset = strlen(GNU_MAGIC);
    return input->size == version_offset || (unsigned char)input->data[version_offset] < '\t';
}

static bool is_new_bsd(const Input *input)
{
    for (size_t i = 0; i < G_N_ELEMENTS(dialects); i++) {
        ByteCursor cursor = byte_cursor_start(input->data, input->size, dialects[i].big_endian);
        byte_cursor_take_bytes(&cursor, 2 * (size_t)dialects[i].word_bytes + U32);
        if (byte_cursor_take_integer(&cursor, U32) == BSD_VERSION)
            return true;
    }
    return false;
}

static Confidence probe_magic(const Input *opening)
{
    return confidence_if(is_gnu(opening) || is_new_bsd(opening), CONFIDENCE_CERTAIN);
}

static Confidence probe_old_bsd(const Input *input)
{
    g_auto(Attempt) attempt = try_dialects(input, parse_old_bsd);
    return confidence_if(!attempt.fault, CONFIDENCE_POSSIBLE);
}

static Counter counter_of(const Attempt *attempt)
{
    const bool is_time = !attempt->unit || strcmp(attempt->unit, UNIT_OF_TIME) == 0;
    Counter counter = is_time ? counter_of_time(NULL) : counter_of_events(attempt->unit);
    counter.clock = is_time ? RUN_CLOCK_CPU : RUN_CLOCK_UNKNOWN;
    counter.method = METHOD_SAMPLING;
    const GArray *histograms = attempt->raw->histograms;
    for (guint i = 0; i < histograms->len; i++)
        counter.sample_period = MAX(counter.sample_period, g_array_index(histograms, RawHistogram, i).period);
    return counter;
}

static void add_profile(Reading *reading, Attempt *attempt)
{
    *reading->counter = counter_of(attempt);
    reading->run->flags |= RUN_ESTIMATED_TOTALS | RUN_ARCS_PROPAGATED | RUN_SAMPLES_PACKED;
    Peer *peer = reading_peer(reading, NO_RANK);
    peer->raw = g_steal_pointer(&attempt->raw);
    peer->derive = DERIVE_TIMES_FROM_ARCS;
}

static bool read_old_bsd(Reading *reading, GError **error)
{
    g_auto(Attempt) attempt = try_dialects(reading->input, parse_old_bsd);
    if (attempt.fault)
        return reading_fail(reading, error, "this is not a gmon file of any known layout");
    run_note(reading->run, "sampling rate",
             "The old BSD layout does not record the sampling rate; %d a second is assumed.", OLD_BSD_RATE);
    add_profile(reading, &attempt);
    return true;
}

static bool read_gmon(Reading *reading, GError **error)
{
    const Input *input = reading->input;
    if (!is_gnu(input) && !is_new_bsd(input))
        return read_old_bsd(reading, error);
    g_auto(Attempt) attempt = try_dialects(input, is_gnu(input) ? parse_gnu : parse_new_bsd);
    if (attempt.fault) {
        return reading_fail(reading, error, "at offset %zu: %s", attempt.record_offset,
                            attempt.fault->message);
    }
    add_profile(reading, &attempt);
    return true;
}

const Format gmon_format = {
    .name = "gmon",
    .description = "gmon.out and gmon.sum, from programs built with -pg",
    .usual_name = "gmon.out*",
    .probe_opening = probe_magic,
    .probe_whole = probe_old_bsd,
    .default_file_name = "gmon.out",
    .role = FILES_ARE_PEERS,
    .unranked = true,
    .one_executable = true,
    .gives_addresses = true,
    .misses_libraries = true,
    .sampled_note = NOTE_SHARED_LIBRARIES,
    .read = read_gmon,
};
