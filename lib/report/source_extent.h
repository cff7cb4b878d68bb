/* Which lines of which file the user means by the name of a source file or a routine. */
#pragma once

#include "lib/select/further.h"
#include "lib/source/text.h"

/* The lines for which a run has figures: times over the selected peers, and counts over all. */
typedef struct {
    View *view;
    GArray *lines;       /* MeasuredLine: those with times, with counts, and of further counters */
    GHashTable *by_file; /* private */
    Summary *own; /* the lines' times if they hold more than their own, which then stands beside; else NULL */
} MeasuredLines;

typedef struct {
    const Item *item; /* its key has a file and a line */
    const Figure *sums;
    bool is_count;
    /* Of a line in a further counter, whose `sums` have a self of 0; else NULL. With `own`, the view
     * itself has such lines, with their time alone. */
    const View *further;
    Figure further_self;
} MeasuredLine;

/* ERROR_NO_DATA if the run has neither. */
bool measured_lines_init(MeasuredLines *measured, View *view, GError **error);
/* The same but, unless --own-code says otherwise, a line also has the code inlined at it: see own_lines.h. */
bool measured_lines_init_with_inlined(MeasuredLines *measured, View *view, GError **error);
void measured_lines_clear(MeasuredLines *measured);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(MeasuredLines, measured_lines_clear)

static inline const MeasuredLine *measured_line(const MeasuredLines *measured, guint index)
{
    return &g_array_index(measured->lines, MeasuredLine, index);
}

/* A stretch of lines. */
typedef struct {
    const char *file;     /* as the run spells it */
    const char *location; /* on this machine; NULL if it must be looked for */
    const char *routine;  /* NULL for a whole file */
    uint32_t first;
    uint32_t last;
} Extent;

static inline Extent whole_file_extent(const char *file)
{
    return (Extent){.file = file, .first = 1, .last = UINT32_MAX};
}

/* False if the line is within a routine's extent, but of another. A profile that does not place its routines
 * may know a source by its name alone, which two can share. And a routine that holds the lines inlined into
 * it stretches over those of others. */
bool extent_owns_line(const Extent *extent, const View *view, const Item *line);

/* Consecutive members of an array. */
typedef struct {
    gpointer *members;
    guint count;
} LineSpan;

/* Those whose line is within the extent. `by_line` is in the order of `line_of`. */
LineSpan span_within(const GPtrArray *by_line, uint32_t (*line_of)(const void *member), const Extent *extent);

/* MeasuredLine pointers, by rising line and then in the order of `lines`. */
LineSpan measured_lines_within(const MeasuredLines *measured, const Extent *extent);

typedef struct {
    const char *name;       /* as typed: any tail of a file's path, or else a routine's name */
    const char *local_file; /* the name as a whole path, if there is such a file; else NULL */
    const SourcePlaces *places;
} ExtentQuery;

/* One Extent for a file, and one or more for the routines of a name. They borrow from the run and the query.
 */
GArray *find_extents(const MeasuredLines *measured, const ExtentQuery *query, GError **error);
