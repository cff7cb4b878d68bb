#include "lib/source/path.h"

#include <glib.h>
#include <string.h>

static bool is_stem_of(const char *stem, const char *name)
{
    const char *dot = strrchr(name, '.');
    return dot && !strchr(stem, '.') && (size_t)(dot - name) == strlen(stem) && g_str_has_prefix(name, stem);
}

/* What two paths share at their ends. */
typedef struct {
    unsigned parts;
    const char *start_in_a;
    const char *start_in_b;
} SharedEnd;

static SharedEnd find_shared_end(const char *a, const char *b)
{
    SharedEnd shared = {.start_in_a = source_name(a), .start_in_b = source_name(b)};
    const bool names_agree = strcmp(shared.start_in_a, shared.start_in_b) == 0 ||
                             is_stem_of(shared.start_in_a, shared.start_in_b) ||
                             is_stem_of(shared.start_in_b, shared.start_in_a);
    if (!names_agree)
        return shared;
    shared.parts = 1;
    while (shared.start_in_a > a && shared.start_in_b > b) {
        const char *a_end = shared.start_in_a - 1;
        const char *b_end = shared.start_in_b - 1;
        const char *a_part = path_part_before(a, a_end);
        const char *b_part = path_part_before(b, b_end);
        if (a_end - a_part != b_end - b_part || memcmp(a_part, b_part, (size_t)(a_end - a_part)) != 0)
            break;
        shared.parts++;
        shared.start_in_a = a_part;
        shared.start_in_b = b_part;
    }
    return shared;
}

unsigned source_paths_agree(const char *a, const char *b)
{
    return find_shared_end(a, b).parts;
}

/* Whether the path has nothing but "../" before `end`. */
static bool only_climbs(const char *path, const char *end)
{
    while (path < end && g_str_has_prefix(path, "../"))
        path += strlen("../");
    return path == end;
}

bool source_path_ends(const char *a, const char *b)
{
    const SharedEnd shared = find_shared_end(a, b);
    return shared.parts > 0 && (only_climbs(a, shared.start_in_a) || only_climbs(b, shared.start_in_b));
}

char *source_stem(const char *path)
{
    const char *name = source_name(path);
    const char *dot = strrchr(name, '.');
    return dot ? g_strndup(name, (size_t)(dot - name)) : g_strdup(name);
}
