/* Within lib/render: the shortest ends of paths that still tell a table's files apart.
 *
 * A place is a file's path, perhaps followed by ":line". */
#pragma once

#include <glib.h>

typedef struct ShortPaths ShortPaths;

ShortPaths *short_paths_create(const GPtrArray *places);
void short_paths_destroy(ShortPaths *paths);

/* The end of one of those places: "b.c:12", or "a/b.c:12" if another file is named b.c too. */
const char *short_paths_shorten(const ShortPaths *paths, const char *place);
