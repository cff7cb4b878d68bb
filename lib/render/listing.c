#include "lib/render/listing.h"

#include "lib/model/bare_name.h"
#include "lib/util/limits.h"
#include "lib/util/plural.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

#define NEVER_RAN "#####"
#define PLAIN "\033[0m"
#define FAINT "\033[2m"

enum { TAB_STOP = 8, PARTS_NAMED = 3 };

typedef struct {
    const Listing *listing;
    const Style *style;
    Scale scale;
    int time_width;
    int count_width;
    int number_width;
    Figure heaviest;
} Margin;

static void append_source(GString *out, const char *text)
{
    g_auto(GStrv) pieces = g_strsplit(text ? text : "", "\t", -1);
    size_t column = 0;
    for (char **piece = pieces; *piece; piece++) {
        column += append_visible(out, *piece);
        for (size_t stop = piece[1] ? (column / TAB_STOP + 1) * TAB_STOP : 0; column < stop; column++)
            g_string_append_c(out, ' ');
    }
}

static Words time_words(const Margin *margin, Figure self)
{
    if (!figure_known(self))
        return (Words){.text = ""};
    return scaled_words((double)self / margin->listing->divisor, margin->scale);
}

static Words count_words(const ListingLine *line)
{
    Words words = {""};
    if (line->count == 0 && !line->approximate) {
        g_strlcpy(words.text, NEVER_RAN, sizeof words.text);
    } else if (figure_known(line->count)) {
        g_snprintf(words.text, sizeof words.text, "%s%" PRId64, line->approximate ? "~" : "", line->count);
    }
    return words;
}

static Margin measure_margin(const Listing *listing, const Document *document, const Style *style)
{
    Margin margin = {.listing = listing,
                     .style = style,
                     .scale = scale_for_resolution(document->unit, style->time_unit, document->resolution),
                     .count_width = (int)strlen("count"),
                     .number_width = (int)strlen("line"),
                     .heaviest = listing_heaviest(listing)};
    margin.time_width = (int)(strlen("self ") + strlen(margin.scale.name));
    for (guint i = 0; i < listing->lines->len; i++) {
        const ListingLine *line = listing_line(listing, i);
        margin.time_width = MAX(margin.time_width, (int)strlen(time_words(&margin, line->self).text));
        margin.count_width = MAX(margin.count_width, (int)strlen(count_words(line).text));
        margin.number_width = MAX(margin.number_width, (int)log10(line->number) + 1);
    }
    return margin;
}

static void append_margin(const Margin *margin, const char *share, const char *time, const char *count,
                          const char *number, GString *out)
{
    g_string_append_printf(out, "%6s", share);
    if (margin->listing->timed)
        g_string_append_printf(out, "  %*s", margin->time_width, time);
    if (margin->listing->counted)
        g_string_append_printf(out, "  %*s", margin->count_width, count);
    g_string_append_printf(out, "  %*s |", margin->number_width, number);
}

static const char *heat_of(const Margin *margin, const ListingLine *line)
{
    const Figure weight = listing_weight(margin->listing, line);
    if (!margin->style->colour || weight == 0)
        return margin->style->colour && line->count == 0 ? FAINT : NULL;
    return weight >= margin->heaviest / 2     ? "\033[1;31m"
           : weight >= margin->heaviest / 5   ? "\033[31m"
           : weight >= margin->heaviest / 20  ? "\033[33m"
           : weight >= margin->heaviest / 100 ? "\033[32m"
                                              : NULL;
}

static Words share_words(const Listing *listing, Figure weight)
{
    Words words = {""};
    const double share = listing->base > 0 ? 100 * (double)weight / (double)listing->base : 0;
    if (share >= 0.05)
        g_snprintf(words.text, sizeof words.text, "%.1f%%", share);
    return words;
}

static void append_line(const Margin *margin, const ListingLine *line, GString *out)
{
    const char *heat = heat_of(margin, line);
    char number[sizeof "4294967295"];
    g_snprintf(number, sizeof number, "%u", line->number);
    g_string_append(out, heat ? heat : "");
    append_margin(margin, share_words(margin->listing, listing_weight(margin->listing, line)).text,
                  time_words(margin, line->self).text, count_words(line).text, number, out);
    if (line->text && *line->text)
        append_source(g_string_append_c(out, ' '), line->text);
    g_string_append(out, heat ? PLAIN "\n" : "\n");
}

/* Gives the index after the fold. */
static guint append_fold(const Margin *margin, guint first, GString *out)
{
    const Listing *listing = margin->listing;
    guint end = first, never_ran = 0;
    Figure weight = 0;
    for (; end < listing->lines->len && listing_line(listing, end)->folded; end++) {
        never_ran += listing_line(listing, end)->count == 0;
        figure_add(&weight, listing_weight(listing, listing_line(listing, end)));
    }
    g_string_append(out, margin->style->colour ? FAINT : "");
    append_margin(margin, share_words(listing, weight).text, "", "", "...", out);
    g_string_append_printf(out, " %u cold line%s", end - first, plural(end - first));
    if (never_ran)
        g_string_append_printf(out, ", %u never run", never_ran);
    g_string_append(out, margin->style->colour ? PLAIN "\n" : "\n");
    return end;
}

static void append_time_elsewhere(const Listing *listing, GString *out)
{
    Figure sum = 0;
    g_autoptr(GString) named = g_string_new(NULL);
    for (guint i = 0; i < listing->elsewhere->len; i++) {
        const ListingPart *part = &g_array_index(listing->elsewhere, ListingPart, i);
        figure_add(&sum, part->self);
        if (i >= PARTS_NAMED || !*share_words(listing, part->self).text)
            continue;
        g_autofree char *name = bare_name(part->name);
        g_string_append_printf(named, "%s %s %s", i ? "," : ":", *name ? name : part->name,
                               share_words(listing, part->self).text);
    }
    if (!*share_words(listing, sum).text)
        return;
    g_string_append_printf(out, "\nAnother %s is in code inlined into it", share_words(listing, sum).text);
    append_visible(out, named->str);
    if (listing->elsewhere->len > PARTS_NAMED)
        g_string_append(out, ", ...");
}

static void append_heading(const Margin *margin, GString *out)
{
    const Listing *listing = margin->listing;
    Figure weight = 0;
    guint with_code = 0, never_ran = 0;
    for (guint i = 0; i < listing->lines->len; i++) {
        figure_add(&weight, listing_weight(listing, listing_line(listing, i)));
        with_code += figure_known(listing_line(listing, i)->count);
        never_ran += listing_line(listing, i)->count == 0;
    }
    g_autofree char *name = listing->routine ? g_strdup_printf("%s in %s", listing->routine, listing->file)
                                             : g_strdup(listing->file);
    append_visible(out, name);
    if (listing->base > 0) {
        g_string_append_printf(out, ": %.1f%% of the %s", 100 * (double)weight / (double)listing->base,
                               listing->timed ? "time" : "executions");
    }
    if (never_ran) {
        g_string_append_printf(out, "; %u of %u lines with code never ran (" NEVER_RAN ")", never_ran,
                               with_code);
    }
    append_time_elsewhere(listing, out);
    g_autofree char *time = g_strconcat("self ", margin->scale.name, NULL);
    g_autoptr(GString) visible = g_string_new(NULL);
    append_visible(visible, time);
    append_margin(margin, "share", visible->str, "count", "line", g_string_append_c(out, '\n'));
    g_string_append_c(out, '\n');
}

void render_listing(const Listing *listing, const Document *document, const Style *style, GString *out)
{
    const Margin margin = measure_margin(listing, document, style);
    append_heading(&margin, out);
    for (guint i = 0; i < listing->lines->len;) {
        if (listing_line(listing, i)->folded) {
            i = append_fold(&margin, i, out);
        } else {
            append_line(&margin, listing_line(listing, i++), out);
        }
    }
}

typedef struct {
    uint32_t line;
    Figure count;
} Block;

static void append_block(GArray *blocks, Block block, const char *after, GString *out)
{
    g_array_append_val(blocks, block);
    if (block.count) {
        g_string_append_printf(out, "%7" PRId64 "%s", block.count, after);
    } else {
        g_string_append_printf(out, "%7s%s", NEVER_RAN, after);
    }
}

static void append_tcov_line(const ListingLine *line, GArray *blocks, GString *out)
{
    g_auto(GStrv) counts = g_strsplit(line->blocks ? line->blocks : "", " ", -1);
    for (char **count = counts; *count; count++) {
        append_block(blocks, (Block){line->number, g_ascii_strtoll(*count, NULL, 10)},
                     count[1] ? ", " : " -> ", out);
    }
    if (!figure_known(line->count)) {
        g_string_append(out, "           ");
    } else if (!*counts) {
        append_block(blocks, (Block){line->number, line->count}, " -> ", out);
    }
    append_source(out, line->text);
    g_string_append_c(out, '\n');
}

static int compare_blocks(gconstpointer left, gconstpointer right)
{
    const Block *a = left, *b = right;
    return a->count != b->count ? COMPARE(b->count, a->count) : COMPARE(a->line, b->line);
}

static void append_tcov_footer(GArray *blocks, guint top, GString *out)
{
    g_array_sort(blocks, compare_blocks);
    g_string_append_printf(out, "\n\n\t\t Top %u Blocks\n\n\t\t Line\t   Count\n\n", top);
    guint executed = 0;
    Figure total = 0;
    for (; executed < blocks->len && g_array_index(blocks, Block, executed).count > 0; executed++) {
        const Block *block = &g_array_index(blocks, Block, executed);
        figure_add(&total, block->count);
        if (executed < top)
            g_string_append_printf(out, "\t\t%5u\t%8" PRId64 "\n", block->line, block->count);
    }
    g_string_append_printf(out,
                           "\n\n\t%5u\tBasic blocks in this file\n\t%5u\tBasic blocks executed\n"
                           "\t%5.2f\tPercent of the file executed\n\n"
                           "%13" PRId64 "\tTotal basic block executions\n"
                           "%13.2f\tAverage executions per basic block\n",
                           blocks->len, executed, 100.0 * executed / blocks->len, total,
                           (double)total / blocks->len);
}

bool render_tcov(const Listing *listing, guint top, GString *out, GError **error)
{
    if (!listing->counted) {
        return fail(
            error, ERROR_NO_DATA,
            "--layout tcov shows line counts, and the run has none for %s; add gcov's with `import --into`",
            listing->routine ? listing->routine : listing->file);
    }
    if (listing_line(listing, listing->lines->len - 1)->number > LIMIT_LISTED_LINES) {
        return fail(error, ERROR_INPUT, "--layout tcov lists %d lines at most, and %s has more",
                    LIMIT_LISTED_LINES, listing->file);
    }
    g_autoptr(GArray) blocks = g_array_new(FALSE, FALSE, sizeof(Block));
    /* The layout has no line numbers, so lines whose text is not at hand keep their place. */
    uint32_t next = listing->routine ? listing_line(listing, 0)->number : 1;
    for (guint i = 0; i < listing->lines->len; i++, next++) {
        for (; next < listing_line(listing, i)->number; next++)
            append_tcov_line(&(ListingLine){.count = FIGURE_UNKNOWN}, blocks, out);
        append_tcov_line(listing_line(listing, i), blocks, out);
    }
    append_tcov_footer(blocks, top, out);
    return true;
}
