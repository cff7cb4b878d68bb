#include "lib/util/ranges.h"

static bool parse_number(char *text, int32_t *number)
{
    gint64 value = 0;
    if (!text || !g_ascii_string_to_signed(g_strstrip(text), 10, 0, INT32_MAX, &value, NULL))
        return false;
    *number = (int32_t)value;
    return true;
}

/* "3" or "1-3". */
static bool parse_range(const char *text, Range *range)
{
    g_auto(GStrv) ends = g_strsplit(text, "-", 2);
    if (!parse_number(ends[0], &range->first))
        return false;
    range->last = range->first;
    if (ends[1] && !parse_number(ends[1], &range->last))
        return false;
    return range->first <= range->last;
}

GArray *ranges_parse(const char *text)
{
    g_autoptr(GArray) ranges = g_array_new(FALSE, FALSE, sizeof(Range));
    g_auto(GStrv) parts = g_strsplit(text, ",", -1);
    for (char **part = parts; *part; part++) {
        Range range;
        if (!parse_range(*part, &range))
            return NULL;
        g_array_append_val(ranges, range);
    }
    return ranges->len ? g_steal_pointer(&ranges) : NULL;
}

bool ranges_contain(const GArray *ranges, int32_t number)
{
    for (guint i = 0; i < ranges->len; i++) {
        const Range range = g_array_index(ranges, Range, i);
        if (number >= range.first && number <= range.last)
            return true;
    }
    return false;
}

void range_list_add(RangeList *list, int32_t first, int32_t last)
{
    if (last < first)
        return;
    list->count += (uint32_t)(last - first) + 1;
    if (list->listed && list->ranges[list->listed - 1].last == first - 1) {
        list->ranges[list->listed - 1].last = last;
    } else if (list->listed < RANGES_LISTED) {
        list->ranges[list->listed++] = (Range){first, last};
    } else {
        list->cut = true;
    }
}

char *range_list_words(const RangeList *list)
{
    GString *words = g_string_new(NULL);
    for (unsigned i = 0; i < list->listed; i++) {
        g_string_append_printf(words, "%s%d", i ? "," : "", list->ranges[i].first);
        if (list->ranges[i].last > list->ranges[i].first)
            g_string_append_printf(words, "-%d", list->ranges[i].last);
    }
    if (list->cut)
        g_string_append(words, ",...");
    return g_string_free(words, FALSE);
}
