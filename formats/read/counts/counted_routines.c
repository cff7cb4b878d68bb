#include "formats/read/counts/counted_routines.h"

#include "lib/util/file_name.h"

#include <string.h>

static bool is_of_another_source(const Routine *routine, const char *path)
{
    return routine->file && strcmp(routine->file, path) != 0;
}

static Routine *namesake_in_scope(Catalog *catalog, const Routine *routine, const char *scope)
{
    const Routine namesake = {.symbol = routine->symbol, .name = routine->name, .scope = scope};
    return catalog_routine(catalog, catalog_add_routine(catalog, &namesake));
}

/* The files do not say which routines are static, so namesakes are told apart as they turn up: by the name of
 * their source and, failing that, by its path. */
static Routine *find_routine(Reading *reading, const char *name, const char *path)
{
    const Id global = reading->resolver->routine(reading->resolver, name);
    Routine *routine = catalog_routine(reading->catalog, global);
    if (is_of_another_source(routine, path))
        routine = namesake_in_scope(reading->catalog, routine, source_name(path));
    if (is_of_another_source(routine, path))
        routine = namesake_in_scope(reading->catalog, routine, path);
    return routine;
}

/* gfortran makes up a `main`, and places it within the main program. */
static bool is_made_up(const Section *section, const CountedRoutine *routine)
{
    if (strcmp(routine->name, "main") != 0)
        return false;
    for (guint i = 0; i < section->routines->len; i++) {
        if (strcmp(g_array_index(section->routines, CountedRoutine, i).name, "MAIN__") == 0)
            return true;
    }
    return false;
}

static void add_calls(Peer *peer, Id routine, Count calls)
{
    const Id item = catalog_add_item(peer->catalog, KIND_ROUTINE, (ItemKey){.routine = routine});
    rows_add(&peer->rows[KIND_ROUTINE], item, 0)[SLOT_CALLS] = calls.value;
    if (calls.approximate)
        catalog_item(peer->catalog, KIND_ROUTINE, item)->flags |= ITEM_APPROXIMATE;
}

/* Of routines that begin on one line, the first by name comes last, and so owns the line. */
static int compare_beginnings(gconstpointer left, gconstpointer right)
{
    const Routine *a = *(const Routine *const *)left;
    const Routine *b = *(const Routine *const *)right;
    if (a->line != b->line)
        return COMPARE(a->line, b->line);
    return routine_compare(b, a);
}

RoutineWalk add_counted_routines(Reading *reading, Peer *peer, const Section *section, const char *path)
{
    GPtrArray *placed = g_ptr_array_new();
    for (guint i = 0; i < section->routines->len; i++) {
        const CountedRoutine *counted = &g_array_index(section->routines, CountedRoutine, i);
        Routine *routine = find_routine(reading, counted->name, path);
        routine->file = path;
        if (!routine->line)
            routine->line = counted->line;
        routine->end_line = MAX(routine->end_line, counted->end_line);
        if (counted->line && !is_made_up(section, counted))
            g_ptr_array_add(placed, routine);
        if (figure_known(counted->calls.value))
            add_calls(peer, routine->id, counted->calls);
    }
    g_ptr_array_sort(placed, compare_beginnings);
    return (RoutineWalk){.routines = placed, .open = g_ptr_array_new()};
}

void routine_walk_clear(RoutineWalk *walk)
{
    g_ptr_array_unref(walk->routines);
    g_ptr_array_unref(walk->open);
}

static bool has_ended(const Routine *routine, uint32_t line)
{
    if (routine->end_line)
        return routine->end_line < line;
    /* With no end recorded, it lasts until the next routine; but a lambda lies within another. */
    return routine->line < line && strstr(routine->name, "{lambda");
}

Id routine_walk_to(RoutineWalk *walk, uint32_t line)
{
    for (; walk->next < walk->routines->len; walk->next++) {
        Routine *next = walk->routines->pdata[walk->next];
        if (next->line > line)
            break;
        g_ptr_array_add(walk->open, next);
    }
    while (walk->open->len > 0) {
        const Routine *innermost = walk->open->pdata[walk->open->len - 1];
        if (!has_ended(innermost, line))
            return innermost->id;
        g_ptr_array_remove_index(walk->open, walk->open->len - 1);
    }
    return NO_ID;
}

Id choose_line_owner(const Catalog *catalog, Id earlier, Id later)
{
    if (earlier == NO_ID)
        return later;
    if (later == NO_ID || later == earlier)
        return earlier;
    /* A template's instances may come in several sections, in any order. The first by name owns the lines. */
    const Routine *a = catalog_routine(catalog, earlier);
    const Routine *b = catalog_routine(catalog, later);
    return a->line == b->line && routine_compare(b, a) < 0 ? later : earlier;
}
