#include "formats/layout/timer_rows.h"

#include "lib/model/namesakes.h"
#include "lib/util/visible.h"

#include <string.h>

enum { NAME_CHUNK_BYTES = 4096 };

static const Routine *routine_of(const Peer *peer, Kind kind, const Row *row)
{
    const Item *item = catalog_item(peer->catalog, kind, row->item);
    return catalog_routine(peer->catalog, item->key.routine);
}

static Namesakes *find_namesakes(const Peer *peer, Kind kind)
{
    Namesakes *namesakes = namesakes_create();
    for (size_t i = 0; i < peer->rows[kind].count; i++) {
        const Routine *routine = routine_of(peer, kind, &peer->rows[kind].rows[i]);
        namesakes_add(namesakes, routine->name, routine);
    }
    return namesakes;
}

/* These tools know a row by its name alone. A file would not tell apart two symbols that are both in it. */
static char *distinct_name(const Namesakes *namesakes, const Routine *routine)
{
    if (!namesakes_share(namesakes, routine->name))
        return visible_text(routine->name);
    const Routine without_file = {.symbol = routine->symbol, .scope = routine->scope};
    g_autofree char *label = namesake_label(routine->name, &without_file);
    return visible_text(label);
}

static void copy_figures(TimerRow *row, Kind kind, const Figure *figures)
{
    row->total = figure_or_zero(figures[SLOT_TOTAL]);
    row->calls = figure_or_zero(figures[SLOT_CALLS]);
    if (kind == KIND_LOOP) {
        row->self = row->total;
        row->chunks = figure_or_zero(figures[SLOT_CHUNKS]);
    } else {
        row->self = figure_or_zero(figures[SLOT_SELF]);
        row->overhead = figure_or_zero(figures[SLOT_OVERHEAD]);
    }
}

static bool scale_to_nanoseconds(TimerRow *row, Unit unit, GError **error)
{
    const Figure factor = SECOND / unit_data_scale(unit);
    if (MAX(row->self, row->total) > INT64_MAX / factor)
        return fail(error, ERROR_NO_DATA, "this run's weights are too large to be printed as seconds");
    row->self *= factor;
    row->total *= factor;
    return true;
}

/* The rows that are shown are among the others, in the same order. */
static void mark_shown(TimerRows *rows, const Rows *all, const Rows *shown)
{
    size_t next = 0;
    for (size_t i = 0; i < all->count && next < shown->count; i++) {
        const Row *wanted = &shown->rows[next];
        if (all->rows[i].item == wanted->item && all->rows[i].thread == wanted->thread) {
            rows->rows[i].shown = true;
            next++;
        }
    }
}

static int compare_slowest_first(const void *left, const void *right)
{
    const TimerRow *a = left;
    const TimerRow *b = right;
    if (a->self != b->self)
        return COMPARE(b->self, a->self);
    const int by_name = strcmp(a->name, b->name);
    return by_name != 0 ? by_name : COMPARE(a->thread, b->thread);
}

static Kind choose_kind(const LayoutPage *page, Kind preferred)
{
    if (layout_page_has(page, preferred))
        return preferred;
    return preferred == KIND_LOOP ? KIND_ROUTINE : KIND_LOOP;
}

TimerRows *timer_rows_create(const LayoutPage *page, Kind preferred, GError **error)
{
    const Kind kind = choose_kind(page, preferred);
    const Rows *all = &page->whole->rows[kind];
    const Unit unit = page->counter->unit;
    g_autoptr(Namesakes) namesakes = find_namesakes(page->whole, kind);
    g_autoptr(TimerRows) rows = g_new(TimerRows, 1);
    *rows = (TimerRows){
        .rows = g_new0(TimerRow, all->count + 1),
        .count = all->count,
        .threads = 1,
        .names = g_string_chunk_new(NAME_CHUNK_BYTES),
    };
    for (size_t i = 0; i < all->count; i++) {
        TimerRow *row = &rows->rows[i];
        row->routine = routine_of(page->whole, kind, &all->rows[i]);
        g_autofree char *name = distinct_name(namesakes, row->routine);
        row->name = g_string_chunk_insert(rows->names, name);
        row->thread = all->rows[i].thread;
        rows->threads = MAX(rows->threads, row->thread + 1);
        copy_figures(row, kind, all->rows[i].figures);
        if (!scale_to_nanoseconds(row, unit, error))
            return NULL;
    }
    mark_shown(rows, all, &page->peer->rows[kind]);
    qsort(rows->rows, rows->count, sizeof *rows->rows, compare_slowest_first);
    return g_steal_pointer(&rows);
}

void timer_rows_destroy(TimerRows *rows)
{
    if (!rows)
        return;
    g_free(rows->rows);
    g_string_chunk_free(rows->names);
    g_free(rows);
}
