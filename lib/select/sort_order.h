/* What --sort means for one kind of item. */
#pragma once

#include "lib/select/view.h"

typedef enum { SORT_BY_FIGURE, SORT_BY_FIGURE_PER_CALL, SORT_BY_NAME } SortRule;

typedef struct {
    SortRule rule;
    Slot slot; /* the figure; it also settles ties */
} SortOrder;

/* The figure that --sort names for this kind, or `usual`. */
Slot sort_slot(const View *view, Kind kind, Slot usual);

/* Warns if --sort names a figure that the kind lacks. */
SortOrder sort_order(const View *view, Kind kind, Slot usual);
