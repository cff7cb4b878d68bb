/* A list of {name, packed}. `packed` is null for the counter that the page opens with. For the others it is
 * their own page_data with `header` and `warnings`, deflated and in base64: a dozen counters repeat the same
 * names and source, and most are never looked at. */
#include "lib/render/html_counters.h"

#include "lib/render/html_budget.h"
#include "lib/render/html_data.h"

#include <zlib.h>

#define SMALLEST_PORTION 0.01
#define MARGIN 0.9 /* less data compresses less well */

static char *pack(const CounterPage *page, const Style *style, double portion)
{
    json_auto_t *data = page_data(page->document, &page->illustrations, style, portion);
    json_object_set_new(data, "header", page_texts(page->document->header));
    json_object_set_new(data, "warnings", page_texts(page->document->warnings));
    g_autofree char *text = json_dumps(data, JSON_COMPACT);
    const uLong length = strlen(text);
    uLongf deflated_length = compressBound(length);
    g_autofree Bytef *deflated = g_malloc(deflated_length);
    if (compress(deflated, &deflated_length, (const Bytef *)text, length) != Z_OK)
        g_error("zlib has no memory");
    return g_base64_encode(deflated, deflated_length);
}

/* Lowers *portion until the data fits. The next counter is much like this one, and starts from there. */
static json_t *pack_within(const CounterPage *page, const Style *style, double bytes, double *portion)
{
    for (;;) {
        g_autofree char *packed = pack(page, style, *portion);
        const double size = (double)strlen(packed);
        if (size <= bytes || *portion <= SMALLEST_PORTION)
            return json_string_nocheck(packed);
        *portion = MAX(SMALLEST_PORTION, *portion * MARGIN * bytes / size);
    }
}

json_t *page_counters(const GArray *counters, const Style *style)
{
    const double share = (double)BUDGET_OF_OTHER_COUNTERS / (counters->len - 1);
    double portion = WHOLE_BUDGETS;
    json_t *list = json_array();
    for (guint i = 0; i < counters->len; i++) {
        const CounterPage *page = &g_array_index(counters, CounterPage, i);
        json_t *entry = json_object();
        json_object_set_new(entry, "name", page_text(page->name));
        json_object_set_new(entry, "packed",
                            page->document ? pack_within(page, style, share, &portion) : json_null());
        json_array_append_new(list, entry);
    }
    return list;
}
