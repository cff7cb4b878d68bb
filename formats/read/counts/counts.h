/* What the readers of line counts share. A reader gathers a section, which is what one listing or record says
 * of one source, and ends it; sections of one source add up.
 *
 * A line is known by its file and number alone, so that every format gives the same lines. Its key also names
 * the routine around it, where the file says. Where a Sun file has several blocks on a line, the line's count
 * is their largest, and its label lists them all. */
#pragma once

#include "formats/format.h"

/* What the Format of each of these readers says of its files. */
#define LINE_COUNT_FORMAT_FIELDS                                                                        \
    .role = FILES_ARE_PARTS, .family = "line counts", .in_subfolders = true, .joins_stored_runs = true, \
    .needs_figures = true

typedef struct {
    Figure value;
    bool approximate;
} Count;

typedef struct {
    uint32_t line;
    Id blocks; /* a text, or NO_ID */
    Count count;
    const char *text; /* kept by the catalog, or NULL */
} CountedLine;

typedef struct {
    const char *name; /* a symbol, or already demangled */
    uint32_t line;    /* 0 if unknown, like end_line */
    uint32_t end_line;
    Count calls; /* the value may be unknown */
} CountedRoutine;

/* What several records of one line in one section mean. */
typedef enum { REPEATS_ADD, REPEATS_ARE_DETAIL, REPEATS_ARE_BLOCKS } Repeats;

typedef struct {
    Reading *reading;
    const char *format;
    Repeats repeats;
    char *path; /* NULL between sections */
    GArray *lines;
    GArray *routines;
    GStringChunk *names;
    GArray *held;         /* private: ended sections that wait for the end of the file */
    uint64_t fingerprint; /* of all that the file has given so far */
} Section;

Section section_make(Reading *reading, const char *format, Repeats repeats);
void section_clear(Section *section);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Section, section_clear)

/* Ends any open section. A relative path is taken from `folder` or, if that is NULL and the source lies
 * there, from the folder of the file being read. */
void section_begin(Section *section, const char *path, const char *folder);

/* For Sun's files, which do not name their source: it is the file's own name without `suffix`. */
void section_begin_unnamed(Section *section, const char *suffix, unsigned part);

/* Lines below 1 are skipped with a warning. Fails on a line number past 32 bits. The text is copied. */
bool section_add_line(Section *section, int64_t line, Count count, const char *text, GError **error);
void section_add_routine(Section *section, const char *name, int64_t line, int64_t end_line, Count calls);
void section_end(Section *section);

/* Call once the file has proved sound. Ends any open section, and warns if an earlier file of the unit held
 * exactly the same counts. */
void section_end_file(Section *section);

/* A count as the tools write it: 12, 1.2M, 2.7e+06 or -7. The last is taken as 0 and one past 2^63 as the
 * largest figure, each with a warning. */
bool scan_executions(Reading *reading, const char **cursor, Count *count);
Count count_of_signed(Reading *reading, int64_t value);
Count count_of_real(Reading *reading, double value);

bool scan_signed(const char **cursor, int64_t *value);
