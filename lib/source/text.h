/* Finding a run's source files on this machine, and reading their lines. */
#pragma once

#include "lib/model/run.h"

/* Both lists are NULL-terminated, or NULL if empty. The lists are owned, and their texts borrowed. */
typedef struct {
    const char **folders; /* --source-dir */
    const char **maps;    /* --path-map, each OLD=NEW */
} SourcePlaces;

void source_places_clear(SourcePlaces *places);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(SourcePlaces, source_places_clear)

/* The path after the first map whose OLD is its leading folders, or all of it. The caller frees it. */
char *source_map_path(const SourcePlaces *places, const char *path);

/* Where a file of the run is now, or NULL. Tries the maps; each folder with ever shorter tails of the path;
 * where it was found at import; and the path itself. The caller frees it. */
char *source_locate(const SourcePlaces *places, const Run *run, const char *path);

typedef struct {
    char *location;
    char *checksum;
    char *bytes;
    GPtrArray *lines; /* into `bytes`, without their line ends */
} SourceText;

SourceText *source_text_read(const char *location); /* NULL if it cannot be read, or is too large */
void source_text_destroy(SourceText *text);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SourceText, source_text_destroy)

const char *source_text_line(const SourceText *text, uint32_t line); /* NULL past the end, or for NULL */

/* Whether two texts of a line differ in more than white space at their ends. NULL differs from nothing. */
bool source_lines_differ(const char *a, const char *b);

/* Run.sources holds "CHECKSUM LOCATION" for each file whose text was read at import. */
void run_record_source(Run *run, const char *path, const SourceText *text);
bool run_source_changed(const Run *run, const char *path, const SourceText *text);
