/* The text that gcov -i wrote up to gcc 8, and that llvm-cov gcov -i still writes:
 *
 *     file:PATH
 *     function:LINE,[END_LINE,]CALLS,NAME
 *     lcount:LINE,COUNT[,HAS_UNEXECUTED_BLOCK]
 */
#include "formats/read/counts/counts_file.h"
#include "formats/scan.h"

#include <string.h>

static Confidence probe(const Input *input)
{
    g_auto(Lines) lines = lines_start(input);
    const char *line = lines_next_filled(&lines);
    if (!line || !(scan_word(&line, "file:") || scan_word(&line, "version:")))
        return CONFIDENCE_NONE;
    return confidence_if(input_contains(input, "\nlcount:"), CONFIDENCE_CERTAIN);
}

/* A number and the comma after it. */
static bool scan_field(const char **cursor, int64_t *value)
{
    const char *at = *cursor;
    if (!scan_signed(&at, value) || !scan_word(&at, ","))
        return false;
    *cursor = at;
    return true;
}

static bool read_count(CountsFile *file, const char *at, GError **error)
{
    int64_t line = 0;
    Count count;
    const bool has_fields = scan_field(&at, &line) && scan_executions(file->reading, &at, &count);
    if (!has_fields || (*at && *at != ','))
        return reading_fail(file->reading, error, "expected lcount:LINE,COUNT; run gcov again");
    return counts_add_line(file, line, count, NULL, error);
}

static bool read_function(CountsFile *file, const char *at, GError **error)
{
    enum { FEWEST_NUMBERS = 2, MOST_NUMBERS = 3 };
    int64_t numbers[MOST_NUMBERS] = {0};
    size_t count = 0;
    while (count < MOST_NUMBERS && scan_field(&at, &numbers[count]))
        count++;
    if (count < FEWEST_NUMBERS || !*at)
        return reading_fail(file->reading, error, "expected function:LINE,COUNT,NAME; run gcov again");
    const int64_t line = numbers[0];
    const int64_t end_line = count == MOST_NUMBERS ? numbers[1] : 0;
    const Count calls = count_of_signed(file->reading, numbers[count - 1]);
    counts_add_routine(file, at, line, end_line, calls);
    return true;
}

static bool read_line(CountsFile *file, const char *line, GError **error)
{
    if (scan_word(&line, "file:")) {
        counts_begin_section(file, line, NULL);
        return true;
    }
    if (!counts_in_section(file))
        return true;
    if (scan_word(&line, "lcount:"))
        return read_count(file, line, error);
    if (scan_word(&line, "function:"))
        return read_function(file, line, error);
    if (!strchr(line, ':') || !g_ascii_isalpha(*skip_blanks(line)))
        return reading_fail(file->reading, error, "expected TAG:FIELDS; the file is damaged or cut short");
    return true;
}

static bool read_intermediate(Reading *reading, GError **error)
{
    g_auto(CountsFile) file = counts_file_start(reading, "gcov-intermediate", REPEATS_ADD);
    for (const char *line; (line = lines_next_filled(&reading->lines));) {
        if (!read_line(&file, line, error))
            return false;
    }
    counts_warn_if_unended(&file);
    counts_end_file(&file);
    return true;
}

const Format gcov_intermediate_format = {
    .name = "gcov-intermediate",
    .description = "the text of gcov -i up to gcc 8, and of llvm-cov gcov -i",
    .probe_whole = probe,
    LINE_COUNT_FORMAT_FIELDS,
    .read = read_intermediate,
};
