/* A peer's figures as Arcane prints its loop statistics: totals, and then a table for each thread. */
#include "formats/layout/timer_rows.h"

#include <inttypes.h>

static void write_count(GString *out, const char *label, Figure count, Figure time)
{
    const double time_each = count > 0 ? (double)time / (double)count : 0;
    g_string_append_printf(out, "LoopStat: %-16s = %10" PRId64 " time=%g\n", label, count, time_each);
}

static void write_totals(GString *out, const TimerRows *rows)
{
    Figure time = 0;
    Figure calls = 0;
    Figure chunks = 0;
    for (size_t i = 0; i < rows->count; i++) {
        figure_add(&time, rows->rows[i].self);
        figure_add(&calls, rows->rows[i].calls);
        figure_add(&chunks, rows->rows[i].chunks);
    }
    g_string_append_printf(out, "LoopStat: global_time (ms) = %g\n", (double)time / (double)MILLISECOND);
    write_count(out, "global_nb_loop", calls, time);
    write_count(out, "global_nb_chunk", chunks, time);
}

/* Arcane's divisions truncate. */
static void write_row(GString *out, const TimerRow *row, WideFigure base)
{
    const Figure microseconds = row->self / MICROSECOND;
    const Figure time_per_chunk = row->chunks > 0 ? row->self / row->chunks : 0;
    const int permille = (int)((WideFigure)row->self * 1000 / base);
    g_string_append_printf(out, "%10" PRId64 "%10" PRId64, row->calls, row->chunks);
    g_string_append_printf(out, "%7" PRId64 ".%03" PRId64, microseconds / 1000, microseconds % 1000);
    g_string_append_printf(out, "%10" PRId64, time_per_chunk);
    g_string_append_printf(out, "%4d.%d  %s\n", permille / 10, permille % 10, row->name);
}

static void write_table(GString *out, const GPtrArray *rows)
{
    /* Arcane's base is one more than the sum, so a lone loop has 99.9%. */
    WideFigure base = 1;
    for (guint i = 0; i < rows->len; i++) {
        const TimerRow *row = rows->pdata[i];
        base += (uint64_t)row->self;
    }
    g_string_append(out, "ProfilingStat\n     Ncall    Nchunk     T (ms)  Tck (ns)     %  name\n");
    for (guint i = 0; i < rows->len; i++) {
        const TimerRow *row = rows->pdata[i];
        if (row->shown)
            write_row(out, row, base);
    }
    g_string_append_printf(out, "TOTAL=%" PRId64 "\n", (Figure)(base / MILLISECOND));
}

/* A GPtrArray of TimerRow for each thread, up to the last that has a row. */
static GPtrArray *group_by_thread(const TimerRows *rows)
{
    GPtrArray *threads = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
    for (size_t i = 0; i < rows->count; i++) {
        TimerRow *row = &rows->rows[i];
        while (threads->len <= row->thread)
            g_ptr_array_add(threads, g_ptr_array_new());
        g_ptr_array_add(threads->pdata[row->thread], row);
    }
    return threads;
}

static bool write_arcane(const LayoutPage *page, GString *out, GError **error)
{
    g_autoptr(TimerRows) rows = timer_rows_create(page, KIND_LOOP, error);
    if (!rows)
        return false;
    if (page->ranks > 1) {
        if (page->index > 0)
            g_string_append_c(out, '\n');
        g_string_append_printf(out, "LoopStatistics of peer %d:\n", page->peer->rank);
    }
    write_totals(out, rows);
    g_autoptr(GPtrArray) threads = group_by_thread(rows);
    for (guint thread = 0; thread < threads->len; thread++)
        write_table(out, threads->pdata[thread]);
    return true;
}

const Layout arcane_layout = {.name = "arcane", .kinds = TIMER_KINDS, .write = write_arcane};
