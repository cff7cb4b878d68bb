#include "lib/record/table.h"

#include <errno.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/mman.h>

enum { CACHE_LINE = 64, BLOCK_BYTES = 1 << 20, FIRST_BUCKETS = 64 };

typedef struct {
    atomic_size_t used;
} Block;

static Block *_Atomic current_block;

void *pk_map_pages(size_t bytes)
{
    const int saved = errno;
    void *pages = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    errno = saved;
    return pages == MAP_FAILED ? NULL : pages;
}

void *pk_allocate(size_t bytes)
{
    bytes = (bytes + CACHE_LINE - 1) / CACHE_LINE * CACHE_LINE;
    if (bytes > BLOCK_BYTES / 8)
        return pk_map_pages(bytes);
    for (;;) {
        Block *block = current_block;
        if (block) {
            const size_t offset = atomic_fetch_add(&block->used, bytes);
            if (offset + bytes <= BLOCK_BYTES)
                return (char *)block + offset;
        }
        Block *fresh = pk_map_pages(BLOCK_BYTES);
        if (!fresh)
            return NULL;
        fresh->used = CACHE_LINE;
        if (!atomic_compare_exchange_strong(&current_block, &block, fresh))
            munmap(fresh, BLOCK_BYTES);
    }
}

char *pk_copy_text(const char *text, size_t length)
{
    char *copy = pk_allocate(length + 1);
    return copy ? memcpy(copy, text, length) : NULL;
}

bool pk_table_init(Table *table)
{
    table->buckets = pk_allocate(FIRST_BUCKETS * sizeof *table->buckets);
    table->mask = FIRST_BUCKETS - 1;
    return table->buckets != NULL;
}

static void link_bucket(Table *table, Entry *entry)
{
    Entry **bucket = &table->buckets[key_hash(entry->key) & table->mask];
    entry->chain = *bucket;
    *bucket = entry;
}

/* Without memory the table keeps its buckets, and only gets slower. */
static void grow(Table *table)
{
    const size_t size = (table->mask + 1) * 4;
    Entry **buckets = pk_allocate(size * sizeof *buckets);
    if (!buckets)
        return;
    table->buckets = buckets;
    table->mask = size - 1;
    for (Entry *entry = table->first; entry; entry = entry->next)
        link_bucket(table, entry);
}

void pk_table_add(Table *table, Entry *entry, Key key)
{
    table->count++;
    if (table->count * 2 > table->mask)
        grow(table);
    entry->key = key;
    link_bucket(table, entry);
    if (table->last) {
        table->last->next = entry;
    } else {
        table->first = entry;
    }
    table->last = entry;
}
