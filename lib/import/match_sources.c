#include "lib/import/match_sources.h"

#include "lib/import/source_index.h"
#include "lib/source/path.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

#define SCORE_OF_SAME_PATH UINT_MAX

typedef struct {
    const Dataset *timed;
    const Dataset *counts;
    const SourcePlaces *places;
    const SourceIndex *timed_files;
    bool same_tree; /* some whole path is on both sides, so whole paths that differ are different files */
} Matching;

static GArray *list_counted_files(const Catalog *catalog)
{
    const Id last_text = catalog_last_text(catalog);
    g_autofree bool *has_counts = g_new0(bool, (size_t)last_text + 1);
    for (Id item = 1; item <= catalog_last_item(catalog, KIND_LINE_COUNT); item++)
        has_counts[catalog_item(catalog, KIND_LINE_COUNT, item)->key.file] = true;
    GArray *matches = g_array_new(FALSE, FALSE, sizeof(SourceMatch));
    for (Id file = 1; file <= last_text; file++) {
        const SourceMatch match = {.file = file, .path = catalog_text(catalog, file)};
        if (has_counts[file])
            g_array_append_val(matches, match);
    }
    return matches;
}

static bool are_of_same_tree(const GArray *matches, const SourceIndex *timed_files)
{
    for (guint i = 0; i < matches->len; i++) {
        const char *path = g_array_index(matches, SourceMatch, i).path;
        /* The system's headers have the same paths in every tree. */
        if (!g_path_is_absolute(path) || g_str_has_prefix(path, "/usr/"))
            continue;
        const GPtrArray *namesakes = source_index_namesakes(timed_files, path);
        if (g_ptr_array_find_with_equal_func((GPtrArray *)namesakes, path, g_str_equal, NULL))
            return true;
    }
    return false;
}

/* False unless both can be read. */
static bool contents_differ(const Matching *matching, const char *counted, const char *timed)
{
    g_autofree char *counted_location = source_locate(matching->places, matching->counts->run, counted);
    g_autofree char *timed_location = source_locate(matching->places, matching->timed->run, timed);
    if (!counted_location || !timed_location)
        return false;
    g_autoptr(SourceText) counted_text = source_text_read(counted_location);
    g_autoptr(SourceText) timed_text = source_text_read(timed_location);
    return counted_text && timed_text && strcmp(counted_text->checksum, timed_text->checksum) != 0;
}

/* 0 if they are different files. Else 2 for each part that the paths share at their ends, and 1 more if one
 * path is the end of the other. */
static unsigned score_paths(const Matching *matching, const char *counted, const char *timed)
{
    g_autofree char *mapped_counted = source_map_path(matching->places, counted);
    g_autofree char *mapped_timed = source_map_path(matching->places, timed);
    if (strcmp(mapped_counted, mapped_timed) == 0 || strcmp(mapped_counted, timed) == 0 ||
        strcmp(counted, mapped_timed) == 0)
        return SCORE_OF_SAME_PATH;
    const unsigned shared_parts = source_paths_agree(mapped_counted, mapped_timed);
    if (shared_parts == 0)
        return 0;
    if (source_path_ends(mapped_counted, mapped_timed))
        return 2 * shared_parts + 1;
    if (matching->same_tree || contents_differ(matching, counted, timed))
        return 0;
    return 2 * shared_parts;
}

static void try_namesakes_of(const Matching *matching, const char *path, SourceMatch *match)
{
    const GPtrArray *namesakes = source_index_namesakes(matching->timed_files, path);
    for (guint i = 0; i < namesakes->len; i++) {
        const char *candidate = namesakes->pdata[i];
        const unsigned score = score_paths(matching, match->path, candidate);
        if (score > match->score) {
            match->target = candidate;
            match->score = score;
            match->rival = NULL;
        } else if (score > 0 && score == match->score && candidate != match->target) {
            match->rival = candidate;
        }
    }
}

/* From each target to the first of the matches with the highest score for it. */
static GHashTable *best_by_target(GArray *matches)
{
    GHashTable *best = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < matches->len; i++) {
        SourceMatch *match = &g_array_index(matches, SourceMatch, i);
        if (!match->target)
            continue;
        const SourceMatch *so_far = g_hash_table_lookup(best, match->target);
        if (!so_far || match->score > so_far->score)
            g_hash_table_insert(best, (gpointer)match->target, match);
    }
    return best;
}

/* Of several counted files with one target, the best keeps it. Equals are each other's rivals. */
static void settle_shared_targets(GArray *matches)
{
    g_autoptr(GHashTable) best_of_target = best_by_target(matches);
    for (guint i = 0; i < matches->len; i++) {
        SourceMatch *match = &g_array_index(matches, SourceMatch, i);
        if (!match->target)
            continue;
        SourceMatch *best = g_hash_table_lookup(best_of_target, match->target);
        if (match->score < best->score) {
            *match = (SourceMatch){.file = match->file, .path = match->path};
        } else if (match != best && !match->rival) {
            match->rival = best->path;
            if (!best->rival)
                best->rival = match->path;
        }
    }
}

GArray *match_sources(const Dataset *timed, const Dataset *counts, const SourcePlaces *places)
{
    GArray *matches = list_counted_files(counts->catalog);
    g_autoptr(SourceIndex) timed_files = source_index_create(timed->catalog, false);
    const Matching matching = {
        .timed = timed,
        .counts = counts,
        .places = places,
        .timed_files = timed_files,
        .same_tree = are_of_same_tree(matches, timed_files),
    };
    for (guint i = 0; i < matches->len; i++) {
        SourceMatch *match = &g_array_index(matches, SourceMatch, i);
        /* A map may change the file's name too. */
        g_autofree char *mapped = source_map_path(places, match->path);
        try_namesakes_of(&matching, mapped, match);
        try_namesakes_of(&matching, match->path, match);
    }
    settle_shared_targets(matches);
    return matches;
}

static int compare_with_match(const void *file, const void *match)
{
    return COMPARE(*(const Id *)file, ((const SourceMatch *)match)->file);
}

const SourceMatch *source_match_of(const GArray *matches, Id file)
{
    return bsearch(&file, matches->data, matches->len, sizeof(SourceMatch), compare_with_match);
}
