/* A routine's name in a sentence. In a table, a COLUMN_ROUTINE does this by itself. */
#pragma once

#include "lib/select/view.h"

/* Short for people, unless they asked for --full-names. The caller frees it. */
char *selection_short_name(const Selection *selection, const Routine *routine);

static inline char *view_short_name(const View *view, const Routine *routine)
{
    return selection_short_name(view->selection, routine);
}
