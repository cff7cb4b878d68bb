/* The annotated source of gprof -A. It is recognised only so that it is not read as a listing of tcov. */
#include "formats/read/counts/counts_file.h"

static Confidence probe(const Input *opening)
{
    g_auto(Lines) lines = lines_start(opening);
    const char *line = lines_next_filled(&lines);
    const bool names_source = line && g_str_has_prefix(line, "*** File ") && g_str_has_suffix(line, ":");
    return confidence_if(names_source, CONFIDENCE_CERTAIN);
}

static bool decline(Reading *reading, GError **error)
{
    return reading_fail(
        reading, error,
        "this is the annotated source of gprof -A, which looks like tcov's but counts calls of "
        "routines. Import the gmon.out itself, or gcov's files for line counts");
}

const Format gprof_annotated_format = {
    .name = "gprof-annotated",
    .description = "the annotated source of gprof -A",
    .probe_opening = probe,
    LINE_COUNT_FORMAT_FIELDS,
    .read = decline,
    .declined = true,
};
