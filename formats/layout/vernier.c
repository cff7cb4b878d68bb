/* A peer's figures as Vernier prints them in its default style. */
#include "formats/layout/timer_rows.h"

#include <inttypes.h>

enum { BANNER_WIDTH = 100 };

static void write_banner(GString *out)
{
    static const char *const lines[] = {"   V E R N I E R", "   Output style: Default",
                                        "   Format version: 1.0"};
    g_autofree char *rule = g_strnfill(BANNER_WIDTH, '#');
    g_string_append_printf(out, "%s\n", rule);
    for (size_t i = 0; i < G_N_ELEMENTS(lines); i++)
        g_string_append_printf(out, "#%-*s#\n", BANNER_WIDTH - 2, lines[i]);
    g_string_append_printf(out, "%s\n", rule);
    g_string_append(out, "\nregion_name@thread_id\n"
                         "Self time : Spent in the region, outside the regions within it.\n"
                         "Total time: With the regions within it, and the profiler's cost.\n"
                         "Overhead  : The profiler's cost, which the total holds.\n"
                         "Calls     : How often the region was entered.\n");
}

static void write_headings(GString *out, const LayoutPage *page)
{
    const int32_t rank = page->peer->rank;
    g_string_append_printf(out, "\nTask %d of %d : MPI rank ID %d\n\n", rank + 1, page->ranks, rank);
    g_string_append_printf(out, "%-45s%15s%15s%15s%9s\n", "Region", "Self (s)", "Total (s)", "Overhead (s)",
                           "Calls");
    g_string_append(out, "--------------------------------------------- -------------- -------------- "
                         "-------------- ---------\n");
}

static void write_row(GString *out, const TimerRow *row)
{
    g_autofree char *region = g_strdup_printf("%s@%u", row->name, row->thread);
    g_string_append_printf(out, "%-45s%15g%15g%15g %9" PRId64 "\n", region, figure_seconds(row->self),
                           figure_seconds(row->total), figure_seconds(row->overhead), row->calls);
}

static bool write_vernier(const LayoutPage *page, GString *out, GError **error)
{
    g_autoptr(TimerRows) rows = timer_rows_create(page, KIND_ROUTINE, error);
    if (!rows)
        return false;
    if (page->index == 0)
        write_banner(out);
    write_headings(out, page);
    for (size_t i = 0; i < rows->count; i++) {
        if (rows->rows[i].shown)
            write_row(out, &rows->rows[i]);
    }
    return true;
}

const Layout vernier_layout = {.name = "vernier", .kinds = TIMER_KINDS, .write = write_vernier};
