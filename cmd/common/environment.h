#pragma once

#include <glib.h>

/* An environment variable; NULL if it is unset or empty. */
static inline const char *environment_value(const char *name)
{
    const char *value = g_getenv(name);
    return value && *value ? value : NULL;
}
