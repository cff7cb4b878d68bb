#include "formats/read/native_names.h"

#include <string.h>

bool native_is_recording_of(const char *file_name, const char *program_name, Method *method)
{
    if (!g_str_has_prefix(file_name, program_name))
        return false;
    const char *rest = file_name + strlen(program_name);
    if (!g_str_has_suffix(rest, ".out") && !g_str_has_suffix(rest, ".out.gz"))
        return false;
    if (g_str_has_prefix(rest, "_i_")) {
        *method = METHOD_INTERVAL;
        return true;
    }
    if (g_str_has_prefix(rest, "_s_")) {
        *method = METHOD_SAMPLING;
        return true;
    }
    return false;
}

/* A process without a rank is of the same run as the ranks beside it. */
void native_unify_name_pattern(GString *pattern)
{
    g_string_replace(pattern, "_p#-#.out", "_#.out", 1);
    g_string_replace(pattern, "_p#.out", "_#.out", 1);
}
