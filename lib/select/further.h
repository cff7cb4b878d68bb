/* Counters side by side: the columns that `--counter A,B,C/D` adds to those of A, which is the view's own.
 *
 * Each further counter has a view under the same selection. A column covers the selected peers that recorded
 * both A and what the column shows, so the two halves of a ratio are always of the same peers. */
#pragma once

#include "lib/select/view.h"

typedef enum { PART_VALUE, PART_DIVISOR, PART_COUNT } FurtherPart;

/* A counter, or a ratio of two. */
typedef struct {
    ColumnCounter heading;
    bool is_ratio;
    /* Both are NULL if no selected peer recorded it. Only a ratio has the second. */
    View *views[PART_COUNT];
} Further;

/* A view of the first counter that the selection names, with the others in `further`. */
View *view_create_side_by_side(const Dataset *run, const Selection *selection, Document *document,
                               GError **error);

static inline guint further_count(const View *view)
{
    return view->further ? view->further->len : 0;
}

static inline const Further *further_at(const View *view, guint index)
{
    return &g_array_index(view->further, Further, index);
}

/* Whether the view's counter, or any further one, has the kind. */
bool further_any_has(const View *view, Kind kind);

/* One figure of a row, summed over peers: in the counter and, for a ratio, in its divisor. */
typedef struct {
    Figure parts[PART_COUNT];
} FurtherSum;

/* A ratio is of the units that data has, so that one to time is per second. `of_one_peer` spares the sum from
 * being averaged. */
Cell further_cell(const Further *further, FurtherSum sum, bool of_one_peer);

static inline ColumnType further_column_type(const Further *further)
{
    return further->is_ratio ? COLUMN_RATIO : COLUMN_TIME;
}
