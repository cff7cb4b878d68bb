/* Aligned tables for a terminal or a log.
 *
 * A table takes two passes: its cells are formatted and measured, and then, once the columns' widths are
 * known, aligned. A long table is cut into blocks of rows, which each pass shares among the cores.
 * Widths count the characters' places on a terminal. */
#include "lib/document/cut.h"
#include "lib/render/colour.h"
#include "lib/render/display.h"
#include "lib/util/digits.h"
#include "lib/util/parallel.h"
#include "lib/util/visible.h"

#include <math.h>

enum {
    GAP = 2,
    INDENT = 4,
    BAR_WIDTH = 5,
    EIGHTHS = 8,
    NARROWEST_NAME = 16,
    WIDEST_PADDING = 60, /* a longer text pushes the rest of its own row aside */
    WIDEST_RULE = 120,
    ROWS_AHEAD = 4,
    ROWS_IN_BLOCK = 2000,
    BLOCKS_WRITTEN_AT_ONCE = 32
};

typedef struct {
    Display display;
    size_t *widths; /* by column shown */
    size_t whole_width;
    guint plain_figures; /* how many columns at the start hold figures, without a bar */
} TextTable;

typedef struct {
    uint32_t bytes;
    uint32_t width;
} CellSize;

typedef struct {
    const TextTable *table;
    guint first_row;
    guint end_row;
    /* From the first pass: */
    GString *cell_texts;  /* row after row, each ending in NUL */
    CellSize *cell_sizes; /* in the same order */
    size_t *widest;       /* by column shown */
    /* From the second: */
    GString *lines;
} RowBlock;

static void append_repeated(GString *out, char character, size_t count)
{
    memset(string_extend(out, count), character, count);
}

static bool has_bar(const Display *display, const DisplayColumn *column)
{
    return display->style->bars && column->type == COLUMN_SHARE;
}

static bool may_be_cut(const DisplayColumn *column)
{
    return column->type == COLUMN_NAME || column->type == COLUMN_ROUTINE || column->type == COLUMN_PATH;
}

/* ---- Measuring ---- */

/* The last column holds names, which lie all over memory. */
static inline __attribute__((always_inline)) void prefetch_name(const Display *display, guint row)
{
    if (row >= table_rows(display->table) || display->column_count == 0)
        return;
    const Cell last = table_cell(display->table, row, display->columns[display->column_count - 1].index);
    if (last.type == CELL_TEXT)
        __builtin_prefetch(last.text);
}

static void format_block(void *blocks, guint index)
{
    RowBlock *block = (RowBlock *)blocks + index;
    const Display *display = &block->table->display;
    /* Allocated by the thread that keeps changing them, so that threads do not share a cache line. */
    block->cell_texts = g_string_new(NULL);
    block->cell_sizes = g_new(CellSize, (size_t)(block->end_row - block->first_row) * display->column_count);
    block->widest = g_new0(size_t, display->column_count);
    block->lines = g_string_new(NULL);

    GString *texts = block->cell_texts;
    CellSize *size = block->cell_sizes;
    const guint column_count = display->column_count;
    for (guint row = block->first_row; row < block->end_row; row++) {
        prefetch_name(display, row + ROWS_AHEAD);
        const Cell *cells = table_row(display->table, row);
        for (guint i = 0; i < column_count; i++) {
            const DisplayColumn *column = &display->columns[i];
            const size_t start = texts->len;
            size_t width = 0;
            if (i + 1 == column_count && display_is_indented(display, row, column)) {
                append_repeated(texts, ' ', INDENT);
                width = INDENT;
            }
            width += display_append_value(display, cells[column->index], column, texts);
            *size++ = (CellSize){.bytes = (uint32_t)(texts->len - start), .width = (uint32_t)width};
            block->widest[i] = MAX(block->widest[i], width);
            g_string_append_c(texts, '\0');
        }
    }
}

static size_t heading_width(const DisplayColumn *column)
{
    g_autoptr(GString) heading = g_string_new(NULL);
    return append_visible(heading, column->heading);
}

static size_t width_allowed(const Display *display, const DisplayColumn *column)
{
    if (!column->is_text)
        return SIZE_MAX;
    if (display->style->width != WIDTH_UNLIMITED)
        return display->style->width;
    return display_is_last(display, column) ? SIZE_MAX : WIDEST_PADDING;
}

static void measure_columns(TextTable *table, const RowBlock *blocks, guint block_count)
{
    const Display *display = &table->display;
    for (guint i = 0; i < display->column_count; i++) {
        const DisplayColumn *column = &display->columns[i];
        size_t widest = heading_width(column);
        for (guint block = 0; block < block_count; block++)
            widest = MAX(widest, blocks[block].widest[i]);
        table->widths[i] = MIN(widest, width_allowed(display, column));

        table->whole_width += table->widths[i];
        if (i > 0)
            table->whole_width += GAP;
        if (has_bar(display, column))
            table->whole_width += 1 + BAR_WIDTH;
        if (table->plain_figures == i && !column->is_text && !has_bar(display, column))
            table->plain_figures++;
    }
}

/* Takes one place from the widest column of names. False if none can spare it. */
static bool narrow_widest_name(TextTable *table)
{
    size_t *widest = NULL;
    for (guint i = 0; i < table->display.column_count; i++) {
        if (may_be_cut(&table->display.columns[i]) && (!widest || table->widths[i] > *widest))
            widest = &table->widths[i];
    }
    if (!widest || *widest <= NARROWEST_NAME)
        return false;
    *widest -= 1;
    table->whole_width -= 1;
    return true;
}

static void fit_to_width(TextTable *table, size_t width)
{
    while (table->whole_width > width) {
        if (!narrow_widest_name(table))
            return;
    }
}

static void fit_last_column_to_page(TextTable *table)
{
    const guint last = table->display.column_count - 1;
    if (table->whole_width <= PAGE_WIDTH || table->display.columns[last].type != COLUMN_ROUTINE)
        return;
    const size_t excess = table->whole_width - PAGE_WIDTH;
    const size_t least = MIN(table->widths[last], NARROWEST_NAME);
    table->widths[last] -= MIN(excess, table->widths[last] - least);
}

/* ---- Aligning ---- */

/* Drops outer routines, and cuts a name only if one alone is too wide. */
static size_t append_cut_trace(GString *out, Trace trace, const ShortNames *names, size_t width)
{
    g_autoptr(GString) text = g_string_new(NULL);
    do {
        g_autofree char *spelt = trace_spell(&trace, names);
        g_string_truncate(text, 0);
        append_visible(text, spelt);
    } while (visible_width(text->str) > width && trace_drop_outermost(&trace));
    if (visible_width(text->str) <= width || trace.count > 1)
        return append_cut(out, text->str, width);

    /* One dot stands for all the others. */
    g_autofree char *name = visible_text(short_names_find(names, trace.frames[0].name));
    g_autoptr(GString) cut = g_string_new(NULL);
    append_cut_name(cut, name, width - strlen("./*"));
    TraceFrame innermost = trace.frames[0];
    innermost.name = cut->str;
    trace.frames = &innermost;
    trace.dropped = MIN(trace.dropped, 1);
    g_autofree char *spelt = trace_spell(&trace, NULL);
    return append_visible(out, spelt);
}

/* A cell or heading as the first pass left it. */
typedef struct {
    const char *text;
    size_t bytes;
    size_t width;
    const Cell *value; /* NULL for a heading */
} Formatted;

static bool spells_trace(const Formatted *cell)
{
    return cell->value && cell->value->type == CELL_TRACE;
}

static size_t append_narrowed(GString *out, const Display *display, const DisplayColumn *column,
                              const Formatted *cell, size_t room)
{
    if (spells_trace(cell))
        return append_cut_trace(out, *cell->value->trace, display->style->names, room);
    if (column->type != COLUMN_ROUTINE)
        return append_cut(out, cell->text, room);
    const size_t indent = MIN(strspn(cell->text, " "), INDENT);
    append_repeated(out, ' ', indent);
    return indent + append_cut_name(out, cell->text + indent, room - indent);
}

/* `percent` is NAN if it is unknown. */
static void append_bar(GString *out, const Style *style, double percent)
{
    static const char *const blocks[EIGHTHS + 1] = {" ", "▏", "▎", "▍", "▌", "▋", "▊", "▉", "█"};
    g_string_append_c(out, ' ');
    if (isnan(percent) || percent <= 0) {
        append_repeated(out, ' ', BAR_WIDTH);
        return;
    }
    const long eighths = lround(fmin(percent, 100) * BAR_WIDTH * EIGHTHS / 100);
    colour_begin(out, style, COLOUR_CYAN);
    for (long place = 0; place < BAR_WIDTH; place++)
        g_string_append(out, blocks[CLAMP(eighths - place * EIGHTHS, 0, EIGHTHS)]);
    colour_begin(out, style, COLOUR_OF_TEXT);
}

static inline void append_aligned(GString *out, const TextTable *table, guint shown, const Formatted *cell)
{
    const Display *display = &table->display;
    const DisplayColumn *column = &display->columns[shown];
    const size_t room = table->widths[shown];
    const size_t gap = shown > 0 ? GAP : 0;
    if (!column->is_text) {
        append_repeated(out, ' ', gap + room - cell->width);
        string_put(out, cell->text, cell->bytes);
        return;
    }
    append_repeated(out, ' ', gap);
    size_t width = cell->width;
    if (width > room && may_be_cut(column) && display->style->width != WIDTH_UNLIMITED) {
        width = append_narrowed(out, display, column, cell, room);
    } else if (width > room && column->type == COLUMN_ROUTINE && !spells_trace(cell) &&
               display_is_last(display, column)) {
        width = append_sparing_own_name(out, cell->text, room);
    } else {
        string_put(out, cell->text, cell->bytes);
    }
    if (width < room && !display_is_last(display, column))
        append_repeated(out, ' ', room - width);
}

static void end_row(GString *out, const Style *style, const char *colour)
{
    while (out->len > 0 && out->str[out->len - 1] == ' ')
        g_string_truncate(out, out->len - 1);
    colour_end(out, style, colour);
    g_string_append_c(out, '\n');
}

static void append_headings(GString *out, const TextTable *table)
{
    const Display *display = &table->display;
    colour_begin(out, display->style, COLOUR_BOLD);
    for (guint i = 0; i < display->column_count; i++) {
        g_autoptr(GString) heading = g_string_new(NULL);
        const size_t width = append_visible(heading, display->columns[i].heading);
        append_aligned(out, table, i,
                       &(Formatted){.text = heading->str, .bytes = heading->len, .width = width});
        if (has_bar(display, &display->columns[i]))
            append_bar(out, display->style, 0);
    }
    end_row(out, display->style, COLOUR_BOLD);
}

static void append_space_above(GString *out, const TextTable *table, RowStyle row_style)
{
    if (row_style & ROW_RULE_ABOVE)
        append_repeated(out, '_', MIN(table->whole_width, WIDEST_RULE));
    if (row_style & (ROW_RULE_ABOVE | ROW_GAP_ABOVE))
        g_string_append_c(out, '\n');
}

/* What append_aligned would do for the plain figures, which are most of a long table, in a fraction of the
 * time. Gives the text after theirs. */
static const char *append_plain_figures(GString *out, const TextTable *table, const char *text,
                                        const CellSize *sizes)
{
    size_t bytes = 0;
    for (guint i = 0; i < table->plain_figures; i++)
        bytes += (i > 0 ? GAP : 0) + table->widths[i] - sizes[i].width + sizes[i].bytes;
    char *at = memset(string_extend(out, bytes), ' ', bytes);
    for (guint i = 0; i < table->plain_figures; i++) {
        at += (i > 0 ? GAP : 0) + table->widths[i] - sizes[i].width;
        at = mempcpy(at, text, sizes[i].bytes);
        text += sizes[i].bytes + 1;
    }
    return text;
}

static void align_block(void *blocks, guint index)
{
    const RowBlock *block = (const RowBlock *)blocks + index;
    const Display *display = &block->table->display;
    GString *out = block->lines;
    const char *text = block->cell_texts->str;
    const CellSize *sizes = block->cell_sizes;
    for (guint row = block->first_row; row < block->end_row; row++) {
        const RowStyle row_style = display_row_style(display, row);
        const char *colour = row_style & ROW_MINOR ? COLOUR_FAINT : NULL;
        append_space_above(out, block->table, row_style);
        colour_begin(out, display->style, colour);
        text = append_plain_figures(out, block->table, text, sizes);
        for (guint i = block->table->plain_figures; i < display->column_count; i++) {
            const DisplayColumn *column = &display->columns[i];
            const Formatted formatted = {.text = text,
                                         .bytes = sizes[i].bytes,
                                         .width = sizes[i].width,
                                         .value = &table_row(display->table, row)[column->index]};
            append_aligned(out, block->table, i, &formatted);
            text += sizes[i].bytes + 1;
            if (has_bar(display, column))
                append_bar(out, display->style, cell_number(*formatted.value));
        }
        end_row(out, display->style, colour);
        sizes += display->column_count;
    }
}

/* ---- The whole ---- */

static RowBlock *blocks_create(const TextTable *table, guint count)
{
    const guint rows = table_rows(table->display.table);
    RowBlock *blocks = g_new(RowBlock, count);
    for (guint i = 0; i < count; i++) {
        blocks[i] = (RowBlock){
            .table = table, .first_row = i * ROWS_IN_BLOCK, .end_row = MIN((i + 1) * ROWS_IN_BLOCK, rows)};
    }
    return blocks;
}

/* Also frees the blocks' texts, so that later blocks can use the memory. */
static void write_blocks(RowBlock *blocks, guint count, FILE *out)
{
    parallel_each(count, align_block, blocks);
    for (guint i = 0; i < count; i++) {
        fwrite(blocks[i].lines->str, 1, blocks[i].lines->len, out);
        g_string_free(blocks[i].cell_texts, TRUE);
        g_free(blocks[i].cell_sizes);
        g_free(blocks[i].widest);
        g_string_free(blocks[i].lines, TRUE);
    }
}

static void write_rows(TextTable *table, FILE *out)
{
    const Display *display = &table->display;
    const guint count = (table_rows(display->table) + ROWS_IN_BLOCK - 1) / ROWS_IN_BLOCK;
    g_autofree RowBlock *blocks = blocks_create(table, count);
    parallel_each(count, format_block, blocks);

    measure_columns(table, blocks, count);
    if (display->style->width != WIDTH_UNLIMITED)
        fit_to_width(table, display->style->width);
    if (display->style->width == WIDTH_UNLIMITED && display->style->fits_page)
        fit_last_column_to_page(table);

    append_headings(blocks[0].lines, table);
    for (guint first = 0; first < count; first += BLOCKS_WRITTEN_AT_ONCE)
        write_blocks(blocks + first, MIN(BLOCKS_WRITTEN_AT_ONCE, count - first), out);
}

static void write_line(const char *text, const Style *style, const char *colour, FILE *out)
{
    g_autoptr(GString) line = g_string_new(NULL);
    colour_begin(line, style, colour);
    append_visible(line, text);
    colour_end(line, style, colour);
    fprintf(out, "%s\n", line->str);
}

static void write_table(const Document *document, const Table *table, const Style *style, FILE *out)
{
    g_auto(Display) display = display_make(document, table, style);
    g_autofree char *title = display_title(&display);
    if (title)
        write_line(title, style, COLOUR_BOLD, out);
    if (table_rows(table) > 0) {
        g_autofree size_t *widths = g_new(size_t, display.column_count);
        TextTable text_table = {.display = display, .widths = widths};
        write_rows(&text_table, out);
    }
    if (table->left_out)
        write_line(table->left_out, style, COLOUR_FAINT, out);
    for (guint i = 0; i < table->remarks->len; i++)
        write_line(table->remarks->pdata[i], style, COLOUR_FAINT, out);
}

void render_text(const Document *document, const Style *style, FILE *out)
{
    for (guint i = 0; i < document->header->len; i++)
        write_line(document->header->pdata[i], style, i == 0 ? COLOUR_BOLD : NULL, out);
    for (guint i = 0; i < document->tables->len; i++) {
        if (i > 0 || document->header->len > 0)
            fputc('\n', out);
        const Table *table = document->tables->pdata[i];
        Style own_style = *style;
        if (table->is_brief && style->fits_page && style->width == WIDTH_UNLIMITED)
            own_style.width = PAGE_WIDTH;
        write_table(document, table, &own_style, out);
    }
}
