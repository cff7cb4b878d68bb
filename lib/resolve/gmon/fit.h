/* Whether a gmon file was written by a program. It has no build id; what it does say of its program is where
 * the code ends, and where the calls are. Safe on any thread. */
#pragma once

#include "lib/resolve/gmon/arc_ends.h"

/* Each gives NULL if the two fit, or else the reason, for the caller to free. All but the first need the
 * binary's symbols. */
char *machine_mismatch(const RawProfile *raw, const Binary *binary);
char *range_mismatch(const RawProfile *raw, const Binary *binary);
char *arcs_mismatch(const RawProfile *raw, const Binary *binary);

/* The arcs of one call site lie together in a file. Those this close to one are searched. */
enum { SITE_NEIGHBOURS = 64 };

/* What can be said of an arc alone, and so once for all files. */
typedef enum {
    ARC_FITS_DIRECTLY, /* its site calls its callee by name */
    ARC_FITS,
    ARC_SITE_IN_DOUBT, /* not in a file where a neighbour from the same site fits directly: that may jump on
                        */
    ARC_END_IN_DOUBT,
} ArcFit;

/* `callee` is the symbol at its end, or NULL. */
ArcFit arc_fit(const RawProfile *raw, const Binary *binary, ArcAddresses arc, const Symbol *callee);

/* How many of a file's arcs are in doubt. */
typedef struct {
    guint sites;
    guint ends;
} ArcDoubts;

/* If so, arcs_mismatch would give NULL. */
bool arcs_surely_fit(const RawProfile *raw, ArcDoubts doubts);

/* What to subtract from the file's addresses to have link-time ones. */
uint64_t profile_bias(const RawProfile *raw, const Binary *binary);
