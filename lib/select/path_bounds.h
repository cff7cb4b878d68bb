/* What guides the search for the heaviest paths (path_search.c): upper bounds on what is still to be found.
 *
 * A path's score is its last routine's self or total time, times the path's weight. A bound is the best score
 * that a path of weight 1 can still reach. It depends on whether the path is focused: whether it has passed
 * through a match of --focus, or there is no such option. */
#pragma once

#include "lib/select/flow.h"

/* Below every score: no path that the selection keeps lies that way. */
#define NO_SCORE (-1.0)

typedef struct PathBounds PathBounds;

/* `slot` is SLOT_SELF or SLOT_TOTAL. Borrows its arguments. */
PathBounds *path_bounds_create(const Selection *selection, const CallGraph *calls, const Flow *flow,
                               Slot slot);
void path_bounds_destroy(PathBounds *bounds);

/* Whether the filters keep a path that ends in the routine; and whether --focus matches it. */
bool path_bounds_keeps(const PathBounds *bounds, uint32_t vertex);
bool path_bounds_focuses(const PathBounds *bounds, uint32_t vertex);

/* For a path that has come to the vertex, or is about to take the edge. */
double bound_at_vertex(const PathBounds *bounds, uint32_t vertex, bool focused);
double bound_along_edge(const PathBounds *bounds, uint32_t edge, bool focused);

/* The edges (uint32_t) out of the vertex that lead to a score, by falling bound. */
const GArray *edges_by_bound(PathBounds *bounds, uint32_t vertex, bool focused);
