#include "lib/model/contained.h"

#include <glib.h>
#include <string.h>

/* .f, .F90, .for and the like */
static bool is_fortran_extension(const char *dot)
{
    return dot && g_ascii_tolower(dot[1]) == 'f';
}

/* The scope is FILE:HOST, perhaps with #N, where HOST is a symbol: solve_, MAIN__ or __module_MOD_solve. */
char *contained_name(const Routine *routine)
{
    const char *colon = routine->scope ? strrchr(routine->scope, ':') : NULL;
    if (!colon || g_ascii_isdigit(colon[1]) || strstr(routine->name, "::"))
        return NULL;
    if (!is_fortran_extension(memrchr(routine->scope, '.', (size_t)(colon - routine->scope))))
        return NULL;
    const char *module_mark = strstr(colon, "_MOD_");
    const char *host = module_mark ? module_mark + strlen("_MOD_") : colon + 1;
    size_t length = strcspn(host, "# ");
    while (!module_mark && length > 0 && host[length - 1] == '_')
        length--;
    return length > 0 ? g_strdup_printf("%.*s::%s", (int)length, host, routine->name) : NULL;
}
