/* The text that gcov -i wrote up to gcc 8, and that llvm-cov gcov -i still writes. */
#include "formats/read/counts/counts.h"
#include "formats/scan.h"

#include <string.h>

static Confidence probe(const Input *input)
{
    g_auto(Lines) lines = lines_start(input);
    const char *line = lines_next_filled(&lines);
    return confidence_if(line && (scan_word(&line, "file:") || scan_word(&line, "version:")) &&
                             input_contains(input, "\nlcount:"),
                         CONFIDENCE_CERTAIN);
}

/* LINE,COUNT[,UNEXECUTED] */
static bool read_count(Section *section, const char *at, GError **error)
{
    int64_t line = 0;
    Count count;
    if (!scan_signed(&at, &line) || !scan_word(&at, ",") || !scan_executions(section->reading, &at, &count) ||
        (*at && *at != ','))
        return reading_fail(section->reading, error, "expected lcount:LINE,COUNT; run gcov again");
    return section_add_line(section, line, count, NULL, error);
}

/* LINE,[END,]COUNT,NAME */
static bool read_function(Section *section, const char *at, GError **error)
{
    int64_t numbers[3] = {0};
    size_t count = 0;
    for (const char *next = at;
         count < G_N_ELEMENTS(numbers) && scan_signed(&next, &numbers[count]) && scan_word(&next, ",");
         at = next)
        count++;
    if (count < 2 || !*at)
        return reading_fail(section->reading, error, "expected function:LINE,COUNT,NAME; run gcov again");
    section_add_routine(section, at, numbers[0], count == 3 ? numbers[1] : 0,
                        count_of_signed(section->reading, numbers[count - 1]));
    return true;
}

static bool read_line(Section *section, const char *line, GError **error)
{
    if (scan_word(&line, "file:")) {
        section_begin(section, line, NULL);
    } else if (!section->path) {
        return true;
    } else if (scan_word(&line, "lcount:")) {
        return read_count(section, line, error);
    } else if (scan_word(&line, "function:")) {
        return read_function(section, line, error);
    } else if (!strchr(line, ':')) {
        return reading_fail(section->reading, error, "expected TAG:FIELDS; the file is damaged or cut short");
    }
    return true;
}

static bool read_intermediate(Reading *reading, GError **error)
{
    g_auto(Section) section = section_make(reading, "gcov-intermediate", REPEATS_ADD);
    for (const char *line; (line = lines_next_filled(&reading->lines));) {
        if (!read_line(&section, line, error))
            return false;
    }
    if (!reading->lines.ended)
        reading_note_once(reading, "unended listing",
                          "the last line has no line feed; the file may be cut short");
    section_end_file(&section);
    return true;
}

const Format gcov_intermediate_format = {
    .name = "gcov-intermediate",
    .description = "the text of gcov -i up to gcc 8, and of llvm-cov gcov -i",
    LINE_COUNT_FORMAT_FIELDS,
    .probe_whole = probe,
    .read = read_intermediate,
};
