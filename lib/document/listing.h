/* Source lines with their figures: what `annotate` shows of one file or routine. */
#pragma once

#include "lib/document/table.h"
#include "lib/source/text.h"

typedef struct {
    uint32_t number;
    const char *text;   /* NULL if the source is not at hand */
    Figure self;        /* summed over the peers; unknown without samples */
    Figure count;       /* unknown on a line without code */
    const char *blocks; /* the counts of its blocks, between blanks, where it has several; else NULL */
    Cell *further;      /* one for each further column; NULL if no counter has the line */
    bool approximate;
    bool folded; /* cold, and far from any hot line */
} ListingLine;

/* Time of a routine that none of its listed lines shows. */
typedef struct {
    const char *name; /* of a routine inlined into it, or of another file with lines of it */
    Figure self;      /* summed over the peers */
} ListingPart;

#define LISTING_ALONE_KEY "self_alone"

/* Strings are borrowed from the run's catalog, or from `source`. */
typedef struct {
    const char *file;
    const char *routine; /* NULL for a whole file */
    SourceText *source;  /* NULL if it was not found: then only lines with figures are listed */
    bool owns_source;    /* else an earlier listing of the same file does */
    GArray *further;     /* Column, without a printer: the counters beside `self` */
    ColumnCounter alone; /* of the further column with a line's time without libraries, if there is one */
    Cell *further_cells; /* private: what the lines point into */
    GArray *lines;       /* ListingLine, rising */
    GArray *elsewhere;   /* ListingPart, heaviest first; none for a whole file */
    bool timed;          /* the run has times of lines */
    bool counted;        /* the run has counts for this file */
    uint32_t divisor;    /* of times */
    Figure base;         /* what a share is of: the run's time or, if it is not timed, its executions */
} Listing;

void listing_destroy(Listing *listing);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Listing, listing_destroy)

static inline ListingLine *listing_line(const Listing *listing, guint index)
{
    return &g_array_index(listing->lines, ListingLine, index);
}

/* Its time or, if the run is not timed, its count. */
static inline Figure listing_weight(const Listing *listing, const ListingLine *line)
{
    return figure_or_zero(listing->timed ? line->self : line->count);
}

Figure listing_heaviest(const Listing *listing);

typedef struct {
    Figure weight;
    guint with_code;
    guint never_ran;
} LineTotals;

/* Of the lines from index `first` up to `end`. */
LineTotals listing_add_up(const Listing *listing, guint first, guint end);

double listing_share(const Listing *listing, Figure weight); /* a percentage of `base`; 0 without one */
Figure listing_time_elsewhere(const Listing *listing);

/* Folds all but the hot lines, `context` lines around each, and the first of each stretch that never ran.
 * A line is hot if it has a hundredth of the weight of the heaviest. */
void listing_fold(Listing *listing, uint32_t context);
