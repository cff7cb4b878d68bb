#include "lib/resolve/gmon/blocks.h"

static int compare_blocks(const void *a, const void *b)
{
    return COMPARE(((const RawBlock *)a)->address, ((const RawBlock *)b)->address);
}

/* A line of several blocks ran as often as the busiest of them. `row_of_item` maps to a row's index. */
static void count_line(const GmonFile *file, GHashTable *row_of_item, uint64_t address, Figure count)
{
    const CodePlace place = locator_line(file->locator, file->program, address);
    if (place.file == NO_ID)
        return;
    const ItemKey key = {.file = place.file, .line = place.line};
    const Id item = catalog_add_item(file->locator->catalog, KIND_LINE_COUNT, key);
    Rows *rows = &file->peer->rows[KIND_LINE_COUNT];
    void *row = NULL;
    if (g_hash_table_lookup_extended(row_of_item, GUINT_TO_POINTER(item), NULL, &row)) {
        Figure *executions = &rows->rows[GPOINTER_TO_SIZE(row)].figures[SLOT_CALLS];
        *executions = MAX(*executions, count);
    } else {
        g_hash_table_insert(row_of_item, GUINT_TO_POINTER(item), GSIZE_TO_POINTER(rows->count));
        rows_add(rows, item, 0)[SLOT_CALLS] = count;
    }
}

bool add_block_rows(const GmonFile *file, GError **error)
{
    GArray *blocks = file->raw->blocks;
    g_array_sort(blocks, compare_blocks);
    g_autoptr(GHashTable) row_of_item = g_hash_table_new(NULL, NULL);
    Figure count = 0; /* repeats of one block add up */
    for (guint i = 0; i < blocks->len; i++) {
        const RawBlock *block = &g_array_index(blocks, RawBlock, i);
        if (!figure_add(&count, block->count))
            return fail_overflow(error);
        if (i + 1 < blocks->len && block[1].address == block->address)
            continue;
        count_line(file, row_of_item, block->address - file->bias, count);
        count = 0;
    }
    return true;
}
