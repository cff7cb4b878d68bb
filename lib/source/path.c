#include "lib/source/path.h"

#include <glib.h>
#include <string.h>

static bool is_separator(char character)
{
    return character == '/' || character == '\\';
}

static const char *part_before(const char *path, const char *end)
{
    while (end > path && !is_separator(end[-1]))
        end--;
    return end;
}

const char *source_name(const char *path)
{
    return part_before(path, path + strlen(path));
}

static bool is_stem_of(const char *stem, const char *name)
{
    const char *dot = strrchr(name, '.');
    return dot && !strchr(stem, '.') && (size_t)(dot - name) == strlen(stem) && g_str_has_prefix(name, stem);
}

/* Leaves *a_rest and *b_rest at the start of what the paths share. */
static unsigned count_shared(const char *a, const char *b, const char **a_rest, const char **b_rest)
{
    *a_rest = source_name(a);
    *b_rest = source_name(b);
    if (strcmp(*a_rest, *b_rest) != 0 && !is_stem_of(*a_rest, *b_rest) && !is_stem_of(*b_rest, *a_rest))
        return 0;
    unsigned shared = 1;
    for (; *a_rest > a && *b_rest > b; shared++) {
        const char *a_part = part_before(a, *a_rest - 1), *b_part = part_before(b, *b_rest - 1);
        const ptrdiff_t length = *a_rest - 1 - a_part;
        if (length != *b_rest - 1 - b_part || memcmp(a_part, b_part, (size_t)length) != 0)
            break;
        *a_rest = a_part;
        *b_rest = b_part;
    }
    return shared;
}

unsigned source_paths_agree(const char *a, const char *b)
{
    const char *a_rest = NULL, *b_rest = NULL;
    return count_shared(a, b, &a_rest, &b_rest);
}

static bool only_climbs(const char *path, const char *end)
{
    while (path < end && g_str_has_prefix(path, "../"))
        path += strlen("../");
    return path == end;
}

bool source_path_ends(const char *a, const char *b)
{
    const char *a_rest = NULL, *b_rest = NULL;
    return count_shared(a, b, &a_rest, &b_rest) && (only_climbs(a, a_rest) || only_climbs(b, b_rest));
}

char *source_stem(const char *path)
{
    const char *name = source_name(path), *dot = strrchr(name, '.');
    return dot ? g_strndup(name, (size_t)(dot - name)) : g_strdup(name);
}
