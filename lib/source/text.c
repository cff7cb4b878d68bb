#include "lib/source/text.h"

#include "lib/util/limits.h"

#include <glib/gstdio.h>
#include <string.h>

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

static char *existing(const char *folder, const char *path)
{
    g_autofree char *joined = folder ? g_build_filename(folder, path, NULL) : g_strdup(path);
    return g_file_test(joined, G_FILE_TEST_IS_REGULAR) ? g_canonicalize_filename(joined, NULL) : NULL;
}

static char *find_in_folders(const char *const *folders, const char *path)
{
    char *found = NULL;
    for (const char *tail = path; folders && tail && !found; tail = strpbrk(tail + 1, "/\\")) {
        for (const char *const *folder = folders; *folder && !found; folder++)
            found = existing(*folder, tail + (*tail == '\\'));
    }
    return found;
}

char *source_locate(const SourcePlaces *places, const Run *run, const char *path)
{
    if (!*path)
        return NULL;
    g_autofree char *mapped = source_map_path(places, path);
    const char *recorded = dictionary_get(run->sources, path);
    const char *root = dictionary_get(run->facts, FACT_SOURCE_ROOT);
    char *found = strcmp(mapped, path) != 0 ? existing(NULL, mapped) : NULL;
    if (!found)
        found = find_in_folders(places->folders, mapped);
    if (!found && recorded && strchr(recorded, ' '))
        found = existing(NULL, strchr(recorded, ' ') + 1);
    if (!found && root && !g_path_is_absolute(path))
        found = existing(root, path);
    return found ? found : existing(NULL, path);
}

static GPtrArray *split_lines(char *bytes, size_t size)
{
    GPtrArray *lines = g_ptr_array_new();
    char *const end = bytes + size;
    for (char *line = bytes + (g_str_has_prefix(bytes, "\xef\xbb\xbf") ? 3 : 0); line < end;) {
        char *feed = memchr(line, '\n', (size_t)(end - line));
        feed = feed ? feed : end;
        feed[feed > line && feed[-1] == '\r' ? -1 : 0] = '\0';
        g_ptr_array_add(lines, line);
        line = feed + 1;
    }
    return lines;
}

SourceText *source_text_read(const char *location)
{
    GStatBuf status;
    char *bytes = NULL;
    size_t size = 0;
    if (!location || g_stat(location, &status) != 0 || !S_ISREG(status.st_mode) || status.st_size == 0 ||
        status.st_size > LIMIT_SOURCE_BYTES || !g_file_get_contents(location, &bytes, &size, NULL))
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
    g_autofree char *left = g_strdup(a), *right = g_strdup(b);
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
