/* What GArray lacks. */
#pragma once

#include <glib.h>

/* Makes room for that many more elements. An array that shrinks keeps its room. */
static inline void array_reserve(GArray *array, guint more)
{
    const guint count = array->len;
    g_array_set_size(array, count + more);
    g_array_set_size(array, count);
}
