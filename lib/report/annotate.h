/* A source file or routine with the time and count of each line. */
#pragma once

#include "lib/document/listing.h"
#include "lib/report/source_extent.h"

/* The listings (Listing) of what the user names: a file by any tail of its path, or else the routines of that
 * name. A source that is missing or has changed gets a warning in the view's document. */
GPtrArray *annotate_named(View *view, const char *name, const SourcePlaces *places, GError **error);

/* The same for a file as the run spells it. */
Listing *annotate_source(const MeasuredLines *measured, const char *file, const SourcePlaces *places,
                         GError **error);
