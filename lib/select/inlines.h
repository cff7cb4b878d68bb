/* --inlines: the flat profile with the time of inlined code moved from its hosts to rows of its own. */
#pragma once

#include "lib/select/view.h"

/* A RowReader of KIND_ROUTINE without a context. The new rows' routines are marked ROUTINE_INLINED and have
 * only a self time. They are apart from the routine's out-of-line copy, whose calls are not theirs. */
bool rows_with_inlines(View *view, int32_t rank, Rows *rows, void *context, GError **error);
