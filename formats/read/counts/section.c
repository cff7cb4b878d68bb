#include "formats/read/counts/section.h"

#include <inttypes.h>

void section_init(Section *section)
{
    *section = (Section){
        .lines = g_array_new(FALSE, FALSE, sizeof(CountedLine)),
        .routines = g_array_new(FALSE, FALSE, sizeof(CountedRoutine)),
    };
}

void section_clear(Section *section)
{
    g_free(section->path);
    g_array_unref(section->lines);
    g_array_unref(section->routines);
}

static bool lines_rise(const GArray *lines)
{
    for (guint i = 1; i < lines->len; i++) {
        if (g_array_index(lines, CountedLine, i).line <= g_array_index(lines, CountedLine, i - 1).line)
            return false;
    }
    return true;
}

static int compare_lines(gconstpointer a, gconstpointer b)
{
    return COMPARE(((const CountedLine *)a)->line, ((const CountedLine *)b)->line);
}

static CountedLine merge_blocks(const CountedLine *blocks, guint count, Catalog *catalog)
{
    CountedLine line = blocks[0];
    g_autoptr(GString) listed = g_string_new(NULL);
    for (guint i = 0; i < count; i++) {
        line.count.value = MAX(line.count.value, blocks[i].count.value);
        g_string_append_printf(listed, "%s%" PRId64, i > 0 ? " " : "", blocks[i].count.value);
    }
    line.blocks = catalog_add_text(catalog, listed->str);
    return line;
}

static CountedLine merge_records(const CountedLine *records, guint count, Repeats repeats, Reading *reading)
{
    if (repeats == REPEATS_ARE_BLOCKS && count > 1)
        return merge_blocks(records, count, reading->catalog);
    CountedLine line = records[0];
    if (repeats == REPEATS_ADD) {
        for (guint i = 1; i < count; i++)
            count_add(reading, &line.count, records[i].count);
    }
    return line;
}

void section_merge_repeats(Section *section, Repeats repeats, Reading *reading)
{
    if (lines_rise(section->lines))
        return;
    g_array_sort(section->lines, compare_lines); /* it is stable */
    CountedLine *lines = (CountedLine *)section->lines->data;
    guint kept = 0;
    guint first = 0;
    while (first < section->lines->len) {
        guint end = first + 1;
        while (end < section->lines->len && lines[end].line == lines[first].line)
            end++;
        lines[kept++] = merge_records(lines + first, end - first, repeats, reading);
        first = end;
    }
    g_array_set_size(section->lines, kept);
}
