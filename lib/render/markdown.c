/* GitHub-flavoured Markdown, for a pull request or a job summary. */
#include "lib/render/display.h"

#include <string.h>

#define MARKUP_ANYWHERE "\\`*_[]<>|&~#$@"
#define MARKUP_AT_START "-+="

static size_t longest_run_of_backticks(const char *text)
{
    size_t longest = 0;
    for (const char *run = strchr(text, '`'); run; run = strchr(run, '`')) {
        const size_t length = strspn(run, "`");
        longest = MAX(longest, length);
        run += length;
    }
    return longest;
}

/* `visible` has been through append_visible. A fence is longer than any run of backticks inside it, and a
 * blank keeps the two apart. */
static void append_code(GString *out, const char *visible)
{
    if (*visible == '\0')
        return;
    const size_t backticks = longest_run_of_backticks(visible);
    g_autofree char *fence = g_strnfill(backticks + 1, '`');
    const char *padding = backticks > 0 ? " " : "";
    g_autoptr(GString) code = g_string_new(visible);
    g_string_replace(code, "|", "\\|", 0);
    g_string_append_printf(out, "%s%s%s%s%s", fence, padding, code->str, padding, fence);
}

static void append_prose(GString *out, const char *text)
{
    g_autofree char *visible = visible_text(text);
    for (size_t i = 0; visible[i]; i++) {
        if (strchr(MARKUP_ANYWHERE, visible[i]) || (i == 0 && strchr(MARKUP_AT_START, visible[i])))
            g_string_append_c(out, '\\');
        g_string_append_c(out, visible[i]);
    }
}

/* `markup` makes it a heading or a quotation. */
static void append_paragraph(GString *out, const char *markup, const char *text)
{
    g_string_append(out, markup);
    append_prose(out, text);
    g_string_append(out, "\n\n");
}

static void append_headings(GString *out, const Display *display)
{
    for (guint i = 0; i < display->column_count; i++) {
        g_string_append(out, "| ");
        append_prose(out, display->columns[i].heading);
        g_string_append_c(out, ' ');
    }
    g_string_append(out, "|\n");
    for (guint i = 0; i < display->column_count; i++)
        g_string_append(out, display->columns[i].is_text ? "|:--" : "|--:");
    g_string_append(out, "|\n");
}

static void append_row(GString *out, const Display *display, guint row)
{
    g_autoptr(GString) text = g_string_new(NULL);
    for (guint i = 0; i < display->column_count; i++) {
        const DisplayColumn *column = &display->columns[i];
        g_string_truncate(text, 0);
        display_append_cell(display, row, column, text);

        g_string_append(out, display_is_indented(display, row, column) ? "| &emsp;" : "| ");
        const CellType type = table_cell(display->table, row, column->index).type;
        if (type == CELL_TEXT || type == CELL_LIST || type == CELL_CONTAINED || type == CELL_TRACE) {
            append_code(out, text->str);
        } else if (type == CELL_UNKNOWN && display->style->filler) {
            append_prose(out, text->str);
        } else {
            g_string_append(out, text->str);
        }
        g_string_append_c(out, ' ');
    }
    g_string_append(out, "|\n");
}

static void append_table(GString *out, const Document *document, const Table *table, const Style *style)
{
    g_auto(Display) display = display_make(document, table, style);
    g_autofree char *title = display_title(&display);
    if (title)
        append_paragraph(out, "### ", title);
    if (table_rows(table) > 0) {
        append_headings(out, &display);
        for (guint row = 0; row < table_rows(table); row++)
            append_row(out, &display, row);
        g_string_append_c(out, '\n');
    }
    if (table->left_out)
        append_paragraph(out, "", table->left_out);
    for (guint i = 0; i < table->remarks->len; i++)
        append_paragraph(out, "", table->remarks->pdata[i]);
}

void render_markdown(const Document *document, const Style *style, FILE *out)
{
    g_autoptr(GString) text = g_string_new(NULL);
    for (guint i = 0; i < document->header->len; i++)
        append_paragraph(text, i == 0 ? "## " : "", document->header->pdata[i]);
    for (guint i = 0; i < document->warnings->len; i++)
        append_paragraph(text, "> ", document->warnings->pdata[i]);
    for (guint i = 0; i < document->tables->len; i++)
        append_table(text, document, document->tables->pdata[i], style);
    fwrite(text->str, 1, text->len, out);
}
