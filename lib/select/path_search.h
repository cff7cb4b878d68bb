/* The heaviest call paths of a graph that records only arcs, found without listing them all. */
#pragma once

#include "lib/select/flow.h"

typedef struct PathSearch PathSearch;

/* Finds up to `wanted` paths that pass the selection's filters and focus, by total or by self time, and adds
 * them (with the paths that lead to them) to the view's catalog as KIND_PATH items. Borrows its arguments. */
PathSearch *path_search_create(View *view, const CallGraph *calls, const Flow *flow, Slot slot,
                               size_t wanted);
void path_search_destroy(PathSearch *search);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PathSearch, path_search_destroy)

/* Whether more paths exist than were wanted. */
bool path_search_stopped_early(const PathSearch *search);

/* Replaces the contents of `rows` with the figures that a flow gives the paths found. */
void path_search_rows(const PathSearch *search, const Flow *flow, Rows *rows);
