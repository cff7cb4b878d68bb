/* Fills in page/page.html. The script builds the page from its data; the tables are also there as plain
 * markup, for viewers that forbid scripts, as Jenkins does. */
#include "lib/render/html.h"

#include "lib/render/display.h"
#include "lib/render/html_budget.h"
#include "lib/render/html_counters.h"
#include "lib/render/html_data.h"
#include "lib/util/embed.h"

#include <string.h>

EMBED(page_markup, "lib/render/page/page.html");
EMBED(page_style, "lib/render/page/page.css");
EMBED(page_amount_script, "lib/render/page/amount.js");
EMBED(page_common_script, "lib/render/page/common.js");
EMBED(page_address_script, "lib/render/page/address.js");
EMBED(page_table_script, "lib/render/page/table.js");
EMBED(page_flame_script, "lib/render/page/flame.js");
EMBED(page_routine_script, "lib/render/page/routine.js");
EMBED(page_source_script, "lib/render/page/source.js");
EMBED(page_grid_script, "lib/render/page/grid.js");
EMBED(page_chart_script, "lib/render/page/chart.js");
EMBED(page_history_script, "lib/render/page/history.js");
EMBED(page_counters_script, "lib/render/page/counters.js");
EMBED(page_main_script, "lib/render/page/main.js");

enum { PLAIN_ROWS = 50, SHA256_BYTES = 32 };

static void clear_pictures(Illustrations *illustrations)
{
    picture_destroy(illustrations->picture);
    grid_destroy(illustrations->heat_map);
    grid_destroy(illustrations->messages);
    g_clear_pointer(&illustrations->charts, g_ptr_array_unref);
    g_clear_pointer(&illustrations->sources, g_ptr_array_unref);
}

void illustrations_clear(Illustrations *illustrations)
{
    clear_pictures(illustrations);
    if (illustrations->counters) {
        for (guint i = 0; i < illustrations->counters->len; i++)
            clear_pictures(&g_array_index(illustrations->counters, CounterPage, i).illustrations);
        g_array_unref(illustrations->counters);
    }
    *illustrations = (Illustrations){0};
}

static void append_element(GString *out, const char *tag, const char *text)
{
    g_autofree char *markup = visible_markup(text);
    g_string_append_printf(out, "<%s>%s</%s>", tag, markup, tag);
}

static const char *title_of(const Document *document)
{
    if (document->header->len > 0)
        return document->header->pdata[0];
    const Table *first = document->tables->len > 0 ? document->tables->pdata[0] : NULL;
    return first && first->title ? first->title : "profkit";
}

/* The header below its title, and the warnings. */
static char *summary_markup(const Document *document)
{
    GString *out = g_string_new(NULL);
    for (guint i = 1; i < document->header->len; i++)
        append_element(out, "p", document->header->pdata[i]);
    if (document->warnings->len > 0) {
        g_string_append(out, "<ul class=\"warnings\" aria-label=\"Warnings\">");
        for (guint i = 0; i < document->warnings->len; i++)
            append_element(out, "li", document->warnings->pdata[i]);
        g_string_append(out, "</ul>");
    }
    return g_string_free(out, FALSE);
}

static void append_plain_headings(GString *out, const Display *display)
{
    g_string_append(out, "<tr>");
    for (guint i = 0; i < display->column_count; i++)
        append_element(out, "th", display->columns[i].heading);
    g_string_append(out, "</tr>\n");
}

static void append_plain_row(GString *out, const Display *display, guint row)
{
    g_autoptr(GString) cell = g_string_new(NULL);
    g_string_append(out, "<tr>");
    for (guint i = 0; i < display->column_count; i++) {
        g_string_truncate(cell, 0);
        display_append_cell(display, row, &display->columns[i], cell);
        page_clip(cell, 0);
        append_element(out, "td", cell->str);
    }
    g_string_append(out, "</tr>\n");
}

static void append_plain_table(GString *out, const Document *document, const Table *table, const Style *style)
{
    g_auto(Display) display = display_make(document, table, style);
    g_autofree char *title = display_title(&display);
    if (title)
        append_element(out, "h2", title);
    g_string_append(out, "<table>\n");
    append_plain_headings(out, &display);
    guint kept = 0;
    while (kept < MIN(table_rows(table), PLAIN_ROWS) && out->len < BUDGET_OF_PLAIN_TABLES) {
        append_plain_row(out, &display, kept);
        kept++;
    }
    g_string_append(out, "</table>\n");
    if (kept < table_rows(table)) {
        g_string_append_printf(out, "<p>%u more rows need scripts to be allowed.</p>",
                               table_rows(table) - kept);
    }
    if (table->left_out)
        append_element(out, "p", table->left_out);
    for (guint i = 0; i < table->remarks->len; i++)
        append_element(out, "p", table->remarks->pdata[i]);
}

static char *tables_markup(const Document *document, const Style *style)
{
    GString *out = g_string_new(NULL);
    for (guint i = 0; i < document->tables->len; i++)
        append_plain_table(out, document, document->tables->pdata[i], style);
    return g_string_free(out, FALSE);
}

static char *data_text(const Document *document, const Illustrations *illustrations, const Style *style)
{
    json_auto_t *data = page_data(document, illustrations, style, WHOLE_BUDGETS);
    if (illustrations->counters && illustrations->counters->len > 1)
        json_object_set_new(data, "counters", page_counters(illustrations->counters, style));
    g_autofree char *json = json_dumps(data, JSON_COMPACT);
    GString *text = g_string_new(NULL);
    for (const char *at = json; *at; at++) {
        if (*at == '<') {
            g_string_append(text, ESCAPED_LESS_THAN);
        } else {
            g_string_append_c(text, *at);
        }
    }
    return g_string_free(text, FALSE);
}

/* The page's policy lets only the script with this digest run. */
static char *script_digest(const char *script)
{
    g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_SHA256);
    guint8 digest[SHA256_BYTES];
    gsize length = sizeof digest;
    g_checksum_update(checksum, (const guchar *)script, -1);
    g_checksum_get_digest(checksum, digest, &length);
    return g_base64_encode(digest, length);
}

void render_page(const Document *document, const Illustrations *illustrations, const Style *style, FILE *out)
{
    g_autofree char *script =
        g_strconcat(page_amount_script, page_common_script, page_address_script, page_table_script,
                    page_flame_script, page_routine_script, page_source_script, page_grid_script,
                    page_chart_script, page_history_script, page_counters_script, page_main_script, NULL);
    g_autoptr(GHashTable) fillings = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free);
    g_hash_table_insert(fillings, "title", visible_markup(title_of(document)));
    g_hash_table_insert(fillings, "version", g_strdup(PROFKIT_VERSION));
    g_hash_table_insert(fillings, "style", g_strdup(page_style));
    g_hash_table_insert(fillings, "summary", summary_markup(document));
    g_hash_table_insert(fillings, "tables", tables_markup(document, style));
    g_hash_table_insert(fillings, "data", data_text(document, illustrations, style));
    g_hash_table_insert(fillings, "digest", script_digest(script));
    g_hash_table_insert(fillings, "script", g_steal_pointer(&script));

    /* The markup has "@@name@@" where a filling goes. */
    g_auto(GStrv) pieces = g_strsplit(page_markup, "@@", -1);
    for (size_t i = 0; pieces[i]; i++) {
        const bool is_name = i % 2 == 1;
        fputs(is_name ? g_hash_table_lookup(fillings, pieces[i]) : pieces[i], out);
    }
}
