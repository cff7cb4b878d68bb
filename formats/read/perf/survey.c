#include "formats/read/perf/survey.h"

#include "formats/read/perf/lines.h"

#include <string.h>

enum { SURVEYED_LINES = 2000, SHORTEST_ADDRESS = 3 };

typedef struct {
    unsigned lines; /* that are neither blank, comments nor side-band records */
    unsigned chain_lines;
    unsigned samples; /* that have a frame */
    unsigned with_time;
    unsigned with_event;
    unsigned with_both;
    unsigned with_blank_header;
    unsigned without_frame; /* headers with both that no frame follows */
    bool has_recording_header;
} Counts;

static bool has_time_and_event(const PerfHeader *header)
{
    return header->has_time && header->event.length > 0;
}

static void count_sample(Counts *counts, const PerfHeader *header)
{
    counts->samples++;
    if (header->has_time)
        counts->with_time++;
    if (header->event.length > 0)
        counts->with_event++;
    if (has_time_and_event(header))
        counts->with_both++;
}

/* A short number may well be one of some other table. */
static bool has_telling_frame(const PerfHeader *header)
{
    return header->frame && strcspn(header->frame, BLANKS) >= SHORTEST_ADDRESS;
}

/* With -F +srcline one follows each frame of a chain, and is not the header of the next. */
static bool is_source_line(const char *line, const PerfHeader *as_header)
{
    PerfSourceLine source;
    return !as_header->has_time && !as_header->frame && perf_parse_source_line(line, &source);
}

static Counts count_lines(const Input *input)
{
    Counts counts = {0};
    PerfHeader above = {0}; /* of it, only the fields' presence outlasts its line */
    bool blank_above = true;
    bool awaits_chain = true;
    bool frame_above = false;
    g_auto(Lines) lines = lines_start(input);
    for (char *line; counts.lines < SURVEYED_LINES && (line = lines_next(&lines));) {
        g_strchomp(line);
        const PerfHeader header = perf_parse_header(line);
        if (g_str_has_prefix(line, "# captured on"))
            counts.has_recording_header = true;
        if (perf_is_side_band(&header) || (line[0] == '#' && !header.has_time))
            continue;
        if (*line != '\0')
            counts.lines++;
        if (frame_above && is_source_line(line, &header))
            continue;

        const bool loose_frame = perf_is_loose_frame(line, &header);
        const bool under_header = awaits_chain && (above.has_time || above.event.length > 0);
        if (perf_is_chain_line(line) || (loose_frame && under_header)) {
            counts.chain_lines++;
            if (awaits_chain)
                count_sample(&counts, &above);
            if (awaits_chain && blank_above)
                counts.with_blank_header++;
            awaits_chain = false;
            frame_above = true;
            continue;
        }
        if (awaits_chain && has_time_and_event(&above))
            counts.without_frame++;
        if (has_telling_frame(&header))
            count_sample(&counts, &header);
        above = header;
        blank_above = *line == '\0';
        frame_above = header.frame != NULL;
        awaits_chain = !has_telling_frame(&header) && !loose_frame;
    }
    return counts;
}

static Confidence judge(const Counts *counts)
{
    if (counts->with_both > 0)
        return CONFIDENCE_LIKELY;
    /* Half, since a line of source may follow each frame. */
    const bool mostly_frames =
        counts->samples > 0 && (counts->samples + counts->chain_lines) * 2 >= counts->lines;
    if (mostly_frames)
        return CONFIDENCE_LIKELY;
    const bool lacks_symbols = counts->without_frame * 2 > counts->lines;
    return confidence_if(lacks_symbols || counts->has_recording_header, CONFIDENCE_POSSIBLE);
}

PerfSurvey perf_survey(const Input *input)
{
    const Counts counts = count_lines(input);
    return (PerfSurvey){.confidence = judge(&counts),
                        .has_time = counts.with_time * 2 > counts.samples,
                        .has_event = counts.with_event * 2 > counts.samples,
                        .blank_headers = counts.with_blank_header * 2 > counts.samples};
}
