/* A peer's figures as DrHook prints them, with its formulas. It numbers ranks and threads from 1. */
#include "formats/format.h"
#include "formats/layout/timer_rows.h"

#include "lib/util/visible.h"

#include <inttypes.h>

/* Among the rows of one routine. */
typedef enum { ONLY_THREAD, SLOWEST_THREAD, FASTER_THREAD } ThreadOrder;

typedef struct {
    const LayoutPage *page;
    const TimerRows *rows;
    ThreadOrder *orders; /* by row */
    guint routines;
    double whole; /* seconds */
} DrhookTable;

static double percent(double part, double whole)
{
    return whole > 0 ? 100 * part / whole : 0;
}

static double milliseconds_per_call(Figure time, Figure calls)
{
    return calls > 0 ? (double)time / (double)MILLISECOND / (double)calls : 0;
}

static void order_threads(DrhookTable *table)
{
    g_autoptr(GHashTable) slowest_by_name = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t i = 0; i < table->rows->count; i++) {
        const char *name = table->rows->rows[i].name;
        ThreadOrder *slowest = g_hash_table_lookup(slowest_by_name, name);
        if (slowest) {
            *slowest = SLOWEST_THREAD;
            table->orders[i] = FASTER_THREAD;
        } else {
            table->orders[i] = ONLY_THREAD;
            g_hash_table_insert(slowest_by_name, (gpointer)name, &table->orders[i]);
        }
    }
    table->routines = g_hash_table_size(slowest_by_name);
}

/* DrHook's wall time is the sum of each routine's slowest thread; its CPU time is the sum of all. */
static double counted_seconds(const DrhookTable *table, size_t index)
{
    if (table->page->counter->clock != RUN_CLOCK_CPU && table->orders[index] == FASTER_THREAD)
        return 0;
    return figure_seconds(table->rows->rows[index].self);
}

static void write_summary(GString *out, const DrhookTable *table)
{
    const Run *run = table->page->run;
    const int32_t process = table->page->peer->rank + 1;
    g_autofree char *program = visible_text(run->program ? run->program : run->name);
    g_string_append_printf(out, "Profiling information for program='%s', proc#%d:\n", program, process);
    g_string_append_printf(out, "\tNo. of instrumented routines called : %u\n", table->routines);
    g_string_append_printf(out, "\t%s is %.2f sec on proc#%d (%d procs, %u threads)\n",
                           table->page->counter->clock == RUN_CLOCK_CPU ? "Total CPU-time" : "Wall-time",
                           table->whole, process, table->page->ranks, table->rows->threads);
}

static void write_threads(GString *out, const DrhookTable *table)
{
    const TimerRows *rows = table->rows;
    g_autofree double *seconds = g_new0(double, rows->threads);
    for (size_t i = 0; i < rows->count; i++)
        seconds[rows->rows[i].thread] += figure_seconds(rows->rows[i].self);
    for (uint32_t thread = 0; thread < rows->threads; thread++) {
        g_string_append_printf(out, "\tThread#%u: %11.2f sec (%.2f%%)\n", thread + 1, seconds[thread],
                               percent(seconds[thread], table->whole));
    }
}

static void write_headings(GString *out)
{
    g_string_append(out, "\n    #  % Time         Cumul         Self        Total     # of calls"
                         "        Self       Total    Routine@<thread-id>\n");
    g_string_append_printf(out, "%77s(Size; Size/sec; Size/call; MinSize; MaxSize)\n", "");
    g_string_append(out, "        (self)        (sec)        (sec)        (sec)               "
                         "     ms/call     ms/call\n\n");
}

static bool files_are_labels(const Run *run)
{
    const Format *format = format_named(run->format);
    return format && format->files_are_labels;
}

/* "*name@thread:file", where the file is whatever the program passed to its timers. */
static void write_name(GString *out, const DrhookTable *table, size_t index)
{
    const TimerRow *row = &table->rows->rows[index];
    const char mark = table->orders[index] == SLOWEST_THREAD ? '*' : ' ';
    g_string_append_printf(out, "%c%s@%u", mark, row->name, row->thread + 1);
    if (row->routine->file && files_are_labels(table->page->run)) {
        g_string_append_c(out, ':');
        append_visible(out, row->routine->file);
    }
}

static void write_rows(GString *out, const DrhookTable *table)
{
    size_t number = 0;
    double cumulative = 0;
    for (size_t i = 0; i < table->rows->count; i++) {
        const TimerRow *row = &table->rows->rows[i];
        if (!row->shown)
            continue;
        number++;
        cumulative += counted_seconds(table, i);
        const double self = figure_seconds(row->self);
        g_string_append_printf(out, "%5zu %8.2f %12.3f", number, percent(self, table->whole), cumulative);
        g_string_append_printf(out, " %12.3f %12.3f %14" PRId64, self, figure_seconds(row->total),
                               row->calls);
        g_string_append_printf(out, " %11.2f %11.2f   ", milliseconds_per_call(row->self, row->calls),
                               milliseconds_per_call(row->total, row->calls));
        write_name(out, table, i);
        g_string_append_c(out, '\n');
    }
}

static bool write_drhook(const LayoutPage *page, GString *out, GError **error)
{
    g_autoptr(TimerRows) rows = timer_rows_create(page, KIND_ROUTINE, error);
    if (!rows)
        return false;
    g_autofree ThreadOrder *orders = g_new(ThreadOrder, rows->count);
    DrhookTable table = {.page = page, .rows = rows, .orders = orders};
    order_threads(&table);
    for (size_t i = 0; i < rows->count; i++)
        table.whole += counted_seconds(&table, i);

    if (page->index > 0)
        g_string_append_c(out, '\n');
    write_summary(out, &table);
    write_threads(out, &table);
    write_headings(out);
    write_rows(out, &table);
    return true;
}

const Layout drhook_layout = {.name = "drhook", .kinds = TIMER_KINDS, .write = write_drhook};
