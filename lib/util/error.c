#include "lib/util/error.h"

GQuark profkit_error_quark(void)
{
    return g_quark_from_static_string("profkit");
}

void error_append(GError **error, const char *text)
{
    if (!error || !*error)
        return;
    g_autofree char *message = (*error)->message;
    (*error)->message = g_strconcat(message, text, NULL);
}
