#include "lib/render/listing.h"

#include "lib/document/wording.h"
#include "lib/model/bare_name.h"
#include "lib/render/colour.h"
#include "lib/render/display.h"
#include "lib/util/plural.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

enum { TAB_STOP = 8, SHARE_WIDTH = 6, PARTS_NAMED = 3 };

#define LEAST_SHARE_SHOWN 0.05 /* percent */

/* A further counter's place in the margin. */
typedef struct {
    const Column *column;
    Scale scale;
    char *heading; /* made visible */
    int width;
} FurtherMargin;

/* The columns to the left of the source. */
typedef struct {
    const Listing *listing;
    const Style *style;
    Scale scale;
    int time_width;
    FurtherMargin *further; /* one for each of the listing's */
    int count_width;
    int number_width;
    Figure heaviest; /* line's weight */
} Margin;

/* One line of those columns. */
typedef struct {
    const char *share;
    const char *time;
    const Cell *further; /* NULL for blanks */
    bool is_headings;
    const char *count;
    const char *number;
} MarginTexts;

void append_source_text(GString *out, const char *text)
{
    g_auto(GStrv) pieces = g_strsplit(text, "\t", -1);
    size_t column = 0;
    for (size_t i = 0; pieces[i]; i++) {
        if (i > 0) {
            const size_t blanks = TAB_STOP - column % TAB_STOP;
            g_string_append_printf(out, "%*s", (int)blanks, "");
            column += blanks;
        }
        column += append_visible(out, pieces[i]);
    }
}

/* ---- The margin ---- */

static bool share_shows(const Listing *listing, Figure weight)
{
    return listing_share(listing, weight) >= LEAST_SHARE_SHOWN;
}

static Words share_words(const Listing *listing, Figure weight)
{
    return share_shows(listing, weight) ? percent_words(listing_share(listing, weight), 1) : NO_WORDS;
}

static Words time_words(const Margin *margin, const ListingLine *line)
{
    if (!figure_known(line->self))
        return NO_WORDS;
    return scaled_words((double)line->self / margin->listing->divisor, margin->scale);
}

static Words count_words(const ListingLine *line)
{
    if (!figure_known(line->count))
        return NO_WORDS;
    if (line->count == 0 && !line->approximate)
        return (Words){.text = NEVER_RAN};
    Words words;
    g_snprintf(words.text, sizeof words.text, "%s%" PRId64, line->approximate ? "~" : "", line->count);
    return words;
}

static void widen_for(int *width, const char *text)
{
    *width = MAX(*width, (int)strlen(text));
}

static Words further_words(const Margin *margin, guint index, const Cell *cells)
{
    if (!cells)
        return NO_WORDS;
    const FurtherMargin *further = &margin->further[index];
    const double number = cell_number(cells[index]);
    if (isnan(number))
        return (Words){.text = USUAL_FILLER};
    return further->column->type == COLUMN_RATIO ? ratio_words(number) : scaled_words(number, further->scale);
}

static Scale scale_of_further(const Listing *listing, guint index, const Style *style)
{
    AmountRange range = {.resolution = g_array_index(listing->further, Column, index).counter->resolution};
    for (guint i = 0; i < listing->lines->len; i++) {
        const Cell *cells = listing_line(listing, i)->further;
        if (!cells)
            continue;
        range.largest = fmax(range.largest, cell_number(cells[index]));
        range.fractional |= cells[index].type == CELL_REAL;
    }
    return scale_for_range(g_array_index(listing->further, Column, index).counter->unit, style->time_unit,
                           range);
}

static void measure_further(Margin *margin)
{
    const Listing *listing = margin->listing;
    margin->further = g_new(FurtherMargin, listing->further->len);
    for (guint index = 0; index < listing->further->len; index++) {
        FurtherMargin *further = &margin->further[index];
        further->column = &g_array_index(listing->further, Column, index);
        further->scale = scale_of_further(listing, index, margin->style);
        g_autofree char *heading = further_heading(further->column, further->scale);
        further->heading = visible_text(heading);
        further->width = (int)strlen(further->heading);
        for (guint i = 0; i < listing->lines->len; i++)
            widen_for(&further->width, further_words(margin, index, listing_line(listing, i)->further).text);
    }
}

static void margin_clear(Margin *margin)
{
    for (guint index = 0; index < margin->listing->further->len; index++)
        g_free(margin->further[index].heading);
    g_free(margin->further);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Margin, margin_clear)

static Margin measure_margin(const Listing *listing, const Document *document, const Style *style)
{
    const Figure heaviest = listing_heaviest(listing);
    const Scale plain = scale_for_resolution(document->unit, style->time_unit, document->resolution);
    const Scale scale = scale_grouped_for(plain, document->unit, (double)heaviest / listing->divisor);
    Margin margin = {
        .listing = listing,
        .style = style,
        .scale = scale,
        .time_width = (int)(strlen("self ") + strlen(scale.name)),
        .count_width = (int)strlen("count"),
        .number_width = (int)strlen("line"),
        .heaviest = heaviest,
    };
    uint32_t last_number = 0;
    for (guint i = 0; i < listing->lines->len; i++) {
        const ListingLine *line = listing_line(listing, i);
        widen_for(&margin.time_width, time_words(&margin, line).text);
        widen_for(&margin.count_width, count_words(line).text);
        last_number = line->number;
    }
    widen_for(&margin.number_width, number_words(last_number, 0).text);
    measure_further(&margin);
    return margin;
}

static void append_margin(GString *out, const Margin *margin, MarginTexts texts)
{
    g_string_append_printf(out, "%*s", SHARE_WIDTH, texts.share);
    if (margin->listing->timed)
        g_string_append_printf(out, "  %*s", margin->time_width, texts.time);
    for (guint index = 0; index < margin->listing->further->len; index++) {
        const FurtherMargin *further = &margin->further[index];
        const Words figure = further_words(margin, index, texts.further);
        g_string_append_printf(out, "  %*s", further->width,
                               texts.is_headings ? further->heading : figure.text);
    }
    if (margin->listing->counted)
        g_string_append_printf(out, "  %*s", margin->count_width, texts.count);
    g_string_append_printf(out, "  %*s |", margin->number_width, texts.number);
}

/* ---- Lines ---- */

/* NULL for a line that is neither hot nor dead. */
static const char *line_colour(const Margin *margin, const ListingLine *line)
{
    const Figure weight = listing_weight(margin->listing, line);
    if (weight == 0)
        return line->count == 0 ? COLOUR_FAINT : NULL;
    if (weight >= margin->heaviest / 2)
        return COLOUR_BOLD_RED;
    if (weight >= margin->heaviest / 5)
        return COLOUR_RED;
    if (weight >= margin->heaviest / 20)
        return COLOUR_YELLOW;
    if (weight >= margin->heaviest / 100)
        return COLOUR_GREEN;
    return NULL;
}

static void append_line(GString *out, const Margin *margin, const ListingLine *line)
{
    const Words share = share_words(margin->listing, listing_weight(margin->listing, line));
    const Words time = time_words(margin, line);
    const Words count = count_words(line);
    const Words number = number_words(line->number, 0);
    const MarginTexts texts = {.share = share.text,
                               .time = time.text,
                               .further = line->further,
                               .count = count.text,
                               .number = number.text};
    const char *colour = line_colour(margin, line);

    colour_begin(out, margin->style, colour);
    append_margin(out, margin, texts);
    if (line->text && *line->text) {
        g_string_append_c(out, ' ');
        append_source_text(out, line->text);
    }
    colour_end(out, margin->style, colour);
    g_string_append_c(out, '\n');
}

static guint end_of_fold(const Listing *listing, guint first)
{
    guint end = first;
    while (end < listing->lines->len && listing_line(listing, end)->folded)
        end++;
    return end;
}

static void append_fold(GString *out, const Margin *margin, guint first, guint end)
{
    const LineTotals totals = listing_add_up(margin->listing, first, end);
    const Words share = share_words(margin->listing, totals.weight);
    colour_begin(out, margin->style, COLOUR_FAINT);
    append_margin(out, margin, (MarginTexts){.share = share.text, .time = "", .count = "", .number = "..."});
    g_string_append_printf(out, " %u cold line%s", end - first, plural(end - first));
    if (totals.never_ran > 0)
        g_string_append_printf(out, ", %u never run", totals.never_ran);
    colour_end(out, margin->style, COLOUR_FAINT);
    g_string_append_c(out, '\n');
}

/* ---- Above the lines ---- */

static void append_title(GString *out, const Listing *listing, Unit unit)
{
    if (listing->routine) {
        append_visible(out, listing->routine);
        g_string_append(out, " in ");
    }
    append_visible(out, listing->file);
    const LineTotals totals = listing_add_up(listing, 0, listing->lines->len);
    if (listing->base > 0) {
        g_string_append_printf(out, ": %s of the ",
                               percent_words(listing_share(listing, totals.weight), 1).text);
        append_visible(out, listing->timed ? unit_wording(unit).noun : "executions");
    }
    if (totals.never_ran > 0) {
        g_string_append_printf(out, "; %u of %u lines with code never ran (" NEVER_RAN ")", totals.never_ran,
                               totals.with_code);
    }
    g_string_append_c(out, '\n');
}

static void append_time_elsewhere(GString *out, const Listing *listing)
{
    const GArray *parts = listing->elsewhere;
    const Figure sum = listing_time_elsewhere(listing);
    if (!share_shows(listing, sum))
        return;

    g_string_append_printf(out, "Another %s is in code inlined into it", share_words(listing, sum).text);
    for (guint i = 0; i < MIN(parts->len, PARTS_NAMED); i++) {
        const ListingPart *part = &g_array_index(parts, ListingPart, i);
        if (!share_shows(listing, part->self))
            break;
        g_autofree char *bare = bare_name(part->name);
        g_string_append(out, i == 0 ? ": " : ", ");
        append_visible(out, *bare ? bare : part->name);
        g_string_append_printf(out, " %s", share_words(listing, part->self).text);
    }
    if (parts->len > PARTS_NAMED)
        g_string_append(out, ", ...");
    g_string_append_c(out, '\n');
}

static void append_headings(GString *out, const Margin *margin)
{
    g_autoptr(GString) time = g_string_new("self ");
    append_visible(time, margin->scale.name);
    const MarginTexts texts = {
        .share = "share", .time = time->str, .is_headings = true, .count = "count", .number = "line"};
    append_margin(out, margin, texts);
    g_string_append_c(out, '\n');
}

void render_listing(const Listing *listing, const Document *document, const Style *style, GString *out)
{
    g_auto(Margin) margin = measure_margin(listing, document, style);
    append_title(out, listing, document->unit);
    append_time_elsewhere(out, listing);
    append_headings(out, &margin);
    guint next = 0;
    while (next < listing->lines->len) {
        const ListingLine *line = listing_line(listing, next);
        if (line->folded) {
            const guint end = end_of_fold(listing, next);
            append_fold(out, &margin, next, end);
            next = end;
        } else {
            append_line(out, &margin, line);
            next++;
        }
    }
}
