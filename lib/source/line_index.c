#include "lib/source/line_index.h"

struct LineIndex {
    LineFigure *lines;
    GHashTable *by_place; /* an item's key to its LineFigure */
};

static guint place_hash(gconstpointer entry)
{
    const ItemKey *key = entry;
    return key->file * 0x9e3779b1U + key->line;
}

static gboolean place_equal(gconstpointer left, gconstpointer right)
{
    const ItemKey *a = left, *b = right;
    return a->file == b->file && a->line == b->line;
}

LineIndex *line_index_create(const Catalog *catalog, Kind kind, const Summary *summary)
{
    LineIndex *index = g_new(LineIndex, 1);
    index->lines = g_new(LineFigure, summary_last_item(summary));
    index->by_place = g_hash_table_new(place_hash, place_equal);
    for (Id id = 1; id <= summary_last_item(summary); id++) {
        const Tally *tally = summary_tally(summary, id);
        const Item *item = catalog_item(catalog, kind, id);
        if (!tally || !item->key.line)
            continue;
        LineFigure *line = g_hash_table_lookup(index->by_place, &item->key);
        if (!line) {
            line = &index->lines[id - 1];
            *line = (LineFigure){.item = item, .sum = FIGURE_UNKNOWN};
            g_hash_table_insert(index->by_place, (gpointer)&item->key, line);
        }
        figure_add(&line->sum, tally->sums[kind == KIND_LINE ? SLOT_SELF : SLOT_CALLS]);
    }
    return index;
}

void line_index_destroy(LineIndex *index)
{
    if (!index)
        return;
    g_hash_table_unref(index->by_place);
    g_free(index->lines);
    g_free(index);
}

const LineFigure *line_index_find(const LineIndex *index, Id file, uint32_t line)
{
    return index ? g_hash_table_lookup(index->by_place, &(ItemKey){.file = file, .line = line}) : NULL;
}
