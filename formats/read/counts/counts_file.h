/* What a reader of line counts calls. For each source in its file, it begins a section and adds lines and
 * routines; then it ends the file. Sections of one source add up, within a file and over files. */
#pragma once

#include "formats/format.h"
#include "formats/read/counts/section.h"

/* What the Format of each of these readers says of its files. */
#define LINE_COUNT_FORMAT_FIELDS                                                                        \
    .role = FILES_ARE_PARTS, .family = "line counts", .in_subfolders = true, .joins_stored_runs = true, \
    .needs_figures = true

typedef struct {
    Reading *reading;
    Section section; /* the open one; its path is NULL between sections */

    /* Private. */
    const char *format;
    Repeats repeats;
    GStringChunk *routine_names;
    GArray *held;         /* Section: ended ones that wait until the file has proved sound */
    uint64_t fingerprint; /* of the counts added so far; 0 if there are none */
} CountsFile;

/* `format` is the name of the reader's Format. */
CountsFile counts_file_start(Reading *reading, const char *format, Repeats repeats);
void counts_file_clear(CountsFile *file);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(CountsFile, counts_file_clear)

/* Ends any open section. A relative path is taken from `folder` or, if that is NULL and the source lies
 * there, from the folder of the file being read. */
void counts_begin_section(CountsFile *file, const char *path, const char *folder);

/* For Sun's files, which do not name their source: it is the file's own name without `suffix`. `part` counts
 * the listings in one file, from 1. */
void counts_begin_unnamed_section(CountsFile *file, const char *suffix, unsigned part);

static inline bool counts_in_section(const CountsFile *file)
{
    return file->section.path != NULL;
}

/* Lines below 1 are skipped with a warning. Fails on a line number past 32 bits. The text is copied. */
bool counts_add_line(CountsFile *file, int64_t line, Count count, const char *text, GError **error);

/* Either line may be 0, for unknown. A routine may be added again, with what is learnt later. */
void counts_add_routine(CountsFile *file, const char *name, int64_t line, int64_t end_line, Count calls);

/* Does nothing between sections. */
void counts_end_section(CountsFile *file);

/* For a format with no mark at its end: warns if the line last read has no line feed. */
void counts_warn_if_unended(CountsFile *file);

/* Call once the file has proved sound. Ends any open section, and warns if an earlier file of the unit held
 * exactly the same counts. */
void counts_end_file(CountsFile *file);
