/* The counts from which Sun's tcov makes its listings: x.d in the old style, and prog.profile/tcovd.
 * Both hold a row of LINE COUNT for each basic block. tcovd also has KEY: VALUE lines, which name the
 * sources. */
#include "formats/read/counts/counts_file.h"
#include "formats/scan.h"

#include <string.h>

#define OLD_STYLE_SUFFIX ".d"
#define TCOVD_VERSION_KEY "TCOV-DATA-FILE-VERSION:"

static bool parse_row(const char *at, Figure *line, int64_t *count)
{
    if (!scan_count(&at, line) || !is_blank(*at))
        return false;
    return scan_signed(&at, count) && !*at;
}

/* Under its usual name, a file is known by its first row, so that damage further on gets its line named. */
static Confidence probe_old_style(const Input *input)
{
    g_auto(Lines) lines = lines_start(input);
    bool has_rows = false;
    for (const char *row; (row = lines_next_filled(&lines));) {
        Figure line = 0;
        int64_t count = 0;
        if (!parse_row(row, &line, &count)) {
            return confidence_if(has_rows && g_str_has_suffix(input->path, OLD_STYLE_SUFFIX),
                                 CONFIDENCE_POSSIBLE);
        }
        has_rows = true;
    }
    return confidence_if(has_rows, CONFIDENCE_POSSIBLE);
}

static Confidence probe_tcovd(const Input *opening)
{
    g_auto(Lines) lines = lines_start(opening);
    const char *line = lines_next_filled(&lines);
    return confidence_if(line && g_str_has_prefix(line, TCOVD_VERSION_KEY), CONFIDENCE_CERTAIN);
}

static bool read_row(CountsFile *file, const char *row, GError **error)
{
    Figure line = 0;
    int64_t count = 0;
    if (!parse_row(row, &line, &count)) {
        return reading_fail(file->reading, error,
                            "expected a block's line and count; the file is damaged or cut short. If tcov "
                            "can read it, import tcov's listing");
    }
    if (!counts_in_section(file))
        return reading_fail(file->reading, error, "a count comes before its SRCFILE: line");
    counts_warn_if_unended(file);
    return counts_add_line(file, line, count_of_32_bits(file->reading, count), NULL, error);
}

static bool read_old_style(Reading *reading, GError **error)
{
    g_auto(CountsFile) file = counts_file_start(reading, "tcov-d", REPEATS_ARE_BLOCKS);
    counts_begin_unnamed_section(&file, OLD_STYLE_SUFFIX, 1);
    for (const char *row; (row = lines_next_filled(&reading->lines));) {
        if (!read_row(&file, row, error))
            return false;
    }
    counts_end_file(&file);
    return true;
}

static bool read_tcovd_line(CountsFile *file, const char *line, GError **error)
{
    if (scan_word(&line, "SRCFILE:")) {
        counts_begin_section(file, skip_blanks(line), NULL);
        return true;
    }
    if (scan_word(&line, "OBJFILE:")) {
        counts_end_section(file);
        return true;
    }
    if (scan_word(&line, TCOVD_VERSION_KEY)) {
        if (strcmp(skip_blanks(line), "2.0") == 0)
            return true;
        return reading_fail(file->reading, error,
                            "only version 2.0 of tcovd is known; run tcov -x and import its listings");
    }
    const bool has_key = g_ascii_isalpha(*line) && strchr(line, ':');
    if (!has_key)
        return read_row(file, line, error);
    if (!g_str_has_prefix(line, "TIMESTAMP:"))
        reading_note_once(file->reading, "unknown lines", "unknown keys, such as this one, were skipped");
    return true;
}

static bool read_tcovd(Reading *reading, GError **error)
{
    g_auto(CountsFile) file = counts_file_start(reading, "tcovd", REPEATS_ARE_BLOCKS);
    for (const char *line; (line = lines_next_filled(&reading->lines));) {
        if (!read_tcovd_line(&file, line, error))
            return false;
    }
    counts_end_file(&file);
    return true;
}

const Format tcov_d_format = {
    .name = "tcov-d",
    .description = "Sun's old-style block counts (x.d)",
    .probe_whole = probe_old_style,
    .suffix_in_folders = OLD_STYLE_SUFFIX, /* any table of two integers looks like one */
    LINE_COUNT_FORMAT_FIELDS,
    .read = read_old_style,
};

const Format tcovd_format = {
    .name = "tcovd",
    .description = "Sun's block counts from -xprofile=tcov (prog.profile/tcovd)",
    .usual_name = "tcovd",
    .probe_opening = probe_tcovd,
    LINE_COUNT_FORMAT_FIELDS,
    .read = read_tcovd,
};
