#include "lib/resolve/instructions.h"

#include "lib/source/path.h"
#include "lib/util/limits.h"

#include <string.h>

typedef struct {
    Figure time;
    Item *item;
} HotAddress;

static int compare_addresses(const void *left, const void *right)
{
    const HotAddress *a = left;
    const HotAddress *b = right;
    return COMPARE(a->item->key.number, b->item->key.number);
}

static int compare_hottest_first(const void *left, const void *right)
{
    const HotAddress *a = left;
    const HotAddress *b = right;
    return a->time != b->time ? COMPARE(b->time, a->time) : compare_addresses(a, b);
}

static void keep_hottest(GArray *hot)
{
    g_array_sort(hot, compare_hottest_first);
    g_array_set_size(hot, MIN(hot->len, LIMIT_DISASSEMBLED));
}

/* Most addresses are far too cold, and are turned away by one comparison. */
static GArray *hottest_addresses(const Catalog *catalog, const Summary *summary)
{
    enum { MOST_CANDIDATES = 4 * LIMIT_DISASSEMBLED };
    GArray *hot = g_array_new(FALSE, FALSE, sizeof(HotAddress));
    Figure least_kept = 0;
    const Id last = summary_last_item(summary);
    for (Id id = 1; id <= last; id++) {
        const Tally *tally = summary_tally(summary, id);
        if (!tally || tally->sums[SLOT_SELF] < least_kept)
            continue;
        const HotAddress address = {.time = tally->sums[SLOT_SELF],
                                    .item = catalog_item(catalog, KIND_ADDRESS, id)};
        g_array_append_val(hot, address);
        if (hot->len == MOST_CANDIDATES) {
            keep_hottest(hot);
            least_kept = g_array_index(hot, HotAddress, hot->len - 1).time;
        }
    }
    keep_hottest(hot);
    return hot;
}

static bool has_label(const Module *module, const char *label)
{
    if (!label)
        return module->sole;
    return strcmp(module->path, label) == 0 || strcmp(source_name(module->path), label) == 0;
}

static const Module *module_labelled(const Modules *modules, const char *label)
{
    for (guint i = 0; i < modules->list->len; i++) {
        if (has_label(modules->list->pdata[i], label))
            return modules->list->pdata[i];
    }
    return NULL;
}

void disassemble_hottest(const Modules *modules, const BinLayout *bins, Catalog *catalog,
                         const Summary *addresses)
{
    g_autoptr(GArray) hot = hottest_addresses(catalog, addresses);
    g_array_sort(hot, compare_addresses);
    for (guint i = 0; i < hot->len; i++) {
        Item *item = g_array_index(hot, HotAddress, i).item;
        const Module *module = module_labelled(modules, catalog_text(catalog, item->key.label));
        if (!module || !module->binary)
            continue;
        const uint64_t start = (uint64_t)item->key.number;
        const uint64_t end = module->sole ? bin_end_after(bins, start) : start + 1;
        g_autofree char *text = disassembler_text(module->disassembler, start, end);
        item->text = catalog_keep(catalog, text);
    }
}
