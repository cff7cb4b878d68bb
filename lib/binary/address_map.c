#include "lib/binary/address_map.h"

#include "lib/model/catalog.h"

typedef struct MappedRange {
    uint64_t start;
    uint64_t end;
    void *value;
    const struct MappedRange *enclosing; /* the nearest earlier range that holds `start`, or NULL */
} MappedRange;

struct AddressMap {
    GArray *ranges; /* MappedRange; by start, once finished */
};

AddressMap *address_map_create(void)
{
    AddressMap *map = g_new(AddressMap, 1);
    map->ranges = g_array_new(FALSE, FALSE, sizeof(MappedRange));
    return map;
}

void address_map_destroy(AddressMap *map)
{
    if (!map)
        return;
    g_array_unref(map->ranges);
    g_free(map);
}

void address_map_add(AddressMap *map, uint64_t start, uint64_t end, void *value)
{
    const MappedRange range = {.start = start, .end = end, .value = value};
    g_array_append_val(map->ranges, range);
}

static int compare_starts(const void *a, const void *b)
{
    return COMPARE(((const MappedRange *)a)->start, ((const MappedRange *)b)->start);
}

/* Looks outward from a range that starts at or before the address. */
static const MappedRange *range_holding(const MappedRange *range, uint64_t address)
{
    while (range && range->end <= address)
        range = range->enclosing;
    return range;
}

void address_map_finish(AddressMap *map)
{
    g_array_sort(map->ranges, compare_starts); /* stable */
    for (guint i = 1; i < map->ranges->len; i++) {
        MappedRange *range = &g_array_index(map->ranges, MappedRange, i);
        range->enclosing = range_holding(range - 1, range->start);
    }
}

void *address_map_find(const AddressMap *map, uint64_t address)
{
    const MappedRange *last = last_starting_by(address, map->ranges->data, map->ranges->len, sizeof *last);
    const MappedRange *range = range_holding(last, address);
    return range ? range->value : NULL;
}
