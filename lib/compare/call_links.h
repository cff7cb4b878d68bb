/* Who calls whom in a comparison, and on which side: the ways along which time can move in a refactor.
 * Routines are known by their items. */
#pragma once

#include "lib/compare/comparison.h"

typedef struct CallLinks CallLinks;

/* There are no links if some run has no arcs. */
CallLinks *call_links_create(Comparison *comparison, GError **error);
void call_links_destroy(CallLinks *links);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(CallLinks, call_links_destroy)

/* From here on, the calls to and from `former` are those of `current`. */
void call_links_rename(CallLinks *links, Id former, Id current);

/* Whether one routine calls both, for all that is known. The callers that only one side has count as one,
 * since they may have been renamed too. */
bool call_links_share_caller(const CallLinks *links, Id a, Id b);

/* A flag by item for the routine's callers and callees. Inlining makes and removes calls, so a call that only
 * one side has is no distance. The caller frees it. */
bool *call_links_neighbours(const CallLinks *links, Id routine);

/* The routine that it may have been part of in the base: its heaviest caller of those that did not call it
 * there, or that one's in turn if the base lacks it. NO_ID if there is none. */
Id call_links_former_host(const CallLinks *links, Id routine);
