#include "lib/model/heaviest.h"

int compare_by_weight(const Catalog *catalog, Kind kind, Slot slot, Id a, const Figure *a_figures, Id b,
                      const Figure *b_figures)
{
    int order = COMPARE(b_figures[slot], a_figures[slot]);
    if (order == 0)
        order = COMPARE(b_figures[SLOT_CALLS], a_figures[SLOT_CALLS]);
    if (order == 0)
        order = catalog_compare_items(catalog, kind, a, b);
    return order;
}

typedef struct {
    const Summary *summary;
    const Catalog *catalog;
    Kind kind;
    Slot slot;
} WeightOrder;

static int compare_item_ids(gconstpointer left, gconstpointer right, gpointer context)
{
    const WeightOrder *order = context;
    const Id a = *(const Id *)left;
    const Id b = *(const Id *)right;
    return compare_by_weight(order->catalog, order->kind, order->slot, a,
                             summary_tally(order->summary, a)->sums, b,
                             summary_tally(order->summary, b)->sums);
}

static void sort_and_cut(GArray *items, guint count, WeightOrder *order)
{
    g_array_sort_with_data(items, compare_item_ids, order);
    g_array_set_size(items, MIN(items->len, count));
}

/* Gathers up to twice the number wanted, and cuts them back. The lightest that survives a cut then turns most
 * of the other items away with one comparison. */
GArray *summary_heaviest(const Summary *summary, const Catalog *catalog, Kind kind, Slot slot, guint count)
{
    WeightOrder order = {.summary = summary, .catalog = catalog, .kind = kind, .slot = slot};
    GArray *heaviest = g_array_new(FALSE, FALSE, sizeof(Id));
    if (count == 0)
        return heaviest;
    Id lightest_kept = NO_ID;
    Figure least_kept = FIGURE_UNKNOWN;
    for (Id item = 1; item <= summary_last_item(summary); item++) {
        const Tally *tally = summary_tally(summary, item);
        if (!tally || tally->sums[slot] < least_kept)
            continue;
        if (lightest_kept && compare_item_ids(&item, &lightest_kept, &order) > 0)
            continue;
        g_array_append_val(heaviest, item);
        if (heaviest->len / 2 == count) {
            sort_and_cut(heaviest, count, &order);
            lightest_kept = g_array_index(heaviest, Id, count - 1);
            least_kept = summary_tally(summary, lightest_kept)->sums[slot];
        }
    }
    sort_and_cut(heaviest, count, &order);
    return heaviest;
}
