/* Searching by address. */
#pragma once

#include <glib.h>
#include <stdint.h>
#include <stdlib.h>

typedef struct {
    uint64_t address;
    size_t record_size;
    const void *last_record;
} AddressSearch;

static inline int compare_with_record(const void *key, const void *record)
{
    const AddressSearch *search = key;
    if (search->address < *(const uint64_t *)record)
        return -1;
    if (record == search->last_record)
        return 0;
    const void *next = (const char *)record + search->record_size;
    return search->address < *(const uint64_t *)next ? 0 : 1;
}

/* Of records that begin with an address and are sorted by it, the last that starts at or before `address`.
 * NULL if there is none. */
static inline const void *last_starting_by(uint64_t address, const void *records, size_t count, size_t size)
{
    if (count == 0)
        return NULL;
    const AddressSearch search = {
        .address = address, .record_size = size, .last_record = (const char *)records + (count - 1) * size};
    return bsearch(&search, records, count, size, compare_with_record);
}

/* Ranges of addresses, which may lie within one another, each with a value. Add all, finish, then search. */
typedef struct AddressMap AddressMap;

AddressMap *address_map_create(void);
void address_map_destroy(AddressMap *map);

void address_map_add(AddressMap *map, uint64_t start, uint64_t end, void *value);
void address_map_finish(AddressMap *map);

/* The value of the innermost range that holds the address, or NULL. Of ranges with one start, the one that
 * was added last counts as innermost. */
void *address_map_find(const AddressMap *map, uint64_t address);
