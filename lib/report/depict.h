/* From a view to what is drawn or exported. */
#pragma once

#include "lib/document/grid.h"
#include "lib/document/picture.h"
#include "lib/select/view.h"
#include "lib/source/text.h"

/* Whatever the selection says, peers and threads are combined and no row is cut. `parts` are PicturePart
 * bits. Parts that the run has no data for stay empty. */
Picture *depict(const View *view, unsigned parts, GError **error);

/* Tables of the hot lines of the hottest files, each titled with its path. *others counts the files left out.
 */
GPtrArray *depict_sources(View *view, const SourcePlaces *places, guint *others, GError **error);

/* The heaviest routines by peer. *grid is NULL if the run has no such figures, or one peer. */
bool depict_heat_map(View *view, Grid **grid, GError **error);

/* Bytes and messages from peer to peer; likewise. */
bool depict_messages(View *view, Grid **grid, GError **error);
