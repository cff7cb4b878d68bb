/* Aligned tables for a terminal or a log. */
#include "lib/render/cells.h"

#include "lib/util/digits.h"
#include "lib/util/parallel.h"

#include <math.h>

enum {
    GAP = 2,
    INDENT = 4,
    BAR_WIDTH = 5,
    NARROWEST_NAME = 16,
    WIDEST_PADDING = 60,
    ROWS_WORTH_A_THREAD = 10000
};

#define BOLD "\033[1m"
#define FAINT "\033[2m"
#define BAR_COLOUR "\033[36m"
#define PLAIN "\033[0m"

/* Some consecutive rows of a table. A long table has a page for each core. */
typedef struct {
    Display display;
    guint first_row, end_row;
    guint count;     /* of columns shown */
    GString *texts;  /* every cell, each ending in NUL */
    uint32_t *spans; /* the columns that each cell takes */
    size_t *widths;
    size_t whole_width;
    GString *line;
} Page;

static void append_styled(GString *out, const Style *style, const char *code, const char *text)
{
    g_string_append(out, style->colour ? code : "");
    append_visible(out, text);
    g_string_append(out, style->colour && *code ? PLAIN "\n" : "\n");
}

static void append_repeated(GString *out, char character, size_t count)
{
    memset(string_extend(out, count), character, count);
}

static bool has_bar(const Page *page, guint shown)
{
    return page->display.style->bars && display_column(&page->display, shown)->type == COLUMN_SHARE;
}

static void format_cells(void *pages, guint index)
{
    Page *page = (Page *)pages + index;
    const Table *table = page->display.table;
    /* Allocated by the thread that keeps changing them, so that threads do not share a cache line. */
    page->texts = g_string_new(NULL);
    page->line = g_string_new(NULL);
    page->widths = g_new0(size_t, page->count + 1);
    for (guint shown = 0; shown < page->count; shown++) {
        page->widths[shown] = append_visible(page->line, display_column(&page->display, shown)->heading);
        g_string_truncate(page->line, 0);
    }
    uint32_t *span = page->spans;
    for (guint row = page->first_row; row < page->end_row; row++) {
        for (guint shown = 0; shown < page->count; shown++, span++) {
            const size_t indent =
                shown + 1 == page->count && table->styles->data[row] & ROW_INDENTED ? INDENT : 0;
            if (indent)
                append_repeated(page->texts, ' ', indent);
            *span = (uint32_t)(indent + display_cell(&page->display, row, shown, page->texts));
            g_string_append_c(page->texts, '\0');
            page->widths[shown] = MAX(page->widths[shown], *span);
        }
    }
}

/* Takes columns from the widest name until the table fits. */
static void fit_widths(Page *page)
{
    const size_t limit = page->display.style->width;
    for (guint shown = 0; shown < page->count; shown++) {
        if (column_is_text(display_column(&page->display, shown)) && (limit || shown + 1 < page->count))
            page->widths[shown] = MIN(page->widths[shown], limit ? limit : WIDEST_PADDING);
        page->whole_width +=
            page->widths[shown] + (shown ? GAP : 0) + (has_bar(page, shown) ? BAR_WIDTH + 1 : 0);
    }
    while (limit && page->whole_width > limit) {
        size_t *widest = NULL;
        for (guint shown = 0; shown < page->count; shown++) {
            const ColumnType type = display_column(&page->display, shown)->type;
            if ((type == COLUMN_NAME || type == COLUMN_PATH) &&
                page->widths[shown] > (widest ? *widest : NARROWEST_NAME))
                widest = &page->widths[shown];
        }
        if (!widest)
            break;
        --*widest;
        page->whole_width--;
    }
}

static size_t character_width(const char *at)
{
    return g_unichar_iszerowidth(g_utf8_get_char(at)) ? 0 : g_unichar_iswide(g_utf8_get_char(at)) ? 2 : 1;
}

/* Both ends of a name tell it from others, so the cut is in the middle. Gives the columns taken. */
static size_t append_cut(GString *out, const char *text, size_t width)
{
    const char *head = text, *tail = text + strlen(text);
    size_t taken = strlen("..");
    for (; taken + character_width(head) <= width * 3 / 5; head = g_utf8_next_char(head))
        taken += character_width(head);
    for (; taken + character_width(g_utf8_prev_char(tail)) <= width; tail = g_utf8_prev_char(tail))
        taken += character_width(g_utf8_prev_char(tail));
    g_string_append(g_string_append(g_string_append_len(out, text, head - text), ".."), tail);
    return taken;
}

static void append_bar(const Page *page, double percent)
{
    static const char *const eighths[] = {" ", "▏", "▎", "▍", "▌", "▋", "▊", "▉", "█"};
    const bool coloured = page->display.style->colour && percent > 0;
    long left = percent > 0 ? lround(fmin(percent, 100) * BAR_WIDTH * 8 / 100) : 0;
    g_string_append(page->line, coloured ? " " BAR_COLOUR : " ");
    for (int i = 0; i < BAR_WIDTH; i++, left -= 8)
        g_string_append(page->line, eighths[CLAMP(left, 0, 8)]);
    g_string_append(page->line, coloured ? "\033[39m" : "");
}

static void append_aligned(const Page *page, guint shown, const char *text, size_t span)
{
    const Column *column = display_column(&page->display, shown);
    const size_t width = page->widths[shown];
    if (!column_is_text(column)) {
        append_repeated(page->line, ' ', (shown ? GAP : 0) + width - span);
        string_put(page->line, text, strlen(text));
        return;
    }
    append_repeated(page->line, ' ', shown ? GAP : 0);
    if (span > width && page->display.style->width && column->type != COLUMN_TEXT) {
        span = append_cut(page->line, text, width);
    } else {
        string_put(page->line, text, strlen(text));
    }
    if (shown + 1 < page->count && span < width)
        append_repeated(page->line, ' ', width - span);
}

static void end_line(const Page *page, const char *code)
{
    while (page->line->len && page->line->str[page->line->len - 1] == ' ')
        g_string_truncate(page->line, page->line->len - 1);
    if (*code)
        g_string_append(page->line, PLAIN);
    g_string_append_c(page->line, '\n');
}

static void append_headings(const Page *page)
{
    const char *code = page->display.style->colour ? BOLD : "";
    g_string_append(page->line, code);
    for (guint shown = 0; shown < page->count; shown++) {
        g_autoptr(GString) heading = g_string_new(NULL);
        const size_t span = append_visible(heading, display_column(&page->display, shown)->heading);
        append_aligned(page, shown, heading->str, span);
        if (has_bar(page, shown))
            append_bar(page, 0);
    }
    end_line(page, code);
}

/* Moves *text past the row's cells. */
static void append_row(const Page *page, guint row, const char **text)
{
    const Table *table = page->display.table;
    const unsigned style = table->styles->data[row];
    if (style & ROW_RULE_ABOVE)
        append_repeated(page->line, '_', MIN(page->whole_width, 2 * (size_t)WIDEST_PADDING));
    if (style & (ROW_RULE_ABOVE | ROW_GAP_ABOVE))
        g_string_append_c(page->line, '\n');
    const char *code = page->display.style->colour && style & ROW_MINOR ? FAINT : "";
    string_put(page->line, code, strlen(code));
    for (guint shown = 0; shown < page->count; shown++) {
        append_aligned(page, shown, *text,
                       page->spans[(size_t)(row - page->first_row) * page->count + shown]);
        *text += strlen(*text) + 1;
        if (has_bar(page, shown)) {
            append_bar(page, cell_number(
                                 table_cell(table, row, g_array_index(page->display.columns, guint, shown))));
        }
    }
    end_line(page, code);
}

static void flush(GString *line, FILE *out)
{
    fwrite(line->str, 1, line->len, out);
    g_string_truncate(line, 0);
}

static void append_rows(void *pages, guint index)
{
    const Page *page = (const Page *)pages + index;
    const char *text = page->texts->str;
    for (guint row = page->first_row; row < page->end_row; row++)
        append_row(page, row, &text);
}

static Page page_make(const Display *display, guint index, guint pages)
{
    const uint64_t rows = table_rows(display->table);
    Page page = {*display, (guint)(rows * index / pages), (guint)(rows * (index + 1) / pages),
                 display->columns->len};
    page.spans = g_new(uint32_t, (size_t)(page.end_row - page.first_row) * page.count + 1);
    return page;
}

static void page_clear(Page *page)
{
    g_string_free(page->texts, TRUE);
    g_string_free(page->line, TRUE);
    g_free(page->spans);
    g_free(page->widths);
}

static void agree_on_widths(Page *pages, guint count)
{
    for (guint i = 1; i < count; i++) {
        for (guint shown = 0; shown < pages->count; shown++)
            pages->widths[shown] = MAX(pages->widths[shown], pages[i].widths[shown]);
    }
    fit_widths(pages);
    for (guint i = 1; i < count; i++) {
        memcpy(pages[i].widths, pages->widths, pages->count * sizeof *pages->widths);
        pages[i].whole_width = pages->whole_width;
    }
}

static void render_table(const Document *document, const Table *table, const Style *style, FILE *out)
{
    g_auto(Display) display = display_make(document, table, style);
    const guint count = parallel_width(table_rows(table) / ROWS_WORTH_A_THREAD);
    g_autofree Page *pages = g_new(Page, count);
    for (guint i = 0; i < count; i++)
        pages[i] = page_make(&display, i, count);
    parallel_run(count, format_cells, pages);
    agree_on_widths(pages, count);

    g_autofree char *title = display_title(&display);
    if (title)
        append_styled(pages->line, style, BOLD, title);
    if (table_rows(table))
        append_headings(pages);
    parallel_run(count, append_rows, pages);
    GString *end = pages[count - 1].line;
    if (table->left_out)
        append_styled(end, style, FAINT, table->left_out);
    for (guint i = 0; i < table->remarks->len; i++)
        append_styled(end, style, FAINT, table->remarks->pdata[i]);
    for (guint i = 0; i < count; i++) {
        flush(pages[i].line, out);
        page_clear(&pages[i]);
    }
}

void render_text(const Document *document, const Style *style, FILE *out)
{
    g_autoptr(GString) header = g_string_new(NULL);
    for (guint i = 0; i < document->header->len; i++)
        append_styled(header, style, i ? "" : BOLD, document->header->pdata[i]);
    flush(header, out);
    for (guint i = 0; i < document->tables->len; i++) {
        if (i || document->header->len)
            fputc('\n', out);
        render_table(document, document->tables->pdata[i], style, out);
    }
}
