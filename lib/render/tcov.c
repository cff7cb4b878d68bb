/* Annotated source in the layout of Sun's tcov. */
#include "lib/render/listing.h"

#include "lib/model/catalog.h"
#include "lib/util/limits.h"

#include <inttypes.h>

#define EMPTY_MARGIN "           " /* as wide as one count and its arrow */

typedef struct {
    uint32_t line;
    Figure count;
} BasicBlock;

static void add_block(GArray *blocks, uint32_t line, Figure count)
{
    const BasicBlock block = {.line = line, .count = count};
    g_array_append_val(blocks, block);
}

static void add_blocks_of_line(GArray *blocks, const ListingLine *line)
{
    if (line->blocks && *line->blocks) {
        g_auto(GStrv) counts = g_strsplit(line->blocks, " ", -1);
        for (char **count = counts; *count; count++)
            add_block(blocks, line->number, g_ascii_strtoll(*count, NULL, 10));
    } else if (figure_known(line->count)) {
        add_block(blocks, line->number, line->count);
    }
}

/* Also adds the line's blocks to the others. */
static void append_line(GString *out, const ListingLine *line, GArray *blocks)
{
    const guint first = blocks->len;
    add_blocks_of_line(blocks, line);
    for (guint i = first; i < blocks->len; i++) {
        const Figure count = g_array_index(blocks, BasicBlock, i).count;
        if (count == 0) {
            g_string_append_printf(out, "%7s", NEVER_RAN);
        } else {
            g_string_append_printf(out, "%7" PRId64, count);
        }
        g_string_append(out, i + 1 < blocks->len ? ", " : " -> ");
    }
    if (!figure_known(line->count))
        g_string_append(out, EMPTY_MARGIN);
    if (line->text)
        append_source_text(out, line->text);
    g_string_append_c(out, '\n');
}

static int compare_most_executed_first(gconstpointer left, gconstpointer right)
{
    const BasicBlock *a = left;
    const BasicBlock *b = right;
    if (a->count != b->count)
        return COMPARE(b->count, a->count);
    return COMPARE(a->line, b->line);
}

static void append_top_blocks(GString *out, GArray *blocks, guint top)
{
    g_array_sort(blocks, compare_most_executed_first);
    g_string_append_printf(out, "\n\n\t\t Top %u Blocks\n\n\t\t Line\t   Count\n\n", top);
    for (guint i = 0; i < MIN(top, blocks->len); i++) {
        const BasicBlock *block = &g_array_index(blocks, BasicBlock, i);
        if (block->count > 0)
            g_string_append_printf(out, "\t\t%5u\t%8" PRId64 "\n", block->line, block->count);
    }
}

static void append_summary(GString *out, const GArray *blocks)
{
    guint executed = 0;
    Figure executions = 0;
    for (guint i = 0; i < blocks->len; i++) {
        const Figure count = g_array_index(blocks, BasicBlock, i).count;
        if (count > 0)
            executed++;
        figure_add(&executions, count);
    }
    g_string_append_printf(out, "\n\n\t%5u\tBasic blocks in this file\n", blocks->len);
    g_string_append_printf(out, "\t%5u\tBasic blocks executed\n", executed);
    g_string_append_printf(out, "\t%5.2f\tPercent of the file executed\n\n", 100.0 * executed / blocks->len);
    g_string_append_printf(out, "%13" PRId64 "\tTotal basic block executions\n", executions);
    g_string_append_printf(out, "%13.2f\tAverage executions per basic block\n",
                           (double)executions / blocks->len);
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
    g_autoptr(GArray) blocks = g_array_new(FALSE, FALSE, sizeof(BasicBlock));
    uint32_t next_number = listing->routine ? listing_line(listing, 0)->number : 1;
    for (guint i = 0; i < listing->lines->len; i++) {
        const ListingLine *line = listing_line(listing, i);
        /* The layout has no line numbers, so lines whose text is not at hand keep their place. */
        for (; next_number < line->number; next_number++)
            g_string_append(out, EMPTY_MARGIN "\n");
        append_line(out, line, blocks);
        next_number++;
    }
    append_top_blocks(out, blocks, top);
    append_summary(out, blocks);
    return true;
}
