#include "lib/util/same_file.h"

#include <sys/stat.h>

bool is_same_file(const char *a, const char *b)
{
    struct stat first;
    struct stat second;
    if (stat(a, &first) != 0 || stat(b, &second) != 0)
        return false;
    return first.st_dev == second.st_dev && first.st_ino == second.st_ino;
}

bool fail_output_is_input(const char *output, GError **error)
{
    return fail(error, ERROR_USAGE, "-o %s would overwrite a file that is being read", output);
}
