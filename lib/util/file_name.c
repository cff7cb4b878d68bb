#include "lib/util/file_name.h"

#include <string.h>

const char *path_part_before(const char *path, const char *end)
{
    while (end > path && end[-1] != '/' && end[-1] != '\\')
        end--;
    return end;
}

const char *source_name(const char *path)
{
    return path_part_before(path, path + strlen(path));
}
