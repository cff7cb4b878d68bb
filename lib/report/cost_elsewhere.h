/* The flat profile gives a routine the cost of all its machine code, wherever that was written. This finds
 * the part of it that a listing of the routine's own lines does not show. */
#pragma once

#include "lib/document/listing.h"
#include "lib/report/source_extent.h"

/* An index of the whole run, so that each listing costs no more than its own routines. */
typedef struct CostElsewhere CostElsewhere;

CostElsewhere *cost_elsewhere_create(const MeasuredLines *measured, GError **error);
void cost_elsewhere_destroy(CostElsewhere *index);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(CostElsewhere, cost_elsewhere_destroy)

/* Fills `parts` (ListingPart) for the extent of a routine, heaviest first. */
void cost_elsewhere_find(const CostElsewhere *index, const Extent *extent, GArray *parts);
