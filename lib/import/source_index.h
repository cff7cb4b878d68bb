/* A run's source files by source_stem, for finding those that a path may mean. */
#pragma once

#include "lib/model/catalog.h"

typedef struct SourceIndex SourceIndex;

/* Of the files of the catalog's timed lines and routines and, if asked, of its counted lines. */
SourceIndex *source_index_create(const Catalog *catalog, bool with_counted);
void source_index_destroy(SourceIndex *index);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SourceIndex, source_index_destroy)

/* The distinct paths (const char *, the catalog's) that have the path's stem; often none. */
const GPtrArray *source_index_namesakes(const SourceIndex *index, const char *path);
