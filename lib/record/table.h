/* Memory and hash tables that are safe in a signal handler and never touch the program's malloc. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Zeroed pages of their own, for munmap. NULL when the system has no more. */
void *pk_map_pages(size_t bytes);
/* Zeroed, aligned to a cache line, never freed. NULL when the system has no more. Any thread may call it. */
void *pk_allocate(size_t bytes);
/* The first `length` bytes of `text`, terminated. */
char *pk_copy_text(const char *text, size_t length);

typedef struct {
    uintptr_t a, b, c, d;
} Key;

/* The first member of whatever a table holds. */
typedef struct Entry {
    Key key;
    struct Entry *chain;        /* in the same bucket */
    struct Entry *_Atomic next; /* in order of insertion */
} Entry;

/* One thread finds and adds; any thread may walk from `first` meanwhile. */
typedef struct {
    Entry **buckets;
    size_t mask;
    size_t count;
    Entry *_Atomic first;
    Entry *last;
} Table;

/* NOLINTBEGIN(bugprone-macro-parentheses): it declares a variable. */
#define TABLE_EACH(Type, item, table) \
    for (Type *item = (Type *)(table)->first; item; item = (Type *)item->entry.next)
/* NOLINTEND(bugprone-macro-parentheses) */

bool pk_table_init(Table *table);
/* Publishes `entry`, which must be filled in already. */
void pk_table_add(Table *table, Entry *entry, Key key);

static inline size_t key_hash(Key key)
{
    const uint64_t mixed = key.a + (uint64_t)key.b * 31 + (uint64_t)key.c * 1021 + (uint64_t)key.d * 65599;
    return (size_t)((mixed * UINT64_C(0x9e3779b97f4a7c15)) >> 36);
}

static inline bool key_equal(const Key *x, const Key *y)
{
    return x->a == y->a && x->b == y->b && x->c == y->c && x->d == y->d;
}

static inline void *table_find(const Table *table, Key key)
{
    Entry *entry = table->buckets[key_hash(key) & table->mask];
    while (entry && !key_equal(&entry->key, &key))
        entry = entry->chain;
    return entry;
}
