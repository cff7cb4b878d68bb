/* Sorting the lines into samples. A line belongs to the sample above it only if nothing stands between them:
 * frames under a blank or stray line have lost their header, and are left out with a warning. */
#include "formats/read/perf/samples.h"

#include "formats/read/perf/survey.h"
#include "lib/model/line_notes.h"
#include "lib/util/limits.h"

#include <string.h>

enum { STRING_BLOCK_BYTES = 64 * 1024 };

/* What the lines so far leave open. */
typedef enum {
    OPEN_NOTHING,
    OPEN_SAMPLE,
    OPEN_RECORD,      /* a side-band record, which may go on in indented lines */
    OPEN_LOST_SAMPLE, /* frames without a header */
} Open;

typedef struct {
    Reading *reading;
    PerfSamples *samples;
    PerfSurvey survey;
    GHashTable *sites_by_text;
    GString *scratch;
    Open open;
    size_t stray_lines;
    /* The open sample. A header is taken on trial: the lines after it may show that it was none. */
    PerfSample sample;
    PerfHeader header; /* its texts are not kept */
    GString *event_name;
    bool comment;
} Parser;

static void event_destroy(gpointer pointer)
{
    PerfEvent *event = pointer;
    g_free(event->name);
    g_free(event->counted);
    g_free(event);
}

void perf_samples_init(PerfSamples *samples)
{
    *samples = (PerfSamples){.samples = g_array_new(FALSE, FALSE, sizeof(PerfSample)),
                             .events = g_ptr_array_new_with_free_func(event_destroy),
                             .events_by_name = g_hash_table_new(g_str_hash, g_str_equal),
                             .frames = g_ptr_array_new(),
                             .sites = g_ptr_array_new_with_free_func(g_free),
                             .strings = g_string_chunk_new(STRING_BLOCK_BYTES)};
}

void perf_samples_clear(PerfSamples *samples)
{
    g_array_unref(samples->samples);
    g_hash_table_unref(samples->events_by_name);
    g_ptr_array_unref(samples->events);
    g_ptr_array_unref(samples->frames);
    g_ptr_array_unref(samples->sites);
    g_string_chunk_free(samples->strings);
}

static void parser_clear(Parser *parser)
{
    g_hash_table_unref(parser->sites_by_text);
    g_string_free(parser->scratch, TRUE);
    g_string_free(parser->event_name, TRUE);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Parser, parser_clear)

static const char *assign_word(GString *string, PerfWord word)
{
    g_string_truncate(string, 0);
    g_string_append_len(string, word.start, (gssize)word.length);
    return string->str;
}

static void warn_of_line(const Parser *parser, unsigned line, const char *message)
{
    run_note_line(parser->reading->run, input_name(parser->reading->input), line, message);
}

static void count_stray_line(Parser *parser, unsigned line)
{
    parser->stray_lines++;
    warn_of_line(parser, line, "this line is no part of a sample, and is left out");
}

/* Most frames repeat, and are taken apart only once. */
static PerfSite *add_site(Parser *parser, const char *text)
{
    PerfSite *site = g_hash_table_lookup(parser->sites_by_text, text);
    if (site)
        return site;
    GStringChunk *strings = parser->samples->strings;
    site = g_new0(PerfSite, 1);
    site->frame = perf_split_frame(g_string_chunk_insert(strings, text));
    g_ptr_array_add(parser->samples->sites, site);
    g_hash_table_insert(parser->sites_by_text, g_string_chunk_insert(strings, text), site);
    return site;
}

static void add_frame(Parser *parser, const char *text)
{
    g_ptr_array_add(parser->samples->frames, add_site(parser, skip_blanks(text)));
    parser->sample.frame_count++;
}

static void keep_sample(Parser *parser)
{
    const PerfHeader *header = &parser->header;
    if (header->oddity != ODD_NONE)
        warn_of_line(parser, parser->sample.header_line, oddity_words(header->oddity));
    if (header->has_period && !figure_known(header->period))
        return;
    PerfEvent *event = perf_samples_add_event(parser->samples, parser->event_name->str);
    parser->sample.event = event;
    parser->sample.weight = header->has_period ? header->period : 1;
    if (event->samples == 0)
        event->has_periods = header->has_period;
    if (parser->sample.frame_count > 0)
        event->has_frames = true;
    event->samples++;
    event->weight += (double)parser->sample.weight;
    g_array_append_val(parser->samples->samples, parser->sample);
}

/* Without a frame, only a time or a known event shows that a line was a header. */
static bool is_sure_header(const Parser *parser)
{
    if (parser->header.has_time)
        return true;
    return parser->event_name->len > 0 &&
           g_hash_table_contains(parser->samples->events_by_name, parser->event_name->str);
}

static void end_sample(Parser *parser)
{
    const bool was_open = parser->open == OPEN_SAMPLE;
    parser->open = OPEN_NOTHING;
    if (!was_open)
        return;
    if (parser->sample.frame_count > 0 || is_sure_header(parser)) {
        keep_sample(parser);
    } else if (!parser->comment) {
        count_stray_line(parser, parser->sample.header_line);
    }
}

static void begin_sample(Parser *parser, const PerfHeader *header)
{
    const char *command = assign_word(parser->scratch, header->command);
    parser->open = OPEN_SAMPLE;
    parser->header = *header;
    parser->comment = command[0] == '#';
    parser->sample = (PerfSample){.command = g_string_chunk_insert_const(parser->samples->strings, command),
                                  .pid = header->pid,
                                  .tid = header->tid,
                                  .first_frame = parser->samples->frames->len,
                                  .header_line = parser->reading->lines.number};
    /* In a file without events, what looks like one is the end of a command. */
    assign_word(parser->event_name, parser->survey.has_event ? header->event : (PerfWord){.start = ""});
    if (header->frame)
        add_frame(parser, header->frame);
}

static bool read_chain_frame(Parser *parser, const char *line, GError **error)
{
    Reading *reading = parser->reading;
    if (!perf_is_frame(line)) {
        return reading_fail(reading, error,
                            "expected a frame: an address, then a symbol; unless the file is cut "
                            "short, " PERF_SCRIPT_ADVICE);
    }
    if (parser->survey.blank_headers && parser->open == OPEN_NOTHING) {
        const PerfHeader blank = perf_parse_header("");
        begin_sample(parser, &blank);
    }
    if (parser->open != OPEN_SAMPLE) {
        if (parser->open != OPEN_LOST_SAMPLE)
            reading_warn(reading, "the frames from here on have no sample's header, and are left out");
        parser->open = OPEN_LOST_SAMPLE;
        parser->stray_lines++;
        return true;
    }
    PerfSample *sample = &parser->sample;
    if (!sample->has_chain) {
        /* What looked like a frame in the header was the address of the sample's data. */
        sample->has_chain = true;
        sample->first_frame = parser->samples->frames->len;
        sample->frame_count = 0;
    }
    if (sample->frame_count == LIMIT_PATH_DEPTH)
        return reading_fail(reading, error, "a stack may have %d frames at most", LIMIT_PATH_DEPTH);
    add_frame(parser, line);
    return true;
}

/* Gives the sample's last frame the mark that perf moved to its line of source. */
static void mark_inlined(Parser *parser)
{
    GPtrArray *frames = parser->samples->frames;
    const PerfSite *site = frames->pdata[frames->len - 1];
    g_string_printf(parser->scratch, "%" G_GINT64_MODIFIER "x %s (inlined)", site->frame.address,
                    site->frame.symbol ? site->frame.symbol : "[unknown]");
    frames->pdata[frames->len - 1] = add_site(parser, parser->scratch->str);
}

static void read_source_line(Parser *parser, const PerfSourceLine *source)
{
    if (source->inlined)
        mark_inlined(parser);
    PerfSample *sample = &parser->sample;
    if (sample->frame_count == 1 && source->line > 0) {
        sample->file = catalog_add_text(parser->reading->catalog, assign_word(parser->scratch, source->file));
        sample->line = source->line;
    }
}

static void read_side_band(Parser *parser, const PerfHeader *header)
{
    parser->open = OPEN_RECORD;
    if (g_str_has_prefix(header->rest, "PERF_RECORD_LOST"))
        reading_warn(parser->reading, "perf lost samples here; `perf record -m` gives it a larger buffer");
}

static bool has_fields_of_file(const Parser *parser, const PerfHeader *header)
{
    if (parser->survey.has_time && !header->has_time)
        return false;
    return !parser->survey.has_event || header->event.length > 0;
}

/* Takes an indented line that goes on with what is open, and says whether it was one. */
static bool read_continuation(Parser *parser, const char *line)
{
    PerfSourceLine source;
    const bool after_frame = parser->open == OPEN_SAMPLE && parser->sample.frame_count > 0;
    if (after_frame && perf_parse_source_line(line, &source)) {
        read_source_line(parser, &source);
        return true;
    }
    if (parser->open == OPEN_LOST_SAMPLE)
        return perf_parse_source_line(line, &source);
    return parser->open == OPEN_RECORD && strchr(line, '[') && is_blank(*line);
}

static bool is_within_chain(const Parser *parser)
{
    return parser->open == OPEN_SAMPLE && parser->sample.has_chain;
}

static bool read_line(Parser *parser, const char *line, GError **error)
{
    if (perf_is_chain_line(line))
        return read_chain_frame(parser, line, error);
    if (*line == '\0' || perf_is_trailer(line)) {
        end_sample(parser);
        return true;
    }
    const PerfHeader header = perf_parse_header(line);
    if (perf_is_side_band(&header)) {
        end_sample(parser);
        read_side_band(parser, &header);
        return true;
    }
    const bool surely_header = header.has_time || header.frame;
    if (!surely_header && read_continuation(parser, line))
        return true;
    /* The frames on both sides of a damaged one would make a false stack. */
    const bool damaged_frame = is_within_chain(parser) && is_blank(*line) && !surely_header;
    if (damaged_frame || perf_is_loose_frame(line, &header))
        return read_chain_frame(parser, line, error);

    end_sample(parser);
    if (has_fields_of_file(parser, &header)) {
        begin_sample(parser, &header);
    } else if (line[0] != '#') {
        count_stray_line(parser, parser->reading->lines.number);
    }
    return true;
}

/* The last frame of a file that lacks its last newline may have lost the end of its symbol. */
static void check_last_frame(const Parser *parser)
{
    const GPtrArray *frames = parser->samples->frames;
    if (parser->reading->lines.ended || parser->open != OPEN_SAMPLE || frames->len < 2)
        return;
    const PerfSite *last = frames->pdata[frames->len - 1];
    const PerfSite *before = frames->pdata[frames->len - 2];
    if (before->frame.object && last->frame.symbol && !last->frame.object && !last->frame.inlined)
        reading_warn(parser->reading, "the file ends in the middle of a frame; copy it again");
}

static bool has_sample_with_frame(const PerfSamples *samples)
{
    for (guint i = 0; i < samples->events->len; i++) {
        const PerfEvent *event = samples->events->pdata[i];
        if (event->has_frames)
            return true;
    }
    return false;
}

static bool check_outcome(const Parser *parser, GError **error)
{
    const PerfSamples *samples = parser->samples;
    const Input *input = parser->reading->input;
    if (!has_sample_with_frame(samples)) {
        return fail(error, ERROR_INPUT,
                    "%s: found no sample with a symbol; if `perf report` shows some, " PERF_SCRIPT_ADVICE,
                    input->path);
    }
    if (parser->stray_lines > 1) {
        run_note(parser->reading->run, "stray lines", "%zu lines of %s were left out, and %u samples read",
                 parser->stray_lines, input_name(input), samples->samples->len);
    }
    return true;
}

bool perf_samples_read(PerfSamples *samples, Reading *reading, GError **error)
{
    g_auto(Parser) parser = {.reading = reading,
                             .samples = samples,
                             .survey = perf_survey(reading->input),
                             .sites_by_text = g_hash_table_new(g_str_hash, g_str_equal),
                             .scratch = g_string_new(NULL),
                             .event_name = g_string_new(NULL)};
    for (char *line; (line = lines_next(&reading->lines));) {
        if (!read_line(&parser, g_strchomp(line), error))
            return false;
    }
    check_last_frame(&parser);
    end_sample(&parser);
    return check_outcome(&parser, error);
}
