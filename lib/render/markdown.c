/* GitHub-flavoured Markdown, for a pull request or a job summary. */
#include "lib/render/cells.h"

#include <string.h>

/* `visible` has been through append_visible. */
static void append_span(GString *out, const char *visible)
{
    size_t longest_run = 0;
    for (const char *at = visible; (at = strchr(at, '`')); at += strspn(at, "`"))
        longest_run = MAX(longest_run, strspn(at, "`"));
    g_autofree char *fence = g_strnfill(longest_run + 1, '`');
    const char *padding = longest_run ? " " : "";
    g_autoptr(GString) body = g_string_new(visible);
    g_string_replace(body, "|", "\\|", 0);
    if (*visible)
        g_string_append_printf(out, "%s%s%s%s%s", fence, padding, body->str, padding, fence);
}

void append_markdown_text(GString *out, const char *text)
{
    g_autoptr(GString) visible = g_string_new(NULL);
    append_visible(visible, text);
    for (const char *at = visible->str; *at; at++) {
        if (strchr("\\`*_[]<>|&~#$@", *at) || (at == visible->str && strchr("-+=", *at)))
            g_string_append_c(out, '\\');
        g_string_append_c(out, *at);
    }
}

static void append_paragraph(GString *out, const char *before, const char *text, const char *after)
{
    g_string_append(out, before);
    append_markdown_text(out, text);
    g_string_append(out, after);
}

static void append_row(const Display *display, guint row, GString *out)
{
    g_autoptr(GString) cell = g_string_new(NULL);
    for (guint shown = 0; shown < display->columns->len; shown++) {
        const bool indented =
            shown + 1 == display->columns->len && display->table->styles->data[row] & ROW_INDENTED;
        const CellType type =
            table_cell(display->table, row, g_array_index(display->columns, guint, shown)).type;
        g_string_append(out, indented ? "| &emsp;" : "| ");
        display_cell(display, row, shown, g_string_truncate(cell, 0));
        if (type == CELL_TEXT || type == CELL_LIST) {
            append_span(out, cell->str);
        } else if (type == CELL_UNKNOWN && display->style->filler) {
            append_markdown_text(out, cell->str);
        } else {
            g_string_append(out, cell->str);
        }
        g_string_append_c(out, ' ');
    }
    g_string_append(out, "|\n");
}

static void append_table(const Document *document, const Table *table, const Style *style, GString *out)
{
    g_auto(Display) display = display_make(document, table, style);
    g_autofree char *title = display_title(&display);
    if (title)
        append_paragraph(out, "### ", title, "\n\n");
    if (table_rows(table)) {
        for (guint shown = 0; shown < display.columns->len; shown++)
            append_paragraph(out, "| ", display_column(&display, shown)->heading, " ");
        g_string_append(out, "|\n");
        for (guint shown = 0; shown < display.columns->len; shown++)
            g_string_append(out, column_is_text(display_column(&display, shown)) ? "|:--" : "|--:");
        g_string_append(out, "|\n");
        for (guint row = 0; row < table_rows(table); row++)
            append_row(&display, row, out);
        g_string_append_c(out, '\n');
    }
    if (table->left_out)
        append_paragraph(out, "", table->left_out, "\n\n");
    for (guint i = 0; i < table->remarks->len; i++)
        append_paragraph(out, "", table->remarks->pdata[i], "\n\n");
}

void render_markdown(const Document *document, const Style *style, FILE *out)
{
    g_autoptr(GString) text = g_string_new(NULL);
    for (guint i = 0; i < document->header->len; i++)
        append_paragraph(text, i ? "" : "## ", document->header->pdata[i], "\n\n");
    for (guint i = 0; i < document->warnings->len; i++)
        append_paragraph(text, "> ", document->warnings->pdata[i], "\n\n");
    for (guint i = 0; i < document->tables->len; i++)
        append_table(document, document->tables->pdata[i], style, text);
    fwrite(text->str, 1, text->len, out);
}
