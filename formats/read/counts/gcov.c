/* gcov's annotated listings, and TinyCC's, which borrow their COUNT:LINE:TEXT records. */
#include "formats/read/counts/counts.h"
#include "formats/scan.h"

#include <string.h>

#define TINYCC_FILE "        -:    0:File:"

typedef struct {
    Count count; /* the value is unknown on a line without code */
    Figure line;
    char *text; /* NULL for one block of a line */
} Record;

typedef struct {
    Section section;
    bool tinycc;
    bool has_text;  /* the section has a record past its header */
    bool in_group;  /* the line before was a rule of hyphens, so a routine's name may follow */
    guint unplaced; /* the first routine that waits for a record to give its line */
} GcovFile;

/* gcov -k and -q put ESC [ ... m and ESC [ K inside the fields. */
static void strip_colours(char *line)
{
    char *to = strchr(line, '\033');
    if (!to)
        return;
    for (const char *from = to; *from;) {
        const size_t digits = from[0] == '\033' && from[1] == '[' ? strspn(from + 2, "0123456789;") : 0;
        if (from[0] == '\033' && from[1] == '[' && (from[2 + digits] == 'm' || from[2 + digits] == 'K')) {
            from += 3 + digits;
        } else {
            *to++ = *from++;
        }
    }
    *to = '\0';
}

/* What follows "-: 0:", or NULL. */
static const char *header_of(const char *line)
{
    return scan_word(&line, "-:") && scan_word(&line, "0:") ? line : NULL;
}

static bool opens_with(const Input *input, const char *first, const char *second)
{
    g_auto(Lines) lines = lines_start(input);
    const char *const wanted[] = {first, second};
    for (size_t i = 0; i < G_N_ELEMENTS(wanted) && wanted[i]; i++) {
        char *line = lines_next_filled(&lines);
        if (line)
            strip_colours(line);
        if (!line || !header_of(line) || !g_str_has_prefix(header_of(line), wanted[i]))
            return false;
    }
    return true;
}

static Confidence probe_tinycc(const Input *opening)
{
    return confidence_if(opens_with(opening, "Runs:", "All:"), CONFIDENCE_CERTAIN);
}

static Confidence probe_gcov(const Input *opening)
{
    return confidence_if(opens_with(opening, "", NULL) && probe_tinycc(opening) == CONFIDENCE_NONE,
                         CONFIDENCE_CERTAIN);
}

static Confidence probe_gcov_in_log(const Input *input)
{
    return confidence_if(input_contains(input, "\n        -:    0:Source:"), CONFIDENCE_LIKELY);
}

static bool parse_record(Reading *reading, char *line, Record *record)
{
    const char *at = skip_blanks(line);
    record->count = (Count){0, false};
    if (at[0] == '-' && at[1] == ':') {
        record->count.value = FIGURE_UNKNOWN;
        at++;
    } else if (!scan_word(&at, "#####") && !scan_word(&at, "=====") && !scan_word(&at, "%%%%%") &&
               !scan_word(&at, "$$$$$") && !scan_executions(reading, &at, &record->count)) {
        return false;
    }
    at += *at == '*';
    if (*at++ != ':' || !scan_count(&at, &record->line))
        return false;
    record->text = *at == ':' ? line + (at + 1 - line) : NULL;
    return record->text || scan_word(&at, "-block");
}

static void end_source(GcovFile *listing)
{
    if (listing->section.path && !listing->has_text) {
        reading_note_once(
            listing->section.reading, "listing without counts",
            "the listing of %s has no counts, because gcov did not find the source. Run gcov in the "
            "folder where it was compiled, or use gcov --json-format",
            listing->section.path);
    }
    section_end(&listing->section);
    listing->has_text = false;
    listing->unplaced = 0;
}

static void cut_from_last(char *text, const char *mark)
{
    char *found = g_strrstr(text, mark);
    if (found)
        *found = '\0';
}

static void read_header(GcovFile *listing, char *text)
{
    Section *section = &listing->section;
    const char *source = listing->tinycc ? "File:" : "Source:";
    g_strchomp(text);
    if (g_str_has_prefix(text, source)) {
        if (listing->tinycc)
            cut_from_last(text, " Functions:");
        end_source(listing);
        section_begin(section, text + strlen(source), NULL);
    } else if (listing->tinycc && g_str_has_prefix(text, "Function:")) {
        /* One that still waits shared a line with the routine before it. */
        g_array_set_size(section->routines, listing->unplaced);
        cut_from_last(text, " ");
        section_add_routine(section, text + strlen("Function:"), 0, 0, (Count){FIGURE_UNKNOWN, false});
    } else if (g_str_has_prefix(text, "Source is newer than graph")) {
        reading_note_once(section->reading, "source newer than counts",
                          "the source was edited after it was compiled, so text and counts may not line up; "
                          "rebuild and run again");
    }
}

static bool read_record(GcovFile *listing, const Record *record, GError **error)
{
    Section *section = &listing->section;
    if (!section->path)
        return reading_fail(section->reading, error, "a count comes before the line that names its source");
    listing->has_text = true;
    if (!figure_known(record->count.value))
        return true;
    for (; listing->unplaced < section->routines->len; listing->unplaced++)
        g_array_index(section->routines, CountedRoutine, listing->unplaced).line = (uint32_t)record->line;
    const bool lost = strcmp(record->text, "/*EOF*/") == 0;
    if (lost) {
        reading_note_once(section->reading, "source shorter than counts",
                          "gcov found the source missing or shorter than when it was compiled");
    }
    return section_add_line(section, record->line, record->count, lost ? NULL : record->text, error);
}

/* function NAME called N returned P% blocks executed P%, where NAME may hold blanks. */
static bool read_function(GcovFile *listing, char *name, GError **error)
{
    Reading *reading = listing->section.reading;
    char *called = g_strrstr(name, " called ");
    const char *at = called ? called + strlen(" called ") : NULL;
    Count calls;
    if (!at || !scan_executions(reading, &at, &calls) || !scan_word(&at, "returned"))
        return reading_fail(reading, error, "expected `function NAME called N returned ...`; run gcov again");
    *called = '\0';
    section_add_routine(&listing->section, name, 0, 0, calls);
    return true;
}

static bool is_detail(const char *line)
{
    static const char *const words[] = {"branch ", "call ", "unconditional ", "condition ", "path", "BB "};
    for (size_t i = 0; i < G_N_ELEMENTS(words); i++) {
        if (g_str_has_prefix(line, words[i]))
            return true;
    }
    return false;
}

static bool resembles_record(const char *line)
{
    const char *at = strchr(line, ':');
    Figure number = 0;
    return (*line == ' ' && *skip_blanks(line)) || (at && at++ && scan_count(&at, &number) && *at == ':');
}

static bool read_other(GcovFile *listing, char *line, bool after_rule, GError **error)
{
    Reading *reading = listing->section.reading;
    if (!listing->section.path || is_detail(line))
        return true;
    if (g_str_has_prefix(line, "function "))
        return read_function(listing, line + strlen("function "), error);
    listing->in_group = g_str_has_prefix(line, "------------------");
    if (listing->in_group || (after_rule && g_str_has_suffix(g_strchomp(line), ":")))
        return true;
    if (!reading->lines.ended)
        return reading_fail(reading, error, "the file is cut short in the middle of a line; copy it again");
    if (resembles_record(line) || (!*line && reading->lines.length)) {
        return reading_fail(reading, error,
                            "expected COUNT:LINE:TEXT; the file is damaged, so make it again");
    }
    if (*skip_blanks(line))
        reading_note_once(reading, "unknown lines",
                          "lines that are not gcov's, such as this one, were skipped");
    return true;
}

static bool read_line(GcovFile *listing, char *line, GError **error)
{
    const bool after_rule = listing->in_group;
    listing->in_group = false;
    strip_colours(line);
    Record record;
    if (!parse_record(listing->section.reading, line, &record))
        return read_other(listing, line, after_rule, error);
    if (!record.text)
        return true;
    if (record.line == 0) {
        read_header(listing, record.text);
        return true;
    }
    /* After a source without a final line feed, TinyCC goes on with the next header. */
    char *glued = listing->tinycc ? g_strrstr(record.text, TINYCC_FILE) : NULL;
    if (glued)
        *glued = '\0';
    if (!read_record(listing, &record, error))
        return false;
    if (glued)
        read_header(listing, glued + strlen(TINYCC_FILE) - strlen("File:"));
    return true;
}

static void listing_clear(GcovFile *listing)
{
    section_clear(&listing->section);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(GcovFile, listing_clear)

/* A line's first record is its total. Later ones break that down by template instance. */
static bool read_listing(Reading *reading, bool tinycc, GError **error)
{
    g_auto(GcovFile) listing = {
        .section = section_make(reading, tinycc ? "tinycc" : "gcov", REPEATS_ARE_DETAIL), .tinycc = tinycc};
    for (char *line; (line = lines_next(&reading->lines));) {
        if (!read_line(&listing, line, error))
            return false;
    }
    if (!listing.section.path)
        return reading_fail(reading, error, "the file ends before any line names a source; make it again");
    if (!reading->lines.ended && !tinycc)
        reading_note_once(reading, "unended listing",
                          "the last line has no line feed; the file may be cut short");
    end_source(&listing);
    section_end_file(&listing.section);
    return true;
}

static bool read_gcov(Reading *reading, GError **error)
{
    return read_listing(reading, false, error);
}

static bool read_tinycc(Reading *reading, GError **error)
{
    return read_listing(reading, true, error);
}

const Format gcov_format = {
    .name = "gcov",
    .description = "gcov's and llvm-cov's listings (x.c.gcov)",
    LINE_COUNT_FORMAT_FIELDS,
    .probe_opening = probe_gcov,
    .probe_whole = probe_gcov_in_log,
    .read = read_gcov,
};

const Format tinycc_format = {
    .name = "tinycc",
    .description = "TinyCC's line counts (tcc -ftest-coverage)",
    LINE_COUNT_FORMAT_FIELDS,
    .probe_opening = probe_tinycc,
    .read = read_tinycc,
};
