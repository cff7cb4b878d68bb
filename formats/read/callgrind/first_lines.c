/* The line at which each routine starts.
 *
 * The file gives that of its first instruction, but this may be inlined from a helper further up. Helpers
 * stand above their users, so a routine's last line that ran is its own. If other routines start between the
 * two, the routine is taken to start at its first line after them. */
#include "formats/read/callgrind/costs.h"

#include <string.h>

/* Lines of the routine's own file; 0 where none is known. */
typedef struct {
    const char *file; /* interned; NULL for a routine that the process did not run, or that has no file */
    uint32_t entry;
    uint32_t last;
    uint32_t floor; /* where the last other routine starts between those two */
    uint32_t first; /* above that */
} Span;

static int compare_starts(gconstpointer left, gconstpointer right)
{
    const Span *a = left;
    const Span *b = right;
    const int by_file = COMPARE((uintptr_t)a->file, (uintptr_t)b->file);
    return by_file ? by_file : COMPARE(a->entry, b->entry);
}

static void find_entries(const CallgrindCosts *costs, const Catalog *catalog, Span *spans)
{
    for (guint i = 0; i < costs->functions->len; i++) {
        const CallgrindFunction *function = costs->functions->pdata[i];
        if (!function->file ||
            g_strcmp0(function->file, catalog_routine(catalog, function->routine)->file) != 0)
            continue;
        Span *span = &spans[function->routine];
        span->file = function->file;
        if (function->entry_line && (!span->entry || function->entry_line < span->entry))
            span->entry = function->entry_line;
    }
}

static void find_last_lines(const CallgrindCosts *costs, Span *spans)
{
    for (guint i = 0; i < costs->lines->len; i++) {
        const CallgrindLine *line = costs->lines->pdata[i];
        Span *span = &spans[line->function->routine];
        if (line->file == span->file)
            span->last = MAX(span->last, line->line);
    }
}

static bool is_written_in_another_routine(const Routine *routine)
{
    return strstr(routine->symbol, "omp_fn") || strstr(routine->symbol, "omp_outlined") ||
           strstr(routine->symbol, "{lambda");
}

/* Spans, by file and entry. */
static GArray *sorted_starts(const Catalog *catalog, const Span *spans)
{
    GArray *starts = g_array_new(FALSE, FALSE, sizeof(Span));
    for (Id id = 1; id <= catalog_last_routine(catalog); id++) {
        if (spans[id].entry && !is_written_in_another_routine(catalog_routine(catalog, id)))
            g_array_append_val(starts, spans[id]);
    }
    g_array_sort(starts, compare_starts);
    return starts;
}

/* The last start in the span's file that lies after its entry and before its last line; else 0. */
static uint32_t start_within(const GArray *starts, const Span *span)
{
    const Span bound = {.file = span->file, .entry = span->last};
    guint low = 0;
    guint high = starts->len;
    while (low < high) {
        const guint middle = low + (high - low) / 2;
        if (compare_starts(&g_array_index(starts, Span, middle), &bound) < 0) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    if (low == 0)
        return 0;
    const Span *before = &g_array_index(starts, Span, low - 1);
    return before->file == span->file && before->entry > span->entry ? before->entry : 0;
}

static void find_first_lines(const CallgrindCosts *costs, Span *spans)
{
    for (guint i = 0; i < costs->lines->len; i++) {
        const CallgrindLine *line = costs->lines->pdata[i];
        Span *span = &spans[line->function->routine];
        if (line->file == span->file && line->line > span->floor &&
            (!span->first || line->line < span->first))
            span->first = line->line;
    }
}

void callgrind_place_routines(const CallgrindCosts *costs, Catalog *catalog)
{
    const Id last = catalog_last_routine(catalog);
    g_autofree Span *spans = g_new0(Span, (size_t)last + 1);
    find_entries(costs, catalog, spans);
    find_last_lines(costs, spans);
    g_autoptr(GArray) starts = sorted_starts(catalog, spans);
    for (Id id = 1; id <= last; id++)
        spans[id].floor = start_within(starts, &spans[id]);
    find_first_lines(costs, spans);

    for (Id id = 1; id <= last; id++) {
        Routine *routine = catalog_routine(catalog, id);
        if (spans[id].entry && !routine->line)
            routine->line = spans[id].floor ? spans[id].first : spans[id].entry;
    }
}
