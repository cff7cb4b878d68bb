#include "lib/document/listing.h"

enum { HOT_PARTS = 100 };

void listing_destroy(Listing *listing)
{
    if (!listing)
        return;
    source_text_destroy(listing->source);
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

void listing_fold(Listing *listing, uint32_t context)
{
    const Figure least = MAX(1, listing_heaviest(listing) / HOT_PARTS);
    const guint count = listing->lines->len;
    int64_t shown_until = 0, shown_from = INT64_MAX;
    bool ran = true;
    for (guint i = 0; i < count; i++) {
        ListingLine *line = listing_line(listing, i);
        if (listing_weight(listing, line) >= least)
            shown_until = (int64_t)line->number + context;
        line->folded = line->number > shown_until && !(ran && line->count == 0);
        ran = figure_known(line->count) ? line->count > 0 : ran;
    }
    for (guint i = count; i-- > 0;) {
        ListingLine *line = listing_line(listing, i);
        if (listing_weight(listing, line) >= least)
            shown_from = (int64_t)line->number - context;
        line->folded = line->folded && line->number < shown_from;
    }
    /* A fold takes a line itself. */
    for (guint i = 0; i < count; i++) {
        if ((i == 0 || !listing_line(listing, i - 1)->folded) &&
            (i + 1 == count || !listing_line(listing, i + 1)->folded))
            listing_line(listing, i)->folded = false;
    }
}
