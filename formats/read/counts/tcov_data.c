/* The counts from which Sun's tcov makes its listings: x.d in the old style, and prog.profile/tcovd.
 * Both hold a row of LINE COUNT for each basic block. */
#include "formats/read/counts/counts.h"
#include "formats/scan.h"

#include <string.h>

#define TCOVD_MARK "TCOV-DATA-FILE-VERSION:"

static bool parse_row(const char *row, Figure *line, int64_t *count)
{
    return scan_count(&row, line) && row != skip_blanks(row) && scan_signed(&row, count) && !*row;
}

/* Under its usual name, a file is known by its first row, so that damage further on gets its line named. */
static Confidence probe_old_style(const Input *input)
{
    g_auto(Lines) lines = lines_start(input);
    Figure line = 0;
    int64_t count = 0;
    bool any = false;
    for (const char *row; (row = lines_next_filled(&lines)); any = true) {
        if (!parse_row(row, &line, &count))
            return confidence_if(any && g_str_has_suffix(input->path, ".d"), CONFIDENCE_POSSIBLE);
    }
    return confidence_if(any, CONFIDENCE_POSSIBLE);
}

static Confidence probe_tcovd(const Input *opening)
{
    g_auto(Lines) lines = lines_start(opening);
    const char *line = lines_next_filled(&lines);
    return confidence_if(line && g_str_has_prefix(line, TCOVD_MARK), CONFIDENCE_CERTAIN);
}

static bool read_row(Section *section, const char *row, GError **error)
{
    Figure line = 0;
    int64_t count = 0;
    if (!parse_row(row, &line, &count) || count < INT32_MIN) {
        return reading_fail(section->reading, error,
                            "expected a block's line and count; the file is damaged or cut short. If tcov "
                            "can read it, import tcov's listing");
    }
    if (!section->path)
        return reading_fail(section->reading, error, "a count comes before its SRCFILE: line");
    if (count < 0) {
        count += INT64_C(1) << 32;
        reading_note_once(
            section->reading, "wrapped counts",
            "a 32-bit counter wrapped, and 2^32 was added to it; if it wrapped again, it is too low");
    }
    if (!section->reading->lines.ended) {
        reading_note_once(section->reading, "unended listing",
                          "the last line has no line feed; the file may be cut short");
    }
    return section_add_line(section, line, (Count){count, false}, NULL, error);
}

static bool read_old_style(Reading *reading, GError **error)
{
    g_auto(Section) section = section_make(reading, "tcov-d", REPEATS_ARE_BLOCKS);
    section_begin_unnamed(&section, ".d", 1);
    for (const char *row; (row = lines_next_filled(&reading->lines));) {
        if (!read_row(&section, row, error))
            return false;
    }
    section_end_file(&section);
    return true;
}

static bool read_tcovd(Reading *reading, GError **error)
{
    g_auto(Section) section = section_make(reading, "tcovd", REPEATS_ARE_BLOCKS);
    for (const char *line; (line = lines_next_filled(&reading->lines));) {
        if (scan_word(&line, "SRCFILE:")) {
            section_begin(&section, skip_blanks(line), NULL);
        } else if (scan_word(&line, "OBJFILE:")) {
            section_end(&section);
        } else if (scan_word(&line, TCOVD_MARK)) {
            if (strcmp(skip_blanks(line), "2.0") != 0) {
                return reading_fail(
                    reading, error,
                    "only version 2.0 of tcovd is known; run tcov -x and import its listings");
            }
        } else if (g_ascii_isalpha(*line) && strchr(line, ':')) {
            if (!scan_word(&line, "TIMESTAMP:"))
                reading_note_once(reading, "unknown lines", "unknown keys, such as this one, were skipped");
        } else if (!read_row(&section, line, error)) {
            return false;
        }
    }
    section_end_file(&section);
    return true;
}

const Format tcov_d_format = {
    .name = "tcov-d",
    .description = "Sun's old-style block counts (x.d)",
    LINE_COUNT_FORMAT_FIELDS,
    .probe_whole = probe_old_style,
    .suffix_in_folders = ".d", /* any table of two integers looks like one */
    .read = read_old_style,
};

const Format tcovd_format = {
    .name = "tcovd",
    .description = "Sun's block counts from -xprofile=tcov (prog.profile/tcovd)",
    LINE_COUNT_FORMAT_FIELDS,
    .probe_opening = probe_tcovd,
    .read = read_tcovd,
};
