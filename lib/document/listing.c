#include "lib/document/listing.h"

enum { HEAVIEST_TO_HOT = 100 }; /* the ratio of their weights */

void listing_destroy(Listing *listing)
{
    if (!listing)
        return;
    if (listing->owns_source)
        source_text_destroy(listing->source);
    g_array_unref(listing->further);
    g_free(listing->further_cells);
    g_array_unref(listing->lines);
    g_array_unref(listing->elsewhere);
    g_free(listing);
}

Figure listing_heaviest(const Listing *listing)
{
    Figure heaviest = 0;
    for (guint i = 0; i < listing->lines->len; i++)
        heaviest = MAX(heaviest, listing_weight(listing, listing_line(listing, i)));
    return heaviest;
}

LineTotals listing_add_up(const Listing *listing, guint first, guint end)
{
    LineTotals totals = {0};
    for (guint i = first; i < end; i++) {
        const ListingLine *line = listing_line(listing, i);
        figure_add(&totals.weight, listing_weight(listing, line));
        if (figure_known(line->count))
            totals.with_code++;
        if (line->count == 0)
            totals.never_ran++;
    }
    return totals;
}

double listing_share(const Listing *listing, Figure weight)
{
    return listing->base > 0 ? 100 * (double)weight / (double)listing->base : 0;
}

Figure listing_time_elsewhere(const Listing *listing)
{
    Figure sum = 0;
    for (guint i = 0; i < listing->elsewhere->len; i++)
        figure_add(&sum, g_array_index(listing->elsewhere, ListingPart, i).self);
    return sum;
}

static void unfold_hot_and_after(Listing *listing, Figure hot_weight, uint32_t context)
{
    int64_t last_shown = 0;
    for (guint i = 0; i < listing->lines->len; i++) {
        ListingLine *line = listing_line(listing, i);
        if (listing_weight(listing, line) >= hot_weight)
            last_shown = (int64_t)line->number + context;
        if (line->number <= last_shown)
            line->folded = false;
    }
}

static void unfold_before_hot(Listing *listing, Figure hot_weight, uint32_t context)
{
    int64_t first_shown = INT64_MAX;
    for (guint end = listing->lines->len; end > 0; end--) {
        ListingLine *line = listing_line(listing, end - 1);
        if (listing_weight(listing, line) >= hot_weight)
            first_shown = (int64_t)line->number - context;
        if (line->number >= first_shown)
            line->folded = false;
    }
}

static void unfold_first_that_never_ran(Listing *listing)
{
    bool previous_ran = true;
    for (guint i = 0; i < listing->lines->len; i++) {
        ListingLine *line = listing_line(listing, i);
        if (!figure_known(line->count))
            continue;
        if (line->count == 0 && previous_ran)
            line->folded = false;
        previous_ran = line->count > 0;
    }
}

/* A fold takes a line itself, so hiding one line saves nothing. */
static void unfold_single_lines(Listing *listing)
{
    const guint count = listing->lines->len;
    for (guint i = 0; i < count; i++) {
        const bool previous_folded = i > 0 && listing_line(listing, i - 1)->folded;
        const bool next_folded = i + 1 < count && listing_line(listing, i + 1)->folded;
        if (!previous_folded && !next_folded)
            listing_line(listing, i)->folded = false;
    }
}

void listing_fold(Listing *listing, uint32_t context)
{
    const Figure hot_weight = MAX(1, listing_heaviest(listing) / HEAVIEST_TO_HOT);
    for (guint i = 0; i < listing->lines->len; i++)
        listing_line(listing, i)->folded = true;
    unfold_hot_and_after(listing, hot_weight, context);
    unfold_before_hot(listing, hot_weight, context);
    unfold_first_that_never_ran(listing);
    unfold_single_lines(listing);
}
