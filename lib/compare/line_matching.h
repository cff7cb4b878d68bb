/* Recognising one run's lines in a catalog shared with other runs, although lines have shifted. A few lines
 * are anchors, known in both; the others move with the anchors around them. */
#pragma once

#include "lib/compare/file_matching.h"

/* The start of a routine, or a text that its file has only once. */
typedef struct {
    Id file; /* shared */
    uint32_t own_line;
    uint32_t shared_line;
} Anchor;

typedef struct LineMatching LineMatching;

/* For the lines or the line counts that `shared` has so far. `routine_starts` is an array of Anchor. Borrows
 * `shared`. */
LineMatching *line_matching_create(const Catalog *own, Catalog *shared, Kind kind, FileMatching *files,
                                   const GArray *routine_starts);
void line_matching_destroy(LineMatching *matching);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LineMatching, line_matching_destroy)

/* The shared key for one whose routine and file are shared already, but whose line is the run's own. `text`
 * is the line's source, or NULL. */
ItemKey line_matching_find(const LineMatching *matching, ItemKey key, const char *text);

/* The `number` in the shared key of a line that the newest run's source lacks. */
enum { LINE_REMOVED = -1 };

/* A line's source without its indentation; NULL for NULL. */
const char *unindented(const char *text);
