#include "lib/source/text.h"

#include "lib/util/limits.h"

#include <glib/gstdio.h>
#include <string.h>

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

void source_places_clear(SourcePlaces *places)
{
    g_free((void *)places->folders);
    g_free((void *)places->maps);
}

char *source_map_path(const SourcePlaces *places, const char *path)
{
    for (const char *const *map = places->maps; map && *map; map++) {
        size_t length = strcspn(*map, "=");
        const char *replacement = *map + length + 1;
        while (length && (*map)[length - 1] == '/')
            length--;
        if (strncmp(path, *map, length) == 0 && (!path[length] || path[length] == '/'))
            return g_build_filename(*replacement ? replacement : ".", path + length, NULL);
    }
    return g_strdup(path);
}

/* The canonical path if it is a plain file, else NULL. `folder` may be NULL. */
static char *existing_file(const char *folder, const char *path)
{
    g_autofree char *joined = folder ? g_build_filename(folder, path, NULL) : g_strdup(path);
    return g_file_test(joined, G_FILE_TEST_IS_REGULAR) ? g_canonicalize_filename(joined, NULL) : NULL;
}

/* Tries ever shorter tails of the path. */
static char *find_in_folders(const char *const *folders, const char *path)
{
    for (const char *tail = path; tail; tail = strpbrk(tail + 1, "/\\")) {
        const char *relative = *tail == '\\' ? tail + 1 : tail;
        for (const char *const *folder = folders; *folder; folder++) {
            char *found = existing_file(*folder, relative);
            if (found)
                return found;
        }
    }
    return NULL;
}

static const char *location_at_import(const Run *run, const char *path)
{
    const char *recorded = dictionary_get(run->sources, path);
    const char *blank = recorded ? strchr(recorded, ' ') : NULL;
    return blank ? blank + 1 : NULL;
}

char *source_locate(const SourcePlaces *places, const Run *run, const char *path)
{
    if (!*path)
        return NULL;
    g_autofree char *mapped = source_map_path(places, path);
    const char *imported_from = location_at_import(run, path);
    const char *root = dictionary_get(run->facts, FACT_SOURCE_ROOT);
    char *found = NULL;
    if (strcmp(mapped, path) != 0)
        found = existing_file(NULL, mapped);
    if (!found && places->folders)
        found = find_in_folders(places->folders, mapped);
    if (!found && imported_from)
        found = existing_file(NULL, imported_from);
    if (!found && root && !g_path_is_absolute(path))
        found = existing_file(root, path);
    if (!found)
        found = existing_file(NULL, path);
    return found;
}

/* Ends each line with a NUL, in place. */
static GPtrArray *split_lines(char *bytes, size_t size)
{
    GPtrArray *lines = g_ptr_array_new();
    char *const end = bytes + size;
    char *line = bytes;
    if (g_str_has_prefix(bytes, BYTE_ORDER_MARK))
        line += strlen(BYTE_ORDER_MARK);
    while (line < end) {
        char *feed = memchr(line, '\n', (size_t)(end - line));
        if (!feed)
            feed = end;
        char *line_end = feed > line && feed[-1] == '\r' ? feed - 1 : feed;
        *line_end = '\0';
        g_ptr_array_add(lines, line);
        line = feed + 1;
    }
    return lines;
}

static bool is_showable_file(const char *location)
{
    GStatBuf status;
    if (g_stat(location, &status) != 0)
        return false;
    return S_ISREG(status.st_mode) && status.st_size > 0 && status.st_size <= LIMIT_SOURCE_BYTES;
}

SourceText *source_text_read(const char *location)
{
    if (!location || !is_showable_file(location))
        return NULL;
    char *bytes = NULL;
    size_t size = 0;
    if (!g_file_get_contents(location, &bytes, &size, NULL))
        return NULL;
    SourceText *text = g_new(SourceText, 1);
    text->location = g_strdup(location);
    text->checksum = g_compute_checksum_for_data(G_CHECKSUM_MD5, (const guchar *)bytes, size);
    text->bytes = bytes;
    text->lines = split_lines(bytes, size);
    return text;
}

void source_text_destroy(SourceText *text)
{
    if (!text)
        return;
    g_ptr_array_unref(text->lines);
    g_free(text->bytes);
    g_free(text->checksum);
    g_free(text->location);
    g_free(text);
}

const char *source_text_line(const SourceText *text, uint32_t line)
{
    return text && line >= 1 && line <= text->lines->len ? text->lines->pdata[line - 1] : NULL;
}

bool source_lines_differ(const char *a, const char *b)
{
    if (!a || !b || strcmp(a, b) == 0)
        return false;
    g_autofree char *left = g_strdup(a);
    g_autofree char *right = g_strdup(b);
    return strcmp(g_strstrip(left), g_strstrip(right)) != 0;
}

void run_record_source(Run *run, const char *path, const SourceText *text)
{
    g_autofree char *entry = g_strconcat(text->checksum, " ", text->location, NULL);
    dictionary_set(run->sources, path, entry);
}

bool run_source_changed(const Run *run, const char *path, const SourceText *text)
{
    const char *recorded = dictionary_get(run->sources, path);
    return recorded && !g_str_has_prefix(recorded, text->checksum);
}
