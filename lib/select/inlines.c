#include "lib/select/inlines.h"

static Id inlined_item(Catalog *catalog, Id routine)
{
    Routine copy = *catalog_routine(catalog, routine);
    g_autofree char *scope = g_strconcat("inlined", copy.scope ? " from " : "", copy.scope, NULL);
    copy.scope = scope;
    copy.flags |= ROUTINE_INLINED;
    return catalog_add_item(catalog, KIND_ROUTINE, (ItemKey){.routine = catalog_add_routine(catalog, &copy)});
}

/* Moves the times of one thread's inlined rows out of their hosts among rows[0 .. own). */
static void move_times(Catalog *catalog, const Row *inlined, size_t count, Rows *rows, size_t own)
{
    g_autoptr(GHashTable) place_of = g_hash_table_new(NULL, NULL);
    for (size_t i = 0; i < own; i++) {
        if (rows->rows[i].thread == inlined->thread) {
            g_hash_table_insert(
                place_of,
                GUINT_TO_POINTER(catalog_item(catalog, KIND_ROUTINE, rows->rows[i].item)->key.routine),
                GSIZE_TO_POINTER(i + 1));
        }
    }
    for (const Row *row = inlined; row < inlined + count; row++) {
        const ItemKey *key = &catalog_item(catalog, KIND_INLINE, row->item)->key;
        const size_t place = GPOINTER_TO_SIZE(g_hash_table_lookup(place_of, GUINT_TO_POINTER(key->parent)));
        const Figure time =
            place ? MIN(row->figures[SLOT_SELF], rows->rows[place - 1].figures[SLOT_SELF]) : 0;
        if (time <= 0)
            continue;
        rows->rows[place - 1].figures[SLOT_SELF] -= time;
        rows_add(rows, inlined_item(catalog, key->routine), row->thread)[SLOT_SELF] = time;
    }
}

bool rows_with_inlines(View *view, int32_t rank, Rows *rows, void *context, GError **error)
{
    (void)context;
    g_auto(Rows) inlined = {0};
    if (!dataset_rows(view->dataset, rank, KIND_ROUTINE, rows, error) ||
        !dataset_rows(view->dataset, rank, KIND_INLINE, &inlined, error))
        return false;
    const size_t own = rows->count;
    for (size_t first = 0, count = 0; first < inlined.count; first += count) {
        count = rows_thread_length(&inlined, first);
        move_times(view->catalog, inlined.rows + first, count, rows, own);
    }
    return rows_combine(rows, error);
}
