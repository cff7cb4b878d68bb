#include "lib/render/html_budget.h"

#include "lib/util/visible.h"

#include <string.h>

enum { LONGEST_TEXT = 2000 }; /* bytes */

static int charge_bytes(const char *bytes, size_t length, void *context)
{
    Budget *budget = context;
    for (size_t i = 0; i < length; i++)
        budget->bytes_left -= bytes[i] == '<' ? (int64_t)strlen(ESCAPED_LESS_THAN) : 1;
    return 0;
}

void budget_append(Budget *budget, json_t *array, json_t *entry)
{
    json_dump_callback(entry, charge_bytes, budget, JSON_COMPACT | JSON_ENCODE_ANY);
    budget->bytes_left -= (int64_t)strlen(",");
    json_array_append_new(array, entry);
}

void page_clip(GString *text, size_t start)
{
    if (text->len - start <= LONGEST_TEXT)
        return;
    const char *end = g_utf8_prev_char(text->str + start + LONGEST_TEXT);
    g_string_truncate(text, (gsize)(end - text->str));
    g_string_append(text, "…");
}

json_t *page_text(const char *text)
{
    g_autoptr(GString) visible = g_string_new(NULL);
    if (text)
        append_visible(visible, text);
    page_clip(visible, 0);
    return json_string(visible->str);
}

json_t *page_text_printf(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    return page_text(text);
}

json_t *page_texts(const GPtrArray *texts)
{
    json_t *array = json_array();
    for (guint i = 0; i < texts->len; i++)
        json_array_append_new(array, page_text(texts->pdata[i]));
    return array;
}
