/* Recognising one run's source files in a catalog shared with other runs, although the checkout has moved. */
#pragma once

#include "lib/model/catalog.h"

typedef struct FileMatching FileMatching;

/* `own` must hold all its texts and routines already. Both catalogs are borrowed. */
FileMatching *file_matching_create(const Catalog *own, Catalog *shared);
void file_matching_destroy(FileMatching *matching);

/* The shared text for a path that `own` holds; NO_ID for NULL. It is the path itself if another run has that.
 * Else it is the path that shares most of its end, of those that this run lacks, unless several do. Else the
 * path is added. */
Id file_matching_find(FileMatching *matching, const char *path);
