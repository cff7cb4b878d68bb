#include "lib/select/inlines.h"

/* The KIND_ROUTINE item for the inlined copies of a routine. */
static Id inlined_item(Catalog *catalog, Id routine)
{
    Routine copy = *catalog_routine(catalog, routine);
    g_autofree char *scope =
        copy.scope ? g_strconcat("inlined from ", copy.scope, NULL) : g_strdup("inlined");
    copy.scope = scope;
    copy.flags |= ROUTINE_INLINED;
    const ItemKey key = {.routine = catalog_add_routine(catalog, &copy)};
    return catalog_add_item(catalog, KIND_ROUTINE, key);
}

/* Takes the times of one thread's inlined rows from their hosts among `routines`, and adds them to `moved`.
 */
static void move_times(Catalog *catalog, const Row *inlined, size_t count, const Rows *routines, Rows *moved)
{
    const uint32_t thread = inlined[0].thread;
    g_autoptr(GHashTable) row_of_routine = g_hash_table_new(NULL, NULL);
    for (size_t i = 0; i < routines->count; i++) {
        Row *row = &routines->rows[i];
        if (row->thread != thread)
            continue;
        const Id routine = catalog_item(catalog, KIND_ROUTINE, row->item)->key.routine;
        g_hash_table_insert(row_of_routine, GUINT_TO_POINTER(routine), row);
    }
    for (size_t i = 0; i < count; i++) {
        const ItemKey *key = &catalog_item(catalog, KIND_INLINE, inlined[i].item)->key;
        Row *host = g_hash_table_lookup(row_of_routine, GUINT_TO_POINTER(key->parent));
        if (!host)
            continue;
        const Figure time = MIN(inlined[i].figures[SLOT_SELF], host->figures[SLOT_SELF]);
        if (time <= 0)
            continue;
        host->figures[SLOT_SELF] -= time;
        Figure *figures = rows_add(moved, inlined_item(catalog, key->routine), thread);
        figures[SLOT_SELF] = time;
    }
}

bool rows_with_inlines(View *view, int32_t rank, Rows *rows, void *context, GError **error)
{
    (void)context;
    if (!dataset_rows(view->dataset, rank, KIND_ROUTINE, rows, error))
        return false;
    g_auto(Rows) inlined = {0};
    if (!dataset_rows(view->dataset, rank, KIND_INLINE, &inlined, error))
        return false;

    g_auto(Rows) moved = {0};
    for (size_t first = 0; first < inlined.count;) {
        const size_t count = rows_thread_length(&inlined, first);
        move_times(view->catalog, inlined.rows + first, count, rows, &moved);
        first += count;
    }
    for (size_t i = 0; i < moved.count; i++) {
        const Row *row = &moved.rows[i];
        Figure *figures = rows_add(rows, row->item, row->thread);
        figures[SLOT_SELF] = row->figures[SLOT_SELF];
    }
    return rows_combine(rows, error);
}
