/* A peer's figures as Vernier, DrHook or Arcane would print them, with their columns and formulas. These
 * layouts cannot say "unknown", so such a figure is printed as 0; our readers take 0 calls, and a total of 0
 * beside some self time, as unknown again. A unitless run's weights are printed as if they were seconds. */
#include "formats/layout/layout.h"

#include <inttypes.h>
#include <string.h>

enum { VERNIER_BANNER_WIDTH = 100 };

typedef struct {
    const char *name;
    const char *file; /* or NULL */
    uint32_t thread;
    Figure self, total, overhead, calls, chunks; /* a loop's time is both its self and its total */
    bool shown;                                  /* a hidden row still counts in sums and percentages */
} TimerRow;

typedef struct {
    const Run *run;
    int32_t rank;
    int32_t ranks; /* of the job */
    uint32_t threads;
    bool first;
    TimerRow *rows; /* by falling self time */
    size_t count;
    GStringChunk *strings;
} TimerSheet;

static void sheet_clear(TimerSheet *sheet)
{
    g_free(sheet->rows);
    g_string_chunk_free(sheet->strings);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(TimerSheet, sheet_clear)

static const char *keep_visible(const LayoutPage *page, TimerSheet *sheet, const char *text,
                                const char *scope)
{
    g_autoptr(GString) visible = g_string_new(NULL);
    page->append_name(visible, text);
    if (scope) {
        g_string_append(visible, " (");
        page->append_name(visible, scope);
        g_string_append_c(visible, ')');
    }
    return g_string_chunk_insert(sheet->strings, visible->str);
}

static const Routine *routine_of(const Peer *peer, Kind kind, const Row *row)
{
    return catalog_routine(peer->catalog, catalog_item(peer->catalog, kind, row->item)->key.routine);
}

/* Name to routine, or to NULL where several go by it: these tools know a row by its name alone. */
static GHashTable *index_names(const Peer *peer, Kind kind)
{
    GHashTable *names = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t i = 0; i < peer->rows[kind].count; i++) {
        const Routine *routine = routine_of(peer, kind, &peer->rows[kind].rows[i]);
        gpointer known = NULL;
        const bool shared =
            g_hash_table_lookup_extended(names, routine->name, NULL, &known) && known != routine;
        g_hash_table_insert(names, (gpointer)routine->name, shared ? NULL : (gpointer)routine);
    }
    return names;
}

static int compare_rows(const void *left, const void *right)
{
    const TimerRow *a = left, *b = right;
    int order = COMPARE(b->self, a->self);
    order = order ? order : strcmp(a->name, b->name);
    return order ? order : COMPARE(a->thread, b->thread);
}

static bool take_figures(const Run *run, Kind kind, const Figure *figures, TimerRow *row)
{
    const Figure unit = run->flags & RUN_NOT_TIME ? SECOND : 1;
    const bool loop = kind == KIND_LOOP;
    row->calls = figure_or_zero(figures[SLOT_CALLS]);
    row->chunks = loop ? figure_or_zero(figures[SLOT_CHUNKS]) : 0;
    row->overhead = loop ? 0 : figure_or_zero(figures[SLOT_OVERHEAD]);
    return !__builtin_mul_overflow(figure_or_zero(figures[loop ? SLOT_TOTAL : SLOT_SELF]), unit,
                                   &row->self) &&
           !__builtin_mul_overflow(figure_or_zero(figures[SLOT_TOTAL]), unit, &row->total);
}

/* The peer's rows are among the whole's, in the same order. */
static bool fill_sheet(const LayoutPage *page, Kind kind, TimerSheet *sheet, GError **error)
{
    const Rows *all = &page->whole->rows[kind], *shown = &page->peer->rows[kind];
    *sheet = (TimerSheet){page->run,  page->peer->rank,        page->ranks,
                          1,          page->index == 0,        g_new(TimerRow, all->count + 1),
                          all->count, g_string_chunk_new(4096)};
    g_autoptr(GHashTable) names = index_names(page->whole, kind);
    size_t next = 0;
    for (size_t i = 0; i < all->count; i++) {
        const Row *row = &all->rows[i];
        const Routine *routine = routine_of(page->whole, kind, row);
        const char *scope = routine->scope ? routine->scope : routine->symbol;
        const bool has_file = routine->file && strcmp(page->run->format, "drhook") == 0;
        sheet->rows[i] =
            (TimerRow){keep_visible(page, sheet, routine->name,
                                    g_hash_table_lookup(names, routine->name) ? NULL : scope),
                       has_file ? keep_visible(page, sheet, routine->file, NULL) : NULL, row->thread,
                       .shown = next < shown->count && shown->rows[next].item == row->item &&
                                shown->rows[next].thread == row->thread};
        next += sheet->rows[i].shown;
        sheet->threads = MAX(sheet->threads, row->thread + 1);
        if (!take_figures(page->run, kind, row->figures, &sheet->rows[i]))
            return fail(error, ERROR_NO_DATA, "this run's weights are too large to be printed as seconds");
    }
    qsort(sheet->rows, sheet->count, sizeof *sheet->rows, compare_rows);
    return true;
}

static bool write_sheet(const LayoutPage *page, Kind preferred, void (*write)(const TimerSheet *, GString *),
                        GString *out, GError **error)
{
    const Kind other = preferred == KIND_LOOP ? KIND_ROUTINE : KIND_LOOP;
    g_auto(TimerSheet) sheet;
    if (!fill_sheet(page, page->kinds >> preferred & 1 ? preferred : other, &sheet, error))
        return false;
    write(&sheet, out);
    return true;
}

static void write_vernier_banner(GString *out)
{
    g_autofree char *rule = g_strnfill(VERNIER_BANNER_WIDTH, '#');
    g_string_append_printf(out, "%s\n#%-98s#\n#%-98s#\n#%-98s#\n%s\n", rule, "   V E R N I E R",
                           "   Output style: Default", "   Format version: 1.0", rule);
    g_string_append(out, "\nregion_name@thread_id\n"
                         "Self time : Spent in the region, outside the regions within it.\n"
                         "Total time: With the regions within it, and the profiler's cost.\n"
                         "Overhead  : The profiler's cost, which the total holds.\n"
                         "Calls     : How often the region was entered.\n");
}

static void write_vernier_sheet(const TimerSheet *sheet, GString *out)
{
    if (sheet->first)
        write_vernier_banner(out);
    g_string_append_printf(out, "\nTask %d of %d : MPI rank ID %d\n\n%-45s%15s%15s%15s%9s\n", sheet->rank + 1,
                           sheet->ranks, sheet->rank, "Region", "Self (s)", "Total (s)", "Overhead (s)",
                           "Calls");
    g_string_append(out, "--------------------------------------------- -------------- -------------- "
                         "-------------- ---------\n");
    for (const TimerRow *row = sheet->rows; row && row < sheet->rows + sheet->count; row++) {
        if (!row->shown)
            continue;
        g_autofree char *region = g_strdup_printf("%s@%u", row->name, row->thread);
        g_string_append_printf(out, "%-45s%15g%15g%15g %9" PRId64 "\n", region, figure_seconds(row->self),
                               figure_seconds(row->total), figure_seconds(row->overhead), row->calls);
    }
}

static double percent(double part, double whole)
{
    return whole > 0 ? 100 * part / whole : 0;
}

static double milliseconds_per_call(Figure time, Figure calls)
{
    return calls ? (double)time / (double)MILLISECOND / (double)calls : 0;
}

typedef enum { ONLY_OF_NAME, SLOWEST_OF_NAME, FASTER_OF_NAME } Standing;

/* Gives the number of different names. */
static guint rank_within_names(const TimerSheet *sheet, Standing *standings)
{
    g_autoptr(GHashTable) slowest = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t i = 0; i < sheet->count; i++) {
        Standing *first = g_hash_table_lookup(slowest, sheet->rows[i].name);
        standings[i] = first ? FASTER_OF_NAME : ONLY_OF_NAME;
        if (first) {
            *first = SLOWEST_OF_NAME;
        } else {
            g_hash_table_insert(slowest, (char *)sheet->rows[i].name, &standings[i]);
        }
    }
    return g_hash_table_size(slowest);
}

/* DrHook's wall time is the sum of each name's slowest thread; its CPU time is the sum of all. */
static double counted_seconds(const TimerSheet *sheet, const Standing *standings, size_t index)
{
    const bool counted = sheet->run->clock == RUN_CLOCK_CPU || standings[index] != FASTER_OF_NAME;
    return counted ? figure_seconds(sheet->rows[index].self) : 0;
}

static void write_drhook_header(const TimerSheet *sheet, guint names, double whole, GString *out)
{
    g_autofree char *program = g_strdup(sheet->run->program ? sheet->run->program : sheet->run->name);
    g_string_append_printf(out,
                           "%sProfiling information for program='%s', proc#%d:\n"
                           "\tNo. of instrumented routines called : %u\n"
                           "\t%s is %.2f sec on proc#%d (%d procs, %u threads)\n",
                           sheet->first ? "" : "\n", g_strdelimit(program, "\n\r\033", '?'), sheet->rank + 1,
                           names, sheet->run->clock == RUN_CLOCK_CPU ? "Total CPU-time" : "Wall-time", whole,
                           sheet->rank + 1, sheet->ranks, sheet->threads);
    g_autofree double *times = g_new0(double, sheet->threads);
    for (size_t i = 0; i < sheet->count; i++)
        times[sheet->rows[i].thread] += figure_seconds(sheet->rows[i].self);
    for (uint32_t thread = 0; thread < sheet->threads; thread++) {
        g_string_append_printf(out, "\tThread#%u: %11.2f sec (%.2f%%)\n", thread + 1, times[thread],
                               percent(times[thread], whole));
    }
    g_string_append_printf(
        out,
        "\n    #  %% Time         Cumul         Self        Total     # of calls        Self"
        "       Total    Routine@<thread-id>\n%77s(Size; Size/sec; Size/call; MinSize; MaxSize)\n"
        "        (self)        (sec)        (sec)        (sec)                    ms/call"
        "     ms/call\n\n",
        "");
}

static void write_drhook_sheet(const TimerSheet *sheet, GString *out)
{
    g_autofree Standing *standings = g_new(Standing, sheet->count + 1);
    const guint names = rank_within_names(sheet, standings);
    double whole = 0, cumulative = 0;
    for (size_t i = 0; i < sheet->count; i++)
        whole += counted_seconds(sheet, standings, i);
    write_drhook_header(sheet, names, whole, out);
    for (size_t i = 0, number = 0; i < sheet->count; i++) {
        const TimerRow *row = &sheet->rows[i];
        if (!row->shown)
            continue;
        cumulative += counted_seconds(sheet, standings, i);
        g_string_append_printf(
            out, "%5zu %8.2f %12.3f %12.3f %12.3f %14" PRId64 " %11.2f %11.2f   %c%s@%u%s%s\n", ++number,
            percent(figure_seconds(row->self), whole), cumulative, figure_seconds(row->self),
            figure_seconds(row->total), row->calls, milliseconds_per_call(row->self, row->calls),
            milliseconds_per_call(row->total, row->calls), standings[i] == SLOWEST_OF_NAME ? '*' : ' ',
            row->name, row->thread + 1, row->file ? ":" : "", row->file ? row->file : "");
    }
}

static void write_arcane_count(GString *out, const char *label, Figure count, Figure time)
{
    g_string_append_printf(out, "LoopStat: %-16s = %10" PRId64 " time=%g\n", label, count,
                           count ? (double)time / (double)count : 0);
}

/* Arcane's divisions truncate, and its base is one more than the sum, so a lone loop has 99.9%. */
static void write_arcane_table(const GPtrArray *rows, GString *out)
{
    WideFigure base = 1;
    for (guint i = 0; i < rows->len; i++)
        base += (uint64_t)((const TimerRow *)rows->pdata[i])->self;
    g_string_append(out, "ProfilingStat\n     Ncall    Nchunk     T (ms)  Tck (ns)     %  name\n");
    for (guint i = 0; i < rows->len; i++) {
        const TimerRow *row = rows->pdata[i];
        const int permille = (int)((WideFigure)row->self * 1000 / base);
        if (row->shown) {
            g_string_append_printf(
                out, "%10" PRId64 "%10" PRId64 "%7" PRId64 ".%03" PRId64 "%10" PRId64 "%4d.%d  %s\n",
                row->calls, row->chunks, row->self / MILLISECOND, row->self / MICROSECOND % 1000,
                row->chunks ? row->self / row->chunks : 0, permille / 10, permille % 10, row->name);
        }
    }
    g_string_append_printf(out, "TOTAL=%" PRId64 "\n", (Figure)(base / MILLISECOND));
}

static void write_arcane_sheet(const TimerSheet *sheet, GString *out)
{
    g_autoptr(GPtrArray) tables = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
    Figure time = 0, calls = 0, chunks = 0;
    for (const TimerRow *row = sheet->rows; row && row < sheet->rows + sheet->count; row++) {
        while (tables->len <= row->thread)
            g_ptr_array_add(tables, g_ptr_array_new());
        g_ptr_array_add(tables->pdata[row->thread], (TimerRow *)row);
        figure_add(&time, row->self);
        figure_add(&calls, row->calls);
        figure_add(&chunks, row->chunks);
    }
    if (sheet->ranks > 1)
        g_string_append_printf(out, "%sLoopStatistics of peer %d:\n", sheet->first ? "" : "\n", sheet->rank);
    g_string_append_printf(out, "LoopStat: global_time (ms) = %g\n", (double)time / (double)MILLISECOND);
    write_arcane_count(out, "global_nb_loop", calls, time);
    write_arcane_count(out, "global_nb_chunk", chunks, time);
    for (guint thread = 0; thread < tables->len; thread++)
        write_arcane_table(tables->pdata[thread], out);
}

static bool write_vernier(const LayoutPage *page, GString *out, GError **error)
{
    return write_sheet(page, KIND_ROUTINE, write_vernier_sheet, out, error);
}

static bool write_drhook(const LayoutPage *page, GString *out, GError **error)
{
    return write_sheet(page, KIND_ROUTINE, write_drhook_sheet, out, error);
}

static bool write_arcane(const LayoutPage *page, GString *out, GError **error)
{
    return write_sheet(page, KIND_LOOP, write_arcane_sheet, out, error);
}

const Layout vernier_layout = {
    .name = "vernier", .kinds = 1U << KIND_ROUTINE | 1U << KIND_LOOP, .write = write_vernier};
const Layout drhook_layout = {
    .name = "drhook", .kinds = 1U << KIND_ROUTINE | 1U << KIND_LOOP, .write = write_drhook};
const Layout arcane_layout = {
    .name = "arcane", .kinds = 1U << KIND_ROUTINE | 1U << KIND_LOOP, .write = write_arcane};
