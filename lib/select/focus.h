/* --focus: a run's figures as if it had only the call paths that pass through a match. */
#pragma once

#include "lib/select/row_source.h"

typedef struct Focus Focus;

/* For KIND_ROUTINE, KIND_ARC, or recorded KIND_PATH. */
Focus *focus_create(View *view, Kind kind, GError **error);
void focus_destroy(Focus *focus);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Focus, focus_destroy)

/* A RowReader whose context is a Focus. */
bool focus_rows(View *view, int32_t rank, Rows *rows, void *context, GError **error);
